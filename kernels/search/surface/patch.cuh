// The plane that fits some points, as in src/compute/search/surface/patch.rs.
#pragma once
#include "search/surface/vector.cuh"

constexpr double LEAST_GAP = 1e-6, LAST_STEP = 1e-4;

// Sums over some points' offsets from a centre.
struct Moments {
    u32 count;
    double3 sum;
    double xx, xy, xz, yy, yz, zz;

    // Leaves the count as it is.
    INLINE void add(double3 offset) {
        const auto [x, y, z] = offset;
        sum = sum + offset;
        xx += x * x, xy += x * y, xz += x * z, yy += y * y, yz += y * z, zz += z * z;
    }
};

// NaN where the points fit no plane.
struct Patch {
    double3 normal;
    double curvature;
};

// Of the symmetric matrix with these rows, or NaN.
INLINE double lowest_eigenvalue(double3 a, double3 b, double3 c) {
    const double trace = a.x + b.y + c.z;
    const double minors = cross(b, c).x + cross(c, a).y + cross(a, b).z;
    const double determinant = dot(a, cross(b, c));
    double root = 0;
    while (true) {
        const double slope = (3 * root - 2 * trace) * root + minors;
        const double rise = determinant - ((root - trace) * root + minors) * root;
        const double step = rise * slope / (slope * slope + rise * (3 * root - trace));
        if (slope <= LEAST_GAP || step != step) return no_value();
        root += step;
        if (step <= LAST_STEP * slope) return root;
    }
}

INLINE Patch patch_of(const Moments& moments) {
    const Patch none{{no_value(), no_value(), no_value()}, no_value()};
    if (moments.count < 3) return none;
    const double share = 1.0 / moments.count;
    const double3 to_centre = moments.sum * share;
    const double variance = (moments.xx + moments.yy + moments.zz) * share - dot(to_centre, to_centre);
    const auto row = [&](double3 sums, double along) { return (sums * share - to_centre * along) * (1 / variance); };
    double3 a = row({moments.xx, moments.xy, moments.xz}, to_centre.x);
    double3 b = row({moments.xy, moments.yy, moments.yz}, to_centre.y);
    double3 c = row({moments.xz, moments.yz, moments.zz}, to_centre.z);
    const double lowest = lowest_eigenvalue(a, b, c);
    a.x -= lowest, b.y -= lowest, c.z -= lowest;
    const auto longer = [](double3 a, double3 b) { return dot(a, a) >= dot(b, b) ? a : b; };
    const double3 normal = longer(cross(a, b), longer(cross(a, c), cross(b, c)));
    const double length = sqrt(dot(normal, normal));
    if (!(length > LEAST_GAP)) return none;
    return {normal * (1 / length), (lowest > 0 ? lowest : 0) * variance / variance};
}
