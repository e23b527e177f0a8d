// The direct scan: exact distances for a tile of pairs at a time, with no filter. It serves GPUs before Ampere, small
// searches under L1, and queries that the filter cannot thin out. The host defines QUERIES and POINTS, the sides of a
// tile, and SIDE, that of the square of threads.
#include "search/brute_force/features.cuh"

constexpr u32 OWN_QUERIES = QUERIES / SIDE, OWN_POINTS = POINTS / SIDE;
constexpr u32 CHUNK = 32;

INLINE u32 own_query(u32 i) { return threadIdx.x / SIDE * OWN_QUERIES + i; }
INLINE u32 own_point(u32 i) { return threadIdx.x % SIDE + i * SIDE; }

struct alignas(16) Parts {
    real values[PARTS];
};

// The padding staggers rows across the banks.
struct alignas(16) Chunk {
    Parts parts[CHUNK / PARTS];
    char padding[16];
};

// Zeros past the end of a row add nothing to any sum.
template <u32 COUNT> INLINE void stage(Chunk (&chunks)[COUNT], const Rows& rows, const u32* selected, u32 count, u32 first_axis) {
    const u32 offset = threadIdx.x % CHUNK, axis = first_axis + offset;
#pragma unroll
    for (u32 i = threadIdx.x / CHUNK; i < COUNT; i += SIDE * SIDE / CHUNK) {
        chunks[i].parts[offset / PARTS].values[offset % PARTS] = i < count && axis < rows.dim ? rows.row(selected[i])[axis] : 0;
    }
}

// Calls `use(i, rank)` for each pair of the share that has a distance, where `i` counts the thread's queries.
template <class Use> INLINE void for_each_pair(const Rows& queries, const Rows& points, const Pass& pass, const Share& share, Use use) {
    __shared__ Chunk query_chunks[QUERIES], point_chunks[POINTS];
    const u32* query_rows = pass.query_rows + share.tile.first_query;
    Kind kinds[OWN_QUERIES];
    u32 own_rows[OWN_QUERIES];
#pragma unroll
    for (u32 i = 0; i < OWN_QUERIES; i++) {
        const bool exists = own_query(i) < share.tile.queries;
        kinds[i] = exists ? queries.kinds[query_rows[own_query(i)]] : NOT_FINITE;
        own_rows[i] = exists ? pass.own_row(share.tile.first_query + own_query(i)) : NONE;
    }
    for (u32 first = share.begin; first < share.end; first += POINTS) {
        real sums[OWN_QUERIES][OWN_POINTS][PARTS] = {};
        for (u32 axis = 0; axis < points.dim; axis += CHUNK) {
            __syncthreads();
            if (points.dim > CHUNK || first == share.begin) stage(query_chunks, queries, query_rows, share.tile.queries, axis);
            stage(point_chunks, points, pass.order + first, share.end - first, axis);
            __syncthreads();
            for (u32 eighth = 0; eighth < CHUNK / PARTS && axis + eighth * PARTS < points.dim; eighth++) {
#pragma unroll
                for (u32 i = 0; i < OWN_QUERIES; i++) {
                    const Parts a = query_chunks[own_query(i)].parts[eighth];
#pragma unroll
                    for (u32 j = 0; j < OWN_POINTS; j++) {
                        const Parts b = point_chunks[own_point(j)].parts[eighth];
#pragma unroll
                        for (u32 part = 0; part < PARTS; part++) sums[i][j][part] = add_term(sums[i][j][part], a.values[part], b.values[part]);
                    }
                }
            }
        }
#pragma unroll
        for (u32 j = 0; j < OWN_POINTS; j++) {
            const u32 place = first + own_point(j);
            if (place >= share.end) break;
            const u32 row = pass.order[place];
#pragma unroll
            for (u32 i = 0; i < OWN_QUERIES; i++) {
                const real distance = distance_from(joined(sums[i][j]), kinds[i], points.kinds[row]);
                if (distance == distance && row != own_rows[i]) use(i, rank_of(distance, row));
            }
        }
    }
}

// Each thread's nearest point for each of its queries is the minimum of one group.
KERNEL __launch_bounds__(SIDE * SIDE) direct_minima(Rows queries, Rows points, Pass pass, u32 splits) {
    const Share share(pass, splits, POINTS, true);
    Rank best[OWN_QUERIES];
    for (Rank& rank : best) rank = rank_of(infinity(), NONE);
    for_each_pair(queries, points, pass, share, [&](u32 i, Rank rank) {
        if (rank < best[i]) best[i] = rank;
    });
    const u32 group = share.split * SIDE + threadIdx.x % SIDE;
#pragma unroll
    for (u32 i = 0; i < OWN_QUERIES; i++) {
        if (own_query(i) < share.tile.queries) pass.minima[(share.tile.first_query + own_query(i)) * pass.groups + group] = best[i];
    }
}

// With no capacity, this only counts.
KERNEL __launch_bounds__(SIDE * SIDE) direct_candidates(Rows queries, Rows points, Pass pass, u32 splits) {
    const Share share(pass, splits, POINTS, false);
    Rank bounds[OWN_QUERIES];
    u32 counts[OWN_QUERIES] = {};
#pragma unroll
    for (u32 i = 0; i < OWN_QUERIES; i++) bounds[i] = pass.bounds[share.tile.first_query + min(own_query(i), share.tile.queries - 1)];
    for_each_pair(queries, points, pass, share, [&](u32 i, Rank rank) {
        if (bounds[i] < rank) return;
        if (pass.capacity == 0) {
            counts[i]++;
        } else if (!pass.add_candidate(share.tile.first_query + own_query(i), rank)) {
            bounds[i] = rank_of(-infinity(), 0);
        }
    });
#pragma unroll
    for (u32 i = 0; i < OWN_QUERIES; i++) {
        if (counts[i] > 0) atomicAdd(&pass.counts[share.tile.first_query + own_query(i)], counts[i]);
    }
}
