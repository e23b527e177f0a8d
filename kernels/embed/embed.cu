// Skip-gram with negative sampling. A warp takes a walk at a time, and its lanes share out the dimensions.
//
// A step holds its centres in registers and takes their contexts a group at a time, so that each lane has one pair
// of a centre and a context. Changes are added atomically, so that none is lost among the other warps'.
// Macros: PARTS (a row's length, in 128s), CENTRES, SHARING.
#include "cuda/timebox.cuh"

constexpr u32 GROUP = WARP / CENTRES;
// Longer rows do not fit in registers anyway.
constexpr u32 UNROLLED = PARTS <= 4 ? PARTS : 1;

struct Model {
    float4* vectors;
    float4* contexts;
    const float* paces;
    const u32* negatives;
    u64 negative_count;
    // How many negatives weigh against each true pair.
    u64 negatives_per_pair;
    u64 window;
};

// One lane's share of a row.
struct Row {
    float4 parts[PARTS];

    // From the L2 cache, where the other warps' changes are.
    INLINE void load(const float4* matrix, u32 node) {
#pragma unroll UNROLLED
        for (u32 part = 0; part < PARTS; part++) parts[part] = __ldcg(matrix + place(node, part));
    }

    INLINE float dot(const Row& other) const {
        float sum = 0;
#pragma unroll UNROLLED
        for (u32 part = 0; part < PARTS; part++) {
            const float4 a = parts[part], b = other.parts[part];
            sum = fmaf(a.x, b.x, fmaf(a.y, b.y, fmaf(a.z, b.z, fmaf(a.w, b.w, sum))));
        }
        return sum;
    }

    INLINE void add(float factor, const Row& other) {
#pragma unroll UNROLLED
        for (u32 part = 0; part < PARTS; part++) {
            const float4 a = parts[part], b = other.parts[part];
            parts[part] = {fmaf(factor, b.x, a.x), fmaf(factor, b.y, a.y), fmaf(factor, b.z, a.z),
                           fmaf(factor, b.w, a.w)};
        }
    }

    INLINE void add_to(float4* matrix, u32 node, float pace) const {
#pragma unroll UNROLLED
        for (u32 part = 0; part < PARTS; part++) {
            const float4 change = {pace * parts[part].x, pace * parts[part].y, pace * parts[part].z,
                                   pace * parts[part].w};
            float4* to = matrix + place(node, part);
#if __CUDA_ARCH__ >= 900
            atomicAdd(to, change);
#else
            atomicAdd(&to->x, change.x);
            atomicAdd(&to->y, change.y);
            atomicAdd(&to->z, change.z);
            atomicAdd(&to->w, change.w);
#endif
        }
    }

    static INLINE u64 place(u32 node, u32 part) { return (u64(node) * PARTS + part) * WARP + lane_index(); }
};

// Lane i gets the warp's sum of `values[i]`. Each round halves what a lane holds, so it takes 31 shuffles in all.
template <u32 HALF = WARP / 2> INLINE float sum_across(float (&values)[WARP]) {
    const bool is_upper = lane_index() & HALF;
#pragma unroll
    for (u32 i = 0; i < HALF; i++) {
        const float lower = values[i], upper = values[i + HALF];
        values[i] = (is_upper ? upper : lower) + __shfl_xor_sync(ALL_LANES, is_upper ? lower : upper, HALF);
    }
    if constexpr (HALF > 1) return sum_across<HALF / 2>(values);
    else return values[0];
}

