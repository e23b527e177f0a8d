//! Sizes a pass: how many points give the bounds, how many candidates to expect, and how blocks
//! share the work.

use std::ops::Range;

use super::programs::Tiling;
use crate::compute::cuda::Gpu;
use crate::compute::cuda::abi::Tile;

/// With three groups for each neighbour, few of the nearest share one, and the bound is a fifth too
/// generous.
const GROUPS_PER_NEIGHBOUR: usize = 3;
/// Blocks for each multiprocessor, so that the last wave leaves little of the GPU idle.
const WAVES: usize = 12;
/// Neighbouring blocks share their queries, which keeps those in the cache however long the rows
/// are.
const LEAST_SPLITS: usize = 16;
/// Of stored distances, the bound takes so many for each neighbour, and at least one in so many.
const STORED_SAMPLE: usize = 1 << 13;
const STORED_SHARE: usize = 8;
/// Candidates for a count, beyond which the direct scan counts without keeping any.
const COUNT_CAPACITY: usize = 1024;

#[derive(Clone, Copy)]
pub struct PassPlan {
    pub tiling: Tiling,
    pub dim: usize,
    /// The most neighbours that a bound must cover, or 0 for a count.
    pub k: usize,
    /// The most points in a batch.
    pub largest: usize,
}

impl PassPlan {
    /// A sample of m points lets about k n / m candidates through. This balances their cost against
    /// its own.
    pub fn sampled(&self, places: usize) -> usize {
        if self.tiling.stores_distances {
            let enough = STORED_SAMPLE * self.k.max(1);
            return enough.max(places / STORED_SHARE).min(places);
        }
        let balanced = (places as f64 * self.k as f64 * self.tiling.candidate_cost as f64
            / self.dim.max(64) as f64)
            .sqrt();
        (balanced as usize)
            .max(self.least_splits() * self.tiling.points)
            .next_multiple_of(self.tiling.points)
            .min(places)
    }

    /// The tiles that cover each batch's queries and places.
    pub fn tiles(&self, batches: impl Iterator<Item = (Range<usize>, Range<usize>)>) -> Vec<Tile> {
        let mut tiles = tiles(self.tiling, batches);
        for tile in &mut tiles {
            tile.sampled = self.sampled(tile.places as usize) as u32;
        }
        tiles
    }

    /// What a tile costs, in pairs times dimensions. A query fills about a third of its `capacity`.
    pub fn work(&self, tile: &Tile, capacity: usize) -> usize {
        let candidates = (capacity / 3).min(tile.places as usize);
        self.tiling.queries * tile.places as usize * self.dim
            + tile.queries as usize * candidates * self.tiling.candidate_cost
    }

    fn least_splits(&self) -> usize {
        (GROUPS_PER_NEIGHBOUR * self.k).div_ceil(self.tiling.groups)
    }

    fn expected_candidates(&self) -> usize {
        self.k * self.largest / self.sampled(self.largest).max(1)
    }

    /// Room for a query's candidates, which data in a fair sample all but never exceeds.
    pub fn capacity(&self) -> usize {
        let share = self.largest.div_ceil(self.sampled(self.largest).max(1));
        let capacity = if self.k == 0 {
            COUNT_CAPACITY
        } else {
            3 * (self.k + 8) * share + 64
        };
        // A batch too small to fill its groups may get no bound, and lets every point through.
        capacity
            .max(self.least_splits() * self.tiling.points / 2)
            .min(self.largest)
    }

    /// How many of `groups` have their minimum under a bound that nearly fills `capacity`, or `None`
    /// if an overflow would be too cheap to matter. Points fall into the groups at random.
    pub fn crowded_groups(&self, groups: usize, capacity: usize) -> Option<usize> {
        let sampled =
            0.8 * capacity as f64 * self.sampled(self.largest) as f64 / self.largest as f64;
        let filled = groups as f64 * (1.0 - (-sampled / groups as f64).exp());
        // The bound itself lies above k minima.
        let crowded = (filled.ceil() as usize).max(2 * self.k).min(groups);
        (groups > self.k && capacity < self.largest).then_some(crowded)
    }

    /// The scratch memory that each query takes, with `value_bytes` in a distance.
    pub fn query_bytes(&self, capacity: usize, value_bytes: usize) -> usize {
        let stored = usize::from(self.tiling.stores_distances) * self.largest;
        (2 * (self.most_groups() + capacity) + stored) * value_bytes + 2 * self.dim
    }

    fn most_groups(&self) -> usize {
        self.least_splits().max(self.tiling.spare_splits) * self.tiling.groups
    }

    /// Blocks for each tile when finding minima, and when finding candidates with a `queue` to keep
    /// short of.
    pub fn splits(&self, gpu: &Gpu, tiles: usize, queue: Option<usize>) -> [usize; 2] {
        let steps = |places: usize| places.div_ceil(self.tiling.points).max(1);
        let busy = busy_splits(gpu, tiles);
        let for_cache = if self.dim > 256 { LEAST_SPLITS } else { 1 };
        let for_queue = queue.map_or(1, |queue| {
            (2 * self.expected_candidates() * self.tiling.queries).div_ceil(queue)
        });
        let minima = (busy / 3)
            .max(for_cache)
            .min(self.tiling.spare_splits)
            .max(self.least_splits());
        [
            minima.min(steps(self.sampled(self.largest))),
            busy.max(for_cache).max(for_queue).min(steps(self.largest)),
        ]
    }
}

/// The tiles that cover each batch's queries and places, with no sample.
pub fn tiles(
    tiling: Tiling,
    batches: impl Iterator<Item = (Range<usize>, Range<usize>)>,
) -> Vec<Tile> {
    let tiles = batches.flat_map(|(queries, places)| {
        queries
            .clone()
            .step_by(tiling.queries)
            .map(move |first| Tile {
                first_query: first as u32,
                queries: tiling.queries.min(queries.end - first) as u32,
                first_place: places.start as u32,
                places: places.len() as u32,
                sampled: 0,
            })
    });
    tiles.collect()
}

/// The blocks for each of `tiles` that keep the GPU busy. One more could start a wave that is
/// nearly empty.
pub fn busy_splits(gpu: &Gpu, tiles: usize) -> usize {
    (WAVES * gpu.multiprocessors / tiles).max(1)
}
