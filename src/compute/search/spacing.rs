//! A length that suits a cloud, for defaults and sliders.

use std::ops::Range;

use super::Index;
use crate::data::{Float, Matrix, Rows, parallel};
use crate::with_rows;

/// The spacing holds about this many points.
const TYPICAL_NEIGHBOURS: usize = 16;
/// The spacing is the median of what this many points see.
const PROBES: usize = 31;
/// Each probe looks at every point up to about this many, and at a fair share beyond that.
const ROWS_PROBED: usize = 50_000;
const TASK_VALUES: usize = 1 << 17;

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
    let probes = std::array::from_fn(|probe| (2 * probe + 1) * points.len() / (2 * PROBES));
    let of_block = |steps: Range<usize>| {
        let rows = steps.map(|step| step * stride + step * 7919 % stride);
        with_rows!(points, points => nearest_squares(points, probes, rows, rank, &share_batch))
    };
    let steps = points.len() / stride;
    let block_len = TASK_VALUES.div_ceil(points.dim());
    let blocks = parallel::map(parallel::blocks(steps, block_len), of_block);
    let reach = |probe: usize| {
        let mut squares = Vec::from_iter(blocks.iter().flat_map(|block| &block[probe]));
        squares.sort_by(|a, b| a.total_cmp(b));
        squares.truncate(rank);
        squares.last().map(|square| square.sqrt())
    };
    let mut reaches = Vec::from_iter((0..PROBES).filter_map(reach));
    reaches.sort_by(f64::total_cmp);
    reaches
        .get(reaches.len() / 2)
        .and_then(|median| format!("{median:.1e}").parse().ok())
        .unwrap_or(1.0)
}

/// For each probe, its `count` least squared distances to the `rows` of its batch, in order. All
/// probes meet a row together, so that it is read once.
fn nearest_squares<T: Float>(
    points: &Rows<T>,
    probes: [usize; PROBES],
    rows: impl Iterator<Item = usize>,
    count: usize,
    share_batch: impl Fn(usize, usize) -> bool,
) -> [Vec<f64>; PROBES] {
    let of_axis = |axis: usize| probes.map(|probe| points.row(probe)[axis].into());
    let by_axis: Vec<[f64; PROBES]> = (0..points.dim()).map(of_axis).collect();
    let mut least: [Vec<f64>; PROBES] = Default::default();
    let mut bounds = [f64::INFINITY; PROBES];
    for row in rows {
        let mut squares = [0.0; PROBES];
        for (&value, of_probes) in points.row(row).iter().zip(&by_axis) {
            for (square, own) in squares.iter_mut().zip(of_probes) {
                *square += (value.into() - own).powi(2);
            }
        }
        let is_nearer = |probe: usize| squares[probe] < bounds[probe];
        if !(0..PROBES).fold(false, |any, probe| any | is_nearer(probe)) {
            continue;
        }
        for (probe, square) in squares.into_iter().enumerate() {
            if square < bounds[probe] && square.is_normal() && share_batch(row, probes[probe]) {
                let kept = &mut least[probe];
                kept.insert(kept.partition_point(|&other| other < square), square);
                kept.truncate(count);
                if kept.len() == count {
                    bounds[probe] = kept[count - 1];
                }
            }
        }
    }
    least
}
