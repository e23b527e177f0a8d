// Rounds rows to 16 bits for the filter, and measures what that costs. docs/exactness.md derives the margins. The host
// defines LARGEST_L1_VALUE.
#pragma once
#include "search/brute_force/features.cuh"
#include "search/brute_force/tensor.cuh"

static_assert(L2 || COSINE || DOT || L1, "the margins are proven for no other metric");

struct Packing {
    double residual_weight, norm_weight, longest, floor;
    u64 padded_dim, are_queries;
};

// A lane's sums over the values that it rounds to half precision, for a product.
struct ForProducts {
    float square = 0, residual_square = 0;

    INLINE u32 round(float value) {
        // Clamping keeps products finite, and the residual accounts for it.
        float rounded;
        const u32 half = to_half(fmin(fmax(value, -65504.0f), 65504.0f), rounded);
        square = fma(value, value, square);
        residual_square = fma(value - rounded, value - rounded, residual_square);
        return half;
    }

    // The whole warp must call it.
    INLINE Terms terms(const Packing& packing, float& norm) const {
        const float total = warp_sum(square), residual = sqrt(warp_sum(residual_square)) + sqrt(total) * 0x1p-22f;
        norm = sqrt(total) + residual;
        return {DOT ? 0 : total / 2, float(packing.residual_weight * residual * residual + packing.norm_weight * norm * norm + packing.floor)};
    }
};

// The same for a sum of maxima, in whole numbers that are shifted to be at least 0.
struct ForMaxima {
    u32 sum = 0;
    float residual = 0, excess = 0, length = 0;

    INLINE u32 round(float value) {
        constexpr float LARGEST = LARGEST_L1_VALUE;
        const float clamped = fmin(fmax(value, -LARGEST), LARGEST), nearest = rintf(clamped);
        const u32 whole = nearest + LARGEST;
        sum += whole;
        residual += fabs(clamped - nearest);
        excess += fabs(value - clamped);
        length += fabs(value);
        return whole;
    }

    // What is clamped off a point adds to all of its distances, but what is clamped off a query may also take from them.
    INLINE Terms terms(const Packing& packing, float& norm) const {
        const float all_excess = warp_sum(excess), uncertain = packing.are_queries ? all_excess : 0;
        norm = warp_sum(length);
        const float margin = uncertain + packing.residual_weight * warp_sum(residual) + packing.norm_weight * norm + packing.floor;
        return {all_excess - uncertain - float(warp_sum(sum)), margin};
    }
};

#if L1
using Rounding = ForMaxima;
#else
using Rounding = ForProducts;
#endif

// A warp rounds each of the rows that `selected` names.
KERNEL pack_rows(Rows rows, const u32* selected, u32 count, Frames frames, Packing packing, u32* half_pairs, Terms* terms) {
    const u64 place = thread_index() / WARP;
    if (place >= count) return;
    const u32 row = selected[place];
    const real* x = rows.row(row);
    const Frame frame = frames.of(place);
    const real scale = frame.scale;
    Rounding rounding;
#pragma unroll 2
    for (u32 first = 2 * lane_index(); first < packing.padded_dim; first += 2 * WARP) {
        u32 pair = 0;
#pragma unroll
        for (u32 i = first, shift = 0; shift < 32; i++, shift += 16) {
            const float value = i < rows.dim ? (x[i] - frame.centre[i]) * scale : 0;
            // The padding stays 0, which adds nothing to a product or to a sum of maxima.
            if (!L1 || i < rows.dim) pair |= rounding.round(value) << shift;
        }
        half_pairs[(place * packing.padded_dim + first) / 2] = pair;
    }
    float norm;
    Terms own = rounding.terms(packing, norm);
    if (rows.kinds[row] == ZERO || !(norm <= packing.longest)) own = {0, float(infinity())};
    if (rows.kinds[row] == NOT_FINITE) own.margin = not_a_number();
    if (lane_index() == 0) terms[place] = own;
}
