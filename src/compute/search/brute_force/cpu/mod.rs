//! Brute-force search on the CPU. A task streams a batch's points past a block of queries, and
//! measures a point exactly as soon as it passes the filter, which tightens the query's bound for
//! the rest.

mod farthest;
mod filter;
mod rows;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub use farthest::farthest;
use filter::{Filter, PANEL, QUERIES, Terms};
use rows::{Prepared, Rows};

use crate::compute::host::{Cached, set_bits, with_simd};
use crate::compute::search::request::Request;
use crate::compute::search::{Neighbourhood, check_room_for, check_running_total};
use crate::compute::{Phase, Result, Timings};
use crate::data::{Float, NONE, Progress, Within, parallel};

/// Queries in a task: enough to make up for reading the points, few enough to stay in the
/// first-level cache.
const TASK_QUERIES: usize = 16 * QUERIES;
/// Rounding the points costs as much as this many direct scans.
const WORTH_FILTERING: usize = 8;
/// Places between two looks at the cancel flag.
const STRETCH: usize = 1 << 12;

/// What the index keeps for one metric.
pub struct Table<T> {
    points: Prepared<T>,
    filter: Cached<Option<Filter<T>>>,
}

impl<T: Float> Table<T> {
    fn cached(
        cache: &Cached<Self>,
        request: &Request<T>,
        timings: &mut Timings,
    ) -> Result<Arc<Self>> {
        let prepare = || Self {
            points: Prepared::new(request.points, request.metric),
            filter: Cached::default(),
        };
        cache.get_or_make(|| Ok(timings.measure(Phase::Build, prepare)))
    }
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
    let kind = metric.filter().filter(|_| count >= WORTH_FILTERING);
    let make_filter = |kind| {
        table
            .filter
            .get_or_make(|| Ok(timings.measure(Phase::Build, || Filter::new(points, kind))))
    };
    let filter = kind.map(make_filter).transpose()?;

    timings.measure(Phase::Query, || {
        progress.begin("Finding neighbours", count as u64);
        let separate = request
            .queries()
            .map(|cloud| (Prepared::new(cloud, metric), cloud));
        let queries = separate
            .as_ref()
            .map_or(points, |(prepared, cloud)| prepared.of(*cloud));
        let scan = Scan {
            points,
            queries,
            request,
            limit: request.limit(),
            progress,
        };
        let task_queries = TASK_QUERIES
            .min(count.div_ceil(rayon::current_num_threads()))
            .max(1);
        let batches = queries
            .prepared
            .starts
            .windows(2)
            .zip(points.prepared.starts.windows(2));
        let tasks = batches.flat_map(|(own, places)| {
            queries.prepared.order[own[0]..own[1]]
                .chunks(task_queries)
                .map(|rows| (rows, places[0]..places[1]))
        });
        let total = AtomicU64::new(0);
        let lists = parallel::try_map(tasks, |(rows, places)| {
            let lists = scan.run(rows, places, filter.as_deref().and_then(Option::as_ref))?;
            let entries = lists.iter().map(|list| list.best.len() as u64).sum();
            check_running_total::<T>(total.fetch_add(entries, Relaxed) + entries).map(|()| lists)
        })?;
        assemble(request, lists)
    })
}

/// One query's candidates.
struct List<T> {
    query: u32,
    own_row: u32,
    /// In no order, and up to twice as many as are wanted.
    best: Vec<(T, u32)>,
    bound: T,
    within_limit: u64,
}

struct Scan<'a, T: Float> {
    points: Rows<'a, T>,
    queries: Rows<'a, T>,
    request: &'a Request<'a, T>,
    limit: T,
    progress: &'a Progress,
}

