// The filter: bounds and candidates from the scores of rounded rows.
//
// docs/exactness.md derives the margins. The host defines QUEUE, the candidates that a block holds back, and
// SHARED_BYTES, the room for those and for the stages.
#include "search/brute_force/features.cuh"
#if __CUDA_ARCH__ >= 800
#include "search/brute_force/balls.cuh"
#include "search/brute_force/pack.cuh"
#if WARPGROUPS
#include "search/brute_force/warpgroups.cuh"
#else
#include "search/brute_force/warps.cuh"
#endif

// A thread's best score for one of its queries, among 16 of its columns, is the minimum of one group.
KERNEL __launch_bounds__(THREADS, 1) filter_minima(Halves halves, Pass pass, u32 splits) {
    const Share share(pass, splits, POINTS, true);
    constexpr u32 GROUPS = Scores::GROUPS;
    float best[OWN_ROWS * GROUPS];
#pragma unroll
    for (float& score : best) score = -infinity();
    for_each_step(halves, share, 1, [&](Scores& scores, u32) {
#pragma unroll
        for (u32 i = 0; i < OWN_ROWS * GROUPS; i++) best[i] = fmax(best[i], scores.highest(i / GROUPS, i % GROUPS));
    });
    const u32 first_group = (share.split * POINTS + Scores::first_column()) / 16 + lane_index() % 4 * GROUPS;
#pragma unroll
    for (u32 i = 0; i < OWN_ROWS * GROUPS; i++) {
        const u32 query = Scores::row(i / GROUPS), group = first_group + i % GROUPS;
        if (query < share.tile.queries) pass.minima[(share.tile.first_query + query) * pass.groups + group] = rank_of(-best[i], 0);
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

static_assert(STAGED_BYTES + sizeof(Queue) == SHARED_BYTES);

KERNEL __launch_bounds__(THREADS, 1) filter_candidates(Halves halves, Pass pass, u32 splits) {
    if (pass.is_abandoned()) return;
    Queue& queue = *reinterpret_cast<Queue*>(staged + STAGED_BYTES);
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
