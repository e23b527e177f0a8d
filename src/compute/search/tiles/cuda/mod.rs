//! Tiled search on CUDA, in passes that keep no matrix of distances.
//!
//! A pass scores the queries against a random sample of the points and keeps only the minimum of each of some
//! groups; the k-th lowest of those bounds the k-th nearest. It then scores them against all of the points and keeps
//! the few candidates under that bound, which are measured exactly and sorted. The first pass scores on tensor
//! cores. Queries whose candidates overflow, as near ties make them, go on to a pass that scores directly.

mod farthest;
mod plan;
mod programs;
mod table;

use std::ops::Range;
use std::sync::Arc;

use plan::{Plan, Tile};
pub use programs::sample_programs;
use programs::{DIRECT, FILTER};
pub use table::Table;
use table::{DeviceRows, Filter, Rounded};

use super::by_batch;
use crate::compute::cuda::{Arg, Buffer, Card, Gpu, Grid, Module, WARP};
use crate::compute::host::Cached;
use crate::compute::search::Metric;
use crate::compute::search::cloud::DeviceCloud;
use crate::compute::search::job::{Counts, Searcher};
use crate::compute::search::lists::{Columns, Lists, Shape};
use crate::compute::search::request::Request;
use crate::compute::{Phase, Result, Timings};
use crate::data::{Float, Progress};

/// For one pass's minima, candidates and rounded queries.
const SCRATCH_BYTES: usize = 2 << 30;
/// Pairs times dimensions in one pass, which bounds the wait for a cancel to about a second.
const PASS_WORK: usize = 1 << 44;

pub struct TileSearcher<T> {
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

impl<T: Float> TileSearcher<T> {
    pub fn new(
        gpu: &'static Gpu,
        cache: &Cached<Table<T>>,
        request: &Request<T>,
        slice: Range<usize>,
        progress: &Progress,
        timings: &mut Timings,
    ) -> Result<Self> {
        let table = Table::cached(gpu, cache, request, timings)?;
        let (count, cloud) = (slice.len(), request.queries().unwrap_or(request.points).slice(slice.clone()));
        let are_points = request.queries().is_none() && count == request.points.len();
        let (queries, own_rows) = gpu.measure(timings, Phase::Upload, || {
            if are_points {
                return Ok((None, None));
            }
            let own_rows = request.own_rows_of(slice).map(|rows| gpu.upload(&rows)).transpose()?;
            Ok((Some(DeviceCloud::upload(gpu, cloud)?), own_rows))
        })?;
        let all = timings.measure(Phase::Query, || {
            let (rows, starts) = by_batch(cloud.batches, count, cloud.batch_count);
            Pending::all(rows, &starts, &table.starts)
        });
        let searcher = Self::with(gpu, table, queries, all, request.limit().into(), timings)?;
        Ok(Self { own_rows, skips_self: are_points, progress: progress.clone(), ..searcher })
    }

    /// Without `queries`, the points ask. Those that ask lie in batches that start at `splits`.
    pub fn lent(
        gpu: &'static Gpu,
        table: Arc<Table<T>>,
        queries: Option<DeviceCloud<T>>,
        splits: &[u32],
        lists_self: bool,
        limit: f64,
    ) -> Result<Self> {
        let rows = Vec::from_iter(0..splits[splits.len() - 1]);
        let all = Pending::all(rows, &Vec::from_iter(splits.iter().map(|&start| start as usize)), &table.starts);
        Ok(Self { skips_self: !lists_self, ..Self::with(gpu, table, queries, all, limit, &mut Card::timings())? })
    }

