// What a warp prunes with. Most GPUs are many times slower in 64 bits, so short 64-bit rows are rounded to 32 about an
// origin among the warp's queries, and only a test that falls within the margin is repeated exactly. docs/exactness.md
// derives that margin. Any other rows are their own rough rows, with no margin.
#pragma once
#include "search/tree/space.cuh"

#define ROUNDS (DOUBLE && DIM <= 4 && !COSINE)

#if ROUNDS
using rough = float;
using RoughVector = float[DIM];

struct RoughPoint {
    RoughVector x;
    u32 row;
};

struct RoughBox {
    RoughVector low, high;
};

template <class Difference> INLINE float rough_sum(Difference difference) {
    float sum = 0;
#pragma unroll
    for (u32 axis = 0; axis < DIM; axis++) {
        const float term = difference(axis);
        sum = L1 ? sum + fabs(term) : fma(term, term, sum);
    }
    return sum;
}

INLINE float distance_between(const RoughVector& a, const RoughVector& b) {
    return rough_sum([&](u32 axis) { return a[axis] - b[axis]; });
}

// Values that overflow 32 bits make NaNs here, which count as no gap.
INLINE float gap_between(const RoughVector& low, const RoughVector& high, const RoughBox& box) {
    return rough_sum([&](u32 axis) { return excess<float>(box.low[axis] - high[axis], low[axis] - box.high[axis]); });
}

// The leading 21 bits of a distance, or of the largest float if that is less. It takes no 64-bit instruction.
INLINE float truncated(double distance) {
    constexpr int REBIAS = (1023 - 127) << 20, LARGEST = 0x7f7fffff >> 3;
    return __int_as_float(min(max(__double2hiint(distance), REBIAS) - REBIAS, LARGEST) << 3);
}

// One query's view of the rough rows.
struct Rounding {
    Vector origin;
    RoughVector query;
    float slack;  // The part of the margin that comes from the query's own distance to the origin.

    static constexpr float MARGIN = 0x1p-17f;

    // All lanes call it, and share the origin of one.
    INLINE void centre(const Vector& x, u32 lane) {
#pragma unroll
        for (u32 axis = 0; axis < DIM; axis++) origin[axis] = from_lane(x[axis], lane);
        round(x, query);
        const float length = rough_sum([&](u32 axis) { return query[axis]; });
        // A query so far out that a near point could overflow must get an infinite slack.
        slack = L1 ? fma(length * 0x1p28f, 0x1p-49f, 0x1p-100f) : fma(length, 0x1p-25f, 0x1p-100f);
    }

    INLINE void round(const Vector& x, RoughVector& rounded) const {
#pragma unroll
        for (u32 axis = 0; axis < DIM; axis++) rounded[axis] = x[axis] - origin[axis];
    }

    INLINE RoughPoint of(const Point& point) const {
        RoughPoint rounded;
        round(point.x, rounded.x), rounded.row = point.row;
        return rounded;
    }

    INLINE RoughBox of(const Box& box) const {
        RoughBox rounded;
        round(box.low, rounded.low), round(box.high, rounded.high);
        return rounded;
    }

    // If a rough or an exact distance is at most this one, then the other is at most the result.
    INLINE float widened(float distance) const { return fma(distance, 1 + MARGIN, slack); }

    // A rough distance above this is surely beyond the exact `reach`, which may be negative.
    INLINE float outer(real reach) const { return __double2hiint(reach) < 0 ? -1 : widened(truncated(reach)); }

    // And one below this is surely within it.
    INLINE float inner(real reach) const { return fma(truncated(reach), 1 - MARGIN, -slack); }
};
#else
using rough = real;
using RoughVector = Vector;
using RoughPoint = Point;
using RoughBox = Box;

struct Rounding {
    template <class T> INLINE const T& of(const T& exact) const { return exact; }
    INLINE float widened(float distance) const { return distance; }
    INLINE real outer(real reach) const { return reach; }
};
#endif
