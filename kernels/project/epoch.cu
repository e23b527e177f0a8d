// One epoch of UMAP, a thread for each row, with the bits of src/compute/project/umap/cpu.rs. The host defines DIM, FULL
// and PUSHES.
#include "cuda/timebox.cuh"
#include "project/powers.cuh"

constexpr float LONGEST_MOVE = 4, PULL_SOFTENING = 1e-12f, PUSH_SOFTENING = 1e-3f;

struct alignas(DIM == 2 ? 8 : 4) Point {
    float x[DIM];
};

struct alignas(8) Tie {
    u32 other, strength;
};

// Closeness is 1 / (1 + a d^2b).
struct Curve {
    float log2_a, b;
};

struct Epoch {
    u64 key;
    u32 number, most_ties, placed;
    float rate;
    Curve curve;
};

INLINE float remoteness(Curve curve, float square) {
    return power_of_two(curve.log2_a + curve.b * logarithm(square + PULL_SOFTENING));
}

// Moves `at` away from `from` by a share of their distance, which depends on its square.
template <class Share> INLINE void shift(Point& at, const Point& from, float rate, Share share_at) {
    float offset[DIM], square = 0;
    for (u32 axis = 0; axis < DIM; axis++) {
        offset[axis] = at.x[axis] - from.x[axis];
        square += offset[axis] * offset[axis];
    }
    const float share = share_at(square);
    for (u32 axis = 0; axis < DIM; axis++) at.x[axis] += rate * clip(share * offset[axis], LONGEST_MOVE);
}

INLINE bool is_due(Tie tie, u32 row, u32 visit) {
    const u32 phase = (row ^ tie.other) * 0x9e3779b9u >> 16;
    return (tie.strength * visit + phase) % FULL < tie.strength;
}

KERNEL run_epoch(Timebox timebox, Epoch epoch, const u64* offsets, const Tie* __restrict__ all_ties,
                 const u32* __restrict__ placed, u32 rows, const Point* __restrict__ positions, Point* moved) {
    const u64 row = u64(timebox.take()) * WARP + lane_index();
    if (row >= rows) return;
    const Curve curve = epoch.curve;
    const auto pull = [&](float square) {
        const float remote = remoteness(curve, square);
        return -2 * curve.b * remote / ((square + PULL_SOFTENING) * (1 + remote));
    };
    const auto push = [&](float square) {
        return 2 * curve.b / ((square + PUSH_SOFTENING) * (1 + remoteness(curve, square)));
    };
    const Tie* ties = all_ties + offsets[row];
    const u32 count = offsets[row + 1] - offsets[row];
    const u32 stride = (count - 1) / epoch.most_ties + 1, visit = epoch.number / stride;
    u32 state = mix(epoch.key + row);
    Point at = positions[row];
    for (u32 place = epoch.number % stride;; place += stride) {
        // Lanes skip to their next ties first, so that they then move together.
        while (place < count && !is_due(ties[place], row, visit)) place += stride;
        if (place >= count) break;
        // All of the reads start before any is needed.
        const Point tied = positions[ties[place].other];
        u32 others[PUSHES];
        Point pushers[PUSHES];
#pragma unroll
        for (u32 i = 0; i < PUSHES; i++) {
            state = state * 747796405u + 2891336453u;
            const u32 drawn = __umulhi(state, epoch.placed);
            others[i] = epoch.placed == rows ? drawn : placed[drawn];
            pushers[i] = positions[others[i]];
        }
        shift(at, tied, epoch.rate, pull);
#pragma unroll
        for (u32 i = 0; i < PUSHES; i++) {
            if (others[i] != row) shift(at, pushers[i], epoch.rate, push);
        }
    }
    moved[row] = at;
}
