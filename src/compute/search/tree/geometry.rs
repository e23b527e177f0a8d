//! How a tree measures between points and boxes. `kernels/search/tree/space.cuh` does the same.

use crate::compute::search::{Metric, Norm, Sum};
use crate::compute::sums::PARTS;
use crate::data::Float;

/// Under cosine a zero row is moved this far along the first axis, beyond every direction.
pub const ZERO_ROW_AT: f64 = 4.0;
/// The sum between a zero row and any other, which is reported as 1.
const ZERO_ROW_SUM: f64 = 2.0;

/// A metric's arithmetic for rows of one length.
#[derive(Clone, Copy)]
pub struct Geometry {
    pub dim: usize,
    pub norm: Norm,
    /// Whether terms are added as brute force adds them, so that either method may be chosen.
    pub adds_in_parts: bool,
    /// Whether the rows are directions.
    pub is_angular: bool,
}

impl Geometry {
    /// `None` if no box bounds the metric.
    pub fn of(metric: Metric, dim: usize) -> Option<Self> {
        match metric.sum() {
            Sum::Differences(norm) => Some(Self {
                dim,
                norm,
                adds_in_parts: metric.tree_norm(dim).is_none(),
                is_angular: metric.normalises_rows(),
            }),
            Sum::Products => None,
        }
    }

    /// Calls `work`, which must be inlined, with constants for the commonest case.
    #[inline(always)]
    pub fn specialised<R>(self, mut work: impl FnMut(Self) -> R) -> R {
        match self {
            Self {
                dim: 3,
                norm: Norm::SquaredL2,
                adds_in_parts: false,
                is_angular: false,
            } => work(Self {
                dim: 3,
                norm: Norm::SquaredL2,
                adds_in_parts: false,
                is_angular: false,
            }),
            _ => work(self),
        }
    }

    /// For each lane, the distance between two points, given their coordinates by axis and lane.
    #[inline(always)]
    pub fn distances<T: Float, const LANES: usize>(
        self,
        a: impl Fn(usize, usize) -> T,
        b: impl Fn(usize, usize) -> T,
    ) -> [T; LANES] {
        let mut sums = self.sums(|axis, lane| a(axis, lane) - b(axis, lane));
        if self.is_angular {
            for (lane, sum) in sums.iter_mut().enumerate() {
                if is_zero_row(larger(a(0, lane), b(0, lane))) {
                    *sum = T::from_f64(ZERO_ROW_SUM);
                }
            }
        }
        sums
    }

    /// For each lane, the least distance from `x` to a point in the box. Rounding is monotonic and
    /// the terms come in the order of [`distances`](Self::distances), so none is closer.
    #[inline(always)]
    pub fn gaps<T: Float, const LANES: usize>(
        self,
        x: impl Fn(usize, usize) -> T,
        bounds: BoundingBox<T>,
    ) -> [T; LANES] {
        let BoundingBox { low, high } = bounds;
        let sums = self.sums(|axis, lane| {
            let x = x(axis, lane);
            larger(larger(low[axis] - x, x - high[axis]), T::ZERO)
        });
        self.with_zero_rows(sums, x, bounds, smaller)
    }

    /// Likewise the greatest distance.
    #[inline(always)]
    pub fn reaches<T: Float, const LANES: usize>(
        self,
        x: impl Fn(usize, usize) -> T,
        bounds: BoundingBox<T>,
    ) -> [T; LANES] {
        let BoundingBox { low, high } = bounds;
        let sums =
            self.sums(|axis, lane| larger(x(axis, lane) - low[axis], high[axis] - x(axis, lane)));
        self.with_zero_rows(sums, x, bounds, larger)
    }

    /// No point in one box is nearer to a point in the other.
    #[inline(always)]
    pub fn between<T: Float>(self, a: BoundingBox<T>, b: BoundingBox<T>) -> T {
        let [sum] = self.sums(|axis, _| {
            let gap = larger(a.low[axis] - b.high[axis], b.low[axis] - a.high[axis]);
            larger(gap, T::ZERO)
        });
        if self.is_angular {
            smaller(sum, T::from_f64(ZERO_ROW_SUM))
        } else {
            sum
        }
    }

