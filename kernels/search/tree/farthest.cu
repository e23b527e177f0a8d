// Farthest-point sampling, many samples to a round.
//
// Every point keeps its gap to the samples so far. A round takes the points with the widest gaps as candidates, and
// samples among those alone for as long as the best of them stays ahead of every point left out, whose gaps can only
// shrink. Then the new samples update the points near them. The host defines CANDIDATES and BUCKETS, and the THREADS
// of a block.
#include "search/farthest.cuh"
#include "search/tree/tree.cuh"

// A batch between kernels. It starts as zeros.
struct Round {
    u32 taken, fresh;  // Samples in all, and in the last round.
    u32 candidate_count, buckets_kept;
};

// Arrays are by batch, from `first_batch` on, except for the gaps.
struct Sampling {
    const Quota* quotas;
    Round* rounds;
    Farthest* leaders;    // The farthest point when the round began.
    Farthest* of_blocks;  // `splits` each.
    u32* histograms;      // BUCKETS each.
    u32* places;          // CANDIDATES each: of the candidates, and then of the samples among them.
    real* gaps;           // By place.
    u64 first_batch, splits;
};

// Places under one parent of leaves.
constexpr u32 TILE = WARP * WARP;

// How far a point ranks behind the leader, on a logarithmic scale. It never falls as the rank does, and only the leader
// has 0. Rows tell ties apart, of which a grid has many.
INLINE u32 bucket_of(real gap, u32 row, const Farthest& leader) {
    const Ordered narrower = bits_of(leader.gap) - bits_of(gap);
    const float behind = narrower > 0 ? float(narrower) * 0x1p32f : float(row - leader.row);
    return behind > 0 ? (__float_as_uint(behind) - __float_as_uint(1)) / (1 << 20) + 1 : 0;
}

// Eight for each power of two, up to 63 bits of a gap and 32 of a row.
static_assert(BUCKETS > 8 * 96 && BUCKETS % THREADS == 0 && CANDIDATES % THREADS == 0);

// Every thread gets the farthest of the block's.
INLINE Farthest farthest_of_threads(const Farthest& own, u32 turn = 0) { return block_farthest<THREADS / WARP>(warp_farthest(own), turn); }

// A block's part of a batch: one tile in every `splits`.
struct Part {
    const Tree& tree;
    const Sampling& sampling;
    u32 batch, split;
    Span span;
    Quota quota;
    Round round;

    INLINE Part(const Tree& tree, const Sampling& sampling, u32 splits)
        : tree(tree), sampling(sampling), batch(blockIdx.x / splits), split(blockIdx.x % splits) {
        const u32* starts = tree.batch_starts + sampling.first_batch + batch;
        span = {starts[0], starts[1]};
        quota = sampling.quotas[sampling.first_batch + batch];
        round.taken = sampling.rounds[batch].taken, round.fresh = sampling.rounds[batch].fresh;
    }

    INLINE bool is_done() const { return round.taken == quota.count; }
    INLINE u32* histogram() const { return sampling.histograms + batch * BUCKETS; }
    INLINE u32* places() const { return sampling.places + batch * CANDIDATES; }

    template <class Visit> INLINE void for_each_tile(Visit visit) const {
        for (u32 tile = span.begin / TILE + split; tile <= (span.end - 1) / TILE; tile += sampling.splits) visit(tile);
    }

    template <class Visit> INLINE void for_each_place(u32 tile, Visit visit) const {
        const u32 end = min((tile + 1) * TILE, span.end);
        for (u32 place = max(tile * TILE, span.begin) + threadIdx.x; place < end; place += THREADS) visit(place);
    }

    INLINE Farthest find_leader() const {
        Farthest best = nobody();
        for (u32 i = threadIdx.x; i < sampling.splits; i += THREADS) {
            const Farthest other = sampling.of_blocks[batch * sampling.splits + i];
            if (is_farther(other, best)) best = other;
        }
        return farthest_of_threads(best);
    }

    // Calls `visit(place, bucket)` for each point that is not yet a sample.
    template <class Visit> INLINE void for_each_bucket(const Farthest& leader, Visit visit) const {
        for_each_tile([&](u32 tile) {
            for_each_place(tile, [&](u32 place) {
                const real gap = sampling.gaps[place];
                if (gap >= 0) visit(place, bucket_of(gap, gap == leader.gap ? tree.points[place].row : 0, leader));
            });
        });
    }
};

// Narrows the gaps by the last round's samples, and finds each block's farthest point.
KERNEL __launch_bounds__(THREADS) update_gaps(Tree tree, Sampling sampling) {
    __shared__ u32 near[CANDIDATES], near_count;
    const Part part(tree, sampling, sampling.splits);
    if (part.is_done()) return;
    Farthest best = nobody();
    part.for_each_tile([&](u32 tile) {
        __syncthreads();
        if (threadIdx.x == 0) near_count = 0;
        __syncthreads();
        for (u32 i = threadIdx.x; i < part.round.fresh; i += THREADS) {
            const u32 place = part.places()[i];
            Loaded<Point> sample = tree.points[place];
            // No gap is wider than the leader's was.
            if (tree.levels == 1 || gap_between(sample.x, sample.x, tree.level(1)[tile]) < sampling.leaders[part.batch].gap) {
                near[atomicAdd(&near_count, 1u)] = place;
            }
        }
        __syncthreads();
        part.for_each_place(tile, [&](u32 place) {
            real gap = part.round.taken > 0 ? sampling.gaps[place] : part.quota.first_gap(tree.points[place].row);
            if (near_count > 0 || part.round.taken == 0) {
                Loaded<Point> point = tree.points[place];
                for (u32 i = 0; i < near_count; i++) {
                    Loaded<Point> sample = tree.points[near[i]];
                    gap = fmin(gap, distance_between(sample.x, point.x));
                }
                sampling.gaps[place] = gap;
            }
            if (gap < best.gap) return;
            const Farthest own{gap, tree.points[place].row, place};
            if (is_farther(own, best)) best = own;
        });
    });
    best = farthest_of_threads(best);
    if (threadIdx.x == 0) sampling.of_blocks[blockIdx.x] = best;
}

