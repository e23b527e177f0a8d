//! Farthest-point sampling on the GPU; see `kernels/search/tree/farthest.cu`.

use super::space::Builder;
use super::tree::Tree;
use crate::compute::Result;
use crate::compute::cuda::abi::{Arg, Round, Sampling};
use crate::compute::cuda::{Buffer, Grid, Module, WARP};
use crate::compute::search::Quota;
use crate::compute::search::quota::Shares;
use crate::data::{Float, Progress, parallel};

/// They fill one block's registers.
pub const CANDIDATES: usize = 1024;
pub const BUCKETS: usize = 1024;
/// Places under one parent of leaves.
const TILE: usize = WARP * WARP;
/// Blocks that read points, for each multiprocessor.
const BLOCKS: usize = 8;
/// Batches that are sampled together. Each takes 8 kB.
const MOST_BATCHES: usize = 4096;
/// Rounds between two looks at how far they have come.
const ROUNDS: usize = 4;
/// Terms of distances that a multiprocessor may be given in one update, if no box prunes.
const UPDATE_TERMS: usize = 1 << 30;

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
        let rows = gpu.allocate(shares.total)?;
        let quotas = gpu.upload(&shares.quotas)?;
        let gaps = gpu.allocate::<T>(tree.count)?;
        let terms = (tree.count * self.space.dim()).max(1);
        let most = (UPDATE_TERMS * gpu.multiprocessors / terms).clamp(1, CANDIDATES);
        progress.begin("Sampling", shares.total as u64);
        for batches in parallel::blocks(quotas.len(), MOST_BATCHES) {
            let count = batches.len();
            let sizes = batches
                .clone()
                .map(|batch| starts[batch + 1] - starts[batch]);
            let tiles = (sizes.max().unwrap_or(0) as usize).div_ceil(TILE);
            let splits = tiles.min(BLOCKS * gpu.multiprocessors).max(1);
            let splits = splits.min((BLOCKS * MOST_BATCHES).div_ceil(count));
            let rounds = gpu.filled::<Round>(count, 0)?;
            let leaders = gpu.allocate(count)?;
            let of_blocks = gpu.allocate(count * splits)?;
            let histograms = gpu.filled(count * BUCKETS, 0)?;
            let places = gpu.allocate(count * CANDIDATES)?;
            let sampling = Sampling {
                quotas: quotas.arg(),
                rounds: rounds.arg(),
                leaders: leaders.arg(),
                of_blocks: of_blocks.arg(),
                histograms: histograms.arg(),
                places: places.arg(),
                gaps: gaps.arg(),
                first_batch: batches.start.arg(),
                splits: splits.arg(),
            };
            let by_tile = Grid::new(count * splits, Grid::THREADS);
            let by_batch = Grid::new(count, Grid::THREADS);
            let own = &shares.quotas[batches];
            let wanted: u64 = own.iter().map(|quota| u64::from(quota.count)).sum();
            let mut taken = 0;
            while taken < wanted {
                for _ in 0..ROUNDS {
                    // SAFETY: every point has a gap, every batch and block its entries, and every
                    // sample of every quota a row.
                    unsafe {
                        kernels.update_gaps(by_tile, tree, sampling)?;
                        kernels.count_buckets(by_tile, tree, sampling)?;
                        kernels.list_candidates(by_tile, tree, sampling)?;
                        kernels.sample_candidates(by_batch, tree, sampling, most, &rows)?;
                    }
                }
                let rounds = gpu.download(&rounds)?;
                let now: u64 = rounds.iter().map(|round| u64::from(round.taken)).sum();
                assert!(now > taken, "every round takes its leader");
                progress.advance(now - taken)?;
                taken = now;
            }
        }
        Ok(rows)
    }
}
