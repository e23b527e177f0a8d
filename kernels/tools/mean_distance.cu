// As `mean_distances` in src/tools/support/nearest.rs. A streamed search also takes how far the list reaches.
#include "search/tree/reduce.cuh"

INLINE void reduce(const List& list, double* results) {
    double sum = 0;
    for (u32 entry = 0; entry < list.length; entry++) sum += list.distances[entry];
    results[0] = list.length > 0 ? sum / list.length : no_value();
    results[1] = list.length > 0 ? list.distances[list.length - 1] : 0;
}