KERNEL __launch_bounds__(THREADS) count_buckets(Tree tree, Sampling sampling) {
    __shared__ u32 counts[BUCKETS];
    const Part part(tree, sampling, sampling.splits);
    if (part.is_done()) return;
    for (u32 bucket = threadIdx.x; bucket < BUCKETS; bucket += THREADS) counts[bucket] = 0;
    const Farthest leader = part.find_leader();
    if (part.split == 0 && threadIdx.x == 0) sampling.leaders[part.batch] = leader;
    part.for_each_bucket(leader, [&](u32, u32 bucket) { atomicAdd(&counts[bucket], 1u); });
    __syncthreads();
    for (u32 bucket = threadIdx.x; bucket < BUCKETS; bucket += THREADS) {
        if (counts[bucket] > 0) atomicAdd(&part.histogram()[bucket], counts[bucket]);
    }
}

// Lists the points of as many of the first buckets as fit.
KERNEL __launch_bounds__(THREADS) list_candidates(Tree tree, Sampling sampling) {
    constexpr u32 OWN = BUCKETS / THREADS;
    const Part part(tree, sampling, sampling.splits);
    if (part.is_done()) return;
    const u32* counts = part.histogram() + threadIdx.x * OWN;
    u32 sum = 0, fitting = 0, total, buckets_kept;
    for (u32 i = 0; i < OWN; i++) sum += counts[i];
    sum = block_prefix(sum, total);
    for (u32 i = 0; i < OWN; i++) fitting += (sum += counts[i]) <= CANDIDATES;
    block_prefix(fitting, buckets_kept);
    Round& round = sampling.rounds[part.batch];
    if (part.split == 0 && threadIdx.x == 0) round.buckets_kept = buckets_kept;
    part.for_each_bucket(sampling.leaders[part.batch], [&](u32 place, u32 bucket) {
        if (bucket < buckets_kept) part.places()[atomicAdd(&round.candidate_count, 1u)] = place;
    });
}

// What a thread holds of a row: all of a short one, and of a long one enough to rule most samples out.
struct Head {
    static constexpr u32 AXES = WIDE ? PARTS : DIM;
    alignas(Piece) real x[AXES];

    INLINE void load(const Point* from) {
        Loaded<Point> point = *from;
#pragma unroll
        for (u32 axis = 0; axis < AXES; axis += PIECE) *reinterpret_cast<Piece*>(x + axis) = piece_at(point.x, axis);
    }

    INLINE real distance_to(const Head& other) const { return sum_over_axes<AXES>([](real a, real b) { return a - b; }, x, other.x); }
};

// A block for each batch. Takes at least one sample, and at most `most`.
KERNEL __launch_bounds__(THREADS) sample_candidates(Tree tree, Sampling sampling, u32 most, u32* rows) {
    constexpr u32 OWN = CANDIDATES / THREADS;
    const Part part(tree, sampling, 1);
    if (part.is_done()) return;
    const Round round = sampling.rounds[part.batch];
    const Farthest leader = sampling.leaders[part.batch];
    for (u32 bucket = threadIdx.x; bucket < BUCKETS; bucket += THREADS) part.histogram()[bucket] = 0;
    Farthest own[OWN];
    Head heads[OWN];
#pragma unroll
    for (u32 i = 0; i < OWN; i++) {
        const u32 candidate = i * THREADS + threadIdx.x;
        const bool exists = candidate < round.candidate_count;
        const u32 place = exists ? part.places()[candidate] : leader.place;
        heads[i].load(tree.points + place);
        own[i] = exists ? Farthest{sampling.gaps[place], tree.points[place].row, place} : nobody();
    }
    u32 fresh = 0;
    for (most = min(most, part.quota.count - round.taken); fresh < most; fresh++) {
        Farthest best = own[0];
#pragma unroll
        for (u32 i = 1; i < OWN; i++) best = is_farther(own[i], best) ? own[i] : best;
        const Farthest chosen = farthest_of_threads(best, fresh);
        if (chosen.gap < 0) break;
        Head sample;
        sample.load(tree.points + chosen.place);
        if (bucket_of(chosen.gap, chosen.row, leader) >= round.buckets_kept) break;
#pragma unroll
        for (u32 i = 0; i < OWN; i++) {
            real distance = sample.distance_to(heads[i]);
            if (WIDE && distance < own[i].gap) distance = distance_between(tree.points[chosen.place].x, tree.points[own[i].place].x);
            own[i].gap = own[i].place == chosen.place ? -1 : fmin(own[i].gap, distance);
        }
        if (threadIdx.x > 0) continue;
        sampling.gaps[chosen.place] = -1;
        part.places()[fresh] = chosen.place, rows[part.quota.offset + round.taken + fresh] = chosen.row;
    }
    if (threadIdx.x == 0) sampling.rounds[part.batch] = {round.taken + fresh, fresh, 0, 0};
}
