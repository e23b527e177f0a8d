//! Tree search on the CPU: groups of 32 neighbouring queries, spread over all cores.

mod build;
mod components;
mod count;
mod faces;
mod farthest;
mod lanes;
mod nearest;
mod network;
mod rank;
mod reduce;
mod regions;
mod select;
mod traverse;
mod tree;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

pub use components::components;
use count::Counter;
pub use faces::distances_to;
pub use farthest::farthest;
pub use lanes::Ranked;
use lanes::Simd;
use nearest::Nearest;
pub use reduce::reduce;
pub use regions::Centres;
use traverse::Group;
pub use tree::KdTree as Tree;
use tree::{KdTree, LEAF};

use super::geometry::{Geometry, ZERO_ROW_AT};
use crate::compute::host::{Cached, Scatter};
use crate::compute::search::brute_force::cpu::directions;
use crate::compute::search::request::{Cloud, Request};
use crate::compute::search::{Neighbourhood, check_room_for, check_running_total, enough_to_count};
use crate::compute::{Phase, Result, Timings};
use crate::data::{NONE, Progress, Within, parallel};

const TASK_QUERIES: usize = 32 * LEAF;

impl<T: Ranked> Tree<T> {
    /// An angular geometry has a tree, and so a `cache`, of its own.
    pub fn cached(
        cache: &Cached<Self>,
        points: Cloud<T>,
        geometry: Geometry,
        progress: &Progress,
        timings: &mut Timings,
    ) -> Result<Arc<Self>> {
        let build = || {
            let directions = geometry
                .is_angular
                .then(|| directions(points, T::from_f64(ZERO_ROW_AT)));
            let values = directions.as_deref().unwrap_or(points.values);
            Self::build(Cloud { values, ..points }, progress)
        };
        cache.get_or_make(|| Ok(timings.measure(Phase::Build, build)?))
    }
}

/// Calls `search` with some scratch and each leaf of `queries`.
fn for_each_group<T: Ranked, S: Default>(
    tree: &KdTree<T>,
    queries: &KdTree<T>,
    geometry: Geometry,
    progress: &Progress,
    search: impl Fn(&mut S, Group<T>) -> Result<()> + Sync,
) -> Result<()> {
    let batches = queries.roots.iter().zip(&tree.roots);
    let tasks = batches.flat_map(|(own, &root)| {
        parallel::blocks(own.len as usize, TASK_QUERIES)
            .map(move |places| (root, own.start, places))
    });
    parallel::try_for_each(tasks, |(root, first, places)| {
        let mut scratch = S::default();
        for place in places.clone().step_by(LEAF) {
            let len = LEAF.min(places.end - place);
            let group = Group {
                tree,
                root,
                queries: queries.leaf(first + place as u32, len as u32),
                geometry,
                simd: Simd::detect(),
            };
            search(&mut scratch, group)?;
            progress.check()?;
        }
        Ok(progress.advance(places.len() as u64)?)
    })
}

/// A tree over the `queries` serves only to group them.
pub fn find<T: Ranked>(
    tree: &Tree<T>,
    queries: &Tree<T>,
    request: &Request<T>,
    geometry: Geometry,
    progress: &Progress,
) -> Result<Within> {
    let search = TreeSearch {
        tree,
        queries,
        request,
        geometry,
        limit: request.limit(),
        progress,
    };
    let mut offsets = Vec::new();
    let mut dropped = 0;
    let (k, total) = match request.neighbourhood {
        Neighbourhood::Knn(k) => (k, request.query_count() * k),
        Neighbourhood::Radius { .. } => {
            let cap = request.neighbourhood.max_len();
            let mut total = 0;
            offsets.push(0);
            for count in search.count(cap)? {
                total += u64::from(count.min(cap));
                dropped += u64::from(count.saturating_sub(cap));
                offsets.push(total);
            }
            check_room_for::<T>(total.into())?;
            (0, total as usize)
        }
    };
    let list_of = |query: usize| match offsets.get(query..query + 2) {
        Some(ends) => ends[0] as usize..ends[1] as usize,
        None => query * k..(query + 1) * k,
    };
    let (indices, distances) = search.list(total, &list_of)?;
    Ok(request
        .neighbourhood
        .result(indices, distances, offsets, dropped))
}

