// Packs rows, and looks for values that are not finite or not of a safe size.
#include "search/small/packed.cuh"

// A team of PARTS lanes takes a row. `is_unusual` lies in the host's memory, so a block writes it at most once.
KERNEL pack_quads(const real* values, u32 count, u32 dim, PackedRows packed, u32* is_unusual) {
    const u64 row = thread_index() / PARTS;
    bool has_unusual = false;
    if (row < count + WARP) {
        Quad* quads = packed.row(row);
#pragma unroll 4
        for (u64 axis = threadIdx.x % PARTS; axis < packed.row_quads * QUAD; axis += PARTS) {
            const real value = row < count && axis < dim ? values[row * dim + axis] : 0;
            has_unusual |= !isfinite(value) || (!COSINE && is_extreme(value));
            quads[axis / QUAD * WARP].values[axis % QUAD] = value;
        }
    }
    if (__syncthreads_or(has_unusual) && threadIdx.x == 0) *is_unusual = 1;
}
