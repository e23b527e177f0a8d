//! One pass over the pending queries, in slices that fit the GPU's memory and keep launches short.

use bytemuck::Zeroable;

use super::BruteForceSearcher;
use super::cascade::Scope;
use super::frames::Selection;
use super::pending::Pending;
use super::plan::{PassPlan, busy_splits};
use super::programs::{DIRECT, Form, STREAM, Tiling};
use crate::compute::Result;
use crate::compute::cuda::abi::{Arg, Distances, Filtered, Halves, Pass, Tile};
use crate::compute::cuda::{Buffer, Grid, WARP};
use crate::compute::search::lists::Lists;
use crate::compute::sums::PARTS;
use crate::data::{Float, NONE};

/// For one slice's minima, candidates, distances and rounded queries.
const SCRATCH_BYTES: usize = 2 << 30;
/// What the kernels leave in place of a count; see `kernels/search/brute_force/features.cuh`.
const OVERFLOWED: u32 = NONE;
const UNPROVEN: u32 = NONE - 1;

/// Where a search's results go.
pub struct Answers<'a, T> {
    /// The most neighbours that a bound must cover, or 0 for a count.
    pub k: usize,
    pub lists: &'a Lists<'a, T>,
    /// By row, in a count.
    pub counts: Vec<u32>,
    /// The rows whose lists reach beyond their balls.
    pub unproven: Vec<u32>,
}

#[derive(Clone, Copy)]
pub enum Scorer<'a, T> {
    Filter {
        scope: Scope<'a, T>,
        /// The points' terms with the later rows of piles hidden, if piles are known.
        shown: Option<&'a Buffer<[f32; 2]>>,
        /// Whether all queries overflow at once if many are about to.
        may_abandon: bool,
    },
    Direct,
    Stream,
}

impl<T> Scorer<'_, T> {
    fn tiling(&self, form: Form) -> Tiling {
        match self {
            Self::Filter { .. } => form.filter_tiling(),
            Self::Direct => DIRECT,
            Self::Stream => STREAM,
        }
    }
}

/// What the slices of a pass share.
struct Sweep<'a, T> {
    scorer: Scorer<'a, T>,
    plan: PassPlan,
    order: &'a Buffer<u32>,
    pending: &'a Pending<T>,
    capacity: usize,
    lists: &'a Lists<'a, T>,
}

impl<T: Float> BruteForceSearcher<T> {
    /// Gives the queries that overflow `growth` times the usual room for candidates. `order` has
    /// the rows of their places.
    pub(super) fn sweep(
        &self,
        scorer: Scorer<T>,
        order: &Buffer<u32>,
        pending: &Pending<T>,
        growth: usize,
        answers: &mut Answers<T>,
    ) -> Result<Pending<T>> {
        let (gpu, k, count) = (self.gpu, answers.k, pending.rows.len());
        let Some(largest) = pending.groups.iter().map(|group| group.places.len()).max() else {
            return Ok(Pending::default());
        };
        let plan = PassPlan {
            tiling: scorer.tiling(self.table.form),
            dim: self.table.rows.dim,
            k,
            largest,
        };
        let capacity = match scorer {
            Scorer::Direct | Scorer::Stream if k == 0 => 0,
            _ => (plan.capacity() * growth).min(largest),
        };
        let query_bytes = plan.query_bytes(capacity, size_of::<T>());
        let fitting = gpu.fitting(count.min(SCRATCH_BYTES / query_bytes), query_bytes)?;
        let groups = pending.groups.iter();
        let tiles = plan.tiles(groups.map(|group| (group.queries.clone(), group.places.clone())));
        let most_tiles = if fitting < count {
            fitting.div_ceil(plan.tiling.queries)
        } else {
            tiles.len()
        };
        let work = tiles.iter().map(|tile| plan.work(tile, capacity));
        let first_work =
            gpu.multiprocessors * plan.tiling.first_work[usize::from(self.table.form.is_f64)];

        let sweep = Sweep {
            scorer,
            plan,
            order,
            pending,
            capacity,
            lists: answers.lists,
        };
        let mut overflows = Vec::new();
        gpu.in_timed_slices(work, first_work, most_tiles, &self.progress, |slice| {
            let first = tiles[slice.start].first_query as usize;
            let found = self.run_slice(&sweep, &tiles[slice])?;
            let queries = found.len() - 2;
            if k > 0 && gpu.read(&found, queries)? == 0 {
                return Ok(());
            }
            for (query, found) in (first..first + queries).zip(gpu.download(&found)?) {
                let row = pending.rows[query];
                match found {
                    OVERFLOWED => {
                        overflows.resize(count, false);
                        overflows[query] = true;
                    }
                    UNPROVEN => answers.unproven.push(row),
                    neighbours if k == 0 => answers.counts[row as usize] = neighbours,
                    _ => {}
                }
            }
            Ok(())
        })?;
        if overflows.is_empty() {
            return Ok(Pending::default());
        }
        Ok(pending.select(|query| overflows[query]))
    }

