//! Reduces each query's neighbours to a few numbers where they are found, so that only those travel.
//!
//! On the CPU a tree hands each list over as soon as it is whole, and none is stored. On the GPU
//! the lists of a slice of the queries stay in its memory, and a kernel reduces them. Any other
//! search brings its lists to the host, a slice at a time.

mod columns;
mod slices;

use std::time::Instant;

pub use columns::Cell;
pub(super) use columns::{Columns, download_columns};

use super::request::Request;
use super::{Index, Metric, Neighbourhood, Queries, Search};
use crate::compute::{Backend, Result, Run, Timed, Timings};
use crate::data::Matrix;

/// The most numbers that a list is reduced to.
pub(super) const MOST_COLUMNS: usize = 8;

/// Whose neighbours are found, and which.
#[derive(Clone, Copy)]
pub struct Neighbourhoods<'a> {
    /// `None` for the points themselves, none of which lists itself.
    pub queries: Option<&'a Index>,
    pub neighbourhood: Neighbourhood,
    pub metric: Metric,
}

impl<'a> Neighbourhoods<'a> {
    /// Of the points themselves, under L2.
    pub fn own(neighbourhood: Neighbourhood) -> Self {
        Self {
            queries: None,
            neighbourhood,
            metric: Metric::L2,
        }
    }

    /// The one nearest point to each of `queries`, under L2.
    pub fn nearest_to(queries: &'a Index) -> Self {
        Self {
            queries: Some(queries),
            ..Self::own(Neighbourhood::Knn(1))
        }
    }

    fn search(self) -> Search<'a> {
        Search {
            queries: (self.queries).map_or(Queries::All, |index| Queries::Points(index.points())),
            metric: self.metric,
            batches: self.queries.and_then(Index::batches),
        }
    }

    /// The same, with lists of at most `length`.
    fn cut_to(self, length: usize) -> Self {
        let length = self.neighbourhood.most().unwrap_or(length).min(length);
        let neighbourhood = match self.neighbourhood {
            Neighbourhood::Knn(_) => Neighbourhood::Knn(length),
            Neighbourhood::Radius { radius, .. } => Neighbourhood::Radius {
                radius,
                cap: Some(length),
            },
        };
        Self {
            neighbourhood,
            ..self
        }
    }
}

/// One query's neighbours, nearest first. A query that is not finite has none.
#[derive(Clone, Copy, Default)]
pub struct List<'a> {
    /// The query's.
    pub row: usize,
    pub indices: &'a [u32],
    pub distances: &'a [f64],
}

/// The CPU's half of a reduction, which any function of one list is.
pub trait Reduce<const N: usize>: Sync {
    /// Gives a result for each list.
    fn each(&self, lists: &[List], results: &mut [[f64; N]]);

    /// If not, lists may come without their indices, and sooner.
    fn reads_rows(&self) -> bool {
        true
    }
}

/// A function of a list's distances alone.
pub struct OfDistances<F>(pub F);

impl<const N: usize, F: Fn(&[f64]) -> [f64; N] + Sync> Reduce<N> for OfDistances<F> {
    fn each(&self, lists: &[List], results: &mut [[f64; N]]) {
        (|list: List| self.0(list.distances)).each(lists, results);
    }

    fn reads_rows(&self) -> bool {
        false
    }
}

impl<const N: usize, F: Fn(List) -> [f64; N] + Sync> Reduce<N> for F {
    fn each(&self, lists: &[List], results: &mut [[f64; N]]) {
        for (result, &list) in results.iter_mut().zip(lists) {
            *result = self(list);
        }
    }
}

/// What is made of each list: `N` numbers, by the same arithmetic in the same order on both devices.
#[derive(Clone, Copy)]
pub struct Reduction<'a, const N: usize> {
    pub on_cpu: &'a dyn Reduce<N>,
    /// Without one, the GPU's lists come to the host for `on_cpu`.
    pub on_cuda: Option<Kernel<'a>>,
}

/// The GPU's half of a reduction; see `kernels/search/tree/reduce.cuh`.
#[derive(Clone, Copy)]
pub struct Kernel<'a> {
    /// Its path from `kernels/`, in `tools/`.
    pub file: &'static str,
    /// Numbers that each query comes with: where each query's start and the last one's end, and all
    /// of them end to end.
    pub given: Option<[&'a [u32]; 2]>,
}

