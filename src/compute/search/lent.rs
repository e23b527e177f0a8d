//! Search and sampling on arrays that are already on a card. The results are written there too.

use std::sync::Arc;

use super::cloud::DeviceCloud;
use super::job::{Searcher, Sizes};
use super::request::Want;
use super::tiles::cuda::{Table, TileSearcher};
use super::{Metric, Quota, cuda, suits_a_tree};
use crate::compute::cuda::primitives::Primitives;
use crate::compute::cuda::{Buffer, Card, Grid, Lent};
use crate::compute::{Error, Result};
use crate::data::{Float, MAX_ROWS, Progress};

/// Runs of batch ids that the first look has room for.
const USUAL_RUNS: usize = 255;

/// Rows in batches.
#[derive(Clone, Copy, Debug)]
pub struct LentCloud<'a, T> {
    pub values: Lent<T>,
    pub dim: usize,
    /// Batch `i` is the rows from `splits[i]` up to `splits[i + 1]`, and may be empty.
    pub splits: &'a [u32],
}

/// Who asks for neighbours.
#[derive(Clone, Copy, Debug)]
pub enum LentQueries<'a, T> {
    /// Every point, none listing itself.
    Others,
    /// Every point, each its own candidate too.
    All,
    /// With as many batches as the points have.
    Points(LentCloud<'a, T>),
}

/// Which points a query is joined to.
#[derive(Clone, Copy, Debug)]
pub enum Reach {
    Nearest(usize),
    Within { radius: f64, cap: Option<usize> },
}

impl<T> LentCloud<'_, T> {
    fn len(&self) -> usize {
        self.values.len() / self.dim
    }

    fn check(&self) -> Result<()> {
        if self.dim == 0 || !self.values.len().is_multiple_of(self.dim) {
            return Err(Error::parameter("the dimension", "a divisor of the number of values", self.dim));
        }
        Error::check_limit("the number of rows", MAX_ROWS, self.len())?;
        if self.splits.len() < 2 || self.splits[0] != 0 || !self.splits.is_sorted() {
            return Err(Error::parameter("a list of row splits", "ascending from 0", format!("{:?}", self.splits)));
        }
        Error::check_equal(
            "rows",
            ("the points", self.len()),
            ("their batches", self.splits[self.splits.len() - 1] as usize),
        )
    }
}

impl Card {
    /// The id and the first row of each run of equal `ids`, in the order of the rows.
    pub fn runs(&self, ids: Lent<i64>) -> Result<Vec<[i64; 2]>> {
        let (kernels, ids, mut capacity) = (self.converters()?, self.borrow(ids), USUAL_RUNS);
        loop {
            let runs = self.gpu.filled::<[i64; 2]>(capacity + 1, 0)?;
            // SAFETY: after the count there is room for `capacity` runs.
            unsafe { kernels.launch("find_runs", Grid::covering(ids.len()), &[&ids, &ids.len(), &capacity, &runs]) }?;
            let mut runs = self.gpu.download(&runs)?;
            let count = runs.remove(0)[0] as usize;
            if count <= capacity {
                runs.truncate(count);
                runs.sort_unstable_by_key(|run| run[1]);
                return Ok(runs);
            }
            capacity = count;
        }
    }

    /// Joins each query to its neighbours, by query, distance and index. `allocate` is told the number of edges, and
    /// gives the arrays for their queries and for their points.
    pub fn edges<T: Float, E: From<Error>>(
        &self,
        points: LentCloud<T>,
        queries: LentQueries<T>,
        metric: Metric,
        reach: Reach,
        allocate: impl FnOnce(usize) -> Result<[Lent<i64>; 2], E>,
    ) -> Result<(), E> {
        let (gpu, asking) = (self.gpu, if let LentQueries::Points(cloud) = queries { cloud } else { points });
        points.check().and(asking.check())?;
        Error::check_equal("dimensions", ("the points", points.dim), ("the queries", asking.dim))?;
        Error::check_equal(
            "batches",
            ("the points", points.splits.len() - 1),
            ("the queries", asking.splits.len() - 1),
        )?;
        let largest_batch = points.splits.windows(2).map(|ends| (ends[1] - ends[0]) as usize).fold(1, usize::max);
        let want = match reach {
            Reach::Nearest(k) => Want::nearest(k.min(largest_batch))?,
            Reach::Within { radius, cap } => Want::within(radius, cap, metric)?,
        };
        if points.values.is_empty() || asking.values.is_empty() {
            return allocate(0).map(drop);
        }

        let (count, searcher) = (asking.len(), self.searcher(points, queries, metric, want)?);
        let sizes = Sizes::count(gpu, want, count, Some(&*searcher), &mut Self::timings())?;
        let indices = searcher.list(sizes.shape())?.0;
        let (k, (offsets, edges)) = match want {
            Want::Nearest(k) => (k, self.without_padding(&indices, count, k)?),
            Want::Within { .. } => (0, (sizes.offsets, sizes.total)),
        };
        let [of_query, of_point] = allocate(edges)?.map(|array| self.output(array, edges));
        // SAFETY: the lists hold `edges` entries beside their padding, and both outputs have that length.
        Ok(unsafe {
            self.converters()?.launch(
                "write_edges",
                Grid::covering(edges),
                &[&indices, &offsets, &count, &k, &edges, &of_query?, &of_point?],
            )
        }?)
    }

