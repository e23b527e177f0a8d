// The filter's scores on Hopper. One warpgroup copies rows into a ring of stages. Two others take half of the queries
// each, at their own pace, so that one's scores are looked at while the other's are computed. The host
// defines STAGES, which the ring has room for if each holds queries as well as points.
#pragma once
#include "search/brute_force/hopper.cuh"
#include "search/brute_force/scores.cuh"

static_assert(!L1 && QUERIES == 2 * WARPGROUP && POINTS == WARPGROUP && THREADS == 3 * WARPGROUP && ROW_BYTES == 128);

constexpr u32 RING_BYTES = STAGES * (QUERY_BYTES + POINT_BYTES), MOST_STAGES = 8;

struct Signals {
    float biases[MOST_STAGES][POINTS];  // Negated, in the stage of a step's first chunk.
    Barrier filled[MOST_STAGES], emptied[MOST_STAGES];
};

constexpr u32 STAGED_BYTES = RING_BYTES + sizeof(Signals);

INLINE Signals& signals() { return *reinterpret_cast<Signals*>(staged + RING_BYTES); }

// A place in the ring. Short queries lie before it, and stay from the first step on.
struct Ring {
    u32 chunks, stages, stage = 0, parity = 0;
    bool queries_stay;

    INLINE explicit Ring(u32 chunks) : chunks(chunks) {
        queries_stay = chunks <= STAGES;
        stages = queries_stay ? min((RING_BYTES - chunks * QUERY_BYTES) / POINT_BYTES, MOST_STAGES) : STAGES;
    }

    INLINE u32 queries(u32 chunk) const { return shared_address(staged) + (queries_stay ? chunk : stage) * QUERY_BYTES; }
    INLINE u32 points() const { return shared_address(staged) + RING_BYTES - (stage + 1) * POINT_BYTES; }

    INLINE void advance() {
        if (++stage == stages) stage = 0, parity ^= 1;
    }
};

INLINE void fill_stages(const Halves& halves, const Share& share, float sign, Ring ring) {
    const u32 column = threadIdx.x % WARPGROUP;
    const auto terms_at = [&](u32 place) {
        return place < share.end ? halves.point_terms[place] : Terms{float(not_a_number()), 0};
    };
    // A stage is announced once the next has been asked for, so that copies are always under way.
    u32 previous = NONE;
    const auto announce = [&] {
        publish_to_tensor_cores();
        if (previous != NONE) signals().filled[previous].arrive();
    };
    Terms terms = terms_at(share.begin + column);
    for (u32 place = share.begin; place < share.end; place += POINTS) {
        for (u32 chunk = 0; chunk < ring.chunks; chunk++, ring.advance()) {
            signals().emptied[ring.stage].await(ring.parity ^ 1);
            if (!ring.queries_stay || place == share.begin) {
                const char* queries = halves.queries + share.tile.first_query * halves.row_bytes + chunk * ROW_BYTES;
                stage_rows<QUERIES, WARPGROUP>(ring.queries(chunk), queries, halves.row_bytes);
            }
            const char* points = halves.points + place * halves.row_bytes + chunk * ROW_BYTES;
            stage_rows<POINTS, WARPGROUP>(ring.points(), points, halves.row_bytes);
            commit_copies();
            if (chunk == 0) {
                signals().biases[ring.stage][column] = -(terms.half_square + sign * terms.margin);
                terms = terms_at(place + POINTS + column);
            }
            await_copies<1>();
            announce();
            previous = ring.stage;
        }
    }
    await_copies<0>();
    announce();
}

INLINE void pin(Scores& scores) {
#pragma unroll
    for (u32 own = 0; own < OWN_ROWS * OWN_COLUMNS; own++) pin(scores.at(own / OWN_COLUMNS, own % OWN_COLUMNS));
}

INLINE void start_products(Scores& scores, u32 queries, u32 points) {
    begin_products();
#pragma unroll
    for (u32 bytes = 0; bytes < ROW_BYTES; bytes += 32) {
#pragma unroll
        for (u32 band = 0; band < 2; band++) {
            const u64 a = descriptor_of(queries) + (band * Scores::BAND * ROW_BYTES + bytes) / 16;
            start_product(scores.values[band], a, descriptor_of(points) + bytes / 16);
        }
    }
    commit_products();
}

template <class Use> INLINE void score_stages(const Share& share, Ring ring, u32 warpgroup, Use use) {
    for (u32 place = share.begin; place < share.end; place += POINTS) {
        signals().filled[ring.stage].await(ring.parity);
        Scores scores;
#pragma unroll
        for (u32 column = 0; column < OWN_COLUMNS; column += 2) {
            const float2 starts = *reinterpret_cast<float2*>(&signals().biases[ring.stage][Scores::column(column)]);
#pragma unroll
            for (u32 row = 0; row < OWN_ROWS; row++) scores.at(row, column) = starts.x, scores.at(row, column + 1) = starts.y;
        }
        pin(scores);
        const u32 own_queries = warpgroup * QUERY_BYTES / 2;
        start_products(scores, ring.queries(0) + own_queries, ring.points());
        for (u32 chunk = 1; chunk < ring.chunks; chunk++) {
            const u32 previous = ring.stage;
            ring.advance();
            signals().filled[ring.stage].await(ring.parity);
            start_products(scores, ring.queries(chunk) + own_queries, ring.points());
            await_products<1>();
            signals().emptied[previous].arrive();
        }
        await_products<0>();
        pin(scores);
        signals().emptied[ring.stage].arrive();
        ring.advance();
        use(scores, place);
    }
}

template <class Use> INLINE void for_each_step(const Halves& halves, const Share& share, float sign, Use use) {
    if (threadIdx.x < MOST_STAGES) {
        signals().filled[threadIdx.x].expect(WARPGROUP / WARP);
        signals().emptied[threadIdx.x].expect(2 * WARPGROUP / WARP);
    }
    __syncthreads();
    const Ring ring(halves.row_bytes / ROW_BYTES);
    // From a shuffle, the compiler knows that a warp's lanes agree.
    const u32 warpgroup = from_lane(threadIdx.x / WARPGROUP, 0);
    if (warpgroup == 2) {
        fill_stages(halves, share, sign, ring);
    } else {
        score_stages(share, ring, warpgroup, use);
    }
}
