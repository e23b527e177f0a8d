// The points of one tree as queries of another, a leaf to a warp. Trees hold three doubles, and have no batches. The
// host defines MAX_WARPS, the warps in a block.
#pragma once
#include "cuda/timebox.cuh"
#include "search/surface/vector.cuh"
#include "search/tree/traverse.cuh"

static_assert(DOUBLE && DIM == 3 && !BATCHED);

INLINE double3 vector_of(const Vector& x) { return {x[0], x[1], x[2]}; }

// Starts the queries' walks at a leaf that is near them, by going down to the nearest box at each level. All lanes must
// call it.
INLINE void start_near(const Tree& tree, Query& query) {
    const u32 first = (__ffs(ballot(query.searches)) - 1) % WARP;
    const Vector x = {from_lane(query.x()[0], first), from_lane(query.x()[1], first), from_lane(query.x()[2], first)};
    u32 node = 0;
    for (u32 level = tree.levels; level-- > 0;) {
        const u32 child = node * WARP + lane_index();
        u32 priority = NONE;
        if (child < tree.level_size(level)) priority = coarse(gap_between(x, x, tree.level(level)[child])) / WARP * WARP + lane_index();
        node = node * WARP + warp_min(priority) % WARP;
    }
    query.home_leaf = node;
}
