// Neighbours in small batches, with no index: a warp takes up to QUERIES queries, and its lanes measure them against 32
// points of their batch at a time. The host also defines MAX_WARPS, and DIM, which is 0 unless sums are IN_ORDER.
#include "search/small/packed.cuh"
#include "search/small/best.cuh"

// Where a batch starts. A task is one warp's work.
struct BatchStart {
    u32 task, query, point;
};

struct Scanned {
    const BatchStart* starts;  // With one more for the end. Null if every batch starts `step` after the last.
    BatchStart step;
    u32 batches;
    u32 width;       // Queries in a task.
    u32 skips_self;  // Whether the queries are the points, and none lists itself.

    INLINE BatchStart start(u32 batch) const {
        return starts ? starts[batch] : BatchStart{batch * step.task, batch * step.query, batch * step.point};
    }
    INLINE u32 batch_of(u32 task) const {
        return starts ? partition_point(batches, [&](u32 batch) { return starts[batch + 1].task <= task; }) : task / step.task;
    }
};

INLINE u32 row_quads(const PackedRows& rows) { return IN_ORDER ? (DIM + QUAD - 1) / QUAD : rows.row_quads; }

#if IN_ORDER
// A short row stays in registers.
struct Query {
    real values[DIM];

    INLINE void open(const Quad* row) { load(values, row); }
};

INLINE void measure(real (&sums)[QUERIES], const Query (&queries)[QUERIES], const Quad* point, u32) {
    real values[DIM];
    load(values, point);
#pragma unroll
    for (u32 i = 0; i < QUERIES; i++) sums[i] = sum_of_terms(queries[i].values, values);
}
#else
struct Query {
    const Quad* quads;

    INLINE void open(const Quad* row) { quads = row; }
};

INLINE void measure(real (&sums)[QUERIES], const Query (&queries)[QUERIES], const Quad* point, u32 quads) {
    real parts[QUERIES][PARTS] = {};
#pragma unroll 1
    for (u64 offset = 0; offset < u64(quads) * WARP; offset += PARTS / QUAD * WARP) {
        real a[PARTS], b[PARTS];
        load(b, point + offset);
#pragma unroll
        for (u32 i = 0; i < QUERIES; i++) {
            load(a, queries[i].quads + offset);
#pragma unroll
            for (u32 part = 0; part < PARTS; part++) parts[i][part] = add_term(parts[i][part], a[part], b[part]);
        }
    }
#pragma unroll
    for (u32 i = 0; i < QUERIES; i++) sums[i] = joined(parts[i]);
}
#endif

// Runs tasks [first_task, end_task). No list is longer than `lists.k`, which is from 1 to SLOTS * WARP.
KERNEL scan_batches(PackedRows query_rows, PackedRows points, Scanned scanned, Lists lists, u32 first_task, u32 end_task) {
    __shared__ Candidate queues[MAX_WARPS][QUERIES][QUEUE];
    // The shuffle shows the compiler that the warp branches as one.
    const u32 task = from_lane(first_task + u32(thread_index() / WARP), 0);
    if (task >= end_task) return;
    const u32 batch = scanned.batch_of(task);
    const BatchStart begin = scanned.start(batch), end = scanned.start(batch + 1);
    const u32 first_query = begin.query + (task - begin.task) * scanned.width;
    const u32 query_count = min(scanned.width, end.query - first_query);

    // Spare queries repeat the last, with a bound that nothing beats.
    Query queries[QUERIES];
    Kind kinds[QUERIES];
    Best best[QUERIES];
#pragma unroll
    for (u32 i = 0; i < QUERIES; i++) {
        const u32 query = first_query + min(i, query_count - 1);
        queries[i].open(query_rows.row(query));
        kinds[i] = query_rows.kind(query);
        best[i].open(i < query_count ? lists.empty() : rank_of(-infinity(), 0), queues[warp_index()][i]);
    }
    const auto counts_for = [&](u32 i) {
        const u32 own_row = scanned.skips_self ? first_query + i : NONE, end_row = end.point;
        // At a safe scale, a distance is finite exactly if both rows are.
        return [=](Candidate candidate) { return candidate.row < end_row && candidate.row != own_row && isfinite(candidate.distance); };
    };

    // Rows often come in spatial order, in which each would beat the last. So the steps start where the queries lie in
    // their own batch, and go on by the golden ratio. An odd stride meets every step.
    const u32 steps = (end.point - begin.point + WARP - 1) / WARP;
    const u32 stride = __umulhi(steps, 0x9e3779b9) | 1, mask = steps > 1 ? NONE >> __clz(steps - 1) : 0;
    u32 step = steps > 0 ? (first_query - begin.query) / WARP % steps : 0;
    const u32 first_row = begin.point + lane_index();
    const Quad* first_point = points.row(first_row);
    for (u32 taken = 0; taken < steps; taken++) {
        // Spare lanes measure the rows after the batch, which do not count.
        const u32 row = first_row + step * WARP;
        real sums[QUERIES];
        measure(sums, queries, first_point + u64(step * WARP) * row_quads(points), row_quads(points));
#pragma unroll
        for (u32 i = 0; i < QUERIES; i++) {
            const real distance = distance_from(sums[i], kinds[i], points.kind(min(row, end.point - 1)));
            best[i].offer({distance, row}, lists.k, counts_for(i));
        }
        do step = (step + stride) & mask;
        while (step >= steps);
    }

#pragma unroll
    for (u32 i = 0; i < QUERIES; i++) {
        if (i >= query_count) break;
        best[i].serve(lists.k, counts_for(i));
        const u32 query = first_query + i, length = lists.length(query);
#pragma unroll
        for (u32 slot = 0; slot < SLOTS; slot++) {
            const u32 entry = slot * WARP + lane_index();
            const Rank rank = best[i].slots[slot];
            if (entry < length) lists.write(lists.start(query) + entry, query, rank.row(), reported(rank.distance()));
        }
    }
}
