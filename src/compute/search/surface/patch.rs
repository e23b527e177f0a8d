//! The plane that fits a point and its neighbours.
//!
//! This runs for every point of a cloud, and `kernels/search/surface/patch.cuh` must give the same
//! bits. So its 3 × 3 eigenproblem takes only operations that both devices round alike.

use crate::compute::search::tree::geometry::larger;
use crate::data::{Float, Matrix, Rows};
use crate::with_rows;

pub type Vector = [f64; 3];

/// The two lowest variances, as shares of the total, must differ by this, or the points fit no one
/// plane. A double root keeps only half of its digits.
const LEAST_GAP: f64 = 1e-6;
/// After a step of Halley's method this short, as a share of the gap, the rest is rounding.
const LAST_STEP: f64 = 1e-4;

/// Sums over some points' offsets from a centre.
#[derive(Clone, Copy, Default)]
pub struct Moments {
    pub count: usize,
    pub sum: Vector,
    /// xx, xy, xz, yy, yz and zz.
    pub products: [f64; 6],
}

impl Moments {
    /// Of a row and its neighbours. Offsets from the row keep their digits at survey coordinates.
    fn around<T: Float>(points: &Rows<T>, row: usize, neighbours: &[u32]) -> Self {
        let (values, dim) = (points.values(), points.dim());
        let position = |row: usize| match values[row * dim..][..dim] {
            [x, y, z, ..] => [x.into(), y.into(), z.into()],
            [x, y] => [x.into(), y.into(), 0.0],
            _ => [values[row].into(), 0.0, 0.0],
        };
        let origin = position(row);
        let mut sum = [0.0; 3];
        let [mut xx, mut xy, mut xz, mut yy, mut yz, mut zz] = [0.0; 6];
        for &neighbour in neighbours {
            let [x, y, z] = minus(position(neighbour as usize), origin);
            sum = plus(sum, [x, y, z]);
            [xx, xy, xz] = [xx + x * x, xy + x * y, xz + x * z];
            [yy, yz, zz] = [yy + y * y, yz + y * z, zz + z * z];
        }
        Self {
            count: neighbours.len() + 1,
            sum,
            products: [xx, xy, xz, yy, yz, zz],
        }
    }
}

#[derive(Clone, Copy)]
pub struct Patch {
    /// Of unit length, to either side.
    pub normal: Vector,
    /// From the point to the mean of the patch.
    pub to_centre: Vector,
    /// The variance along the normal, and the sum over three axes.
    pub thickness: f64,
    pub variance: f64,
}

#[inline]
pub fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline]
pub fn plus(a: Vector, b: Vector) -> Vector {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

#[inline]
pub fn minus(a: Vector, b: Vector) -> Vector {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline]
pub fn distance(a: Vector, b: Vector) -> f64 {
    let offset = minus(a, b);
    dot(offset, offset).sqrt()
}

#[inline]
pub fn scaled(a: Vector, factor: f64) -> Vector {
    [a[0] * factor, a[1] * factor, a[2] * factor]
}

#[inline]
pub fn cross(a: Vector, b: Vector) -> Vector {
    [
        a[1] * b[2] - a[2] * b[1],
        a[2] * b[0] - a[0] * b[2],
        a[0] * b[1] - a[1] * b[0],
    ]
}

impl Patch {
    /// `None` if the points are too few, or lie on a line.
    pub fn fit(points: &Matrix, row: usize, neighbours: &[u32]) -> Option<Self> {
        Self::of(&with_rows!(points, rows => Moments::around(rows, row, neighbours)))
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
            thickness: larger(lowest, 0.0) * variance,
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
    let lowest = lowest_eigenvalue(matrix)?;
    // The rows now span the plane, so any two give its normal, and the pair with the longest
    // product gives it best.
    let [a, b, c] = lowered(lowest);
    let longer = |a: Vector, b: Vector| if dot(a, a) >= dot(b, b) { a } else { b };
    let normal = longer(cross(a, b), longer(cross(a, c), cross(b, c)));
    let length = dot(normal, normal).sqrt();
    (length > LEAST_GAP).then(|| (lowest, scaled(normal, 1.0 / length)))
}

/// By Halley's method on the characteristic polynomial, which rises from 0 to its first root. Its
/// slope there is the product of the gaps to the other two.
#[inline]
fn lowest_eigenvalue([a, b, c]: [Vector; 3]) -> Option<f64> {
    let trace = a[0] + b[1] + c[2];
    let minors = cross(b, c)[0] + cross(c, a)[1] + cross(a, b)[2];
    let determinant = dot(a, cross(b, c));
    let mut root = 0.0;
    loop {
        let slope = (3.0 * root - 2.0 * trace) * root + minors;
        let rise = determinant - ((root - trace) * root + minors) * root;
        let step = rise * slope / (slope * slope + rise * (3.0 * root - trace));
        if slope <= LEAST_GAP || step.is_nan() {
            return None;
        }
        root += step;
        if step <= LAST_STEP * slope {
            return Some(root);
        }
    }
}
