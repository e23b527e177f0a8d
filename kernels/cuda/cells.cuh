// Results with a row for each query, as src/compute/search/reduce/columns.rs has them.
#pragma once
#include "cuda/common.cuh"

// The NaN that the CPU writes, to the bit.
INLINE double no_value() { return __longlong_as_double(0x7ff8000000000000); }

INLINE void store(double& cell, double result) { cell = result == result ? result : no_value(); }
INLINE void store(float& cell, double result) { cell = result == result ? float(result) : __uint_as_float(0x7fc00000); }
INLINE void store(u32& cell, double result) { cell = result; }
