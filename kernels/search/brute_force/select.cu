// The steps of a brute-force search that give each query a warp: setting its bound, and ranking its candidates exactly.
#include "search/brute_force/features.cuh"

// What a pass through the filter adds. The pointers are null in a direct pass.
struct Filtered {
    const Terms* query_terms;
    const Terms* point_terms;
    const Copies* copies;  // By row, if the filter hides the later rows of piles.
    Frames frames;         // By query.

    // Of a filter's distance, to one of an exact distance.
    INLINE double units(u32 query) const {
        const double scale = frames.of(query).scale;
        return L1 ? scale : DOT ? scale * scale : scale * scale / 2;
    }

    // How many neighbours the first row of a pile stands for, in a count.
    INLINE u32 weight(u32 row, u32 own_row) const {
        if (!copies) return row != own_row;
        return copies[row].count - (own_row != NONE && copies[own_row].first_row == row);
    }
};

// Sorting waits on memory at every stage, so few ranks move to shared memory first.
INLINE Rank* nearby(Rank* ranks, u32 count) {
    constexpr u32 FEW = 256, WARPS = 8;
    __shared__ Rank copies[WARPS][FEW];
    if (count > FEW) return ranks;
    for (u32 i = lane_index(); i < count; i += WARP) copies[warp_index()][i] = ranks[i];
    __syncwarp();
    return copies[warp_index()];
}

// How many of the nearest a bound must cover. The filter does not leave out the query's own row.
INLINE u32 covered(const Pass& pass, const Lists& lists, u32 query) {
    return lists.length(pass.query_rows[query]) + (pass.own_row(query) != NONE);
}

// Errs upward, whatever rounding follows.
INLINE float generous(double bound) { return bound + fabs(bound) * 0x1p-22; }

// Different groups have different points, so the k-th lowest of their minima bounds the k-th nearest.
KERNEL set_bounds(Pass pass, Lists lists, Filtered filtered) {
    const u64 query = thread_index() / WARP;
    if (query >= pass.queries) return;
    Rank* minima = nearby(pass.minima + query * pass.groups, pass.groups);
    warp_sort(minima, pass.groups);
    if (lane_index() > 0) return;
    Rank bound = rank_of(infinity(), NONE);
    if (pass.groups > 0 && covered(pass, lists, query) <= pass.groups) bound = minima[max(covered(pass, lists, query), 1u) - 1];
    u32 count = 0;
    if (filtered.query_terms) {
        const Terms own = filtered.query_terms[query];
        const double within = pass.limit(lists, query) * filtered.units(query) - own.half_square + own.margin;
        bound = rank_of(generous(fmin(bound.distance() + 2.0 * own.margin, within)), NONE);
        if (!(own.margin < infinity())) bound = rank_of(not_a_number(), NONE);
        if (own.margin == infinity()) count = pass.capacity + 1;
        // Minima are upper ends, and a point passes by its lower end.
        if (pass.crowded_groups <= pass.groups && bound.distance() < infinity() &&
            minima[pass.crowded_groups - 1].distance() <= bound.distance() + 2 * own.margin) {
            atomicAdd(&pass.counts[pass.queries + 1], 1u);
        }
    } else if (rank_of(pass.limit(lists, query), NONE) < bound) {
        bound = rank_of(pass.limit(lists, query), NONE);
    }
    pass.bounds[query] = bound;
    pass.counts[query] = count;
}

// The filter's candidates came in under a bound from a sample. Their own scores give a far tighter one.
INLINE u32 shortlist(Rank* candidates, u32 count, u32 wanted, const Filtered& filtered, u32 query) {
    // Measuring a few more costs less than a sort.
    if (count <= wanted + wanted / 2) return count;
    warp_sort(candidates, count);
    double bound = -infinity();
    for (u32 i = lane_index(); i < wanted; i += WARP) {
        const double margin = filtered.point_terms[candidates[i].row()].margin;
        bound = fmax(bound, margin < infinity() ? candidates[i].distance() + 2 * margin : margin);
    }
    const float cut = generous(warp_max(bound) + 2.0 * filtered.query_terms[query].margin);
    return wanted + partition_point(count - wanted, [&](u32 i) { return candidates[wanted + i].distance() <= cut; });
}

// Replaces the filter's candidates by the exact ranks of those within the limit, and tells how many those are.
// `neighbours` counts the hidden rows of their piles too.
INLINE u32 measure(Rank* candidates, u32 count, const Rows& queries, const Rows& points, const Pass& pass, const Lists& lists,
                   const Filtered& filtered, u32 query, u32& neighbours) {
    const u32 query_row = pass.query_rows[query], own_row = pass.own_row(query);
    const real* a = queries.row(query_row);
    const real limit = pass.limit(lists, query);
    u32 found = 0, weights = 0;
    for (u32 first = 0; first < count; first += WARP / PARTS) {
        const u32 slot = first + lane_index() / PARTS;
        const u32 row = pass.order[candidates[slot < count ? slot : first].row()];
        const real* b = points.row(row);
        real sum = 0;
#pragma unroll 8
        for (u32 i = lane_index() % PARTS; i < points.dim; i += PARTS) sum = add_term(sum, a[i], b[i]);
        const real distance = distance_from(team_sum(sum), queries.kinds[query_row], points.kinds[row]);
        const bool is_within = slot < count && lane_index() % PARTS == 0 && distance <= limit;
        if (is_within && !lists.are_wanted()) weights += filtered.weight(row, own_row);
        const bool counts = is_within && row != own_row;
        const u32 counted = ballot(counts);
        __syncwarp();
        if (counts) candidates[found + __popc(counted & lanes_below())] = rank_of(distance, row);
        found += __popc(counted);
    }
    __syncwarp();
    neighbours = warp_sum(weights);
    return found;
}

INLINE void leave_unanswered(const Pass& pass, u32 query, u32 reason) {
    if (lane_index() == 0) pass.counts[query] = reason, pass.counts[pass.queries] = 1;
}

// Writes each complete query's list; or, if none is wanted, its number of neighbours into `pass.counts`.
KERNEL rank_candidates(Rows queries, Rows points, Pass pass, Lists lists, Filtered filtered) {
    const u64 query = thread_index() / WARP;
    if (query >= pass.queries) return;
    const u32 query_row = pass.query_rows[query];
    u32 count = pass.counts[query], neighbours = count;
    __syncwarp();
    if (count > pass.capacity || pass.is_abandoned()) return leave_unanswered(pass, query, OVERFLOWED);
    Rank* candidates = nearby(pass.candidates + query * pass.capacity, count);
    if (filtered.query_terms) {
        if (lists.are_wanted()) count = shortlist(candidates, count, covered(pass, lists, query), filtered, query);
        count = measure(candidates, count, queries, points, pass, lists, filtered, query, neighbours);
    }
    if (!lists.are_wanted()) {
        if (lane_index() == 0) pass.counts[query] = neighbours;
        return;
    }
    if (count < lists.length(query_row) && pass.limit(lists, query) < real(lists.limit)) return leave_unanswered(pass, query, UNPROVEN);
    warp_sort(candidates, count);
    for (u32 slot = lane_index(); slot < lists.length(query_row); slot += WARP) {
        const Rank rank = slot < count ? candidates[slot] : rank_of(infinity(), NONE);
        lists.write(lists.start(query_row) + slot, query_row, rank.row(), reported(rank.distance()));
    }
}
