//! Exact neighbour search.
//!
//! Indices count rows from 0, and neighbours are ordered by distance and then by index. A row with a non-finite
//! coordinate keeps its index, has no neighbours and is nobody's neighbour. Search runs in the precision of the
//! data, or in 64 bits if either side has them. Both devices add a distance's terms in the same order, so they
//! return the same bits.

mod batches;
mod cpu;
mod cuda;
mod graph;
mod request;

use std::sync::Arc;

pub use batches::Batches;
pub(super) use cuda::{sample_programs, usual_programs};
use request::{Found, Request, Want};
pub use request::{Metric, Queries, Search};

use super::host::{Cached, check_room};
use super::{Error, Result, Run, Timed};
use crate::data::{Float, Graph, MAX_ROWS, Matrix, Neighbours, Rows};

/// The most dimensions in which a tree prunes well.
pub const MAX_TREE_DIM: usize = 8;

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
        if k == 0 {
            return Err(Error::parameter("k", "at least 1", k));
        }
        Error::check_limit("k", MAX_ROWS, k)?;
        let found = self.find(search.into(), Want::Nearest(k), run)?;
        Ok(found.map(|found| Neighbours { indices: found.indices, distances: found.distances.reshaped(k) }))
    }

    /// The closest point to each query.
    pub fn nearest(&self, queries: &Matrix, run: &Run) -> Result<Timed<Neighbours>> {
        self.knn(Queries::Points(queries), 1, run)
    }

    /// The undirected graph with an edge wherever either end has the other among its `k` nearest.
    pub fn knn_graph(&self, k: usize, run: &Run) -> Result<Timed<Graph>> {
        graph::undirected(self.knn(Queries::All, k.min(self.points.len().max(1)), run)?, &run.progress)
    }

    fn find(&self, search: Search, want: Want, run: &Run) -> Result<Timed<Found>> {
        Error::check_limit("the number of points", MAX_ROWS, self.points.len())?;
        Error::check_limit("the number of dimensions", MAX_TREE_DIM, self.points.dim())?;
        match (&*self.points, search.queries) {
            (Matrix::F32(_), Queries::Points(Matrix::F64(_))) => {
                let widened = self.widened.get_or_make(|| Ok(self.points.to_rows()))?;
                self.find_in(&widened, &self.wide, search, want, run)
            }
            (Matrix::F32(points), _) => self.find_in(points, &self.narrow, search, want, run),
            (Matrix::F64(points), _) => self.find_in(points, &self.wide, search, want, run),
        }
    }

    fn find_in<T: cpu::Ranked>(
        &self,
        points: &Rows<T>,
        trees: &Trees<T>,
        search: Search,
        want: Want,
        run: &Run,
    ) -> Result<Timed<Found>> {
        let request = Request::new(points, self.batches.as_ref(), search, want)?;
        if let Want::Nearest(k) = want {
            check_room_for::<T>(request.query_count() as u128 * k as u128)?;
        }
        run.dispatch(
            request.core_seconds(trees.cpu.get().is_some()),
            |timings| cpu::find(&trees.cpu, &request, &run.progress, timings),
            |gpu, timings| cuda::find(gpu, &trees.cuda, &request, &run.progress, timings),
        )
    }
}

/// Refuses a number of neighbours whose indices and distances would not fit in memory.
fn check_room_for<T: Float>(neighbours: u128) -> Result<()> {
    check_room(neighbours * (size_of::<u32>() + size_of::<T>()) as u128)
}
