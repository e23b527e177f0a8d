//! Tree search on the CPU: groups of 32 neighbouring queries, spread over all cores.

mod collect;
mod farthest;
mod lanes;
mod traverse;
mod tree;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use collect::{Counts, Nearest};
pub use lanes::Ranked;
use traverse::{Bounds, first_lanes};
use tree::{KdTree, LEAF};

use crate::compute::host::{Cached, Scatter, with_simd};
use crate::compute::search::request::{Cloud, Request};
use crate::compute::search::{
    MAX_TREE_DIM, Neighbourhood, Norm, Quota, check_room_for, check_running_total,
};
use crate::compute::{Phase, Result, Timings};
use crate::data::{NONE, Progress, Within, parallel};

const TASK_QUERIES: usize = 32 * LEAF;

/// Code is specialised for two widths, and data pads to the next one.
pub enum Tree<T> {
    Spatial(KdTree<T, 3>),
    General(KdTree<T, MAX_TREE_DIM>),
}

impl<T: Ranked> Tree<T> {
    fn cached(
        cache: &Cached<Self>,
        points: Cloud<T>,
        progress: &Progress,
        timings: &mut Timings,
    ) -> Result<Arc<Self>> {
        let build = || match points.dim {
            ..=3 => KdTree::build(points, progress).map(Self::Spatial),
            _ => KdTree::build(points, progress).map(Self::General),
        };
        cache.get_or_make(|| Ok(timings.measure(Phase::Build, build)?))
    }
}

/// A tree over the queries serves only to group them, and is kept if there is a `query_cache`.
pub fn find<T: Ranked>(
    cache: &Cached<Tree<T>>,
    query_cache: Option<&Cached<Tree<T>>>,
    request: &Request<T>,
    norm: Norm,
    progress: &Progress,
    timings: &mut Timings,
) -> Result<Within> {
    let tree = Tree::cached(cache, request.points, progress, timings)?;
    let group = |queries| {
        Tree::cached(
            query_cache.unwrap_or(&Cached::default()),
            queries,
            progress,
            timings,
        )
    };
    let grouped = request.queries().map(group).transpose()?;
    timings.measure(Phase::Query, || {
        match (&*tree, grouped.as_deref().unwrap_or(&tree)) {
            (Tree::Spatial(tree), Tree::Spatial(queries)) => {
                find_in(tree, queries, request, norm, progress)
            }
            (Tree::General(tree), Tree::General(queries)) => {
                find_in(tree, queries, request, norm, progress)
            }
            _ => unreachable!("a request's points and queries have one dimension"),
        }
    })
}

pub fn farthest<T: Ranked>(
    cache: &Cached<Tree<T>>,
    request: &Request<T>,
    norm: Norm,
    quotas: &[Quota],
    progress: &Progress,
    timings: &mut Timings,
) -> Result<Vec<u32>> {
    let tree = Tree::cached(cache, request.points, progress, timings)?;
    Ok(timings.measure(Phase::Query, || match &*tree {
        Tree::Spatial(tree) => farthest::farthest(tree, quotas, norm, progress),
        Tree::General(tree) => farthest::farthest(tree, quotas, norm, progress),
    })?)
}

