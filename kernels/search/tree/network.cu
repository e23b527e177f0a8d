// Short lists for many close queries, kept in registers by sorting networks, on which all lanes work at once.
//
// A network wants 32-bit keys. A key is the leading bits of a distance and then which candidate it is, so keys order
// candidates rightly unless those bits tie. If the best candidate left out does not tie with the last one kept, the list
// has the right members, and measuring them again gives their order. Other lanes search again with heaps. Keys of
// rough distances must also be further apart than their margin.
//
// Loops are left rolled where they can be, since the kernel is only quick while it fits the instruction cache. The host
// defines SLOTS, a power of two that is at least the longest list; WAITING, the keys that a lane has room for in shared
// memory; and MAX_WARPS, the most in a block.
#include "cuda/timebox.cuh"
#include "search/tree/heap.cuh"

// Candidates that join a list at once.
constexpr u32 BATCH = 8;
// A leaf may add to a batch that is not quite full. An odd stride staggers the lanes across the banks.
static_assert(WAITING >= BATCH + WARP && WAITING % 2 == 1);
// A candidate is a lane of a leaf, and a warp numbers the leaves that it meets.
constexpr u32 LEAF_BITS = 6, LEAVES = 1 << LEAF_BITS, CANDIDATE_MASK = LEAVES * WARP - 1;
// The first numbers stand for each lane's own seeds: its home leaf, and the one beside its half of that.
constexpr u32 SEEDS = 2;
// A few ties come and go by chance. More mean a grid or a pile, which only a heap's exact order prunes.
constexpr u32 MOST_SEED_TIES = 1 + SLOTS / 16, MOST_TIES = 8 + SLOTS / 2;

INLINE void order_pair(u32& low, u32& high) {
    const u32 least = min(low, high);
    high = max(low, high), low = least;
}

// Batcher's odd-even merge sort.
template <u32 COUNT> INLINE void sort(u32 (&keys)[COUNT]) {
#pragma unroll
    for (u32 run = 1; run < COUNT; run *= 2) {
#pragma unroll
        for (u32 stride = run; stride > 0; stride /= 2) {
#pragma unroll
            for (u32 low = 0; low < COUNT; low++) {
                const u32 high = low + stride;
                const bool is_pair = high < COUNT && low / (2 * run) == high / (2 * run) && (low / stride % 2 == 0) == (stride == run);
                if (is_pair) order_pair(keys[low], keys[high]);
            }
        }
    }
}

// Sorts keys that rise and then fall.
template <u32 COUNT, u32 STRIDE = COUNT / 2> INLINE void merge_bitonic(u32 (&keys)[COUNT]) {
#pragma unroll
    for (u32 pair = 0; pair < COUNT / 2; pair++) {
        const u32 low = 2 * pair - pair % STRIDE;
        order_pair(keys[low], keys[low + STRIDE]);
    }
    if constexpr (STRIDE > 1) merge_bitonic<COUNT, STRIDE / 2>(keys);
}

// What the other lanes need beside a query's probe, to add to its waiting keys.
struct alignas(16) Asker {
    u32 next_key, own_row;  // The first is an index of `shared_keys`.
    Span span;
};

// A warp's shared memory. The askers' is free for the queues once heaps take over.
struct Tables {
    u32 leaves[LEAVES];  // By number.
    union {
        Asker askers[WARP];
        Hits queues[QUEUE * WARP];
    };
};

INLINE u32& shared_keys(u32 index) { return reinterpret_cast<u32*>(shared_ranks)[index]; }

INLINE u32 key_of(rough distance, u32 candidate) { return (__float_as_uint(float(distance)) << 1 & ~CANDIDATE_MASK) | candidate; }

// The least distance that has this key.
INLINE float floor_of(u32 key) { return __uint_as_float((key & ~CANDIDATE_MASK) >> 1); }

struct Network : Collector {
    static constexpr bool SCANS = true;

    const Point* points;
    const Query& query;
    Tables& tables;
    u32 first_key, side_leaf;
    Rank bound;
    u32 keys[SLOTS];  // Ascending. A shorter list starts with zeros, so that its last key is always in the last slot.
    u32 runner_up, waiting;
    u32 leaf_count, ties;  // The same in all lanes.

    INLINE bool is_tied() const { return runner_up != NONE && (runner_up ^ keys[SLOTS - 1]) <= CANDIDATE_MASK; }
    INLINE bool has_given_up() const { return ties > MOST_TIES; }
    INLINE void give_up() { ties = MOST_TIES + 1, bound = rank_of(-1, NONE); }

