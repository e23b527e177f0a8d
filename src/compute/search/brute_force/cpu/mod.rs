//! Brute-force search on the CPU. Each batch has a filter of its own, and a query tries the
//! smallest ball around it before the whole batch.

pub mod cells;
mod farthest;
mod filter;
mod piles;
mod region;
mod rounding;
mod rows;
mod scan;
mod scores;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub use farthest::farthest;
pub use rows::directions;

use cells::Cells;
use piles::Piles;
use region::Region;
use rows::{Kind, Prepared, Rows};
use scan::{List, Scan};
use scores::QUERIES;

use super::distance_from_zeros;
use crate::compute::host::Cached;
use crate::compute::search::request::Request;
use crate::compute::search::{FilterKind, Metric, check_room_for, check_running_total};
use crate::compute::{Phase, Result, Timings};
use crate::data::{Float, NONE, Progress, Within, parallel};

/// Queries in a task: enough to make up for reading the points, few enough to stay in the
/// first-level cache.
const TASK_QUERIES: usize = 16 * QUERIES;
/// In a smaller batch, most points would pass before a query's bound had tightened.
const FEWEST_FILTERED: usize = 100;

/// A batch's piles, and the filters over the rest of its points.
type BatchFilter<T> = (Piles, Region<T>);

/// What the index keeps for one metric.
pub struct Table<T> {
    points: Prepared<T>,
    /// By batch.
    filters: Cached<Vec<Option<BatchFilter<T>>>>,
}

impl<T: Float> Table<T> {
    fn cached(
        cache: &Cached<Self>,
        request: &Request<T>,
        timings: &mut Timings,
    ) -> Result<Arc<Self>> {
        let prepare = || Self {
            points: Prepared::new(request.points, request.metric),
            filters: Cached::default(),
        };
        cache.get_or_make(|| Ok(timings.measure(Phase::Build, prepare)))
    }
}

/// Whether so few queries are better measured against every point than through a filter. Rounding
/// the points costs as much as several such scans.
pub fn are_few(queries: usize, metric: Metric) -> bool {
    match metric.filter() {
        Some(FilterKind::Euclidean | FilterKind::InnerProduct) | None => queries < 8,
        Some(FilterKind::Manhattan) => queries < 24,
    }
}

fn batches<T>(prepared: &Prepared<T>) -> impl Iterator<Item = &[u32]> {
    let ranges = prepared.starts.windows(2);
    ranges.map(|ends| &prepared.order[ends[0]..ends[1]])
}

pub fn find<T: Float>(
    cache: &Cached<Table<T>>,
    request: &Request<T>,
    progress: &Progress,
    timings: &mut Timings,
) -> Result<Within> {
    let metric = request.metric;
    let count = request.query_count();
    progress.begin("Indexing", 0);
    let table = Table::cached(cache, request, timings)?;
    let points = table.points.of(request.points);
    let has_few_queries = are_few(count, metric);
    let kind = metric.filter().filter(|_| !has_few_queries);
    let make_filters = |kind| {
        let of_batch = |rows: &[u32]| {
            if rows.len() < FEWEST_FILTERED {
                return None;
            }
            let (piles, distinct) = Piles::find(points, rows);
            Some((piles, Region::of_batch(points, distinct, kind, metric)?))
        };
        let of_all = || parallel::map(batches(points.prepared), of_batch);
        table
            .filters
            .get_or_make(|| Ok(timings.measure(Phase::Build, of_all)))
    };
    let filters = kind.map(make_filters).transpose()?;

    timings.measure(Phase::Query, || {
        progress.begin("Finding neighbours", count as u64);
        let separate = request
            .queries()
            .map(|cloud| (Prepared::new(cloud, metric), cloud));
        let queries = separate
            .as_ref()
            .map_or(points, |(prepared, cloud)| prepared.of(*cloud));
        let tasks = if has_few_queries {
            1
        } else {
            rayon::current_num_threads()
        };
        let search = Search {
            points,
            queries,
            request,
            limit: request.limit(),
            progress,
            has_few_queries,
            task_queries: count.div_ceil(tasks).clamp(1, TASK_QUERIES),
            entries: AtomicU64::new(0),
        };
        let batches = batches(queries.prepared).zip(batches(points.prepared));
        let lists = parallel::try_map(batches.enumerate(), |(batch, (asking, rows))| {
            let filter = filters.as_ref().and_then(|all| all[batch].as_ref());
            search.batch(asking, rows, filter)
        })?;
        assemble(request, lists.into_iter().flatten().collect())
    })
}

