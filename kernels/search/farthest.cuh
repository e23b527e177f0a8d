// What the two ways of farthest-point sampling share.
#pragma once
#include "cuda/real.cuh"

// A batch's samples go to [offset, offset + count). The first is `first_row` if that takes part, or else the lowest.
struct Quota {
    u32 offset, count, first_row;

    INLINE real first_gap(u32 row) const { return row == first_row ? infinity() : from_bits(bits_of(infinity()) - 1); }
};

// A chosen point's gap is negative, so that even a copy of a sample comes before it.
struct alignas(16) Farthest {
    real gap;
    u32 row, place;
};

INLINE Farthest nobody() { return {-1, NONE, NONE}; }

INLINE bool is_farther(const Farthest& a, const Farthest& b) { return a.gap > b.gap || (a.gap == b.gap && a.row < b.row); }

INLINE Farthest warp_farthest(const Farthest& own) {
    const real gap = from_ordered(warp_max(to_ordered(own.gap)));
    const u32 row = warp_min(own.gap == gap ? own.row : NONE);
    return {gap, row, warp_min(own.row == row ? own.place : NONE)};
}

// For a block of WARPS that have one candidate each. Turns alternate their slots, so one barrier is enough.
template <u32 WARPS = WARP> INLINE Farthest block_farthest(const Farthest& of_warp, u32 turn) {
    __shared__ Farthest of_warps[2][WARPS];
    if (lane_index() == 0) of_warps[turn % 2][warp_index()] = of_warp;
    __syncthreads();
    return warp_farthest(of_warps[turn % 2][lane_index() % WARPS]);
}
