// One step of a walk. The method is described in src/compute/walk/step.rs. That file, attempt.rs and scan.rs
// must draw the same numbers in the same order.
#pragma once
#include "cuda/timebox.cuh"
#include "walk/graph.cuh"

enum Kind { RETURN, COMMON, OUTWARD };

// Heights and excesses are in envelopes.
struct Bias {
    double divisors[3];  // p, 1 and q.
    u64 thresholds[3];   // A 32-bit coin below its kind's threshold accepts an arc.
    double return_height, return_excess;
    u64 lowered_return_threshold;  // This and the next two are for an envelope at 1/q.
    double lowered_return_excess, common_excess;
    u32 lowering_degree;  // Only a longer row may have such an envelope.
    u32 spare_attempts;   // Beyond the length of the shorter row.
};

// In place of an arc, when the time ran out before one was chosen.
constexpr u32 PAUSED = NONE - 1;
// Attempts, scanned stretches or steps between looks at the clock.
constexpr u32 PATIENCE = 64;

struct Draws {
    u64 state;

    static INLINE Draws of_step(u64 walk_key, u32 step) { return Draws{walk_key}.after(u64(step) << 32); }
    INLINE Draws after(u64 count) const { return {state + count * GOLDEN}; }
    INLINE u64 bits() { return mix(state += GOLDEN); }
    INLINE double unit() { return double(bits() >> 11) * (1.0 / (1ull << 53)); }
};

// Having come from `previous`, whose arcs are `back`, the walk stands at `node`, whose arcs are `row`.
struct Step {
    u32 previous, node;
    Row back, row;
};

// The outcome of an attempt. Both numbers are NONE at a dead end. Without EDGES the arc may be another of its row.
struct Move {
    bool is_made;
    u32 arc, target;
};

INLINE Move miss() { return {false, NONE, NONE}; }
INLINE Move along(const Graph& graph, u32 arc) { return {true, arc, arc >= PAUSED ? NONE : target_of(graph, arc)}; }

INLINE u64 most_attempts(const Bias& bias, const Step& step) {
    return u64(min(step.row.degree, step.back.degree)) + bias.spare_attempts;
}

// An arc by weight alone, or NONE if the node's weights are all zero. `coin` is a further 32 random bits.
INLINE u32 propose(const Graph& graph, Row row, Draws& draws, u32& coin, bool by_weight = true) {
    const u64 bits = draws.bits();
    const u32 arc = row.first + __umul64hi(bits, row.degree);
    coin = bits * row.degree >> 32;
    if (!WEIGHTED || !by_weight) return arc;
    const Alias alias = graph.aliases[arc];
    const bool stays = coin < alias.threshold;
    coin = draws.bits() >> 32;
    return stays ? arc : alias.arc;
}

INLINE double envelope_of(const Step& step) { return WEIGHTED ? 1.0 : double(step.row.degree); }

INLINE bool accepts(const Bias& bias, bool is_common, u32 coin) {
    return coin < (is_common ? bias.thresholds[COMMON] : bias.thresholds[OUTWARD]);
}

// An attempt whose envelope covers the arcs before and after those that return. They get their exact area.
INLINE Move attempt_around_return(const Graph& graph, const Bias& bias, const Step& step, Draws& draws) {
    const Row returns = arcs_to(graph, step.row, step.previous);
    const Row before{step.row.first, returns.first - step.row.first}, after{returns.end(), step.row.end() - returns.end()};
    const double before_mass = mass_of(graph, before), after_mass = mass_of(graph, after), return_mass = mass_of(graph, returns);
    const double return_area = return_mass * bias.return_height;
    const double dart = draws.unit() * (before_mass + after_mass + return_area);
    const u32 coin = draws.bits() >> 32;
    const bool is_before = dart < before_mass;
    if (!is_before && dart - before_mass >= after_mass) {
        return return_area > 0 ? along(graph, pick(graph, returns, draws.unit() * return_mass)) : miss();
    }
    const Move move = along(graph, pick(graph, is_before ? before : after, is_before ? dart : dart - before_mass));
    return accepts(bias, has_arc(graph, step.back, move.target), coin) ? move : miss();
}

// Half of an attempt. Wherever a dart lands, it takes a target from one row, and may then have to look for it in the
// other. So the lanes of a warp share both loads.
struct Dart {
    Move move;
    bool needs_search, in_strips;
    u32 coin;     // In the envelope.
    double left;  // In a strip: how far across it.
};

