// The filter's matrix product, on tensor cores, or under L1 its sums of maxima times -2. The results never leave the
// registers.
//
// A pair's score is its product less the point's bias, so a higher score is nearer. The host defines QUERIES and
// POINTS, the sides of a block's tile; CHUNK, the halves of a row that are staged at once; and STAGES.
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

constexpr u32 SIDE = 64;  // Of a warp's part of the tile.
constexpr u32 THREADS = QUERIES / SIDE * (POINTS / SIDE) * WARP;
constexpr u32 ROW_BYTES = 2 * CHUNK, PIECES = ROW_BYTES / 16;
constexpr u32 QUERY_BYTES = QUERIES * ROW_BYTES, POINT_BYTES = POINTS * ROW_BYTES;
constexpr u32 OWN_ROWS = SIDE / 8, OWN_COLUMNS = SIDE / 4;

extern __shared__ __align__(128) char staged[];

// Each row's 16-byte pieces are permuted by the row's number, so that eight rows fall in different banks.
INLINE u32 piece_offset(u32 row, u32 piece) { return row * ROW_BYTES + (piece ^ row % PIECES) * 16; }

template <u32 ROWS> INLINE void stage_rows(u32 target, const char* first_row, u64 row_bytes) {
    const u32 row = threadIdx.x / PIECES, piece = threadIdx.x % PIECES;
    target += piece_offset(row, piece);
    first_row += row * row_bytes + piece * 16;
#pragma unroll
    for (u32 rows = 0; rows < ROWS; rows += THREADS / PIECES) copy_async(target + rows * ROW_BYTES, first_row + rows * row_bytes);
}

// A thread's scores, as the tensor cores lay them out.
struct Scores {
    float values[SIDE / 16][SIDE / 8][4];

    static INLINE u32 first_row() { return warp_index() / (POINTS / SIDE) * SIDE; }
    static INLINE u32 first_column() { return warp_index() % (POINTS / SIDE) * SIDE; }
    static INLINE u32 row(u32 own) { return first_row() + 8 * own + lane_index() / 4; }
    static INLINE u32 column(u32 own) { return first_column() + own / 2 * 8 + lane_index() % 4 * 2 + own % 2; }

    INLINE float& at(u32 row, u32 column) { return values[row / 2][column / 2][row % 2 * 2 + column % 2]; }

    INLINE float highest(u32 row) {
        float best = at(row, 0);
#pragma unroll
        for (u32 column = 1; column < OWN_COLUMNS; column++) best = fmax(best, at(row, column));
        return best;
    }

    // Registers cannot be indexed at run time.
    INLINE float picked(u32 row, u32 chosen) {
        float score = 0;
#pragma unroll
        for (u32 column = 0; column < OWN_COLUMNS; column++) score = column == chosen ? at(row, column) : score;
        return score;
    }

    INLINE void add_products(u32 queries, u32 points) {
        const u32 lane = lane_index();
#pragma unroll
        for (u32 piece = 0; piece < PIECES; piece += 2) {
            const u32 query_piece = queries + piece_offset(first_row() + lane % 16, piece + lane / 16);
            const u32 point_piece = points + piece_offset(first_column() + lane / 16 * 8 + lane % 8, piece + lane / 8 % 2);
            u32 a[SIDE / 16][4], b[SIDE / 16][4];
#pragma unroll
            for (u32 i = 0; i < SIDE / 16; i++) {
                load_matrices(a[i], query_piece + 16 * i * ROW_BYTES);
                load_matrices(b[i], point_piece + 16 * i * ROW_BYTES);
            }
#pragma unroll
            for (u32 i = 0; i < SIDE / 16; i++) {
#pragma unroll
                for (u32 j = 0; j < SIDE / 8; j++) multiply_add(values[i][j], a[i], b[j / 2][j % 2 * 2], b[j / 2][j % 2 * 2 + 1]);
            }
        }
    }

