//! Brute-force search on CUDA, in passes that keep no matrix of distances.
//!
//! A pass scores the queries against a random sample of the points and keeps only the minimum of
//! each of some groups; the k-th lowest of those bounds the k-th nearest. It then scores them
//! against all of the points and keeps the few candidates under that bound, which are measured
//! exactly and sorted. The first pass scores on tensor cores. Queries whose candidates overflow, as
//! near ties make them, go on to a pass that scores directly.

mod farthest;
mod plan;
mod programs;
mod table;

use std::ops::Range;
use std::sync::Arc;

use bytemuck::Zeroable;
use plan::PassPlan;
pub use programs::variants;
use programs::{DIRECT, FILTER};
pub use table::Table;
use table::{DeviceRows, Filter, Rounded};

use super::by_batch;
use crate::compute::cuda::abi::{Arg, Filtered, Halves, Pass, Tile};
use crate::compute::cuda::{Buffer, Gpu, Grid, Module, WARP};
use crate::compute::host::Cached;

use crate::compute::search::cloud::DeviceCloud;
use crate::compute::search::gpu::{Counts, Searcher};
use crate::compute::search::lists::{Columns, Lists, Shape};
use crate::compute::search::request::Request;
use crate::compute::{Phase, Result, Timings};
use crate::data::{Float, Progress};

/// For one pass's minima, candidates and rounded queries.
const SCRATCH_BYTES: usize = 2 << 30;

pub struct BruteForceSearcher<T> {
    gpu: &'static Gpu,
    table: Arc<Table<T>>,
    /// `None` for the points themselves.
    queries: Option<DeviceRows<T>>,
    /// By query: the point that it must not list.
    own_rows: Option<Buffer<u32>>,
    /// The same without a table, where the queries are the points.
    skips_self: bool,
    count: usize,
    all: Pending,
    direct: Module,
    select: Module,
    limit: f64,
    progress: Progress,
}

/// Queries that have no answer yet.
#[derive(Default)]
struct Pending {
    /// By batch.
    rows: Vec<u32>,
    /// Each batch's part of `rows`, and its places.
    batches: Vec<(Range<usize>, Range<usize>)>,
}

impl<T: Float> BruteForceSearcher<T> {
    pub fn new(
        gpu: &'static Gpu,
        cache: &Cached<Table<T>>,
        request: &Request<T>,
        slice: Range<usize>,
        progress: &Progress,
        timings: &mut Timings,
    ) -> Result<Self> {
        let table = Table::cached(gpu, cache, request, timings)?;
        let count = slice.len();
        let cloud = request
            .queries()
            .unwrap_or(request.points)
            .slice(slice.clone());
        let are_points = request.queries().is_none() && count == request.points.len();
        let (queries, own_rows) = gpu.measure(timings, Phase::Upload, || {
            if are_points {
                return Ok((None, None));
            }
            let own_rows = request
                .own_rows_of(slice)
                .map(|rows| gpu.upload(&rows))
                .transpose()?;
            Ok((Some(DeviceCloud::upload(gpu, cloud)?), own_rows))
        })?;
        let all = timings.measure(Phase::Query, || {
            let (rows, starts) = by_batch(cloud.batches, count, cloud.batch_count);
            Pending::all(rows, &starts, &table.starts)
        });
        let searcher = Self::with(gpu, table, queries, all, request.limit().into(), timings)?;
        Ok(Self {
            own_rows,
            skips_self: are_points,
            progress: progress.clone(),
            ..searcher
        })
    }

    /// Without `queries`, the points ask. Those that ask lie in batches that start at `splits`.
    pub fn on_device(
        gpu: &'static Gpu,
        table: Arc<Table<T>>,
        queries: Option<DeviceCloud<T>>,
        splits: &[u32],
        lists_self: bool,
        limit: f64,
    ) -> Result<Self> {
        let rows = Vec::from_iter(0..splits[splits.len() - 1]);
        let all = Pending::all(
            rows,
            &Vec::from_iter(splits.iter().map(|&start| start as usize)),
            &table.starts,
        );
        Ok(Self {
            skips_self: !lists_self,
            ..Self::with(gpu, table, queries, all, limit, &mut Timings::discarded())?
        })
    }