impl<T: Float> Scan<'_, T> {
    fn run(
        &self,
        rows: &[u32],
        places: Range<usize>,
        filter: Option<&Filter<T>>,
    ) -> Result<Vec<List<T>>> {
        let start = |&query: &u32| List {
            query,
            own_row: self.request.own_row(query),
            best: Vec::new(),
            bound: self.limit,
            within_limit: 0,
        };
        let mut lists = Vec::from_iter(rows.iter().map(start));
        let mut rounded = filter.map(|filter| self.round(filter, rows));
        for stretch in parallel::blocks(places.len(), STRETCH) {
            let stretch = places.start + stretch.start..places.start + stretch.end;
            with_simd(
                #[inline(always)]
                || match filter.zip(rounded.as_mut()) {
                    Some((filter, rounded)) => self.filtered(filter, rounded, &mut lists, stretch),
                    None => {
                        for place in stretch {
                            for list in &mut lists {
                                self.offer(list, place);
                            }
                        }
                    }
                },
            );
            self.progress.check()?;
        }
        for list in &mut lists {
            keep_best(
                &mut list.best,
                self.request.neighbourhood.max_len() as usize,
            );
            list.best.sort_unstable_by(nearer);
            list.best.shrink_to_fit();
        }
        self.progress.advance(rows.len() as u64)?;
        Ok(lists)
    }

    fn round(&self, filter: &Filter<T>, rows: &[u32]) -> Vec<Group> {
        let mut one = vec![[0; 2]; filter.pairs()];
        let group = |rows: &[u32]| {
            let pairs = vec![Default::default(); one.len()];
            let mut group = Group {
                pairs,
                terms: Default::default(),
                floors: [f32::NAN; QUERIES],
            };
            for (lane, &row) in rows.iter().enumerate() {
                group.terms[lane] = filter.round(self.queries, row, &mut one);
                group.floors[lane] = filter.floor(group.terms[lane], self.limit);
                group
                    .pairs
                    .iter_mut()
                    .zip(&one)
                    .for_each(|(lanes, &pair)| lanes[lane] = pair);
            }
            group
        };
        rows.chunks(QUERIES).map(group).collect()
    }

    #[inline(always)]
    fn filtered(
        &self,
        filter: &Filter<T>,
        groups: &mut [Group],
        lists: &mut [List<T>],
        places: Range<usize>,
    ) {
        for panel in places.start / PANEL..places.end.div_ceil(PANEL) {
            for (group, lists) in groups.iter_mut().zip(lists.chunks_mut(QUERIES)) {
                let masks = filter.passing(panel, &group.pairs, &group.floors);
                if masks == [0; QUERIES] {
                    continue;
                }
                for (lane, list) in lists
                    .iter_mut()
                    .enumerate()
                    .filter(|&(lane, _)| masks[lane] != 0)
                {
                    for place in set_bits(masks[lane])
                        .map(|point| panel * PANEL + point)
                        .filter(|place| places.contains(place))
                    {
                        self.offer(list, place);
                    }
                    group.floors[lane] = filter.floor(group.terms[lane], list.bound);
                }
            }
        }
    }

    #[inline(always)]
    fn offer(&self, list: &mut List<T>, place: usize) {
        let row = self.points.prepared.order[place];
        let distance = self
            .queries
            .distance(list.query, &self.points, row, self.request.metric);
        if distance <= list.bound && row != list.own_row {
            list.within_limit += 1;
            list.best.push((distance, row));
            let most = self.request.neighbourhood.max_len() as usize;
            if list.best.len() > most + most / 2 {
                keep_best(&mut list.best, most);
                // A radius search must go on counting what its cap drops.
                if matches!(self.request.neighbourhood, Neighbourhood::Knn(_)) {
                    list.bound = list.best[most - 1].0;
                }
            }
        }
    }
}

/// The queries that share one tile of products.
struct Group {
    pairs: Vec<[filter::Pair; QUERIES]>,
    terms: [Terms; QUERIES],
    floors: [f32; QUERIES],
}

fn nearer<T: Float>(a: &(T, u32), b: &(T, u32)) -> std::cmp::Ordering {
    a.partial_cmp(b).expect("no candidate's distance is NaN")
}

/// Keeps the `most` nearest, with the farthest of them last.
fn keep_best<T: Float>(best: &mut Vec<(T, u32)>, most: usize) {
    if best.len() > most {
        best.select_nth_unstable_by(most - 1, nearer);
        best.truncate(most);
    }
}

fn assemble<T: Float>(request: &Request<T>, lists: Vec<Vec<List<T>>>) -> Result<Within> {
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