// Trains the centres from `first` of a path of `count` nodes. Gives this lane's loss and its number of true pairs.
INLINE float2 step(const Model& model, const u32* path, u32 count, u32 first, u64 key, float rate) {
    // Places past the end repeat the last node, with no weight.
    u32 nodes[CENTRES];
    Row centres[CENTRES], changes[CENTRES] = {};
#pragma unroll
    for (u32 i = 0; i < CENTRES; i++) {
        nodes[i] = path[min(first + i, count - 1)];
        centres[i].load(model.vectors, nodes[i]);
    }
    const u32 reach = 1 + __umul64hi(key, model.window), centre = first + lane_index() % CENTRES;
    const u32 start = first - min(first, reach), near = min(u64(first) + CENTRES + reach, u64(count)) - start;
    const u64 drawn = (2 * model.negatives_per_pair * reach + SHARING - 1) / SHARING;
    const u32 pairs = centre < count ? min(centre, reach) + min(count - 1 - centre, reach) : 0;
    const float negative_weight = -float(pairs * model.negatives_per_pair) / drawn;

    float2 loss = {};
    for (u64 group = 0; group < near + drawn; group += GROUP) {
        const u64 target = group + lane_index() / CENTRES;
        u32 node = nodes[0];
        float weight = 0;
        if (target < near) {
            const u32 place = start + target, apart = max(place, centre) - min(place, centre);
            node = path[place];
            weight = centre < count && apart > 0 && apart <= reach;
        } else if (target < near + drawn) {
            node = model.negatives[__umul64hi(mix(key + target), model.negative_count)];
            weight = negative_weight;
        }
        const float pace = model.paces[node];

        Row contexts[GROUP];
        float products[WARP];
#pragma unroll
        for (u32 i = 0; i < GROUP; i++) contexts[i].load(model.contexts, from_lane(node, i * CENTRES));
#pragma unroll
        for (u32 pair = 0; pair < WARP; pair++) products[pair] = contexts[pair / CENTRES].dot(centres[pair % CENTRES]);
        const float score = sum_across(products), margin = weight < 0 ? -score : score;
        const float odds = __expf(-fabsf(margin));
        const float slope = __fdividef(rate * weight * (margin > 0 ? odds : 1), 1 + odds);
        loss.x += fabsf(weight) * (__logf(1 + odds) - fminf(margin, 0));
        loss.y += fmaxf(weight, 0);

#pragma unroll
        for (u32 i = 0; i < GROUP; i++) {
            Row change = {};
#pragma unroll
            for (u32 j = 0; j < CENTRES; j++) {
                const float factor = from_lane(slope, i * CENTRES + j);
                changes[j].add(factor, contexts[i]);
                change.add(factor, centres[j]);
            }
            const u32 its_node = from_lane(node, i * CENTRES);
            const float its_pace = from_lane(pace, i * CENTRES);
            if (group + i < near + drawn) change.add_to(model.contexts, its_node, its_pace);
        }
    }
#pragma unroll
    for (u32 i = 0; i < CENTRES; i++) changes[i].add_to(model.vectors, nodes[i], model.paces[nodes[i]]);
    return loss;
}

// A block is one warp. The rate falls evenly over the walks. Adds the summed loss and the true pairs to `totals`.
KERNEL __launch_bounds__(WARP) train(Timebox timebox, Model model, const u32* walks, u64 walk_count, u64 walk_nodes,
                                     u64 key, double first_rate, double end_rate, double* totals) {
    double loss = 0, pairs = 0;
    for (u64 walk = timebox.take(); walk < walk_count; walk = timebox.take_another()) {
        const u32* path = walks + walk * walk_nodes;
        const u32 count = partition_point(walk_nodes, [=](u32 place) { return path[place] != NONE; });
        const float rate = first_rate + (end_rate - first_rate) * walk / walk_count;
        for (u64 first = 0; count > 1 && first < count; first += CENTRES) {
            const float2 found = step(model, path, count, first, mix(mix(mix(key) + walk) + first), rate);
            loss += found.x;
            pairs += found.y;
        }
    }
    loss = warp_sum(loss);
    pairs = warp_sum(pairs);
    if (lane_index() == 0) {
        atomicAdd(totals, loss);
        atomicAdd(totals + 1, pairs);
    }
}