    // Merges waiting keys into the lists, until no lane has `enough`.
    INLINE void merge_down_to(u32 enough) {
        while (ballot(waiting >= enough)) {
            const u32 count = min(waiting, BATCH);
            waiting -= count;
            u32 batch[BATCH];
#pragma unroll
            for (u32 i = 0; i < BATCH; i++) batch[i] = i < count ? shared_keys(first_key + waiting + i) : NONE;
            sort(batch);
#pragma unroll
            for (u32 i = 0; i < BATCH; i++) {
                order_pair(keys[SLOTS - 1 - i], batch[i]);
                runner_up = min(runner_up, batch[i]);
            }
            merge_bitonic(keys);
        }
    }

    INLINE void tighten() {
        // Every distance that ties with the last key lies below this, which is infinite until the list is full.
        const float reach = __uint_as_float(min((keys[SLOTS - 1] | CANDIDATE_MASK) >> 1, 0x7f7fffffu) + 1);
        const Rank tighter = rank_of(query.rounding.widened(reach), NONE);
        if (tighter < bound) bound = tighter;
        ties += __popc(ballot(is_tied()));
        if (has_given_up()) give_up();
    }

    INLINE void add_seed(const RoughPoint& point, u32 candidate, bool is_hit) {
        const rough distance = distance_between(query.rough_x(), point.x);
        shared_keys(first_key + waiting) = key_of(distance, candidate);
        waiting += is_hit && distance <= query.rounding.outer(bound.distance()) && point.row != query.own_row;
    }

    // Each lane takes the points of its own `leaf` that `hits` names.
    INLINE void seed(u32 leaf, u32 number, u32 hits) {
        constexpr u32 HALF = WARP / 2;
        // Where each half of the warp has one leaf, as a rule, its lanes share the cost of rounding it.
        if (ROUNDS && !ballot(leaf != __shfl_sync(ALL_LANES, leaf, 0, HALF))) {
#pragma unroll 1
            for (u32 first = 0; first < WARP; first += HALF) {
                const RoughPoint own = query.rounding.of(points[leaf * WARP + first + lane_index() % HALF]);
#pragma unroll 4
                for (u32 lane = first; lane < first + HALF; lane++) {
                    RoughPoint point;
#pragma unroll
                    for (u32 axis = 0; axis < DIM; axis++) point.x[axis] = __shfl_sync(ALL_LANES, own.x[axis], lane, HALF);
                    point.row = __shfl_sync(ALL_LANES, own.row, lane, HALF);
                    add_seed(point, number * WARP + lane, hits >> lane & 1);
                }
            }
        } else {
#pragma unroll 4
            for (u32 lane = 0; lane < WARP; lane++) {
                const Point point = points[leaf * WARP + lane];
                add_seed(query.rounding.of(point), number * WARP + lane, hits >> lane & 1);
            }
        }
        merge_down_to(1);
        tighten();
    }

    INLINE bool settles(u32 level, u32 index, const Box&, bool) const { return level == 0 && index == side_leaf; }

    // As in `points_in_reach`, each lane holds a point while the askers come past.
    INLINE void scan(u32 leaf, const Point& exact, bool asks, u32 asking) {
        if (leaf_count == LEAVES) return give_up();
        const RoughPoint point = query.rounding.of(exact);
        const u32 own_turn = line_up(query, asks, asking, bound.distance());
        if (asks) tables.askers[own_turn] = {first_key + waiting, query.own_row, query.span};
        __syncwarp();
        const u32 place = leaf * WARP + lane_index(), candidate = leaf_count * WARP + lane_index();
        u32 own_hits = 0;
#pragma unroll 2
        for (u32 turn = 0; turn < __popc(asking); turn++) {
            const Probe probe = query.scratch.probes[turn];
            const Asker asker = tables.askers[turn];
            const rough distance = distance_between(probe.x, point.x);
            const bool is_inside = !BATCHED || (asker.span.begin <= place && place < asker.span.end);
            const bool hit = (distance <= probe.reach) & (point.row != asker.own_row) & is_inside;
            const u32 hits = ballot(hit);
            if (hit) shared_keys(asker.next_key + __popc(hits & lanes_below())) = key_of(distance, candidate);
            if (turn == own_turn) own_hits = hits;
        }
        __syncwarp();
        if (!ballot(own_hits)) return;
        if (lane_index() == 0) tables.leaves[leaf_count] = leaf;
        leaf_count++;
        waiting += __popc(own_hits);
        if (!ballot(waiting >= BATCH)) return;
        merge_down_to(BATCH);
        tighten();
    }

