// node2vec walks, a thread each. The method is described in src/compute/walk/step.rs, which must draw the same
// numbers in the same order. The host defines THREADS, BIASED, WEIGHTED, SIMPLE, EDGES, TENSORS, PAUSES, SHORT_ROW and
// SPARE_ATTEMPTS.
//
// One biased step at a hub can outlast a launch. So a walk that runs out of time is listed and left, and
// `resume_walks`, which can stop and go on within a step, finishes it with the same draws.
#include "cuda/timebox.cuh"

// One column of Walker's alias method: a coin below `threshold` keeps the column's arc, and any other takes `arc`.
struct Alias {
    u32 threshold, arc;  // The arc is NONE if all of the node's weights are 0.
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
    double divisors[3];    // p, 1 and q.
    u64 thresholds[3];     // A 32-bit coin below its kind's threshold accepts an arc.
    double return_excess;  // How far 1/p rises above the envelope, in envelopes.
};

struct Row {
    u32 first, degree;
};

constexpr u64 GOLDEN = 0x9e3779b97f4a7c15;

// In place of an arc, when the time ran out before one was chosen.
constexpr u32 PAUSED = NONE - 1;
// Attempts, scanned arcs or steps between looks at the clock.
constexpr u32 PATIENCE = 64;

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

// How far an exact scan has come, over its two passes. It starts as zeros.
struct Scan {
    double totals[3], left;
    u64 done, chosen;
};

INLINE u32 scan_exactly(const Graph& graph, const Bias& bias, const Step& step, double unit, Scan& scan, Deadline deadline) {
    const u64 degree = step.row.degree;
    while (scan.done < degree) {
        const u32 arc = step.row.first + scan.done++;
        scan.totals[kind_of(graph, step, graph.targets[arc])] += share_of(graph, step.row, arc);
        if (scan.done % PATIENCE == 0 && deadline.has_passed()) return PAUSED;
    }
    const double(&totals)[3] = scan.totals;
    double least = 1.7976931348623157e308, total = 0;
    for (u32 kind = 0; kind < 3; kind++) least = totals[kind] > 0 ? fmin(least, bias.divisors[kind]) : least;
    for (u32 kind = 0; kind < 3; kind++) total += totals[kind] > 0 ? totals[kind] * (least / bias.divisors[kind]) : 0;
    if (scan.done == degree) scan.left = unit * total, scan.chosen = NONE;
    while (scan.done < 2 * degree && scan.left >= 0) {
        const u32 arc = step.row.first + (scan.done++ - degree);
        const double share = share_of(graph, step.row, arc);
        const double weight = share * (least / bias.divisors[kind_of(graph, step, graph.targets[arc])]);
        if (weight > 0) scan.chosen = arc, scan.left -= weight;
        if (scan.done % PATIENCE == 0 && deadline.has_passed()) return PAUSED;
    }
    return scan.chosen;
}