    /// As [`Index::farthest_each`](super::Index::farthest_each). `allocate` is told the number of samples.
    pub fn farthest<T: Float, E: From<Error>>(
        &self,
        points: LentCloud<T>,
        quotas: &[Quota],
        metric: Metric,
        allocate: impl FnOnce(usize) -> Result<Lent<i64>, E>,
    ) -> Result<(), E> {
        points.check()?;
        Quota::check(quotas, points.splits.len() - 1, metric)?;
        if points.values.is_empty() {
            return allocate(0).map(drop);
        }
        let (gpu, progress, timings) = (self.gpu, &Progress::default(), &mut Self::timings());
        let rows = if suits_a_tree(points.dim, metric) {
            cuda::lent_farthest(gpu, self.cloud(points)?, quotas, metric)?
        } else {
            gpu.upload(&self.table(points, metric)?.farthest(gpu, quotas, progress, timings)?)?
        };
        let wide = self.output(allocate(rows.len())?, rows.len())?;
        // SAFETY: both arrays have this length.
        Ok(unsafe {
            self.converters()?.launch("widen", Grid::covering(rows.len()), &[&rows, &0u64, &rows.len(), &wide])
        }?)
    }

    fn searcher<T: Float>(
        &self,
        points: LentCloud<T>,
        queries: LentQueries<T>,
        metric: Metric,
        want: Want,
    ) -> Result<Box<dyn Searcher<T>>> {
        let (limit, lists_self) = (want.limit::<T>(metric).into(), !matches!(queries, LentQueries::Others));
        let (separate, splits) = match queries {
            LentQueries::Points(cloud) => (Some(self.cloud(cloud)?), cloud.splits),
            _ => (None, points.splits),
        };
        Ok(if suits_a_tree(points.dim, metric) {
            Box::new(cuda::lent_searcher(self.gpu, self.cloud(points)?, separate, lists_self, metric, limit)?)
        } else {
            let table = Arc::new(self.table(points, metric)?);
            Box::new(TileSearcher::lent(self.gpu, table, separate, splits, lists_self, limit)?)
        })
    }

    fn table<T: Float>(&self, points: LentCloud<T>, metric: Metric) -> Result<Table<T>> {
        let starts = points.splits.iter().map(|&start| start as usize).collect();
        Table::build(self.gpu, self.cloud(points)?, starts, metric, &mut Self::timings())
    }

    fn cloud<T: Float>(&self, cloud: LentCloud<T>) -> Result<DeviceCloud<T>> {
        let (count, batch_count, mut batches) = (cloud.len(), cloud.splits.len() - 1, None);
        if batch_count > 1 {
            let (splits, batches) = (self.gpu.upload(cloud.splits)?, batches.insert(self.gpu.allocate(count)?));
            // SAFETY: the splits were checked, and every row has a batch.
            unsafe {
                self.converters()?.launch(
                    "number_rows",
                    Grid::covering(count),
                    &[&splits, &batch_count, &count, batches],
                )
            }?;
        }
        Ok(DeviceCloud { coordinates: self.borrow(cloud.values), dim: cloud.dim, batches, count, batch_count })
    }

    /// The number of entries in lists of `k`, and where each list's start if any list is short.
    fn without_padding(&self, indices: &Buffer<u32>, count: usize, k: usize) -> Result<(Option<Buffer<u64>>, usize)> {
        let (lengths, padding) = (self.gpu.allocate(count)?, self.gpu.filled::<u64>(1, 0)?);
        // SAFETY: each of the `count` lists has `k` entries, at least one, and a length.
        unsafe {
            self.converters()?.launch(
                "measure_lists",
                Grid::covering(count),
                &[indices, &count, &k, &lengths, &padding],
            )
        }?;
        let padding = self.gpu.read(&padding, 0)? as usize;
        let offsets = || Primitives::load(self.gpu, &mut Self::timings())?.offsets(&lengths, u32::MAX);
        Ok(((padding > 0).then(offsets).transpose()?, count * k - padding))
    }
}
