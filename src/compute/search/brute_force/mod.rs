//! Search in many dimensions, and under the metrics that a tree cannot prune.
//!
//! Every query meets every point of its batch. A cheap score of rounded rows rules most pairs
//! out, with a proven margin for the rounding, and the rest are measured exactly. The filter
//! decides only what is measured, so the two devices may round differently and still give the same
//! bits. `docs/exactness.md` derives the margin.
//!
//! Two kinds of data would let too many pairs through. Of a pile of equal rows, only the first few
//! are scanned. Crowds that are tight beside the spread of the data get balls; see [`balls`].

mod balls;
pub mod cpu;
pub mod cuda;

use std::ops::Range;

use super::{FilterKind, Metric};
use crate::data::Float;

/// The longest row is scaled to this, which both a half and a 16-bit integer hold.
const SCALED_REACH: f64 = 20_000.0;
/// A query longer than this after scaling could overflow a product, and is measured exactly
/// instead.
const LONGEST_QUERY: f64 = 100_000.0;
/// Under L1, scaled values are clamped to this. Twice as much, read as the bits of a half, is still
/// finite, and the sum of so many of those fits 31 bits.
const LARGEST_L1_VALUE: f64 = 15_000.0;
const MOST_L1_DIM: f64 = 65_536.0;
/// Rows that give the centre, and the usual reach.
const SAMPLE: usize = 512;

/// Which side of a search a row is rounded for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Points,
    Queries,
}

/// A reach for all but the wild rows, from a sample's distances from the centre. `None` if they
/// show nothing.
fn usual_reach(distances: impl Iterator<Item = f64>) -> Option<f64> {
    let mut distances = Vec::from_iter(distances.filter(|&own| own > 0.0 && own.is_finite()));
    distances.sort_unstable_by(f64::total_cmp);
    let largest = distances.last()?;
    let [quartile, high] = [75, 98].map(|percent| distances[distances.len() * percent / 100]);
    // A sizeable minority of long rows is worth coarser steps for the rest, up to a point.
    let minority = if high <= 128.0 * quartile { high } else { 0.0 };
    Some((16.0 * quartile).max(2.0 * minority).min(2.0 * largest))
}

/// How rows are scaled for the filter, and what their rounding may cost.
#[derive(Clone, Copy)]
pub struct Scaling {
    kind: FilterKind,
    scale: f64,
    /// Whether no smaller set of rows could have a larger scale.
    is_finest: bool,
    /// A row's margin is these times its residual and its norm, and `floor`. Those two are squared,
    /// except under L1.
    residual_weight: f64,
    norm_weight: f64,
    floor: f64,
    /// The filter cannot judge a row with a larger norm.
    longest: f64,
}

/// The reaches for which the margin covers the overflow and underflow of exact distances.
fn safe_reaches<T>() -> Range<f64> {
    if size_of::<T>() == 8 {
        2f64.powi(-400)..2f64.powi(500)
    } else {
        2f64.powi(-30)..2f64.powi(50)
    }
}

impl Scaling {
    /// `reach` is the largest distance of a point from the centre, or under L1 that of a value. If
    /// it is too large, there is no filter.
    fn new<T>(kind: FilterKind, reach: f64, dim: usize) -> Option<Self> {
        // The residual of rounding to half precision, relative to the norm, is about this.
        let balance = 2f64.powi(-12);
        let safe = safe_reaches::<T>();
        let (is_finest, fitted, dim) = (reach <= safe.start, reach.max(safe.start), dim as f64);
        match kind {
            FilterKind::Euclidean | FilterKind::InnerProduct => (reach < safe.end).then(|| Self {
                kind,
                scale: SCALED_REACH / fitted,
                is_finest,
                residual_weight: 0.5 / balance,
                norm_weight: 0.5 * balance + dim * 2f64.powi(-22) + 2f64.powi(-17),
                floor: 2f64.powi(-20),
                longest: LONGEST_QUERY,
            }),
            FilterKind::Manhattan => (reach < safe.end && dim <= MOST_L1_DIM).then(|| Self {
                kind,
                scale: LARGEST_L1_VALUE / fitted,
                is_finest,
                residual_weight: 1.0,
                norm_weight: dim * 2f64.powi(-25) + 2f64.powi(-17),
                floor: dim / 32.0,
                longest: 1e37,
            }),
        }
    }

    /// The filter's units to one of an exact distance, before that is reported.
    fn units(&self) -> f64 {
        match self.kind {
            FilterKind::Euclidean => self.scale * self.scale * 0.5,
            FilterKind::InnerProduct => self.scale * self.scale,
            FilterKind::Manhattan => self.scale,
        }
    }
}

/// Rows grouped by batch, and where each batch starts. Those with no batch come after the last.
fn by_batch(batches: Option<&[u32]>, rows: usize, batch_count: usize) -> (Vec<u32>, Vec<usize>) {
    let Some(batches) = batches else {
        return (Vec::from_iter(0..rows as u32), vec![0, rows]);
    };
    let mut order = Vec::from_iter(0..rows as u32);
    if !batches.is_sorted() {
        order.sort_by_key(|&row| batches[row as usize]);
    }
    let starts = (0..=batch_count)
        .map(|batch| order.partition_point(|&row| (batches[row as usize] as usize) < batch))
        .collect();
    (order, starts)
}

/// The distance, as [`Metric::reported`] takes it, from a query of zeros to every finite point, if
/// they all tie. No filter can thin those out, and the lowest rows are its neighbours.
fn distance_from_zeros<T: Float>(metric: Metric) -> Option<T> {
    match metric {
        Metric::Cosine => Some(T::from_f64(2.0)),
        Metric::Dot => Some(T::ZERO),
        Metric::L2 | Metric::L1 => None,
    }
}
