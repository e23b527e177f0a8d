// Whether a centre's listed edges lead to exactly its neighbours, as `leads_to` in src/tools/audit/listed.rs. Their
// ends are given in order.
#include "search/tree/reduce.cuh"

INLINE void reduce(const List& list, double* results) {
    const auto is_listed = [&](u32 row) {
        const u32 place = partition_point(list.given_count, [&](u32 place) { return list.given[place] < row; });
        return place < list.given_count && list.given[place] == row;
    };
    bool agrees = list.given_count == list.length + is_listed(list.query.row);
    for (u32 entry = 0; agrees && entry < list.length; entry++) agrees = is_listed(list.indices[entry]);
    results[0] = agrees;
}
