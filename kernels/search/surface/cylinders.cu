// M3C2's change in a cylinder, as in src/compute/search/surface/cylinders.rs. A lane has no room for its heights, so each
// pass over them is a walk of the tree, along no more of the cylinder than it needs.
#include "search/surface/centres.cuh"

constexpr double Z_95 = 1.96;
constexpr u32 FEWEST_TO_JUDGE = 4;
// As in src/compute/search/tree/cpu/regions.rs.
constexpr double SLACK = 1 + 1e-9, OFF_AXIS_ERROR = 1e-14;

struct Cylinders {
    double radius, half_length;
    double depth;  // Only points this close to the nearest height count. If it is infinite, all do.
    double registration_error;
    double units;  // Whole numbers in a unit of length.
    double limb;   // The worth of 1 in the high limb of a square.
};

// One lane's cylinder.
struct Cylinder {
    const Cylinders& all;
    Query& query;
    double3 axis;

    // Holds all of it up to this far along the axis. A negative `extent` holds nothing.
    INLINE Rank bound_for(double extent) const {
        const double length = fmin(extent, all.half_length);
        return query.first_bound(extent >= 0 ? SLACK * (all.radius * all.radius + length * length) : -1);
    }

    // Seen along x, y or z, a box is a rectangle and the cylinder lies in a strip, and the two must meet in all three views.
    INLINE bool passes_by(const Box& box) const {
        const double3 half = (vector_of(box.high) - vector_of(box.low)) * 0.5;
        const double3 to_middle = vector_of(box.low) - vector_of(query.x()) + half;
        const double3 furthest = double3{fabs(to_middle.x), fabs(to_middle.y), fabs(to_middle.z)} + half;
        const double width = SLACK * all.radius * all.radius + OFF_AXIS_ERROR * dot(furthest, furthest);
        const double3 across = cross(to_middle, axis);
        const auto misses = [&](double across, double u, double v, double half_u, double half_v) {
            const double gap = fabs(across) - SLACK * (half_u * fabs(v) + half_v * fabs(u));
            return gap * fabs(gap) > width * (u * u + v * v);
        };
        return misses(across.z, axis.x, axis.y, half.x, half.y) || misses(across.x, axis.y, axis.z, half.y, half.z) ||
               misses(across.y, axis.z, axis.x, half.z, half.x);
    }
};

template <class Visit> struct InCylinder : Collector {
    static constexpr bool MEASURES = true;

    const Point* points;
    const Cylinder& cylinder;
    Visit visit;
    Rank bound;

    INLINE bool settles(u32, u32, const Box& box, bool asks) const { return asks && cylinder.passes_by(box); }

    INLINE void take(u32 leaf, u32 hits) {
        const double3 axis = cylinder.axis;
        while (hits) {
            const Point point = points[leaf * WARP + pop_bit(hits)];
            const double3 offset = vector_of(point.x) - vector_of(cylinder.query.x());
            const double height = fma(offset.z, axis.z, fma(offset.y, axis.y, offset.x * axis.x));
            const double off_axis = fma(-height, height, distance_between(cylinder.query.x(), point.x));
            if (off_axis <= cylinder.all.radius * cylinder.all.radius && fabs(height) <= cylinder.all.half_length) visit(height, bound);
        }
    }
};

// Calls `visit(height, bound)` for each point within `extent` along the axis, and for some beyond. A visit may lower the
// bound. All lanes must call it.
template <class Visit> INLINE void for_each_height(const Tree& tree, const Cylinder& cylinder, double extent, Visit visit) {
    if (!ballot(cylinder.query.searches && extent >= 0)) return;
    InCylinder<Visit> collector{{}, tree.points, cylinder, visit, cylinder.bound_for(extent)};
    traverse(tree, cylinder.query, NONE, collector);
}

// The points of one cloud that count.
struct Surface {
    double origin, depth, mean, variance_of_mean;
    u32 count;

    INLINE bool holds(double height) const { return fabs(height - origin) <= depth; }
};

// Of two such heights, the positive one. It is infinite if there is none.
INLINE double nearest_height(const Tree& tree, const Cylinder& cylinder) {
    double nearest = infinity();
    for_each_height(tree, cylinder, infinity(), [&](double height, Rank& bound) {
        if (fabs(height) > fabs(nearest) || (fabs(height) == fabs(nearest) && bits_of(height) & SIGN)) return;
        nearest = height, bound = cylinder.bound_for(fabs(height));
    });
    return nearest;
}

INLINE Surface surface_in(const Tree& tree, const Cylinder& cylinder) {
    const Cylinders& all = cylinder.all;
    start_near(tree, cylinder.query);
    Surface surface{all.depth < infinity() ? nearest_height(tree, cylinder) : 0, all.depth};
    const double extent = fabs(surface.origin) < infinity() ? fabs(surface.origin) + all.depth : -1;
    const double per_limb = 1 / all.limb;
    i64 sum = 0, high = 0, low = 0;
    for_each_height(tree, cylinder, extent, [&](double height, Rank&) {
        if (!surface.holds(height)) return;
        const double steps = rint((height - surface.origin) * all.units);
        const double square = steps * steps * per_limb, limbs = rint(square);
        surface.count++, sum += i64(steps), high += i64(limbs), low += __double2ll_rn((square - limbs) * all.limb);
    });
    const double points = surface.count, mean = double(sum) / points;
    const double squares = fmax(double(high) * all.limb + double(low) - double(sum) * mean, 0.0);
    surface.mean = surface.origin + mean / all.units;
    surface.variance_of_mean = (surface.count > 1 ? squares / (points * (points - 1)) : no_value()) / all.units / all.units;
    return surface;
}

// An axis is NaN where there is none. `changes` has columns for the distance, the level of detection, and whether the
// change is significant.
KERNEL __launch_bounds__(MAX_WARPS * WARP)
measure_cylinders(Timebox timebox, Tree scan, Tree reference, Queries centres, const double3* axes, Cylinders cylinders, double* changes) {
    __shared__ Scratch scratches[MAX_WARPS];
    const u64 first = u64(timebox.take()) * WARP;
    if (first >= centres.count) return;
    Query query(scan, centres, first + lane_index(), scratches[warp_index()]);
    const Cylinder cylinder{cylinders, query, axes[query.row]};
    query.searches &= cylinder.axis.x == cylinder.axis.x;
    const Surface before = surface_in(reference, cylinder);
    const Surface after = surface_in(scan, cylinder);
    const double distance = after.mean - before.mean;

    // Through a hole in the reference, the cylinder may meet a surface that both clouds have.
    bool has_data = distance == distance;
    const bool is_apart = has_data && !after.holds(before.mean);
    for_each_height(scan, cylinder, is_apart ? fabs(before.mean) + 0.5 * fabs(distance) : -1, [&](double height, Rank&) {
        has_data &= !is_apart || after.holds(height) || !(fabs(height - before.mean) < 0.5 * fabs(distance));
    });

    if (!query.exists) return;
    const double lod95 = Z_95 * (sqrt(after.variance_of_mean + before.variance_of_mean) + cylinders.registration_error);
    const bool is_significant = has_data && min(after.count, before.count) >= FEWEST_TO_JUDGE && fabs(distance) > lod95;
    store(changes[query.row], has_data ? distance : no_value());
    store(changes[centres.count + query.row], has_data ? lod95 : no_value());
    store(changes[2 * centres.count + query.row], is_significant);
}
