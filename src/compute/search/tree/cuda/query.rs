//! Launches the search kernels; see `kernels/search/tree/search.cu`. Everything here stays on the
//! GPU.

use std::ops::Range;
use std::sync::Arc;

use super::order::Ordered;
use super::space::{Builder, Space};
use super::tree::Tree;
use crate::compute::cuda::abi::{self, Arg};
use crate::compute::cuda::{BUSY_WARPS, Buffer, Grid, Module, WARP};
use crate::compute::search::cloud::DeviceCloud;
use crate::compute::search::gpu::{Counts, Searcher};
use crate::compute::search::lists::{Columns, Lists, Shape};
use crate::compute::search::{
    Neighbourhood, check_running_total, enough_to_count, most_neighbours,
};
use crate::compute::{Result, Timings};
use crate::data::{Float, Progress};

/// Dynamic shared memory that a block may have on any GPU, beside the kernels' own arrays.
pub const SHARED_BYTES: usize = 42 << 10;
/// For pools too large for shared memory.
const SCRATCH_BYTES: usize = 1 << 30;
/// Tasks for each block of the pool kernel, so that the blocks end together.
const POOL_TASKS: usize = 16;
/// The most queries in such a task. Taking them singly would cost more than skipping those with
/// short lists.
const POOL_WIDTH: usize = 16;

/// One block of the kernel whose lanes each have a heap of `capacity`.
pub fn heap_grid(space: Space, capacity: usize) -> Grid {
    let warp_bytes = capacity * WARP * space.rank_bytes();
    let warps = (SHARED_BYTES / warp_bytes).min(space.max_warps());
    Grid::new(1, warps * WARP).with_shared(warps * warp_bytes)
}

/// One block of the kernel with a pool of `capacity`, and the buckets of its histogram. A pool that
/// does not fit shared memory gets none of that, and no histogram.
pub fn pool_grid(space: Space, capacity: usize) -> (Grid, usize) {
    let buckets = (capacity / 2).next_multiple_of(WARP);
    let bytes = capacity * (space.rank_bytes() + size_of::<u16>()) + buckets * size_of::<u32>();
    let block = Grid::new(1, WARP);
    if bytes <= SHARED_BYTES {
        (block.with_shared(bytes), buckets)
    } else {
        (block, 0)
    }
}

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
        let arranged = builder.arrange(cloud, tree.columns.as_ref(), Some(&tree.curve))?;
        Ok(Self {
            ordered: arranged.ordered,
            own_rows,
            batches: arranged.batches,
        })
    }
}

impl Builder {
    /// A searcher's `kernels` and `networks`.
    pub fn load_search<T>(
        &self,
        tree: &Tree<T>,
        queries: usize,
        neighbourhood: Neighbourhood,
        timings: &mut Timings,
    ) -> Result<(Module, Option<Module>)> {
        let batched = tree.batches.is_some();
        let networks =
            (self.space).network_program(neighbourhood.most(), [queries, tree.count], batched);
        let mut load = |program| self.gpu.module(program, timings);
        Ok((
            load(self.space.search_program(batched))?,
            networks.map(load).transpose()?,
        ))
    }
}

pub struct TreeSearcher<T> {
    pub builder: Builder,
    pub kernels: Module,
    /// If sorting networks suit the search.
    pub networks: Option<Module>,
    pub tree: Arc<Tree<T>>,
    /// `None` for the tree's own points.
    pub queries: Option<SortedQueries>,
    /// Only the queries at these places are searched, and their lists are in that order. The first
    /// must start a leaf.
    pub slice: Option<Range<usize>>,
    /// Whether the tree's own points are their own candidates too.
    pub lists_self: bool,
    pub limit: f64,
    /// Whether a count must go on past its cap.
    pub counts_dropped: bool,
    pub progress: Progress,
}

impl<T> Arg<abi::Queries> for TreeSearcher<T> {
    fn arg(&self) -> abi::Queries {
        let first = self.slice.as_ref().map_or(0, |slice| slice.start);
        let offset = first * self.builder.space.point_bytes();
        let sliced = abi::Queries {
            count: self.query_count().arg(),
            is_slice: self.slice.is_some().arg(),
            ..self.tree.own_queries(self.lists_self)
        };
        match &self.queries {
            None => abi::Queries {
                points: self.tree.points.at(offset).arg(),
                first_leaf: (first / WARP).arg(),
                ..sliced
            },
            Some(queries) => abi::Queries {
                points: queries.ordered.points.at(offset).arg(),
                keys: queries.ordered.keys.at(first),
                own_rows: queries.own_rows.arg(),
                batches: queries.batches.arg(),
                ..sliced
            },
        }
    }
}

impl<T> TreeSearcher<T> {
    fn query_count(&self) -> usize {
        match (&self.slice, &self.queries) {
            (Some(slice), _) => slice.len(),
            (None, Some(queries)) => queries.ordered.keys.len(),
            (None, None) => self.tree.count,
        }
    }

    /// Gives each query a lane, in blocks like `block`. `launch` is also told the number of queries
    /// in a warp.
    fn by_lanes(
        &self,
        block: Grid,
        launch: impl Fn(Grid, abi::Timebox, usize) -> Result<()>,
    ) -> Result<()> {
        let gpu = self.builder.gpu;
        // Few queries lie far apart and share no work, so they spread out.
        let spread = self.query_count() / (BUSY_WARPS * gpu.multiprocessors);
        let width = if self.queries.is_some() {
            spread.clamp(1, WARP)
        } else {
            WARP
        };
        self.by_warps(block, width, |grid, timebox| launch(grid, timebox, width))
    }

