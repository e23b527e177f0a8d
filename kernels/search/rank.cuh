// Candidate neighbours, their order, and the lists that they end in.
#pragma once
#include "cuda/real.cuh"

#ifndef SIGNED_DISTANCES
#define SIGNED_DISTANCES 0
#endif

// A candidate neighbour. Candidates order by distance, then by row.
#if DOUBLE
struct alignas(16) Rank {
    real value;
    u64 index;

    INLINE real distance() const { return value; }
    INLINE u32 row() const { return index; }
    INLINE bool operator<(Rank other) const {
        if (SIGNED_DISTANCES) return value < other.value || (value == other.value && index < other.index);
        // Most GPUs compare integers far faster.
        const i64 own = bits_of(value), others = bits_of(other.value);
        return own < others || (own == others && row() < other.row());
    }
};

INLINE Rank rank_of(real distance, u32 row) { return {distance, row}; }
#else
// One signed integer orders them. That reverses negative floats, which a program that has any undoes.
INLINE u32 in_order(u32 bits) { return SIGNED_DISTANCES ? bits ^ (int(bits) >> 31 & ~SIGN) : bits; }

struct Rank {
    i64 bits;

    INLINE real distance() const { return from_bits(in_order(bits >> 32)); }
    INLINE u32 row() const { return bits; }
    INLINE bool operator<(Rank other) const { return bits < other.bits; }
};

INLINE Rank rank_of(real distance, u32 row) { return {i64(u64(in_order(bits_of(distance))) << 32 | row)}; }
#endif

// A bitonic network in which every comparison points the same way, so that it sorts any count without padding.
INLINE void warp_sort(Rank* ranks, u32 count) {
    for (u32 half = 1; half < count; half *= 2) {
        for (u32 stride = half; stride > 0; stride /= 2) {
            __syncwarp();
            for (u32 pair = lane_index();; pair += WARP) {
                const u32 low = 2 * pair - (pair & (stride - 1));
                const u32 high = low ^ (stride == half ? 2 * half - 1 : stride);
                if (low >= count) break;
                if (high >= count) continue;
                const Rank a = ranks[low], b = ranks[high];
                if (b < a) ranks[low] = b, ranks[high] = a;
            }
        }
    }
    __syncwarp();
}

// Where each query's list goes: `k` entries each, or as many as `offsets` says. An entry is an index and a distance,
// or else an edge as tensor libraries have it. With neither, a search only counts.
struct Lists {
    const u64* offsets;
    u64 k;
    double limit;  // The largest distance that counts, before its root is taken.
    u32* indices;
    real* distances;
    i64 *of_query, *of_point;

    INLINE u64 start(u32 query) const { return offsets ? offsets[query] : query * k; }
    INLINE u32 length(u32 query) const { return offsets ? offsets[query + 1] - offsets[query] : k; }
    INLINE Rank empty() const { return rank_of(limit, NONE); }
    INLINE bool are_wanted() const { return indices || of_point; }

    INLINE void write(u64 entry, u32 query, u32 row, real distance) const {
        if (indices) {
            indices[entry] = row, distances[entry] = distance;
        } else {
            of_query[entry] = query, of_point[entry] = row;
        }
    }
};
