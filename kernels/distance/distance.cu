// Row against row: a value and both gradients from one read of the inputs. src/compute/distance/cpu.rs does the
// same arithmetic in the same order.
//
// The host defines DOUBLE, THREADS, OP, and one of two shapes:
// - DIM, for short rows. A thread takes whole rows, which pass through shared memory so that every load and store
//   is coalesced. A block takes TURNS rows a thread.
// - DIM = 0, for long rows. A team of PARTS lanes takes a row, TERMS values a lane at a time. If HELD, that is
//   all of the row and it stays in registers; if not, the later passes find it in the cache.
#include "cuda/real.cuh"

enum Op { HALF_SQUARED_L2, L1, DOT, COSINE_SIMILARITY };

constexpr u32 FRACTION_BITS = DOUBLE ? 52 : 23;
constexpr u32 BIAS = DOUBLE ? 1023 : 127;

// Devices disagree on the sign and payload of a NaN that they compute.
INLINE real canonical(real value) {
    return value == value ? value : from_bits(Ordered(4 * BIAS + 3) << (FRACTION_BITS - 1));
}

INLINE u32 exponent_of(real value) { return (bits_of(value) & ~SIGN) >> FRACTION_BITS; }

// The power of two that brings a value with this exponent near to 1.
INLINE real unit_scale(u32 exponent) {
    return from_bits(Ordered(2 * BIAS - min(max(exponent, 1u), 2 * BIAS - 1)) << FRACTION_BITS);
}

// The value for a pair of rows, which stores their gradients if `has_gradients`. `pair.each` visits this thread's
// values, and `pair.sum` and `pair.largest` combine over the threads that share the rows.
template <class Pair> INLINE real evaluate(Pair& pair, bool has_gradients, real upstream) {
    const auto store = [&](u32 axis, real for_a, real for_b) { pair.store(axis, canonical(for_a), canonical(for_b)); };
    if constexpr (OP == COSINE_SIMILARITY) {
        u32 exponent_a = 0, exponent_b = 0;
        pair.each([&](u32, real a, real b) {
            exponent_a = max(exponent_a, exponent_of(a));
            exponent_b = max(exponent_b, exponent_of(b));
        });
        const real scale_a = unit_scale(pair.largest(exponent_a)), scale_b = unit_scale(pair.largest(exponent_b));
        real aa = 0, bb = 0, ab = 0;
        pair.each([&](u32, real a, real b) {
            const real x = a * scale_a, y = b * scale_b;
            aa = fma(x, x, aa), bb = fma(y, y, bb), ab = fma(x, y, ab);
        });
        aa = pair.sum(aa), bb = pair.sum(bb), ab = pair.sum(ab);
        const real norms = sqrt(aa * bb);
        if (has_gradients) {
            const real along_a = -ab / aa, along_b = -ab / bb, inverse = real(1) / norms;
            pair.each([&](u32 axis, real a, real b) {
                const real x = a * scale_a, y = b * scale_b;
                const real for_a = fma(along_a, x, y) * inverse * upstream * scale_a;
                const real for_b = fma(along_b, y, x) * inverse * upstream * scale_b;
                store(axis, norms == 0 ? 0 : for_a, norms == 0 ? 0 : for_b);
            });
        }
        const real cosine = norms == 0 ? 0 : ab / norms;
        return canonical(cosine > 1 ? 1 : cosine < -1 ? -1 : cosine);
    } else {
        const auto slope = [&](real a, real b) -> real {
            if (OP == HALF_SQUARED_L2) return (a - b) * upstream;
            if (OP == DOT) return b * upstream;
            return a > b ? upstream : a < b ? -upstream : a == b ? 0 : not_a_number();
        };
        real sum = 0;
        pair.each([&](u32 axis, real a, real b) {
            sum = OP == DOT ? fma(a, b, sum) : OP == L1 ? sum + fabs(a - b) : fma(a - b, a - b, sum);
            if (has_gradients) store(axis, slope(a, b), slope(b, a));
        });
        return canonical(pair.sum(sum) * real(OP == HALF_SQUARED_L2 ? 0.5 : 1));
    }
}

// `b_step` is `dim`, or 0 if `b` is one row. Without `upstream` there are no gradients.
struct RowPairs {
    const real *a, *b, *upstream;
    real *values, *for_a, *for_b;
    u64 rows, dim, b_step;
};

#if DIM

// Rows in shared memory, which their gradients replace.
struct ShortPair {
    real *a, *b;

