// Finds piles of equal rows by sorting their hashes, and hides from the filter those that cannot be neighbours.
#pragma once
#include "search/brute_force/features.cuh"

// Equal rows of one batch get equal hashes. Without batches, a hash is 0 exactly for a row of zeros. `selected` and
// `batches` are optional.
KERNEL hash_rows(Rows rows, const u32* selected, const u32* batches, u32 count, u64* hashes, u32* hashed_rows) {
    const u32 place = team_row(count), row = selected ? selected[place] : place;
    const real* x = rows.row(row);
    u64 hash = 0;
    u32 has_value = 0;
#pragma unroll 4
    for (u32 i = threadIdx.x % PARTS; i < rows.dim; i += PARTS) {
        const real value = x[i];
        if (value != 0) hash += mix(bits_of(value) + (i + 1) * 0x9e3779b97f4a7c15), has_value = 1;
    }
    for (u32 stride = PARTS / 2; stride > 0; stride /= 2) {
        hash += __shfl_xor_sync(ALL_LANES, hash, stride);
        has_value |= __shfl_xor_sync(ALL_LANES, has_value, stride);
    }
    if (thread_index() != u64(place) * PARTS) return;
    // A NaN equals nothing, so its row must not look like a copy.
    if (rows.kinds[row] == NOT_FINITE) hash = mix(u64(row) + 1);
    hashes[place] = (hash | has_value) ^ mix(batches ? batches[row] : 0);
    hashed_rows[place] = row;
}

struct PileFlags {
    u32 has_collision;  // Rows that differ share a hash, so the copies are wrong.
    u32 has_large_pile;
};

// A team takes each place of the rows, which are sorted by hash and then by row.
KERNEL count_copies(Rows rows, const u32* batches, const u64* hashes, const u32* sorted_rows, u32 count, u32 large, Copies* copies,
                    PileFlags* flags) {
    if (thread_index() / PARTS >= count) return;
    const u32 place = thread_index() / PARTS, part = threadIdx.x % PARTS, row = sorted_rows[place];
    const u64 hash = hashes[place];
    u32 begin = place, end = place + 1;
    if (begin > 0 && hashes[begin - 1] == hash) begin = partition_point(place, [&](u32 i) { return hashes[i] < hash; });
    if (end < count && hashes[end] == hash) end = partition_point(count, [&](u32 i) { return hashes[i] <= hash; });
    const u32 first_row = sorted_rows[begin];
    if (row != first_row) {
        bool differs = batches && batches[row] != batches[first_row];
        for (u32 i = part; i < rows.dim; i += PARTS) differs |= rows.row(row)[i] != rows.row(first_row)[i];
        if (differs) flags->has_collision = 1;
    }
    if (part > 0) return;
    copies[row] = {first_row, place - begin, end - begin};
    if (place == begin && end - begin >= large) flags->has_large_pile = 1;
}

// Only the first `shown` rows of each pile still take part.
KERNEL hide_copies(const u32* order, u32 count, const Copies* copies, u32 shown, const Terms* terms, Terms* shown_terms) {
    const u64 place = thread_index();
    if (place >= count) return;
    Terms own = terms[place];
    if (copies[order[place]].earlier >= shown) own.margin = not_a_number();
    shown_terms[place] = own;
}
