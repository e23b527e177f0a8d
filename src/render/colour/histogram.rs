//! The distribution of a scalar field.

use crate::data::parallel::{self, blocks};
use crate::data::robust_range;

const BINS: usize = 64;
/// Small layers stay on the calling thread, which then never queues behind a long job.
const ROWS_PER_TASK: usize = 1 << 16;

#[derive(Clone, Debug, PartialEq)]
pub struct Histogram {
    /// The range without its tails.
    pub usual: [f64; 2],
    /// The least and the greatest finite value.
    pub extremes: [f64; 2],
    /// What the bins cover. It stops short of wild values, which count in the outermost bins.
    pub span: [f64; 2],
    pub counts: Vec<usize>,
    /// The rows that have no number.
    pub missing: usize,
    pub is_whole: bool,
}

impl Histogram {
    pub(crate) fn of(len: usize, value_of: impl Fn(usize) -> f64 + Sync) -> Self {
        let join = |a: ([f64; 2], bool), b: ([f64; 2], bool)| {
            ([a.0[0].min(b.0[0]), a.0[1].max(b.0[1])], a.1 && b.1)
        };
        let surveys = parallel::map(blocks(len, ROWS_PER_TASK), |rows| {
            let finite = rows.map(&value_of).filter(|value| value.is_finite());
            finite
                .map(|value| ([value; 2], value as i64 as f64 == value))
                .reduce(join)
        });
        let (extremes, is_whole) = surveys
            .into_iter()
            .flatten()
            .reduce(join)
            .unwrap_or(([0.0, 1.0], false));
        // A sample can miss the few rows that differ.
        let usual = robust_range(len, &value_of);
        let usual = if extremes[0] <= usual[0] && usual[0] < usual[1] && usual[1] <= extremes[1] {
            usual
        } else {
            extremes
        };
        let margin = usual[1] - usual[0];
        let span = [
            extremes[0].max(usual[0] - margin),
            extremes[1].min(usual[1] + margin),
        ];

        // Bins of a width that is not whole would hold now one whole number and now two.
        let width = (span[1] - span[0]) / BINS as f64;
        let (span, bins) = if is_whole {
            let width = width.ceil().max(1.0);
            let bins = ((span[1] - span[0]) / width) as usize + 1;
            ([span[0] - 0.5, span[0] - 0.5 + bins as f64 * width], bins)
        } else {
            (span, BINS)
        };
        let scale = bins as f64 / (span[1] - span[0]);
        let mut counts = vec![0; bins];
        let parts = parallel::map(blocks(len, ROWS_PER_TASK), |rows| {
            let mut counts = [0; BINS + 1];
            let values = rows.map(&value_of).filter(|value| !value.is_nan());
            for value in values {
                let bin = ((value - span[0]) * scale) as usize;
                counts[bin.min(bins - 1)] += 1;
            }
            counts
        });
        for part in parts {
            for (count, part) in counts.iter_mut().zip(part) {
                *count += part;
            }
        }
        Self {
            usual,
            extremes,
            span,
            missing: len - counts.iter().sum::<usize>(),
            counts,
            is_whole,
        }
    }

    /// The range that suits a map with a middle: around zero, if there are values on both sides of
    /// that.
    pub(crate) fn centred(&self) -> [f64; 2] {
        let largest = self.usual[0].abs().max(self.usual[1].abs());
        if self.extremes[0] < 0.0 && 0.0 < self.extremes[1] {
            [-largest, largest]
        } else {
            self.usual
        }
    }
}
