// Onesweep (Adinets and Merrill, 2022): a stable radix sort of 64-bit keys with 32-bit values, lowest digit first.
//
// One kernel counts the digits of every pass. Each pass then reads and writes the pairs once: a block ranks its
// tile in shared memory, and learns where its digits start from the tiles before it, by decoupled look-back.
// The host defines DIGIT_BITS and TILE. Blocks have one thread per digit.
#include "cuda/common.cuh"

constexpr u32 DIGITS = 1 << DIGIT_BITS;
constexpr u32 WARPS = DIGITS / WARP;
constexpr u32 ITEMS = TILE / DIGITS;
constexpr u32 MAX_PASSES = 64 / DIGIT_BITS;

INLINE u32 digit_of(u64 key, u32 pass) { return u32(key >> (pass * DIGIT_BITS)) % DIGITS; }

KERNEL count_digits(const u64* keys, u32 count, u32 passes, u32* digit_counts) {
    __shared__ u32 counts[MAX_PASSES][DIGITS];
    for (u32 pass = 0; pass < passes; pass++) counts[pass][threadIdx.x] = 0;
    __syncthreads();
    for (u64 i = thread_index(); i < count; i += thread_count()) {
        const u64 key = keys[i];
        for (u32 pass = 0; pass < passes; pass++) atomicAdd(&counts[pass][digit_of(key, pass)], 1u);
    }
    __syncthreads();
    for (u32 pass = 0; pass < passes; pass++) {
        atomicAdd(&digit_counts[pass * DIGITS + threadIdx.x], counts[pass][threadIdx.x]);
    }
}

// The lanes that hold the same digit. A vote per bit is faster than the match instruction.
INLINE u32 lanes_with_digit(u32 digit) {
    u32 lanes = ALL_LANES;
#pragma unroll
    for (u32 bit = 0; bit < DIGIT_BITS; bit++) {
        const bool set = digit & (1 << bit);
        const u32 votes = ballot(set);
        lanes &= set ? votes : ~votes;
    }
    return lanes;
}

// What a tile has told the later ones about one digit: a count in the low word and a stage in the high word.
// Stages grow with the pass, so the states need no clearing between passes.
struct TileStates {
    volatile u64* of_digit;
    u32 pass;

    INLINE u32 counted() const { return 2 * pass + 1; }  // The count is the tile's own.
    INLINE u32 summed() const { return 2 * pass + 2; }   // The count includes all earlier tiles.

    INLINE void publish(u32 tile, u32 stage, u32 count) { of_digit[u64(tile) * DIGITS] = u64(stage) << 32 | count; }

    INLINE u32 count_before(u32 tile) const {
        u32 sum = 0;
        while (tile > 0) {
            const u64 state = of_digit[u64(tile - 1) * DIGITS];
            if (state >> 32 < counted()) continue;
            sum += u32(state);
            tile = state >> 32 == summed() ? 0 : tile - 1;
        }
        return sum;
    }
};

KERNEL __launch_bounds__(DIGITS, 4)
sort_by_digit(const u64* __restrict__ keys, const u32* __restrict__ values, u32 count, u32 pass,
              const u32* digit_counts, u32* next_tile, u64* tile_states, u64* sorted_keys, u32* sorted_values) {
    __shared__ u64 tile_keys[TILE];
    __shared__ u32 tile_values[TILE];
    __shared__ u32 warp_counts[WARPS][DIGITS];
    __shared__ u32 digit_shifts[DIGITS];
    __shared__ u32 tile;

    // Tiles go out in the order in which blocks start, so a block only ever waits for running ones.
    if (threadIdx.x == 0) tile = atomicAdd(next_tile, 1u);
    for (u32 warp = 0; warp < WARPS; warp++) warp_counts[warp][threadIdx.x] = 0;
    __syncthreads();
    const u64 tile_start = u64(tile) * TILE;
    const u32 tile_size = min(u64(TILE), count - tile_start);
    const u32 first_item = warp_index() * WARP * ITEMS + lane_index();

    // Padding takes the highest digit, so it ranks after every real key.
    u64 own_keys[ITEMS];
    u32 ranks[ITEMS];
#pragma unroll
    for (u32 i = 0; i < ITEMS; i++) {
        const u32 item = first_item + i * WARP;
        own_keys[i] = item < tile_size ? keys[tile_start + item] : ~0ull;
    }
    u32* own_counts = warp_counts[warp_index()];
#pragma unroll
    for (u32 i = 0; i < ITEMS; i++) {
        const u32 digit = digit_of(own_keys[i], pass);
        const u32 peers = lanes_with_digit(digit);
        ranks[i] = own_counts[digit] + __popc(peers & lanes_below());
        __syncwarp();
        if (peers >> lane_index() == 1) own_counts[digit] = ranks[i] + 1;
        __syncwarp();
    }
    __syncthreads();

    const u32 digit = threadIdx.x;
    u32 in_tile = 0;
    for (u32 warp = 0; warp < WARPS; warp++) in_tile += warp_counts[warp][digit];
    TileStates states{tile_states + digit, pass};
    states.publish(tile, states.counted(), in_tile);
    u64 unused;
    const u64 starts = block_prefix(u64(digit_counts[digit]) << 32 | in_tile, unused);
    const u32 start_in_tile = u32(starts), start_in_all = starts >> 32;
    for (u32 warp = 0, start = start_in_tile; warp < WARPS; warp++) {
        const u32 in_warp = warp_counts[warp][digit];
        warp_counts[warp][digit] = start;
        start += in_warp;
    }
    __syncthreads();

#pragma unroll
    for (u32 i = 0; i < ITEMS; i++) {
        const u32 item = first_item + i * WARP;
        const u32 place = own_counts[digit_of(own_keys[i], pass)] + ranks[i];
        tile_keys[place] = own_keys[i];
        tile_values[place] = item < tile_size ? values[tile_start + item] : 0;
    }
    const u32 in_earlier_tiles = states.count_before(tile);
    states.publish(tile, states.summed(), in_earlier_tiles + in_tile);
    digit_shifts[digit] = start_in_all + in_earlier_tiles - start_in_tile;
    __syncthreads();

    for (u32 place = threadIdx.x; place < tile_size; place += DIGITS) {
        const u64 key = tile_keys[place];
        const u32 target = digit_shifts[digit_of(key, pass)] + place;
        sorted_keys[target] = key;
        sorted_values[target] = tile_values[place];
    }
}
