// One step of the force-directed layout, with the forces of src/compute/layout/cpu.rs and Barnes-Hut repulsion.
// The host defines DIM, KEY_BITS, LEAF, FAN and TEAM.
//
// Bodies are sorted along a Hilbert curve, so that runs of them make the cells of a Barnes-Hut tree with no pointers.
// A warp's 32 bodies lie close together and walk it as one.
#include "cuda/hilbert.cuh"
#include "cuda/timebox.cuh"

struct alignas(16) Body {
    float x[3], mass;
};

struct alignas(16) Motion {
    float velocity[3], speed;
};

// A sum of forces, and how steeply it changes with the node's position.
struct alignas(16) Force {
    float x[3], stiffness;
};

struct alignas(8) Spring {
    u32 far;
    float strength;
};

// Sums over a connected part.
struct Moments {
    double mass, moment[3], inertia;
};

// Floats that are not negative order as their bits do, which lets atomics take their maximum.
struct Sizes {
    double variance;
    u32 extent_bits, longest_move_bits;
};

struct Constants {
    double total_mass, room, spacing, momentum, far, coincident, max_crowding;
};

INLINE float dot(const float (&a)[3], const float (&b)[3]) { return fma(a[0], b[0], fma(a[1], b[1], a[2] * b[2])); }

INLINE float separation(const Body& a, const Body& b, float (&offset)[3]) {
#pragma unroll
    for (u32 axis = 0; axis < 3; axis++) offset[axis] = a.x[axis] - b.x[axis];
    return dot(offset, offset);
}

INLINE void keep_highest(u32* bits, float value) {
    const u32 highest = warp_max(__float_as_uint(value));
    if (lane_index() == 0) atomicMax(bits, highest);
}

// `members` lists the nodes part by part, so most warps hold one part and add up before they touch memory.
KERNEL measure_parts(const Body* bodies, const u32* members, const u32* parts, u32 count, Moments* moments, Sizes* sizes) {
    const u32 place = min(thread_index(), u64(count - 1)), part = parts[place];
    const Body body = bodies[members[place]];
    const double mass = thread_index() < count ? body.mass : 0, x = body.x[0], y = body.x[1], z = body.x[2];
    const double terms[] = {mass, mass * x, mass * y, mass * z, mass * (x * x + y * y + z * z)};
    const bool is_one_part = warp_min(part) == warp_max(part);
#pragma unroll
    for (u32 i = 0; i < 5; i++) {
        const double sum = is_one_part ? warp_sum(terms[i]) : terms[i];
        if (!is_one_part || lane_index() == 0) atomicAdd(reinterpret_cast<double*>(&moments[part]) + i, sum);
    }
    keep_highest(&sizes->extent_bits, fmax(fmax(fabs(x), fabs(y)), fabs(z)));
}

KERNEL add_variances(const Moments* moments, u32 parts, Sizes* sizes) {
    double variance = 0;
    if (thread_index() < parts) {
        const Moments part = moments[thread_index()];
        variance = part.inertia / part.mass;
        for (const double moment : part.moment) variance -= moment * moment / (part.mass * part.mass);
    }
    variance = warp_sum(fmax(variance, 0.0));
    if (lane_index() == 0) atomicAdd(&sizes->variance, variance);
}

KERNEL key_bodies(const Body* bodies, u32 count, const Sizes* sizes, u64* keys, u32* nodes) {
    const u64 node = thread_index();
    if (node >= count) return;
    constexpr u32 BITS = KEY_BITS / DIM;
    u32 cell[DIM];
    for (u32 axis = 0; axis < DIM; axis++) {
        const float share = fmax(0.5f + 0.5f * bodies[node].x[axis] / __uint_as_float(sizes->extent_bits), 0.0f);
        cell[axis] = min(u32(share * (1 << BITS)), (1u << BITS) - 1);
    }
    keys[node] = hilbert_key(cell, BITS);
    nodes[node] = node;
}

// The tree's levels lie end to end. Level 0 is the bodies themselves, with a radius of 0.
struct CellTree {
    Body* cells;
    float* radii;
    const u32* level_starts;
    u64 levels;
};

KERNEL gather_bodies(const Body* bodies, const u32* nodes, u32 count, CellTree tree) {
    if (thread_index() < count) tree.cells[thread_index()] = bodies[nodes[thread_index()]], tree.radii[thread_index()] = 0;
}

KERNEL join_cells(CellTree tree, u32 level) {
    const u32 fan = level == 1 ? LEAF : FAN, below = tree.level_starts[level - 1], start = tree.level_starts[level];
    const u64 first = below + thread_index() * fan, end = min(first + fan, u64(start));
    if (first >= start) return;
    Body whole{};
    for (u32 child = first; child < end; child++) {
        const Body part = tree.cells[child];
        whole.mass += part.mass;
        for (u32 axis = 0; axis < 3; axis++) whole.x[axis] += (part.x[axis] - whole.x[axis]) * (part.mass / whole.mass);
    }
    float radius = 0, offset[3];
    for (u32 child = first; child < end; child++) radius = fmax(radius, sqrt(separation(whole, tree.cells[child], offset)) + tree.radii[child]);
    tree.cells[start + thread_index()] = whole;
    tree.radii[start + thread_index()] = radius;
}

