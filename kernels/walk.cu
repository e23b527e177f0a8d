// node2vec walks, a thread each. The method is described in src/compute/walk/step.rs, which must draw the same
// numbers in the same order. The host defines THREADS, BIASED, WEIGHTED, SIMPLE, EDGES, WIDE, SHORT_ROW and
// SPARE_ATTEMPTS.
#include "common.cuh"

struct Alias {
    u32 threshold, arc;
};

struct Graph {
    const u32* offsets;
    const u32* targets;
    const Alias* aliases;    // By arc, if WEIGHTED.
    const double* shares;    // By arc, if WEIGHTED: its part of its node's weight.
    const double* heaviest;  // By node, unless SIMPLE: the largest share that leads to one target.
    const u32* sets;         // Optional: the targets of each long row again, hashed into twice its length.
};

enum Kind { RETURN, COMMON, OUTWARD };

struct Bias {
    double divisors[3];
    u64 thresholds[3];
    double return_excess;
};

struct Row {
    u32 first, degree;
};

constexpr u64 GOLDEN = 0x9e3779b97f4a7c15;

struct Draws {
    u64 state;

    INLINE Draws(u64 walk_key, u32 step) : state(walk_key + (u64(step) << 32) * GOLDEN) {}
    INLINE u64 bits() { return mix(state += GOLDEN); }
    INLINE double unit() { return double(bits() >> 11) * (1.0 / (1ull << 53)); }
};

INLINE Row row_of(const Graph& graph, u32 node) {
    const u32 first = __ldg(graph.offsets + node);
    return {first, __ldg(graph.offsets + node + 1) - first};
}

INLINE u32 first_arc_to(const Graph& graph, Row row, u32 target) {
    return row.first + partition_point(row.degree, [&](u32 i) { return __ldg(graph.targets + row.first + i) < target; });
}

// The slots to try for a target in a long row's set.
struct Slots {
    u64 first, end, slot;

    INLINE Slots(Row row, u32 target) : first(2ull * row.first), end(first + 2ull * row.degree) {
        slot = first + 2ull * __umulhi(target * u32(GOLDEN >> 32), row.degree);
    }

    INLINE void advance() { slot = slot + 1 == end ? first : slot + 1; }
};

// A warp for each node.
KERNEL fill_sets(Graph graph, u32 nodes, u32* sets) {
    if (thread_index() / WARP >= nodes) return;
    const Row row = row_of(graph, thread_index() / WARP);
    for (u32 i = lane_index(); i < row.degree && row.degree > SHORT_ROW; i += WARP) {
        const u32 target = graph.targets[row.first + i];
        for (Slots slots(row, target);; slots.advance()) {
            const u32 held = atomicCAS(&sets[slots.slot], NONE, target);
            if (held == NONE || held == target) break;
        }
    }
}

INLINE bool has_arc(const Graph& graph, Row row, u32 target) {
    if (row.degree > SHORT_ROW && graph.sets) {
        for (Slots slots(row, target);; slots.advance()) {
            const u32 held = __ldg(graph.sets + slots.slot);
            if (held == NONE || held == target) return held == target;
        }
    }
    const u32 arc = first_arc_to(graph, row, target);
    return arc < row.first + row.degree && __ldg(graph.targets + arc) == target;
}

INLINE double share_of(const Graph& graph, Row row, u32 arc) { return WEIGHTED ? graph.shares[arc] : 1.0 / row.degree; }

// An arc by weight alone, or NONE if the node's weights are all zero. `coin` is a further 32 random bits.
INLINE u32 propose(const Graph& graph, Row row, Draws& draws, u32& coin) {
    const u64 bits = draws.bits();
    const u32 arc = row.first + __umul64hi(bits, row.degree);
    coin = bits * row.degree >> 32;
    if (!WEIGHTED) return arc;
    const Alias alias = graph.aliases[arc];
    const bool stays = coin < alias.threshold;
    coin = draws.bits() >> 32;
    return stays ? arc : alias.arc;
}

// Having come from `previous`, whose arcs are `back`, the walk stands at `node`, whose arcs are `row`.
struct Step {
    u32 previous, node;
    Row back, row;
};

INLINE Kind kind_of(const Graph& graph, const Step& step, u32 target) {
    return target == step.previous ? RETURN : has_arc(graph, step.back, target) ? COMMON : OUTWARD;
}

__device__ __noinline__ u32 scan_exactly(Graph graph, Bias bias, Step step, double unit) {
    const u32 end = step.row.first + step.row.degree;
    double totals[3] = {};
    for (u32 arc = step.row.first; arc < end; arc++) {
        totals[kind_of(graph, step, graph.targets[arc])] += share_of(graph, step.row, arc);
    }
    double least = 1.7976931348623157e308, total = 0;
    for (u32 kind = 0; kind < 3; kind++) least = totals[kind] > 0 ? fmin(least, bias.divisors[kind]) : least;
    for (u32 kind = 0; kind < 3; kind++) total += totals[kind] > 0 ? totals[kind] * (least / bias.divisors[kind]) : 0;
    double left = unit * total;
    u32 chosen = NONE;
    for (u32 arc = step.row.first; arc < end && left >= 0; arc++) {
        const double share = share_of(graph, step.row, arc);
        const double weight = share * (least / bias.divisors[kind_of(graph, step, graph.targets[arc])]);
        if (weight > 0) chosen = arc, left -= weight;
    }
    return chosen;
}

