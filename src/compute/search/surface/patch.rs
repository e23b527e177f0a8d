//! The plane that fits a point and its neighbours.
//!
//! This runs for every point of a cloud, and `kernels/search/surface/patch.cuh` must give the same
//! bits. So its 3 × 3 eigenproblem takes only operations that both devices round alike.

use crate::compute::search::tree::geometry::larger;
use crate::data::{Float, Matrix};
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
    #[inline(always)]
    pub fn around(points: &Matrix, row: usize, neighbours: &[u32]) -> Self {
        with_rows!(points, rows => match rows.dim() {
            3 => {
                let rows = rows.values().as_chunks::<3>().0;
                let position = |row: usize| std::array::from_fn(|axis| widened(rows[row][axis]));
                Self::of(position, row, neighbours)
            }
            _ => Self::of(|row| points.position(row), row, neighbours),
        })
    }

    #[inline(always)]
    fn of(position: impl Fn(usize) -> Vector, row: usize, neighbours: &[u32]) -> Self {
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

#[inline(always)]
fn widened(value: impl Float) -> f64 {
    value.into()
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
        Self::of(&Moments::around(points, row, neighbours))
    }

    /// As [`Self::fit`], from the sums over the points' offsets.
    #[inline]
    pub fn of(moments: &Moments) -> Option<Self> {
        let [patch] = Self::of_each(std::array::from_ref(moments));
        patch
    }

    /// One fit is a long chain of divisions. Several, taken a stage at a time, overlap.
    #[inline(always)]
    pub fn of_each<const N: usize>(moments: &[Moments; N]) -> [Option<Self>; N] {
        let mut fits = [Fit::default(); N];
        for (fit, moments) in fits.iter_mut().zip(moments) {
            *fit = Fit::new(moments);
        }
        let mut unsettled: [usize; N] = std::array::from_fn(|index| index);
        let mut count = N;
        while count > 0 {
            for place in 0..std::mem::take(&mut count) {
                let index = unsettled[place];
                unsettled[count] = index;
                count += usize::from(fits[index].step());
            }
        }
        let mut patches = [None; N];
        for ((patch, fit), moments) in patches.iter_mut().zip(&fits).zip(moments) {
            *patch = fit.patch().filter(|_| moments.count >= 3);
        }
        patches
    }

    pub fn curvature(self) -> f64 {
        self.thickness / self.variance
    }
}

/// A search for the lowest eigenvalue of a patch's covariance.
#[derive(Clone, Copy, Default)]
struct Fit {
    to_centre: Vector,
    variance: f64,
    /// The covariance over the variance, so that its trace is 1.
    matrix: [Vector; 3],
    /// The trace, the sum of the principal minors, and the determinant.
    invariants: [f64; 3],
    /// NaN if the two lowest are not apart.
    root: f64,
}

impl Fit {
    #[inline(always)]
    fn new(moments: &Moments) -> Self {
        let [xx, xy, xz, yy, yz, zz] = moments.products;
        let share = 1.0 / moments.count as f64;
        let to_centre = scaled(moments.sum, share);
        let variance = (xx + yy + zz) * share - dot(to_centre, to_centre);
        let line = |sums, axis: usize| {
            scaled(
                minus(scaled(sums, share), scaled(to_centre, to_centre[axis])),
                1.0 / variance,
            )
        };
        let a = line([xx, xy, xz], 0);
        let b = line([xy, yy, yz], 1);
        let c = line([xz, yz, zz], 2);
        let minors = cross(b, c)[0] + cross(c, a)[1] + cross(a, b)[2];
        Self {
            to_centre,
            variance,
            matrix: [a, b, c],
            invariants: [a[0] + b[1] + c[2], minors, dot(a, cross(b, c))],
            root: 0.0,
        }
    }

    /// Takes a step of Halley's method, and says whether another is due. The characteristic
    /// polynomial rises from 0 to its first root, where its slope is the product of the gaps to the
    /// other two.
    #[inline(always)]
    fn step(&mut self) -> bool {
        let ([trace, minors, determinant], root) = (self.invariants, self.root);
        let slope = (3.0 * root - 2.0 * trace) * root + minors;
        let rise = determinant - ((root - trace) * root + minors) * root;
        let step = rise * slope / (slope * slope + rise * (3.0 * root - trace));
        if slope <= LEAST_GAP || step.is_nan() {
            self.root = f64::NAN;
            return false;
        }
        self.root += step;
        step > LAST_STEP * slope
    }

    #[inline(always)]
    fn patch(&self) -> Option<Patch> {
        let [mut a, mut b, mut c] = self.matrix;
        [a[0], b[1], c[2]] = [a[0] - self.root, b[1] - self.root, c[2] - self.root];
        // The rows now span the plane, so any two give its normal, and the pair with the longest
        // product gives it best. It is picked by number, since a branch would often be mispredicted.
        let products = [cross(a, b), cross(a, c), cross(b, c)];
        let squares = products.map(|product| dot(product, product));
        let runner = 1 + usize::from(squares[1] < squares[2]);
        let longest = runner * usize::from(squares[0] < squares[runner]);
        let length = squares[longest].sqrt();
        (length > LEAST_GAP).then(|| Patch {
            normal: scaled(products[longest], 1.0 / length),
            to_centre: self.to_centre,
            thickness: larger(self.root, 0.0) * self.variance,
            variance: self.variance,
        })
    }
}
