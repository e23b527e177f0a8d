// Exact neighbours from the tree: three collectors on one traversal.
// The host defines HEAP_LIMIT, the longest list that `search_heaps` keeps, and MAX_WARPS, the most in a block.
#include "cuda/timebox.cuh"
#include "search/tree/pool.cuh"

INLINE void write(const Lists& lists, u64 entry, u32 query, Rank rank) {
    lists.write(entry, query, rank.row(), reported(rank.distance()));
}

extern __shared__ Rank shared_ranks[];

// Points of one leaf that a lane has yet to look at.
struct alignas(8) Hits {
    u32 leaf, mask;
};

// A leaf concerns only a few of the lanes, so inserting its hits at once would leave most of them idle. Instead
// each lane queues them, and the warp inserts while BUSY_LANES have work, or a queue is full.
constexpr u32 QUEUE = 4;
constexpr u32 BUSY_LANES = 10;

// A max-heap per lane, whose top is the bound. Slot `s` of all lanes is one row of shared memory, so lanes never
// contend for a bank, and `k` needs no specialisation. Queues are laid out likewise.
struct Heap : Collector {
    const Point* points;
    const Query& query;
    u32 top;  // Slots go by their byte offset in shared memory, which spares the hot loop a multiplication.
    Hits* queue;
    u32 size;
    Rank bound;
    Hits current;
    u32 queued, served;

    static constexpr u32 ROW = WARP * sizeof(Rank);
    static INLINE Rank& at(u32 offset) { return *reinterpret_cast<Rank*>(reinterpret_cast<char*>(shared_ranks) + offset); }
    INLINE Rank& slot(u32 index) const { return at(top + index * ROW); }

    INLINE void replace_top(Rank rank) {
        const u32 end = top + size * ROW;
        u32 hole = top;
        for (u32 left = top + ROW; left < end; left = 2 * hole + (ROW - top)) {
            const u32 right = min(left + ROW, end - ROW);
            const Rank a = at(left), b = at(right);
            const bool goes_right = a < b;
            const Rank larger = goes_right ? b : a;
            if (!(rank < larger)) break;
            at(hole) = larger;
            hole = goes_right ? right : left;
        }
        at(hole) = rank;
    }

    INLINE void offer(u32 place) {
        Loaded<Point> point = points[place];
        const Rank rank = rank_of(distance_between(query.x(), point.x), point.row);
        if (rank < bound && point.row != query.own_row) {
            replace_top(rank);
            bound = at(top);
        }
    }

    // All lanes have work in their home leaves, so those need no queue.
    INLINE void seed(u32 leaf, u32 hits) {
        while (hits) offer(leaf * WARP + pop_bit(hits));
    }

    INLINE void insert_next() {
        if (!current.mask) return;
        const u32 place = current.leaf * WARP + pop_bit(current.mask);
        if (!current.mask && served != queued) current = queue[served++ % QUEUE * WARP];
        offer(place);
    }

    INLINE void take(u32 leaf, u32 hits) {
        if (!current.mask) {
            current = {leaf, hits};
        } else if (hits) {
            queue[queued++ % QUEUE * WARP] = {leaf, hits};
        }
        while (warp_sum(queued - served == QUEUE ? BUSY_LANES : min(current.mask, 1u)) >= BUSY_LANES) insert_next();
    }

    INLINE void finish() {
        while (ballot(current.mask)) insert_next();
    }
};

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

    const u32 first_slot = warp_index() * capacity * WARP, top = (first_slot + lane) * sizeof(Rank);
    Rank* rows = shared_ranks + first_slot;
    Heap heap{{}, tree.points, query, top, queues[warp_index()] + lane, length, query.first_bound(lists.limit)};
    for (u32 slot = 0; slot < length; slot++) heap.slot(slot) = lists.empty();
    heap.seed(query.home_leaf, query.searches ? query.span.mask_of(query.home_leaf) : 0);
    traverse(tree, query, query.home_leaf, heap);
    heap.finish();

    // Heapsort. Each freed row is stored rotated, so that the lanes can read along one list without conflicts.
    const u32 longest = warp_max(length);
    for (u32 slot = longest; slot-- > 0;) {
        const Rank largest = heap.slot(0);
        if (slot < length) {
            heap.size = slot;
            heap.replace_top(heap.slot(slot));
        }
        __syncwarp();
        rows[slot * WARP + (lane + slot) % WARP] = largest;
    }
    __syncwarp();

    // A team of lanes writes each list, since the lists lie far apart.
    const u64 start = length > 0 ? lists.start(query.row) : 0;
    const u32 team_bits = min(32 - __clz(max(longest, 1u) - 1), 5), team = 1 << team_bits;
    for (u32 owner = lane >> team_bits; owner < WARP; owner += WARP >> team_bits) {
        const u64 owner_start = from_lane(start, owner);
        const u32 owner_length = from_lane(length, owner), owner_row = from_lane(query.row, owner);
        for (u32 slot = lane & (team - 1); slot < owner_length; slot += team) {
            write(lists, owner_start + slot, owner_row, rows[slot * WARP + (owner + slot) % WARP]);
        }
    }
}

// Long lists: a block of one warp per query, and `width` queries in a task. Pools of `capacity` lie in `scratch`, or
// else in shared memory.
KERNEL __launch_bounds__(WARP)
search_pools(Timebox timebox, Tree tree, Queries queries, Lists lists, u32 width, Rank* scratch, u32 capacity,
             u32 buckets) {
    __shared__ Scratch of_warp;
    Rank* ranks = scratch ? scratch + u64(blockIdx.x) * capacity : shared_ranks;
    for (u64 first = u64(timebox.take()) * width; first < queries.count; first = u64(timebox.take_another()) * width) {
        for (u32 place = first; place < min(first + width, queries.count); place++) {
            Query query(tree, queries, place, of_warp);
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
