// Makes rows ready for a brute-force search: checks them, shuffles them, and measures them for the filter.
#include "search/brute_force/features.cuh"

// A team of PARTS lanes takes a row. Spare teams repeat the last row, since the whole warp must shuffle.
INLINE u32 team_row(u32 count) { return min(thread_index() / PARTS, u64(count - 1)); }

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

// A warp for each dimension. Any centre keeps the filter exact, so a sample will do.
KERNEL find_centre(Rows rows, u32 count, real* centre) {
    constexpr u32 SAMPLE = 512;
    const u64 axis = thread_index() / WARP;
    if (axis >= rows.dim) return;
    real sum = 0;
    u32 summed = 0;
    for (u32 i = lane_index(); i < SAMPLE; i += WARP) {
        const u32 row = u64(i) * count / SAMPLE;
        if (rows.kinds[row] == ORDINARY) sum += rows.row(row)[axis], summed++;
    }
    sum = warp_sum(sum), summed = warp_sum(summed);
    if (lane_index() == 0) centre[axis] = DOT || summed == 0 ? 0 : sum / summed;
}

// The largest squared distance from the centre, as the bits of a float.
KERNEL find_reach(Rows rows, u32 count, const real* centre, u32* reach) {
    const u32 row = team_row(count);
    real square = 0;
#pragma unroll 4
    for (u32 i = threadIdx.x % PARTS; i < rows.dim; i += PARTS) {
        const real offset = rows.row(row)[i] - centre[i];
        square = fma(offset, offset, square);
    }
    square = team_sum(square);
    const u32 bits = warp_max(rows.kinds[row] == ORDINARY ? __float_as_uint(square) : 0);
    if (lane_index() == 0 && bits > *static_cast<volatile u32*>(reach)) atomicMax(reach, bits);
}
