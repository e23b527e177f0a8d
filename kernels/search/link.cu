// Turns each point's list of neighbours into the arcs of an undirected graph. The method is described in
// src/compute/search/link/cpu.rs.
#include "cuda/disjoint_sets.cuh"
#include "search/rank.cuh"

INLINE bool includes(const Lists& lists, u32 node, u32 other, real distance) {
    const u64 first = lists.start(node), end = lists.start(node + 1);
    const real farthest = lists.distances[end - 1];
    if (distance != farthest) return distance < farthest;
    for (u64 entry = end; entry > first && lists.distances[entry - 1] == distance; entry--) {
        if (lists.indices[entry - 1] == other) return true;
    }
    return false;
}

// Calls `emit(source, target)` for each arc that a node's list answers for.
template <class Emit> INLINE void for_each_arc(const Lists& lists, u32 node, bool mutual, Emit emit) {
    for (u64 entry = lists.start(node); entry < lists.start(node + 1) && lists.indices[entry] != NONE; entry++) {
        const u32 other = lists.indices[entry];
        const bool is_returned = includes(lists, other, node, lists.distances[entry]);
        if (is_returned || !mutual) emit(node, other);
        if (!is_returned && !mutual) emit(other, node);
    }
}

KERNEL count_arcs(Lists lists, u32 nodes, u32 mutual, u32* counts) {
    if (thread_index() >= nodes) return;
    u32 count = 0;
    for_each_arc(lists, thread_index(), mutual, [&](u32, u32) { count++; });
    counts[thread_index()] = count;
}

KERNEL write_arcs(Lists lists, u32 nodes, u32 mutual, const u64* starts, u32 node_bits, u64* keys, u32* targets) {
    if (thread_index() >= nodes) return;
    u64 arc = starts[thread_index()];
    for_each_arc(lists, thread_index(), mutual, [&](u32 source, u32 target) {
        keys[arc] = u64(source) << node_bits | target;
        targets[arc++] = target;
    });
}

KERNEL find_rows(const u64* sorted_keys, u32 arcs, u32 nodes, u32 node_bits, u32* offsets) {
    const u64 node = thread_index();
    if (node <= nodes) offsets[node] = partition_point(arcs, [&](u32 arc) { return sorted_keys[arc] >> node_bits < node; });
}

// Components, after ECL-CC (Jaiganesh and Burtscher, 2018). Each node starts under its lowest neighbour.
KERNEL seed_nodes(const u32* offsets, const u32* targets, u32 nodes, u32* parents) {
    if (thread_index() >= nodes) return;
    const u32 node = thread_index();
    parents[node] = offsets[node] < offsets[node + 1] ? min(node, targets[offsets[node]]) : node;
}

KERNEL join_nodes(const u32* offsets, const u32* targets, u32 nodes, u32* parents) {
    if (thread_index() >= nodes) return;
    const u32 node = thread_index();
    u32 member = parents[node];
    for (u32 arc = offsets[node] + 1; arc < offsets[node + 1] && targets[arc] < node; arc++) {
        // Equal parents need no look at the root, which a large component's nodes would all queue for.
        const u32 other = parents[targets[arc]];
        if (other != member) member = DisjointSets{parents}.join(member, other);
    }
}

KERNEL find_roots(u32* parents, u32 nodes, u32* roots) {
    if (thread_index() < nodes) roots[thread_index()] = DisjointSets{parents}.root_of(thread_index());
}
