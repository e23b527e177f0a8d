// As `nearest_rows` in src/tools/support/nearest.rs.
#include "search/tree/reduce.cuh"

INLINE void reduce(const List& list, double* results) { results[0] = list.length > 0 ? list.indices[0] : NONE; }