impl Kernel<'_> {
    pub const fn new(file: &'static str) -> Self {
        Self { file, given: None }
    }
}

impl Index {
    /// `N` columns, with a row for each query.
    #[doc(hidden)]
    pub fn reduce<V: Cell, const N: usize>(
        &self,
        lists: Neighbourhoods,
        reduction: Reduction<N>,
        run: &Run,
    ) -> Result<Timed<[Vec<V>; N]>> {
        const { assert!(N <= MOST_COLUMNS) };
        let start = Instant::now();
        lists.neighbourhood.check(lists.metric)?;
        let mut timings = Timings::new(Backend::Cpu);
        if let Some(attempt) = self.reduce_by_tree(lists, reduction, run)? {
            timings = attempt.timings;
            if let Some(value) = attempt.value {
                return Ok(Timed { value, timings }.since(start));
            }
        }
        let count = lists.queries.unwrap_or(self).points().len();
        let value = Columns::filled(count, |columns| {
            // SAFETY: each query is visited once.
            let store = |list: List| unsafe { columns.reduce::<1>(&[list], reduction.on_cpu) };
            timings.add(&self.for_each_list(lists, None, &store, run)?.timings);
            Ok(())
        })?;
        Ok(Timed { value, timings }.since(start))
    }

    /// Whether 32 bits are sure to hold the distances to these `queries`, or among the points.
    #[doc(hidden)]
    pub fn measures_in_f32(&self, queries: Option<&Self>) -> Result<bool> {
        let is_f32 = |index: &Self| matches!(**index.points(), Matrix::F32(_));
        if !is_f32(self) || !queries.is_none_or(is_f32) {
            return Ok(false);
        }
        let lists = Neighbourhoods {
            queries,
            ..Neighbourhoods::own(Neighbourhood::Knn(1))
        };
        let scale = self.scale_for(lists.search())?;
        Ok(!scale.is_f64 && scale.exponent == 0)
    }

    /// `None` where that is not tried, and inside it where the device's method cannot do it.
    #[expect(
        clippy::type_complexity,
        reason = "it is the result of `reduce`, twice optional"
    )]
    fn reduce_by_tree<V: Cell, const N: usize>(
        &self,
        lists: Neighbourhoods,
        reduction: Reduction<N>,
        run: &Run,
    ) -> Result<Option<Timed<Option<[Vec<V>; N]>>>> {
        let scale = self.scale_for(lists.search())?;
        // Another index's tree groups its queries, but knows only its own batches and directions.
        let suits = |queries: &Self| {
            let has_batches = self.batches().is_some() || queries.batches().is_some();
            !has_batches && !lists.metric.normalises_rows() && !queries.points().is_empty()
        };
        let is_bounded = lists.neighbourhood.most().is_some() && !self.points().is_empty();
        if scale.exponent != 0 || !is_bounded || !lists.queries.is_none_or(suits) {
            return Ok(None);
        }
        let widened = self.rescaled(scale);
        let widened_queries = lists.queries.and_then(|queries| queries.rescaled(scale));
        let index = widened.as_deref().unwrap_or(self);
        let lists = Neighbourhoods {
            queries: widened_queries.as_deref().or(lists.queries),
            ..lists.cut_to(self.points().len())
        };
        macro_rules! with_caches {
            ($points:ident, $caches:ident) => {{
                // No lists are kept, so the host needs no room for them.
                let unstored = Neighbourhood::Knn(1);
                let mut request = Request::new($points, index.batches(), lists.search(), unstored)?;
                request.neighbourhood = lists.neighbourhood;
                request.method = index.method;
                let of_queries = lists.queries.map(|queries| &queries.$caches);
                index.$caches.reduce(&request, of_queries, reduction, run)
            }};
        }
        let attempt = match &**index.points() {
            Matrix::F32(points) => with_caches!(points, in_f32),
            Matrix::F64(points) => with_caches!(points, in_f64),
        };
        attempt.map(Some)
    }
}
