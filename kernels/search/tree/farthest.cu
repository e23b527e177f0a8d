// Farthest-point sampling, a block per batch.
//
// Every point keeps its gap to the samples so far, and every leaf its farthest point. A new sample can only change
// the leaves that are nearer to it than their farthest point's gap, so it skips the rest, a region of 1024 leaves at
// a time where it can. Leaves go to the 32 warps in turn, so the few that change are updated side by side.
#include "search/farthest.cuh"
#include "search/tree/tree.cuh"

// Points under a box two levels above the leaves.
constexpr u32 REGION = WARP * WARP * WARP;

// Batches may share a parent or a region, so each has its entries shifted by its own number.
struct SampleDistances {
    real* of_points;
    Farthest* of_leaves;   // A row for each warp, so that its lanes read side by side.
    Farthest* of_regions;  // For each warp, among its own leaves.
    u64 leaves_per_warp;
};

struct Sampler {
    const Tree& tree;
    SampleDistances gaps;
    Span span;
    Quota quota;
    Point sample;
    u32 sample_place;  // NONE before the first sample, when everything is visited.

    INLINE bool may_change(u32 level, u32 box, const Farthest& farthest) const {
        if (sample_place == NONE || farthest.place == sample_place) return true;
        return gap_between(sample.x, sample.x, tree.level(level)[box]) < farthest.gap;
    }

    INLINE Farthest update_leaf(u32 leaf) const {
        const u32 place = leaf * WARP + lane_index();
        Farthest own = nobody();
        if (span.begin <= place && place < span.end) {
            const Point point = tree.points[place];
            real gap = quota.first_gap(point.row);
            if (sample_place != NONE) {
                gap = place == sample_place ? -1 : fmin(gaps.of_points[place], distance_between(sample.x, point.x));
            }
            gaps.of_points[place] = gap;
            own = {gap, point.row, place};
        }
        return warp_farthest(own);
    }

    INLINE Farthest update_region(u32 region) const {
        const u32 parent = region * WARP + lane_index(), leaf = parent * WARP + warp_index();
        const bool exists = span.meets(0, leaf);
        Farthest own = nobody();
        if (exists && sample_place != NONE) own = gaps.of_leaves[parent];
        // The parents' boxes lie side by side and the leaves' do not, so those are read only where they matter.
        const bool is_near = exists && (tree.levels == 1 || may_change(1, parent, own));
        for (u32 changing = ballot(is_near && may_change(0, leaf, own)); changing;) {
            const u32 lane = pop_bit(changing);
            const Farthest updated = update_leaf(from_lane(leaf, lane));
            if (lane == lane_index()) gaps.of_leaves[parent] = own = updated;
        }
        return warp_farthest(own);
    }

    // The farthest point in this warp's leaves.
    INLINE Farthest update() const {
        const u32 lowest = span.begin / REGION, highest = (span.end - 1) / REGION;
        if (lowest == highest) return update_region(lowest);
        Farthest best = nobody();
        for (u32 first = lowest; first <= highest; first += WARP) {
            const u32 region = first + lane_index(), entry = region * WARP + warp_index();
            Farthest own = nobody();
            if (region <= highest && sample_place != NONE) own = gaps.of_regions[entry];
            for (u32 changing = ballot(region <= highest && may_change(2, region, own)); changing;) {
                const u32 lane = pop_bit(changing);
                const Farthest updated = update_region(first + lane);
                if (lane == lane_index()) gaps.of_regions[entry] = own = updated;
            }
            if (is_farther(own, best)) best = own;
        }
        return warp_farthest(best);
    }
};

// Chooses samples [first, last) of each batch. `latest` carries each batch's last place from launch to launch.
KERNEL __launch_bounds__(WARP * WARP)
sample_farthest(Tree tree, SampleDistances gaps, const Quota* quotas, u32 first, u32 last, u32* latest, u32* rows) {
    const u32 batch = blockIdx.x;
    gaps.of_leaves += warp_index() * gaps.leaves_per_warp + batch, gaps.of_regions += batch * WARP;
    Sampler sampler{tree, gaps, {tree.batch_starts[batch], tree.batch_starts[batch + 1]}, quotas[batch]};
    sampler.sample_place = first == 0 ? NONE : latest[batch];
    last = min(last, sampler.quota.count);
    for (u32 turn = first; turn < last; turn++) {
        if (sampler.sample_place != NONE) sampler.sample = tree.points[sampler.sample_place];
        const Farthest chosen = block_farthest(sampler.update(), turn);
        sampler.sample_place = chosen.place;
        if (threadIdx.x == 0) rows[sampler.quota.offset + turn] = chosen.row, latest[batch] = chosen.place;
    }
}
