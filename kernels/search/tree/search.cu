// Exact neighbours from the tree: three collectors on one traversal.
// The host defines HEAP_LIMIT, the longest list that `search_heaps` keeps, and MAX_WARPS, the most in a block.
#include "cuda/timebox.cuh"
#include "search/tree/heap.cuh"
#include "search/tree/pool.cuh"

// Short lists: a lane per query, for the first `width` lanes of each warp. Each warp has `capacity` rows of slots.
KERNEL __launch_bounds__(MAX_WARPS * WARP)
search_heaps(Timebox timebox, Tree tree, Queries queries, Lists lists, u32 width, u32 capacity) {
    __shared__ Scratch scratches[MAX_WARPS];
    __shared__ Hits queues[MAX_WARPS][QUEUE * WARP];
    const u32 lane = lane_index();
    const u64 first = u64(timebox.take()) * width;
    if (first >= queries.count) return;
    Query query(tree, queries, lane < width ? first + lane : NONE, scratches[warp_index()]);
    u32 length = query.exists ? lists.length(query.row) : 0;
    if (length > HEAP_LIMIT) length = 0;
    query.searches &= length > 0;
    const WarpLists found{lists, warp_index() * capacity * WARP, length};
    found.find_by_heaps(tree, query, queues[warp_index()] + lane);
    found.write_out(query.row);
}

INLINE void search_by_pools(Timebox timebox, const Tree& tree, const Queries& queries, const Lists& lists, u32 width,
                            Rank* ranks, u32 capacity, u32 buckets, Scratch& scratch) {
    for (u64 first = u64(timebox.take()) * width; first < queries.count; first = u64(timebox.take_another()) * width) {
        for (u32 place = first; place < min(first + width, queries.count); place++) {
            const Query query(tree, queries, place, scratch);
            const u32 length = lists.length(query.row);
            if (length <= HEAP_LIMIT) continue;
            Pool pool{tree.points, query, ranks, length, capacity, buckets, query.first_bound(lists.limit), 0};
            traverse_alone(tree, query, pool);
            const u64 start = lists.start(query.row);
            pool.in_order([&](u32 slot, Rank rank) { write(lists, start + slot, query.row, rank); });
            for (u32 slot = pool.size + lane_index(); slot < length; slot += WARP) write(lists, start + slot, query.row, lists.empty());
            __syncwarp();
        }
    }
}

// Long lists: a block of one warp per query, and `width` queries in a task. Pools of `capacity` lie in `spill`, or
// else in shared memory.
KERNEL __launch_bounds__(WARP)
search_pools(Timebox timebox, Tree tree, Queries queries, Lists lists, u32 width, Rank* spill, u32 capacity, u32 buckets) {
    __shared__ Scratch scratch;
    // Apart, so that each is compiled for its own kind of memory.
    if (spill) {
        search_by_pools(timebox, tree, queries, lists, width, spill + u64(blockIdx.x) * capacity, capacity, 0, scratch);
    } else {
        search_by_pools(timebox, tree, queries, lists, width, shared_ranks, capacity, buckets, scratch);
    }
}

// A box that lies wholly within the limit is counted at once. A query stops counting once it has `enough`.
struct Counter : Collector {
    const Query& query;
    real limit;
    u32 enough;
    Rank bound;
    u32 count;
    Span counted;  // The latest such box, which the walk may still enter for other lanes.

    INLINE void add(u32 points) {
        count += points;
        if (count >= enough) bound = rank_of(-1, NONE);
    }

    INLINE bool settles(u32 level, u32 index, const Box& box, bool asks) {
        // A longer box lies within the limit of few queries, if of any.
        if (diameter(box) > 2 * limit) return false;
        if (counted.holds(level, index)) return true;
        if (!asks || !query.span.holds(level, index) || reach_between(query.x(), box) > limit) return false;
        counted = {u32(first_place(level, index)), u32(first_place(level, index + 1))};
        add(counted.end - counted.begin);
        return true;
    }

    INLINE void take(u32, u32 hits) { add(__popc(hits)); }
};

// How many points lie within `limit` of each query. `totals` gathers the sum, the largest count, and the
// sum of the counts cut to `cap`. Once that passes `most` the result cannot be made, and counting stops.
KERNEL __launch_bounds__(MAX_WARPS * WARP)
count_within(Timebox timebox, Tree tree, Queries queries, double limit, u32 width, u32 cap, u32 enough, u64 most,
             u32* counts, u64* totals) {
    __shared__ Scratch scratches[MAX_WARPS];
    const u64 first = u64(timebox.take()) * width;
    if (first >= queries.count || ballot(*static_cast<volatile u64*>(&totals[2]) > most)) return;
    const Query query(tree, queries, lane_index() < width ? first + lane_index() : NONE, scratches[warp_index()]);
    Counter counter{{}, query, real(limit), enough, query.first_bound(limit), 0, {0, 0}};
    traverse(tree, query, NONE, counter);
    // A query that is one of the points has counted itself, unless the limit admits nothing.
    const u32 count = counter.count - (query.own_row != NONE && counter.count > 0);
    if (query.exists) counts[query.row] = count;
    const u64 sum = warp_sum(u64(count)), largest = warp_max(count), kept = warp_sum(u64(min(count, cap)));
    if (lane_index() == 0) atomicAdd(&totals[0], sum), atomicMax(&totals[1], largest), atomicAdd(&totals[2], kept);
}
