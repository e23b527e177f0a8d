// One walk of the tree for a warp of neighbouring queries, generic over what is collected.
//
// Every step has work for all 32 lanes. At a node, each lane holds one child box against the box of all the
// queries. At a box that passes, each lane holds its own query against it. At a leaf, each lane takes one point,
// and the queries that reach the leaf come past one by one. The walk starts at the queries' own leaf and climbs,
// so bounds are tight before anything far is looked at.
#pragma once
#include "search/tree/queries.cuh"

// Distances as integers of the same order. Rounding to 32 bits is monotonic, so comparing these drops nothing.
template <class T> INLINE u32 coarse(T distance) { return __float_as_uint(float(fmax(distance, T(0)))); }

// Whether a box may hold a point that ranks before `bound`. The row settles ties, or a pile of duplicates would be
// scanned once for each of them.
INLINE bool may_precede(const Query& query, const Box& box, Rank bound) {
    return rank_of(gap_between(query.x(), query.x(), box), box.lowest_row) < bound;
}

// The children of the node at which a walk stands, of which each lane looks at one.
struct Children {
#if ROUNDS
    RoughBox own{};

    INLINE const RoughBox& look_at(const Query& query, const Box& box) { return own = query.rounding.of(box); }

    // As `may_precede`, for the box that `lane` has looked at.
    INLINE bool is_wanted(const Query& query, u32 lane, const Box& exact, Rank bound) const {
        RoughBox box;
#pragma unroll
        for (u32 axis = 0; axis < DIM; axis++) box.low[axis] = from_lane(own.low[axis], lane), box.high[axis] = from_lane(own.high[axis], lane);
        const float gap = gap_between(query.rough_x(), query.rough_x(), box);
        if (gap > query.rounding.outer(bound.distance())) return false;
        return gap < query.rounding.inner(bound.distance()) || may_precede(query, exact, bound);
    }
#else
    INLINE const Box& look_at(const Query&, const Box& box) const { return box; }
    INLINE bool is_wanted(const Query& query, u32, const Box& box, Rank bound) const { return may_precede(query, box, bound); }
#endif
};

// Where a walk stands: at a node, some of whose children are done.
struct Cursor {
    u32 level = 0, node, visited = 0;
    // Lane `l` remembers which children are done at level `l`. Above the start, that is the one we come from.
    u32 visited_by_level;

    INLINE Cursor(u32 start_leaf)
        : node(start_leaf / WARP), visited_by_level(1u << (u64(start_leaf) >> (LEVEL_BITS * min(lane_index(), 7u))) % WARP) {}

    INLINE u32 child(u32 lane) const { return node * WARP + lane; }

    // Whether the lane's child exists, is not done, and has places in `span`.
    INLINE bool is_open(const Tree& tree, Span span) const {
        const u32 own = child(lane_index());
        return own < tree.level_size(level) && !(visited >> lane_index() & 1) && (!BATCHED || span.meets(level, own));
    }

    // Each lane says whether its own child `is_done`.
    INLINE void descend(u32 to, bool is_done) {
        const u32 done = ballot(is_done);
        if (lane_index() == level) visited_by_level = done;
        level--, node = to, visited = 0;
    }

    // False at the root.
    INLINE bool ascend(const Tree& tree) {
        if (++level == tree.levels) return false;
        node /= WARP;
        visited = from_lane(visited_by_level, level);
        return true;
    }
};

// A collector adds `bound` and `take(leaf, hits)` to these, and may replace them.
struct Collector {
    // Whether it has `scan(leaf, point, asks, asking)` in place of `take`, and tests the points itself.
    static constexpr bool SCANS = false;
    // Whether it measures its hits again, so that a few too many do no harm.
    static constexpr bool MEASURES = false;

    // Whether no query needs a box, which only this lane looks at.
    INLINE bool skips(u32, u32, const Box&) const { return false; }
    // Whether the lane's query, if it `asks`, is done with a box without entering it. All lanes call this together, as
    // they do `take`.
    INLINE bool settles(u32, u32, const Box&, bool) { return false; }
};

