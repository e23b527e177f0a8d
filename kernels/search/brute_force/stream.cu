// The scan for a few queries, which costs one read of the points. It stores every exact distance, and takes the bounds
// and the candidates from those. The host defines QUERIES, the most in a tile, and POINTS, the threads of a block.
#include "search/brute_force/features.cuh"

constexpr u32 TEAMS = POINTS / PARTS;

// By query, and then by place within the query's batch. A pair that takes no part has NaN.
struct Distances {
    real* values;
    u64 stride;
    u32* has_gaps;  // Optional. Set if a point has a value that is extreme or not finite.

    INLINE real& at(const Tile& tile, u32 query, u32 place) const {
        return values[(tile.first_query + query) * stride + (place - tile.first_place)];
    }
};

// A team reads only 32 or 64 bytes at a time, so the cache is told to fetch what follows.
INLINE real load_ahead(const real* address) {
    real value;
#if __CUDA_ARCH__ < 800
    value = *address;
#elif DOUBLE
    asm("ld.global.nc.L2::256B.f64 %0, [%1];" : "=d"(value) : "l"(address));
#else
    asm("ld.global.nc.L2::256B.f32 %0, [%1];" : "=f"(value) : "l"(address));
#endif
    return value;
}

// A team takes a point, for the COUNT or fewer queries of the tile. Spare teams and queries repeat the last.
template <u32 COUNT> INLINE void measure_share(const Rows& queries, const Rows& points, const Pass& pass, const Share& share, const Distances& distances) {
    static_assert(COUNT <= PARTS, "each lane of a team writes one query's distance");
    const u32 part = threadIdx.x % PARTS, last = share.tile.queries - 1, dim = points.dim;
    const u32* query_rows = pass.query_rows + share.tile.first_query;
    const real* a[COUNT];
#pragma unroll
    for (u32 i = 0; i < COUNT; i++) a[i] = queries.row(query_rows[min(i, last)]);
    const Kind kind = queries.kinds[query_rows[min(part, last)]];
    const u32 own_row = pass.own_row(share.tile.first_query + min(part, last));
    bool has_gaps = false;
    const auto checked = [&](real value) {
        has_gaps |= is_extreme(value) | (value != value);
        return value;
    };
    for (u32 first = share.begin; first < share.end; first += TEAMS) {
        const u32 place = first + threadIdx.x / PARTS, row = pass.order[min(place, share.end - 1)];
        const real* b = points.row(row);
        real sums[COUNT] = {};
        // Many loads must be under way at once to keep the memory busy.
        constexpr u32 AHEAD = (COUNT == 1 ? 64 : 32) / sizeof(real);
        u32 axis = part;
        for (; axis + (AHEAD - 1) * PARTS < dim; axis += AHEAD * PARTS) {
            real values[AHEAD];
#pragma unroll
            for (u32 j = 0; j < AHEAD; j++) values[j] = load_ahead(b + axis + j * PARTS);
#pragma unroll
            for (u32 j = 0; j < AHEAD; j++) {
                const real value = checked(values[j]);
#pragma unroll
                for (u32 i = 0; i < COUNT; i++) sums[i] = add_term(sums[i], a[i][axis + j * PARTS], value);
            }
        }
        for (; axis < dim; axis += PARTS) {
            const real value = checked(b[axis]);
#pragma unroll
            for (u32 i = 0; i < COUNT; i++) sums[i] = add_term(sums[i], a[i][axis], value);
        }
        real own_sum = 0;
#pragma unroll
        for (u32 i = 0; i < COUNT; i++) {
            const real sum = team_sum(sums[i]);
            if (part == i) own_sum = sum;
        }
        if (place < share.end && part <= last) {
            distances.at(share.tile, part, place) = row == own_row ? not_a_number() : distance_from(own_sum, kind, points.kinds[row]);
        }
    }
    if (has_gaps && distances.has_gaps) *distances.has_gaps = 1;
}

KERNEL __launch_bounds__(POINTS, 3) stream_distances(Rows queries, Rows points, Pass pass, u32 splits, Distances distances) {
    const Share share(pass, splits, TEAMS, false);
    if (share.tile.queries == 1) {
        measure_share<1>(queries, points, pass, share, distances);
    } else if (share.tile.queries <= QUERIES / 2) {
        measure_share<QUERIES / 2>(queries, points, pass, share, distances);
    } else {
        measure_share<QUERIES>(queries, points, pass, share, distances);
    }
}

// Calls `use(query, rank)` for each pair of the thread's places that has a distance. Queries count within the tile.
template <class Use> INLINE void for_each_pair(const Pass& pass, const Share& share, const Distances& distances, Use use) {
#pragma unroll 4
    for (u32 place = share.begin + threadIdx.x; place < share.end; place += POINTS) {
        const u32 row = pass.order[place];
#pragma unroll
        for (u32 query = 0; query < QUERIES; query++) {
            const real distance = query < share.tile.queries ? distances.at(share.tile, query, place) : not_a_number();
            if (distance == distance) use(query, rank_of(distance, row));
        }
    }
}

// Each warp's nearest point for each query is the minimum of one group.
KERNEL __launch_bounds__(POINTS) stream_minima(Pass pass, u32 splits, Distances distances) {
    const Share share(pass, splits, POINTS, true);
    Rank best[QUERIES];
#pragma unroll
    for (u32 query = 0; query < QUERIES; query++) best[query] = rank_of(infinity(), NONE);
    for_each_pair(pass, share, distances, [&](u32 query, Rank rank) {
        if (rank < best[query]) best[query] = rank;
    });
    const u32 group = share.split * (POINTS / WARP) + warp_index();
#pragma unroll
    for (u32 query = 0; query < QUERIES; query++) {
        const real distance = warp_min(best[query].distance());
        const u32 row = warp_min(best[query].distance() == distance ? best[query].row() : NONE);
        if (query < share.tile.queries && lane_index() == 0) {
            pass.minima[(share.tile.first_query + query) * pass.groups + group] = rank_of(distance, row);
        }
    }
}

// With no capacity, this only counts.
KERNEL __launch_bounds__(POINTS) stream_candidates(Pass pass, u32 splits, Distances distances) {
    const Share share(pass, splits, POINTS, false);
    Rank bounds[QUERIES];
#pragma unroll
    for (u32 query = 0; query < QUERIES; query++) bounds[query] = pass.bounds[share.tile.first_query + min(query, share.tile.queries - 1)];
    for_each_pair(pass, share, distances, [&](u32 query, Rank rank) {
        if (!(bounds[query] < rank)) pass.add_candidate(share.tile.first_query + query, rank);
    });
}
