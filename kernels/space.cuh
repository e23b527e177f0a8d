// Points, boxes and distances in few dimensions. The host defines DOUBLE, DIM and L1.
#pragma once
#include "common.cuh"

#if DOUBLE
using real = double;
using Ordered = u64;
INLINE Ordered bits_of(real value) { return __double_as_longlong(value); }
INLINE real from_bits(Ordered bits) { return __longlong_as_double(bits); }
#else
using real = float;
using Ordered = u32;
INLINE Ordered bits_of(real value) { return __float_as_uint(value); }
INLINE real from_bits(Ordered bits) { return __uint_as_float(bits); }
#endif

constexpr Ordered SIGN = Ordered(1) << (8 * sizeof(real) - 1);

INLINE real infinity() { return __uint_as_float(0x7f800000); }
INLINE real not_a_number() { return __uint_as_float(0x7fffffff); }

// Integers that order as the floats do, for atomics and warp reductions.
INLINE Ordered to_ordered(real value) { return bits_of(value) & SIGN ? ~bits_of(value) : bits_of(value) | SIGN; }
INLINE real from_ordered(Ordered bits) { return from_bits(bits & SIGN ? bits ^ SIGN : ~bits); }

// A row of the input. Rows that take no part in a search have NaN coordinates.
struct alignas(16) Point {
    real x[DIM];
    u32 row;

    INLINE bool takes_part() const { return x[0] == x[0]; }
};

struct alignas(16) Box {
    real low[DIM], high[DIM];
    u32 lowest_row;
};

// One term of a distance. Under L2 distances stay squared until they are written.
INLINE real accumulate(real sum, real difference) {
    return L1 ? sum + fabs(difference) : fma(difference, difference, sum);
}

INLINE real reported(real distance) { return L1 ? distance : sqrt(distance); }

INLINE real distance_between(const real (&a)[DIM], const real (&b)[DIM]) {
    real sum = 0;
#pragma unroll
    for (u32 axis = 0; axis < DIM; axis++) sum = accumulate(sum, a[axis] - b[axis]);
    return sum;
}

// Rounding is monotonic and the terms come in the same order as above, so this never exceeds the computed
// distance between a point in [low, high] and a point in the box.
INLINE real gap_between(const real (&low)[DIM], const real (&high)[DIM], const Box& box) {
    real sum = 0;
#pragma unroll
    for (u32 axis = 0; axis < DIM; axis++) {
        sum = accumulate(sum, fmax(fmax(box.low[axis] - high[axis], low[axis] - box.high[axis]), real(0)));
    }
    return sum;
}

// The box around the boxes of the lanes that are `included`.
INLINE Box warp_union(const real (&low)[DIM], const real (&high)[DIM], u32 lowest_row, bool included) {
    Box box;
#pragma unroll
    for (u32 axis = 0; axis < DIM; axis++) {
        box.low[axis] = from_ordered(warp_min(to_ordered(included ? low[axis] : infinity())));
        box.high[axis] = from_ordered(warp_max(to_ordered(included ? high[axis] : -infinity())));
    }
    box.lowest_row = warp_min(included ? lowest_row : NONE);
    return box;
}

// A candidate neighbour. Candidates order by distance, then by row.
#if DOUBLE
struct alignas(16) Rank {
    real value;
    u64 index;

    INLINE real distance() const { return value; }
    INLINE u32 row() const { return index; }
    INLINE bool operator<(Rank other) const { return value < other.value || (value == other.value && index < other.index); }
};

INLINE Rank rank_of(real distance, u32 row) { return {distance, row}; }
#else
// One signed integer orders them, as distances are not negative apart from the bound that shuts a lane out.
struct Rank {
    i64 bits;

    INLINE real distance() const { return from_bits(bits >> 32); }
    INLINE u32 row() const { return bits; }
    INLINE bool operator<(Rank other) const { return bits < other.bits; }
};

INLINE Rank rank_of(real distance, u32 row) { return {i64(u64(bits_of(distance)) << 32 | row)}; }
#endif
