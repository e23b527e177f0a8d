// A query's best candidates so far, sorted across the registers of a warp, as in FAISS's WarpSelect. The host defines
// SLOTS, the entries that a lane holds. The whole warp must call each function.
#pragma once
#include "search/rank.cuh"

INLINE Rank rank_from_lane(Rank rank, u32 lane) {
    u32 words[sizeof(Rank) / sizeof(u32)];
    memcpy(words, &rank, sizeof(Rank));
#pragma unroll
    for (u32& word : words) word = from_lane(word, lane);
    memcpy(&rank, words, sizeof(Rank));
    return rank;
}

// Sorts each run of `length` lanes, which must hold a bitonic sequence.
INLINE Rank bitonic_merge(Rank own, u32 length, bool ascending) {
#pragma unroll
    for (u32 stride = length / 2; stride > 0; stride /= 2) {
        const Rank other = rank_from_lane(own, lane_index() ^ stride);
        const bool keeps_lower = ((lane_index() & stride) == 0) == ascending;
        if ((other < own) == keeps_lower) own = other;
    }
    return own;
}

INLINE Rank sorted_descending(Rank own) {
#pragma unroll
    for (u32 length = 2; length <= WARP; length *= 2) own = bitonic_merge(own, length, (lane_index() & length) != 0);
    return own;
}

struct alignas(2 * sizeof(real)) Candidate {
    real distance;
    u32 row;
};

// A queue holds less than a warp's worth, and then what one step adds.
constexpr u32 QUEUE = 2 * WARP;

// Candidates wait in shared memory until there is one for every lane, and are then sorted in together. The first `k`
// entries are right once none waits.
struct Best {
    Rank slots[SLOTS];  // Entry `i` is slot `i / WARP` of lane `i % WARP`.
    real bound;         // No farther candidate can enter.
    Candidate* queue_end;
    u32 queued;

    INLINE void open(Rank empty, Candidate* queue) {
        bound = empty.distance(), queue_end = queue, queued = 0;
#pragma unroll
        for (Rank& slot : slots) slot = empty;
    }

    // Takes a candidate from each lane. `counts` is asked only about those that come near enough.
    template <class Test> INLINE void offer(Candidate own, u32 k, Test counts) {
        const bool is_near = own.distance <= bound;
        if (!__any_sync(ALL_LANES, is_near)) return;
        const u32 near = ballot(is_near);
        Candidate* place = queue_end + __popc(near & lanes_below());
        if (is_near) *place = own;
        queue_end += __popc(near), queued += __popc(near);
        if (queued >= WARP) serve(k, counts);
    }

    // Takes up to a warp's worth off the queue.
    template <class Test> INLINE void serve(u32 k, Test counts) {
        const u32 served = min(queued, WARP);
        queue_end -= served, queued -= served;
        Rank own = rank_of(infinity(), NONE);
        __syncwarp();
        if (lane_index() < served) {
            const Candidate candidate = queue_end[lane_index()];
            if (counts(candidate)) own = rank_of(candidate.distance, candidate.row);
        }
        __syncwarp();
        // Ties with the bound pass it, but few of them win.
        if (!ballot(own < entry(k - 1))) return;
        merge(own);
        bound = entry(k - 1).distance();
    }

    INLINE Rank entry(u32 index) const {
        Rank own = slots[0];
#pragma unroll
        for (u32 i = 1; i < SLOTS; i++) {
            if (i * WARP <= index) own = slots[i];
        }
        return rank_from_lane(own, index % WARP);
    }

    // Each slot keeps the lower half of itself and the candidates, and passes the upper half on.
    INLINE void merge(Rank own) {
        own = sorted_descending(own);
#pragma unroll
        for (u32 i = 0; i < SLOTS; i++) {
            const bool is_lower = own < slots[i];
            const Rank lower = is_lower ? own : slots[i], upper = is_lower ? slots[i] : own;
            slots[i] = bitonic_merge(lower, WARP, true);
            if (i + 1 < SLOTS) own = bitonic_merge(upper, WARP, false);
        }
    }
};
