// Builds a tree over long rows. A few of their columns put them in order, as in order.cu, and the boxes span them all.
#include "search/tree/space.cuh"

// A row as a team of PARTS lanes reads it. The whole warp must make one.
struct Row {
    const real* x;
    bool is_finite, is_zero, is_safe;

    INLINE Row(const real* coordinates, u32 row) : x(coordinates + u64(row) * DIM) {
        bool finite = true, zero = COSINE, safe = true;
        for (u32 axis = lane_index() % PARTS; axis < DIM; axis += PARTS) {
            finite &= fabs(x[axis]) < infinity();
            zero &= x[axis] == 0;
            safe &= COSINE || !is_extreme(x[axis]);
        }
        const u32 team = ((1u << PARTS) - 1) << lane_index() / PARTS * PARTS;
        is_finite = !(ballot(!finite) & team), is_zero = !(ballot(!zero) & team), is_safe = !(ballot(!safe) & team);
    }

    INLINE real value(u32 axis, bool is_first) const { return !is_finite ? not_a_number() : is_zero && is_first ? ZERO_ROW_AT : x[axis]; }
};

// Sparse rows are zero in most of the chosen columns. A little of every other column tells those apart.
constexpr real SKETCH_WEIGHT = 1.0 / 64;

// Writes PARTS of each row's values, and flags a row that has an extreme value in any column.
KERNEL select_columns(const real* coordinates, u32 count, const u32* columns, real* selected, u32* has_gaps) {
    const u64 index = thread_index() / PARTS;
    const u32 part = lane_index() % PARTS;
    const Row row(coordinates, min(index, u64(count - 1)));
    if (index >= count) return;
    real key = row.value(columns[part], part == 0);
    for (u32 axis = part; axis < DIM; axis += PARTS) key = fma(row.x[axis], int(mix(axis + 1)) * real(0x1p-31) * SKETCH_WEIGHT, key);
    selected[thread_index()] = key;
    if (!row.is_safe) *has_gaps = 1;
}

// Fills `points` to a whole number of leaves.
KERNEL gather_wide_points(const real* coordinates, const u32* batches, const u32* rows, u32 count, Point* points) {
    const u64 place = thread_index() / PARTS;
    const u32 index = rows[min(place, u64(count - 1))], part = lane_index() % PARTS;
    const Row row(coordinates, index);
    if (place / WARP * WARP >= count) return;
    const bool takes_part = place < count && (!batches || batches[index] != NONE);
    for (u32 axis = part; axis < DIM; axis += PARTS) points[place].x[axis] = takes_part ? row.value(axis, axis == 0) : not_a_number();
    if (part == 0) points[place].row = index;
}

// One axis of a box, which a thread grows.
struct Interval {
    real low = infinity(), high = -infinity();
    u32 lowest_row = NONE;

    INLINE void include(real from, real to, u32 row) { low = fmin(low, from), high = fmax(high, to), lowest_row = min(lowest_row, row); }

    INLINE void write(Box& box, u32 axis) const {
        box.low[axis] = low, box.high[axis] = high;
        if (axis == 0) box.lowest_row = lowest_row;
    }
};

KERNEL box_wide_leaves(const Point* points, u32 leaves, Box* boxes) {
    const u64 leaf = thread_index() / DIM;
    const u32 axis = thread_index() % DIM;
    if (leaf >= leaves) return;
    Interval interval;
    for (u64 place = leaf * WARP; place < (leaf + 1) * WARP; place++) {
        const real value = points[place].x[axis];
        if (value == value) interval.include(value, value, points[place].row);
    }
    interval.write(boxes[leaf], axis);
}

KERNEL box_wide_parents(const Box* children, u32 child_count, Box* parents) {
    const u64 parent = thread_index() / DIM;
    const u32 axis = thread_index() % DIM;
    if (parent * WARP >= child_count) return;
    Interval interval;
    for (u64 child = parent * WARP; child < min((parent + 1) * WARP, u64(child_count)); child++) {
        interval.include(children[child].low[axis], children[child].high[axis], children[child].lowest_row);
    }
    interval.write(parents[parent], axis);
}
