//! A length that suits a cloud, for defaults and sliders.

use std::ops::Range;

use super::Index;
use crate::compute::Result;
use crate::data::{Chunked, Float, Matrix, Progress, Rows, parallel};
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
    let plan = Probing::of(points.len(), points.dim());
    let of_axis = |axis: usize| plan.probes.map(|probe| points.get(probe, axis));
    let by_axis = Vec::from_iter((0..points.dim()).map(of_axis));
    let of_block = |steps: Range<usize>| {
        let rows = steps.map(|step| plan.row(step));
        let counts = |row: usize, probe: usize| share_batch(row, plan.probes[probe]);
        with_rows!(points, points => nearest_squares(points, &by_axis, rows, plan.rank, counts))
    };
    let block_len = TASK_VALUES.div_ceil(points.dim());
    let blocks = parallel::map(parallel::blocks(plan.steps, block_len), of_block);
    median_reach(&blocks, plan.rank)
}

/// As [`typical_spacing`], for a cloud that is read part by part.
pub fn streamed_spacing(cloud: &dyn Chunked, progress: &Progress) -> Result<f64> {
    let chunking = cloud.chunking();
    let plan = Probing::of(chunking.len() as usize, 3);
    let probes = parallel::try_map(plan.probes, |row| -> Result<_> {
        let chunk = chunking.chunk_of(row as u64);
        let first = chunking.rows_of(chunk).start as usize;
        Ok(cloud.points(chunk, progress)?.position(row - first))
    })?;
    let by_axis = [0, 1, 2].map(|axis| std::array::from_fn(|probe| probes[probe][axis]));
    progress.begin("Finding the spacing", chunking.chunk_count() as u64);
    let blocks = parallel::try_map(0..chunking.chunk_count(), |chunk| -> Result<_> {
        let first = chunking.rows_of(chunk).start as usize;
        let own = first..first + chunking.len_of(chunk);
        let steps = own.start / plan.stride..plan.steps.min(own.end.div_ceil(plan.stride));
        let rows = steps
            .map(|step| plan.row(step))
            .filter(|row| own.contains(row));
        let rows = rows.map(|row| row - first);
        progress.advance(1)?;
        Ok(with_rows!(&cloud.points(chunk, progress)?, points => {
            nearest_squares(points, &by_axis, rows, plan.rank, |_, _| true)
        }))
    })?;
    Ok(median_reach(&blocks, plan.rank))
}

/// Which rows probe, and which they look at.
struct Probing {
    probes: [usize; PROBES],
    /// One row is looked at in each of `steps` runs of `stride`.
    steps: usize,
    stride: usize,
    /// The spacing is the distance to this neighbour among those.
    rank: usize,
}

impl Probing {
    fn of(len: usize, dim: usize) -> Self {
        let stride = (len * dim.div_ceil(3) / ROWS_PROBED).clamp(1, TYPICAL_NEIGHBOURS);
        Self {
            probes: std::array::from_fn(|probe| (2 * probe + 1) * len / (2 * PROBES)),
            steps: len / stride,
            stride,
            rank: (TYPICAL_NEIGHBOURS / stride).min(len.div_ceil(4)),
        }
    }

    fn row(&self, step: usize) -> usize {
        step * self.stride + step * 7919 % self.stride
    }
}

fn median_reach(blocks: &[[Vec<f64>; PROBES]], rank: usize) -> f64 {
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
    by_axis: &[[f64; PROBES]],
    rows: impl Iterator<Item = usize>,
    count: usize,
    counts: impl Fn(usize, usize) -> bool,
) -> [Vec<f64>; PROBES] {
    let mut least: [Vec<f64>; PROBES] = Default::default();
    let mut bounds = [f64::INFINITY; PROBES];
    for row in rows {
        let mut squares = [0.0; PROBES];
        for (&value, of_probes) in points.row(row).iter().zip(by_axis) {
            for (square, own) in squares.iter_mut().zip(of_probes) {
                *square += (value.into() - own).powi(2);
            }
        }
        let is_nearer = |probe: usize| squares[probe] < bounds[probe];
        if !(0..PROBES).fold(false, |any, probe| any | is_nearer(probe)) {
            continue;
        }
        for (probe, square) in squares.into_iter().enumerate() {
            if square < bounds[probe] && square.is_normal() && counts(row, probe) {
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
