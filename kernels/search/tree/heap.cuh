// Short lists, a lane each: as heaps in shared memory, and from there to the result.
#pragma once
#include "search/tree/traverse.cuh"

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
    static constexpr bool MEASURES = true;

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

// A warp's lists in shared memory, from `first_slot` on. A lane with no list has a `length` of 0.
struct WarpLists {
    const Lists& lists;
    u32 first_slot, length;

    // Each row is stored rotated, so that the lanes can read along one list without conflicts.
    INLINE Rank& entry(u32 owner, u32 slot) const { return shared_ranks[first_slot + slot * WARP + (owner + slot) % WARP]; }

    INLINE void find_by_heaps(const Tree& tree, const Query& query, Hits* queue) const {
        const u32 top = (first_slot + lane_index()) * sizeof(Rank);
        Heap heap{{}, tree.points, query, top, queue, length, query.first_bound(lists.limit)};
        for (u32 slot = 0; slot < length; slot++) heap.slot(slot) = lists.empty();
        heap.seed(query.home_leaf, query.searches ? query.span.mask_of(query.home_leaf) : 0);
        traverse(tree, query, query.home_leaf, heap);
        heap.finish();

        // Heapsort, which frees a row at a time.
        for (u32 slot = warp_max(length); slot-- > 0;) {
            const Rank largest = heap.slot(0);
            if (slot < length) {
                heap.size = slot;
                heap.replace_top(heap.slot(slot));
            }
            __syncwarp();
            entry(lane_index(), slot) = largest;
        }
    }

    // A team of lanes writes each list, since the lists lie far apart.
    INLINE void write_out(u32 query) const {
        __syncwarp();
        const u64 start = length > 0 ? lists.start(query) : 0;
        const u32 team_bits = min(32 - __clz(max(warp_max(length), 1u) - 1), 5), team = 1 << team_bits;
        for (u32 owner = lane_index() >> team_bits; owner < WARP; owner += WARP >> team_bits) {
            const u64 owner_start = from_lane(start, owner);
            const u32 owner_length = from_lane(length, owner), owner_query = from_lane(query, owner);
            for (u32 slot = lane_index() & (team - 1); slot < owner_length; slot += team) {
                write(lists, owner_start + slot, owner_query, entry(owner, slot));
            }
        }
        __syncwarp();
    }
};
