//! Farthest-point sampling in many dimensions; see `kernels/search/brute_force/farthest.cu`.

use std::iter::repeat_n;
use std::ops::Range;

use super::Table;
use crate::compute::cuda::{Gpu, Grid, WARP};
use crate::compute::search::Quota;
use crate::compute::search::quota::Shares;
use crate::compute::{Phase, Result, Timings};
use crate::data::{Float, NONE, Progress};

const THREADS: usize = WARP * WARP;
/// Values that one multiprocessor reads in the first launch.
const FIRST_VALUES: usize = 1 << 29;

/// A block for each batch.
pub fn grid(batches: usize) -> Grid {
    Grid::new(batches, THREADS)
}

/// Runs the turns that give each batch, from `starts`, up to `samples` samples. Nothing waits for
/// the last launch.
fn take_turns(
    gpu: &Gpu,
    samples: usize,
    starts: &[u32],
    dim: usize,
    progress: &Progress,
    launch: impl Fn(Grid, Range<usize>) -> Result<()>,
) -> Result<()> {
    let sizes = starts
        .windows(2)
        .map(|ends| THREADS.max((ends[1] - ends[0]) as usize));
    let busiest = sizes
        .clone()
        .fold(sizes.sum::<usize>() / gpu.multiprocessors, usize::max);
    progress.begin("Sampling", samples as u64);
    gpu.in_timed_slices(
        repeat_n(busiest * dim, samples),
        FIRST_VALUES,
        samples,
        progress,
        |turns| {
            launch(grid(starts.len() - 1), turns.clone())?;
            Ok(progress.advance(turns.len() as u64)?)
        },
    )
}

impl<T: Float> Table<T> {
    pub fn farthest(
        &self,
        gpu: &Gpu,
        quotas: &[Quota],
        progress: &Progress,
        timings: &mut Timings,
    ) -> Result<Vec<u32>> {
        let kernels = gpu.module(self.form.program("search/brute_force/farthest.cu"), timings)?;
        let starts = Vec::from_iter(self.starts.iter().map(|&start| start as u32));
        let shares = Shares::new(quotas, &starts);
        let places = self.order.len();
        gpu.measure(timings, Phase::Query, || {
            let places_from = gpu.upload(&starts)?;
            let quotas = gpu.upload(&shares.quotas)?;
            let gaps = gpu.allocate::<T>(places)?;
            let chosen = gpu.allocate::<u32>(shares.total)?;
            let rows = &self.rows;
            let order = &self.order;
            take_turns(
                gpu,
                shares.largest,
                &starts[..=quotas.len()],
                rows.dim,
                progress,
                |grid, turns| {
                    // SAFETY: every batch has a start and a quota, every place a gap, and every
                    // sample an entry.
                    unsafe {
                        kernels.sample_rows(
                            grid,
                            rows,
                            order,
                            &places_from,
                            &quotas,
                            &gaps,
                            turns.start,
                            turns.end,
                            &chosen,
                        )
                    }
                },
            )?;
            Ok(gpu
                .download(&chosen)?
                .into_iter()
                .filter(|&row| row != NONE)
                .collect())
        })
    }
}
