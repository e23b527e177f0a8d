// Converts between the engine's lists and the 64-bit index arrays that tensor libraries use.
#include "cuda/common.cuh"

struct Run {
    i64 id, first_row;
};

// Lists, in any order, each row whose id differs from the one before. `runs[0].id` counts them, even past `capacity`.
KERNEL find_runs(const i64* ids, u64 rows, u64 capacity, Run* runs) {
    const u64 row = thread_index();
    if (row >= rows || (row > 0 && ids[row] == ids[row - 1])) return;
    const u64 slot = atomicAdd(reinterpret_cast<u64*>(&runs[0].id), 1ull);
    if (slot < capacity) runs[slot + 1] = {ids[row], i64(row)};
}

// It starts as zeros. After it comes an entry for each id from the first on: one more than its first row, or 0.
struct RunTable {
    i64 first_id;
    u32 span;  // The number of entries. It stays 0 if they would not fit.
    u32 is_unsorted;
};

// `words` is a RunTable with room for `capacity` entries. Ids are subtracted without their sign, so nothing overflows.
KERNEL tabulate_runs(const i64* ids, u32 rows, u32 capacity, u32* words) {
    RunTable* table = reinterpret_cast<RunTable*>(words);
    u32* entries = reinterpret_cast<u32*>(table + 1);
    const u64 row = thread_index(), first = ids[0], last_offset = u64(ids[rows - 1]) - first;
    if (row >= rows || last_offset >= capacity || (row > 0 && ids[row] == ids[row - 1])) return;
    if (row == 0) table->first_id = first, table->span = last_offset + 1;
    const u64 offset = u64(ids[row]) - first;
    if (offset > last_offset || (row > 0 && ids[row] < ids[row - 1])) {
        table->is_unsorted = 1;
    } else {
        entries[offset] = row + 1;
    }
}

KERNEL number_rows(const u32* splits, u32 batch_count, u32 rows, u32* batches) {
    const u64 row = thread_index();
    if (row < rows) batches[row] = partition_point(batch_count, [&](u32 batch) { return splits[batch + 1] <= row; });
}

struct Batch {
    u64 first_query, first_edge, list_length;
};

KERNEL place_lists(const Batch* batches, u32 batch_count, u32 queries, u64* offsets) {
    const u64 query = thread_index();
    if (query > queries) return;
    const Batch batch = batches[partition_point(batch_count, [&](u32 i) { return batches[i].first_query <= query; }) - 1];
    offsets[query] = batch.first_edge + (query - batch.first_query) * batch.list_length;
}

// The length of each list of `k` without its padding.
KERNEL measure_lists(const u32* indices, u32 queries, u32 k, u32* lengths) {
    if (thread_index() >= queries) return;
    const u32* list = indices + thread_index() * k;
    lengths[thread_index()] = list[k - 1] != NONE ? k : partition_point(k, [&](u32 i) { return list[i] != NONE; });
}

// `offsets` says where the edges of each list of `k` start.
KERNEL write_edges(const u32* indices, u64 entries, u64 k, const u64* offsets, i64* of_query, i64* of_point) {
    const u64 entry = thread_index();
    if (entry >= entries || indices[entry] == NONE) return;
    const u64 query = entry / k, edge = offsets[query] + entry % k;
    of_query[edge] = query, of_point[edge] = indices[entry];
}

KERNEL to_i64(const u32* rows, u64 count, i64* rows_i64) {
    if (thread_index() < count) rows_i64[thread_index()] = rows[thread_index()];
}

// Copies the `count` rows that `selected` names, each of so many 32-bit `words`.
KERNEL copy_rows(const u32* values, const u32* selected, u64 count, u64 words, u32* gathered) {
    const u64 word = thread_index();
    if (word < count * words) gathered[word] = values[selected[word / words] * words + word % words];
}

// The points' rows and then the queries', in either precision.
struct Screened {
    const char *points, *queries;
    u64 point_count, dim, is_double;
    double tiny, large;

    INLINE double at(u64 row, u64 axis) const {
        const void* values = row < point_count ? points : queries;
        const u64 index = (row < point_count ? row : row - point_count) * dim + axis;
        return is_double ? static_cast<const double*>(values)[index] : static_cast<const float*>(values)[index];
    }
    INLINE double without_tiny(double value) const { return fabs(value) < tiny ? 0 : value; }
};

