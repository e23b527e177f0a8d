//! The public face of search: validation, and the choice of precision and scale.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Instant;

use super::caches::Caches;
use super::link::{self, Linked, Linking};
use super::lists::GpuLists;
use super::magnitudes::Magnitudes;
use super::request::Request;
use super::scale::Scale;
use super::tree::geometry::Geometry;
use super::{Batches, Components, Links, Method, Metric, Neighbourhood, Queries, Quota, Search};

use crate::compute::cuda::Gpu;
use crate::compute::host::Cached;
use crate::compute::{Backend, Error, Result, Run, Timed, Timings};
use crate::data::{Bounds, Graph, Matrix, Neighbours, Progress, Within};

/// Points made ready for search. Each device builds its tree or tables at first use, and the index
/// keeps them.
pub struct Index {
    points: Arc<Matrix>,
    batches: Option<Batches>,
    pub(super) method: Method,
    pub(super) in_f32: Caches<f32>,
    pub(super) in_f64: Caches<f64>,
    bounds: OnceLock<Option<Bounds>>,
    magnitudes: OnceLock<Magnitudes>,
    /// By metric, for searches among the points themselves.
    own_scales: [Cached<Scale>; Metric::ALL.len()],
    /// The points at the latest other scale or precision that a search needed.
    rescaled: Mutex<Option<(Scale, Arc<Index>)>>,
}

/// Evaluates `$body` with a checked request and the caches, both at `$scale`. Separate queries
/// must be at it already.
macro_rules! with_request {
    ($index:expr, $scale:expr, $search:expr, $neighbourhood:expr, ($request:ident, $caches:ident) => $body:expr) => {{
        let started = Instant::now();
        let (index, scale, search): (&Index, Scale, Search) = ($index, $scale, $search);
        let rescaled = index.rescaled(scale);
        let neighbourhood = scale.apply_to_radius($neighbourhood, search.metric);
        let index = rescaled.as_deref().unwrap_or(index);
        let checking = started.elapsed();
        let result: Result<Timed<_>> = match &*index.points {
            Matrix::F32(points) => {
                let mut $request =
                    Request::new(points, index.batches.as_ref(), search, neighbourhood)?;
                $request.method = index.method;
                let $caches = &index.in_f32;
                $body
            }
            Matrix::F64(points) => {
                let mut $request =
                    Request::new(points, index.batches.as_ref(), search, neighbourhood)?;
                $request.method = index.method;
                let $caches = &index.in_f64;
                $body
            }
        };
        result.map(|timed| timed.after_checking(checking))
    }};
}

impl Index {
    /// An index of one cloud. Nothing is built until the first search.
    pub fn new(points: Arc<Matrix>) -> Self {
        Self {
            points,
            batches: None,
            method: Method::Fastest,
            in_f32: Caches::default(),
            in_f64: Caches::default(),
            bounds: OnceLock::new(),
            magnitudes: OnceLock::new(),
            own_scales: Default::default(),
            rescaled: Mutex::default(),
        }
    }

    /// An index of many clouds, in which a query sees only its own batch.
    pub fn batched(points: Arc<Matrix>, batches: Batches) -> Result<Self> {
        Error::check_equal(
            "rows",
            ("the points", points.len()),
            ("their batch ids", batches.len()),
        )?;
        Ok(Self {
            batches: Some(batches),
            ..Self::new(points)
        })
    }

    /// Searches by `method` where there is a choice. This changes no result.
    #[doc(hidden)]
    pub fn using(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// The points as they were given.
    pub fn points(&self) -> &Arc<Matrix> {
        &self.points
    }

    /// Their batches, if the index is [`batched`](Self::batched).
    pub fn batches(&self) -> Option<&Batches> {
        self.batches.as_ref()
    }

    /// As [`Matrix::bounds`], found once.
    #[doc(hidden)]
    pub fn bounds(&self) -> Option<Bounds> {
        once(&self.bounds, || self.points.bounds())
    }

    /// The size of the largest finite value.
    #[doc(hidden)]
    pub fn largest_value(&self) -> f64 {
        self.magnitudes().largest
    }

    /// The `k` nearest points of each query, padded where they run out.
    pub fn knn<'a>(
        &self,
        search: impl Into<Search<'a>>,
        k: usize,
        run: &Run,
    ) -> Result<Timed<Neighbours>> {
        Ok(self
            .find(search.into(), Neighbourhood::Knn(k), run)?
            .map(|found| found.neighbours))
    }

