// node2vec walks, a thread each. The host defines THREADS, BIASED, WEIGHTED, SIMPLE, EDGES, TENSORS, PAUSES, SHORT_ROW,
// LEAST_BLOCK, NEAR_TARGETS, QUICK_ATTEMPTS, SERIAL_ATTEMPTS and ATTEMPT_DRAWS.
//
// One biased step between hubs can outlast a launch. So a walk that runs out of time is listed and left, and
// `resume_walks`, which can stop and go on within a step, finishes it with the same draws.
#include "walk/step.cuh"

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

// Nine blocks leave a thread 56 registers, which the usual step fits in. Turing has no room for so many blocks.
#if BIASED && __CUDA_ARCH__ >= 800
#define WALK_BOUNDS __launch_bounds__(THREADS, 9)
#else
#define WALK_BOUNDS __launch_bounds__(THREADS)
#endif

// With PAUSES, `pauses` has room for every walk, and `paused` counts them.
KERNEL WALK_BOUNDS walk(Timebox timebox, Graph graph, Bias bias, Walks walks, Pause* pauses, u32* paused) {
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
        Draws draws{};
        // Readies step `i` of the stretch. If there is none to take, `arc` says why.
        const auto begin = [&](u32 i, u32& arc) {
            arc = NONE;
            if (step.node == NONE || i >= step_count) return false;
            step.back = step.row;
            step.row = row_of(graph, step.node);
            draws = Draws::of_step(walk_key, first + i);
            if (PAUSES && (first + i + 1) % PATIENCE == 0 && deadline.has_passed()) arc = PAUSED;
            return arc != PAUSED && step.row.degree > 0;
        };
        const auto record = [&](u32 i, u32 arc, u32 target) {
            if (PAUSES && arc == PAUSED) pauses[atomicAdd(paused, 1u)] = {own, first + i}, arc = NONE;
            node_stretches.values[lane_index()][i] = TENSORS && step.node == NONE ? step.previous : step.node;
            if (EDGES) edge_stretches.values[lane_index()][i] = walks.recorded(arc);
            if (!TENSORS || step.node != NONE) step.previous = step.node;
            step.node = target;
        };
#if BIASED
        // A round is one attempt, and lanes go through the stretch at their own pace. If they kept in step, each step
        // would take as long as its unluckiest lane.
        for (u32 i = 0, tried = 0;;) {
            const bool is_stuck = tried > 0 && tried >= min(u64(SERIAL_ATTEMPTS), most_attempts(bias, step));
            const bool is_trying = i < node_count && !is_stuck;
            const u32 stuck = ballot(is_stuck), trying = ballot(is_trying);
            if ((stuck | trying) == 0) break;
            Move move = miss();
            // Stuck lanes wait for company, since the others stand idle while they finish.
            if (__popc(stuck) >= __popc(trying)) {
                move = finish_steps(graph, bias, step, draws, is_stuck, deadline);
            } else {
                // The lanes meet before each load from memory, so that the warp waits for it only once.
                Dart dart{miss()};
                if (is_trying && tried == 0) dart.move.is_made = !begin(i, dart.move.arc);
                __syncwarp();
                if (is_trying && !dart.move.is_made) {
                    dart = throw_dart(graph, bias, step, draws, tried++, first + i > 0 && step.row.degree > 1);
                }
                __syncwarp();
                move = follow_dart(graph, bias, step, dart);
            }
            if (move.is_made) record(i++, move.arc, move.target), tried = 0;
        }
#else
        for (u32 i = 0; i < node_count; i++) {
            u32 arc, coin;
            if (begin(i, arc)) arc = propose(graph, step.row, draws, coin);
            record(i, arc, along(graph, arc).target);
        }
#endif
        node_stretches.write(walks.nodes + first_row * (length + 1) + first, length + 1, rows, node_count);
        if (EDGES) edge_stretches.write(walks.edges + first_row * length + first, length, rows, step_count);
    }
}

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
        Draws draws = Draws::of_step(walks.key(pause.walk), pause.step);
        Move move = along(graph, NONE);
        u32 coin;
        if (step.row.degree > 0) {
            move = BIASED ? resume_step(graph, bias, step, draws, pending, deadline)
                          : along(graph, propose(graph, step.row, draws, coin));
        }
        if (move.arc == PAUSED) break;
        pending = {};
        if (move.arc == NONE) {
            while (TENSORS && pause.step < walks.length) nodes[++pause.step] = step.node;
            pause.step = walks.length;
            break;
        }
        if (EDGES) walks.edges[u64(pause.walk) * walks.length + pause.step] = walks.recorded(move.arc);
        nodes[++pause.step] = move.target;
        if (deadline.has_passed()) break;
    }
    pauses[own] = pause, pending_steps[own] = pending;
    if (pause.step < walks.length) *unfinished = 1;
}

KERNEL count_visits(const u32* arcs, u64 steps, u64* visits) {
    if (thread_index() < steps && arcs[thread_index()] != NONE) atomicAdd(&visits[arcs[thread_index()]], 1ull);
}
