// The components of a radius graph, with no lists. src/compute/search/tree/cpu/components.rs describes the method.
// `parents` has an entry for each place of whole leaves. The host defines MAX_WARPS, the warps in a block.
#include "cuda/disjoint_sets.cuh"
#include "cuda/timebox.cuh"
#include "search/tree/traverse.cuh"

// Gives each point the first place of its largest clique, or else of its component within its leaf.
KERNEL __launch_bounds__(MAX_WARPS * WARP) seed_sets(Tree tree, Queries queries, double limit, u32* parents) {
    __shared__ Scratch scratches[MAX_WARPS];
    const u32 place = thread_index(), leaf = place / WARP;
    if (leaf * WARP >= queries.count) return;
    const Query query(tree, queries, place, scratches[warp_index()]);
    u32 near = points_in_reach<false>(tree.points + leaf * WARP, true, ALL_LANES, query, limit);
    near = (query.searches ? near & query.span.mask_of(leaf) : 0) | 1u << lane_index();
    // Warshall's transitive closure.
    for (u32 via = 0; via < WARP; via++) {
        const u32 onward = from_lane(near, via);
        if (near >> via & 1) near |= onward;
    }
    u32 parent = leaf * WARP + __ffs(near) - 1;
    for (u32 level = 1, box = leaf / WARP; level < tree.levels; level++, box /= WARP) {
        if (!query.span.holds(level, box) || diameter(tree.level(level)[box]) > real(limit)) break;
        parent = first_place(level, box);
    }
    parents[place] = parent;
}

// A clique's points that come before the queries all end in the set of its first, by the work of their own warps.
struct Joiner : Collector {
    const Query& query;
    DisjointSets sets;
    real limit;
    Rank bound;
    u32 own;     // A member of the query's set: lately its root.
    u32 common;  // That of all the queries, or NONE.

    INLINE void compare_sets() {
        const u32 lowest = warp_min(query.searches ? own : NONE);
        common = ballot(query.searches && own != lowest) ? NONE : lowest;
    }

    INLINE bool skips(u32 level, u32 index, const Box& box) const {
        const u32 first = first_place(level, index);
        return first / WARP >= query.home_leaf || (common != NONE && diameter(box) <= limit && sets.root_of(first) == common);
    }

    INLINE bool settles(u32 level, u32 index, const Box& box, bool asks) {
        if (diameter(box) > limit || !ballot(asks)) return false;
        own = sets.root_of(own);
        compare_sets();
        return own == sets.root_of(first_place(level, index));
    }

    INLINE void take(u32 leaf, u32 hits) {
        if (!ballot(hits)) return;
        const u32 root = sets.root_of(leaf * WARP + lane_index());
        const u32 same_set = __match_any_sync(ALL_LANES, root);
        while (ballot(hits)) {
            const u32 point = hits ? __ffs(hits) - 1 : 0;
            const u32 other = from_lane(root, point), members = from_lane(same_set, point);
            if (hits && other != own) own = sets.join(own, other);
            hits &= ~members;
        }
        compare_sets();
    }
};

KERNEL __launch_bounds__(MAX_WARPS * WARP) join_sets(Timebox timebox, Tree tree, Queries queries, double limit, u32* parents) {
    __shared__ Scratch scratches[MAX_WARPS];
    const u64 place = u64(timebox.take()) * WARP + lane_index();
    if (place / WARP * WARP >= queries.count) return;
    const Query query(tree, queries, place, scratches[warp_index()]);
    const DisjointSets sets{parents};
    Joiner joiner{{}, query, sets, real(limit), query.first_bound(limit), sets.root_of(place)};
    joiner.compare_sets();
    traverse(tree, query, NONE, joiner);
}

// `lowest` starts as NONE, and gets each set's lowest row at its root.
KERNEL find_lowest_rows(Tree tree, u32 count, u32* parents, u32* lowest) {
    if (thread_index() >= count) return;
    const u32 root = DisjointSets{parents}.root_of(thread_index()), row = tree.points[thread_index()].row;
    // Reading first spares a large set most of its atomics, which would all queue for one address.
    if (row < *static_cast<volatile u32*>(lowest + root)) atomicMin(lowest + root, row);
}

KERNEL label_rows(Tree tree, u32 count, u32* parents, const u32* lowest, u32* labels) {
    if (thread_index() >= count) return;
    const Point& point = tree.points[thread_index()];
    labels[point.row] = point.takes_part() ? lowest[DisjointSets{parents}.root_of(thread_index())] : NONE;
}
