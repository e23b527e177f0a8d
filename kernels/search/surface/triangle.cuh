// The closest point of a triangle, and its share in a pseudonormal, as in src/compute/search/surface/triangle.rs.
#pragma once
#include "search/surface/vector.cuh"

constexpr double ROUNDING = 0x1p-48, VOTES = 0x1p40;

// A triangle's closest point to a query.
struct Closest {
    double3 offset;
    double square;
    bool is_inside_edges;
};

INLINE double3 closest_on_segment(double3 from, double3 to) {
    const double3 step = to - from;
    return from + step * fmin(fmax(-dot(from, step) / dot(step, step), 0.0), 1.0);
}

INLINE double angle_between(double3 a, double3 b) {
    const double across = dot(cross(a, b), cross(a, b)), along = dot(a, b);
    double tangent = sqrt(across) / (fabs(along) + sqrt(across + along * along));
    for (u32 halving = 0; halving < 2; halving++) tangent /= 1 + sqrt(1 + tangent * tangent);
    double series = 0;
#pragma unroll
    for (int odd = 15; odd > 0; odd -= 2) series = 1.0 / odd - tangent * tangent * series;
    const double acute = 8 * tangent * series;
    return along < 0 ? PI - acute : acute;
}

struct Triangle {
    double3 a, b, c, normal;

    INLINE Triangle seen_from(double3 origin) const { return {a - origin, b - origin, c - origin, normal}; }

    // To the origin.
    INLINE Closest closest() const {
        Closest best{normal * dot(normal, a), 0, true};
        const auto try_edge = [&](double3 from, double3 to) {
            if (!(dot(cross(from, to - from), normal) <= 0)) return;
            const double3 point = closest_on_segment(from, to);
            if (best.is_inside_edges || dot(point, point) < dot(best.offset, best.offset)) best = {point, 0, false};
        };
        try_edge(a, b), try_edge(b, c), try_edge(c, a);
        best.square = dot(best.offset, best.offset);
        return best;
    }

    // Only its square holds if that is above `bound`. `gap` is that of the distance to the triangle's box.
    INLINE Closest closest_to(double3 query, double gap, double bound) const {
        const Triangle seen = seen_from(query);
        const double to_a = dot(normal, seen.a), to_b = dot(normal, seen.b), to_c = dot(normal, seen.c);
        const double to_plane = fmax(fmax(fmin(fmin(to_a, to_b), to_c), -fmax(fmax(to_a, to_b), to_c)), 0.0);
        const double least = fmax(gap, to_plane * to_plane);
        Closest found = least > bound ? Closest{} : seen.closest();
        found.square = fmax(found.square, least);
        return found;
    }

    INLINE double largest_coordinate() const {
        const auto largest = [](double3 corner) { return fmax(fmax(fabs(corner.x), fabs(corner.y)), fabs(corner.z)); };
        return fmax(fmax(largest(a), largest(b)), largest(c));
    }

    INLINE double tolerance(double3 query) const { return ROUNDING * (largest_coordinate() + seen_from(query).largest_coordinate()); }

    INLINE double angle_at_origin(double tolerance) const {
        const auto touches = [&](double3 point) { return dot(point, point) <= tolerance * tolerance; };
        if (touches(a)) return angle_between(b - a, c - a);
        if (touches(b)) return angle_between(c - b, a - b);
        if (touches(c)) return angle_between(a - c, b - c);
        if (touches(closest_on_segment(a, b)) || touches(closest_on_segment(b, c)) || touches(closest_on_segment(c, a))) return PI;
        return touches(closest().offset) ? 2 * PI : 0;
    }

    INLINE i64 vote(double3 query, const Closest& closest, double tolerance) const {
        const double side = dot(normal, closest.offset) / sqrt(closest.square);
        const double votes = seen_from(query).seen_from(closest.offset).angle_at_origin(tolerance) * side * VOTES;
        return votes == votes ? i64(votes) : 0;
    }
};