    /// No two points in the box are further apart, unless one is a zero row.
    #[inline(always)]
    pub fn diameter<T: Float>(self, BoundingBox { low, high }: BoundingBox<T>) -> T {
        let [sum] = self.sums(|axis, _| high[axis] - low[axis]);
        sum
    }

    /// `either` picks the bound for a box that holds both zero rows and others.
    #[inline(always)]
    fn with_zero_rows<T: Float, const LANES: usize>(
        self,
        mut sums: [T; LANES],
        x: impl Fn(usize, usize) -> T,
        bounds: BoundingBox<T>,
        either: impl Fn(T, T) -> T,
    ) -> [T; LANES] {
        if self.is_angular {
            for (lane, sum) in sums.iter_mut().enumerate() {
                if is_zero_row(larger(x(0, lane), bounds.low[0])) {
                    *sum = T::from_f64(ZERO_ROW_SUM);
                } else if is_zero_row(bounds.high[0]) {
                    *sum = either(*sum, T::from_f64(ZERO_ROW_SUM));
                }
            }
        }
        sums
    }

    /// For each lane, the norm's sum over `difference(axis, lane)`.
    #[inline(always)]
    fn sums<T: Float, const LANES: usize>(
        self,
        difference: impl Fn(usize, usize) -> T,
    ) -> [T; LANES] {
        // A constant norm keeps its branch out of the loops.
        match self.norm {
            Norm::L1 => self.sums_under(Norm::L1, difference),
            Norm::SquaredL2 => self.sums_under(Norm::SquaredL2, difference),
        }
    }

    #[inline(always)]
    fn sums_under<T: Float, const LANES: usize>(
        self,
        norm: Norm,
        difference: impl Fn(usize, usize) -> T,
    ) -> [T; LANES] {
        if !self.adds_in_parts {
            return partial_sums(norm, 0, self.dim, 1, &difference);
        }
        // A part at a time and joined as they come, since all eight would not fit in registers.
        let mut sums = [T::ZERO; LANES];
        for first in 0..self.dim.min(2) {
            let mut half = [T::ZERO; LANES];
            for first in (first..self.dim.min(PARTS / 2)).step_by(2) {
                let quarter = added(
                    partial_sums(norm, first, self.dim, PARTS, &difference),
                    partial_sums(norm, first + PARTS / 2, self.dim, PARTS, &difference),
                );
                half = added(half, quarter);
            }
            sums = added(sums, half);
        }
        sums
    }
}

/// The corners of an axis-aligned box.
#[derive(Clone, Copy)]
pub struct BoundingBox<'a, T> {
    pub low: &'a [T],
    pub high: &'a [T],
}

#[inline(always)]
fn partial_sums<T: Float, const LANES: usize>(
    norm: Norm,
    mut axis: usize,
    dim: usize,
    step: usize,
    difference: &impl Fn(usize, usize) -> T,
) -> [T; LANES] {
    let mut sums = [T::ZERO; LANES];
    while axis < dim {
        for (lane, sum) in sums.iter_mut().enumerate() {
            *sum = norm.accumulate(*sum, difference(axis, lane));
        }
        axis += step;
    }
    sums
}

#[inline(always)]
fn added<T: Float, const LANES: usize>(mut a: [T; LANES], b: [T; LANES]) -> [T; LANES] {
    for lane in 0..LANES {
        a[lane] = a[lane] + b[lane];
    }
    a
}

#[inline(always)]
fn is_zero_row<T: Float>(first_coordinate: T) -> bool {
    first_coordinate == T::from_f64(ZERO_ROW_AT)
}

#[inline(always)]
pub fn larger<T: Float>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

#[inline(always)]
pub fn smaller<T: Float>(a: T, b: T) -> T {
    if a < b { a } else { b }
}
