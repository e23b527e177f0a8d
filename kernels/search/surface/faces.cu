// Exact distances to a mesh: the tree of its triangles' centres, with boxes that hold them whole. A point of that tree
// has its triangle's number as its row. The search is that of src/compute/search/tree/cpu/faces.rs.
#include "search/surface/centres.cuh"
#include "search/surface/triangle.cuh"

INLINE Box box_of(const Triangle& triangle, u32 row) {
    const auto [a, b, c, normal] = triangle;
    const auto low = [](double a, double b, double c) { return fmin(fmin(a, b), c); };
    const auto high = [](double a, double b, double c) { return fmax(fmax(a, b), c); };
    return {{low(a.x, b.x, c.x), low(a.y, b.y, c.y), low(a.z, b.z, c.z)}, {high(a.x, b.x, c.x), high(a.y, b.y, c.y), high(a.z, b.z, c.z)}, row};
}

// A warp for each box of a level. The levels below must be done.
KERNEL widen_boxes(Tree tree, const Triangle* triangles, u32 level) {
    const u64 child = thread_index(), parent = child / WARP;
    if (parent >= tree.level_size(level)) return;
    Box box{};
    bool exists;
    if (level == 0) {
        const Point point = tree.points[child];
        exists = point.takes_part();
        if (exists) box = box_of(triangles[point.row], point.row);
    } else {
        exists = child < tree.level_size(level - 1);
        if (exists) box = tree.level(level - 1)[child];
    }
    box = warp_union(box.low, box.high, box.lowest_row, exists);
    if (lane_index() == 0) const_cast<Box*>(tree.level(level))[parent] = box;
}

// Calls `visit(row, closest, bound)` for each triangle that ranks before the bound. A visit may lower that.
template <class Visit> struct NearFaces : Collector {
    static constexpr bool SCANS = true;

    const Triangle* triangles;
    const Query& query;
    Visit visit;
    Rank bound;

    // Each lane first picks out its own candidates, so that all can then measure one at the same time.
    INLINE void scan(u32, const Point& centre, bool asks, u32) {
        const u32 faces = ballot(centre.takes_part());
        const Box own = centre.takes_part() ? box_of(triangles[centre.row], centre.row) : Box{};
        u32 waiting = 0, next = 0;
        double nearest = infinity();
        for (u32 left = faces; left;) {
            const u32 face = pop_bit(left);
            Box box;
#pragma unroll
            for (u32 axis = 0; axis < DIM; axis++) box.low[axis] = from_lane(own.low[axis], face), box.high[axis] = from_lane(own.high[axis], face);
            const double gap = gap_between(query.x(), query.x(), box);
            if (!asks || gap > bound.distance()) continue;
            waiting |= 1u << face;
            if (gap <= nearest) nearest = gap, next = face;
        }
        // The nearest box goes first, as its triangle rules out most of the others.
        while (ballot(waiting)) {
            const u32 row = from_lane(centre.row, next);
            if (waiting) offer(row);
            waiting &= ~(1u << next);
            next = (__ffs(waiting) - 1) % WARP;
        }
    }

    INLINE void offer(u32 row) {
        const Triangle triangle = triangles[row];
        const double gap = gap_between(query.x(), query.x(), box_of(triangle, row));
        const Closest closest = triangle.closest_to(vector_of(query.x()), gap, bound.distance());
        if (rank_of(closest.square, row) < bound) visit(row, closest, bound);
    }
};

template <class Visit> INLINE void for_each_face(const Tree& tree, const Triangle* triangles, const Query& query, double limit, Visit visit) {
    NearFaces<Visit> collector{{}, triangles, query, visit, query.first_bound(limit)};
    traverse(tree, query, NONE, collector);
}

KERNEL __launch_bounds__(MAX_WARPS * WARP)
measure_to_faces(Timebox timebox, Tree tree, const Triangle* triangles, Queries points, u32 is_signed, double* distances) {
    __shared__ Scratch scratches[MAX_WARPS];
    const u64 first = u64(timebox.take()) * WARP;
    if (first >= points.count) return;
    Query query(tree, points, first + lane_index(), scratches[warp_index()]);
    start_near(tree, query);
    u32 nearest = 0;
    Closest best{{}, no_value()};
    for_each_face(tree, triangles, query, infinity(), [&](u32 row, const Closest& closest, Rank& bound) {
        nearest = row, best = closest, bound = rank_of(closest.square, row);
    });

    // At an edge or a corner, the triangles that touch there vote on the side.
    const double3 x = vector_of(query.x());
    const bool has_side = is_signed && best.square > 0;
    const double distance = sqrt(best.square), tolerance = triangles[nearest].tolerance(x);
    query.searches = has_side && !best.is_inside_edges;
    i64 votes = has_side && best.is_inside_edges && dot(triangles[nearest].normal, best.offset) > 0;
    for_each_face(tree, triangles, query, (distance + tolerance) * (distance + tolerance), [&](u32 row, const Closest&, Rank&) {
        votes += triangles[row].vote(x, best, tolerance);
    });
    if (query.exists) store(distances[query.row], votes > 0 ? -distance : distance);
}
