// Vectors of three doubles, with the arithmetic of src/compute/search/surface/patch.rs.
#pragma once
#include "cuda/cells.cuh"

constexpr double PI = 3.141592653589793;

INLINE double3 operator+(double3 a, double3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
INLINE double3 operator-(double3 a, double3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
INLINE double3 operator*(double3 a, double factor) { return {a.x * factor, a.y * factor, a.z * factor}; }
INLINE double dot(double3 a, double3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
INLINE double3 cross(double3 a, double3 b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