    /// Gives the kernels' `counts` for the queries of these tiles.
    fn run_slice(&self, sweep: &Sweep<T>, tiles: &[Tile]) -> Result<Buffer<u32>> {
        let (gpu, queries, points) = (self.gpu, self.queries(), &self.table.rows);
        let &Sweep {
            scorer,
            plan,
            pending,
            capacity,
            lists,
            ..
        } = sweep;
        let first = tiles[0].first_query;
        let count: usize = tiles.iter().map(|tile| tile.queries as usize).sum();
        let own = first as usize..first as usize + count;
        let tiles = Vec::from_iter(tiles.iter().map(|&tile| Tile {
            first_query: tile.first_query - first,
            ..tile
        }));
        let queue = match scorer {
            Scorer::Filter { scope, .. } => Some(scope.filter.staging.queue),
            Scorer::Direct | Scorer::Stream => None,
        };
        let [minima_splits, splits] = plan.splits(gpu, tiles.len(), queue);
        let minima_splits = if plan.k == 0 { 0 } else { minima_splits };
        let groups = minima_splits * plan.tiling.groups;
        let crowded_groups = match scorer {
            Scorer::Filter {
                may_abandon: true, ..
            } => plan.crowded_groups(groups, capacity),
            _ => None,
        };
        let ranks = |each: usize| gpu.allocate::<[T; 2]>(count * each);
        let rows = gpu.upload(&pending.rows[own.clone()])?;
        let rooms = pending
            .rooms
            .get(own.clone())
            .map(|rooms| gpu.upload(rooms))
            .transpose()?;
        let counts = gpu.filled::<u32>(count + 2, 0)?;
        let (minima, bounds, candidates) = (ranks(groups)?, ranks(1)?, ranks(capacity)?);
        let tiles = gpu.upload(&tiles)?;
        let pass = Pass {
            tiles: tiles.arg(),
            query_rows: rows.arg(),
            own_rows: self.own_rows.arg(),
            order: sweep.order.arg(),
            minima: minima.arg(),
            bounds: bounds.arg(),
            counts: counts.arg(),
            candidates: candidates.arg(),
            rooms: rooms.arg(),
            queries: count.arg(),
            groups: groups.arg(),
            capacity: capacity.arg(),
            crowded_groups: crowded_groups.unwrap_or(usize::MAX).arg(),
            skips_self: self.skips_self.arg(),
        };

        // The tiles name this pass's queries and places of its order. Each query has a minimum for
        // each group of each split, a bound, a count, `capacity` candidates, and a list if there
        // are minima.
        let by_warp = Grid::covering(count * WARP);
        // SAFETY: as above.
        let set_bounds =
            |filtered| unsafe { self.select.set_bounds(by_warp, pass, lists, filtered) };
        // SAFETY: as above.
        let rank = |filtered| unsafe {
            self.select
                .rank_candidates(by_warp, queries, points, pass, lists, filtered)
        };
        let grid = |splits| Grid::new(tiles.len() * splits, plan.tiling.threads);
        let exact = Filtered::zeroed();
        match scorer {
            Scorer::Filter { scope, shown, .. } => {
                let balls = pending
                    .balls
                    .get(own)
                    .map(|balls| gpu.upload(balls))
                    .transpose()?;
                let selection = Selection::new(&rows, balls.as_ref());
                let rounded = scope.round(gpu, queries, selection)?;
                // Hidden rows still give a true bound.
                let all = rounded.against(&scope.level.points);
                let point_terms = shown.map_or(all.point_terms, Arg::arg);
                let piles = shown.and(scope.filter.piles.get());
                let piles = piles.as_deref().and_then(Option::as_ref);
                let filtered = Filtered {
                    query_terms: rounded.terms.arg(),
                    point_terms,
                    copies: piles.map(|piles| &piles.copies).arg(),
                    frames: selection.in_frames(&scope.level.frames.on_device),
                };
                let grid = |splits| scope.filter.staging.grid(tiles.len() * splits);
                let kernels = &scope.filter.kernels;
                // SAFETY: as above, and the rounded rows are padded by a tile.
                unsafe {
                    kernels.filter_minima(grid(minima_splits), all, pass, minima_splits)?;
                    set_bounds(filtered)?;
                    kernels.filter_candidates(
                        grid(splits),
                        Halves { point_terms, ..all },
                        pass,
                        splits,
                    )?;
                }
                rank(filtered)?;
                return Ok(counts);
            }
            // SAFETY: as above.
            Scorer::Direct => unsafe {
                self.direct.direct_minima(
                    grid(minima_splits),
                    queries,
                    points,
                    pass,
                    minima_splits,
                )?;
                set_bounds(exact)?;
                self.direct
                    .direct_candidates(grid(splits), queries, points, pass, splits)?;
            },
            Scorer::Stream => {
                let values = gpu.allocate::<T>(count * plan.largest)?;
                let distances = Distances {
                    values: values.arg(),
                    stride: plan.largest.arg(),
                    has_gaps: points.found_gaps.arg(),
                };
                // These blocks are small and many run at once, so it takes more to even them out.
                let steps = (plan.largest * PARTS).div_ceil(STREAM.threads).max(1);
                let fine = (PARTS * busy_splits(gpu, tiles.len())).min(steps);
                // SAFETY: as above, and each query has a distance for each place of its tile.
                unsafe {
                    self.stream.stream_distances(
                        grid(fine),
                        queries,
                        points,
                        pass,
                        fine,
                        distances,
                    )?;
                    self.stream.stream_minima(
                        grid(minima_splits),
                        pass,
                        minima_splits,
                        distances,
                    )?;
                    set_bounds(exact)?;
                    self.stream
                        .stream_candidates(grid(splits), pass, splits, distances)?;
                }
            }
        }
        if plan.k > 0 {
            rank(exact)?;
        }
        Ok(counts)
    }
}
