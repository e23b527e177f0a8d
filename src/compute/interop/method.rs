//! Chooses between scanning the points as they lie and building an index.

use std::sync::Arc;

use super::{DevicePoints, DeviceQueries, StreamGuard};
use crate::compute::Result;
use crate::compute::cuda::{Buffer, Gpu};
use crate::compute::search::brute_force::cuda::{BruteForceSearcher, Checking, FEW_QUERIES};
use crate::compute::search::gpu::Searcher;
use crate::compute::search::lists::{Columns, Shape};
use crate::compute::search::small::{Batched, ScanRequest, Scanner};
use crate::compute::search::{Metric, Neighbourhood};
use crate::data::Float;

/// Fewer values are read twice in the time that it takes to pack the lists afterwards.
const WORTH_ONE_READ: usize = 1 << 24;

pub(super) enum ScanOrIndex<T> {
    Scan(Box<Scanner<T>>),
    Index(Box<dyn Searcher<T>>),
}

impl<T: Float> ScanOrIndex<T> {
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
        let (indices, _) = shape.fill(gpu, |columns| self.write(shape, columns))?;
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
    ) -> Result<ScanOrIndex<T>> {
        let request = ScanRequest {
            points: self.batched(points),
            queries: queries.separate().map(|cloud| self.batched(cloud)),
            dim: points.dim,
            lists_self: !matches!(queries, DeviceQueries::All),
            metric,
            neighbourhood,
        };
        Ok(match Scanner::if_quicker(self.gpu, request)? {
            Some(scanner) => ScanOrIndex::Scan(Box::new(scanner)),
            None => ScanOrIndex::Index(self.searcher(points, queries, metric, neighbourhood)?),
        })
    }

    /// The padded lists of a few queries among many long rows, which are checked as they are read.
    /// `None` if the search is of another kind, or if a row proves to be extreme or not finite.
    pub(super) fn nearest_in_one_read<T: Float>(
        &self,
        points: DevicePoints<T>,
        queries: DevicePoints<T>,
        metric: Metric,
        k: usize,
    ) -> Result<Option<Buffer<u32>>> {
        let gpu = self.gpu;
        if queries.len() > FEW_QUERIES
            || points.values.len() < WORTH_ONE_READ
            || metric.normalises_rows()
            || metric.tree_norm(points.dim).is_some()
        {
            return Ok(None);
        }
        let table = Arc::new(self.table(points, metric, Checking::WhileScanning)?);
        let searcher = BruteForceSearcher::on_device(
            gpu,
            table.clone(),
            Some(self.cloud(queries)?),
            queries.splits,
            true,
            f64::INFINITY,
        )?;
        if !searcher.queries().is_whole {
            return Ok(None);
        }
        let lists = ScanOrIndex::Index(Box::new(searcher)).padded_lists(gpu, queries.len(), k)?;
        let found_gaps = table.rows.found_gaps.as_ref();
        let has_gaps = found_gaps.map_or(Ok(0), |flag| gpu.read(flag, 0))? != 0;
        Ok((!has_gaps).then_some(lists))
    }

    pub(super) fn batched<'a, T: Float>(&self, cloud: DevicePoints<'a, T>) -> Batched<'a, T> {
        Batched {
            values: self.borrow(cloud.values),
            splits: cloud.splits,
        }
    }
}
