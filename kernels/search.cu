// Exact neighbours from the tree: three collectors on one traversal.
// The host defines HEAP_LIMIT, the longest list that `search_heaps` keeps, and MAX_WARPS, the most in a block.
#include "traverse.cuh"

// Where each query's list goes: `k` entries each, or as many as `offsets` says.
struct Lists {
    const u64* offsets;
    u32* indices;
    real* distances;
    u64 k;
    double limit;  // The largest distance that counts, before its root is taken.

    INLINE u64 start(u32 query) const { return offsets ? offsets[query] : query * k; }
    INLINE u32 length(u32 query) const { return offsets ? offsets[query + 1] - offsets[query] : k; }
    INLINE Rank empty() const { return {NONE, real(limit)}; }

    INLINE void write(u64 at, Rank rank) const {
        indices[at] = rank.row;
        distances[at] = reported(rank.distance);
    }
};

extern __shared__ Rank shared_ranks[];

// A max-heap per lane, whose top is the bound. Slot `s` of all lanes is one row of shared memory, so lanes never
// contend for a bank, and `k` needs no specialisation.
struct Heap {
    const Point* points;
    const Query& query;
    Rank* slots;
    u32 size;
    Rank bound;

    INLINE void replace_top(Rank rank) {
        u32 hole = 0;
        for (u32 child = 1; child < size; child = 2 * hole + 1) {
            const Rank left = slots[child * WARP], right = slots[min(child + 1, size - 1) * WARP];
            const bool right_is_larger = left < right;
            const Rank larger = right_is_larger ? right : left;
            if (!(rank < larger)) break;
            slots[hole * WARP] = larger;
            hole = child + right_is_larger;
        }
        slots[hole * WARP] = rank;
        bound = slots[0];
    }

    INLINE void take(u32 leaf, u32 hits) {
        const Point* leaf_points = points + u64(leaf) * WARP;
        while (hits) {
            const Point point = leaf_points[pop_bit(hits)];
            const Rank rank{point.row, distance_between(query.point.x, point.x)};
            if (rank < bound && point.row != query.own_row) replace_top(rank);
        }
    }
};

// Short lists: a lane per query, for the first `width` lanes of each warp. Each warp has `capacity` rows of slots.
KERNEL __launch_bounds__(MAX_WARPS * WARP) search_heaps(Tree tree, Queries queries, Lists lists, u32 width, u32 capacity) {
    __shared__ Probe probes[MAX_WARPS][WARP];
    const u32 lane = lane_index();
    const u64 first = thread_index() / WARP * width;
    if (first >= queries.count) return;
    Query query(tree, queries, lane < width ? first + lane : NONE);
    u32 length = query.exists ? lists.length(query.point.row) : 0;
    if (length > HEAP_LIMIT) length = 0;
    query.searches &= length > 0;

    Rank* rows = shared_ranks + warp_index() * capacity * WARP;
    Heap heap{tree.points, query, rows + lane, length, query.first_bound(lists.limit)};
    for (u32 slot = 0; slot < length; slot++) heap.slots[slot * WARP] = lists.empty();
    if (query.searches) heap.take(query.home_leaf, query.span.mask_of(query.home_leaf));
    traverse(tree, query, query.home_leaf, heap, probes[warp_index()]);

    // Heapsort. Each freed row is stored rotated, so that the lanes can read along one list without conflicts.
    const u32 longest = warp_max(length);
    for (u32 slot = longest; slot-- > 0;) {
        const Rank top = heap.slots[0];
        if (slot < length) {
            heap.size = slot;
            heap.replace_top(heap.slots[slot * WARP]);
        }
        __syncwarp();
        rows[slot * WARP + (lane + slot) % WARP] = top;
    }
    __syncwarp();

    // A team of lanes writes each list, since the lists lie far apart.
    const u64 start = length > 0 ? lists.start(query.point.row) : 0;
    const u32 team_bits = min(32 - __clz(max(longest, 1u) - 1), 5), team = 1 << team_bits;
    for (u32 owner = lane >> team_bits; owner < WARP; owner += WARP >> team_bits) {
        const u64 owner_start = from_lane(start, owner);
        const u32 owner_length = from_lane(length, owner);
        for (u32 slot = lane & (team - 1); slot < owner_length; slot += team) {
            lists.write(owner_start + slot, rows[slot * WARP + (owner + slot) % WARP]);
        }
    }
}

