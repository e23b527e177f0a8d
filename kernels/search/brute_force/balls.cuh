// The filter's part in making balls: each row's nearest leader, and each leader's nearest point outside its ball. See
// src/compute/search/brute_force/balls.rs. Of the pass, these use only the tiles.
#pragma once
#include "search/brute_force/scores.cuh"

// The lower end of a pair's distance, from a score that had the point's margin taken off. It is never below +0, so
// that its bits order as it does.
INLINE float lower_end(Terms query, float score) {
    const float distance = query.half_square - query.margin - score;
    return distance > 0 ? distance : 0;
}

// For each query that has a point within `most_margins`, lowers its entry of `nearest` to those margins' bits above
// the point's place.
//
// With `first_entries`, the queries are the points, and each looks only at the places before its own. A tile's
// entries then start there.
KERNEL __launch_bounds__(THREADS, 1) find_nearest(Halves halves, const Terms* query_terms, Pass pass, u32 splits, double most_margins,
                                                  const u32* first_entries, u64* nearest) {
    const Share share(pass, splits, POINTS, false);
    float best[OWN_ROWS];
    u32 places[OWN_ROWS];
#pragma unroll
    for (u32 row = 0; row < OWN_ROWS; row++) best[row] = -infinity(), places[row] = NONE;
    for_each_step(halves, share, -1, [&](Scores& scores, u32 first_place) {
#pragma unroll
        for (u32 row = 0; row < OWN_ROWS; row++) {
            const u32 end = first_entries ? share.tile.first_query + Scores::row(row) : NONE;
#pragma unroll
            for (u32 column = 0; column < OWN_COLUMNS; column++) {
                const float score = scores.at(row, column);
                const u32 place = first_place + Scores::column(column);
                // Zero rows under cosine have infinite scores.
                if (score > best[row] && score < float(infinity()) && place < end) best[row] = score, places[row] = place;
            }
        }
    });
    const u32 first_entry = first_entries ? first_entries[blockIdx.x / splits] : share.tile.first_query;
#pragma unroll
    for (u32 row = 0; row < OWN_ROWS; row++) {
        const u32 query = Scores::row(row);
        if (query >= share.tile.queries || places[row] == NONE) continue;
        const Terms own = query_terms[share.tile.first_query + query];
        const float margins = lower_end(own, best[row]) / (own.margin + halves.point_terms[places[row]].margin);
        if (own.margin < float(infinity()) && margins <= float(most_margins)) {
            atomicMin(&nearest[first_entry + query], u64(__float_as_uint(margins)) << 32 | places[row]);
        }
    }
}

// The queries are the leaders. Lowers each one's entry of `clearances` to the bits of the least distance that a point
// outside its ball can have. `nearest` names each place's ball.
KERNEL __launch_bounds__(THREADS, 1) find_clearances(Halves halves, const Terms* query_terms, Pass pass, u32 splits, const u64* nearest,
                                                     u32* clearances) {
    const Share share(pass, splits, POINTS, false);
    float best[OWN_ROWS];
#pragma unroll
    for (u32 row = 0; row < OWN_ROWS; row++) best[row] = -infinity();
    for_each_step(halves, share, -1, [&](Scores& scores, u32 first_place) {
#pragma unroll
        for (u32 column = 0; column < OWN_COLUMNS; column++) {
            // Scores past the share's end are NaN, whatever their ball.
            const u32 ball = nearest[min(first_place + Scores::column(column), share.end - 1)];
#pragma unroll
            for (u32 row = 0; row < OWN_ROWS; row++) {
                const float score = scores.at(row, column);
                // The host accounts for zero rows under cosine.
                if (ball != share.tile.first_query + Scores::row(row) && score < float(infinity())) best[row] = fmax(best[row], score);
            }
        }
    });
#pragma unroll
    for (u32 row = 0; row < OWN_ROWS; row++) {
        if (Scores::row(row) >= share.tile.queries) continue;
        const u32 leader = share.tile.first_query + Scores::row(row);
        atomicMin(&clearances[leader], __float_as_uint(lower_end(query_terms[leader], best[row])));
    }
}