struct TreeSearch<'a, T: Ranked> {
    tree: &'a KdTree<T>,
    queries: &'a KdTree<T>,
    request: &'a Request<'a, T>,
    geometry: Geometry,
    limit: T,
    progress: &'a Progress,
}

impl<T: Ranked> TreeSearch<'_, T> {
    fn for_each_group<S: Default>(
        &self,
        search: impl Fn(&mut S, Group<T>) -> Result<()> + Sync,
    ) -> Result<()> {
        for_each_group(
            self.tree,
            self.queries,
            self.geometry,
            self.progress,
            search,
        )
    }

    /// How many points lie within the limit of each query.
    fn count(&self, cap: u32) -> Result<Vec<u32>> {
        self.progress
            .begin("Counting neighbours", self.request.query_count() as u64);
        let mut all_counts = vec![0; self.request.query_count()];
        let scatter = Scatter::new(&mut all_counts);
        let total = AtomicU64::new(0);
        self.for_each_group(|(), group| {
            let queries = group.queries;
            let mut counter = Counter {
                counts: [0; LEAF],
                limit: self.limit,
                enough: enough_to_count(cap, self.request.counts_dropped),
            };
            group.traverse(queries.lanes(), self.limit, &mut counter);
            for (&query, count) in queries.rows[..queries.len].iter().zip(counter.counts) {
                // A query that is one of the points has counted itself, unless the limit admits
                // nothing.
                let others = count.saturating_sub((self.request.own_row(query) != NONE).into());
                // SAFETY: each query is in one leaf.
                (unsafe { scatter.part(query as usize..query as usize + 1) })[0] = others;
            }
            let kept = counter
                .counts
                .iter()
                .map(|&count| u64::from(count.saturating_sub(1).min(cap)))
                .sum();
            check_running_total::<T>(total.fetch_add(kept, Relaxed) + kept)
        })?;
        Ok(all_counts)
    }

    /// Fills each query's list with its nearest points. The lists must not overlap.
    fn list(
        &self,
        total: usize,
        list_of: &(impl Fn(usize) -> Range<usize> + Sync),
    ) -> Result<(Vec<u32>, Vec<T>)> {
        self.progress
            .begin("Finding neighbours", self.request.query_count() as u64);
        let mut indices = parallel::collect(total, |_| NONE);
        let reads_distances = self.request.reads_distances;
        let mut distances = match reads_distances {
            true => parallel::collect(total, |_| T::INFINITY),
            // Pages that are never touched cost nothing.
            false => bytemuck::zeroed_vec(total),
        };
        let all_indices = Scatter::new(&mut indices);
        let all_distances = Scatter::new(&mut distances);
        let metric = self.request.metric;
        self.for_each_group(
            |(nearest, unread): &mut (Nearest<T, T::Rank>, Vec<T>), group| {
                nearest.search(&group, self.limit, |query| {
                    let list = list_of(query as usize);
                    // Lists lie far apart, so their cache misses should pass during the search.
                    for entry in [list.start, list.end.wrapping_sub(1)] {
                        all_indices.prefetch(entry);
                        if reads_distances {
                            all_distances.prefetch(entry);
                        }
                    }
                    (list.len(), self.request.own_row(query))
                });
                let queries = &group.queries.rows[..group.queries.len];
                for (lane, &query) in queries.iter().enumerate() {
                    let list = list_of(query as usize);
                    // SAFETY: each query is in one leaf, and lists do not overlap.
                    let (indices, distances) =
                        unsafe { (all_indices.part(list.clone()), all_distances.part(list)) };
                    if reads_distances {
                        nearest.write(lane, indices, distances);
                        metric.report_all(distances);
                    } else {
                        unread.resize(indices.len(), T::ZERO);
                        nearest.write(lane, indices, unread);
                    }
                }
                Ok(())
            },
        )?;
        Ok((indices, distances))
    }
}
