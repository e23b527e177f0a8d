// Keeps a launch short whatever its data costs. Warps take numbered tasks in order until the time is up, and the host
// launches again for the rest; see src/compute/cuda/pace.rs.
#pragma once
#include "cuda/common.cuh"

// In ticks of 1024 ns, which wrap.
INLINE u32 now() {
    u64 nanoseconds;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
    return nanoseconds >> 10;
}

struct Deadline {
    u32 tick;

    INLINE bool has_passed() const { return int(now() - tick) >= 0; }
};

struct Timebox {
    u32* state;    // The tasks taken beyond those assigned, and the deadline or 0. Null if all are assigned.
    u32 first;     // The first task that no earlier launch did.
    u32 assigned;  // So many warps have a task without asking.
    u64 ticks;

    INLINE Deadline from_now() const { return {now() + u32(ticks)}; }

    // The warp's first task. That may lie past the last, and is NONE if the time is up. All lanes must call it.
    INLINE u32 take() const {
        const u32 warp = thread_index() / WARP;
        if (state && thread_index() == 0) state[1] = from_now().tick | 1;
        return from_lane(warp < assigned ? first + warp : ask(), 0);
    }

    INLINE u32 take_another() const { return from_lane(ask(), 0); }

    // Lane 0 asks for its warp.
    INLINE u32 ask() const {
        if (!state || lane_index() > 0) return NONE;
        const Deadline deadline{*static_cast<volatile u32*>(&state[1])};
        return deadline.tick != 0 && deadline.has_passed() ? NONE : first + assigned + atomicAdd(&state[0], 1u);
    }
};