    template <class Visit> INLINE void each(Visit visit) {
#pragma unroll
        for (u32 axis = 0; axis < DIM; axis++) visit(axis, a[axis], b[axis]);
    }
    INLINE void store(u32 axis, real for_a, real for_b) { a[axis] = for_a, b[axis] = for_b; }
    INLINE real sum(real value) { return value; }
    INLINE u32 largest(u32 value) { return value; }
};

KERNEL __launch_bounds__(THREADS) distances(const RowPairs pairs) {
    constexpr u32 TILE_ROWS = THREADS * TURNS;
    __shared__ real tile_a[TILE_ROWS * DIM], tile_b[TILE_ROWS * DIM];
    const u64 first_row = u64(blockIdx.x) * TILE_ROWS, first = first_row * DIM;
    const u32 rows = min(pairs.rows - first_row, u64(TILE_ROWS));

    // Every load starts before any is waited for. Past the end, a thread reads the last value again.
    real a[TURNS * DIM], b[TURNS * DIM], upstream[TURNS];
#pragma unroll
    for (u32 turn = 0; turn < TURNS * DIM; turn++) {
        const u32 place = min(turn * THREADS + threadIdx.x, rows * DIM - 1);
        a[turn] = __ldg(pairs.a + first + place);
        b[turn] = __ldg(pairs.b + (pairs.b_step ? first + place : place % DIM));
    }
#pragma unroll
    for (u32 turn = 0; turn < TURNS; turn++) {
        upstream[turn] = pairs.upstream ? __ldg(pairs.upstream + first_row + min(turn * THREADS + threadIdx.x, rows - 1)) : 0;
    }
#pragma unroll
    for (u32 turn = 0; turn < TURNS * DIM; turn++) {
        tile_a[turn * THREADS + threadIdx.x] = a[turn];
        tile_b[turn * THREADS + threadIdx.x] = b[turn];
    }
    __syncthreads();
#pragma unroll
    for (u32 turn = 0; turn < TURNS; turn++) {
        const u32 row = turn * THREADS + threadIdx.x;
        ShortPair pair{tile_a + row * DIM, tile_b + row * DIM};
        if (row < rows) pairs.values[first_row + row] = evaluate(pair, pairs.upstream, upstream[turn]);
    }
    if (!pairs.upstream) return;
    __syncthreads();
#pragma unroll
    for (u32 turn = 0; turn < TURNS * DIM; turn++) {
        const u32 place = turn * THREADS + threadIdx.x;
        if (place < rows * DIM) pairs.for_a[first + place] = tile_a[place], pairs.for_b[first + place] = tile_b[place];
    }
}

#else

// One lane's share of two rows. The pointers are at its first value, and `reach` values lie from there to the end.
struct LongPair {
    const real *row_a, *row_b;
    real *row_for_a, *row_for_b;
    u32 reach;
    real a[TERMS], b[TERMS];

    INLINE void load(u32 start) {
#pragma unroll
        for (u32 term = 0; term < TERMS; term++) {
            const bool is_inside = start + term * PARTS < reach;
            a[term] = is_inside ? __ldg(row_a + start + term * PARTS) : 0;
            b[term] = is_inside ? __ldg(row_b + start + term * PARTS) : 0;
        }
    }
    template <class Visit> INLINE void each(Visit visit) {
        for (u32 start = 0; start < (HELD ? 1 : reach); start += TERMS * PARTS) {
            if (!HELD) load(start);
#pragma unroll
            for (u32 term = 0; term < TERMS; term++) {
                if (start + term * PARTS < reach) visit(start + term * PARTS, a[term], b[term]);
            }
        }
    }
    INLINE void store(u32 axis, real for_a, real for_b) { row_for_a[axis] = for_a, row_for_b[axis] = for_b; }
    INLINE real sum(real part) { return team_sum(part); }
    INLINE u32 largest(u32 value) {
#pragma unroll
        for (u32 stride = PARTS / 2; stride > 0; stride /= 2) value = max(value, __shfl_xor_sync(ALL_LANES, value, stride));
        return value;
    }
};

KERNEL __launch_bounds__(THREADS) distances(const RowPairs pairs) {
    const u64 row = thread_index() / PARTS;
    const u32 part = threadIdx.x % PARTS;
    const u64 first = row * pairs.dim + part;
    // Teams past the end have no values, but stay for their warp's shuffles.
    const bool is_row = row < pairs.rows;
    const u32 reach = is_row ? pairs.dim - part : 0;
    LongPair pair{pairs.a + first, pairs.b + row * pairs.b_step + part, pairs.for_a + first, pairs.for_b + first, reach};
    if (HELD) pair.load(0);
    const real value = evaluate(pair, pairs.upstream, is_row && pairs.upstream ? __ldg(pairs.upstream + row) : 0);
    if (is_row && part == 0) pairs.values[row] = value;
}

#endif