    fn with(
        gpu: &'static Gpu,
        table: Arc<Table<T>>,
        queries: Option<DeviceCloud<T>>,
        all: Pending,
        limit: f64,
        timings: &mut Timings,
    ) -> Result<Self> {
        let (form, count) = (table.form, all.rows.len());
        let (direct, select) = (gpu.module(form.direct(), timings)?, gpu.module(form.program("select.cu"), timings)?);
        let queries = queries.map(|cloud| DeviceRows::new(gpu, cloud, form, Phase::Query, timings)).transpose()?;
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
    fn search(&self, k: usize, lists: &dyn Arg) -> Result<Vec<u32>> {
        let mut counts = vec![0; if k == 0 { self.count } else { 0 }];
        let (mut filter, mut growth, mut left) = (self.table.filter.as_ref(), 1, None);
        loop {
            let pending = left.as_ref().unwrap_or(&self.all);
            let Some(largest) = pending.batches.iter().map(|batch| batch.1.len()).max() else { return Ok(counts) };
            let plan =
                Plan { tiling: if filter.is_some() { FILTER } else { DIRECT }, dim: self.table.rows.dim, k, largest };
            let only_counts = k == 0 && filter.is_none();
            let capacity = if only_counts { 0 } else { (plan.capacity() * growth).min(largest) };
            let query_bytes = (plan.most_groups() + capacity) * 2 * size_of::<T>() + 2 * plan.dim;
            let fitting =
                (SCRATCH_BYTES.min(self.gpu.slice_bytes()) / query_bytes).min(PASS_WORK / (largest * plan.dim).max(1));

            let mut overflowed = Pending::default();
            for tiles in plan.tiles(&pending.batches).chunks(fitting.div_ceil(plan.tiling.queries).max(1)) {
                let first = tiles[0].first_query;
                let tiles =
                    Vec::from_iter(tiles.iter().map(|&tile| Tile { first_query: tile.first_query - first, ..tile }));
                let rows = &pending.rows[first as usize..][..tiles.iter().map(|tile| tile.queries as usize).sum()];
                let found = self.pass(&plan, filter, &tiles, rows, capacity, lists)?;
                self.progress.check()?;
                if k > 0 && self.gpu.read(&found, rows.len())? == 0 {
                    continue;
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
            }
            left = Some(overflowed);
            growth *= if filter.take().is_some() { 1 } else { 4 };
        }
    }

    /// Gives each query's number of candidates; or, in a count that they sufficed for, of neighbours. One more entry
    /// tells whether any overflowed.
    fn pass(
        &self,
        plan: &Plan,
        filter: Option<&(Filter<T>, Rounded)>,
        tiles: &[Tile],
        rows: &[u32],
        capacity: usize,
        lists: &dyn Arg,
    ) -> Result<Buffer<u32>> {
        let (gpu, count, points) = (self.gpu, rows.len(), &self.table.rows);
        let queries = self.queries.as_ref().unwrap_or(points);
        let [minima_splits, splits] = plan.splits(gpu, tiles.len(), filter.map(|filter| filter.0.staging.queue));
        let minima_splits = if plan.k == 0 { 0 } else { minima_splits };
        let groups = minima_splits * plan.tiling.groups;
        let ranks = |each: usize| gpu.allocate::<[T; 2]>(count * each);
        let (rows, counts) = (gpu.upload(rows)?, gpu.filled::<u32>(count + 1, 0)?);
        let pass: [&dyn Arg; 12] = [
            &gpu.upload(tiles)?,
            &rows,
            &self.own_rows,
            &self.table.order,
            &ranks(groups)?,
            &ranks(1)?,
            &counts,
            &ranks(capacity)?,
            &count,
            &groups,
            &capacity,
            &u32::from(self.skips_self),
        ];

        let rounded = filter.map(|(filter, _)| filter.round(gpu, queries, &rows)).transpose()?;
        let units = filter.map_or(0.0, |filter| filter.0.scaling.units(self.table.form.metric));
        let filtered: [&dyn Arg; 3] =
            [&rounded.as_ref().map(|queries| &queries.terms), &filter.map(|filter| &filter.1.terms), &units];
        let score = |[filtering, directly]: [&str; 2], splits: usize| {
            let grid = Grid::new(tiles.len() * splits, plan.tiling.threads);
            // SAFETY: the tiles name this pass's queries and the table's places, the rounded rows are padded by a
            // tile, and each query has a minimum for each group of each split and `capacity` candidates.
            unsafe {
                let Some(((filter, points), queries)) = filter.zip(rounded.as_ref()) else {
                    return self.direct.launch(directly, grid, &[queries, points, &pass, &splits]);
                };
                let halves: [&dyn Arg; 4] = [&queries.halves, &points.halves, &points.terms, &points.row_bytes];
                filter.kernels.launch(filtering, grid.with_shared(filter.staging.bytes()), &[&halves, &pass, &splits])
            }
        };
        let by_warp = Grid::covering(count * WARP);
        score(["filter_minima", "direct_minima"], minima_splits)?;
        // SAFETY: each query has its minima, a bound and a count, and a list if there are minima.
        unsafe { self.select.launch("set_bounds", by_warp, &[&pass, lists, &filtered]) }?;
        score(["filter_candidates", "direct_candidates"], splits)?;
        if plan.k > 0 || filter.is_some() {
            // SAFETY: as above, and this reads no more candidates than were written.
            unsafe { self.select.launch("rank_candidates", by_warp, &[queries, points, &pass, lists, &filtered]) }?;
        }
        Ok(counts)
    }
}

impl Pending {
    /// `rows` lie by batch from `starts`, and those after the last batch have none. The points' are at `places`.
    fn all(rows: Vec<u32>, starts: &[usize], places: &[usize]) -> Self {
        let served =
            starts.windows(2).zip(places.windows(2)).map(|(own, places)| (own[0]..own[1], places[0]..places[1]));
        let batches = served.chain([(starts[starts.len() - 1]..rows.len(), 0..0)]);
        Self { batches: batches.filter(|batch| !batch.0.is_empty()).collect(), rows }
    }

    fn push(&mut self, row: u32, tile: Tile) {
        let (at, places) = (self.rows.len(), tile.first_place as usize..(tile.first_place + tile.places) as usize);
        self.rows.push(row);
        match self.batches.last_mut() {
            Some(batch) if batch.1 == places => batch.0.end += 1,
            _ => self.batches.push((at..at + 1, places)),
        }
    }
}

impl<T: Float> Searcher<T> for TileSearcher<T> {
    fn count(&self, cap: u32) -> Result<Counts> {
        let counts =
            self.search(0, &Lists::<T> { shape: Shape::default(), columns: Columns::None, limit: self.limit })?;
        let [sum, kept] = [u32::MAX, cap].map(|most| counts.iter().map(|&count| u64::from(count.min(most))).sum());
        let largest = counts.iter().max().map_or(0, |&count| count as usize);
        Ok(Counts { by_query: self.gpu.upload(&counts)?, sum, kept, largest })
    }

    fn ranks_every_pair(&self) -> bool {
        // Products that overflow both ways add up to NaN.
        self.table.form.metric != Metric::Dot && self.queries.iter().chain([&self.table.rows]).all(|rows| rows.is_whole)
    }

    fn write(&self, shape: Shape, columns: Columns<T>) -> Result<()> {
        if shape.total > 0 {
            let own = usize::from(self.skips_self || self.own_rows.is_some());
            self.search(shape.longest.min(self.table.order.len()) + own, &Lists { shape, columns, limit: self.limit })?;
        }
        Ok(())
    }
}
