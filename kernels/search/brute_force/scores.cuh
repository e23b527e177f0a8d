// The filter's matrix product, on tensor cores, or under L1 its sums of maxima times -2. The results never leave the
// registers.
//
// A pair's score is its product less the point's bias, so a higher score is nearer. The host defines QUERIES and
// POINTS, the sides of a block's tile; THREADS; CHUNK, the halves of a row that are staged at once; and WARPGROUPS, which
// says whether warpgroups.cuh or warps.cuh computes the scores.
#pragma once
#include "search/brute_force/features.cuh"
#include "search/brute_force/tensor.cuh"

// Both have a whole tile of padding after their last row.
struct Halves {
    const char* queries;
    const char* points;
    const Terms* point_terms;
    u64 row_bytes;
};

// A warp's part of the tile.
constexpr u32 WARP_ROWS = WARPGROUPS ? 32 : 64, WARP_COLUMNS = WARPGROUPS ? 128 : 64;
constexpr u32 OWN_ROWS = WARP_ROWS / 8, OWN_COLUMNS = WARP_COLUMNS / 4;
constexpr u32 ROW_BYTES = 2 * CHUNK, PIECES = ROW_BYTES / 16;
constexpr u32 QUERY_BYTES = QUERIES * ROW_BYTES, POINT_BYTES = POINTS * ROW_BYTES;

extern __shared__ __align__(1024) char staged[];

// Each row's 16-byte pieces are permuted by the row's number, so that eight rows fall in different banks.
INLINE u32 piece_offset(u32 row, u32 piece) { return row * ROW_BYTES + (piece ^ row % PIECES) * 16; }

// COPIERS consecutive threads call it together.
template <u32 ROWS, u32 COPIERS> INLINE void stage_rows(u32 target, const char* first_row, u64 row_bytes) {
    const u32 row = threadIdx.x % COPIERS / PIECES, piece = threadIdx.x % PIECES;
    target += piece_offset(row, piece);
    first_row += row * row_bytes + piece * 16;
#pragma unroll
    for (u32 rows = 0; rows < ROWS; rows += COPIERS / PIECES) copy_async(target + rows * ROW_BYTES, first_row + rows * row_bytes);
}

// A thread's scores, as the tensor cores lay them out.
struct Scores {
    float values[WARP_ROWS / 16][WARP_COLUMNS / 8][4];

#if WARPGROUPS
    // A warpgroup's four warps share each 64 rows. The rows of the warpgroup that only copies lie past the tile.
    static constexpr u32 BAND = 64;
    static INLINE u32 first_row() { return warp_index() / 4 * 2 * BAND + warp_index() % 4 * 16; }
#else
    static constexpr u32 BAND = 16;
    static INLINE u32 first_row() { return warp_index() / (POINTS / WARP_COLUMNS) * WARP_ROWS; }
#endif
    static INLINE u32 first_column() { return warp_index() % (POINTS / WARP_COLUMNS) * WARP_COLUMNS; }
    static INLINE u32 row(u32 own) { return first_row() + own / 2 * BAND + own % 2 * 8 + lane_index() / 4; }
    static INLINE u32 column(u32 own) { return first_column() + own / 2 * 8 + lane_index() % 4 * 2 + own % 2; }

    INLINE float& at(u32 row, u32 column) { return values[row / 2][column / 2][row % 2 * 2 + column % 2]; }

    // Of the 16 columns that make up one of the thread's groups.
    static constexpr u32 GROUPS = OWN_COLUMNS / 16;
    INLINE float highest(u32 row, u32 group) {
        float best = at(row, 16 * group);
#pragma unroll
        for (u32 column = 1; column < 16; column++) best = fmax(best, at(row, 16 * group + column));
        return best;
    }

    INLINE float highest(u32 row) { return fmax(highest(row, 0), highest(row, GROUPS - 1)); }

    // Registers cannot be indexed at run time.
    INLINE float picked(u32 row, u32 chosen) {
        float score = 0;
#pragma unroll
        for (u32 column = 0; column < OWN_COLUMNS; column++) score = column == chosen ? at(row, column) : score;
        return score;
    }
};

// Calls `use(scores, first_place)` for each step of the block's share. The bias has the point's margin added if
// `sign` is 1, and taken off if it is -1. Scores past the share's end are NaN. The whole block must call it.
template <class Use> INLINE void for_each_step(const Halves& halves, const Share& share, float sign, Use use);
