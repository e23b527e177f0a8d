//! The closest point of a triangle, and its share in a pseudonormal.
//!
//! Points are offsets from the query, which keeps their digits at survey coordinates.

use std::f64::consts::{PI, TAU};

use nalgebra::Vector3;

type Vector = Vector3<f64>;

/// Places closer than this share of their coordinates differ only by rounding.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

#[derive(Clone, Copy)]
pub struct Triangle {
    pub corners: [Vector; 3],
    /// Of unit length, towards the side from which the corners run anticlockwise.
    pub normal: Vector,
}

impl Triangle {
    /// `None` if the corners are not finite, or lie on a line but for rounding.
    pub fn new(corners: [Vector; 3]) -> Option<Self> {
        let [a, b, c] = corners;
        let product = (b - a).cross(&(c - a));
        let longest = (b - a).amax().max((c - b).amax()).max((a - c).amax());
        let triangle = Self {
            corners,
            normal: product.normalize(),
        };
        let twice_area = product.norm();
        (twice_area.is_finite() && twice_area > longest * triangle.rounding()).then_some(triangle)
    }

    /// The length below which places on it cannot be told apart.
    #[inline(always)]
    pub fn rounding(&self) -> f64 {
        let [a, b, c] = &self.corners;
        ROUNDING * a.abs().sup(&b.abs()).sup(&c.abs()).max()
    }

    #[inline(always)]
    pub fn seen_from(&self, origin: Vector) -> Self {
        let [a, b, c] = self.corners;
        Self {
            corners: [a - origin, b - origin, c - origin],
            normal: self.normal,
        }
    }

    /// How far the origin lies in front of its plane.
    #[inline(always)]
    pub fn height(&self) -> f64 {
        -self.normal.dot(&self.corners[0])
    }

    /// Its closest point to the origin, and whether that is inside its edges.
    #[inline(always)]
    pub fn closest(&self) -> (Vector, bool) {
        let mut on_edge: Option<Vector> = None;
        for (from, to) in self.edges() {
            if from.cross(&(to - from)).dot(&self.normal) <= 0.0 {
                let point = closest_on_segment(from, to);
                if on_edge.is_none_or(|other| point.norm_squared() < other.norm_squared()) {
                    on_edge = Some(point);
                }
            }
        }
        match on_edge {
            Some(point) => (point, false),
            None => (self.normal * -self.height(), true),
        }
    }

    /// The angle that it spans around the origin, which is 0 unless it comes within `tolerance`.
    pub fn angle_at_origin(&self, tolerance: f64) -> f64 {
        let touches = |point: Vector| point.norm_squared() <= tolerance * tolerance;
        if let Some(corner) = self.corners.iter().position(|&corner| touches(corner)) {
            let [at, next, last] = [0, 1, 2].map(|step| self.corners[(corner + step) % 3]);
            let (next, last) = (next - at, last - at);
            return next.cross(&last).norm().atan2(next.dot(&last));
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
fn closest_on_segment(from: Vector, to: Vector) -> Vector {
    let step = to - from;
    from + step * (-from.dot(&step) / step.norm_squared()).clamp(0.0, 1.0)
}
