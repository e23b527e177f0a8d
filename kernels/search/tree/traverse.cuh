// One walk of the tree for a warp of neighbouring queries, generic over what is collected.
//
// Every step has work for all 32 lanes. At a node, each lane holds one child box against the box of all the
// queries. At a box that passes, each lane holds its own query against it. At a leaf, each lane takes one point,
// and the queries that reach the leaf come past one by one. The walk starts at the queries' own leaf and climbs,
// so bounds are tight before anything far is looked at. The host defines BATCHED.
#pragma once
#include "search/tree/tree.cuh"

struct Queries {
    const Point* points;  // In curve order. `row` is the query's number.
    const u64* keys;      // Null if the queries are the tree's own points.
    const u32* own_rows;  // By query: the row that it must not list. Optional.
    const u32* batches;   // By query.
    u64 count;
    u64 lists_self;  // Whether the tree's own points are their own candidates too.
};

// What one lane looks for.
struct Query {
    Point point;
    u32 own_row, home_leaf;
    Span span;
    bool exists, searches;

    // A lane that has no query passes NONE.
    INLINE Query(const Tree& tree, const Queries& queries, u32 place) {
        exists = place < queries.count;
        point = queries.points[exists ? place : 0];
        own_row = queries.own_rows ? queries.own_rows[point.row] : queries.keys || queries.lists_self ? NONE : point.row;
        const u32 batch = BATCHED && point.takes_part() ? queries.batches[point.row] : 0;
        span = {tree.batch_starts[batch], tree.batch_starts[batch + 1]};
        searches = exists && point.takes_part() && span.begin < span.end;
        home_leaf = place / WARP;
        if (searches && queries.keys) {
            const u64 key = queries.keys[place];
            const u32 first = span.begin / WARP, others = (span.end - 1) / WARP - first;
            home_leaf = first + partition_point(others, [&](u32 i) { return tree.leaf_keys[first + i + 1] < key; });
        }
    }

    // Admits every point within `limit`, and none for a lane that does not search.
    INLINE Rank first_bound(real limit) const { return rank_of(searches ? limit : -1, NONE); }
};

// A query as the other lanes read it.
struct alignas(16) Probe {
    real x[DIM];
    real reach;
};

// For each lane that `asks`, the mask of the leaf's points that are within its reach.
INLINE u32 points_in_reach(const Point& point, bool asks, u32 asking, const Query& query, real reach, Probe* probes) {
    // The askers line up in shared memory, so that the loop has no bits to search.
    const u32 own_turn = asks ? __popc(asking & lanes_below()) : NONE, turns = __popc(asking);
    Probe own;
#pragma unroll
    for (u32 axis = 0; axis < DIM; axis++) own.x[axis] = query.point.x[axis];
    own.reach = reach;
    if (asks) probes[own_turn] = own;
    __syncwarp();
    u32 own_hits = 0;
#pragma unroll 1
    for (u32 pair = 0; pair < turns; pair += 2) {
#pragma unroll
        for (u32 i = 0; i < 2; i++) {
            const Probe probe = probes[pair + i];
            const u32 hits = ballot(distance_between(probe.x, point.x) <= probe.reach);
            if (pair + i == own_turn) own_hits = hits;
        }
    }
    __syncwarp();
    return own_hits;
}

// Distances as integers of the same order. Rounding to 32 bits is monotonic, so comparing these drops nothing.
INLINE u32 coarse(real distance) { return __float_as_uint(float(fmax(distance, real(0)))); }

// Offers the collector every point that may rank before its bound, apart from those in `skipped_leaf`.
// A collector has `bound`, and `take(leaf, hits)`, which all lanes call together.
template <class Collector>
INLINE void traverse(const Tree& tree, const Query& query, u32 skipped_leaf, Collector& collector, Probe* probes) {
    const u32 lane = lane_index();
    const u32 searching = ballot(query.searches);
    if (!searching) return;
    const Box group = warp_union(query.point.x, query.point.x, 0, query.searches);
    const Span spans{warp_min(query.searches ? query.span.begin : NONE), warp_max(query.searches ? query.span.end : 0)};
    const u32 middle = __ffs(ballot(query.searches && __popc(searching & lanes_below()) == __popc(searching) / 2)) - 1;
    real centre[DIM];
#pragma unroll
    for (u32 axis = 0; axis < DIM; axis++) centre[axis] = from_lane(query.point.x[axis], middle);

    const u32 start_leaf = from_lane(query.home_leaf, middle);
    u32 level = 0, node = start_leaf / WARP, visited = 0;
    // Lane `l` remembers which children are done at level `l`. Above the start, that is the one we come from.
    u32 visited_by_level = 1u << (u64(start_leaf) >> (LEVEL_BITS * min(lane, 7u))) % WARP;
    u32 widest = warp_max(coarse(collector.bound.distance()));

    while (true) {
        const Box* boxes = tree.level(level);
        const u32 own_child = node * WARP + lane;
        u32 gap = NONE, priority = NONE;
        if (own_child < tree.level_size(level) && !(visited >> lane & 1) && (!BATCHED || spans.meets(level, own_child))) {
            const Box box = boxes[own_child];
            gap = coarse(gap_between(group.low, group.high, box));
            priority = coarse(gap_between(centre, centre, box)) / WARP * WARP + lane;
        }
        bool descends = false;
        while (!descends) {
            const u32 nearest = warp_min(gap <= widest ? priority : NONE);
            if (nearest == NONE) break;
            if (priority == nearest) priority = NONE;
            const u32 child = node * WARP + nearest % WARP;
            const Box box = boxes[child];
            // The row settles ties, or a pile of duplicates would be scanned once for each of them.
            const Rank nearest_possible = rank_of(gap_between(query.point.x, query.point.x, box), box.lowest_row);
            const bool asks = nearest_possible < collector.bound && (!BATCHED || query.span.meets(level, child)) &&
                              (level > 0 || child != skipped_leaf);
            const u32 asking = ballot(asks);
            if (!asking) continue;
            if (level > 0) {
                const u32 done = ballot(priority == NONE);
                if (lane == level) visited_by_level = done;
                level--, node = child, visited = 0, descends = true;
                continue;
            }
            const Point point = tree.points[child * WARP + lane];
            const u32 hits = points_in_reach(point, asks, asking, query, collector.bound.distance(), probes);
            collector.take(child, BATCHED ? hits & query.span.mask_of(child) : hits);
            widest = warp_max(coarse(collector.bound.distance()));
        }
        if (descends) continue;
        if (++level == tree.levels) return;
        node /= WARP;
        visited = from_lane(visited_by_level, level);
    }
}
