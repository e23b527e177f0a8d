// Union-find as in src/compute/graph/disjoint_sets.rs.
#pragma once
#include "cuda/common.cuh"

struct DisjointSets {
    u32* parents;

    INLINE u32 root_of(u32 member) const {
        volatile u32* latest = parents;
        while (true) {
            const u32 parent = latest[member];
            const u32 grandparent = parent == member ? member : latest[parent];
            if (parent == grandparent) return parent;
            latest[member] = grandparent;
            member = grandparent;
        }
    }

    INLINE u32 join(u32 a, u32 b) const {
        while (true) {
            a = root_of(a), b = root_of(b);
            const u32 low = min(a, b), high = max(a, b);
            if (low == high || atomicCAS(parents + high, high, low) == high) return low;
        }
    }
};
