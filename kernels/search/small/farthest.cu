// Farthest-point sampling of small batches, a block per batch, with every point and its gap in registers. The host
// defines DIM, OWN_POINTS for each thread, and MAX_THREADS.
#include "search/small/packed.cuh"
#include "search/farthest.cuh"

struct SampledBatch {
    u32 begin, end;
    Quota quota;
};

// Writes NONE once a batch's finite rows have run out. The block has room for every row of its batch.
KERNEL __launch_bounds__(MAX_THREADS) sample_batches(PackedRows rows, const SampledBatch* batches, u32* chosen) {
    // Turns alternate their slots, so one barrier is enough.
    __shared__ Farthest of_warps[2][MAX_THREADS / WARP];
    const SampledBatch batch = batches[blockIdx.x];
    if (batch.quota.count == 0) return;

    const u32 first_row = batch.begin + threadIdx.x * OWN_POINTS;
    real points[OWN_POINTS][DIM], gaps[OWN_POINTS];
#pragma unroll
    for (u32 i = 0; i < OWN_POINTS; i++) {
        load(points[i], rows.row(min(first_row + i, batch.end - 1)));
        bool takes_part = first_row + i < batch.end;
#pragma unroll
        for (u32 axis = 0; axis < DIM; axis++) takes_part &= isfinite(points[i][axis]);
        gaps[i] = takes_part ? batch.quota.first_gap(first_row + i) : -1;
    }

    for (u32 turn = 0; turn < batch.quota.count; turn++) {
        Farthest best = nobody();
#pragma unroll
        for (real gap : gaps) best.gap = fmax(best.gap, gap);
        u32 lowest = 0;
#pragma unroll
        for (u32 i = OWN_POINTS; i-- > 0;) lowest = gaps[i] == best.gap ? i : lowest;
        if (best.gap >= 0) best.row = first_row + lowest;
        best = warp_farthest(best);
        if (lane_index() == 0) of_warps[turn % 2][warp_index()] = best;
        __syncthreads();
        const u32 row = warp_farthest(of_warps[turn % 2][min(lane_index(), blockDim.x / WARP - 1)]).row;
        if (threadIdx.x == 0) chosen[batch.quota.offset + turn] = row;
        if (row == NONE) continue;

        real sample[DIM];
        load(sample, rows.row(row));
#pragma unroll
        for (u32 i = 0; i < OWN_POINTS; i++) gaps[i] = fmin(gaps[i], sum_of_terms(sample, points[i]));
        if (row - first_row >= OWN_POINTS) continue;
#pragma unroll
        for (u32 i = 0; i < OWN_POINTS; i++) gaps[i] = row - first_row == i ? -1 : gaps[i];
    }
}