// A bitonic network in which every comparison points the same way, so that it sorts any count without padding.
INLINE void warp_sort(Rank* ranks, u32 count) {
    for (u32 half = 1; half < count; half *= 2) {
        for (u32 stride = half; stride > 0; stride /= 2) {
            __syncwarp();
            for (u32 pair = lane_index();; pair += WARP) {
                const u32 low = 2 * pair - (pair & (stride - 1));
                const u32 high = low ^ (stride == half ? 2 * half - 1 : stride);
                if (low >= count) break;
                if (high >= count) continue;
                const Rank a = ranks[low], b = ranks[high];
                if (b < a) ranks[low] = b, ranks[high] = a;
            }
        }
    }
    __syncwarp();
}

// One query's candidates, in no order until the pool is full; then the whole warp sorts it and keeps the best.
// Lane 0 leads the traversal, but every lane holds the query.
struct Pool {
    const Point* points;
    const Query& query;
    Rank* ranks;
    u32 wanted, capacity, size;
    Rank bound;

    INLINE void keep_best() {
        warp_sort(ranks, size);
        size = min(size, wanted);
        if (lane_index() == 0 && size == wanted) bound = ranks[size - 1];
    }

    INLINE void take(u32 leaf, u32 hits) {
        const Point point = points[u64(leaf) * WARP + lane_index()];
        const bool hit = (from_lane(hits, 0) >> lane_index() & 1) && point.row != query.own_row;
        const u32 taken = ballot(hit);
        if (hit) ranks[size + __popc(taken & lanes_below())] = {point.row, distance_between(query.point.x, point.x)};
        size += __popc(taken);
        if (size + WARP > capacity) keep_best();
    }
};

// Long lists: a block of one warp per query. Pools of `capacity` lie in `scratch`, or else in shared memory.
KERNEL __launch_bounds__(WARP) search_pools(Tree tree, Queries queries, Lists lists, Rank* scratch, u32 capacity) {
    __shared__ Probe probes[WARP];
    Rank* ranks = scratch ? scratch + u64(blockIdx.x) * capacity : shared_ranks;
    for (u32 place = blockIdx.x; place < queries.count; place += gridDim.x) {
        Query query(tree, queries, place);
        const u32 length = lists.length(query.point.row);
        if (length <= HEAP_LIMIT) continue;
        query.searches &= lane_index() == 0;
        Pool pool{tree.points, query, ranks, length, capacity, 0, query.first_bound(lists.limit)};
        traverse(tree, query, NONE, pool, probes);
        pool.keep_best();
        const u64 start = lists.start(query.point.row);
        for (u32 slot = lane_index(); slot < length; slot += WARP) {
            lists.write(start + slot, slot < pool.size ? ranks[slot] : lists.empty());
        }
        __syncwarp();
    }
}

struct Counter {
    Rank bound;
    u32 count;

    INLINE void take(u32, u32 hits) { count += __popc(hits); }
};

// How many points lie within `limit` of each query. `totals` gathers the sum and the largest count.
KERNEL __launch_bounds__(MAX_WARPS * WARP)
count_within(Tree tree, Queries queries, double limit, u32 width, u32* counts, u64* totals) {
    __shared__ Probe probes[MAX_WARPS][WARP];
    const u64 first = thread_index() / WARP * width;
    if (first >= queries.count) return;
    const Query query(tree, queries, lane_index() < width ? first + lane_index() : NONE);
    Counter counter{query.first_bound(limit), 0};
    traverse(tree, query, NONE, counter, probes[warp_index()]);
    // A query that is one of the points has counted itself, unless the limit admits nothing.
    const u32 count = counter.count - (query.own_row != NONE && counter.count > 0);
    if (query.exists) counts[query.point.row] = count;
    const u64 sum = warp_sum(u64(count)), largest = warp_max(count);
    if (lane_index() == 0) atomicAdd(&totals[0], sum), atomicMax(&totals[1], largest);
}
