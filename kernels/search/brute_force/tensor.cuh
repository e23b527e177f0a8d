// The Ampere instructions behind the half-precision filter.
#pragma once
#include "cuda/common.cuh"

INLINE u32 shared_address(const void* pointer) { return __cvta_generic_to_shared(pointer); }

// Starts to copy 16 bytes into shared memory.
INLINE void copy_async(u32 target, const void* source) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(target), "l"(source) : "memory");
}

INLINE void commit_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }

// Waits until at most PENDING of this thread's committed groups are still on their way.
template <int PENDING> INLINE void await_copies() { asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory"); }

// Four 8 x 8 matrices of halves. Each lane names one row.
INLINE void load_matrices(u32 (&fragment)[4], u32 row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(fragment[0]), "=r"(fragment[1]), "=r"(fragment[2]), "=r"(fragment[3])
                 : "r"(row)
                 : "memory");
}

// sums (16 x 8) += a (16 x 16) * b (16 x 8).
INLINE void multiply_add(float (&sums)[4], const u32 (&a)[4], u32 b_low, u32 b_high) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b_low), "r"(b_high));
}

INLINE void load_piece(u32 (&words)[4], u32 address) {
    asm volatile("ld.shared.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "r"(address)
                 : "memory");
}

// Adds the larger of the low halves of `a` and `b`, and the larger of the high ones. They are whole numbers below
// 0x7c00, which order as the half-precision floats with those bits do.
INLINE u32 add_maxima(u32 sum, u32 a, u32 b) {
    u32 maxima;
    asm("max.f16x2 %0, %1, %2;" : "=r"(maxima) : "r"(a), "r"(b));
    asm("dp2a.lo.u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(maxima), "r"(0x0101));
    return sum;
}

// Rounds to half precision, and gives the rounded value back as a float too.
INLINE unsigned short to_half(float value, float& rounded) {
    unsigned short half;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(value));
    asm("cvt.f32.f16 %0, %1;" : "=f"(rounded) : "h"(half));
    return half;
}