struct Search<'a, T: Float> {
    points: Rows<'a, T>,
    queries: Rows<'a, T>,
    request: &'a Request<'a, T>,
    limit: T,
    progress: &'a Progress,
    /// Then threads share the points, and not the queries.
    has_few_queries: bool,
    task_queries: usize,
    /// In the lists that are complete.
    entries: AtomicU64,
}

/// A query, and the distance within which the points at hand are all that there are.
type Asker<T> = (u32, T);
/// Complete lists, in the groups that tasks made.
type Answers<T> = Vec<Vec<List<T>>>;
/// Fills one task's lists.
type Fill<'a, T> = dyn Fn(&mut [List<T>]) -> Result<()> + Sync + 'a;

impl<T: Float> Search<'_, T> {
    fn batch(
        &self,
        asking: &[u32],
        rows: &[u32],
        filter: Option<&(Piles, Region<T>)>,
    ) -> Result<Answers<T>> {
        let tie = distance_from_zeros(self.request.metric);
        let is_zero = |query| {
            self.queries.kind(query) != Kind::NotFinite
                && self
                    .queries
                    .row(query)
                    .iter()
                    .all(|&value| value == T::ZERO)
        };
        let (zeros, askers): (Vec<_>, Vec<_>) = asking
            .iter()
            .map(|&query| (query, T::INFINITY))
            .partition(|&(query, _)| tie.is_some() && is_zero(query));
        let mut answers = match filter {
            Some((piles, region)) => self.region(askers, piles, region)?,
            None => self.scan(&askers, &self.unfiltered(rows, &Piles::default()))?,
        };
        if let Some(tie) = tie.filter(|_| !zeros.is_empty()) {
            answers.push(self.tied(&zeros, rows, tie)?);
        }
        Ok(answers)
    }

    /// Leaves out the queries whose answers the region cannot prove.
    fn region(
        &self,
        mut askers: Vec<Asker<T>>,
        piles: &Piles,
        region: &Region<T>,
    ) -> Result<Answers<T>> {
        let mut answers = Vec::new();
        if let Some(balls) = region.balls(self.points, askers.len(), self.progress)? {
            let mut of_balls = vec![Vec::new(); balls.len()];
            let homes = parallel::try_map(askers.chunks(TASK_QUERIES), |askers| {
                let home =
                    |&(query, _): &Asker<T>| Region::home(&balls, self.points, self.queries, query);
                self.progress
                    .check()
                    .map(|()| Vec::from_iter(askers.iter().map(home)))
            })?;
            for (&(query, _), home) in askers.iter().zip(homes.into_iter().flatten()) {
                // A radius search must count all that lies within its limit.
                let is_knn = self.request.neighbourhood.fixed_len() > 0;
                if let Some((ball, room)) = home.filter(|&(_, room)| is_knn || self.limit <= room) {
                    of_balls[ball].push((query, room));
                }
            }
            let found = parallel::try_map(of_balls.into_iter().zip(&*balls), |(askers, ball)| {
                self.region(askers, piles, ball)
            })?;
            answers.extend(found.into_iter().flatten());
            let mut answered = Vec::from_iter(answers.iter().flatten().map(|list| list.query));
            answered.sort_unstable();
            askers.retain(|(query, _)| answered.binary_search(query).is_err());
        }
        if let Some(cells) = &*region.cells(self.points, askers.len(), self.progress)? {
            answers.extend(self.by_cells(&askers, piles, cells)?);
            return Ok(answers);
        }
        let scan = Scan {
            filter: Some(&region.filter),
            ..self.unfiltered(&region.order, piles)
        };
        answers.extend(self.scan(&askers, &scan)?);
        Ok(answers)
    }

    fn unfiltered<'a>(&'a self, order: &'a [u32], piles: &'a Piles) -> Scan<'a, T> {
        Scan {
            points: self.points,
            queries: self.queries,
            request: self.request,
            progress: self.progress,
            order,
            piles,
            filter: None,
        }
    }

    fn scan(&self, askers: &[Asker<T>], scan: &Scan<T>) -> Result<Answers<T>> {
        self.answer(askers.chunks(self.task_queries).collect(), &|lists| {
            if self.has_few_queries {
                scan.run_in_parts(lists)
            } else {
                scan.run(lists)
            }
        })
    }

    /// A task's queries share a cell, and so need much the same others.
    fn by_cells(&self, askers: &[Asker<T>], piles: &Piles, cells: &Cells<T>) -> Result<Answers<T>> {
        let homes = parallel::try_map(askers.chunks(TASK_QUERIES), |askers| {
            let home = |&(query, _): &Asker<T>| cells.home(self.queries, query);
            let homes = || Vec::from_iter(askers.iter().map(home));
            self.progress.check().map(|()| homes())
        })?;
        let mut of_cells = vec![Vec::new(); cells.len()];
        for (&asker, &home) in askers.iter().zip(homes.iter().flatten()) {
            of_cells[home].push(asker);
        }
        let scan = Scan {
            filter: Some(&cells.filter),
            ..self.unfiltered(&cells.order, piles)
        };
        let tasks = of_cells
            .iter()
            .flat_map(|askers| askers.chunks(TASK_QUERIES));
        self.answer(tasks.collect(), &|lists| scan.run_by_cells(lists, cells))
    }

    fn answer(&self, tasks: Vec<&[Asker<T>]>, fill: &Fill<T>) -> Result<Answers<T>> {
        let k = self.request.neighbourhood.fixed_len();
        parallel::try_map(tasks, |askers| {
            let start = |&(query, room): &Asker<T>| {
                List::new(
                    self.request,
                    query,
                    if room < self.limit { room } else { self.limit },
                )
            };
            let mut lists = Vec::from_iter(askers.iter().map(start));
            fill(&mut lists)?;
            let proven = lists.into_iter().zip(askers);
            let proven =
                proven.filter(|(list, (_, room))| self.limit <= *room || list.best.len() == k);
            self.complete(proven.map(|(list, _)| list).collect())
        })
    }

    /// The lists of queries that are at one `distance` from each finite point among `rows`.
    fn tied(&self, askers: &[Asker<T>], rows: &[u32], distance: T) -> Result<Vec<List<T>>> {
        let counts =
            |row: &&u32| distance <= self.limit && self.points.kind(**row) != Kind::NotFinite;
        let rows = Vec::from_iter(rows.iter().filter(counts).copied());
        let most = self.request.neighbourhood.max_len() as usize;
        let groups = parallel::try_map(askers.chunks(self.task_queries), |askers| {
            let list = |&(query, _): &Asker<T>| {
                let mut list = List::new(self.request, query, self.limit);
                let own_row = list.own_row;
                let others = rows.iter().filter(|&&row| row != own_row).take(most);
                list.best = others.map(|&row| (distance, row)).collect();
                list.within_limit =
                    rows.len() as u64 - u64::from(rows.binary_search(&own_row).is_ok());
                list
            };
            self.complete(askers.iter().map(list).collect())
        })?;
        Ok(groups.into_iter().flatten().collect())
    }

    fn complete(&self, lists: Vec<List<T>>) -> Result<Vec<List<T>>> {
        let entries = lists.iter().map(|list| list.best.len() as u64).sum();
        check_running_total::<T>(self.entries.fetch_add(entries, Relaxed) + entries)?;
        self.progress.advance(lists.len() as u64)?;
        Ok(lists)
    }
}

fn assemble<T: Float>(request: &Request<T>, lists: Answers<T>) -> Result<Within> {
    let k = request.neighbourhood.fixed_len();
    let mut offsets = vec![k as u64; request.query_count() + 1];
    let mut dropped = 0;
    for list in lists.iter().flatten().filter(|_| k == 0) {
        offsets[list.query as usize + 1] = list.best.len() as u64;
        dropped += list.within_limit - list.best.len() as u64;
    }
    offsets[0] = 0;
    (1..offsets.len()).for_each(|query| offsets[query] += offsets[query - 1]);
    let total = offsets[offsets.len() - 1] as usize;
    check_room_for::<T>(total as u128)?;
    let mut indices = vec![NONE; total];
    let mut distances = vec![T::INFINITY; total];
    for list in lists.into_iter().flatten() {
        for (entry, (distance, row)) in (offsets[list.query as usize] as usize..).zip(list.best) {
            indices[entry] = row;
            distances[entry] = request.metric.reported(distance);
        }
    }
    Ok(request
        .neighbourhood
        .result(indices, distances, offsets, dropped))
}
