// Makes rows ready for a brute-force search: checks them, shuffles them, and measures them for the filter.
#include "search/brute_force/features.cuh"
#include "search/brute_force/piles.cuh"

// Under COSINE this also scales rows to unit length, by their largest value first so that no square overflows.
KERNEL classify_rows(real* values, u32 count, u32 dim, Kind* kinds, u32* has_gaps) {
    const u32 row = team_row(count), part = threadIdx.x % PARTS;
    const bool is_own = thread_index() / PARTS < count;
    real* x = values + u64(row) * dim;
    real largest = 0;
    bool has_extreme = false;
#pragma unroll 4
    for (u32 i = part; i < dim && is_own; i += PARTS) {
        largest = fmax(largest, x[i] == x[i] ? fabs(x[i]) : infinity());
        has_extreme |= !COSINE && is_extreme(x[i]);
    }
    for (u32 stride = PARTS / 2; stride > 0; stride /= 2) largest = fmax(largest, __shfl_xor_sync(ALL_LANES, largest, stride));
    const Kind kind = largest == infinity() ? NOT_FINITE : COSINE && largest == 0 ? ZERO : ORDINARY;
    if (is_own && part == 0) kinds[row] = kind;
    if (kind == NOT_FINITE || has_extreme) *has_gaps = 1;
    if (!COSINE) return;
    real square = 0;
    for (u32 i = part; i < dim && kind == ORDINARY; i += PARTS) square = fma(x[i] / largest, x[i] / largest, square);
    const real length = sqrt(team_sum(square));
    for (u32 i = part; i < dim && kind == ORDINARY; i += PARTS) x[i] = x[i] / largest / length;
}

// Sorting by these puts each batch in an order that owes nothing to the data, so that any prefix is a fair sample.
KERNEL shuffle_keys(const u32* batches, u32 count, u32 bits, u64* keys, u32* rows) {
    const u64 row = thread_index();
    if (row >= count) return;
    keys[row] = u64(batches ? batches[row] : 0) << bits | mix(row + 1) >> (64 - bits);
    rows[row] = row;
}

// Sorting by these puts each batch's finite rows first, in their own order.
KERNEL ascending_keys(const Kind* kinds, const u32* batches, u32 count, u64* keys, u32* rows) {
    const u64 row = thread_index();
    if (row >= count) return;
    keys[row] = u64(batches ? batches[row] : 0) << 1 | (kinds[row] == NOT_FINITE);
    rows[row] = row;
}

// A warp for each dimension. Any centre keeps the filter exact, so a sample will do. Its mean is sigma-clipped, since
// a few wild values would draw the centre away from all other rows.
KERNEL find_centre(Rows rows, u32 count, real* centre) {
    constexpr u32 SAMPLE = 512, OWN = SAMPLE / WARP, ROUNDS = 4;
    constexpr real DEVIATIONS = 4;
    const u64 axis = thread_index() / WARP;
    if (axis >= rows.dim) return;
    real values[OWN];
#pragma unroll
    for (u32 i = 0; i < OWN; i++) {
        const u32 row = u64(i * WARP + lane_index()) * count / SAMPLE;
        values[i] = !DOT && rows.kinds[row] == ORDINARY ? rows.row(row)[axis] : not_a_number();
    }
    real mean = 0, range = infinity();
    for (u32 round = 0; round < ROUNDS; round++) {
        real sum = 0, square = 0;
        u32 kept = 0;
#pragma unroll
        for (u32 i = 0; i < OWN; i++) {
            if (fabs(values[i] - mean) <= range) sum += values[i], kept |= 1u << i;
        }
        const u32 summed = warp_sum(u32(__popc(kept)));
        if (summed == 0) break;
        mean = warp_sum(sum) / summed;
#pragma unroll
        for (u32 i = 0; i < OWN; i++) {
            if (kept >> i & 1) square = fma(values[i] - mean, values[i] - mean, square);
        }
        range = DEVIATIONS * sqrt(warp_sum(square) / summed);
    }
    if (lane_index() == 0) centre[axis] = mean;
}

// Each row's offset from its frame's centre, or infinity where it has none, and the largest of each frame. An offset is
// the squared distance, or under L1 the largest difference. All outputs are optional, as is `selected`.
KERNEL measure_offsets(Rows rows, const u32* selected, u32 count, Frames frames, real* offsets, Ordered* reaches, u32* zeros) {
    const u32 place = team_row(count), row = selected ? selected[place] : place, frame = frames.index(place);
    const real* x = rows.row(row);
    const real* centre = frame == NONE ? x : frames.all[frame].centre;
    real offset = 0;
#pragma unroll 4
    for (u32 i = threadIdx.x % PARTS; i < rows.dim; i += PARTS) {
        const real difference = x[i] - centre[i];
        offset = L1 ? fmax(offset, fabs(difference)) : fma(difference, difference, offset);
    }
    for (u32 stride = PARTS / 2; stride > 0; stride /= 2) {
        const real other = __shfl_xor_sync(ALL_LANES, offset, stride);
        offset = L1 ? fmax(offset, other) : offset + other;
    }
    const bool has_offset = frame != NONE && rows.kinds[row] == ORDINARY;
    Ordered bits = has_offset ? bits_of(offset) : 0;
    // Rows that share one frame need only one atomic for the warp.
    if (!frames.balls) bits = warp_max(bits);
    if (thread_index() != u64(place) * PARTS) return;
    if (offsets) offsets[place] = has_offset ? offset : infinity();
    if (zeros && rows.kinds[row] == ZERO) atomicAdd(zeros, 1u);
    if (!reaches || bits == 0 || (!frames.balls && lane_index() > 0)) return;
    if (bits > *static_cast<volatile Ordered*>(reaches + frame)) atomicMax(reaches + frame, bits);
}

KERNEL gather_rows(const u32* order, const u32* places, u32 count, u32* rows) {
    if (thread_index() < count) rows[thread_index()] = order[places[thread_index()]];
}

// Sorting by these groups the places by ball, with those that joined none last.
KERNEL ball_keys(const u64* nearest, const u32* order, u32 count, u32 balls, u64* keys, u32* rows) {
    const u64 place = thread_index();
    if (place >= count) return;
    keys[place] = min(u32(nearest[place]), balls);
    rows[place] = order[place];
}

// Where each ball starts, and where the last one ends.
KERNEL find_ball_starts(const u64* sorted_keys, u32 count, u32 balls, u32* starts) {
    const u64 ball = thread_index();
    if (ball <= balls) starts[ball] = partition_point(count, [&](u32 place) { return sorted_keys[place] < ball; });
}
