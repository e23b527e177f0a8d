// Puts points in order along a Hilbert curve, and stacks boxes over them.
//
// Unlike a Morton curve, a Hilbert curve makes no jumps, so any 32 consecutive points form a compact leaf and the
// tree needs no pointers. Where many distinct points share one key, as when an outlier stretches the frame, the
// host keys them again inside their own frame. It defines CROWD, the length of such a run.
#include "cuda/hilbert.cuh"
#include "search/tree/space.cuh"

// A box that atomics can grow. The upper ends are complemented, so that all-ones bytes mean empty.
struct Frame {
    Ordered low[DIM], not_high[DIM];

    INLINE void include(const real (&lows)[DIM], const real (&highs)[DIM]) {
        for (u32 axis = 0; axis < DIM; axis++) {
            atomicMin(&low[axis], to_ordered(lows[axis]));
            atomicMin(&not_high[axis], ~to_ordered(highs[axis]));
        }
    }
};

static_assert(sizeof(Frame) == FRAME_BYTES);

// Rows with a non-finite coordinate, or in a batch that has no points, take no part.
INLINE Point load_point(const real* __restrict__ coordinates, const u32* batches, u32 row) {
    Point point;
    point.row = row;
    bool usable = !batches || batches[row] != NONE, is_zero = COSINE;
#pragma unroll
    for (u32 axis = 0; axis < DIM; axis++) {
        point.x[axis] = coordinates[u64(row) * DIM + axis];
        usable &= fabs(point.x[axis]) < infinity();
        is_zero &= point.x[axis] == 0;
    }
    if (is_zero) point.x[0] = ZERO_ROW_AT;
#pragma unroll
    for (u32 axis = 0; axis < DIM; axis++) point.x[axis] = usable ? point.x[axis] : not_a_number();
    return point;
}

// Cells are cubes. Coordinates are halved so that no difference overflows.
INLINE u64 key_in_frame(const Point& point, const Frame& frame, u32 bits) {
    real low[DIM], extent = 0;
#pragma unroll
    for (u32 axis = 0; axis < DIM; axis++) {
        low[axis] = from_ordered(frame.low[axis]) / 2;
        extent = fmax(extent, from_ordered(~frame.not_high[axis]) / 2 - low[axis]);
    }
    u32 cell[DIM];
#pragma unroll
    for (u32 axis = 0; axis < DIM; axis++) {
        const real share = fmin(fmax((point.x[axis] / 2 - low[axis]) / extent, real(0)), real(1));
        cell[axis] = min(u32(share * real(1u << bits)), (1u << bits) - 1);
    }
    return hilbert_key(cell, bits);
}

KERNEL measure_frame(const real* coordinates, u32 count, Frame* frame) {
    __shared__ Box warp_boxes[WARP];
    Box box;
    for (u32 axis = 0; axis < DIM; axis++) box.low[axis] = infinity(), box.high[axis] = -infinity();
    for (u64 row = thread_index(); row < count; row += thread_count()) {
        const Point point = load_point(coordinates, nullptr, row);
        for (u32 axis = 0; axis < DIM; axis++) {
            box.low[axis] = fmin(box.low[axis], point.x[axis]);
            box.high[axis] = fmax(box.high[axis], point.x[axis]);
        }
    }
    box = warp_union(box.low, box.high, 0, true);
    if (lane_index() == 0) warp_boxes[warp_index()] = box;
    __syncthreads();
    if (warp_index() > 0) return;
    box = warp_boxes[lane_index() % (blockDim.x / WARP)];
    box = warp_union(box.low, box.high, 0, true);
    if (lane_index() == 0) frame->include(box.low, box.high);
}

// A key is the batch and then the place on the curve. `last_key` is kept for rows that take no part.
KERNEL make_keys(const real* coordinates, const u32* batches, u32 count, const Frame* frame, u32 bits, u64 last_key,
                 u64* keys, u32* rows) {
    const u64 row = thread_index();
    if (row >= count) return;
    const Point point = load_point(coordinates, batches, row);
    const u64 batch = batches ? batches[row] : 0;
    const u64 key = batch << (bits * DIM) | key_in_frame(point, *frame, bits);
    keys[row] = point.takes_part() ? min(key, last_key - 1) : last_key;
    rows[row] = row;
}

// Fills `points` to a whole number of leaves.
KERNEL gather_points(const real* coordinates, const u32* batches, const u32* rows, u32 count, Point* points) {
    const u64 place = thread_index();
    if (place / WARP * WARP >= count) return;
    Point point = load_point(coordinates, batches, rows[min(place, u64(count - 1))]);
    if (place >= count) {
        for (u32 axis = 0; axis < DIM; axis++) point.x[axis] = not_a_number();
    }
    points[place] = point;
}

