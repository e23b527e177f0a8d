// Whether a graph is bipartite, by the union-find of src/compute/walk/bipartite.rs without locks. A root is only ever
// linked to a lower node, by a compare-and-swap, and any other link that is written leads to an ancestor.
#include "cuda/common.cuh"

constexpr u64 ROOT = ~0ull;

INLINE u64 link_to_root(volatile u64* links, u32 node) {
    for (u64 reached = u64(node) << 1;;) {
        const u64 link = links[reached >> 1];
        if (link == ROOT) return reached;
        const u64 next = links[link >> 1];
        if (next != ROOT) links[reached >> 1] = next ^ (link & 1);
        reached = link ^ (reached & 1);
    }
}

// `links` starts as ROOT for every node.
KERNEL find_odd_cycle(const u32* offsets, const u32* targets, u32 nodes, u64* links, u32* is_found) {
    const u32 arcs = offsets[nodes];
    for (u64 arc = thread_index(); arc < arcs && !*static_cast<volatile u32*>(is_found); arc += thread_count()) {
        const u32 source = partition_point(nodes, [&](u32 node) { return offsets[node + 1] <= arc; });
        for (;;) {
            const u64 a = link_to_root(links, source), b = link_to_root(links, targets[arc]);
            const u64 low = min(a, b), high = max(a, b);
            if (a == b) *is_found = 1;
            if (low >> 1 == high >> 1 || atomicCAS(&links[high >> 1], ROOT, low ^ (high & 1) ^ 1) == ROOT) break;
        }
    }
}
