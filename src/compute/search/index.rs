//! The public face of search: validation, the choice of precision, and the trees that are kept.

use std::sync::Arc;

use super::request::{Request, Want};
use super::{Batches, Links, Metric, Queries, Search, cpu, cuda, graph};
use crate::compute::host::Cached;
use crate::compute::{Error, Phase, Result, Run, Timed};
use crate::data::{Graph, Matrix, Neighbours, Rows, Within};

/// Points made ready for search. Each device builds its tree at first use, and the index keeps it.
pub struct Index {
    points: Arc<Matrix>,
    batches: Option<Batches>,
    narrow: Trees<f32>,
    wide: Trees<f64>,
    /// 32-bit points in 64 bits, for queries that have them.
    widened: Cached<Rows<f64>>,
}

#[derive(Default)]
struct Trees<T> {
    cpu: Cached<cpu::Tree<T>>,
    cuda: Cached<cuda::Tree<T>>,
}

/// Evaluates `$body` with a checked request and its trees, in the precision that the search needs.
macro_rules! with_request {
    ($index:expr, $search:expr, $want:expr, ($request:ident, $trees:ident) => $body:expr) => {{
        let (index, search, want): (&Index, Search, Want) = ($index, $search, $want);
        let widened = match (&*index.points, search.queries) {
            (Matrix::F32(_), Queries::Points(Matrix::F64(_))) => {
                Some(index.widened.get_or_make(|| Ok(index.points.to_rows()))?)
            }
            _ => None,
        };
        match (&*index.points, widened.as_deref()) {
            (Matrix::F32(points), None) => {
                let ($request, $trees) = (Request::new(points, index.batches.as_ref(), search, want)?, &index.narrow);
                $body
            }
            (Matrix::F64(points), _) | (_, Some(points)) => {
                let ($request, $trees) = (Request::new(points, index.batches.as_ref(), search, want)?, &index.wide);
                $body
            }
        }
    }};
}

impl Index {
    pub fn new(points: Arc<Matrix>) -> Self {
        Self { points, batches: None, narrow: Trees::default(), wide: Trees::default(), widened: Cached::default() }
    }

    /// An index of many clouds, in which a query sees only its own batch.
    pub fn batched(points: Arc<Matrix>, batches: Batches) -> Result<Self> {
        Error::check_equal("rows", ("the points", points.len()), ("their batch ids", batches.len()))?;
        Ok(Self { batches: Some(batches), ..Self::new(points) })
    }

    pub fn points(&self) -> &Arc<Matrix> {
        &self.points
    }

    /// The `k` nearest points of each query, padded where they run out.
    pub fn knn<'a>(&self, search: impl Into<Search<'a>>, k: usize, run: &Run) -> Result<Timed<Neighbours>> {
        Ok(self.find(search.into(), Want::nearest(k)?, run)?.map(|found| found.neighbours))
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
        self.find(search.into(), Want::within(radius, cap)?, run)
    }

    /// The undirected graph of all the points. It has no weights and no self-loops.
    pub fn graph(&self, links: Links, metric: Metric, run: &Run) -> Result<Timed<Graph>> {
        let want = match links {
            Links::Nearest(k) | Links::Mutual(k) => Want::nearest(k.min(self.points.len().max(1)))?,
            Links::Within { radius, cap } => Want::within(radius, cap)?,
        };
        let (mutual, progress) = (matches!(links, Links::Mutual(_)), &run.progress);
        with_request!(self, Search { metric, ..Queries::All.into() }, want, (request, trees) => run.dispatch(
            request.core_seconds(trees.cpu.get().is_some()),
            |timings| {
                let lists = cpu::find(&trees.cpu, &request, progress, timings)?.neighbours;
                timings.measure(Phase::Query, || graph::link(&lists, mutual, progress))
            },
            |gpu, timings| cuda::Job::start(gpu, &trees.cuda, &request, progress, timings)?.graph(mutual),
        ))
    }

    /// Farthest-point sampling: up to `n` distinct rows of each batch, in the order chosen. The first is the batch's
    /// first finite row, and each later one the lowest of those farthest from all before it.
    pub fn farthest(&self, n: usize, metric: Metric, run: &Run) -> Result<Timed<Vec<u32>>> {
        if n == 0 {
            return Err(Error::parameter("the number of samples", "at least 1", n));
        }
        let search = Search { metric, ..Queries::Rows(&[]).into() };
        with_request!(self, search, Want::Nearest(1), (request, trees) => run.dispatch(
            request.core_seconds(trees.cpu.get().is_some()) + 300e-9 * self.points.len().min(n.saturating_mul(100)) as f64,
            |timings| cpu::farthest(&trees.cpu, &request, n, &run.progress, timings),
            |gpu, timings| cuda::Job::start(gpu, &trees.cuda, &request, &run.progress, timings)?.farthest(n),
        ))
    }

    fn find(&self, search: Search, want: Want, run: &Run) -> Result<Timed<Within>> {
        with_request!(self, search, want, (request, trees) => run.dispatch(
            request.core_seconds(trees.cpu.get().is_some()),
            |timings| cpu::find(&trees.cpu, &request, &run.progress, timings),
            |gpu, timings| cuda::Job::start(gpu, &trees.cuda, &request, &run.progress, timings)?.find(),
        ))
    }
}