// One dart, after `tried` others. Without `is_biased` it takes the arc that it proposes.
INLINE Dart throw_dart(const Graph& graph, const Bias& bias, const Step& step, Draws& draws, u64 tried, bool is_biased) {
    if (!SIMPLE && tried >= QUICK_ATTEMPTS && bias.return_height < 0.25 && step.row.degree > SHORT_ROW &&
        graph.heaviest[step.node] > 0.75 * envelope_of(step)) {
        return {attempt_around_return(graph, bias, step, draws)};
    }
    bool is_lowered = false, in_return_strip = false, in_strips = false;
    double heaviest = 1;
    const bool may_lower = step.row.degree > bias.lowering_degree;
    if (is_biased && (may_lower || bias.return_excess > 0)) {
        if (!SIMPLE) heaviest = graph.heaviest[step.node];
        const double envelope = envelope_of(step), common_width = step.back.degree * heaviest;
        is_lowered = may_lower && 2 * common_width <= envelope;
        const double return_strip = (is_lowered ? bias.lowered_return_excess : bias.return_excess) * heaviest;
        const double strips = return_strip + (is_lowered ? bias.common_excess * common_width : 0);
        if (strips > 0) {
            const double dart = draws.unit() * (envelope + strips);
            in_return_strip = dart < return_strip, in_strips = dart < strips;
        }
    }

    u32 arc = NONE, target = step.previous, coin = 0;
    if (!in_return_strip) {
        arc = propose(graph, in_strips ? step.back : step.row, draws, coin, !in_strips);
        if (WEIGHTED && arc == NONE) return {along(graph, NONE)};
        target = target_of(graph, arc);
    }
    const bool returns = target == step.previous;
    if (in_strips) {
        const bool is_repeat = !SIMPLE && !in_return_strip && arc > step.back.first && target_of(graph, arc - 1) == target;
        return {{false, arc, target}, in_return_strip || !(returns || is_repeat), true, 0, draws.unit() * heaviest};
    }
    const u64 of_return = is_lowered ? bias.lowered_return_threshold : bias.thresholds[RETURN];
    const bool is_sure = is_lowered || coin < min(bias.thresholds[COMMON], bias.thresholds[OUTWARD]);
    const bool is_accepted = !is_biased || (returns ? coin < of_return : is_sure);
    return {{is_accepted, arc, target}, !is_accepted && !returns, false, coin};
}

INLINE Move follow_dart(const Graph& graph, const Bias& bias, const Step& step, const Dart& dart) {
    if (!dart.needs_search) return dart.move;
    const u32 target = dart.move.target;
    const bool is_found = has_arc(graph, dart.in_strips ? step.row : step.back, target);
    if (!dart.in_strips) return {accepts(bias, is_found, dart.coin), dart.move.arc, target};
    if (!is_found) return miss();
    if (SIMPLE) return {true, EDGES ? first_arc_to(graph, step.row, target) : step.row.first, target};
    const Row arcs = arcs_to(graph, step.row, target);
    return dart.left < mass_of(graph, arcs) ? Move{true, pick(graph, arcs, dart.left), target} : miss();
}

INLINE Move attempt(const Graph& graph, const Bias& bias, const Step& step, Draws& draws, u64 tried, bool is_biased) {
    return follow_dart(graph, bias, step, throw_dart(graph, bias, step, draws, tried, is_biased));
}

// How far an exact scan has come. It starts as zeros.
struct Scan {
    double totals[3], left, left_in_chosen;
    u32 pass, arcs_done, back_done, stretches;
    u32 chosen_first, chosen_count;
};

// The next stretch of the node's arcs that are all of one kind.
INLINE Row next_stretch(const Graph& graph, const Step& step, Scan& scan, Kind& kind) {
    const Row rest = step.row.after(scan.arcs_done);
    const u32 target = target_of(graph, rest.first);
    scan.back_done += count_below(graph, step.back.after(scan.back_done), target);
    const u32 next_common = scan.back_done < step.back.degree ? target_of(graph, step.back.first + scan.back_done) : NONE;
    kind = target == step.previous ? RETURN : target == next_common ? COMMON : OUTWARD;
    const u32 bound = kind != OUTWARD ? target + 1 : target < step.previous ? min(next_common, step.previous) : next_common;
    const u32 count = 1 + count_below(graph, rest.after(1), bound);
    scan.arcs_done += count;
    return {rest.first, count};
}

