//! The precision and the power of two at which a search meets no overflow or underflow.
//!
//! Nearly all data is searched as it is. `docs/exactness.md` gives the rule.

use super::magnitudes::{Magnitudes, has_near_copies, has_vanishing_row};
use super::{Metric, Neighbourhood, Norm, Sum};
use crate::compute::{Error, Result};
use crate::data::{Float, Matrix, NONE, Neighbours, parallel};
use crate::with_rows;

/// The exponents of two between which values are safe in one precision. `kernels/cuda/real.cuh` has
/// those for L2.
#[derive(Clone, Copy)]
pub struct SafeRange {
    /// A value this large differs from any other by enough to leave a normal term.
    pub low: i32,
    /// Below this, 2³¹ terms add up without overflow.
    pub high: i32,
}

impl SafeRange {
    pub fn of(is_f64: bool, metric: Metric) -> Self {
        let (low, high) = match (metric.sum(), is_f64) {
            (Sum::Differences(Norm::L1), false) => (-102, 92),
            (Sum::Differences(Norm::L1), true) => (-969, 988),
            (Sum::Differences(Norm::SquaredL2) | Sum::Products, false) => (-39, 46),
            (Sum::Differences(Norm::SquaredL2) | Sum::Products, true) => (-458, 494),
        };
        Self { low, high }
    }
}

/// A search runs on the data times 2 to the power of `exponent`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scale {
    pub is_f64: bool,
    pub exponent: i32,
}

impl Scale {
    pub fn of(matrix: &Matrix) -> Self {
        Self {
            is_f64: matches!(matrix, Matrix::F64(_)),
            exponent: 0,
        }
    }

    /// The data's own scale, which has 64 bits if either side has them.
    pub fn of_both(points: &Matrix, queries: Option<&Matrix>) -> Self {
        queries
            .map(Self::of)
            .filter(|scale| scale.is_f64)
            .unwrap_or(Self::of(points))
    }

    /// `magnitudes` are the points'. Without `queries`, the points ask.
    pub fn choose(
        points: &Matrix,
        magnitudes: Magnitudes,
        queries: Option<&Matrix>,
        metric: Metric,
    ) -> Result<Self> {
        let own = Self::of_both(points, queries);
        if metric.normalises_rows() {
            return Ok(own);
        }
        let magnitudes = queries.map_or(magnitudes, |queries| {
            magnitudes.union(Magnitudes::of(queries))
        });
        let underflow_matters = |tiny: f64| match metric.sum() {
            Sum::Products => queries
                .into_iter()
                .chain([points])
                .any(|rows| has_vanishing_row(rows, tiny)),
            Sum::Differences(_) => has_near_copies(points, queries, tiny),
        };
        let in_precision = |is_f64| {
            let exponent = safe_exponent(magnitudes, is_f64, metric, underflow_matters)?;
            Some(Self { is_f64, exponent })
        };
        // Every 32-bit float is safe in 64 bits.
        let scale =
            in_precision(own.is_f64).or_else(|| if own.is_f64 { None } else { in_precision(true) });
        scale.ok_or(Error::ScalesApart {
            smallest: magnitudes.smallest,
            largest: magnitudes.largest,
        })
    }

    /// A copy of the rows at this scale.
    pub fn apply(self, rows: &Matrix) -> Matrix {
        let dim = rows.dim();
        let count = rows.len() * rows.dim();
        let value =
            |index: usize| with_rows!(rows, rows => self.apply_to_value(rows.values()[index]));
        if self.is_f64 {
            collect::<f64>(count, dim, value)
        } else {
            collect::<f32>(count, dim, value)
        }
    }

    fn apply_to_value(self, value: impl Float) -> f64 {
        times_power_of_two(value.into(), self.exponent)
    }

    pub fn apply_to_radius(self, neighbourhood: Neighbourhood, metric: Metric) -> Neighbourhood {
        let Neighbourhood::Radius { radius, cap } = neighbourhood else {
            return neighbourhood;
        };
        let scaled = scale_distance(radius, self.exponent, metric);
        // Any radius above 0 holds the copies of a point.
        let radius = if radius > 0.0 && scaled == 0.0 {
            f64::MIN_POSITIVE
        } else {
            scaled
        };
        Neighbourhood::Radius { radius, cap }
    }

    /// Brings distances back to the data's `own` scale: in 32 bits for such data, if those hold
    /// them all.
    pub fn undo(
        self,
        found: Neighbours,
        neighbourhood: Neighbourhood,
        metric: Metric,
        own: Self,
    ) -> Result<Neighbours> {
        if self == own {
            return Ok(found);
        }
        let count = found.indices.len();
        let distance = |entry: usize| scale_distance(found.distance(entry), -self.exponent, metric);
        let radius = if let Neighbourhood::Radius { radius, .. } = neighbourhood {
            radius
        } else {
            f64::INFINITY
        };
        let holds_all = |round: fn(f64) -> f64| {
            let is_lost = |entry: usize| {
                let rounded = round(distance(entry));
                let has_vanished = rounded == 0.0 && found.distance(entry) != 0.0;
                found.indices[entry] != NONE
                    && (has_vanished || rounded.is_infinite() || rounded >= radius)
            };
            parallel::position(count, is_lost).is_none()
        };
        let distances = if !own.is_f64 && holds_all(|distance| (distance as f32).into()) {
            collect::<f32>(count, found.k(), distance)
        } else if holds_all(|distance| distance) {
            collect::<f64>(count, found.k(), distance)
        } else {
            return Err(Error::DistanceOutOfRange);
        };
        Ok(Neighbours { distances, ..found })
    }
}

/// Prefers no scaling, and then the scaling that brings the largest value nearest to 1.
fn safe_exponent(
    magnitudes: Magnitudes,
    is_f64: bool,
    metric: Metric,
    underflow_matters: impl Fn(f64) -> bool,
) -> Option<i32> {
    let Some((smallest, largest)) = magnitudes.exponents() else {
        return Some(0);
    };
    let safe = SafeRange::of(is_f64, metric);
    let least = safe.low - smallest;
    let most = safe.high - 1 - largest;
    // Sums of absolute differences lose nothing to underflow, unless scaling down has rounded the
    // values.
    let least = match metric.sum() {
        Sum::Differences(Norm::L1) => least.min(0),
        Sum::Differences(Norm::SquaredL2) | Sum::Products => least,
    };
    let is_safe = |exponent| {
        exponent >= least || !underflow_matters(times_power_of_two(1.0, safe.low - exponent))
    };
    if most >= 0 && is_safe(0) {
        Some(0)
    } else if least <= most {
        Some((-largest).clamp(least, most))
    } else {
        is_safe(most).then_some(most)
    }
}

fn scale_distance(distance: f64, exponent: i32, metric: Metric) -> f64 {
    (0..metric.degree()).fold(distance, |scaled, _| times_power_of_two(scaled, exponent))
}

/// In two steps, since the factor itself may lie outside the floats.
pub fn times_power_of_two(value: f64, exponent: i32) -> f64 {
    let power = |exponent: i32| f64::from_bits(((1023 + exponent) as u64) << 52);
    value * power(exponent / 2) * power(exponent - exponent / 2)
}

fn collect<T: Float>(count: usize, dim: usize, value: impl Fn(usize) -> f64 + Sync) -> Matrix {
    Matrix::new(
        parallel::collect(count, |index| T::from_f64(value(index))),
        dim,
    )
}
