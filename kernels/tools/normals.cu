// A point's normal, curvature and density, as `shape` in src/tools/normals/mod.rs.
#include "search/surface/patch.cuh"
#include "search/tree/reduce.cuh"

INLINE double3 position_of(const Point& point) { return {point.x[0], point.x[1], DIM > 2 ? point.x[DIM - 1] : 0.0}; }

INLINE void reduce(const List& list, double* results) {
    const double3 origin = position_of(list.query);
    Moments moments{list.length + 1};
    for (u32 entry = 0; entry < list.length; entry++) moments.add(position_of(list.neighbour(entry)) - origin);
    const Patch patch = patch_of(moments);
    const double reach = list.length > 0 ? list.distances[list.length - 1] : 0;
    results[0] = patch.normal.x, results[1] = patch.normal.y, results[2] = patch.normal.z;
    results[3] = patch.curvature;
    results[4] = reach > 0 ? list.length / (PI * reach * reach) : no_value();
}
