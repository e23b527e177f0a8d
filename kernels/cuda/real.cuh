// The precision of a program, and the one order in which long sums are added. The host defines DOUBLE.
#pragma once
#include "cuda/common.cuh"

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

// Whether squared differences may overflow or underflow: outside `SafeRange` in src/compute/search/scale.rs.
INLINE bool is_extreme(real value) {
    constexpr real TINY = DOUBLE ? 0x1p-458 : 0x1p-39, LARGE = DOUBLE ? 0x1p494 : 0x1p46;
    return fabs(value) >= LARGE || (fabs(value) < TINY && value != 0);
}

// Integers that order as the floats do, for atomics and warp reductions.
INLINE Ordered to_ordered(real value) { return bits_of(value) & SIGN ? ~bits_of(value) : bits_of(value) | SIGN; }
INLINE real from_ordered(Ordered bits) { return from_bits(bits & SIGN ? bits ^ SIGN : ~bits); }

// Term `i` of a long sum goes to partial sum `i % PARTS`, and the parts are joined by halving, as in
// src/compute/sums.rs.
constexpr u32 PARTS = 8;

// For a team of PARTS consecutive lanes with a part each. The whole warp must call it.
INLINE real team_sum(real part) {
#pragma unroll
    for (u32 stride = PARTS / 2; stride > 0; stride /= 2) part += __shfl_xor_sync(ALL_LANES, part, stride);
    return part;
}

// For one thread that holds all of the parts.
INLINE real joined(const real (&parts)[PARTS]) {
    return ((parts[0] + parts[4]) + (parts[2] + parts[6])) + ((parts[1] + parts[5]) + (parts[3] + parts[7]));
}