// The arc back to the previous node that a dart in the excess hits, or NONE.
INLINE u32 hit_return(const Graph& graph, const Step& step, double heaviest, Draws& draws) {
    double left = draws.unit() * heaviest;
    const u32 end = step.row.first + step.row.degree;
    for (u32 arc = first_arc_to(graph, step.row, step.previous); arc < end && graph.targets[arc] == step.previous; arc++) {
        left -= share_of(graph, step.row, arc);
        if (left < 0) return arc;
    }
    return NONE;
}

INLINE u32 biased_arc(const Graph& graph, const Bias& bias, const Step& step, Draws& draws) {
    const u64 sure = min(bias.thresholds[COMMON], bias.thresholds[OUTWARD]);
    const double heaviest = bias.return_excess <= 0 ? 0 : SIMPLE ? 1.0 / step.row.degree : graph.heaviest[step.node];
    const double excess = bias.return_excess * heaviest;
    for (u64 attempts = u64(step.row.degree) + SPARE_ATTEMPTS; attempts > 0; attempts--) {
        if (excess > 0 && draws.unit() * (1 + excess) < excess) {
            const u32 arc = hit_return(graph, step, heaviest, draws);
            if (arc != NONE) return arc;
            continue;
        }
        u32 coin;
        const u32 arc = propose(graph, step.row, draws, coin);
        if (WEIGHTED && arc == NONE) return NONE;
        const u32 target = __ldg(graph.targets + arc);
        if (target == step.previous) {
            if (coin < bias.thresholds[RETURN]) return arc;
        } else if (coin < sure || coin < (has_arc(graph, step.back, target) ? bias.thresholds[COMMON] : bias.thresholds[OUTWARD])) {
            return arc;
        }
    }
    return scan_exactly(graph, bias, step, draws.unit());
}

// WIDE walks are as tensor libraries have them: after a dead end the last node repeats, and its arc is -1.
#if WIDE
using Entry = i64;
#else
using Entry = u32;
#endif

// Walks gather this many steps in shared memory, so that a warp writes whole stretches of each row.
constexpr u32 STRETCH = 16;

struct Stretches {
    u32 values[WARP][STRETCH + 1];

    // Writes the first `count` values of each of the warp's `rows`, which lie `stride` apart.
    INLINE void write(Entry* first_row, u64 stride, u32 rows, u32 count) const {
        __syncwarp();
        const u32 column = lane_index() % STRETCH;
        for (u32 row = lane_index() / STRETCH; row < rows && column < count; row += WARP / STRETCH) {
            const u32 value = values[row][column];
            __stcs(first_row + row * stride + column, value == NONE ? Entry(-1) : Entry(value));
        }
        __syncwarp();
    }
};

// With `arc_numbers`, WIDE walks record those in place of the arcs.
KERNEL __launch_bounds__(THREADS) walk(Graph graph, Bias bias, const u32* starts, u64 start_count, u64 seed_key,
                                       u64 first_walk, u64 count, u32 length, Entry* nodes, Entry* edges,
                                       const u32* arc_numbers) {
    __shared__ Stretches stretches[1 + EDGES][THREADS / WARP];
    Stretches &node_stretches = stretches[0][warp_index()], &edge_stretches = stretches[EDGES][warp_index()];
    const u64 first_row = thread_index() - lane_index(), number = first_walk + thread_index();
    if (first_row >= count) return;
    const u32 rows = min(u64(WARP), count - first_row);
    const u64 walk_key = mix(seed_key + number * GOLDEN);
    Step step{NONE, lane_index() < rows ? starts[number % start_count] : NONE};

    for (u32 first = 0; first <= length; first += STRETCH) {
        const u32 node_count = min(STRETCH, length + 1 - first), step_count = min(STRETCH, length - first);
        for (u32 i = 0; i < node_count; i++) {
            node_stretches.values[lane_index()][i] = WIDE && step.node == NONE ? step.previous : step.node;
            u32 arc = NONE;
            if (step.node != NONE && i < step_count) {
                step.back = step.row;
                step.row = row_of(graph, step.node);
                Draws draws(walk_key, first + i);
                u32 coin;
                if (step.row.degree > 0) {
                    arc = BIASED && first + i > 0 ? biased_arc(graph, bias, step, draws) : propose(graph, step.row, draws, coin);
                }
            }
            if (EDGES) edge_stretches.values[lane_index()][i] = WIDE && arc_numbers && arc != NONE ? arc_numbers[arc] : arc;
            if (!WIDE || step.node != NONE) step.previous = step.node;
            step.node = arc == NONE ? NONE : __ldg(graph.targets + arc);
        }
        node_stretches.write(nodes + first_row * (length + 1) + first, length + 1, rows, node_count);
        if (EDGES) edge_stretches.write(edges + first_row * length + first, length, rows, step_count);
    }
}

KERNEL count_visits(const u32* arcs, u64 steps, u64* visits) {
    if (thread_index() < steps && arcs[thread_index()] != NONE) atomicAdd(&visits[arcs[thread_index()]], 1ull);
}
