//! Which points count as a query's neighbours.

use super::Metric;
use crate::compute::{Error, Result};
use crate::data::{Float, MAX_ROWS, Matrix, Neighbours, Within};

/// Which points count as a query's neighbours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Neighbourhood {
    /// This many of the nearest.
    Knn(usize),
    /// Those within a distance.
    Radius {
        /// A neighbour is closer than this.
        radius: f64,
        /// Keeps only this many of the nearest.
        cap: Option<usize>,
    },
}

impl Neighbourhood {
    /// The most neighbours that a query has, if there is a limit.
    pub fn most(self) -> Option<usize> {
        match self {
            Self::Knn(k) => Some(k),
            Self::Radius { cap, .. } => cap,
        }
    }

    pub(crate) fn check(self, metric: Metric) -> Result<()> {
        match self {
            Self::Knn(0) => Err(Error::parameter("k", "at least 1", 0)),
            Self::Knn(k) => Error::check_limit("k", MAX_ROWS, k),
            Self::Radius { radius, .. }
                if radius.is_nan() || (radius < 0.0 && !metric.may_be_negative()) =>
            {
                Err(Error::parameter(
                    "the radius",
                    "a number that is not negative",
                    radius,
                ))
            }
            Self::Radius { cap: Some(0), .. } => Err(Error::parameter("the cap", "at least 1", 0)),
            Self::Radius { .. } => Ok(()),
        }
    }

    /// The longest that a list may be.
    pub(crate) fn max_len(self) -> u32 {
        self.most().unwrap_or(MAX_ROWS).min(MAX_ROWS) as u32
    }

    /// The length of every list, or 0 if their lengths differ.
    pub(crate) fn fixed_len(self) -> usize {
        match self {
            Self::Knn(k) => k,
            Self::Radius { .. } => 0,
        }
    }

    /// The largest sum that counts, as `Metric::reported` takes it. It is below all sums if none
    /// does.
    pub(crate) fn limit<T: Float>(self, metric: Metric) -> T {
        let Self::Radius { radius, .. } = self else {
            return T::INFINITY;
        };
        // Bisects over the floats in order. Each is compared with the radius as it would be
        // reported, so no rounding comes between the two.
        let float = |ordered: i64| {
            T::from_f64(f64::from_bits(ordered.unsigned_abs()).copysign(ordered as f64))
        };
        let mut outside = f64::INFINITY.to_bits() as i64;
        let mut inside = if metric.may_be_negative() {
            -outside
        } else {
            0
        };
        if radius == 0.0 && inside == 0 {
            return T::from_f64(-1.0);
        }
        while outside.abs_diff(inside) > 1 {
            let middle = i64::midpoint(inside, outside);
            if metric.reported(float(middle)).into() < radius {
                inside = middle;
            } else {
                outside = middle;
            }
        }
        float(inside)
    }

    /// The result, from every query's list end to end. Only a radius search has `offsets` and drops
    /// neighbours.
    pub(crate) fn result<T: Float>(
        self,
        indices: Vec<u32>,
        distances: Vec<T>,
        offsets: Vec<u64>,
        dropped: u64,
    ) -> Within {
        let (dim, offsets) = match self {
            Self::Knn(k) => (k, None),
            Self::Radius { .. } => (1, Some(offsets)),
        };
        let distances = Matrix::new(distances, dim);
        Within {
            neighbours: Neighbours {
                indices,
                distances,
                offsets,
            },
            dropped,
        }
    }
}