    fn with(
        gpu: &'static Gpu,
        table: Arc<Table<T>>,
        queries: Option<DeviceCloud<T>>,
        all: Pending,
        limit: f64,
        timings: &mut Timings,
    ) -> Result<Self> {
        let form = table.form;
        let count = all.rows.len();
        let direct = gpu.module(form.direct(), timings)?;
        let select = gpu.module(form.program("search/brute_force/select.cu"), timings)?;
        let queries = queries
            .map(|cloud| DeviceRows::new(gpu, cloud, form, Phase::Query, timings))
            .transpose()?;
        Ok(Self {
            gpu,
            table,
            queries,
            own_rows: None,
            skips_self: false,
            count,
            all,
            direct,
            select,
            limit,
            progress: Progress::default(),
        })
    }

    /// Answers every query: into `lists`, or for `k` = 0 into the counts that it returns.
    fn search(&self, k: usize, lists: &Lists<T>) -> Result<Vec<u32>> {
        let mut counts = vec![0; if k == 0 { self.count } else { 0 }];
        let mut filter = self.table.filter.as_ref();
        let mut growth = 1;
        let mut left = None;
        loop {
            let pending = left.as_ref().unwrap_or(&self.all);
            let Some(largest) = pending.batches.iter().map(|batch| batch.1.len()).max() else {
                return Ok(counts);
            };
            let plan = PassPlan {
                tiling: if filter.is_some() { FILTER } else { DIRECT },
                dim: self.table.rows.dim,
                k,
                largest,
            };
            let only_counts = k == 0 && filter.is_none();
            let capacity = if only_counts {
                0
            } else {
                (plan.capacity() * growth).min(largest)
            };
            let query_bytes = (plan.most_groups() + capacity) * 2 * size_of::<T>() + 2 * plan.dim;
            let fitting = self.gpu.fitting(
                pending.rows.len().min(SCRATCH_BYTES / query_bytes),
                query_bytes,
            )?;
            let tiles = plan.tiles(&pending.batches);
            let most_tiles = if fitting < pending.rows.len() {
                fitting.div_ceil(plan.tiling.queries)
            } else {
                tiles.len()
            };
            let work = tiles.iter().map(|tile| plan.work(tile, capacity));
            let first_work = self.gpu.multiprocessors
                * plan.tiling.first_work[usize::from(self.table.form.is_f64)];

            let mut overflowed = Pending::default();
            self.gpu
                .in_timed_slices(work, first_work, most_tiles, &self.progress, |slice| {
                    let tiles = &tiles[slice];
                    let first = tiles[0].first_query;
                    let tiles = Vec::from_iter(tiles.iter().map(|&tile| Tile {
                        first_query: tile.first_query - first,
                        ..tile
                    }));
                    let rows = &pending.rows[first as usize..]
                        [..tiles.iter().map(|tile| tile.queries as usize).sum()];
                    let found = self.pass(&plan, filter, &tiles, rows, capacity, lists)?;
                    if k > 0 && self.gpu.read(&found, rows.len())? == 0 {
                        return Ok(());
                    }
                    let mut found = rows.iter().zip(self.gpu.download(&found)?);
                    for tile in tiles {
                        for (&row, count) in found.by_ref().take(tile.queries as usize) {
                            if !only_counts && count as usize > capacity {
                                overflowed.push(row, tile);
                            } else if k == 0 {
                                counts[row as usize] = count;
                            }
                        }
                    }
                    Ok(())
                })?;
            left = Some(overflowed);
            growth *= if filter.take().is_some() { 1 } else { 4 };
        }
    }

