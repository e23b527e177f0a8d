// A warp's queries, and how its lanes read each other's. Short rows stay in registers, wide ones in shared memory, and
// the longest where they are. The host defines BATCHED.
#pragma once
#include "search/tree/rough.cuh"
#include "search/tree/tree.cuh"

struct Queries {
    const Point* points;  // In curve order. `row` is the query's number.
    const u64* keys;      // Null if the queries are the tree's own points.
    const u32* own_rows;  // By query: the row that it must not list. Optional.
    const u32* batches;   // By query.
    u64 count;
    u64 lists_self;  // Whether the tree's own points are their own candidates too.
    u32 first_leaf;  // Where `points` starts among the tree's own.
    u32 is_slice;    // Whether a query's number is its place in `points`, and not its `row`.
};

INLINE void copy(const Vector& from, Vector& to) {
#pragma unroll
    for (u32 axis = 0; axis < DIM; axis += PIECE) *reinterpret_cast<Piece*>(to + axis) = piece_at(from, axis);
}

// `Scratch` is a warp's shared memory.
#if LONG
using Probe = Point;

struct Scratch {
    const Probe* probes[WARP];
    Box group;

    INLINE void hold(const Point& query) { probes[lane_index()] = &query; }
    INLINE const Probe& probe(u32 lane) const { return *probes[lane]; }
};
#elif WIDE
// An odd number of 16-byte pieces staggers the lanes' rows across the banks.
union alignas(16) Probe {
    Vector x;
    char pieces[sizeof(Vector) | 16];
};

struct Scratch {
    Probe probes[WARP];
    Box group;

    INLINE void hold(const Point& query) { copy(query.x, probes[lane_index()].x); }
    INLINE const Probe& probe(u32 lane) const { return probes[lane]; }
};
#else
struct alignas(16) Probe {
    RoughVector x;
    rough reach;
#if ROUNDS
    float sure_reach;
#endif
};

struct Scratch {
    Probe probes[WARP];
};
#endif

// The middle one of some lanes.
INLINE u32 middle_of(u32 lanes) { return __ffs(ballot((lanes >> lane_index() & 1) && __popc(lanes & lanes_below()) == __popc(lanes) / 2)) - 1; }

// What one lane looks for.
struct Query {
    Scratch& scratch;
#if WIDE
    INLINE const Vector& x() const { return scratch.probe(lane_index()).x; }
#else
    Vector coordinates;
    INLINE const Vector& x() const { return coordinates; }
#endif
    Rounding rounding;
#if ROUNDS
    INLINE const RoughVector& rough_x() const { return rounding.query; }
#else
    INLINE const Vector& rough_x() const { return x(); }
#endif
    u32 row, own_row, home_leaf;
    Span span;
    bool exists, searches;

    // All lanes make theirs together. A lane that has no query passes NONE.
    INLINE Query(const Tree& tree, const Queries& queries, u32 place, Scratch& scratch) : scratch(scratch) {
        exists = place < queries.count;
        Loaded<Point> point = queries.points[exists ? place : 0];
#if WIDE
        __syncwarp();
        scratch.hold(point);
        __syncwarp();
#else
        copy(point.x, coordinates);
#endif
        row = point.row;
        own_row = queries.own_rows ? queries.own_rows[row] : queries.keys || queries.lists_self ? NONE : row;
        const u32 batch = BATCHED && point.takes_part() ? queries.batches[row] : 0;
        span = {tree.batch_starts[batch], tree.batch_starts[batch + 1]};
        searches = exists && point.takes_part() && span.begin < span.end;
#if ROUNDS
        rounding.centre(x(), middle_of(ballot(searches)) % WARP);
#endif
        home_leaf = queries.first_leaf + place / WARP;
        if (queries.is_slice) row = place;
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
            const real value = scratch.probe(pop_bit(left)).x[axis];
            low = fmin(low, value), high = fmax(high, value);
        }
        scratch.group.low[axis] = low, scratch.group.high[axis] = high;
    }
    __syncwarp();
    return scratch.group;
}

INLINE const Probe& probe_of(const Query& query, u32 lane) { return query.scratch.probe(lane); }