fn find_in<T: Ranked, const D: usize>(
    tree: &KdTree<T, D>,
    queries: &KdTree<T, D>,
    request: &Request<T>,
    norm: Norm,
    progress: &Progress,
) -> Result<Within> {
    let search = TreeSearch {
        tree,
        queries,
        request,
        norm,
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

struct TreeSearch<'a, T: Ranked, const D: usize> {
    tree: &'a KdTree<T, D>,
    queries: &'a KdTree<T, D>,
    request: &'a Request<'a, T>,
    norm: Norm,
    limit: T,
    progress: &'a Progress,
}

impl<T: Ranked, const D: usize> TreeSearch<'_, T, D> {
    fn open_bounds(&self) -> Bounds<T> {
        Bounds {
            distances: [self.limit; LEAF],
            rows: [NONE; LEAF],
        }
    }

    /// Calls `search` with some scratch, and the batch, first place and size of each group of
    /// queries.
    fn for_each_group<S: Default>(
        &self,
        search: impl Fn(&mut S, usize, u32, usize) -> Result<()> + Sync,
    ) -> Result<()> {
        let tasks = self
            .queries
            .roots
            .iter()
            .enumerate()
            .flat_map(|(batch, root)| {
                parallel::blocks(root.len as usize, TASK_QUERIES)
                    .map(move |places| (batch, root.start, places))
            });
        parallel::try_for_each(tasks, |(batch, first, places)| {
            let mut scratch = S::default();
            for place in places.clone().step_by(LEAF) {
                search(
                    &mut scratch,
                    batch,
                    first + place as u32,
                    LEAF.min(places.end - place),
                )?;
                self.progress.check()?;
            }
            Ok(self.progress.advance(places.len() as u64)?)
        })
    }

    /// How many points lie within the limit of each query.
    fn count(&self, cap: u32) -> Result<Vec<u32>> {
        self.progress
            .begin("Counting neighbours", self.request.query_count() as u64);
        let mut all_counts = vec![0; self.request.query_count()];
        let scatter = Scatter::new(&mut all_counts);
        let total = AtomicU64::new(0);
        self.for_each_group(|(), batch, start, len| {
            let queries = self.queries.leaf(start);
            let root = self.tree.roots[batch];
            let mut counts = Counts([0; LEAF]);
            let mut bounds = self.open_bounds();
            with_simd(
                #[inline(always)]
                || {
                    self.tree.traverse(
                        root,
                        &queries,
                        first_lanes(len),
                        self.norm,
                        &mut bounds,
                        &mut counts,
                    )
                },
            );
            for (&query, count) in queries.rows[..len].iter().zip(counts.0) {
                // A query that is one of the points has counted itself, unless the limit admits
                // nothing.
                let others = count.saturating_sub((self.request.own_row(query) != NONE).into());
                // SAFETY: each query is in one leaf.
                (unsafe { scatter.part(query as usize..query as usize + 1) })[0] = others;
            }
            let kept = counts
                .0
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
        let mut distances = parallel::collect(total, |_| T::INFINITY);
        let all_indices = Scatter::new(&mut indices);
        let all_distances = Scatter::new(&mut distances);
        let metric = self.request.metric;
        self.for_each_group(|nearest: &mut Nearest<T>, batch, start, len| {
            let queries = self.queries.leaf(start);
            let mut lanes = 0;
            for (lane, &query) in queries.rows[..len].iter().enumerate() {
                let list = list_of(query as usize);
                let wanted = list_of(query as usize).len();
                // Lists lie far apart, so their cache misses should pass during the search.
                for entry in [list.start, list.end.wrapping_sub(1)] {
                    all_indices.prefetch(entry);
                    all_distances.prefetch(entry);
                }
                nearest.start(lane, wanted, self.limit, self.request.own_row(query));
                lanes |= u32::from(wanted > 0) << lane;
            }
            with_simd(
                #[inline(always)]
                || {
                    self.tree.traverse(
                        self.tree.roots[batch],
                        &queries,
                        lanes,
                        self.norm,
                        &mut self.open_bounds(),
                        nearest,
                    )
                },
            );
            for (lane, &query) in queries.rows[..len].iter().enumerate() {
                let list = list_of(query as usize);
                // SAFETY: each query is in one leaf, and lists do not overlap.
                let (indices, distances) =
                    unsafe { (all_indices.part(list.clone()), all_distances.part(list)) };
                nearest.finish(lane, indices, distances, |distance| {
                    metric.reported(distance)
                });
            }
            Ok(())
        })?;
        Ok((indices, distances))
    }
}