    /// Gives each query's number of candidates; or, in a count that they sufficed for, of
    /// neighbours. One more entry tells whether any overflowed.
    fn pass(
        &self,
        plan: &PassPlan,
        filter: Option<&(Filter<T>, Rounded)>,
        tiles: &[Tile],
        rows: &[u32],
        capacity: usize,
        lists: &Lists<T>,
    ) -> Result<Buffer<u32>> {
        let gpu = self.gpu;
        let count = rows.len();
        let points = &self.table.rows;
        let queries = self.queries.as_ref().unwrap_or(points);
        let [minima_splits, splits] = plan.splits(
            gpu,
            tiles.len(),
            filter.map(|filter| filter.0.staging.queue),
        );
        let minima_splits = if plan.k == 0 { 0 } else { minima_splits };
        let groups = minima_splits * plan.tiling.groups;
        let ranks = |each: usize| gpu.allocate::<[T; 2]>(count * each);
        let rows = gpu.upload(rows)?;
        let counts = gpu.filled::<u32>(count + 1, 0)?;
        let minima = ranks(groups)?;
        let bounds = ranks(1)?;
        let candidates = ranks(capacity)?;
        let tiles = gpu.upload(tiles)?;
        let pass = Pass {
            tiles: tiles.arg(),
            query_rows: rows.arg(),
            own_rows: self.own_rows.arg(),
            order: self.table.order.arg(),
            minima: minima.arg(),
            bounds: bounds.arg(),
            counts: counts.arg(),
            candidates: candidates.arg(),
            queries: count.arg(),
            groups: groups.arg(),
            capacity: capacity.arg(),
            skips_self: self.skips_self.arg(),
        };

        let by_warp = Grid::covering(count * WARP);
        let [minima_blocks, blocks] = [minima_splits, splits].map(|splits| tiles.len() * splits);
        let Some((filter, rounded_points)) = filter else {
            let grid = |blocks| Grid::new(blocks, DIRECT.threads);
            let unfiltered = Filtered::zeroed();
            // SAFETY: the tiles name this pass's queries and the table's places. Each query has a
            // minimum for each group of each split, a bound, a count, `capacity` candidates, and a
            // list if there are minima.
            unsafe {
                self.direct.direct_minima(
                    grid(minima_blocks),
                    queries,
                    points,
                    pass,
                    minima_splits,
                )?;
                self.select.set_bounds(by_warp, pass, lists, unfiltered)?;
                self.direct
                    .direct_candidates(grid(blocks), queries, points, pass, splits)?;
                if plan.k > 0 {
                    self.select
                        .rank_candidates(by_warp, queries, points, pass, lists, unfiltered)?;
                }
            }
            return Ok(counts);
        };
        let rounded = filter.round(gpu, queries, &rows)?;
        let point_terms = rounded_points.terms.arg();
        let units = filter.scaling.units();
        let filtered = Filtered {
            query_terms: rounded.terms.arg(),
            point_terms,
            units,
        };
        let halves = Halves {
            queries: rounded.halves.arg(),
            points: rounded_points.halves.arg(),
            point_terms,
            row_bytes: rounded_points.row_bytes.arg(),
        };
        // SAFETY: as above, and the rounded rows are padded by a tile.
        unsafe {
            filter.kernels.filter_minima(
                filter.staging.grid(minima_blocks),
                halves,
                pass,
                minima_splits,
            )?;
            self.select.set_bounds(by_warp, pass, lists, filtered)?;
            filter
                .kernels
                .filter_candidates(filter.staging.grid(blocks), halves, pass, splits)?;
            self.select
                .rank_candidates(by_warp, queries, points, pass, lists, filtered)?;
        }
        Ok(counts)
    }
}

impl Pending {
    /// `rows` lie by batch from `starts`, and those after the last batch have none. The points' are
    /// at `places`.
    fn all(rows: Vec<u32>, starts: &[usize], places: &[usize]) -> Self {
        let served = starts
            .windows(2)
            .zip(places.windows(2))
            .map(|(own, places)| (own[0]..own[1], places[0]..places[1]));
        let batches = served.chain([(starts[starts.len() - 1]..rows.len(), 0..0)]);
        Self {
            batches: batches.filter(|batch| !batch.0.is_empty()).collect(),
            rows,
        }
    }

    fn push(&mut self, row: u32, tile: Tile) {
        let at = self.rows.len();
        let places = tile.first_place as usize..(tile.first_place + tile.places) as usize;
        self.rows.push(row);
        match self.batches.last_mut() {
            Some(batch) if batch.1 == places => batch.0.end += 1,
            _ => self.batches.push((at..at + 1, places)),
        }
    }
}

impl<T: Float> Searcher<T> for BruteForceSearcher<T> {
    fn count(&self, cap: u32) -> Result<Counts> {
        let counts = self.search(
            0,
            &Lists::<T> {
                shape: Shape::default(),
                columns: Columns::None,
                limit: self.limit,
            },
        )?;
        let [sum, kept] = [u32::MAX, cap]
            .map(|most| counts.iter().map(|&count| u64::from(count.min(most))).sum());
        let largest = counts.iter().max().map_or(0, |&count| count as usize);
        Ok(Counts {
            by_query: self.gpu.upload(&counts)?,
            sum,
            kept,
            largest,
        })
    }

    fn ranks_every_pair(&self) -> bool {
        !self.table.form.metric.sum().may_be_nan()
            && self
                .queries
                .iter()
                .chain([&self.table.rows])
                .all(|rows| rows.is_whole)
    }

    fn write(&self, shape: Shape, columns: Columns<T>) -> Result<()> {
        if shape.total > 0 {
            let own = usize::from(self.skips_self || self.own_rows.is_some());
            self.search(
                shape.longest.min(self.table.order.len()) + own,
                &Lists {
                    shape,
                    columns,
                    limit: self.limit,
                },
            )?;
        }
        Ok(())
    }
}
