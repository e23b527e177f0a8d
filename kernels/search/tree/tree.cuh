// The search tree as kernels see it: points in curve order, leaves of 32, and levels of boxes with 32 children each.
#pragma once
#include "search/tree/space.cuh"

constexpr u32 LEVEL_BITS = 5;

struct Tree {
    const Point* points;
    const Box* boxes;  // Those of the leaves, then each level above them.
    const u32* level_starts;
    const u64* leaf_keys;
    const u32* batch_starts;
    u64 levels;

    // A node is the parent of the boxes [32 * node, 32 * node + 32) of its level.
    INLINE const Box* level(u32 index) const { return boxes + level_starts[index]; }
    INLINE u32 level_size(u32 index) const { return level_starts[index + 1] - level_starts[index]; }
};

// The first place under a box.
INLINE u64 first_place(u32 level, u32 box) { return u64(box) << LEVEL_BITS * (level + 1); }

// Places [begin, end) in curve order.
struct Span {
    u32 begin, end;

    INLINE bool meets(u32 level, u32 box) const {
        const u32 leaf_shift = LEVEL_BITS * level;
        return begin / WARP >> leaf_shift <= box && box <= (end - 1) / WARP >> leaf_shift;
    }

    INLINE bool holds(u32 level, u32 box) const { return begin <= first_place(level, box) && first_place(level, box + 1) <= end; }

    // Which of a leaf's points lie inside.
    INLINE u32 mask_of(u32 leaf) const {
        const auto before = [&](u32 place) {
            const u32 count = place - min(place, leaf * WARP);
            return count >= WARP ? ALL_LANES : (1u << count) - 1;
        };
        return before(end) & ~before(begin);
    }
};
