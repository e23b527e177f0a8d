//! Farthest-point sampling on the card; see `kernels/farthest.cu`.

use super::space::Builder;
use super::tree::Tree;
use crate::compute::Result;
use crate::compute::cuda::{Arg, Buffer, Grid, Module, WARP};
use crate::data::{Float, Progress, parallel};

/// Samples in one launch, which bounds the wait for a cancel.
const STRETCH: usize = 1 << 12;
/// The size of the kernel's `Farthest`.
const FARTHEST_BYTES: usize = 16;

impl Builder {
    pub fn farthest<T: Float>(
        &self,
        kernels: &Module,
        tree: &Tree<T>,
        n: usize,
        progress: &Progress,
    ) -> Result<Buffer<u32>> {
        let gpu = self.gpu;
        let sizes: Vec<usize> =
            gpu.download(&tree.batch_starts)?.windows(2).map(|ends| (ends[1] - ends[0]) as usize).collect();
        let (batches, largest) = (sizes.len(), sizes.iter().copied().max().unwrap_or(0));
        let mut offsets = vec![0];
        sizes.iter().for_each(|&size| offsets.push(offsets[offsets.len() - 1] + size.min(n) as u32));
        let (rows, latest) = (gpu.allocate(offsets[batches] as usize)?, gpu.allocate::<u32>(batches)?);
        let offsets = gpu.upload(&offsets)?;

        let [leaves, regions] = [2, 3].map(|level| tree.count.div_ceil(WARP.pow(level)) + batches);
        let for_each_warp = |entries: usize| gpu.allocate::<u8>(entries * WARP * FARTHEST_BYTES);
        let gaps: [&dyn Arg; 4] =
            [&gpu.allocate::<T>(tree.count)?, &for_each_warp(leaves)?, &for_each_warp(regions)?, &leaves];
        let grid = Grid::new(batches, WARP * WARP);
        progress.begin("Sampling", n.min(largest) as u64);
        for turns in parallel::blocks(n.min(largest), STRETCH) {
            // SAFETY: there is a gap for every point, an entry for every box in every batch, and a row for every
            // sample that `offsets` allows.
            unsafe {
                kernels.launch(
                    "sample_farthest",
                    grid,
                    &[tree, &gaps, &offsets, &turns.start, &turns.end, &latest, &rows],
                )
            }?;
            gpu.finish()?;
            progress.advance(turns.len() as u64)?;
        }
        Ok(rows)
    }
}