    // Measures the list's members again, and puts them in their exact order. Gives the last.
    INLINE Rank store(const WarpLists& found) const {
        const u32 lane = lane_index(), padding = SLOTS - found.length;
        __syncwarp();
#pragma unroll
        for (u32 i = 0; i < SLOTS; i++) {
            if (i >= padding) found.entry(lane, i - padding) = rank_of(0, keys[i]);
        }
        Rank highest = rank_of(-1, 0);
#pragma unroll 2
        for (u32 next = 0; next < found.length; next++) {
            const u32 key = found.entry(lane, next).row(), number = key / WARP % LEAVES;
            Rank rank = found.lists.empty();
            if (key != NONE) {
                const u32 leaf = number >= SEEDS ? tables.leaves[number] : number == 0 ? query.home_leaf : side_leaf;
                const Point point = points[leaf * WARP + key % WARP];
                rank = rank_of(distance_between(query.x(), point.x), point.row);
                if (ROUNDS && found.lists.empty() < rank) rank = found.lists.empty();
            }
            u32 slot = next;
            if (rank < highest) {
#pragma unroll 1
                for (; slot > 0 && rank < found.entry(lane, slot - 1); slot--) found.entry(lane, slot) = found.entry(lane, slot - 1);
            } else {
                highest = rank;
            }
            found.entry(lane, slot) = rank;
        }
        return highest;
    }

    // Whether the best candidate left out is surely further than the `last` one kept.
    INLINE bool is_clear_of(Rank last) const {
#if ROUNDS
        if (!query.searches) return true;
        if (!(query.rounding.slack < float(infinity()))) return false;
        return runner_up == NONE || floor_of(runner_up) > query.rounding.outer(last.distance());
#else
        return true;
#endif
    }
};

// Writes the lists that keys can settle, and tells whether this lane's was one. The waiting keys lie where the lists will.
INLINE bool search_by_keys(const Tree& tree, const Query& query, WarpLists found, Tables& tables) {
    const u32 first_key = found.first_slot * (sizeof(Rank) / sizeof(u32)) + lane_index() * WAITING;
    const u32 side_leaf = query.home_leaf + (lane_index() < WARP / 2 ? -1 : 1);
    const bool has_side = query.searches && query.span.meets(0, side_leaf);
    Network network{{}, tree.points, query, tables, first_key, has_side ? side_leaf : NONE, query.first_bound(found.lists.limit)};
#pragma unroll
    for (u32 i = 0; i < SLOTS; i++) network.keys[i] = i + found.length < SLOTS ? 0 : NONE;
    network.runner_up = NONE, network.leaf_count = SEEDS;
#pragma unroll 1
    for (u32 number = 0; number < SEEDS; number++) {
        const bool exists = number == 0 ? query.searches : has_side;
        const u32 leaf = !exists ? 0 : number == 0 ? query.home_leaf : side_leaf;
        network.seed(leaf, number, exists ? query.span.mask_of(leaf) : 0);
        if (network.ties > MOST_SEED_TIES) return false;
    }
    traverse(tree, query, query.home_leaf, network);
    if (network.has_given_up()) return false;
    network.merge_down_to(1);
    if (network.is_tied()) found.length = 0;
    const bool is_settled = network.is_clear_of(network.store(found)) && !network.is_tied();
    if (!is_settled) found.length = 0;
    found.write_out(query.row);
    return is_settled;
}

// How often keys have lately failed a warp, as a moving average that some warps keep. Where they mostly fail, the others go
// straight to heaps. Races only blur the average, and no result depends on it.
struct Failures {
    static constexpr u32 ALWAYS = 1 << 16, WEIGHT = 8, PROBING = 16;
    volatile u32* average;

    INLINE bool are_usual() const { return from_lane(*average, 0) > ALWAYS / 4 * 3; }
    INLINE void record(bool failed) const {
        if (lane_index() == 0) *average = (*average * (WEIGHT - 1) + (failed ? ALWAYS : 0)) / WEIGHT;
    }
};

// Blocks that a multiprocessor should hold, which sets the registers of a thread.
constexpr u32 BLOCKS = SLOTS > 32 ? 6 : SLOTS > 16 || DOUBLE ? 10 : DIM > 3 || BATCHED ? 12 : 16;

// A lane per query. Each warp has `capacity` rows of slots, with room for any list and for the waiting keys.
KERNEL __launch_bounds__(MAX_WARPS * WARP, BLOCKS)
search_networks(Timebox timebox, Tree tree, Queries queries, Lists lists, u32 capacity, u32* failure_average) {
    __shared__ Scratch scratches[MAX_WARPS];
    __shared__ Tables tables[MAX_WARPS];
    const u64 first = u64(timebox.take()) * WARP;
    if (first >= queries.count) return;
    Query query(tree, queries, first + lane_index(), scratches[warp_index()]);
    WarpLists found{lists, warp_index() * capacity * WARP, query.exists ? lists.length(query.row) : 0};
    query.searches &= found.length > 0;
    const Failures failures{failure_average};
    const bool probes = first / WARP % Failures::PROBING == 0;
    if ((probes || !failures.are_usual()) && search_by_keys(tree, query, found, tables[warp_index()])) found.length = 0;
    const bool has_failed = ballot(found.length > 0);
    if (probes) failures.record(has_failed);
    if (!has_failed) return;
    query.searches &= found.length > 0;
    __syncwarp();
    found.find_by_heaps(tree, query, tables[warp_index()].queues + lane_index());
    found.write_out(query.row);
}
