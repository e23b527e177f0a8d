// Numbers the groups that a union-find has made, as src/compute/graph/components.rs does. A row's root is the
// first row of its group, or NONE.
#include "cuda/common.cuh"

// `sizes` starts as zeros, and gets each group's at its root.
KERNEL count_members(const u32* roots, u32 count, u32* sizes) {
    const u32 root = thread_index() < count ? roots[thread_index()] : NONE;
    // One lane adds for its fellows, or a large group's atomics would all queue for one address.
    const u32 fellows = __match_any_sync(ALL_LANES, root);
    if (root != NONE && !(fellows & lanes_below())) atomicAdd(sizes + root, __popc(fellows));
}

// A stable sort by these keys puts the roots of the largest groups first, and the rows that are no root last.
KERNEL key_groups(const u32* sizes, u32 count, u64* keys, u32* rows) {
    const u64 row = thread_index();
    if (row < count) keys[row] = count - sizes[row], rows[row] = row;
}

// `kept` starts as 0, and gets the number of groups that have `min_size` rows.
KERNEL number_groups(const u64* keys, const u32* rows, u32 count, u64 min_size, u32* numbers, u32* sizes, u32* kept) {
    const u64 number = thread_index();
    if (number >= count) return;
    const auto is_kept = [&](u64 place) { return place < count && count - keys[place] >= min_size; };
    numbers[rows[number]] = is_kept(number) ? u32(number) : NONE;
    sizes[number] = count - keys[number];
    if (is_kept(number) && !is_kept(number + 1)) *kept = number + 1;
}

// Replaces each root by its group's number.
KERNEL label_members(const u32* numbers, u32 count, u32* roots) {
    const u64 row = thread_index();
    if (row < count && roots[row] != NONE) roots[row] = numbers[roots[row]];
}
