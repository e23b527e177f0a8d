// A graph's rows: searches in them, and the masses of their arcs as in src/compute/walk/masses.rs.
#pragma once
#include "cuda/common.cuh"

// One column of Walker's alias method: a coin below `threshold` keeps the column's arc, and any other takes `arc`.
struct Alias {
    u32 threshold, arc;  // The arc is NONE if all of the node's weights are 0.
};

struct Graph {
    const u32* offsets;
    const u32* targets;
    const Alias* aliases;    // By arc, if WEIGHTED.
    const double* shares;    // By arc, if WEIGHTED: its part of its node's weight.
    const double* sums;      // If WEIGHTED: those of aligned blocks of shares, by their middles.
    const double* heaviest;  // By node, unless SIMPLE: the largest mass that leads to one target.
    const u32* sets;         // Optional: the targets of each long row again, hashed into twice its length.
};

// A node's arcs, or a range of them.
struct Row {
    u32 first, degree;

    INLINE u32 end() const { return first + degree; }
    INLINE Row after(u32 count) const { return {first + count, degree - count}; }
};

constexpr u64 GOLDEN = 0x9e3779b97f4a7c15;

INLINE Row row_of(const Graph& graph, u32 node) {
    const u32 first = __ldg(graph.offsets + node);
    return {first, __ldg(graph.offsets + node + 1) - first};
}

INLINE u32 target_of(const Graph& graph, u32 arc) { return __ldg(graph.targets + arc); }

INLINE u32 first_arc_to(const Graph& graph, Row row, u32 target) {
    return row.first + partition_point(row.degree, [&](u32 i) { return target_of(graph, row.first + i) < target; });
}

// How many of the row's targets lie below `bound`. It is quick if few do, or all.
INLINE u32 count_below(const Graph& graph, Row row, u32 bound) {
#pragma unroll 1
    for (u32 count = 0; count < NEAR_TARGETS; count++) {
        if (count == row.degree || target_of(graph, row.first + count) >= bound) return count;
    }
    return target_of(graph, row.end() - 1) < bound ? row.degree : first_arc_to(graph, row, bound) - row.first;
}

INLINE Row arcs_to(const Graph& graph, Row row, u32 target) {
    const u32 first = first_arc_to(graph, row, target);
    return {first, count_below(graph, row.after(first - row.first), target + 1)};
}

// The slots to try for a target in a long row's set. They start at an even one, so that two can be read at once.
struct Slots {
    u64 first, end, slot;

    INLINE Slots(Row row, u32 target) : first(2ull * row.first), end(first + 2ull * row.degree) {
        slot = first + 2ull * __umulhi(target * u32(GOLDEN >> 32), row.degree);
    }

    INLINE void advance(u32 count = 1) { slot = slot + count == end ? first : slot + count; }
};

INLINE bool has_arc(const Graph& graph, Row row, u32 target) {
    if (row.degree > SHORT_ROW && graph.sets) {
        for (Slots slots(row, target);; slots.advance(2)) {
            const uint2 held = __ldg(reinterpret_cast<const uint2*>(graph.sets + slots.slot));
            const bool is_found = held.x == target || held.y == target;
            if (is_found || held.y == NONE) return is_found;
        }
    }
    const u32 arc = first_arc_to(graph, row, target);
    return arc < row.end() && target_of(graph, arc) == target;
}

struct Block {
    Row arcs;
    double mass;
};

// The longest block that starts at `first` and has up to `most` arcs, which is at least 1.
INLINE Block block_at(const Graph& graph, u32 first, u32 most) {
    const u32 bits = first | 1u << (31 - __clz(most)), size = bits & (0 - bits);
    if (size < LEAST_BLOCK) return {{first, 1}, graph.shares[first]};
    return {{first, size}, graph.sums[(first + size / 2) / (LEAST_BLOCK / 2)]};
}

INLINE double mass_of(const Graph& graph, Row arcs) {
    if (!WEIGHTED) return arcs.degree;
    double sum = 0;
    while (arcs.degree > 0) {
        const Block block = block_at(graph, arcs.first, arcs.degree);
        sum += block.mass;
        arcs = arcs.after(block.arcs.degree);
    }
    return sum;
}

// The arc that lies `left` along `arcs`, whose mass must be above 0.
INLINE u32 pick(const Graph& graph, Row arcs, double left) {
    while (WEIGHTED && arcs.degree > 1) {
        const u32 most = arcs.degree - 1;
        for (Row rest = arcs; rest.degree > 0;) {
            const Block block = block_at(graph, rest.first, min(rest.degree, most));
            rest = rest.after(block.arcs.degree);
            if (block.mass == 0) continue;
            arcs = block.arcs;
            if (left < block.mass) break;
            left -= block.mass;
        }
    }
    return WEIGHTED ? arcs.first : arcs.first + u32(fmin(left, double(arcs.degree - 1)));
}
