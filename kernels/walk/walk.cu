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

INLINE void store(Entry* entry, u32 value) { __stcs(entry, value == NONE ? Entry(-1) : Entry(value)); }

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

// Walks gather this many steps in shared memory, so that a warp writes whole stretches of each row.
constexpr u32 STRETCH = 16;

// A warp's stretches, by lane.
struct Stretches {
    u32 nodes[WARP][STRETCH + 1];
    u32 arcs[EDGES ? WARP : 1][STRETCH + 1];
};

// One lane's walk.
struct Walker {
    const Graph& graph;
    const Walks& walks;
    Stretches& stretches;
    Pause* pauses;
    u32* paused;
    u32 walk, position;
    u64 key;
    Step step;
    Draws draws;

    INLINE void start(u32 row) {
        walk = row, position = 0, key = walks.key(row);
        step = {NONE, row < walks.count ? walks.starts[(walks.first + row) % walks.start_count] : NONE};
    }

    // Readies the next step. If there is none to take, `arc` says why.
    INLINE bool begin(Deadline deadline, u32& arc) {
        arc = NONE;
        if (step.node == NONE || position >= walks.length) return false;
        step.back = step.row;
        step.row = row_of(graph, step.node);
        draws = Draws::of_step(key, position);
        if (PAUSES && (position + 1) % PATIENCE == 0 && deadline.has_passed()) arc = PAUSED;
        return arc != PAUSED && step.row.degree > 0;
    }

    INLINE u32 recorded_node() const { return TENSORS && step.node == NONE ? step.previous : step.node; }

    INLINE void record(u32 arc, u32 target) {
        if (PAUSES && arc == PAUSED) pauses[atomicAdd(paused, 1u)] = {walk, position}, arc = NONE;
        stretches.nodes[lane_index()][position % STRETCH] = recorded_node();
        if (EDGES) stretches.arcs[lane_index()][position % STRETCH] = walks.recorded(arc);
        if (!TENSORS || step.node != NONE) step.previous = step.node;
        step.node = target;
        position++;
    }

    INLINE void write(u32 row, u32 column, u32 node, u32 arc) const {
        store(walks.nodes + row * (walks.length + 1ull) + column, node);
        if (EDGES && column < walks.length) store(walks.edges + u64(row) * walks.length + column, arc);
    }

    INLINE void write_from(u32 lane, u32 row, u32 column) const {
        write(row, column, stretches.nodes[lane][column % STRETCH], EDGES ? stretches.arcs[lane][column % STRETCH] : NONE);
    }
};

#if BIASED
// The rows that a warp has taken and not yet started.
struct Supply {
    u32 next, end;

    INLINE Supply(u32 task, u32 count) : next(min(u64(task) * WARP, u64(count))), end(min(u64(next) + WARP, u64(count))) {}

    INLINE bool is_empty() const { return next == end; }

    // Gives one to each lane that `wants` it, while they last, and NONE to the others. All lanes must call it.
    INLINE u32 deal(bool wants) {
        const u32 wanting = ballot(wants), left = end - next, rank = __popc(wanting & lanes_below());
        const u32 row = wants && rank < left ? next + rank : NONE;
        next += min(u32(__popc(wanting)), left);
        return row;
    }
};

// Writes the stretch of each lane in `full`, and the rest of its row if its walk has ended.
INLINE void write_stretches(const Walker& walker, u32 full) {
    __syncwarp();
    while (full) {
        const u32 lane = pop_bit(full), row = from_lane(walker.walk, lane), end = from_lane(walker.position, lane);
        const u32 column = (end - 1) / STRETCH * STRETCH + lane_index();
        if (column < end) walker.write_from(lane, row, column);
        if (from_lane(walker.step.node, lane) != NONE) continue;
        const u32 filler = from_lane(walker.recorded_node(), lane);
        for (u64 rest = end + lane_index(); rest <= walker.walks.length; rest += WARP) walker.write(row, rest, filler, NONE);
    }
    __syncwarp();
}

