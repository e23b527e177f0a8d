//! The closest point of a triangle, and its share in a pseudonormal;
//! `kernels/search/surface/triangle.cuh` does the same.
//!
//! At an edge or a corner the sign comes from the angle-weighted pseudonormal (Bærentzen and Aanæs,
//! 2005). Its triangles are those that a search finds touching the closest point, so they need
//! share no vertices, and may meet at T-junctions. Points are offsets from the query, which keeps
//! their digits at survey coordinates.

use std::f64::consts::{PI, TAU};

use bytemuck::{Pod, Zeroable};

use super::patch::{Vector, cross, dot, minus, plus, scaled};
use crate::compute::search::request::Cloud;
use crate::compute::search::tree::geometry::{larger, smaller};
use crate::data::Matrix;
use crate::data::parallel::{self, BLOCK};

/// Places closer than this share of their coordinates differ only by rounding.
const ROUNDING: f64 = 16.0 * f64::EPSILON;
/// Votes for a side are whole numbers, this many to a radian.
const VOTES: f64 = (1u64 << 40) as f64;

/// The triangles that have an area, and only finite corners.
pub struct Mesh {
    pub(in crate::compute::search) triangles: Vec<Triangle>,
    centres: Vec<Vector>,
}

impl Mesh {
    /// Each face must name three of the vertices.
    pub fn new(vertices: &Matrix, faces: &[[u32; 3]]) -> Self {
        let triangle =
            |face: &[u32; 3]| Triangle::new(face.map(|row| vertices.position(row as usize)));
        let parts = parallel::map(faces.chunks(BLOCK), |faces| {
            Vec::from_iter(faces.iter().filter_map(triangle))
        });
        let triangles = parts.concat();
        let centres = parallel::collect(triangles.len(), |face| {
            let [a, b, c] = triangles[face]
                .corners
                .map(|corner| scaled(corner, 1.0 / 3.0));
            plus(plus(a, b), c)
        });
        Self { triangles, centres }
    }

    pub fn triangle_count(&self) -> usize {
        self.triangles.len()
    }

    pub(in crate::compute::search) fn centres(&self) -> Cloud<'_, f64> {
        Cloud::spatial(self.centres.as_flattened())
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Triangle {
    pub corners: [Vector; 3],
    /// Of unit length, towards the side from which the corners run anticlockwise.
    pub normal: Vector,
}

/// A triangle's closest point to a query.
#[derive(Clone, Copy)]
pub struct Closest {
    pub offset: Vector,
    /// Of its distance. However it was rounded, it is below none of the bounds that a search prunes by.
    pub square: f64,
    pub is_inside_edges: bool,
}

impl Triangle {
    /// `None` if the corners are not finite, or lie on a line but for rounding.
    fn new(corners: [Vector; 3]) -> Option<Self> {
        let [a, b, c] = corners;
        let product = cross(minus(b, a), minus(c, a));
        let twice_area = dot(product, product).sqrt();
        let longest = largest_in([minus(b, a), minus(c, b), minus(a, c)]);
        let has_area = twice_area > longest * ROUNDING * largest_in(corners);
        (twice_area.is_finite() && has_area).then(|| Self {
            corners,
            normal: product.map(|part| part / twice_area),
        })
    }

    /// `None` if its square is above `bound`. `gap` is that of the distance to the triangle's box.
    #[inline(always)]
    pub fn closest_to(&self, query: Vector, gap: f64, bound: f64) -> Option<Closest> {
        let seen = self.seen_from(query);
        let [a, b, c] = seen.corners;
        let [a, b, c] = [
            dot(self.normal, a),
            dot(self.normal, b),
            dot(self.normal, c),
        ];
        let (lowest, highest) = (smaller(smaller(a, b), c), larger(larger(a, b), c));
        let to_plane = larger(larger(lowest, -highest), 0.0);
        let least = larger(gap, to_plane * to_plane);
        if least > bound {
            return None;
        }
        let (offset, is_inside_edges) = seen.closest();
        let square = larger(dot(offset, offset), least);
        (square <= bound).then_some(Closest {
            offset,
            square,
            is_inside_edges,
        })
    }

