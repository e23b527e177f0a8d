//! Farthest-point sampling on the GPU; see `kernels/search/tree/farthest.cu`.

use std::iter::repeat_n;
use std::ops::Range;

use super::space::Builder;
use super::tree::Tree;
use crate::compute::Result;
use crate::compute::cuda::abi::{Arg, SampleDistances};
use crate::compute::cuda::{Buffer, Gpu, Grid, Module, WARP};
use crate::compute::search::Quota;
use crate::compute::search::quota::Shares;
use crate::data::{Float, Progress};

const THREADS: usize = WARP * WARP;
/// Values that one multiprocessor reads in the first launch, if no box prunes.
const FIRST_VALUES: usize = 1 << 29;

/// A block for each batch, in few dimensions or in many.
pub fn grid(batches: usize) -> Grid {
    Grid::new(batches, THREADS)
}

/// Runs the turns that give each batch, from `starts`, up to `samples` samples. Nothing waits for
/// the last launch.
pub fn take_turns(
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

impl Builder {
    /// `starts` is the tree's `batch_starts`.
    pub fn farthest<T: Float>(
        &self,
        kernels: &Module,
        tree: &Tree<T>,
        starts: &[u32],
        quotas: &[Quota],
        progress: &Progress,
    ) -> Result<Buffer<u32>> {
        let gpu = self.gpu;
        let shares = Shares::new(quotas, starts);
        let batches = quotas.len();
        let rows = gpu.allocate(shares.total)?;
        let latest = gpu.allocate::<u32>(batches)?;
        let quotas = gpu.upload(&shares.quotas)?;

        let [leaves, regions] = [2, 3].map(|level| tree.count.div_ceil(WARP.pow(level)) + batches);
        let for_each_warp = |entries: usize| gpu.allocate(entries * WARP);
        let of_points = gpu.allocate::<T>(tree.count)?;
        let of_leaves = for_each_warp(leaves)?;
        let of_regions = for_each_warp(regions)?;
        let gaps = SampleDistances {
            of_points: of_points.arg(),
            of_leaves: of_leaves.at(0),
            of_regions: of_regions.at(0),
            leaves_per_warp: leaves.arg(),
        };
        take_turns(
            gpu,
            shares.largest,
            &starts[..=batches],
            self.space.dim,
            progress,
            |grid, turns| {
                // SAFETY: there is a gap for every point, an entry for every box in every batch,
                // and a row for every sample of every quota.
                unsafe {
                    kernels.sample_farthest(
                        grid,
                        tree,
                        gaps,
                        &quotas,
                        turns.start,
                        turns.end,
                        &latest,
                        &rows,
                    )
                }
            },
        )?;
        Ok(rows)
    }
}