    /// The `k` nearest of every point, left on the GPU. There must be a point.
    pub(in crate::compute) fn knn_on_gpu(
        &self,
        gpu: &'static Gpu,
        metric: Metric,
        k: usize,
        progress: &Progress,
    ) -> Result<Timed<GpuLists>> {
        let search = Search {
            metric,
            ..Queries::All.into()
        };
        with_request!(self, self.scale_for(search)?, search, Neighbourhood::Knn(k), (request, caches) => {
            let mut timings = Timings::new(Backend::Cuda);
            let lists = caches.on_cuda(gpu, &request, progress, &mut timings, |search| search.keep());
            lists.map(|value| Timed { value, timings })
        })
    }

    /// The closest point to each query.
    pub fn nearest(&self, queries: &Matrix, run: &Run) -> Result<Timed<Neighbours>> {
        self.knn(Queries::Points(queries), 1, run)
    }

    /// The points closer to each query than `radius`, or the nearest `cap` of them.
    pub fn radius<'a>(
        &self,
        search: impl Into<Search<'a>>,
        radius: f64,
        cap: Option<usize>,
        run: &Run,
    ) -> Result<Timed<Within>> {
        self.find(search.into(), Neighbourhood::Radius { radius, cap }, run)
    }

    /// The undirected graph of all the points. It has no weights and no self-loops.
    pub fn graph(&self, links: Links, metric: Metric, run: &Run) -> Result<Timed<Graph>> {
        Ok(self
            .link(links, metric, false, run)?
            .map(|(graph, _)| graph))
    }

    /// The same with its components, which are found where the graph is made.
    pub fn graph_with_components(
        &self,
        links: Links,
        metric: Metric,
        run: &Run,
    ) -> Result<Timed<(Graph, Components)>> {
        let linked = self.link(links, metric, true, run)?;
        Ok(linked.map(|(graph, components)| (graph, components.unwrap_or_default())))
    }

    fn link(
        &self,
        links: Links,
        metric: Metric,
        with_components: bool,
        run: &Run,
    ) -> Result<Timed<Linked>> {
        let start = Instant::now();
        let neighbourhood = match links {
            Links::Nearest(k) | Links::Mutual(k) => {
                Neighbourhood::Knn(k.min(self.points.len().max(1)))
            }
            Links::Within { radius, cap } => Neighbourhood::Radius { radius, cap },
        };
        neighbourhood.check(metric)?;
        let linking = Linking {
            mutual: matches!(links, Links::Mutual(_)),
            with_components,
        };
        let search = Search {
            metric,
            ..Queries::All.into()
        };
        let linked = with_request!(self, self.scale_for(search)?, search, neighbourhood, (request, caches) => {
            request.counts_dropped = false;
            request.reads_distances = link::cpu::reads_distances(neighbourhood);
            caches.graph(&request, linking, run)
        });
        Ok(linked?.since(start))
    }

    /// The groups that chains of steps shorter than `radius` join, under L2, if they have `min_size`
    /// finite points. This needs no lists. It is `None` in more than 8 dimensions, where a tree may not
    /// prune.
    #[doc(hidden)]
    pub fn components(
        &self,
        radius: f64,
        min_size: usize,
        run: &Run,
    ) -> Option<Result<Timed<Components>>> {
        let search = Search::from(Queries::All);
        let geometry = Geometry::of(search.metric, self.points.dim())
            .filter(|geometry| !geometry.adds_in_parts && !self.points.is_empty())?;
        let neighbourhood = Neighbourhood::Radius { radius, cap: None };
        let find = || {
            neighbourhood.check(search.metric)?;
            with_request!(self, self.scale_for(search)?, search, neighbourhood, (request, caches) => {
                caches.components(&request, geometry, min_size, run)
            })
        };
        Some(find())
    }

    /// Farthest-point sampling: up to `n` distinct rows of each batch, in the order chosen. The
    /// first is the batch's first finite row, and each later one the lowest of those farthest from
    /// all before it.
    pub fn farthest(&self, n: usize, metric: Metric, run: &Run) -> Result<Timed<Vec<u32>>> {
        if n == 0 {
            return Err(Error::parameter("the number of samples", "at least 1", n));
        }
        let batch_count = self.batches.as_ref().map_or(1, Batches::count);
        let quota = Quota {
            count: n,
            first: None,
        };
        self.farthest_each(&vec![quota; batch_count], metric, run)
    }

    /// The same with a quota for each batch that has rows, in the order of their ids.
    #[doc(hidden)]
    pub fn farthest_each(
        &self,
        quotas: &[Quota],
        metric: Metric,
        run: &Run,
    ) -> Result<Timed<Vec<u32>>> {
        Quota::check(
            quotas,
            self.batches.as_ref().map_or(1, Batches::count),
            metric,
        )?;
        let search = Search {
            metric,
            ..Queries::Rows(&[]).into()
        };
        let unused = Neighbourhood::Knn(1);
        with_request!(self, self.scale_for(search)?, search, unused, (request, caches) => {
            caches.farthest(&request, quotas, run)
        })
    }

    /// Each query's neighbours, nearest first: [`knn`](Self::knn) or [`radius`](Self::radius), as
    /// `neighbourhood` says.
    pub fn find(
        &self,
        search: Search,
        neighbourhood: Neighbourhood,
        run: &Run,
    ) -> Result<Timed<Within>> {
        neighbourhood.check(search.metric)?;
        let started = Instant::now();
        let scale = self.scale_for(search)?;
        let separate = search.queries.points();
        let scaled = separate
            .filter(|_| scale.exponent != 0)
            .map(|queries| scale.apply(queries));
        let search = Search {
            queries: scaled.as_ref().map_or(search.queries, Queries::Points),
            ..search
        };
        let checking = started.elapsed();
        let mut found = with_request!(self, scale, search, neighbourhood, (request, caches) => {
            caches.find(&request, run)
        })?;
        let own = Scale::of_both(&self.points, separate);
        found.value.neighbours =
            scale.undo(found.value.neighbours, neighbourhood, search.metric, own)?;
        Ok(found.after_checking(checking))
    }

    fn magnitudes(&self) -> Magnitudes {
        once(&self.magnitudes, || Magnitudes::of(&self.points))
    }

    pub(super) fn scale_for(&self, search: Search) -> Result<Scale> {
        let choose = || {
            let magnitudes = if search.metric.normalises_rows() {
                Magnitudes::NONE
            } else {
                self.magnitudes()
            };
            Scale::choose(
                &self.points,
                magnitudes,
                search.queries.points(),
                search.metric,
            )
        };
        match search.queries {
            Queries::Points(_) => choose(),
            _ => Ok(*self.own_scales[search.metric as usize].get_or_make(choose)?),
        }
    }

    /// An index of the points at `scale`, unless that is their own.
    pub(super) fn rescaled(&self, scale: Scale) -> Option<Arc<Self>> {
        if scale == Scale::of(&self.points) {
            return None;
        }
        let latest = || self.rescaled.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, index)) = latest().clone().filter(|(at, _)| *at == scale) {
            return Some(index);
        }
        let index = Arc::new(Self {
            batches: self.batches.clone(),
            method: self.method,
            ..Self::new(scale.apply(&self.points).into())
        });
        *latest() = Some((scale, index.clone()));
        Some(index)
    }
}

/// `find` runs outside the lock: rayon may hand this thread another job that wants the same value.
fn once<T: Copy>(kept: &OnceLock<T>, find: impl FnOnce() -> T) -> T {
    let value = kept.get().copied().unwrap_or_else(find);
    *kept.get_or_init(|| value)
}