    /// How near another triangle must come to touch this one's closest point.
    #[inline(always)]
    pub fn tolerance(&self, query: Vector) -> f64 {
        ROUNDING * (largest_in(self.corners) + largest_in(self.seen_from(query).corners))
    }

    /// Above 0 if the query lies behind this triangle, and weighted by the angle that it spans around
    /// a mesh's `closest` point.
    pub fn vote(&self, query: Vector, closest: &Closest, tolerance: f64) -> i64 {
        let seen = self.seen_from(query).seen_from(closest.offset);
        let side = dot(self.normal, closest.offset) / closest.square.sqrt();
        (seen.angle_at_origin(tolerance) * side * VOTES) as i64
    }

    #[inline(always)]
    fn seen_from(&self, origin: Vector) -> Self {
        let [a, b, c] = self.corners;
        Self {
            corners: [minus(a, origin), minus(b, origin), minus(c, origin)],
            normal: self.normal,
        }
    }

    /// Its closest point to the origin, and whether that is inside its edges.
    #[inline(always)]
    fn closest(&self) -> (Vector, bool) {
        let mut on_edge: Option<Vector> = None;
        for (from, to) in self.edges() {
            if dot(cross(from, minus(to, from)), self.normal) <= 0.0 {
                let point = closest_on_segment(from, to);
                if on_edge.is_none_or(|other| dot(point, point) < dot(other, other)) {
                    on_edge = Some(point);
                }
            }
        }
        match on_edge {
            Some(point) => (point, false),
            None => (scaled(self.normal, dot(self.normal, self.corners[0])), true),
        }
    }

    /// The angle that it spans around the origin, which is 0 unless it comes within `tolerance`.
    fn angle_at_origin(&self, tolerance: f64) -> f64 {
        let touches = |point: Vector| dot(point, point) <= tolerance * tolerance;
        if let Some(corner) = self.corners.iter().position(|&corner| touches(corner)) {
            let [at, next, last] = [0, 1, 2].map(|step| self.corners[(corner + step) % 3]);
            return angle_between(minus(next, at), minus(last, at));
        }
        let mut edges = self.edges().into_iter();
        if edges.any(|(from, to)| touches(closest_on_segment(from, to))) {
            PI
        } else if touches(self.closest().0) {
            TAU
        } else {
            0.0
        }
    }

    #[inline(always)]
    fn edges(&self) -> [(Vector, Vector); 3] {
        let [a, b, c] = self.corners;
        [(a, b), (b, c), (c, a)]
    }
}

#[inline(always)]
fn largest_in(vectors: [Vector; 3]) -> f64 {
    (vectors.as_flattened().iter()).fold(0.0, |largest, part| larger(part.abs(), largest))
}

#[inline(always)]
fn closest_on_segment(from: Vector, to: Vector) -> Vector {
    let step = minus(to, from);
    let share = smaller(larger(-dot(from, step) / dot(step, step), 0.0), 1.0);
    plus(from, scaled(step, share))
}

/// The devices' own arctangents differ in their last bits. This halves the angle three times, and
/// sums the series.
fn angle_between(a: Vector, b: Vector) -> f64 {
    let (across, along) = (dot(cross(a, b), cross(a, b)), dot(a, b));
    let mut tangent = across.sqrt() / (along.abs() + (across + along * along).sqrt());
    for _ in 0..2 {
        tangent /= 1.0 + (1.0 + tangent * tangent).sqrt();
    }
    let mut series = 0.0;
    for odd in [15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
        series = 1.0 / odd - tangent * tangent * series;
    }
    let acute = 8.0 * tangent * series;
    if along < 0.0 { PI - acute } else { acute }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn angles_are_right_from_none_to_a_half_turn() {
        for step in 0..=1000 {
            let angle = f64::from(step) * PI / 1000.0;
            let found = angle_between([3.0, 0.0, 0.0], [angle.cos(), angle.sin(), 0.0]);
            assert!((found - angle).abs() < 1e-12, "{found} is not {angle}");
        }
    }
}
