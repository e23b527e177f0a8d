// Keys along a Hilbert curve. The host defines DIM.
#pragma once
#include "cuda/common.cuh"

// The position along the curve of a cell with `bits` bits per axis, by Skilling's transposed form.
INLINE u64 hilbert_key(u32 (&cell)[DIM], u32 bits) {
    u64 gray = 0;
    for (u32 bit = 1u << (bits - 1); bit > 0; bit >>= 1) {
        u32 digit = 0;
#pragma unroll
        for (u32 axis = 0; axis < DIM; axis++) {
            const bool set = cell[axis] & bit;
            digit = 2 * digit + set;
            // Reflect the lower bits of the first axis, or swap them with those of this one.
            const u32 swapped = set ? 0 : (cell[0] ^ cell[axis]) & (bit - 1);
            cell[0] ^= set ? bit - 1 : swapped;
            cell[axis] ^= swapped;
        }
        gray = gray << DIM | digit;
    }
#pragma unroll
    for (u32 shift = 1; shift < 64; shift *= 2) gray ^= gray >> shift;
    return gray;
}
