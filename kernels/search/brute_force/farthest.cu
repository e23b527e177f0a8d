// Farthest-point sampling in many dimensions, a block per batch. No box would prune, so every sample meets every row.
#include "search/farthest.cuh"
#include "search/brute_force/features.cuh"

constexpr u32 TEAMS = WARP * WARP / PARTS;

// Chooses samples [first, last) of each batch, and NONE once its finite rows have run out.
KERNEL __launch_bounds__(WARP * WARP) sample_rows(Rows rows, const u32* order, const u32* starts, const Quota* quotas,
                                                  real* gaps, u32 first, u32 last, u32* chosen) {
    const Quota quota = quotas[blockIdx.x];
    const u32 begin = starts[blockIdx.x], end = starts[blockIdx.x + 1], part = threadIdx.x % PARTS;
    last = min(last, quota.count);
    u32 sample = first > 0 && first < last ? chosen[quota.offset + first - 1] : NONE;
    for (u32 turn = first; turn < last; turn++) {
        Farthest best = nobody();
        for (u32 base = begin; base < end && (turn == 0 || sample != NONE); base += TEAMS) {
            // Spare teams repeat the last row, since the whole warp must shuffle.
            const u32 place = base + threadIdx.x / PARTS, row = order[min(place, end - 1)];
            real sum = 0;
            for (u32 i = part; i < rows.dim && turn > 0; i += PARTS) sum = add_term(sum, rows.row(sample)[i], rows.row(row)[i]);
            sum = team_sum(sum);
            if (place >= end || part > 0) continue;
            const bool is_out = row == sample || rows.kinds[row] == NOT_FINITE;
            gaps[place] = is_out ? real(-1) : turn == 0 ? quota.first_gap(row) : fmin(gaps[place], sum);
            const Farthest own{gaps[place], row, place};
            if (own.gap >= 0 && is_farther(own, best)) best = own;
        }
        sample = block_farthest(warp_farthest(best), turn).row;
        if (threadIdx.x == 0) chosen[quota.offset + turn] = sample;
    }
}
