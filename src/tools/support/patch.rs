//! The plane that fits a point and its neighbours.
//!
//! This runs for every point of a cloud, so it solves its 3 × 3 eigenproblem in closed form.

use std::f64::consts::TAU;

use crate::compute::search::Moments;
use crate::data::Matrix;

pub(crate) type Vector = [f64; 3];

/// The two lowest variances, as shares of the total, must differ by this, or the points fit no one
/// plane. Near a double root the closed form keeps only half of the digits.
const LEAST_GAP: f64 = 1e-6;

#[derive(Clone, Copy)]
pub(crate) struct Patch {
    /// Of unit length, to either side.
    pub normal: Vector,
    /// From the point to the mean of the patch.
    pub to_centre: Vector,
    /// The variance along the normal, and the sum over three axes.
    pub thickness: f64,
    pub variance: f64,
}

#[inline]
pub(crate) fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline]
pub(crate) fn minus(a: Vector, b: Vector) -> Vector {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline]
pub(crate) fn distance(a: Vector, b: Vector) -> f64 {
    let offset = minus(a, b);
    dot(offset, offset).sqrt()
}

#[inline]
pub(crate) fn scaled(a: Vector, factor: f64) -> Vector {
    [a[0] * factor, a[1] * factor, a[2] * factor]
}

#[inline]
pub(crate) fn cross(a: Vector, b: Vector) -> Vector {
    [
        a[1] * b[2] - a[2] * b[1],
        a[2] * b[0] - a[0] * b[2],
        a[0] * b[1] - a[1] * b[0],
    ]
}

impl Patch {
    /// `None` if the points are too few, or lie on a line.
    pub fn fit(points: &Matrix, row: usize, neighbours: &[u32]) -> Option<Self> {
        // Offsets from the point itself keep their digits at survey coordinates.
        let origin = points.position(row);
        let (mut sum, mut xx, mut xy, mut xz, mut yy, mut yz, mut zz) =
            ([0.0; 3], 0.0, 0.0, 0.0, 0.0, 0.0, 0.0);
        for &neighbour in neighbours {
            let [x, y, z] = minus(points.position(neighbour as usize), origin);
            sum = [sum[0] + x, sum[1] + y, sum[2] + z];
            (xx, xy, xz, yy, yz, zz) = (
                xx + x * x,
                xy + x * y,
                xz + x * z,
                yy + y * y,
                yz + y * z,
                zz + z * z,
            );
        }
        Self::of(&Moments {
            count: neighbours.len() + 1,
            sum,
            products: [xx, xy, xz, yy, yz, zz],
        })
    }

    /// As [`Self::fit`], from the sums over the points' offsets.
    #[inline]
    pub fn of(moments: &Moments) -> Option<Self> {
        let Moments {
            count,
            sum,
            products: [xx, xy, xz, yy, yz, zz],
        } = *moments;
        if count < 3 {
            return None;
        }
        let share = 1.0 / count as f64;
        let to_centre = scaled(sum, share);
        let variance = (xx + yy + zz) * share - dot(to_centre, to_centre);
        let line = |sums, axis: usize| {
            scaled(
                minus(scaled(sums, share), scaled(to_centre, to_centre[axis])),
                1.0 / variance,
            )
        };
        let (lowest, normal) = lowest_eigenpair([
            line([xx, xy, xz], 0),
            line([xy, yy, yz], 1),
            line([xz, yz, zz], 2),
        ])?;
        Some(Self {
            normal,
            to_centre,
            thickness: lowest.max(0.0) * variance,
            variance,
        })
    }

    pub fn curvature(self) -> f64 {
        self.thickness / self.variance
    }
}

/// Of a symmetric matrix whose trace is 1.
fn lowest_eigenpair(matrix: [Vector; 3]) -> Option<(f64, Vector)> {
    let lowered = |by: f64| {
        let [a, b, c] = matrix;
        [
            [a[0] - by, a[1], a[2]],
            [b[0], b[1] - by, b[2]],
            [c[0], c[1], c[2] - by],
        ]
    };
    let [a, b, c] = lowered(1.0 / 3.0);
    let size = ((dot(a, a) + dot(b, b) + dot(c, c)) / 6.0).sqrt();
    let angle = (dot(a, cross(b, c)) / (2.0 * size.powi(3)))
        .clamp(-1.0, 1.0)
        .acos();
    let lowest = 1.0 / 3.0 + 2.0 * size * ((angle + TAU) / 3.0).cos();
    // The rows now span the plane, so any two give its normal, and the pair with the longest
    // product gives it best.
    let [a, b, c] = lowered(lowest);
    let longer = |a: Vector, b: Vector| if dot(a, a) >= dot(b, b) { a } else { b };
    let normal = longer(cross(a, b), longer(cross(a, c), cross(b, c)));
    let length = dot(normal, normal).sqrt();
    (length > LEAST_GAP).then(|| (lowest, scaled(normal, 1.0 / length)))
}
