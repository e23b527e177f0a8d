//! The components of a radius graph on the GPU; see `kernels/search/tree/components.cu`.

use super::space::Builder;
use super::tree::Tree;
use crate::compute::Result;
use crate::compute::cuda::{Buffer, Grid, Module, WARP};
use crate::data::Progress;

impl Builder {
    /// For each row, the lowest row that a chain of steps within `limit` leads to. A row that is
    /// not finite has `NONE`.
    pub fn components<T>(
        &self,
        kernels: &Module,
        tree: &Tree<T>,
        limit: f64,
        progress: &Progress,
    ) -> Result<Buffer<u32>> {
        let gpu = self.gpu;
        let count = tree.count;
        let leaves = count.div_ceil(WARP);
        let warps = self.space.max_warps();
        let by_leaf = Grid::new(leaves.div_ceil(warps), warps * WARP);
        let queries = tree.own_queries(true);
        let parents = gpu.allocate::<u32>(leaves * WARP)?;
        let lowest = gpu.filled::<u32>(count, 0xff)?;
        let labels = gpu.allocate(count)?;
        progress.begin("Joining neighbours", 0);
        // SAFETY: every place of whole leaves has a parent, which the first kernel sets to a place
        // that is no higher. Every point has a lowest row and a label.
        unsafe {
            kernels.seed_sets(by_leaf, tree, queries, limit, &parents)?;
            gpu.in_timeboxes(leaves, by_leaf, progress, |grid, timebox| {
                kernels.join_sets(grid, timebox, tree, queries, limit, &parents)
            })?;
            kernels.find_lowest_rows(Grid::covering(count), tree, count, &parents, &lowest)?;
            kernels.label_rows(
                Grid::covering(count),
                tree,
                count,
                &parents,
                &lowest,
                &labels,
            )?;
        }
        Ok(labels)
    }
}
