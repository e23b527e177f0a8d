//! Chooses between scanning small batches and building an index.

use super::{DevicePoints, DeviceQueries, StreamGuard};
use crate::compute::Result;
use crate::compute::cuda::{Buffer, Gpu};
use crate::compute::search::gpu::Searcher;
use crate::compute::search::lists::{Columns, Shape};
use crate::compute::search::small::{Batched, ScanRequest, Scanner};
use crate::compute::search::{Metric, Neighbourhood};
use crate::data::Float;

pub(super) enum Method<T> {
    Scan(Box<Scanner<T>>),
    Index(Box<dyn Searcher<T>>),
}

impl<T: Float> Method<T> {
    /// As [`Searcher::ranks_every_pair`].
    pub fn ranks_every_pair(&self) -> bool {
        match self {
            Self::Scan(scanner) => scanner.is_ordinary,
            Self::Index(searcher) => searcher.ranks_every_pair(),
        }
    }

    /// As [`Searcher::write`].
    pub fn write(&self, shape: Shape, columns: Columns<T>) -> Result<()> {
        match self {
            Self::Scan(scanner) => scanner.write(shape, columns),
            Self::Index(searcher) => searcher.write(shape, columns),
        }
    }

    /// Each query's nearest points, padded to `longest`.
    pub fn padded_lists(&self, gpu: &Gpu, queries: usize, longest: usize) -> Result<Buffer<u32>> {
        let shape = Shape {
            offsets: None,
            longest,
            total: queries * longest,
        };
        let indices = gpu.allocate(shape.total)?;
        let distances = gpu.allocate(shape.total)?;
        self.write(
            shape,
            Columns::Neighbours {
                indices: &indices,
                distances: &distances,
            },
        )?;
        Ok(indices)
    }
}

impl StreamGuard {
    pub(super) fn method<T: Float>(
        &self,
        points: DevicePoints<T>,
        queries: DeviceQueries<T>,
        metric: Metric,
        neighbourhood: Neighbourhood,
    ) -> Result<Method<T>> {
        let request = ScanRequest {
            points: self.batched(points),
            queries: queries.separate().map(|cloud| self.batched(cloud)),
            dim: points.dim,
            lists_self: !matches!(queries, DeviceQueries::All),
            metric,
            neighbourhood,
        };
        Ok(match Scanner::if_quicker(self.gpu, request)? {
            Some(scanner) => Method::Scan(Box::new(scanner)),
            None => Method::Index(self.searcher(points, queries, metric, neighbourhood)?),
        })
    }

    pub(super) fn batched<'a, T: Float>(&self, cloud: DevicePoints<'a, T>) -> Batched<'a, T> {
        Batched {
            values: self.borrow(cloud.values),
            splits: cloud.splits,
        }
    }
}
