//! A length that suits a cloud, for defaults and sliders.

use super::Index;
use crate::data::{Matrix, parallel};

/// The spacing holds about this many points.
const TYPICAL_NEIGHBOURS: usize = 16;
/// The spacing is the median of what this many points see.
const PROBES: usize = 31;
/// Each probe looks at every point up to about this many, and at a fair share beyond that.
const ROWS_PROBED: usize = 50_000;

/// The distance within which a typical point has 16 others of its batch, to two digits.
#[doc(hidden)]
pub fn typical_spacing(index: &Index) -> f64 {
    let batch_of = index.batches().map(|batches| batches.of_row());
    spacing_within(index.points(), |a, b| {
        batch_of.is_none_or(|batch_of| batch_of[a] == batch_of[b])
    })
}

/// As [`typical_spacing`]. It builds no tree, so that opening a file need not wait for one: among
/// every nth point, the same distance holds an nth as many.
pub fn spacing_within(points: &Matrix, share_batch: impl Fn(usize, usize) -> bool + Sync) -> f64 {
    if points.is_empty() {
        return 1.0;
    }
    let stride =
        (points.len() * points.dim().div_ceil(3) / ROWS_PROBED).clamp(1, TYPICAL_NEIGHBOURS);
    let rank = (TYPICAL_NEIGHBOURS / stride).min(points.len().div_ceil(4));
    let reach = |probe: usize| {
        let from = (2 * probe + 1) * points.len() / (2 * PROBES);
        let rows = (0..points.len() / stride).map(|step| step * stride + step * 7919 % stride);
        let rows = rows.filter(|&row| share_batch(row, from));
        let square = |row| {
            (0..points.dim())
                .map(|axis| (points.get(row, axis) - points.get(from, axis)).powi(2))
                .sum()
        };
        let mut squares: Vec<f64> = rows
            .map(square)
            .filter(|square: &f64| square.is_normal())
            .collect();
        let place = rank.min(squares.len()).checked_sub(1)?;
        Some(
            squares
                .select_nth_unstable_by(place, f64::total_cmp)
                .1
                .sqrt(),
        )
    };
    let mut reaches: Vec<f64> = parallel::map(0..PROBES, reach)
        .into_iter()
        .flatten()
        .collect();
    reaches.sort_by(f64::total_cmp);
    reaches
        .get(reaches.len() / 2)
        .and_then(|median| format!("{median:.1e}").parse().ok())
        .unwrap_or(1.0)
}