INLINE u32 scan_exactly(const Graph& graph, const Bias& bias, const Step& step, double unit, Scan& scan, Deadline deadline) {
    double(&totals)[3] = scan.totals;
    Kind kind;
    while (scan.pass == 0 && scan.arcs_done < step.row.degree) {
        const double mass = mass_of(graph, next_stretch(graph, step, scan, kind));
        for (u32 other = 0; other < 3; other++) totals[other] += other == kind ? mass : 0;
        if (++scan.stretches % PATIENCE == 0 && deadline.has_passed()) return PAUSED;
    }
    double least = 1.7976931348623157e308, total = 0, heights[3];
    for (u32 i = 0; i < 3; i++) least = totals[i] > 0 ? fmin(least, bias.divisors[i]) : least;
    for (u32 i = 0; i < 3; i++) heights[i] = least / bias.divisors[i];
    for (u32 i = 0; i < 3; i++) total += totals[i] > 0 ? totals[i] * heights[i] : 0;
    if (scan.pass == 0) scan.pass = 1, scan.arcs_done = scan.back_done = 0, scan.left = unit * total;
    while (scan.arcs_done < step.row.degree && scan.left >= 0) {
        const Row arcs = next_stretch(graph, step, scan, kind);
        const double height = kind == RETURN ? heights[RETURN] : kind == COMMON ? heights[COMMON] : heights[OUTWARD];
        const double weight = mass_of(graph, arcs) * height;
        if (weight > 0) {
            scan.chosen_first = arcs.first, scan.chosen_count = arcs.degree, scan.left_in_chosen = scan.left / height;
            scan.left -= weight;
        }
        if (++scan.stretches % PATIENCE == 0 && deadline.has_passed()) return PAUSED;
    }
    return scan.chosen_count == 0 ? NONE : pick(graph, {scan.chosen_first, scan.chosen_count}, scan.left_in_chosen);
}

// The attempts that follow one lane's serial ones, 32 at a time. All lanes must call it, with that lane's step and draws.
INLINE Move attempt_together(const Graph& graph, const Bias& bias, const Step& step, Draws draws, Deadline deadline) {
    const u64 attempts = most_attempts(bias, step);
    for (u64 first = SERIAL_ATTEMPTS; first < attempts; first += WARP) {
        if (first > SERIAL_ATTEMPTS && ballot(deadline.has_passed())) return along(graph, PAUSED);
        const u64 tried = first + lane_index();
        Draws own = draws.after((tried - SERIAL_ATTEMPTS) * ATTEMPT_DRAWS);
        const Move move = tried < attempts ? attempt(graph, bias, step, own, tried, true) : miss();
        if (const u32 hits = ballot(move.is_made)) {
            const u32 lane = __ffs(hits) - 1;
            return {true, from_lane(move.arc, lane), from_lane(move.target, lane)};
        }
    }
    return miss();
}

// Decides the step of each lane that `is_stuck`, having used up its serial attempts. All lanes must call it.
INLINE Move finish_steps(const Graph& graph, const Bias& bias, const Step& step, Draws draws, bool is_stuck, Deadline deadline) {
    Move move = miss();
    const u64 attempts = most_attempts(bias, step);
    const u64 late_attempts = attempts > SERIAL_ATTEMPTS ? attempts - SERIAL_ATTEMPTS : 0;
    for (u32 waiting = ballot(is_stuck && late_attempts > 0); waiting != 0;) {
        const u32 lane = pop_bit(waiting);
        const auto row_from = [&](Row row) { return Row{from_lane(row.first, lane), from_lane(row.degree, lane)}; };
        const Step shared{from_lane(step.previous, lane), from_lane(step.node, lane), row_from(step.back), row_from(step.row)};
        const Move found = attempt_together(graph, bias, shared, {from_lane(draws.state, lane)}, deadline);
        if (lane_index() == lane) move = found;
    }
    if (!is_stuck || move.is_made) return move;
    Scan scan{};
    return along(graph, scan_exactly(graph, bias, step, draws.after(late_attempts * ATTEMPT_DRAWS).unit(), scan, deadline));
}

// How far a biased step has come. It starts as zeros.
struct PendingStep {
    u64 draws, tried;
    Scan scan;
};

// A whole biased step by one thread, which can stop and go on. `draws` are those at the step's start.
INLINE Move resume_step(const Graph& graph, const Bias& bias, const Step& step, Draws draws, PendingStep& pending,
                        Deadline deadline) {
    if (pending.tried > 0) draws.state = pending.draws;
    while (pending.tried < most_attempts(bias, step)) {
        const Draws before = draws;
        const Move move = attempt(graph, bias, step, draws, pending.tried, step.row.degree > 1);
        if (move.is_made) return move;
        if (pending.tried >= SERIAL_ATTEMPTS) draws = before.after(ATTEMPT_DRAWS);
        pending.draws = draws.state;
        if (++pending.tried % PATIENCE == 0 && deadline.has_passed()) return along(graph, PAUSED);
    }
    return along(graph, scan_exactly(graph, bias, step, draws.unit(), pending.scan, deadline));
}