    /// Gives each warp `width` queries.
    fn by_warps(
        &self,
        block: Grid,
        width: usize,
        launch: impl Fn(Grid, abi::Timebox) -> Result<()>,
    ) -> Result<()> {
        let warps = self.query_count().div_ceil(width);
        let grid = Grid {
            blocks: warps.div_ceil(block.threads / WARP),
            ..block
        };
        (self.builder.gpu).in_timeboxes(warps, grid, &self.progress, launch)
    }

    fn write_by_networks(&self, networks: &Module, lists: &Lists<T>) -> Result<()> {
        let capacity = self.builder.space.network_capacity(lists.shape.longest);
        let block = heap_grid(self.builder.space, capacity);
        let failures = self.builder.gpu.filled::<u32>(1, 0)?;
        self.by_warps(block, WARP, |grid, timebox| {
            // SAFETY: the lists fill their shape and are no longer than the search asked for, which
            // the networks were sized by. Each warp has `capacity` rows of slots.
            unsafe {
                networks.search_networks(
                    grid,
                    timebox,
                    &*self.tree,
                    self,
                    lists,
                    capacity,
                    &failures,
                )
            }
        })
    }

    fn write_long_lists(&self, lists: &Lists<T>) -> Result<()> {
        let gpu = self.builder.gpu;
        let space = self.builder.space;
        let count = self.query_count();
        // Beside the list there is room for the rest of its last bucket, and for one more leaf.
        let kept = lists.shape.longest.min(self.tree.count);
        let capacity = (kept + kept / 2 + 2 * WARP).min(self.tree.count + WARP);
        let (block, buckets) = pool_grid(space, capacity);
        let mut grid = Grid {
            blocks: count.clamp(1, BUSY_WARPS * gpu.multiprocessors),
            ..block
        };
        let mut spill = None;
        if grid.shared_bytes == 0 {
            let pool_bytes = capacity * space.rank_bytes();
            grid.blocks = gpu.fitting(
                grid.blocks.min(SCRATCH_BYTES.div_ceil(pool_bytes)),
                pool_bytes,
            )?;
            spill = Some(gpu.allocate::<u8>(grid.blocks * pool_bytes)?);
        }
        // Lists in scratch memory are so long that one is task enough.
        let most = if spill.is_some() { 1 } else { POOL_WIDTH };
        let width = (count / (POOL_TASKS * grid.blocks)).clamp(1, most);
        gpu.in_timeboxes(
            count.div_ceil(width),
            grid,
            &self.progress,
            |grid, timebox| {
                // SAFETY: the lists fill their shape, and each block has a pool with room for one
                // more leaf than it ever keeps.
                unsafe {
                    self.kernels.search_pools(
                        grid,
                        timebox,
                        &*self.tree,
                        self,
                        lists,
                        width,
                        &spill,
                        capacity,
                        buckets,
                    )
                }
            },
        )
    }
}

impl<T: Float> Searcher<T> for TreeSearcher<T> {
    fn count(&self, cap: u32) -> Result<Counts> {
        let gpu = self.builder.gpu;
        let by_query = gpu.allocate(self.query_count())?;
        let totals = gpu.filled::<u64>(3, 0)?;
        let tree = &*self.tree;
        let most = most_neighbours::<T>();
        let enough = enough_to_count(cap, self.counts_dropped);
        let block = Grid::new(1, self.builder.space.max_warps() * WARP);
        self.by_lanes(block, |grid, timebox, width| {
            // SAFETY: there is a count for every query, and the tree and the queries are of this
            // module's space.
            unsafe {
                self.kernels.count_within(
                    grid, timebox, tree, self, self.limit, width, cap, enough, most, &by_query,
                    &totals,
                )
            }
        })?;
        let totals = gpu.download(&totals)?;
        check_running_total::<T>(totals[2])?;
        Ok(Counts {
            by_query,
            sum: totals[0],
            kept: totals[2],
            largest: totals[1] as usize,
        })
    }

    fn ranks_every_pair(&self) -> bool {
        self.tree.is_whole
            && self
                .queries
                .as_ref()
                .is_none_or(|queries| queries.ordered.is_whole)
    }

    fn write(&self, shape: Shape, columns: Columns<T>) -> Result<()> {
        let lists = Lists {
            shape,
            columns,
            limit: self.limit,
        };
        if let Some(networks) = self.networks.as_ref().filter(|_| shape.longest > 0) {
            return self.write_by_networks(networks, &lists);
        }
        let heap_limit = self.builder.space.heap_limit();
        if shape.longest > 0 && (shape.offsets.is_some() || shape.longest <= heap_limit) {
            let capacity = shape.longest.min(heap_limit);
            self.by_lanes(
                heap_grid(self.builder.space, capacity),
                |grid, timebox, width| {
                    // SAFETY: the lists fill `shape.total` entries, and each warp has `capacity`
                    // rows of slots.
                    unsafe {
                        self.kernels.search_heaps(
                            grid,
                            timebox,
                            &*self.tree,
                            self,
                            &lists,
                            width,
                            capacity,
                        )
                    }
                },
            )?;
        }
        if shape.longest > heap_limit {
            self.write_long_lists(&lists)?;
        }
        Ok(())
    }
}
