// A warp's queries, and how its lanes read each other's. Short rows stay in registers, and long ones in shared memory.
// The host defines BATCHED.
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

#if WIDE
// An odd number of 16-byte pieces staggers the lanes' rows across the banks.
union alignas(16) Probe {
    Vector x;
    char pieces[sizeof(Vector) | 16];
};

// A warp's shared memory.
struct Scratch {
    Probe probes[WARP];
    Box group;
};
#else
struct alignas(16) Probe {
    Vector x;
    real reach;
};

struct Scratch {
    Probe probes[WARP];
};
#endif

// What one lane looks for.
struct Query {
    Scratch& scratch;
#if WIDE
    INLINE const Vector& x() const { return scratch.probes[lane_index()].x; }
#else
    Vector coordinates;
    INLINE const Vector& x() const { return coordinates; }
#endif
    u32 row, own_row, home_leaf;
    Span span;
    bool exists, searches;

    // All lanes make theirs together. A lane that has no query passes NONE.
    INLINE Query(const Tree& tree, const Queries& queries, u32 place, Scratch& scratch) : scratch(scratch) {
        exists = place < queries.count;
        Loaded<Point> point = queries.points[exists ? place : 0];
        Vector& own = const_cast<Vector&>(x());
        if (WIDE) __syncwarp();
#pragma unroll
        for (u32 axis = 0; axis < DIM; axis += PIECE) *reinterpret_cast<Piece*>(own + axis) = piece_at(point.x, axis);
        if (WIDE) __syncwarp();
        row = point.row;
        own_row = queries.own_rows ? queries.own_rows[row] : queries.keys || queries.lists_self ? NONE : row;
        const u32 batch = BATCHED && point.takes_part() ? queries.batches[row] : 0;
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

#if WIDE
// The box around the queries that search.
INLINE const Box& group_box(const Query& query, u32 searching) {
    Scratch& scratch = query.scratch;
    for (u32 axis = lane_index(); axis < DIM; axis += WARP) {
        real low = infinity(), high = -infinity();
        for (u32 left = searching; left;) {
            const real value = scratch.probes[pop_bit(left)].x[axis];
            low = fmin(low, value), high = fmax(high, value);
        }
        scratch.group.low[axis] = low, scratch.group.high[axis] = high;
    }
    __syncwarp();
    return scratch.group;
}

INLINE const Probe& probe_of(const Query& query, u32 lane) { return query.scratch.probes[lane]; }

// For each lane that `asks`, the mask of the leaf's points that are within its reach.
INLINE u32 points_in_reach(const Point& point, bool, u32 asking, const Query& query, real reach) {
    u32 own_hits = 0;
#pragma unroll 1
    while (asking) {
        const u32 asker = pop_bit(asking);
        const u32 hits = ballot(distance_between(probe_of(query, asker).x, point.x) <= from_lane(reach, asker));
        if (asker == lane_index()) own_hits = hits;
    }
    return own_hits;
}
#else
INLINE Box group_box(const Query& query, u32) { return warp_union(query.x(), query.x(), 0, query.searches); }

INLINE Probe probe_of(const Query& query, u32 lane) {
    Probe probe;
#pragma unroll
    for (u32 axis = 0; axis < DIM; axis++) probe.x[axis] = from_lane(query.x()[axis], lane);
    return probe;
}

// The askers line up in shared memory, so that a loop over them has no bits to search. Gives the lane's turn, or NONE.
INLINE u32 line_up(const Query& query, bool asks, u32 asking, real reach) {
    const u32 turn = asks ? __popc(asking & lanes_below()) : NONE;
    Probe own;
#pragma unroll
    for (u32 axis = 0; axis < DIM; axis++) own.x[axis] = query.x()[axis];
    own.reach = reach;
    if (asks) query.scratch.probes[turn] = own;
    return turn;
}

INLINE u32 points_in_reach(const Point& point, bool asks, u32 asking, const Query& query, real reach) {
    const u32 own_turn = line_up(query, asks, asking, reach), turns = __popc(asking);
    __syncwarp();
    u32 own_hits = 0;
#pragma unroll 1
    for (u32 pair = 0; pair < turns; pair += 2) {
#pragma unroll
        for (u32 i = 0; i < 2; i++) {
            const Probe probe = query.scratch.probes[pair + i];
            const u32 hits = ballot(distance_between(probe.x, point.x) <= probe.reach);
            if (pair + i == own_turn) own_hits = hits;
        }
    }
    __syncwarp();
    return own_hits;
}
#endif
