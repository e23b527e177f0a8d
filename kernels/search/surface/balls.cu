// The normal of the points in a ball, as in src/compute/search/surface/balls.rs. Here the sums are about the ball's
// centre from the start, which gives the same whole numbers.
#include "search/surface/centres.cuh"
#include "search/surface/patch.cuh"

struct InBall : Collector {
    const Point* points;
    const Query& query;
    double units;
    Rank bound;
    u32 count;
    i64 x, y, z, xx, xy, xz, yy, yz, zz;

    // In cells, of which a radius has at most 2^24.
    INLINE int offset_of(const Point& point, u32 axis) const {
        return u64(__double2ll_rz(point.x[axis] * units)) - u64(__double2ll_rz(query.x()[axis] * units));
    }

    INLINE void take(u32 leaf, u32 hits) {
        while (hits) {
            const Point point = points[leaf * WARP + pop_bit(hits)];
            const i64 a = offset_of(point, 0), b = offset_of(point, 1), c = offset_of(point, 2);
            count++, x += a, y += b, z += c;
            xx += a * a, xy += a * b, xz += a * c, yy += b * b, yz += b * c, zz += c * c;
        }
    }

    INLINE Moments moments() const {
        return {count, {double(x), double(y), double(z)}, double(xx), double(xy), double(xz), double(yy), double(yz), double(zz)};
    }
};

// `normals` has a column for each axis.
KERNEL __launch_bounds__(MAX_WARPS * WARP)
fit_balls(Timebox timebox, Tree tree, Queries centres, double radius, double units, float* normals) {
    __shared__ Scratch scratches[MAX_WARPS];
    const u64 first = u64(timebox.take()) * WARP;
    if (first >= centres.count) return;
    Query query(tree, centres, first + lane_index(), scratches[warp_index()]);
    start_near(tree, query);
    InBall ball{{}, tree.points, query, units, query.first_bound(radius * radius)};
    traverse(tree, query, NONE, ball);
    if (!query.exists) return;
    const double3 normal = patch_of(ball.moments()).normal;
    store(normals[query.row], normal.x);
    store(normals[centres.count + query.row], normal.y);
    store(normals[2 * centres.count + query.row], normal.z);
}
