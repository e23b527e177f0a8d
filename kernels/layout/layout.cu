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

struct Constants {
    double load;
    float spacing, elastic_limit, limit, momentum, far, coincident, max_crowding, least_work;
};

// Keys cover this far from the origin, and the layout's radius is about 1.
constexpr float EXTENT = 2;
// The springs' work is summed in integers, whose order does not matter, so a seed gives one layout.
constexpr float WORK_UNITS = 1 << 26;

INLINE float dot(const float (&a)[3], const float (&b)[3]) { return fma(a[0], b[0], fma(a[1], b[1], a[2] * b[2])); }

INLINE float separation(const Body& a, const Body& b, float (&offset)[3]) {
#pragma unroll
    for (u32 axis = 0; axis < 3; axis++) offset[axis] = a.x[axis] - b.x[axis];
    return dot(offset, offset);
}

KERNEL key_bodies(const Body* bodies, u32 count, u64* keys, u32* nodes) {
    const u64 node = thread_index();
    if (node >= count) return;
    constexpr u32 BITS = KEY_BITS / DIM;
    u32 cell[DIM];
    for (u32 axis = 0; axis < DIM; axis++) {
        const float share = fmax(0.5f + 0.5f * bodies[node].x[axis] / EXTENT, 0.0f);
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

// A team of lanes for each node, so that a hub does not hold up the step. `work` gets the springs' forces times their
// lengths.
KERNEL pull_springs(const Body* bodies, const u64* offsets, const Spring* springs, u32 count, Constants constants,
                    Force* forces, u64* work) {
    const u64 node = thread_index() / TEAM;
    float sums[4] = {}, own_work = 0;
    if (node < count) {
        const Body own = bodies[node];
        const float limit_squared = constants.elastic_limit * constants.elastic_limit;
#pragma unroll 4
        for (u64 i = offsets[node] + threadIdx.x % TEAM; i < offsets[node + 1]; i += TEAM) {
            const Spring spring = springs[i];
            const Body far = bodies[spring.far];
            float offset[3];
            const float squared = separation(far, own, offset);
            const float stiffness = spring.strength * rsqrtf(squared + limit_squared);
            for (u32 axis = 0; axis < 3; axis++) sums[axis] = fma(offset[axis], stiffness, sums[axis]);
            sums[3] += stiffness;
            own_work = fma(squared, stiffness, own_work);
        }
    }
    for (float& sum : sums) {
        for (u32 stride = TEAM / 2; stride > 0; stride /= 2) sum += __shfl_xor_sync(ALL_LANES, sum, stride);
    }
    if (node < count && threadIdx.x % TEAM == 0) forces[node] = {{sums[0], sums[1], sums[2]}, sums[3]};
    float block_work;
    block_prefix(own_work, block_work);
    if (threadIdx.x == 0) atomicAdd(work, u64(block_work * WORK_UNITS));
}

// What all bodies do to a unit mass at `own`.
INLINE Force repulsion(const CellTree& tree, const Body& own, const Constants& constants) {
    const float spacing = constants.spacing, far = constants.far;
    const float coincident = constants.coincident, max_crowding = constants.max_crowding;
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

KERNEL move_bodies(Timebox timebox, CellTree tree, const u32* nodes, const Force* pulls, u32 count, Constants constants,
                   const u64* work, Motion* motions, Body* bodies) {
    const u64 first = u64(timebox.take()) * WARP;
    if (first >= count) return;
    const u32 place = min(first + lane_index(), u64(count - 1)), node = nodes[place];
    Body own = tree.cells[place];
    const Force push = repulsion(tree, own, constants);
    if (first + lane_index() >= count) return;

    const Force pull = pulls[node];
    const float tension = float(constants.load) / fmax(*work / WORK_UNITS, constants.least_work);
    const float stiffness = (push.stiffness + 1) * own.mass + pull.stiffness * tension;
    float balance[3];
    for (u32 axis = 0; axis < 3; axis++) balance[axis] = ((push.x[axis] - own.x[axis]) * own.mass + pull.x[axis] * tension) / stiffness;
    Motion motion = motions[node];
    const bool overshot = dot(balance, motion.velocity) < 0;
    motion.speed = overshot ? fmax(motion.speed * 0.7f, 0.01f) : fmin(motion.speed * 1.1f, 1.0f);
    const float kept = constants.momentum * (overshot ? 0.5f : 1);
    for (u32 axis = 0; axis < 3; axis++) motion.velocity[axis] = motion.velocity[axis] * kept + balance[axis] * motion.speed;
    const float wanted = sqrt(dot(motion.velocity, motion.velocity));
    const float allowed = wanted > constants.limit ? constants.limit / wanted : 1;
    for (u32 axis = 0; axis < 3; axis++) {
        motion.velocity[axis] *= allowed;
        own.x[axis] += motion.velocity[axis];
    }
    motions[node] = motion;
    bodies[node] = own;
}
