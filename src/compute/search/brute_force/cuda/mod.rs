//! Brute-force search on CUDA, in passes.
//!
//! A pass scores the queries against a random sample of the points and keeps only the minimum of
//! each of some groups; the k-th lowest of those bounds the k-th nearest. It then scores them
//! against all of the points and keeps the few candidates under that bound, which are measured
//! exactly and sorted. The first pass scores on tensor cores. Queries whose candidates overflow, as
//! near ties make them, go on to further passes; see [`cascade`].

mod balls;
mod cascade;
mod farthest;
mod filter;
mod frames;
mod leaders;
mod pass;
mod pending;
mod piles;
mod plan;
mod programs;
mod table;

use std::ops::Range;
use std::sync::Arc;

use filter::Filter;
use pending::Pending;
use programs::STREAM;
pub use programs::{Form, variants};
use table::DeviceRows;
pub use table::{Checking, Table};

use super::by_batch;
use crate::compute::cuda::{Buffer, Gpu, Module};
use crate::compute::host::Cached;
use crate::compute::search::FilterKind;
use crate::compute::search::cloud::DeviceCloud;
use crate::compute::search::gpu::{Counts, Searcher};
use crate::compute::search::lists::{Columns, Lists, Shape};
use crate::compute::search::request::Request;
use crate::compute::{Phase, Result, Timings};
use crate::data::{Float, Progress};

/// Under L1, fewer pairs times dimensions are scored exactly in the time that the filter takes to
/// start.
const QUICK_L1_WORK: usize = 1 << 28;

/// The most queries that one read of the points answers.
pub const FEW_QUERIES: usize = STREAM.queries;

pub struct BruteForceSearcher<T> {
    gpu: &'static Gpu,
    table: Arc<Table<T>>,
    /// `None` for the points themselves.
    queries: Option<DeviceRows<T>>,
    /// By query: the point that it must not list.
    own_rows: Option<Buffer<u32>>,
    /// The same without a table, where the queries are the points.
    skips_self: bool,
    count: usize,
    all: Pending<T>,
    filter: Arc<Option<Filter<T>>>,
    direct: Module,
    stream: Module,
    select: Module,
    limit: f64,
    progress: Progress,
}

impl<T: Float> BruteForceSearcher<T> {
    pub fn new(
        gpu: &'static Gpu,
        cache: &Cached<Table<T>>,
        request: &Request<T>,
        slice: Range<usize>,
        progress: &Progress,
        timings: &mut Timings,
    ) -> Result<Self> {
        let table = Table::cached(gpu, cache, request, timings)?;
        let count = slice.len();
        let cloud = request
            .queries()
            .unwrap_or(request.points)
            .slice(slice.clone());
        let are_points = request.queries().is_none() && count == request.points.len();
        let (queries, own_rows) = gpu.measure(timings, Phase::Upload, || {
            if are_points {
                return Ok((None, None));
            }
            let own_rows = request
                .own_rows_of(slice)
                .map(|rows| gpu.upload(&rows))
                .transpose()?;
            Ok((Some(DeviceCloud::upload(gpu, cloud)?), own_rows))
        })?;
        let all = timings.measure(Phase::Query, || {
            let (rows, starts) = by_batch(cloud.batches, count, cloud.batch_count);
            Pending::all(rows, &starts, &table.starts)
        });
        let searcher = Self::with(gpu, table, queries, all, request.limit().into(), timings)?;
        Ok(Self {
            own_rows,
            skips_self: are_points,
            progress: progress.clone(),
            ..searcher
        })
    }

    /// Without `queries`, the points ask. Those that ask lie in batches that start at `splits`.
    pub fn on_device(
        gpu: &'static Gpu,
        table: Arc<Table<T>>,
        queries: Option<DeviceCloud<T>>,
        splits: &[u32],
        lists_self: bool,
        limit: f64,
    ) -> Result<Self> {
        let rows = Vec::from_iter(0..splits[splits.len() - 1]);
        let all = Pending::all(
            rows,
            &Vec::from_iter(splits.iter().map(|&start| start as usize)),
            &table.starts,
        );
        Ok(Self {
            skips_self: !lists_self,
            ..Self::with(gpu, table, queries, all, limit, &mut Timings::discarded())?
        })
    }

    fn with(
        gpu: &'static Gpu,
        table: Arc<Table<T>>,
        queries: Option<DeviceCloud<T>>,
        all: Pending<T>,
        limit: f64,
        timings: &mut Timings,
    ) -> Result<Self> {
        let form = table.form;
        let count = all.rows.len();
        let direct = gpu.module(form.direct(), timings)?;
        let stream = gpu.module(form.stream(), timings)?;
        // One read of the points answers a few queries, and making the filter takes several.
        let is_quick = matches!(form.metric.filter(), Some(FilterKind::Manhattan))
            && all.pairs() < QUICK_L1_WORK / table.rows.dim;
        let filter = if all.most_queries() > FEW_QUERIES && !is_quick {
            table.filter(gpu, timings)?
        } else {
            Arc::new(None)
        };
        let select = gpu.module(form.program("search/brute_force/select.cu"), timings)?;
        let queries = queries
            .map(|cloud| DeviceRows::new(gpu, cloud, form, Phase::Query, timings))
            .transpose()?;
        Ok(Self {
            gpu,
            table,
            queries,
            own_rows: None,
            skips_self: false,
            count,
            all,
            filter,
            direct,
            stream,
            select,
            limit,
            progress: Progress::default(),
        })
    }

    pub fn queries(&self) -> &DeviceRows<T> {
        self.queries.as_ref().unwrap_or(&self.table.rows)
    }
}

impl<T: Float> Searcher<T> for BruteForceSearcher<T> {
    fn count(&self, cap: u32) -> Result<Counts> {
        let counts = self.search(
            0,
            &Lists::<T> {
                shape: Shape::default(),
                columns: Columns::None,
                limit: self.limit,
            },
        )?;
        let [sum, kept] = [u32::MAX, cap]
            .map(|most| counts.iter().map(|&count| u64::from(count.min(most))).sum());
        let largest = counts.iter().max().map_or(0, |&count| count as usize);
        Ok(Counts {
            by_query: self.gpu.upload(&counts)?,
            sum,
            kept,
            largest,
        })
    }

    fn ranks_every_pair(&self) -> bool {
        !self.table.form.metric.sum().may_be_nan()
            && self
                .queries
                .iter()
                .chain([&self.table.rows])
                .all(|rows| rows.is_whole)
    }

    fn write(&self, shape: Shape, columns: Columns<T>) -> Result<()> {
        if shape.total > 0 {
            let own = usize::from(self.skips_self || self.own_rows.is_some());
            self.search(
                shape.longest.min(self.table.order.len()) + own,
                &Lists {
                    shape,
                    columns,
                    limit: self.limit,
                },
            )?;
        }
        Ok(())
    }
}