// Looks for a large value, and for two rows that differ only in tiny ones. `slots` is an empty hash set of rows.
KERNEL screen_rows(const Screened rows, u64 count, u32* slots, u64 slot_count, u32* is_unsafe) {
    const u64 row = thread_index();
    if (row >= count) return;
    u64 hash = 0;
    bool has_tiny = false;
    for (u64 axis = 0; axis < rows.dim; axis++) {
        const double value = rows.at(row, axis);
        if (!isfinite(value)) return;
        if (fabs(value) >= rows.large) *is_unsafe = 1;
        has_tiny |= fabs(value) < rows.tiny;
        hash = mix(hash + axis + __double_as_longlong(rows.without_tiny(value)));
    }
    for (u64 slot = hash % slot_count; has_tiny; slot = (slot + 1) % slot_count) {
        const u32 other = atomicCAS(&slots[slot], NONE, u32(row));
        if (other == NONE) return;
        bool is_near = true, is_equal = true;
        for (u64 axis = 0; axis < rows.dim && is_near; axis++) {
            const double a = rows.at(row, axis), b = rows.at(other, axis);
            is_near = rows.without_tiny(a) == rows.without_tiny(b);
            is_equal &= a == b;
        }
        if (is_near && !is_equal) *is_unsafe = 1;
        if (is_near) return;
    }
}

// Node ids are compared without their sign, so that a negative one comes out as the largest.
struct Survey {
    u64 largest_source, largest_target, largest_start, is_unsorted, has_repeats, has_long_rows;
};

// One atomic for the block, since they all queue for one address. Every thread of the block must call it.
INLINE void note_largest(u64 node, u64* largest) {
    __shared__ u64 of_warps[WARP];
    node = warp_max(node);
    if (lane_index() == 0) of_warps[warp_index()] = node;
    __syncthreads();
    node = warp_max(of_warps[lane_index() % (blockDim.x / WARP)]);
    if (threadIdx.x == 0 && node > 0) atomicMax(largest, node);
    __syncthreads();
}

// Also copies the targets and the starts as u32, so that sorted arcs are read only once.
KERNEL survey_walks(const u64* __restrict__ sources, const u64* __restrict__ targets, u64 arcs, u32* targets_u32,
                    const u64* __restrict__ starts, u64 walks, u32* starts_u32, u32 short_row, Survey* survey) {
    Survey own{};
#pragma unroll 4
    for (u64 arc = thread_index(); arc < arcs; arc += thread_count()) {
        const u64 before = arc - (arc > 0), source = sources[arc], target = targets[arc];
        const u64 source_before = sources[before], target_before = targets[before];
        own.largest_source = max(own.largest_source, source), own.largest_target = max(own.largest_target, target);
        own.is_unsorted |= source_before > source || (source_before == source && target_before > target);
        own.has_repeats |= arc > 0 && source_before == source && target_before == target;
        own.has_long_rows |= arc >= short_row && sources[arc - short_row] == source;
        targets_u32[arc] = target;
    }
    for (u64 walk = thread_index(); walk < walks; walk += thread_count()) {
        own.largest_start = max(own.largest_start, starts[walk]);
        starts_u32[walk] = starts[walk];
    }
    note_largest(own.largest_source, &survey->largest_source);
    note_largest(own.largest_target, &survey->largest_target);
    note_largest(own.largest_start, &survey->largest_start);
    note_largest(own.is_unsorted, &survey->is_unsorted);
    note_largest(own.has_repeats, &survey->has_repeats);
    note_largest(own.has_long_rows, &survey->has_long_rows);
}

KERNEL find_offsets(const u64* sorted_sources, u32 arcs, u32 nodes, u32* offsets) {
    const u64 node = thread_index();
    if (node <= nodes) offsets[node] = partition_point(arcs, [&](u32 arc) { return sorted_sources[arc] < node; });
}

KERNEL key_arcs(const u64* sources, const u32* targets, u32 arcs, u32 node_bits, u64* keys, u32* places) {
    const u64 arc = thread_index();
    if (arc < arcs) keys[arc] = sources[arc] << node_bits | targets[arc], places[arc] = arc;
}

KERNEL unpack_arcs(const u64* sorted_keys, u32 arcs, u32 nodes, u32 node_bits, u32* offsets, u32* targets) {
    const u64 i = thread_index();
    if (i < arcs) targets[i] = sorted_keys[i] & ((1ull << node_bits) - 1);
    if (i <= nodes) offsets[i] = partition_point(arcs, [&](u32 arc) { return sorted_keys[arc] >> node_bits < i; });
}

// The most arcs of each node that lead to one target. Positive floats order as their bits do.
KERNEL find_heaviest(const u64* sorted_keys, u32 arcs, u32 node_bits, const u32* offsets, u64* heaviest) {
    const u64 first = thread_index();
    if (first >= arcs || (first > 0 && sorted_keys[first - 1] == sorted_keys[first])) return;
    const u64 key = sorted_keys[first], node = key >> node_bits;
    const bool repeats = first + 1 < arcs && sorted_keys[first + 1] == key;
    if (!repeats && first != offsets[node]) return;
    const auto is_same = [&](u32 i) { return sorted_keys[first + i] == key; };
    const u32 count = repeats ? partition_point(offsets[node + 1] - first, is_same) : 1;
    atomicMax(&heaviest[node], u64(__double_as_longlong(double(count))));
}
