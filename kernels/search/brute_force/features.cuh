// Rows in many dimensions, and what the passes of a brute-force search share. The method is described in
// src/compute/search/brute_force/cuda/mod.rs. The host defines DOUBLE, and one of L2, L1, COSINE and DOT as 1.
#pragma once
#define SIGNED_DISTANCES 1
#include "search/rank.cuh"

static_assert(L2 + L1 + COSINE + DOT == 1, "a new metric needs a case in each function below");

enum Kind : unsigned char { ORDINARY, ZERO, NOT_FINITE };  // Only cosine tells zero rows apart.

struct Rows {
    const real* values;  // Of unit length under COSINE.
    const Kind* kinds;
    u64 dim;

    INLINE const real* row(u32 index) const { return values + index * dim; }
};

// Distances are squared under L2, and doubled under COSINE, until they are written.
INLINE real add_term(real sum, real a, real b) { return DOT ? fma(a, b, sum) : L1 ? sum + fabs(a - b) : fma(a - b, a - b, sum); }

// NaN where either row takes no part.
INLINE real distance_from(real sum, Kind a, Kind b) {
    if (a == NOT_FINITE || b == NOT_FINITE) return not_a_number();
    return COSINE && (a == ZERO || b == ZERO) ? 2 : DOT ? 0 - sum : sum;
}

INLINE real reported(real distance) { return L2 ? sqrt(distance) : COSINE ? distance / 2 : distance; }

// A team of PARTS lanes takes a row. Spare teams repeat the last row, since the whole warp must shuffle.
INLINE u32 team_row(u32 count) { return min(thread_index() / PARTS, u64(count - 1)); }

// The origin and the scale in which the filter sees rows.
struct Frame {
    const real* centre;
    double scale;
};

// Each ball has a frame of its own. Without balls there is one for all rows.
struct Frames {
    const Frame* all;
    const u64* balls;  // By place or by query, in the low half. Optional.

    INLINE u32 index(u32 place) const { return balls ? u32(balls[place]) : 0; }
    INLINE Frame of(u32 place) const { return all[index(place)]; }
};

// A row's pile of equal rows.
struct Copies {
    u32 first_row, earlier, count;
};

// What a query's count becomes if a pass leaves it without an answer.
constexpr u32 OVERFLOWED = NONE, UNPROVEN = NONE - 1;

// Some queries of one batch or ball, and its places in the shuffled order of the points.
struct Tile {
    u32 first_query, queries, first_place, places;
    u32 sampled;  // The first so many places give the bound.
};

// Queries are numbered within the pass.
struct Pass {
    const Tile* tiles;
    const u32* query_rows;  // By query: its row among all queries.
    const u32* own_rows;    // By that row: the point that it must not list. Optional.
    const u32* order;       // By place: the point's row.
    Rank* minima;           // By query and group.
    Rank* bounds;           // By query.
    u32* counts;            // By query. Above `capacity`, its candidates are incomplete. Then: whether any query is
                            // left without an answer, and how many seem crowded.
    Rank* candidates;       // By query and slot. The filter's have places for rows.
    const real* rooms;      // By query, in a ball: the distance beyond which other points may be nearer. Optional.
    u64 queries, groups, capacity;
    u64 crowded_groups;  // So many minima close to a query's bound foretell an overflow.
    u64 skips_self;  // Whether the queries are the points, and none lists itself.

    INLINE u32 own_row(u32 query) const {
        return skips_self ? query_rows[query] : own_rows ? own_rows[query_rows[query]] : NONE;
    }

    INLINE real limit(const Lists& lists, u32 query) const { return rooms ? fmin(rooms[query], real(lists.limit)) : real(lists.limit); }

    // With so many queries crowded, it is quicker to start again with piles and balls.
    INLINE bool is_abandoned() const { return counts[queries + 1] > queries / 8; }

    // Tells whether there was room.
    INLINE bool add_candidate(u32 query, Rank candidate) const {
        const u32 slot = atomicAdd(&counts[query], 1u);
        if (slot < capacity) candidates[query * capacity + slot] = candidate;
        return slot < capacity;
    }
};

// A block's part of a pass: one of a tile's `splits` shares of places, in steps of `step`.
struct Share {
    Tile tile;
    u32 split, begin, end;

    INLINE Share(const Pass& pass, u32 splits, u32 step, bool bounding) {
        tile = pass.tiles[blockIdx.x / splits];
        split = blockIdx.x % splits;
        const u64 places = bounding ? tile.sampled : tile.places, steps = (places + step - 1) / step;
        begin = tile.first_place + steps * split / splits * step;
        end = tile.first_place + min(steps * (split + 1) / splits * step, places);
    }
};

// What the filter knows of a row: its part of every distance, and of every error.
struct alignas(8) Terms {
    float half_square, margin;
};