// Apart, so that its registers do not count against the usual step.
__device__ __noinline__ u32 scan_afresh(Graph graph, Bias bias, Step step, double unit, Deadline deadline) {
    Scan scan{};
    return scan_exactly(graph, bias, step, unit, scan, deadline);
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

// Goes on after the attempts already `tried`. If all fail, `scan(unit)` decides.
template <class Exact>
INLINE u32 biased_arc(const Graph& graph, const Bias& bias, const Step& step, Draws& draws, u64& tried, Deadline deadline,
                      Exact scan) {
    const u64 sure = min(bias.thresholds[COMMON], bias.thresholds[OUTWARD]);
    const double heaviest = bias.return_excess <= 0 ? 0 : SIMPLE ? 1.0 / step.row.degree : graph.heaviest[step.node];
    const double excess = bias.return_excess * heaviest;
    for (const u64 before = tried; tried < u64(step.row.degree) + SPARE_ATTEMPTS; tried++) {
        if (tried % PATIENCE == 0 && tried > before && deadline.has_passed()) return PAUSED;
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
    // From a copy, so that a scan that pauses draws the same number again.
    return scan(Draws(draws).unit());
}

// TENSORS walks are as tensor libraries have them: after a dead end the last node repeats, and its arc is -1.
#if TENSORS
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

// The `count` walks from number `first`, and their rows.
struct Walks {
    const u32* starts;
    u64 start_count, seed_key, first;
    u32 count, length;
    Entry *nodes, *edges;
    const u32* arc_numbers;  // Optional: TENSORS walks record these in place of the arcs.

    INLINE u64 key(u64 walk) const { return mix(seed_key + (first + walk) * GOLDEN); }
    INLINE u32 recorded(u32 arc) const { return TENSORS && arc_numbers && arc != NONE ? arc_numbers[arc] : arc; }
};

// A walk's row, and the step that it has yet to take. From there on the row is written as after a dead end.
struct Pause {
    u32 walk, step;
};

// With PAUSES, `pauses` has room for every walk, and `paused` counts them.
KERNEL __launch_bounds__(THREADS) walk(Timebox timebox, Graph graph, Bias bias, Walks walks, Pause* pauses, u32* paused) {
    __shared__ Stretches stretches[1 + EDGES][THREADS / WARP];
    Stretches &node_stretches = stretches[0][warp_index()], &edge_stretches = stretches[EDGES][warp_index()];
    const u64 first_row = u64(timebox.take()) * WARP;
    if (first_row >= walks.count) return;
    const u32 rows = min(u64(WARP), walks.count - first_row), length = walks.length;
    const u32 own = first_row + lane_index();
    const u64 walk_key = walks.key(own);
    const Deadline deadline = PAUSES ? timebox.from_now() : Deadline{};
    Step step{NONE, lane_index() < rows ? walks.starts[(walks.first + own) % walks.start_count] : NONE};

    for (u32 first = 0; first <= length; first += STRETCH) {
        const u32 node_count = min(STRETCH, length + 1 - first), step_count = min(STRETCH, length - first);
        for (u32 i = 0; i < node_count; i++) {
            node_stretches.values[lane_index()][i] = TENSORS && step.node == NONE ? step.previous : step.node;
            u32 arc = NONE;
            if (step.node != NONE && i < step_count) {
                step.back = step.row;
                step.row = row_of(graph, step.node);
                Draws draws(walk_key, first + i);
                u32 coin;
                u64 tried = 0;
                const auto scan = [&](double unit) { return scan_afresh(graph, bias, step, unit, deadline); };
                if (PAUSES && (first + i + 1) % PATIENCE == 0 && deadline.has_passed()) {
                    arc = PAUSED;
                } else if (step.row.degree > 0) {
                    arc = BIASED && first + i > 0 ? biased_arc(graph, bias, step, draws, tried, deadline, scan)
                                                  : propose(graph, step.row, draws, coin);
                }
                if (PAUSES && arc == PAUSED) pauses[atomicAdd(paused, 1u)] = {own, first + i}, arc = NONE;
            }
            if (EDGES) edge_stretches.values[lane_index()][i] = walks.recorded(arc);
            if (!TENSORS || step.node != NONE) step.previous = step.node;
            step.node = arc == NONE ? NONE : __ldg(graph.targets + arc);
        }
        node_stretches.write(walks.nodes + first_row * (length + 1) + first, length + 1, rows, node_count);
        if (EDGES) edge_stretches.write(walks.edges + first_row * length + first, length, rows, step_count);
    }
}

// How far a biased step has come. It starts as zeros.
struct PendingStep {
    u64 draws, tried;
    Scan scan;
};

// Takes `count` paused walks further, and sets `unfinished` if any runs out of time again. None stands at its start.
KERNEL __launch_bounds__(THREADS) resume_walks(Timebox timebox, Graph graph, Bias bias, Walks walks, Pause* pauses,
                                               PendingStep* pending_steps, u32 count, u32* unfinished) {
    const u64 own = u64(timebox.take()) * WARP + lane_index();
    if (!PAUSES || own >= count) return;
    const Deadline deadline = timebox.from_now();
    Pause pause = pauses[own];
    PendingStep pending = pending_steps[own];
    Entry* nodes = walks.nodes + u64(pause.walk) * (walks.length + 1);
    while (pause.step < walks.length) {
        Step step{u32(nodes[pause.step - 1]), u32(nodes[pause.step])};
        step.back = row_of(graph, step.previous), step.row = row_of(graph, step.node);
        Draws draws(walks.key(pause.walk), pause.step);
        if (pending.tried > 0) draws.state = pending.draws;
        u32 arc = NONE, coin;
        const auto scan = [&](double unit) { return scan_exactly(graph, bias, step, unit, pending.scan, deadline); };
        if (step.row.degree > 0) {
            arc = BIASED ? biased_arc(graph, bias, step, draws, pending.tried, deadline, scan) : propose(graph, step.row, draws, coin);
        }
        if (arc == PAUSED) {
            pending.draws = draws.state;
            break;
        }
        pending = {};
        if (arc == NONE) {
            while (TENSORS && pause.step < walks.length) nodes[++pause.step] = step.node;
            pause.step = walks.length;
            break;
        }
        if (EDGES) walks.edges[u64(pause.walk) * walks.length + pause.step] = walks.recorded(arc);
        nodes[++pause.step] = graph.targets[arc];
        if (deadline.has_passed()) break;
    }
    pauses[own] = pause, pending_steps[own] = pending;
    if (pause.step < walks.length) *unfinished = 1;
}

KERNEL count_visits(const u32* arcs, u64 steps, u64* visits) {
    if (thread_index() < steps && arcs[thread_index()] != NONE) atomicAdd(&visits[arcs[thread_index()]], 1ull);
}