    // Here the values hold the bits of whole numbers.
    INLINE void add_all_maxima(u32 queries, u32 points) {
#pragma unroll 1
        for (u32 piece = 0; piece < PIECES; piece++) {
            u32 a[OWN_ROWS][4], b[4];
#pragma unroll
            for (u32 i = 0; i < OWN_ROWS; i++) load_piece(a[i], queries + piece_offset(row(i), piece));
#pragma unroll
            for (u32 j = 0; j < OWN_COLUMNS; j++) {
                load_piece(b, points + piece_offset(column(j), piece));
#pragma unroll
                for (u32 word = 0; word < 4; word++) {
#pragma unroll
                    for (u32 i = 0; i < OWN_ROWS; i++) at(i, j) = __uint_as_float(add_maxima(__float_as_uint(at(i, j)), a[i][word], b[word]));
                }
            }
        }
    }
};

// Calls `use(scores, first_place)` for each step of the block's share. The bias has the point's margin added if
// `sign` is 1, and taken off if it is -1. Scores past the share's end are NaN.
template <class Use> INLINE void for_each_step(const Halves& halves, const Share& share, float sign, Use use) {
    const u32 chunks = halves.row_bytes / ROW_BYTES;
    const u32 query_stages = shared_address(staged), point_stages = query_stages + STAGES * QUERY_BYTES;
    // Short queries stay in shared memory from the first step on.
    const bool queries_stay = chunks <= STAGES;
    u32 next_place = share.begin, next_chunk = 0, next_stage = 0;
    const auto stage_next = [&] {
        if (next_place < share.end) {
            if (!queries_stay || next_place == share.begin) {
                const char* queries = halves.queries + share.tile.first_query * halves.row_bytes + next_chunk * ROW_BYTES;
                stage_rows<QUERIES>(query_stages + next_stage * QUERY_BYTES, queries, halves.row_bytes);
            }
            const char* points = halves.points + next_place * halves.row_bytes + next_chunk * ROW_BYTES;
            stage_rows<POINTS>(point_stages + next_stage * POINT_BYTES, points, halves.row_bytes);
        }
        commit_copies();
        next_stage = next_stage + 1 == STAGES ? 0 : next_stage + 1;
        if (++next_chunk == chunks) next_chunk = 0, next_place += POINTS;
    };
    // Two lanes' worth of a warp's columns each, fetched a step ahead.
    const auto fetch_terms = [&](u32 first_place, Terms (&terms)[2]) {
#pragma unroll
        for (u32 i = 0; i < 2; i++) {
            const u32 place = first_place + Scores::first_column() + 2 * lane_index() + i;
            terms[i].half_square = terms[i].margin = not_a_number();
            if (place < share.end) terms[i] = halves.point_terms[place];
        }
    };

    for (u32 ahead = 1; ahead < STAGES; ahead++) stage_next();
    Terms terms[2];
    fetch_terms(share.begin, terms);
    u32 stage = 0;
    for (u32 place = share.begin; place < share.end; place += POINTS) {
        Scores scores;
        float starts[OWN_COLUMNS];
#pragma unroll
        for (u32 column = 0; column < OWN_COLUMNS; column++) {
            const Terms& own = terms[column % 2];
            starts[column] = from_lane(-(own.half_square + sign * own.margin), column / 2 * 4 + lane_index() % 4);
#pragma unroll
            for (u32 row = 0; row < OWN_ROWS; row++) scores.at(row, column) = L1 ? 0 : starts[column];
        }
        fetch_terms(place + POINTS, terms);
        for (u32 chunk = 0; chunk < chunks; chunk++) {
            await_copies<STAGES - 2>();
            __syncthreads();
            stage_next();
            const u32 queries = query_stages + (queries_stay ? chunk : stage) * QUERY_BYTES, points = point_stages + stage * POINT_BYTES;
            if constexpr (L1) {
                scores.add_all_maxima(queries, points);
            } else {
                scores.add_products(queries, points);
            }
            stage = stage + 1 == STAGES ? 0 : stage + 1;
        }
        if constexpr (L1) {
#pragma unroll
            for (u32 column = 0; column < OWN_COLUMNS; column++) {
#pragma unroll
                for (u32 row = 0; row < OWN_ROWS; row++) {
                    scores.at(row, column) = fma(-2.0f, float(__float_as_uint(scores.at(row, column))), starts[column]);
                }
            }
        }
        use(scores, place);
    }
}