// Offers the collector every point that may rank before its bound, apart from those in `skipped_leaf`.
template <class AnyCollector> INLINE void traverse(const Tree& tree, const Query& query, u32 skipped_leaf, AnyCollector& collector) {
    const u32 lane = lane_index();
    const u32 searching = ballot(query.searches);
    if (!searching) return;
    Loaded<RoughBox> group = group_box(query, searching);
    const Span spans{warp_min(query.searches ? query.span.begin : NONE), warp_max(query.searches ? query.span.end : 0)};
    const u32 middle = middle_of(searching);
    Loaded<Probe> centre = probe_of(query, middle);

    Cursor cursor(from_lane(query.home_leaf, middle));
    const auto widest_reach = [&] { return warp_max(coarse(query.rounding.outer(collector.bound.distance()))); };
    u32 widest = widest_reach();

    while (true) {
        const u32 level = cursor.level, own_child = cursor.child(lane);
        const Box* boxes = tree.level(level);
        u32 gap = NONE, priority = NONE;
        Children children;
        if (cursor.is_open(tree, spans)) {
            Loaded<Box> box = boxes[own_child];
            const RoughBox& seen = children.look_at(query, box);
            gap = coarse(gap_between(group.low, group.high, seen));
            priority = coarse(gap_between(centre.x, centre.x, seen)) / WARP * WARP + lane;
            if (gap <= widest && collector.skips(level, own_child, box)) priority = NONE;
        }
        bool descends = false;
        while (!descends) {
            const u32 nearest = warp_min(gap <= widest ? priority : NONE);
            if (nearest == NONE) break;
            if (priority == nearest) priority = NONE;
            const u32 child = cursor.child(nearest % WARP);
#if ROUNDS
            const Box& box = boxes[child];
#else
            Loaded<Box> box = boxes[child];
#endif
            bool asks = children.is_wanted(query, nearest % WARP, box, collector.bound) &&
                        (!BATCHED || query.span.meets(level, child)) && (level > 0 || child != skipped_leaf);
            asks &= !collector.settles(level, child, box, asks);
            const u32 asking = ballot(asks);
            if (!asking) continue;
            if (level > 0) {
                cursor.descend(child, priority == NONE), descends = true;
                continue;
            }
            const Point* leaf = tree.points + child * WARP;
            if constexpr (AnyCollector::SCANS) {
                collector.scan(child, Point(leaf[lane]), asks, asking);
            } else {
                const u32 hits = points_in_reach<AnyCollector::MEASURES>(leaf, asks, asking, query, collector.bound.distance());
                collector.take(child, BATCHED ? hits & query.span.mask_of(child) : hits);
            }
            widest = widest_reach();
        }
        if (!descends && !cursor.ascend(tree)) return;
    }
}

// The same walk for one query that every lane holds. A lane's own test of its child then decides, and the collector's
// `take(leaf)` measures the points itself.
template <class AnyCollector> INLINE void traverse_alone(const Tree& tree, const Query& query, AnyCollector& collector) {
    if (!query.searches) return;
    Cursor cursor(query.home_leaf);
    while (true) {
        Rank nearest_possible = collector.bound;
        u32 priority = NONE;
        if (cursor.is_open(tree, query.span)) {
            Loaded<Box> box = tree.level(cursor.level)[cursor.child(lane_index())];
            const real gap = gap_between(query.x(), query.x(), box);
            nearest_possible = rank_of(gap, box.lowest_row);
            priority = coarse(gap) / WARP * WARP + lane_index();
        }
        while (true) {
            const u32 nearest = warp_min(nearest_possible < collector.bound ? priority : NONE);
            if (nearest == NONE) {
                if (!cursor.ascend(tree)) return;
                break;
            }
            if (priority == nearest) priority = NONE;
            if (cursor.level > 0) {
                cursor.descend(cursor.child(nearest % WARP), priority == NONE);
                break;
            }
            collector.take(cursor.child(nearest % WARP));
        }
    }
}
