// Turns neighbour lists into UMAP's ties, with the bits of src/compute/project/umap/ties.rs. The host defines DOUBLE,
// FULL and BISECTIONS.
#include "cuda/real.cuh"
#include "project/powers.cuh"

struct alignas(8) Tie {
    u32 other, strength;
};

KERNEL weigh_lists(const u32* indices, const real* distances, u32 rows, u32 k, float* strengths) {
    if (thread_index() >= rows) return;
    const u64 first = thread_index() * k;
    const real* own = distances + first;
    float* gaps = strengths + first;
    const u32 count = partition_point(k, [&](u32 rank) { return indices[first + rank] != NONE; });
    const u32 copies = partition_point(count, [&](u32 rank) { return own[rank] <= 0; });
    if (copies == count) {
        for (u32 rank = 0; rank < count; rank++) gaps[rank] = 1;
        return;
    }
    const double nearest = own[copies], span = fmax(own[count - 1] - nearest, 0x1p-1022);
    for (u32 rank = 0; rank < count; rank++) gaps[rank] = fmax(own[rank] - nearest, 0.0) / span;

    const float wanted = logarithm(float(count) + 1);
    float log_rate = 0, step = 8;
    for (u32 bisection = 0; bisection < BISECTIONS; bisection++) {
        const float rate = power_of_two(log_rate);
        float sum = 0;
        for (u32 rank = 0; rank < count; rank++) sum += power_of_two(-gaps[rank] * rate);
        log_rate += sum > wanted ? step : -step;
        step /= 2;
    }
    const float rate = power_of_two(log_rate);
    for (u32 rank = 0; rank < count; rank++) gaps[rank] = power_of_two(-gaps[rank] * rate);
}

// An entry's key is the row that it names, if that row's list lacks the tie, and otherwise lies past all rows.
KERNEL join_ends(const u32* indices, const float* strengths, u32 rows, u32 k, u32* joined, u64* keys, u32* entries) {
    const u64 entry = thread_index();
    if (entry >= u64(rows) * k) return;
    const u32 row = u32(entry) / k, other = indices[entry];
    entries[entry] = entry;
    if (other == NONE) {
        joined[entry] = 0;
        keys[entry] = rows;
        return;
    }
    const u32 end = (other + 1) * k;
    u32 back = other * k;
    while (back < end && indices[back] != row) back++;
    const float own = strengths[entry], returned = back < end ? strengths[back] : 0;
    joined[entry] = (own + returned - own * returned) * FULL;
    keys[entry] = back < end ? rows : other;
}

KERNEL find_ties(const u64* sorted_keys, u32 rows, u32 k, u64* offsets) {
    const u64 row = thread_index();
    if (row <= rows) offsets[row] = row * k + partition_point(rows * k, [&](u32 place) { return sorted_keys[place] < row; });
}

// Each thread writes one entry of the lists, and one of the sorted entries at its other end.
KERNEL write_ties(const u32* indices, const u32* joined, const u64* sorted_keys, const u32* sorted_entries, u32 rows, u32 k,
                  const u64* offsets, Tie* ties) {
    if (thread_index() >= u64(rows) * k) return;
    const u32 place = thread_index();
    ties[offsets[place / k] + place % k] = {indices[place], joined[place]};
    const u64 row = sorted_keys[place];
    const u32 entry = sorted_entries[place];
    if (row < rows) ties[(row + 1) * k + place] = {entry / k, joined[entry]};
}
