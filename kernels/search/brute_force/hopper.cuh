// The Hopper instructions behind the half-precision filter.
#pragma once
#include "search/brute_force/tensor.cuh"

constexpr u32 WARPGROUP = 4 * WARP;

// An mbarrier in shared memory. Its phases alternate in parity.
struct Barrier {
    u64 state;

    INLINE void expect(u32 arrivals) { asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared_address(this)), "r"(arrivals) : "memory"); }

    // One arrival for the whole warp.
    INLINE void arrive() {
        __syncwarp();
        if (lane_index() == 0) asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(shared_address(this)) : "memory");
    }

    // Waits for the end of a phase of this parity. The one before the first counts as odd.
    INLINE void await(u32 parity) {
        asm volatile("{ .reg .pred ended; again: mbarrier.try_wait.parity.shared.b64 ended, [%0], %1; @!ended bra again; }"
                     ::"r"(shared_address(this)), "r"(parity) : "memory");
    }
};

// Lets the tensor cores read what this thread has put in shared memory.
INLINE void publish_to_tensor_cores() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

// Describes rows of 128 bytes whose pieces are permuted within groups of eight rows.
INLINE u64 descriptor_of(u32 address) {
    constexpr u64 SWIZZLED = 1ull << 62, GROUP_STRIDE = 1024ull / 16 << 32;
    return SWIZZLED | GROUP_STRIDE | address / 16 % (1 << 14);
}

INLINE void begin_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
INLINE void commit_products() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

// Waits until at most PENDING of this warp's committed groups are still under way.
template <int PENDING> INLINE void await_products() { asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(PENDING) : "memory"); }

// Keeps the compiler from moving a use of the sum to the other side of a wait.
INLINE void pin(float& sum) { asm volatile("" : "+f"(sum)::"memory"); }

#define FOUR(sums) "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])

// Starts sums (64 x 128) += a (64 x 16) * b (16 x 128), for a whole warpgroup.
INLINE void start_product(float (&sums)[16][4], u64 a, u64 b) {
    asm volatile(
        "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
        "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
        "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
        "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
        "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
        "}, %64, %65, 1, 1, 1, 0, 0;" :
        FOUR(sums[0]), FOUR(sums[1]), FOUR(sums[2]), FOUR(sums[3]), FOUR(sums[4]), FOUR(sums[5]), FOUR(sums[6]), FOUR(sums[7]),
        FOUR(sums[8]), FOUR(sums[9]), FOUR(sums[10]), FOUR(sums[11]), FOUR(sums[12]), FOUR(sums[13]), FOUR(sums[14]), FOUR(sums[15]) :
        "l"(a), "l"(b));
}
