// Rows laid out so that a warp reads 32 of them side by side, whatever their dimension. Beside what features.cuh asks
// for, the host defines IN_ORDER: whether terms are added in the order of the axes, and not in PARTS partial sums.
#pragma once
#include "search/brute_force/features.cuh"

constexpr u32 QUAD = 4;

struct alignas(16) Quad {
    real values[QUAD];
};

// Every 32 rows have their first quads together, then their second, and so on. Zeros pad each row, and add nothing to
// any sum. After the last row come 32 rows of zeros, so that a warp may read on from any row.
struct PackedRows {
    Quad* quads;
    const Kind* kinds;  // Only under COSINE.
    u64 row_quads;

    INLINE Quad* row(u32 index) const { return quads + u64(index - index % WARP) * u32(row_quads) + index % WARP; }
    INLINE Kind kind(u32 index) const { return COSINE ? kinds[index] : ORDINARY; }
};

// The first COUNT values from a quad of a row on.
template <u32 COUNT> INLINE void load(real (&values)[COUNT], const Quad* first) {
#pragma unroll
    for (u32 start = 0; start < COUNT; start += QUAD) {
        const Quad quad = first[start / QUAD * WARP];
#pragma unroll
        for (u32 i = 0; i < QUAD; i++) {
            if (start + i < COUNT) values[start + i] = quad.values[i];
        }
    }
}

template <u32 COUNT> INLINE real sum_of_terms(const real (&a)[COUNT], const real (&b)[COUNT]) {
    real parts[PARTS] = {};
#pragma unroll
    for (u32 axis = 0; axis < COUNT; axis++) {
        real& part = parts[IN_ORDER ? 0 : axis % PARTS];
        part = add_term(part, a[axis], b[axis]);
    }
    return IN_ORDER ? parts[0] : joined(parts);
}