// For each lane that `asks`, the mask of the leaf's points that are within its reach.
template <bool> INLINE u32 points_in_reach(const Point* leaf, bool, u32 asking, const Query& query, real reach) {
    u32 own_hits = 0;
#if LONG
    // The lanes' points lie far apart and are slow to read, so each read serves several askers.
    constexpr u32 TOGETHER = 32 / sizeof(real);
    const Point& point = leaf[lane_index()];
    while (asking) {
        u32 askers[TOGETHER];
        const real* rows[TOGETHER];
        real parts[TOGETHER][PARTS] = {};
#pragma unroll
        for (u32 i = 0; i < TOGETHER; i++) askers[i] = asking ? pop_bit(asking) : askers[0], rows[i] = probe_of(query, askers[i]).x;
        for_each_piece([&](u32 start, u32 axis) {
            const Piece own = piece_at(point.x, start + axis);
#pragma unroll
            for (u32 i = 0; i < TOGETHER; i++) add_terms(parts[i], axis, [](real a, real b) { return a - b; }, piece_at(rows[i], start + axis), own);
        });
#pragma unroll
        for (u32 i = 0; i < TOGETHER; i++) {
            const real distance = has_zero_row(rows[i][0], point.x[0]) ? ZERO_ROW_SUM : joined(parts[i]);
            const u32 hits = ballot(distance <= from_lane(reach, askers[i]));
            if (askers[i] == lane_index()) own_hits = hits;
        }
    }
#else
    const Point point = leaf[lane_index()];
#pragma unroll 1
    while (asking) {
        const u32 asker = pop_bit(asking);
        const u32 hits = ballot(distance_between(probe_of(query, asker).x, point.x) <= from_lane(reach, asker));
        if (asker == lane_index()) own_hits = hits;
    }
#endif
    return own_hits;
}
#else
#if ROUNDS
INLINE RoughBox group_box(const Query& query, u32) {
    RoughBox box;
#pragma unroll
    for (u32 axis = 0; axis < DIM; axis++) {
        const float value = query.searches ? query.rough_x()[axis] : __uint_as_float(NONE);
        box.low[axis] = warp_min(value), box.high[axis] = warp_max(value);
    }
    return box;
}
#else
INLINE Box group_box(const Query& query, u32) { return warp_union(query.x(), query.x(), 0, query.searches); }
#endif

INLINE Probe probe_of(const Query& query, u32 lane) {
    Probe probe;
#pragma unroll
    for (u32 axis = 0; axis < DIM; axis++) probe.x[axis] = from_lane(query.rough_x()[axis], lane);
    return probe;
}

// The askers line up in shared memory, so that a loop over them has no bits to search. Gives the lane's turn, or NONE.
INLINE u32 line_up(const Query& query, bool asks, u32 asking, real reach) {
    const u32 turn = asks ? __popc(asking & lanes_below()) : NONE;
    Probe own;
#pragma unroll
    for (u32 axis = 0; axis < DIM; axis++) own.x[axis] = query.rough_x()[axis];
    own.reach = query.rounding.outer(reach);
#if ROUNDS
    own.sure_reach = query.rounding.inner(reach);
#endif
    if (asks) query.scratch.probes[turn] = own;
    return turn;
}

// With IS_LOOSE, points that are only just beyond reach may be named too.
template <bool IS_LOOSE> INLINE u32 points_in_reach(const Point* leaf, bool asks, u32 asking, const Query& query, real reach) {
    const RoughPoint point = query.rounding.of(leaf[lane_index()]);
    const u32 own_turn = line_up(query, asks, asking, reach), turns = __popc(asking);
    __syncwarp();
    u32 own_hits = 0, own_doubts = 0;
#pragma unroll 1
    for (u32 pair = 0; pair < turns; pair += 2) {
#pragma unroll
        for (u32 i = 0; i < 2; i++) {
            const Probe probe = query.scratch.probes[pair + i];
            const rough distance = distance_between(probe.x, point.x);
            const u32 hits = ballot(ROUNDS ? !(distance > probe.reach) : distance <= probe.reach);
            if (pair + i == own_turn) own_hits = hits;
#if ROUNDS
            const u32 sure = IS_LOOSE ? hits : ballot(distance < probe.sure_reach);
            if (pair + i == own_turn) own_doubts = hits & ~sure;
#endif
        }
    }
    __syncwarp();
    if (ROUNDS) own_hits &= ballot(point.x[0] == point.x[0]);
    while (own_doubts) {
        const u32 lane = pop_bit(own_doubts);
        if (distance_between(query.x(), leaf[lane].x) > reach) own_hits &= ~(1u << lane);
    }
    return own_hits;
}
#endif
