//! Launches the search kernels; see `kernels/search.cu`. Everything here stays on the card.

use std::sync::Arc;

use super::order::Ordered;
use super::space::{Builder, HEAP_LIMIT, MAX_WARPS};
use super::tree::Tree;
use crate::compute::Result;
use crate::compute::cuda::{Arg, Buffer, Grid, Module, WARP};
use crate::compute::search::cloud::DeviceCloud;
use crate::compute::search::job::{Counts, Searcher};
use crate::compute::search::lists::{Columns, Lists, Shape};
use crate::compute::search::{check_running_total, most_neighbours};
use crate::data::Float;

/// Dynamic shared memory that a block may have on any card, less the kernels' own arrays.
const SHARED_BYTES: usize = 42 << 10;
/// For pools too large for shared memory.
const SCRATCH_BYTES: usize = 1 << 30;
/// Warps that keep a multiprocessor busy.
const BUSY_WARPS: usize = 32;

/// Queries other than the tree's own points.
pub struct SortedQueries {
    ordered: Ordered,
    own_rows: Option<Buffer<u32>>,
    batches: Option<Buffer<u32>>,
}

impl SortedQueries {
    pub fn new<T: Float>(
        builder: &Builder,
        tree: &Tree<T>,
        cloud: DeviceCloud<T>,
        own_rows: Option<Buffer<u32>>,
    ) -> Result<Self> {
        Ok(Self { ordered: builder.order(&cloud, &tree.curve)?, own_rows, batches: cloud.batches })
    }
}

pub struct TreeSearcher<T> {
    pub builder: Builder,
    pub kernels: Module,
    pub tree: Arc<Tree<T>>,
    /// `None` for the tree's own points.
    pub queries: Option<SortedQueries>,
    /// Whether those are their own candidates too.
    pub lists_self: bool,
    pub limit: f64,
}

/// The `Queries` struct of the kernels.
impl<T> Arg for TreeSearcher<T> {
    fn push(&self, words: &mut Vec<u64>) {
        let (tree, count, null) = (&self.tree, self.query_count(), &0u64);
        let fields: [&dyn Arg; 5] = match &self.queries {
            Some(SortedQueries { ordered, own_rows, batches }) => {
                [&ordered.points, &ordered.keys, own_rows, batches, &count]
            }
            None => [&tree.points, null, null, &tree.batches, &count],
        };
        fields.push(words);
        u32::from(self.lists_self).push(words);
    }
}

impl<T> TreeSearcher<T> {
    fn query_count(&self) -> usize {
        self.queries.as_ref().map_or(self.tree.count, |queries| queries.ordered.keys.len())
    }

    /// Queries in a warp, and the grid for that. Few queries lie far apart and share no work, so they spread out.
    fn lanes(&self, warps: usize) -> (usize, Grid) {
        let spread = self.query_count() / (BUSY_WARPS * self.builder.gpu.multiprocessors);
        let width = if self.queries.is_some() { spread.clamp(1, WARP) } else { WARP };
        (width, Grid::new(self.query_count().div_ceil(width * warps), warps * WARP))
    }
}

impl<T: Float> Searcher<T> for TreeSearcher<T> {
    fn count(&self, cap: u32) -> Result<Counts> {
        let gpu = self.builder.gpu;
        let (by_query, totals) = (gpu.allocate(self.query_count())?, gpu.filled::<u64>(3, 0)?);
        let (width, grid) = self.lanes(MAX_WARPS);
        // SAFETY: there is a count for every query, and the tree and the queries are of this module's space.
        unsafe {
            self.kernels.launch(
                "count_within",
                grid,
                &[&*self.tree, self, &self.limit, &width, &cap, &most_neighbours::<T>(), &by_query, &totals],
            )
        }?;
        let totals = gpu.download(&totals)?;
        check_running_total::<T>(totals[2])?;
        Ok(Counts { by_query, sum: totals[0], kept: totals[2], largest: totals[1] as usize })
    }

    fn ranks_every_pair(&self) -> bool {
        self.tree.is_whole && self.queries.as_ref().is_none_or(|queries| queries.ordered.is_whole)
    }

    fn write(&self, shape: Shape, columns: Columns<T>) -> Result<()> {
        let (gpu, rank_bytes) = (self.builder.gpu, self.builder.space.rank_bytes());
        let lists = Lists { shape, columns, limit: self.limit };

        if shape.longest > 0 && (shape.offsets.is_some() || shape.longest <= HEAP_LIMIT) {
            let capacity = shape.longest.min(HEAP_LIMIT);
            let warp_bytes = capacity * WARP * rank_bytes;
            let warps = (SHARED_BYTES / warp_bytes).min(MAX_WARPS);
            let (width, grid) = self.lanes(warps);
            let grid = grid.with_shared(warps * warp_bytes);
            // SAFETY: the lists fill `shape.total` entries, and each warp has `capacity` rows of slots.
            unsafe { self.kernels.launch("search_heaps", grid, &[&*self.tree, self, &lists, &width, &capacity]) }?;
        }
        if shape.longest > HEAP_LIMIT {
            // A power of two wastes none of the sorting network.
            let kept = shape.longest.min(self.tree.count);
            let capacity = (kept + kept / 2 + WARP).next_power_of_two().min(self.tree.count + WARP);
            let (pool_bytes, most_blocks) = (capacity * rank_bytes, BUSY_WARPS * gpu.multiprocessors);
            let mut grid = Grid::new(self.query_count().min(most_blocks).min(SCRATCH_BYTES.div_ceil(pool_bytes)), WARP);
            let scratch =
                (pool_bytes > SHARED_BYTES).then(|| gpu.allocate::<u8>(grid.blocks * pool_bytes)).transpose()?;
            grid.shared_bytes = if scratch.is_some() { 0 } else { pool_bytes };
            // SAFETY: the lists fill `shape.total` entries, and each block has a pool with room for one more leaf
            // than it ever keeps.
            unsafe { self.kernels.launch("search_pools", grid, &[&*self.tree, self, &lists, &scratch, &capacity]) }?;
        }
        Ok(())
    }
}
