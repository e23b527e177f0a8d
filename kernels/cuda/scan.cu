// Prefix sums of 32-bit counts as 64-bit offsets, by reduce-then-scan: sum each tile, scan those sums, then scan
// inside the tiles. The host defines THREADS and TILE.
#include "cuda/common.cuh"

constexpr u32 ITEMS = TILE / THREADS;

INLINE u64 sum_of_items(const u32* counts, u64 count, u32 cap) {
    const u64 first = thread_index() * ITEMS;
    u64 sum = 0;
    for (u64 i = first; i < min(first + ITEMS, count); i++) sum += min(counts[i], cap);
    return sum;
}

KERNEL sum_tiles(const u32* counts, u64 count, u32 cap, u64* tile_sums) {
    u64 total;
    block_prefix(sum_of_items(counts, count, cap), total);
    if (threadIdx.x == 0) tile_sums[blockIdx.x] = total;
}

// One block.
KERNEL scan_tile_sums(u64* tile_sums, u32 tiles) {
    u64 carried = 0;
    for (u32 first = 0; first < tiles; first += THREADS) {
        const u32 tile = first + threadIdx.x;
        u64 total;
        const u64 before = block_prefix(tile < tiles ? tile_sums[tile] : 0, total);
        if (tile < tiles) tile_sums[tile] = carried + before;
        carried += total;
    }
}

KERNEL write_offsets(const u32* counts, u64 count, u32 cap, const u64* tile_starts, u64* offsets) {
    u64 total;
    u64 offset = tile_starts[blockIdx.x] + block_prefix(sum_of_items(counts, count, cap), total);
    const u64 first = thread_index() * ITEMS;
    for (u64 i = first; i < min(first + ITEMS, count + 1); i++) {
        offsets[i] = offset;
        if (i < count) offset += min(counts[i], cap);
    }
}
