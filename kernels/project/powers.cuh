// Powers and logarithms of 2 to about four digits, with the bits of src/compute/project/umap/powers.rs.
#pragma once
#include "cuda/common.cuh"

INLINE float clip(float value, float limit) { return fmin(fmax(value, -limit), limit); }

INLINE float power_of_two(float exponent) {
    constexpr float ROUNDER = 12582912;
    exponent = clip(exponent, 100);
    const float rounded = exponent + ROUNDER;
    const float rest = exponent - (rounded - ROUNDER);
    const float series = 1 + rest * (0.693121f + rest * (0.240223f + rest * (0.055922f + rest * 0.009666f)));
    return series * __uint_as_float((__float_as_uint(rounded) + 127) << 23);
}

// Only for positive, normal numbers.
INLINE float logarithm(float value) {
    constexpr int LEAST_MANTISSA = 0x3f3504f3;
    const int bits = __float_as_int(value);
    const int whole = (bits - LEAST_MANTISSA) >> 23;
    const float rest = __uint_as_float(u32(bits) - (u32(whole) << 23)) - 1;
    return float(whole) + rest * (1.44196f + rest * (-0.72467f + rest * (0.51315f - rest * 0.32582f)));
}