// A team of lanes for each node, so that a hub does not hold up the step.
KERNEL pull_springs(const Body* bodies, const u64* offsets, const Spring* springs, u32 count, Force* forces) {
    const u32 node = min(thread_index() / TEAM, u64(count - 1));
    const Body own = bodies[node];
    float sums[4] = {};
#pragma unroll 4
    for (u64 i = offsets[node] + threadIdx.x % TEAM; i < offsets[node + 1]; i += TEAM) {
        const Spring spring = springs[i];
        const Body far = bodies[spring.far];
        for (u32 axis = 0; axis < 3; axis++) sums[axis] = fma(far.x[axis] - own.x[axis], spring.strength, sums[axis]);
        sums[3] += spring.strength;
    }
    for (float& sum : sums) {
        for (u32 stride = TEAM / 2; stride > 0; stride /= 2) sum += __shfl_xor_sync(ALL_LANES, sum, stride);
    }
    if (thread_index() == u64(node) * TEAM) forces[node] = {{sums[0], sums[1], sums[2]}, sums[3]};
}

// What all bodies do to a unit mass at `own`.
INLINE Force repulsion(const CellTree& tree, const Body& own, float spacing, const Constants& constants) {
    const float far = constants.far, coincident = constants.coincident, max_crowding = constants.max_crowding;
    Force push{};
    const auto add = [&](const Body& body) {
        float offset[3];
        const float squared = separation(own, body, offset);
        const float nearness = squared > coincident ? __fdividef(1, squared) : 0, closeness = spacing * spacing * nearness;
        const float crowding = fmin(closeness * closeness, max_crowding), strength = body.mass * nearness;
        for (u32 axis = 0; axis < 3; axis++) push.x[axis] = fma(offset[axis], fma(strength, crowding, strength), push.x[axis]);
        push.stiffness = fma(5 * strength, crowding, push.stiffness);
    };
    const u32 top = tree.levels - 1, bodies = tree.level_starts[1];
    for (u32 level = top, index = 0; level < top || index == 0;) {
        const u32 cell = tree.level_starts[level] + index;
        if (cell < tree.level_starts[level + 1]) {
            const Body whole = tree.cells[cell];
            const float reach = far * tree.radii[cell];
            float offset[3];
            if (!ballot(separation(own, whole, offset) < reach * reach)) {
                add(whole);
            } else if (level == 1) {
                for (u32 body = index * LEAF; body < min((index + 1) * LEAF, bodies); body++) add(tree.cells[body]);
            } else {
                level--, index *= FAN;
                continue;
            }
        }
        for (index++; index % FAN == 0 && level < top; index /= FAN) level++;
    }
    return push;
}

// `limit` and the longest move are shares of the layout's radius.
KERNEL move_bodies(Timebox timebox, CellTree tree, const u32* nodes, const Force* pulls, u32 count, Constants constants,
                   double limit, Sizes* sizes, Motion* motions, Body* bodies) {
    const u64 first = u64(timebox.take()) * WARP;
    if (first >= count) return;
    const u32 place = min(first + lane_index(), u64(count - 1)), node = nodes[place];
    const float radius = sqrt(constants.room * sizes->variance + constants.total_mass);
    const float gravity = float(constants.total_mass) / (radius * radius);
    Body own = tree.cells[place];
    const Force push = repulsion(tree, own, float(constants.spacing) * radius / sqrt(float(count)), constants);
    float move = 0;
    if (first + lane_index() < count) {
        const Force pull = pulls[node];
        const float stiffness = (push.stiffness + gravity) * own.mass + pull.stiffness;
        float balance[3];
        for (u32 axis = 0; axis < 3; axis++) balance[axis] = ((push.x[axis] - own.x[axis] * gravity) * own.mass + pull.x[axis]) / stiffness;
        Motion motion = motions[node];
        const bool overshot = dot(balance, motion.velocity) < 0;
        motion.speed = overshot ? fmax(motion.speed * 0.7f, 0.01f) : fmin(motion.speed * 1.1f, 1.0f);
        const float kept = float(constants.momentum) * (overshot ? 0.5f : 1);
        for (u32 axis = 0; axis < 3; axis++) motion.velocity[axis] = motion.velocity[axis] * kept + balance[axis] * motion.speed;
        const float wanted = sqrt(dot(motion.velocity, motion.velocity));
        move = fmin(wanted, float(limit) * radius);
        for (u32 axis = 0; axis < 3; axis++) own.x[axis] += motion.velocity[axis] *= move < wanted ? move / wanted : 1;
        motions[node] = motion, bodies[node] = own;
    }
    keep_highest(&sizes->longest_move_bits, move / radius);
}
