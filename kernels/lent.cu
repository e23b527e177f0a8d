// Converts between the engine's lists and the 64-bit index arrays that tensor libraries use.
#include "common.cuh"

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

KERNEL number_rows(const u32* splits, u32 batch_count, u32 rows, u32* batches) {
    const u64 row = thread_index();
    if (row < rows) batches[row] = partition_point(batch_count, [&](u32 batch) { return splits[batch + 1] <= row; });
}

// The length of each list of `k` without its padding, and how much padding there is in all.
KERNEL measure_lists(const u32* indices, u32 queries, u32 k, u32* lengths, u64* padding) {
    if (thread_index() >= queries) return;
    const u32* list = indices + thread_index() * k;
    const u32 length = list[k - 1] != NONE ? k : partition_point(k, [&](u32 i) { return list[i] != NONE; });
    lengths[thread_index()] = length;
    if (length < k) atomicAdd(padding, u64(k - length));
}

// Lists lie `k` apart, or end to end if that is 0. `offsets` numbers their edges, unless every list has `k`.
KERNEL write_edges(const u32* indices, const u64* offsets, u32 queries, u64 k, u64 edges, i64* of_query, i64* of_point) {
    const u64 edge = thread_index();
    if (edge >= edges) return;
    const u64 query = offsets ? partition_point(queries, [&](u32 i) { return offsets[i + 1] <= edge; }) : edge / k;
    of_query[edge] = query;
    of_point[edge] = indices[offsets && k ? query * k + (edge - offsets[query]) : edge];
}

// Over `values[i]`, or `through[values[i]]` if there is that table. NONE becomes -1.
KERNEL widen(const u32* values, const u32* through, u64 count, i64* wide) {
    if (thread_index() >= count) return;
    const u32 value = values[thread_index()];
    wide[thread_index()] = value == NONE ? i64(-1) : i64(through ? through[value] : value);
}

// After its dead end, a walk repeats its last node.
KERNEL widen_walks(const u32* nodes, u64 count, u32 width, i64* wide) {
    const u64 entry = thread_index();
    if (entry >= count) return;
    u32 node = nodes[entry];
    if (node == NONE) {
        const u32* walk = nodes + entry / width * width;
        node = walk[partition_point(width, [&](u32 step) { return walk[step] != NONE; }) - 1];
    }
    wide[entry] = node;
}

// Node ids are compared without their sign, so that a negative one comes out as the largest.
struct Survey {
    u64 largest_source, largest_target, largest_start, is_unsorted;
};

INLINE void note_largest(u64 node, u64* largest) {
    node = warp_max(node);
    if (lane_index() == 0 && node > *static_cast<volatile u64*>(largest)) atomicMax(largest, node);
}

KERNEL survey_arcs(const u64* sources, const u64* targets, u64 arcs, Survey* survey) {
    const u64 arc = min(thread_index(), arcs - 1), before = arc - (arc > 0);
    note_largest(sources[arc], &survey->largest_source);
    note_largest(targets[arc], &survey->largest_target);
    if (sources[before] > sources[arc] || (sources[before] == sources[arc] && targets[before] > targets[arc])) {
        survey->is_unsorted = 1;
    }
}

KERNEL survey_starts(const u64* starts, u64 count, u32* narrow, Survey* survey) {
    const u64 node = thread_index() < count ? starts[thread_index()] : 0;
    note_largest(node, &survey->largest_start);
    if (thread_index() < count) narrow[thread_index()] = node;
}

KERNEL key_arcs(const u64* sources, const u64* targets, u32 arcs, u32 node_bits, u64* keys, u32* places) {
    const u64 arc = thread_index();
    if (arc < arcs) keys[arc] = sources[arc] << node_bits | targets[arc], places[arc] = arc;
}

KERNEL unpack_arcs(const u64* sorted_keys, u32 arcs, u32 nodes, u32 node_bits, u32* offsets, u32* targets) {
    const u64 i = thread_index();
    if (i < arcs) targets[i] = sorted_keys[i] & ((1ull << node_bits) - 1);
    if (i <= nodes) offsets[i] = partition_point(arcs, [&](u32 arc) { return sorted_keys[arc] >> node_bits < i; });
}

// The largest share of each node's arcs that leads to one target, added up as src/compute/walk/tables.rs does.
// Shares are positive, so their bits order as they do.
KERNEL find_heaviest(const u64* sorted_keys, u32 arcs, u32 node_bits, const u32* offsets, u64* heaviest) {
    const u64 first = thread_index();
    if (first >= arcs || (first > 0 && sorted_keys[first - 1] == sorted_keys[first])) return;
    const u64 key = sorted_keys[first], node = key >> node_bits;
    double share = 0;
    for (u64 arc = first; arc < arcs && sorted_keys[arc] == key; arc++) share += 1.0 / (offsets[node + 1] - offsets[node]);
    if (first == offsets[node] || (first + 1 < arcs && sorted_keys[first + 1] == key)) {
        atomicMax(&heaviest[node], u64(__double_as_longlong(share)));
    }
}
