//! Farthest-point sampling on the card; see `kernels/farthest.cu`.

use super::space::Builder;
use super::tree::Tree;
use crate::compute::Result;
use crate::compute::cuda::{Arg, Buffer, Grid, Module, WARP};
use crate::compute::search::Quota;
use crate::compute::search::quota::Shares;
use crate::data::{Float, Progress, parallel};

/// Samples in one launch, which bounds the wait for a cancel.
const STRETCH: usize = 1 << 12;
/// The size of the kernel's `Farthest`.
const FARTHEST_BYTES: usize = 16;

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
        let (shares, batches) = (Shares::new(quotas, starts), quotas.len());
        let (rows, latest) = (gpu.allocate(shares.total)?, gpu.allocate::<u32>(batches)?);
        let quotas = gpu.upload(&shares.quotas)?;

        let [leaves, regions] = [2, 3].map(|level| tree.count.div_ceil(WARP.pow(level)) + batches);
        let for_each_warp = |entries: usize| gpu.allocate::<u8>(entries * WARP * FARTHEST_BYTES);
        let gaps: [&dyn Arg; 4] =
            [&gpu.allocate::<T>(tree.count)?, &for_each_warp(leaves)?, &for_each_warp(regions)?, &leaves];
        let grid = Grid::new(batches, WARP * WARP);
        progress.begin("Sampling", shares.largest as u64);
        for turns in parallel::blocks(shares.largest, STRETCH) {
            // SAFETY: there is a gap for every point, an entry for every box in every batch, and a row for every
            // sample of every quota.
            unsafe {
                kernels.launch(
                    "sample_farthest",
                    grid,
                    &[tree, &gaps, &quotas, &turns.start, &turns.end, &latest, &rows],
                )
            }?;
            // The caller may have work of its own to do during the last launch.
            if turns.end < shares.largest {
                gpu.finish()?;
            }
            progress.advance(turns.len() as u64)?;
        }
        Ok(rows)
    }
}
