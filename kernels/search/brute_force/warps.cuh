// The filter's scores, from warps that each copy a part of every stage and then work on a square of the tile. The host
// defines STAGES.
#pragma once
#include "search/brute_force/scores.cuh"

constexpr u32 SIDE = WARP_ROWS;
static_assert(SIDE == WARP_COLUMNS && THREADS == QUERIES / SIDE * (POINTS / SIDE) * WARP);
constexpr u32 STAGED_BYTES = STAGES * (QUERY_BYTES + POINT_BYTES);

INLINE void add_products(Scores& scores, u32 queries, u32 points) {
    const u32 lane = lane_index();
#pragma unroll
    for (u32 piece = 0; piece < PIECES; piece += 2) {
        const u32 query_piece = queries + piece_offset(Scores::first_row() + lane % 16, piece + lane / 16);
        const u32 point_piece = points + piece_offset(Scores::first_column() + lane / 16 * 8 + lane % 8, piece + lane / 8 % 2);
        u32 a[SIDE / 16][4], b[SIDE / 16][4];
#pragma unroll
        for (u32 i = 0; i < SIDE / 16; i++) {
            load_matrices(a[i], query_piece + 16 * i * ROW_BYTES);
            load_matrices(b[i], point_piece + 16 * i * ROW_BYTES);
        }
#pragma unroll
        for (u32 i = 0; i < SIDE / 16; i++) {
#pragma unroll
            for (u32 j = 0; j < SIDE / 8; j++) multiply_add(scores.values[i][j], a[i], b[j / 2][j % 2 * 2], b[j / 2][j % 2 * 2 + 1]);
        }
    }
}

// Here the values hold the bits of whole numbers.
INLINE void add_all_maxima(Scores& scores, u32 queries, u32 points) {
#pragma unroll 1
    for (u32 piece = 0; piece < PIECES; piece++) {
        u32 a[OWN_ROWS][4], b[4];
#pragma unroll
        for (u32 i = 0; i < OWN_ROWS; i++) load_piece(a[i], queries + piece_offset(Scores::row(i), piece));
#pragma unroll
        for (u32 j = 0; j < OWN_COLUMNS; j++) {
            load_piece(b, points + piece_offset(Scores::column(j), piece));
#pragma unroll
            for (u32 word = 0; word < 4; word++) {
#pragma unroll
                for (u32 i = 0; i < OWN_ROWS; i++) {
                    scores.at(i, j) = __uint_as_float(add_maxima(__float_as_uint(scores.at(i, j)), a[i][word], b[word]));
                }
            }
        }
    }
}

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
                stage_rows<QUERIES, THREADS>(query_stages + next_stage * QUERY_BYTES, queries, halves.row_bytes);
            }
            const char* points = halves.points + next_place * halves.row_bytes + next_chunk * ROW_BYTES;
            stage_rows<POINTS, THREADS>(point_stages + next_stage * POINT_BYTES, points, halves.row_bytes);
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
                add_all_maxima(scores, queries, points);
            } else {
                add_products(scores, queries, points);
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
