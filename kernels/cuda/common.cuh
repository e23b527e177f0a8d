// Integer types and warp-wide helpers. Kernels use no toolkit headers, so that NVRTC alone compiles them.
#pragma once

using u32 = unsigned int;
using u64 = unsigned long long;
using i64 = long long;

#define KERNEL extern "C" __global__ void
#define INLINE __device__ __forceinline__

constexpr u32 WARP = 32;
constexpr u32 ALL_LANES = 0xffffffffu;
constexpr u32 NONE = 0xffffffffu;

INLINE u32 lane_index() { return threadIdx.x % WARP; }
INLINE u32 warp_index() { return threadIdx.x / WARP; }
INLINE u64 thread_index() { return u64(blockIdx.x) * blockDim.x + threadIdx.x; }
INLINE u64 thread_count() { return u64(gridDim.x) * blockDim.x; }
INLINE u32 lanes_below() { return (1u << lane_index()) - 1; }

INLINE u32 ballot(bool vote) { return __ballot_sync(ALL_LANES, vote); }

template <class T> INLINE T from_lane(T value, u32 lane) { return __shfl_sync(ALL_LANES, value, lane); }

// Clears the highest set bit and gives its position. The highest takes one instruction less than the lowest.
INLINE u32 pop_bit(u32& mask) {
    const u32 bit = 31 - __clz(mask);
    mask ^= 1u << bit;
    return bit;
}

template <class T, class Combine> INLINE T warp_reduce(T value, Combine combine) {
#pragma unroll
    for (u32 stride = WARP / 2; stride > 0; stride /= 2) {
        value = combine(value, __shfl_xor_sync(ALL_LANES, value, stride));
    }
    return value;
}

template <class T> INLINE T warp_min(T value) { return warp_reduce(value, [](T a, T b) { return min(a, b); }); }
template <class T> INLINE T warp_max(T value) { return warp_reduce(value, [](T a, T b) { return max(a, b); }); }
template <class T> INLINE T warp_sum(T value) { return warp_reduce(value, [](T a, T b) { return a + b; }); }

#if __CUDA_ARCH__ >= 800
INLINE u32 warp_min(u32 value) { return __reduce_min_sync(ALL_LANES, value); }
INLINE u32 warp_max(u32 value) { return __reduce_max_sync(ALL_LANES, value); }
INLINE u32 warp_sum(u32 value) { return __reduce_add_sync(ALL_LANES, value); }
#endif

// The sum of `value` over this lane and those below it.
template <class T> INLINE T warp_running_sum(T value) {
#pragma unroll
    for (u32 stride = 1; stride < WARP; stride *= 2) {
        const T lower = __shfl_up_sync(ALL_LANES, value, stride);
        if (lane_index() >= stride) value += lower;
    }
    return value;
}

// The sum of `value` over the block's earlier threads. Every thread of the block must call it.
template <class T> INLINE T block_prefix(T value, T& total) {
    __shared__ T warp_sums[WARP];
    const T inclusive = warp_running_sum(value);
    if (lane_index() == WARP - 1) warp_sums[warp_index()] = inclusive;
    __syncthreads();
    T before = 0;
    total = 0;
    for (u32 warp = 0; warp < blockDim.x / WARP; warp++) {
        if (warp == warp_index()) before = total;
        total += warp_sums[warp];
    }
    __syncthreads();
    return before + inclusive - value;
}

// The first position in [0, count) at which `is_before` is false. It must be true only of a prefix.
template <class Test> INLINE u32 partition_point(u32 count, Test is_before) {
    u32 first = 0;
    while (count > 0) {
        const u32 half = count / 2;
        const bool before = is_before(first + half);
        first = before ? first + half + 1 : first;
        count = before ? count - half - 1 : half;
    }
    return first;
}

// SplitMix64's finaliser.
INLINE u64 mix(u64 bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}
