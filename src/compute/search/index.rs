//! The public face of search: validation, the choice of precision, and the trees that are kept.

use std::sync::{Arc, Mutex, PoisonError};

use super::gpu::{GpuSearch, Prepare};
use super::magnitudes::Magnitudes;
use super::request::Request;
use super::scale::Scale;
use super::{
    Batches, Links, Metric, Neighbourhood, Queries, Quota, Search, brute_force, link, tree,
};
use crate::compute::cuda::Gpu;
use crate::compute::host::Cached;
use crate::compute::{Error, Phase, Result, Run, Timed, Timings};
use crate::data::{Graph, Matrix, Neighbours, Progress, Within};

/// Points made ready for search. Each device builds its tree or tables at first use, and the index
/// keeps them.
pub struct Index {
    points: Arc<Matrix>,
    batches: Option<Batches>,
    in_f32: Caches<f32>,
    in_f64: Caches<f64>,
    magnitudes: Cached<Magnitudes>,
    /// By metric, for searches among the points themselves.
    own_scales: [Cached<Scale>; Metric::ALL.len()],
    /// The points at the latest other scale or precision that a search needed.
    rescaled: Mutex<Option<(Scale, Arc<Index>)>>,
}

#[derive(Default)]
struct Caches<T> {
    cpu: Cached<tree::cpu::Tree<T>>,
    cuda: Cached<tree::cuda::Tree<T>>,
    /// By metric.
    cpu_tables: [Cached<brute_force::cpu::Table<T>>; Metric::ALL.len()],
    cuda_tables: [Cached<brute_force::cuda::Table<T>>; Metric::ALL.len()],
}

impl<T: tree::cpu::Ranked> Caches<T> {
    /// `of_queries` is what is kept for the queries, if they are an index's points.
    fn find(
        &self,
        request: &Request<T>,
        of_queries: Option<&Self>,
        run: &Run,
    ) -> Result<Timed<Within>> {
        run.dispatch(
            request.core_seconds(self.cpu.get().is_some()),
            |timings| self.on_cpu(request, of_queries, &run.progress, timings),
            |gpu, timings| {
                self.on_cuda(gpu, request, &run.progress, timings, |search| search.find())
            },
        )
    }

    fn on_cpu(
        &self,
        request: &Request<T>,
        of_queries: Option<&Self>,
        progress: &Progress,
        timings: &mut Timings,
    ) -> Result<Within> {
        if let Some(norm) = request.tree_norm() {
            return tree::cpu::find(
                &self.cpu,
                of_queries.map(|caches| &caches.cpu),
                request,
                norm,
                progress,
                timings,
            );
        }
        brute_force::cpu::find(
            &self.cpu_tables[request.metric as usize],
            request,
            progress,
            timings,
        )
    }

    fn on_cuda<R>(
        &self,
        gpu: &'static Gpu,
        request: &Request<T>,
        progress: &Progress,
        timings: &mut Timings,
        finish: impl FnOnce(&mut GpuSearch<T>) -> Result<R>,
    ) -> Result<R> {
        let prepare: &Prepare<T> = &|slice, timings| {
            Ok(if let Some(norm) = request.tree_norm() {
                Box::new(tree::cuda::searcher(
                    gpu, &self.cuda, request, norm, slice, progress, timings,
                )?)
            } else {
                let table = &self.cuda_tables[request.metric as usize];
                Box::new(brute_force::cuda::BruteForceSearcher::new(
                    gpu, table, request, slice, progress, timings,
                )?)
            })
        };
        finish(&mut GpuSearch {
            gpu,
            prepare,
            request,
            progress,
            timings,
        })
    }
}

/// Evaluates `$body` with a checked request and what is kept, both at `$scale`. Separate queries
/// must be at it already.
macro_rules! with_request {
    ($index:expr, $scale:expr, $search:expr, $neighbourhood:expr, ($request:ident, $caches:ident) => $body:expr) => {{
        let (index, scale, search): (&Index, Scale, Search) = ($index, $scale, $search);
        let rescaled = index.rescaled(scale);
        let neighbourhood = scale.apply_to_radius($neighbourhood, search.metric);
        let index = rescaled.as_deref().unwrap_or(index);
        match &*index.points {
            Matrix::F32(points) => {
                let $request = Request::new(points, index.batches.as_ref(), search, neighbourhood)?;
                let $caches = &index.in_f32;
                $body
            }
            Matrix::F64(points) => {
                let $request = Request::new(points, index.batches.as_ref(), search, neighbourhood)?;
                let $caches = &index.in_f64;
                $body
            }
        }
    }};
}

