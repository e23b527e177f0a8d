// Points, boxes and distances in few dimensions. The host defines DOUBLE, DIM and L1, and the sizes that it allocates by.
#pragma once
#include "search/rank.cuh"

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

static_assert(sizeof(Point) == POINT_BYTES && sizeof(Box) == BOX_BYTES && sizeof(Rank) == RANK_BYTES);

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