struct OrderFlags {
    u32 has_crowd;  // Of distinct points. Copies of one point need no order but that of their rows.
    u32 has_gaps;   // Rows that take no part, or have an extreme value.
};

KERNEL inspect_order(const u64* keys, const Point* points, u32 count, OrderFlags* flags) {
    const u64 place = thread_index();
    if (place >= count) return;
    const Point point = points[place];
    for (u32 axis = 0; axis < DIM; axis++) {
        if (!point.takes_part() || (!COSINE && is_extreme(point.x[axis]))) flags->has_gaps = 1;
    }
    if (place + CROWD >= count || keys[place] != keys[place + CROWD]) return;
    for (u32 axis = 0; axis < DIM; axis++) {
        if (fabs(point.x[axis] - points[place + 1].x[axis]) > 0) flags->has_crowd = 1;
    }
}

struct Run {
    u32 start;
    bool is_crowd;
};

INLINE Run run_around(const u64* keys, u32 count, u32 place) {
    const u64 key = keys[place];
    u32 reach = 1;
    while (reach <= place && keys[place - reach] == key) reach *= 2;
    const u32 floor = place - min(reach, place);
    const u32 start = floor + partition_point(place - floor, [&](u32 i) { return keys[floor + i] < key; });
    return {start, start + CROWD < count && keys[start + CROWD] == key};
}

// Crowds start more than CROWD apart, so `start / CROWD` gives each a frame of its own.
KERNEL measure_crowds(const u64* keys, const Point* points, u32 count, Frame* frames) {
    const u32 place = min(thread_index(), u64(count - 1));
    const Run run = run_around(keys, count, place);
    const Point point = points[place];
    for (u32 waiting = ballot(run.is_crowd && point.takes_part()); waiting;) {
        const u32 leader = __ffs(waiting) - 1;
        const bool member = run.start == from_lane(run.start, leader);
        const Box box = warp_union(point.x, point.x, 0, member);
        waiting &= ~ballot(member);
        if (lane_index() != leader) continue;
        // Reading first spares a large crowd most of its atomics, which would all queue for one address.
        volatile Frame& frame = frames[run.start / CROWD];
        bool grows = false;
        for (u32 axis = 0; axis < DIM; axis++) {
            grows |= to_ordered(box.low[axis]) < frame.low[axis] || ~to_ordered(box.high[axis]) < frame.not_high[axis];
        }
        if (grows) frames[run.start / CROWD].include(box.low, box.high);
    }
}

// The new keys keep the order of the runs, and order each crowd inside its own frame.
KERNEL refine_keys(const u64* keys, const Point* points, u32 count, const Frame* frames, u32 bits, u64* new_keys,
                   u32* rows) {
    const u64 place = thread_index();
    if (place >= count) return;
    const Run run = run_around(keys, count, place);
    const Point point = points[place];
    const u64 inner = run.is_crowd && point.takes_part() ? key_in_frame(point, frames[run.start / CROWD], bits) : 0;
    new_keys[place] = u64(run.start) << (bits * DIM) | inner;
    rows[place] = point.row;
}

// Each leaf's first key, by which a query finds its place in the tree.
KERNEL sample_keys(const u64* keys, u32 leaves, u64* leaf_keys) {
    if (thread_index() < leaves) leaf_keys[thread_index()] = keys[thread_index() * WARP];
}

// Where each batch starts. The last entry is where the rows that take no part start.
KERNEL find_batch_starts(const u64* keys, u32 count, u32 batch_count, u32 bits, u64 last_key, u32* starts) {
    const u64 batch = thread_index();
    if (batch > batch_count) return;
    const u64 first_key = batch < batch_count ? batch << (bits * DIM) : last_key;
    starts[batch] = partition_point(count, [&](u32 place) { return keys[place] < first_key; });
}

KERNEL box_leaves(const Point* points, u32 leaves, Box* boxes) {
    const u64 leaf = thread_index() / WARP;
    if (leaf >= leaves) return;
    const Point point = points[thread_index()];
    const Box box = warp_union(point.x, point.x, point.row, point.takes_part());
    if (lane_index() == 0) boxes[leaf] = box;
}

KERNEL box_parents(const Box* children, u32 child_count, Box* parents) {
    const u64 parent = thread_index() / WARP;
    if (parent * WARP >= child_count) return;
    const Box child = children[min(thread_index(), u64(child_count - 1))];
    const Box box = warp_union(child.low, child.high, child.lowest_row, true);
    if (lane_index() == 0) parents[parent] = box;
}