impl Index {
    /// An index of one cloud. Nothing is built until the first search.
    pub fn new(points: Arc<Matrix>) -> Self {
        Self {
            points,
            batches: None,
            in_f32: Caches::default(),
            in_f64: Caches::default(),
            magnitudes: Cached::default(),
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

    /// The points as they were given.
    pub fn points(&self) -> &Arc<Matrix> {
        &self.points
    }

    /// Their batches, if the index is [`batched`](Self::batched).
    pub fn batches(&self) -> Option<&Batches> {
        self.batches.as_ref()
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

    /// The closest point to each query.
    pub fn nearest(&self, queries: &Matrix, run: &Run) -> Result<Timed<Neighbours>> {
        self.knn(Queries::Points(queries), 1, run)
    }

    /// The closest point to each of another index's points. The CPU groups its queries by a tree,
    /// and reuses that index's.
    #[doc(hidden)]
    pub fn nearest_of(&self, queries: &Self, run: &Run) -> Result<Timed<Neighbours>> {
        let search = Search {
            batches: queries.batches(),
            ..Queries::Points(&queries.points).into()
        };
        let is_direct =
            self.batches.is_none() && self.scale_for(search)? == Scale::of(&self.points);
        let found = match (&*self.points, &*queries.points) {
            (Matrix::F32(points), Matrix::F32(_)) if is_direct => self.in_f32.find(
                &Request::new(points, None, search, Neighbourhood::Knn(1))?,
                Some(&queries.in_f32),
                run,
            ),
            (Matrix::F64(points), Matrix::F64(_)) if is_direct => self.in_f64.find(
                &Request::new(points, None, search, Neighbourhood::Knn(1))?,
                Some(&queries.in_f64),
                run,
            ),
            _ => self.find(search, Neighbourhood::Knn(1), run),
        };
        Ok(found?.map(|found| found.neighbours))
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
        let neighbourhood = match links {
            Links::Nearest(k) | Links::Mutual(k) => {
                Neighbourhood::Knn(k.min(self.points.len().max(1)))
            }
            Links::Within { radius, cap } => Neighbourhood::Radius { radius, cap },
        };
        neighbourhood.check(metric)?;
        let mutual = matches!(links, Links::Mutual(_));
        let progress = &run.progress;
        let search = Search {
            metric,
            ..Queries::All.into()
        };
        with_request!(self, self.scale_for(search)?, search, neighbourhood, (request, caches) => run.dispatch(
            request.core_seconds(caches.cpu.get().is_some()),
            |timings| {
                let lists = caches.on_cpu(&request, None, progress, timings)?.neighbours;
                timings.measure(Phase::Query, || link::cpu::link(&lists, mutual, progress))
            },
            |gpu, timings| caches.on_cuda(gpu, &request, progress, timings, |search| search.graph(mutual)),
        ))
    }

    /// Farthest-point sampling: up to `n` distinct rows of each batch, in the order chosen. The
    /// first is the batch's first finite row, and each later one the lowest of those farthest from
    /// all before it.
    pub fn farthest(&self, n: usize, metric: Metric, run: &Run) -> Result<Timed<Vec<u32>>> {
        if n == 0 {
            return Err(Error::parameter("the number of samples", "at least 1", n));
        }
        let batch_count = self.batches.as_ref().map_or(1, Batches::count);
        self.farthest_each(
            &vec![
                Quota {
                    count: n,
                    first: None
                };
                batch_count
            ],
            metric,
            run,
        )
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
        let progress = &run.progress;
        let most = quotas
            .iter()
            .map(|quota| quota.count.min(self.points.len()))
            .max()
            .unwrap_or(0);
        with_request!(self, self.scale_for(search)?, search, Neighbourhood::Knn(1), (request, caches) => if let Some(norm) = request.tree_norm() {
            run.dispatch(
                request.core_seconds(caches.cpu.get().is_some()) + 300e-9 * self.points.len().min(most * 100) as f64,
                |timings| tree::cpu::farthest(&caches.cpu, &request, norm, quotas, progress, timings),
                |gpu, timings| tree::cuda::farthest(gpu, &caches.cuda, &request, norm, quotas, progress, timings),
            )
        } else {
            let on_cpu = &caches.cpu_tables[metric as usize];
            let on_cuda = &caches.cuda_tables[metric as usize];
            run.dispatch(
                200e-12 * most as f64 * request.points.values.len() as f64,
                |timings| brute_force::cpu::farthest(on_cpu, &request, quotas, progress, timings),
                |gpu, timings| {
                    let table = brute_force::cuda::Table::cached(gpu, on_cuda, &request, timings)?;
                    table.farthest(gpu, quotas, progress, timings)
                },
            )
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
        let scale = self.scale_for(search)?;
        let separate = search.queries.points();
        let scaled = separate
            .filter(|_| scale.exponent != 0)
            .map(|queries| scale.apply(queries));
        let search = Search {
            queries: scaled.as_ref().map_or(search.queries, Queries::Points),
            ..search
        };
        let Timed {
            value: Within {
                neighbours,
                dropped,
            },
            timings,
        } = with_request!(self, scale, search, neighbourhood, (request, caches) => caches.find(&request, None, run))?;
        let neighbours = scale.undo(
            neighbours,
            neighbourhood,
            search.metric,
            Scale::of_both(&self.points, separate),
        )?;
        Ok(Timed {
            value: Within {
                neighbours,
                dropped,
            },
            timings,
        })
    }

    fn scale_for(&self, search: Search) -> Result<Scale> {
        let choose = || {
            let magnitudes = if search.metric.normalises_rows() {
                Magnitudes::NONE
            } else {
                *self
                    .magnitudes
                    .get_or_make(|| Ok(Magnitudes::of(&self.points)))?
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
    fn rescaled(&self, scale: Scale) -> Option<Arc<Self>> {
        if scale == Scale::of(&self.points) {
            return None;
        }
        let latest = || self.rescaled.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, index)) = latest().clone().filter(|(at, _)| *at == scale) {
            return Some(index);
        }
        let index = Arc::new(Self {
            batches: self.batches.clone(),
            ..Self::new(scale.apply(&self.points).into())
        });
        *latest() = Some((scale, index.clone()));
        Some(index)
    }
}
