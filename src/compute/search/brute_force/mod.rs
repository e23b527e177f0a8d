//! Search in many dimensions, and under the metrics that a tree cannot prune.
//!
//! Every query meets every point of its batch. A cheap product of rounded rows rules most pairs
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

/// How rows are scaled for the filter, and what their rounding may cost.
#[derive(Clone, Copy)]
pub struct Scaling {
    kind: FilterKind,
    scale: f64,
    /// Whether no smaller set of rows could have a larger scale.
    is_finest: bool,
    /// A row's margin is these times its squared residual and its squared norm, and `floor`.
    residual_weight: f64,
    norm_weight: f64,
    floor: f64,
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
    /// `reach` is the largest distance of a point from the centre. If it is too large, there is no
    /// filter.
    fn new<T>(kind: FilterKind, reach: f64, dim: usize) -> Option<Self> {
        // The residual of rounding to half precision, relative to the norm, is about this.
        let balance = 2f64.powi(-12);
        let safe = safe_reaches::<T>();
        (reach < safe.end).then(|| Self {
            kind,
            scale: SCALED_REACH / reach.max(safe.start),
            is_finest: reach <= safe.start,
            residual_weight: 0.5 / balance,
            norm_weight: 0.5 * balance + dim as f64 * 2f64.powi(-22) + 2f64.powi(-17),
            floor: 2f64.powi(-20),
        })
    }

    /// The filter's units to one of an exact distance, before that is reported.
    fn units(&self) -> f64 {
        let share = match self.kind {
            FilterKind::Euclidean => 0.5,
            FilterKind::InnerProduct => 1.0,
        };
        self.scale * self.scale * share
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
