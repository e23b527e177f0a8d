// Reduces the lists of a slice of the queries, a thread each. A file in tools/ includes this and defines `reduce`. The
// host defines MOST_COLUMNS, and by CELL_BYTES and CELL_IS_FLOAT the type that results are stored as.
#pragma once
#include "cuda/cells.cuh"
#include "search/tree/queries.cuh"

#if !CELL_IS_FLOAT
using Cell = u32;
#elif CELL_BYTES == 4
using Cell = float;
#else
using Cell = double;
#endif

struct Reducing {
    const u32* places;                 // By row: where the tree has it.
    const u32 *given_offsets, *given;  // The numbers that each query comes with. Optional.
    Cell* cells;                       // Column after column.
    u32 rows, columns;
};

// One query's neighbours, nearest first. A query that is not finite has none.
struct List {
    const Point& query;
    u32 length;
    const u32* indices;
    const real* distances;
    const u32* given;
    u32 given_count;
    const Point* points;
    const u32* places;

    INLINE const Point& neighbour(u32 entry) const { return points[places[indices[entry]]]; }
};

// Gives a result for each column, by the same arithmetic in the same order as the CPU.
INLINE void reduce(const List& list, double* results);

KERNEL reduce_lists(Tree tree, Queries queries, Lists lists, Reducing reducing) {
    const u64 number = thread_index();
    if (number >= queries.count) return;
    const Point& query = queries.points[number];
    const u32* indices = lists.indices + number * lists.k;
    const u32 length = partition_point(lists.k, [&](u32 entry) { return indices[entry] != NONE; });
    const u32 start = reducing.given ? reducing.given_offsets[query.row] : 0;
    const u32 end = reducing.given ? reducing.given_offsets[query.row + 1] : 0;
    const real* distances = lists.distances + number * lists.k;
    double results[MOST_COLUMNS] = {};
    reduce({query, length, indices, distances, reducing.given + start, end - start, tree.points, reducing.places}, results);
#pragma unroll
    for (u32 column = 0; column < MOST_COLUMNS; column++) {
        if (column < reducing.columns) store(reducing.cells[u64(column) * reducing.rows + query.row], results[column]);
    }
}

KERNEL find_places(Tree tree, u32 count, u32* places) {
    if (thread_index() < count) places[tree.points[thread_index()].row] = thread_index();
}

// A tree's points in the order of their rows.
KERNEL restore_rows(Tree tree, u32 count, real* coordinates) {
    if (thread_index() >= count) return;
    const Point& point = tree.points[thread_index()];
    for (u32 axis = 0; axis < DIM; axis++) coordinates[u64(point.row) * DIM + axis] = point.x[axis];
}
