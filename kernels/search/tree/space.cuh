// Points, boxes and the distances between them, as in src/compute/search/tree/geometry.rs. The host defines DOUBLE, DIM,
// L1, COSINE and ZERO_ROW_AT; IN_PARTS, if terms are added as brute force adds them; WIDE, if rows are too long for a
// thread to hold several; LONG, if too long for it to hold one; and the sizes that it allocates by.
#pragma once
#include "search/rank.cuh"

// A short row is read into registers at once. A long one is read as it is used, 16 bytes at a time.
#if WIDE
template <class T> using Loaded = const T&;
#else
template <class T> using Loaded = const T;
#endif
constexpr u32 PIECE = WIDE ? 16 / sizeof(real) : 1;
using Vector = real[(DIM + PIECE - 1) / PIECE * PIECE];

struct alignas(PIECE * sizeof(real)) Piece {
    real values[PIECE];
};

INLINE Piece piece_at(const real* x, u32 axis) { return *reinterpret_cast<const Piece*>(x + axis); }

// A row of the input. Rows that take no part in a search have NaN coordinates.
struct alignas(16) Point {
    Vector x;
    u32 row;

    INLINE bool takes_part() const { return x[0] == x[0]; }
};

struct alignas(16) Box {
    Vector low, high;
    u32 lowest_row;
};

static_assert(sizeof(Point) == POINT_BYTES && sizeof(Box) == BOX_BYTES && sizeof(Rank) == RANK_BYTES);

// The sum between a zero row and any other under COSINE, which is reported as 1.
constexpr real ZERO_ROW_SUM = 2;

// Of two first coordinates: whether either is a zero row's, and neither is NaN.
INLINE bool has_zero_row(real a, real b) { return COSINE && a + b > ZERO_ROW_AT - real(1.5); }

template <class Difference, class... Pieces>
INLINE void add_terms(real (&parts)[PARTS], u32 first_axis, Difference difference, Pieces... pieces) {
#pragma unroll
    for (u32 i = 0; i < PIECE && first_axis + i < DIM; i++) {
        real& part = parts[IN_PARTS ? (first_axis + i) % PARTS : 0];
        const real term = difference(pieces.values[i]...);
        part = L1 ? part + fabs(term) : fma(term, term, part);
    }
}

// Calls `visit(start, axis)` for the piece at `start + axis`. `axis` is a constant, and `start` a multiple of PARTS.
template <u32 AXES = DIM, class Visit> INLINE void for_each_piece(Visit visit) {
    constexpr u32 STRIDE = 4 * PARTS, LOOPED = LONG ? AXES / STRIDE * STRIDE : 0;
#pragma unroll 1
    for (u32 start = 0; start != LOOPED; start += STRIDE) {
#pragma unroll
        for (u32 axis = 0; axis < STRIDE; axis += PIECE) visit(start, axis);
    }
#pragma unroll
    for (u32 axis = LOOPED; axis < AXES; axis += PIECE) visit(0, axis);
}

// `difference` takes one value of each vector. Sums are squares under L2, and doubled under COSINE, until they are written.
// A sum over fewer AXES is no larger.
template <u32 AXES = DIM, class Difference, class... Vectors> INLINE real sum_over_axes(Difference difference, const Vectors&... vectors) {
    real parts[PARTS];
    // Adding a negative zero changes nothing, so the compiler drops the parts that get no term.
#pragma unroll
    for (real& part : parts) part = -0.0;
    for_each_piece<AXES>([&](u32 start, u32 axis) { add_terms(parts, axis, difference, piece_at(vectors, start + axis)...); });
    return IN_PARTS ? joined(parts) : parts[0];
}

INLINE real reported(real distance) { return L1 ? distance : COSINE ? distance / 2 : sqrt(distance); }

INLINE real distance_between(const Vector& a, const Vector& b) {
    const real sum = sum_over_axes([](real a, real b) { return a - b; }, a, b);
    return has_zero_row(a[0], b[0]) ? ZERO_ROW_SUM : sum;
}

// The largest of these and 0.
template <class T> INLINE T excess(T below, T above) { return fmax(fmax(below, above), T(0)); }

#if __CUDA_ARCH__ >= 900
// One instruction, since floats that are not negative order as their bits do.
INLINE float excess(float below, float above) {
    int bits;
    asm("max.relu.s32 %0, %1, %2;" : "=r"(bits) : "r"(__float_as_int(below)), "r"(__float_as_int(above)));
    return __int_as_float(bits);
}
#endif

// Rounding is monotonic and the terms come in the same order as above, so this never exceeds the computed
// distance between a point in [low, high] and a point in the box.
INLINE real gap_between(const Vector& low, const Vector& high, const Box& box) {
    const auto gap = [](real low, real high, real from, real to) { return excess(from - high, low - to); };
    const real sum = sum_over_axes(gap, low, high, box.low, box.high);
    return has_zero_row(low[0], box.low[0]) ? ZERO_ROW_SUM : has_zero_row(high[0], box.high[0]) ? fmin(sum, ZERO_ROW_SUM) : sum;
}

// Likewise, no point in the box is further from `x`.
INLINE real reach_between(const Vector& x, const Box& box) {
    const real sum = sum_over_axes([](real x, real from, real to) { return fmax(x - from, to - x); }, x, box.low, box.high);
    return has_zero_row(x[0], box.low[0]) ? ZERO_ROW_SUM : has_zero_row(x[0], box.high[0]) ? fmax(sum, ZERO_ROW_SUM) : sum;
}

// No two points in the box are further apart, unless one is a zero row.
INLINE real diameter(const Box& box) {
    return sum_over_axes([](real from, real to) { return to - from; }, box.low, box.high);
}

// The box around the boxes of the lanes that are `included`.
INLINE Box warp_union(const Vector& low, const Vector& high, u32 lowest_row, bool included) {
    Box box;
#pragma unroll
    for (u32 axis = 0; axis < DIM; axis++) {
        box.low[axis] = from_ordered(warp_min(to_ordered(included ? low[axis] : infinity())));
        box.high[axis] = from_ordered(warp_max(to_ordered(included ? high[axis] : -infinity())));
    }
    box.lowest_row = warp_min(included ? lowest_row : NONE);
    return box;
}
