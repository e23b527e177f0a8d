// One query's candidates, for lists too long for a heap in each lane. They lie in no order. A histogram of their
// distances finds the best when the pool is full, and sorts them at the end, in time linear in their number.
#pragma once
#include "search/tree/traverse.cuh"

// Ties, or a few far candidates, can fill one bucket. Past this many, a sorting network is the quicker.
constexpr u32 FULLEST_BUCKET = WARP;

// The buckets up to `last` hold the `kept` best candidates, which are enough.
struct Histogram {
    real lowest, scale;
    u32 buckets, last, kept, fullest;

    // This never falls as the distance grows.
    INLINE u32 bucket_of(Rank rank) const { return min(u32(float((rank.distance() - lowest) * scale)), buckets - 1); }
};

// Every lane holds the query, and the same values of all these.
struct Pool {
    const Point* points;
    const Query& query;
    Rank* ranks;
    u32 wanted, capacity;
    u32 buckets;  // A multiple of WARP, or 0 for no histogram. Their counts follow the ranks, and then an order of those.
    Rank bound;
    u32 size;

    INLINE u32* counts() const { return reinterpret_cast<u32*>(ranks + capacity); }
    INLINE unsigned short* order() const { return reinterpret_cast<unsigned short*>(counts() + buckets); }

    INLINE void take(u32 leaf) {
        const u32 place = leaf * WARP + lane_index();
        Loaded<Point> point = points[place];
        const real distance = distance_between(query.x(), point.x);
        const Rank rank = rank_of(distance, point.row);
        const bool is_inside = !BATCHED || (query.span.begin <= place && place < query.span.end);
        const bool hit = is_inside && distance == distance && rank < bound && point.row != query.own_row;
        const u32 taken = ballot(hit);
        if (hit) ranks[size + __popc(taken & lanes_below())] = rank;
        size += __popc(taken);
        if (size + WARP > capacity) keep_best();
    }

    // Leaves each bucket's start in `counts`.
    INLINE Histogram count() const {
        if (buckets == 0) return {0, 0, 0, 0, 0, NONE};
        __syncwarp();
        Ordered low = ~Ordered(0), high = 0;
        for (u32 i = lane_index(); i < size; i += WARP) {
            low = min(low, bits_of(ranks[i].distance())), high = max(high, bits_of(ranks[i].distance()));
        }
        const real lowest = from_bits(warp_min(low));
        Histogram histogram{lowest, buckets / (from_bits(warp_max(high)) - lowest), buckets, 0, 0, 0};
        for (u32 bucket = lane_index(); bucket < buckets; bucket += WARP) counts()[bucket] = 0;
        __syncwarp();
        for (u32 i = lane_index(); i < size; i += WARP) atomicAdd(&counts()[histogram.bucket_of(ranks[i])], 1u);
        __syncwarp();
        const u32 needed = min(wanted, size);
        for (u32 first = 0; histogram.kept < needed; first += WARP) {
            const u32 own = counts()[first + lane_index()];
            const u32 start = histogram.kept + warp_running_sum(own) - own;
            counts()[first + lane_index()] = start;
            const u32 last_lane = 31 - __clz(ballot(start < needed));
            histogram.last = first + last_lane;
            histogram.kept = from_lane(start + own, last_lane);
            histogram.fullest = max(histogram.fullest, warp_max(start < needed ? own : 0));
        }
        __syncwarp();
        return histogram;
    }

    // Keeps fewer than `wanted + FULLEST_BUCKET`. The pool must hold at least `wanted`.
    INLINE void keep_best() {
        const Histogram histogram = count();
        if (histogram.fullest > FULLEST_BUCKET) {
            warp_sort(ranks, size);
            size = wanted, bound = ranks[wanted - 1];
            __syncwarp();
            return;
        }
        u32 kept = 0;
        Ordered highest = 0;
        for (u32 first = 0; first < size; first += WARP) {
            const Rank rank = ranks[min(first + lane_index(), size - 1)];
            const bool stays = first + lane_index() < size && histogram.bucket_of(rank) <= histogram.last;
            __syncwarp();
            const u32 staying = ballot(stays);
            if (stays) ranks[kept + __popc(staying & lanes_below())] = rank, highest = max(highest, bits_of(rank.distance()));
            kept += __popc(staying);
        }
        size = kept;
        const Rank widest = rank_of(from_bits(warp_max(highest)), NONE);
        if (widest < bound) bound = widest;
        __syncwarp();
    }

    // Calls `write(position, rank)` for each of the best `wanted`.
    template <class Write> INLINE void in_order(Write write) {
        const Histogram histogram = count();
        if (histogram.fullest > FULLEST_BUCKET) {
            warp_sort(ranks, size);
            for (u32 i = lane_index(); i < min(size, wanted); i += WARP) write(i, ranks[i]);
            return;
        }
        // This moves each bucket's start to its end.
        for (u32 i = lane_index(); i < size; i += WARP) {
            const u32 bucket = histogram.bucket_of(ranks[i]);
            if (bucket <= histogram.last) order()[atomicAdd(&counts()[bucket], 1u)] = i;
        }
        __syncwarp();
        for (u32 i = lane_index(); i < histogram.kept; i += WARP) {
            const Rank rank = ranks[order()[i]];
            const u32 bucket = histogram.bucket_of(rank), start = bucket > 0 ? counts()[bucket - 1] : 0, end = counts()[bucket];
            u32 position = start;
#pragma unroll 1
            for (u32 other = start; other < end; other++) position += ranks[order()[other]] < rank;
            if (position < wanted) write(position, rank);
        }
    }
};
