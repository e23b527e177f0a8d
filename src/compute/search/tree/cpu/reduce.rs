//! Hands a group's lists over as soon as its traversal ends, so that none is stored.

use super::collect::Nearest;
use super::for_each_group;
use super::lanes::Ranked;
use super::traverse::Group;
use super::tree::{KdTree, LEAF};
use crate::compute::Result;
use crate::compute::host::prefetch;
use crate::compute::search::reduce::{Cell, Columns, List, Reduce};
use crate::compute::search::request::{Cloud, Request};
use crate::compute::search::tree::geometry::Geometry;
use crate::data::parallel::{self, BLOCK, blocks};
use crate::data::{NONE, Progress, without_padding};

/// A point is fetched this many places before its turn, which is before most neighbours ask for it.
const AHEAD: usize = 8 * LEAF;

/// A tree over the `queries` serves only to group them. The lists must have a greatest length.
pub fn reduce<T: Ranked, V: Cell, const N: usize>(
    tree: &KdTree<T>,
    queries: &KdTree<T>,
    request: &Request<T>,
    geometry: Geometry,
    reduce: &dyn Reduce<N>,
    progress: &Progress,
) -> Result<[Vec<V>; N]> {
    let cloud = request.queries().unwrap_or(request.points);
    let finder = Finder {
        request,
        order: if request.queries().is_none() {
            &tree.rows[..tree.len()]
        } else {
            &[]
        },
        limit: request.limit(),
    };
    progress.begin("Finding neighbours", cloud.len() as u64);
    Columns::filled(cloud.len(), |columns| {
        // SAFETY: a query is in one leaf, which one thread takes, or else in none.
        let store = |lists: &[List]| unsafe { columns.reduce::<LEAF>(lists, reduce) };
        for_each_left_out(cloud, queries, &|row| {
            store(&[List {
                row,
                ..List::default()
            }])
        });
        for_each_group(tree, queries, geometry, progress, |scratch, group| {
            // Rows lie far apart, so their cache misses should pass during the search.
            for &row in &group.queries.rows[..group.queries.len] {
                columns.prefetch(row as usize);
            }
            finder.visit_lists(scratch, &group, &store);
            Ok(())
        })
    })
}

/// Visits the rows of a cloud that its tree lacks, which are those that are not finite.
pub(super) fn for_each_left_out<T: Ranked>(
    cloud: Cloud<T>,
    tree: &KdTree<T>,
    visit: &(dyn Fn(usize) + Sync),
) {
    if tree.len() < cloud.len() {
        let is_left_out = |&row: &usize| !cloud.row(row).iter().all(|value| value.is_finite());
        parallel::for_each(blocks(cloud.len(), BLOCK), |rows| {
            rows.filter(is_left_out).for_each(visit)
        });
    }
}

struct Finder<'a, T: Ranked> {
    request: &'a Request<'a, T>,
    /// The rows by place, where the points are the queries.
    order: &'a [u32],
    limit: T,
}

/// Reused from group to group.
#[derive(Default)]
struct Scratch<T: Ranked> {
    nearest: Nearest<T>,
    indices: Vec<u32>,
    sums: Vec<T>,
    distances: Vec<f64>,
}

impl<T: Ranked> Finder<'_, T> {
    fn visit_lists(&self, scratch: &mut Scratch<T>, group: &Group<T>, visit: &dyn Fn(&[List])) {
        let Scratch {
            nearest,
            indices,
            sums,
            distances,
        } = scratch;
        let request = self.request;
        let wanted = request.neighbourhood.max_len() as usize;
        let rows = &group.queries.rows[..group.queries.len];
        for (lane, &row) in rows.iter().enumerate() {
            nearest.start(lane, wanted, self.limit, request.own_row(row));
        }
        // A reduction may read the points.
        let start = group.queries.start as usize;
        let later = self.order.iter().skip(start + AHEAD).take(LEAF);
        for &row in later {
            let values = request.points.row(row as usize);
            prefetch(&values[0]);
            prefetch(&values[values.len() - 1]);
        }
        group.traverse(group.queries.lanes(), self.limit, nearest);
        indices.resize(rows.len() * wanted, NONE);
        sums.resize(indices.len(), T::ZERO);
        distances.resize(indices.len(), 0.0);
        let entries = |lane: usize| lane * wanted..(lane + 1) * wanted;
        for lane in 0..rows.len() {
            let (indices, sums) = (&mut indices[entries(lane)], &mut sums[entries(lane)]);
            nearest.finish(lane, indices, sums, |sum| sum);
        }
        let metric = request.metric;
        for (distance, &sum) in distances.iter_mut().zip(&*sums) {
            *distance = metric.reported(sum).into();
        }
        let mut lists = [List::default(); LEAF];
        for (lane, &row) in rows.iter().enumerate() {
            let indices = without_padding(&indices[entries(lane)]);
            lists[lane] = List {
                row: row as usize,
                indices,
                distances: &distances[entries(lane)][..indices.len()],
            };
        }
        visit(&lists[..rows.len()]);
    }
}
