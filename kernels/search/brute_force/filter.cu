// The half-precision filter: a matrix product on tensor cores whose results never leave the registers.
//
// A pair's score is its product less the point's bias, so a higher score is nearer. docs/exactness.md derives the
// margins. The host defines QUERIES and POINTS, the sides of a block's tile; CHUNK, the halves of a row that are
// staged at once; STAGES; QUEUE, the candidates that a block holds back; and SHARED_BYTES, the room for those two.
#include "search/brute_force/features.cuh"
#if __CUDA_ARCH__ >= 800
#include "search/brute_force/tensor.cuh"

static_assert(L2 || COSINE || DOT, "the margins are proven for no other metric");

struct Packing {
    const real* centre;
    double scale, residual_weight, norm_weight, longest, floor;
    u64 padded_dim;
};

// A warp rounds each of the rows that `selected` names.
KERNEL pack_rows(Rows rows, const u32* selected, u32 count, Packing packing, u32* half_pairs, Terms* terms) {
    const u64 place = thread_index() / WARP;
    if (place >= count) return;
    const u32 row = selected[place];
    const real* x = rows.row(row);
    const real scale = packing.scale;
    float square = 0, residual_square = 0;
#pragma unroll 2
    for (u32 first = 2 * lane_index(); first < packing.padded_dim; first += 2 * WARP) {
        u32 pair = 0;
#pragma unroll
        for (u32 i = first, shift = 0; shift < 32; i++, shift += 16) {
            const float value = i < rows.dim ? (x[i] - packing.centre[i]) * scale : 0;
            // Clamping keeps products finite, and the residual accounts for it.
            float rounded;
            pair |= u32(to_half(fmin(fmax(value, -65504.0f), 65504.0f), rounded)) << shift;
            square = fma(value, value, square);
            residual_square = fma(value - rounded, value - rounded, residual_square);
        }
        half_pairs[(place * packing.padded_dim + first) / 2] = pair;
    }
    square = warp_sum(square);
    const float residual = sqrt(warp_sum(residual_square)) + sqrt(square) * 0x1p-22f, norm = sqrt(square) + residual;
    const float margin = packing.residual_weight * residual * residual + packing.norm_weight * norm * norm + packing.floor;
    Terms own{DOT ? 0 : square / 2, margin};
    if (rows.kinds[row] == ZERO || !(norm <= packing.longest)) own = {0, float(infinity())};
    if (rows.kinds[row] == NOT_FINITE) own.margin = not_a_number();
    if (lane_index() == 0) terms[place] = own;
}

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
#pragma unroll
        for (u32 column = 0; column < OWN_COLUMNS; column++) {
            const Terms& own = terms[column % 2];
            const float start = from_lane(-(own.half_square + sign * own.margin), column / 2 * 4 + lane_index() % 4);
#pragma unroll
            for (u32 row = 0; row < OWN_ROWS; row++) scores.at(row, column) = start;
        }
        fetch_terms(place + POINTS, terms);
        for (u32 chunk = 0; chunk < chunks; chunk++) {
            await_copies<STAGES - 2>();
            __syncthreads();
            stage_next();
            scores.add_products(query_stages + (queries_stay ? chunk : stage) * QUERY_BYTES, point_stages + stage * POINT_BYTES);
            stage = stage + 1 == STAGES ? 0 : stage + 1;
        }
        use(scores, place);
    }
}

// Each thread's best score for each of its queries is the minimum of one group.
KERNEL __launch_bounds__(THREADS, 1) filter_minima(Halves halves, Pass pass, u32 splits) {
    const Share share(pass, splits, POINTS, true);
    float best[OWN_ROWS];
#pragma unroll
    for (u32 row = 0; row < OWN_ROWS; row++) best[row] = -infinity();
    for_each_step(halves, share, 1, [&](Scores& scores, u32) {
#pragma unroll
        for (u32 row = 0; row < OWN_ROWS; row++) best[row] = fmax(best[row], scores.highest(row));
    });
    const u32 group = (share.split * (POINTS / SIDE) + Scores::first_column() / SIDE) * 4 + lane_index() % 4;
#pragma unroll
    for (u32 row = 0; row < OWN_ROWS; row++) {
        const u32 query = Scores::row(row);
        if (query < share.tile.queries) pass.minima[(share.tile.first_query + query) * pass.groups + group] = rank_of(-best[row], 0);
    }
}

// Candidates wait in shared memory, since a global atomic's round trip would stall the whole block.
struct Queue {
    struct {
        float score;
        u32 place, query;
    } entries[QUEUE];
    u32 size;
};

static_assert(STAGES * (QUERY_BYTES + POINT_BYTES) + sizeof(Queue) == SHARED_BYTES);

KERNEL __launch_bounds__(THREADS, 1) filter_candidates(Halves halves, Pass pass, u32 splits) {
    Queue& queue = *reinterpret_cast<Queue*>(staged + STAGES * (QUERY_BYTES + POINT_BYTES));
    const Share share(pass, splits, POINTS, false);
    if (threadIdx.x == 0) queue.size = 0;
    // No score reaches a floor of NaN.
    float floors[OWN_ROWS];
#pragma unroll
    for (u32 row = 0; row < OWN_ROWS; row++) {
        const u32 query = Scores::row(row);
        floors[row] = query < share.tile.queries ? -pass.bounds[share.tile.first_query + query].distance() : not_a_number();
    }
    for_each_step(halves, share, -1, [&](Scores& scores, u32 first_place) {
// All rows first and then one branch, since most steps hold no candidate for this warp.
        float highest[OWN_ROWS];
        bool has_any = false;
#pragma unroll
        for (u32 row = 0; row < OWN_ROWS; row++) has_any |= (highest[row] = scores.highest(row)) >= floors[row];
        if (!ballot(has_any)) return;
#pragma unroll
        for (u32 row = 0; row < OWN_ROWS; row++) {
            // The warp stays together, or its next shuffles would go lane by lane.
            if (!ballot(highest[row] >= floors[row])) continue;
            u32 passed = 0;
#pragma unroll
            for (u32 column = 0; column < OWN_COLUMNS; column++) passed |= u32(scores.at(row, column) >= floors[row]) << column;
            const bool is_alone = __popc(passed) == 1;
#pragma unroll 1
            while (passed) {
                const u32 chosen = pop_bit(passed);
                const float score = is_alone ? highest[row] : scores.picked(row, chosen);
                const u32 query = share.tile.first_query + Scores::row(row), place = first_place + Scores::column(chosen);
                const u32 slot = atomicAdd(&queue.size, 1u);
                if (slot < QUEUE) {
                    queue.entries[slot] = {score, place, query};
                } else if (!pass.add_candidate(query, rank_of(-score, place))) {
                    floors[row] = not_a_number(), passed = 0;
                }
            }
            __syncwarp();
        }
    });
    __syncthreads();
    for (u32 slot = threadIdx.x; slot < min(queue.size, u32(QUEUE)); slot += THREADS) {
        pass.add_candidate(queue.entries[slot].query, rank_of(-queue.entries[slot].score, queue.entries[slot].place));
    }
}
#endif