// A round is one attempt. Lanes go at their own pace, and take a new walk when theirs ends. If they kept in step, each
// step would take as long as its unluckiest lane.
INLINE void take_walks(Timebox timebox, const Bias& bias, Walker walker) {
    const Graph& graph = walker.graph;
    const Step& step = walker.step;
    Supply supply(timebox.take(), walker.walks.count);
    Deadline deadline = timebox.from_now();
    bool is_walking = false, has_more = !supply.is_empty();
    for (u32 tried = 0;;) {
        while (has_more && ballot(!is_walking)) {
            if (supply.is_empty()) supply = Supply(timebox.take_another(), walker.walks.count), deadline = timebox.from_now();
            has_more = !supply.is_empty();
            const u32 row = supply.deal(!is_walking);
            if (row != NONE) walker.start(row), is_walking = true;
        }
        const bool is_stuck = tried > 0 && tried >= min(u64(SERIAL_ATTEMPTS), most_attempts(bias, step));
        const bool is_trying = is_walking && !is_stuck;
        const u32 stuck = ballot(is_stuck), trying = ballot(is_trying);
        if ((stuck | trying) == 0) return;
        Move move = miss();
        // Stuck lanes wait for some company, since the others stand idle while they finish.
        if (8 * __popc(stuck) >= __popc(trying)) {
            move = finish_steps(graph, bias, step, walker.draws, is_stuck, deadline);
        } else {
            // The lanes meet before each load from memory, so that the warp waits for it only once.
            Dart dart{miss()};
            if (is_trying && tried == 0) dart.move.is_made = !walker.begin(deadline, dart.move.arc);
            __syncwarp();
            if (is_trying && !dart.move.is_made) {
                dart = throw_dart(graph, bias, step, walker.draws, tried++, walker.position > 0 && step.row.degree > 1);
            }
            __syncwarp();
            move = follow_dart(graph, bias, step, dart);
        }
        if (move.is_made) walker.record(move.arc, move.target), tried = 0, is_walking = step.node != NONE;
        const u32 full = ballot(move.is_made && (!is_walking || walker.position % STRETCH == 0));
        if (full) write_stretches(walker, full);
    }
}
#else
// Every step costs the same, so the lanes keep in step.
INLINE void take_walks(Timebox timebox, const Bias&, Walker walker) {
    const u32 count = walker.walks.count, length = walker.walks.length;
    const u64 first_row = u64(timebox.take()) * WARP;
    if (first_row >= count) return;
    const u32 rows = min(u64(WARP), count - first_row);
    const Deadline deadline = PAUSES ? timebox.from_now() : Deadline{};
    walker.start(first_row + lane_index());
    for (u32 first = 0; first <= length; first += STRETCH) {
        const u32 end = first + min(STRETCH, length + 1 - first), column = first + lane_index() % STRETCH;
        while (walker.position < end) {
            u32 arc, coin;
            if (walker.begin(deadline, arc)) arc = propose(walker.graph, walker.step.row, walker.draws, coin);
            walker.record(arc, along(walker.graph, arc).target);
        }
        __syncwarp();
        for (u32 lane = lane_index() / STRETCH; lane < rows && column < end; lane += WARP / STRETCH) {
            walker.write_from(lane, first_row + lane, column);
        }
        __syncwarp();
    }
}
#endif

// Nine blocks leave a thread 56 registers, which the usual step fits in. Turing has no room for so many blocks.
#if BIASED && __CUDA_ARCH__ >= 800
#define WALK_BOUNDS __launch_bounds__(THREADS, 9)
#else
#define WALK_BOUNDS __launch_bounds__(THREADS)
#endif

// With PAUSES, `pauses` has room for every walk, and `paused` counts them.
KERNEL WALK_BOUNDS walk(Timebox timebox, Graph graph, Bias bias, Walks walks, Pause* pauses, u32* paused) {
    __shared__ Stretches stretches[THREADS / WARP];
    take_walks(timebox, bias, {graph, walks, stretches[warp_index()], pauses, paused});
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
