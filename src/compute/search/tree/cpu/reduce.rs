//! Hands a group's lists over as soon as its traversal ends, so that none is stored.

use super::for_each_group;
use super::lanes::Ranked;
use super::nearest::Nearest;
use super::rank::Rank;
use super::traverse::Group;
use super::tree::{KdTree, LEAF};
use crate::compute::Result;
use crate::compute::host::{prefetch, with_simd};
use crate::compute::search::Neighbourhood;
use crate::compute::search::reduce::{Cell, Columns, List, Reduce};
use crate::compute::search::request::{Cloud, Request};
use crate::compute::search::tree::geometry::Geometry;
use crate::data::parallel::{self, BLOCK, blocks};
use crate::data::{NONE, Progress, without_padding};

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
        tree,
        request,
        geometry,
        // Within a radius, only the rows tell how long a list is.
        reads_rows: reduce.reads_rows() || !matches!(request.neighbourhood, Neighbourhood::Knn(_)),
        progress,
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
        // Rows lie far apart, so their cache misses should pass during the search.
        let soon = |rows: &[u32]| rows.iter().for_each(|&row| columns.prefetch(row as usize));
        let visit_all = if finder.reads_rows {
            Finder::visit_all::<T::Rank>
        } else {
            Finder::visit_all::<T::Nameless>
        };
        visit_all(&finder, queries, &soon, &store)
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
    tree: &'a KdTree<T>,
    request: &'a Request<'a, T>,
    geometry: Geometry,
    reads_rows: bool,
    progress: &'a Progress,
}

/// A group's lists, end to end.
#[derive(Default)]
struct Entries<T> {
    indices: Vec<u32>,
    sums: Vec<T>,
    distances: Vec<f64>,
}

impl<T: Ranked> Finder<'_, T> {
    /// `soon` is told of the queries whose lists are about to be found.
    fn visit_all<R: Rank<T>>(
        &self,
        queries: &KdTree<T>,
        soon: &(dyn Fn(&[u32]) + Sync),
        visit: &(dyn Fn(&[List]) + Sync),
    ) -> Result<()> {
        let request = self.request;
        let (wanted, limit) = (request.neighbourhood.max_len() as usize, request.limit());
        let search = |(nearest, entries): &mut (Nearest<T, R>, Entries<T>), group: Group<T>| {
            let rows = &group.queries.rows[..group.queries.len];
            soon(rows);
            nearest.search(&group, limit, |row| (wanted, request.own_row(row)));
            entries.indices.resize(rows.len() * wanted, NONE);
            entries.sums.resize(rows.len() * wanted, T::ZERO);
            for lane in 0..rows.len() {
                let own = lane * wanted..(lane + 1) * wanted;
                nearest.write(
                    lane,
                    &mut entries.indices[own.clone()],
                    &mut entries.sums[own],
                );
            }
            if self.reads_rows && request.queries().is_none() {
                self.prefetch_points(&entries.indices);
            }
            self.visit_lists(&group, entries, visit);
            Ok(())
        };
        for_each_group(self.tree, queries, self.geometry, self.progress, search)
    }

    /// A reduction that reads the rows may read their points, whose cache misses should overlap.
    fn prefetch_points(&self, rows: &[u32]) {
        let Cloud { values, dim, .. } = self.request.points;
        for &row in rows {
            let first = values.as_ptr().wrapping_add(row as usize * dim);
            prefetch(first);
            prefetch(first.wrapping_add(dim - 1));
        }
    }

    fn visit_lists(&self, group: &Group<T>, entries: &mut Entries<T>, visit: &dyn Fn(&[List])) {
        let Entries {
            indices,
            sums,
            distances,
        } = entries;
        let (request, metric) = (self.request, self.request.metric);
        distances.resize(sums.len(), 0.0);
        with_simd(
            #[inline(always)]
            || {
                metric.report_all(sums);
                for (distance, &reported) in distances.iter_mut().zip(&*sums) {
                    *distance = reported.into();
                }
            },
        );
        let wanted = request.neighbourhood.max_len() as usize;
        let rows = &group.queries.rows[..group.queries.len];
        let mut lists = [List::default(); LEAF];
        for (lane, &row) in rows.iter().enumerate() {
            let (indices, len) = if self.reads_rows {
                let indices = without_padding(&indices[lane * wanted..][..wanted]);
                (indices, indices.len())
            } else {
                let others = group
                    .root
                    .len
                    .saturating_sub((request.own_row(row) != NONE).into());
                (&[][..], wanted.min(others as usize))
            };
            lists[lane] = List {
                row: row as usize,
                indices,
                distances: &distances[lane * wanted..][..len],
            };
        }
        visit(&lists[..rows.len()]);
    }
}
