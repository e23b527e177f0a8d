//! Search and sampling on arrays that are already on a GPU. The results are written there too.

use std::sync::Arc;

use super::method::ScanOrIndex;
use super::scale::Extreme;
use super::survey::Surveyed;
use super::{DeviceSlice, StreamGuard};
use crate::compute::cuda::primitives::Primitives;
use crate::compute::cuda::{Buffer, Grid};
use crate::compute::search::brute_force::cuda::{BruteForceSearcher, Checking, Table};
use crate::compute::search::cloud::DeviceCloud;
use crate::compute::search::gpu::{Searcher, Sizes};
use crate::compute::search::lists::{Columns, Shape};
use crate::compute::search::method::Task;
use crate::compute::search::small::Sampler;
use crate::compute::search::tree::cuda::Resident;
use crate::compute::search::{Metric, Neighbourhood, Quota, tree};
use crate::compute::{Error, Result, Timings};
use crate::data::{Float, MAX_ROWS, Progress};

/// Rows in batches.
#[derive(Clone, Copy, Debug)]
pub struct DevicePoints<'a, T> {
    pub values: DeviceSlice<T>,
    pub dim: usize,
    /// Batch `i` is the rows from `splits[i]` up to `splits[i + 1]`, and may be empty.
    pub splits: &'a [u32],
}

/// The points whose neighbours are found.
#[derive(Clone, Copy, Debug)]
pub enum DeviceQueries<'a, T> {
    /// Every point, none listing itself, as in
    /// [`Queries::All`](crate::compute::search::Queries::All).
    All,
    /// Every point, each its own candidate too.
    AllWithSelf,
    /// With as many batches as the points have.
    Points(DevicePoints<'a, T>),
}

impl<'a, T> DeviceQueries<'a, T> {
    pub(super) fn separate(self) -> Option<DevicePoints<'a, T>> {
        if let Self::Points(cloud) = self {
            Some(cloud)
        } else {
            None
        }
    }

    /// The length that a list may reach in each batch.
    fn candidates(self, points: DevicePoints<T>) -> Vec<usize> {
        let own = usize::from(matches!(self, Self::All));
        points
            .sizes()
            .map(|size| size.saturating_sub(own))
            .collect()
    }
}

impl<T> DevicePoints<'_, T> {
    pub(super) fn len(&self) -> usize {
        self.values.len() / self.dim
    }

    pub(super) fn sizes(&self) -> impl Iterator<Item = usize> + Clone {
        self.splits
            .windows(2)
            .map(|ends| (ends[1] - ends[0]) as usize)
    }

    fn check(&self) -> Result<()> {
        if self.dim == 0 || !self.values.len().is_multiple_of(self.dim) {
            return Err(Error::parameter(
                "the dimension",
                "a divisor of the number of values",
                self.dim,
            ));
        }
        Error::check_limit("the number of rows", MAX_ROWS, self.len())?;
        if self.splits.len() < 2 || self.splits[0] != 0 || !self.splits.is_sorted() {
            return Err(Error::parameter(
                "a list of row splits",
                "ascending from 0",
                format!("{:?}", self.splits),
            ));
        }
        Error::check_equal(
            "rows",
            ("the points", self.len()),
            ("their batches", self.splits[self.splits.len() - 1] as usize),
        )
    }
}

impl StreamGuard {
    /// Joins each query to its neighbours, by query, distance and index. `allocate` is told the
    /// number of edges, and gives the arrays for their queries and for their points.
    pub fn edges<T: Float, E: From<Error>>(
        &self,
        points: DevicePoints<T>,
        queries: DeviceQueries<T>,
        metric: Metric,
        mut neighbourhood: Neighbourhood,
        allocate: impl FnOnce(usize) -> Result<[DeviceSlice<i64>; 2], E>,
    ) -> Result<(), E> {
        let query_points = queries.separate().unwrap_or(points);
        points.check().and(query_points.check())?;
        Error::check_equal(
            "dimensions",
            ("the points", points.dim),
            ("the queries", query_points.dim),
        )?;
        Error::check_equal(
            "batches",
            ("the points", points.splits.len() - 1),
            ("the queries", query_points.splits.len() - 1),
        )?;
        if let Neighbourhood::Knn(k) = &mut neighbourhood {
            let most_candidates = queries.candidates(points).into_iter().fold(1, usize::max);
            *k = most_candidates.min(*k);
        }
        neighbourhood.check(metric)?;
        if points.values.is_empty() || query_points.values.is_empty() {
            return allocate(0).map(drop);
        }

        if let (Neighbourhood::Knn(k), Some(few)) = (neighbourhood, queries.separate())
            && let Some(lists) = self.nearest_in_one_read(points, few, metric, k)?
        {
            let outputs = |edges: usize| Ok(self.outputs(allocate(edges)?, edges)?);
            return self.without_padding(&lists, k, outputs);
        }
        let method = self.method(points, queries, metric, neighbourhood)?;
        if !method.ranks_every_pair()
            && let Some(extreme) = self.find_extreme(points, queries.separate(), metric)?
        {
            drop(method);
            let neighbourhood = extreme.scale.apply_to_radius(neighbourhood, metric);
            return if extreme.scale.is_f64 {
                self.rescaled_edges::<f64, T, E>(
                    &extreme,
                    points,
                    queries,
                    metric,
                    neighbourhood,
                    allocate,
                )
            } else {
                self.rescaled_edges::<f32, T, E>(
                    &extreme,
                    points,
                    queries,
                    metric,
                    neighbourhood,
                    allocate,
                )
            };
        }
        self.write_edges(method, points, queries, neighbourhood, allocate)
    }

    fn rescaled_edges<S: Float, T: Float, E: From<Error>>(
        &self,
        extreme: &Extreme,
        points: DevicePoints<T>,
        queries: DeviceQueries<T>,
        metric: Metric,
        neighbourhood: Neighbourhood,
        allocate: impl FnOnce(usize) -> Result<[DeviceSlice<i64>; 2], E>,
    ) -> Result<(), E> {
        let points = self.rescale::<S>(&extreme.points, extreme.scale, points.splits)?;
        let separate = extreme.queries.as_ref().zip(queries.separate());
        let separate = separate
            .map(|(rows, cloud)| self.rescale(rows, extreme.scale, cloud.splits))
            .transpose()?;
        let queries = match (&separate, queries) {
            (Some(separate), _) => DeviceQueries::Points(separate.cloud()),
            (None, DeviceQueries::All) => DeviceQueries::All,
            (None, _) => DeviceQueries::AllWithSelf,
        };
        let method = self.method(points.cloud(), queries, metric, neighbourhood)?;
        self.write_edges(method, points.cloud(), queries, neighbourhood, allocate)
    }

    fn write_edges<T: Float, E: From<Error>>(
        &self,
        method: ScanOrIndex<T>,
        points: DevicePoints<T>,
        queries: DeviceQueries<T>,
        neighbourhood: Neighbourhood,
        allocate: impl FnOnce(usize) -> Result<[DeviceSlice<i64>; 2], E>,
    ) -> Result<(), E> {
        let gpu = self.gpu;
        let query_points = queries.separate().unwrap_or(points);
        let count = query_points.len();
        let outputs = |edges: usize| Ok(self.outputs(allocate(edges)?, edges)?);
        let (sizes, offsets);
        let shape = match (neighbourhood, &method) {
            (Neighbourhood::Knn(k), _) if !method.ranks_every_pair() => {
                return self.without_padding(&method.padded_lists(gpu, count, k)?, k, outputs);
            }
            (Neighbourhood::Knn(k), _) => {
                let candidates = queries.candidates(points).into_iter();
                let mut shape = Shape {
                    offsets: None,
                    longest: k,
                    total: count * k,
                };
                if candidates.clone().any(|count| count < k) {
                    (offsets, shape.total) =
                        self.offsets(query_points, candidates.map(|count| count.min(k)))?;
                    shape.offsets = Some(&offsets);
                }
                shape
            }
            // Counting first would take a second scan.
            (Neighbourhood::Radius { .. }, ScanOrIndex::Scan(scanner)) => {
                let longest = scanner.longest();
                return self.without_padding(
                    &method.padded_lists(gpu, count, longest)?,
                    longest,
                    outputs,
                );
            }
            (Neighbourhood::Radius { .. }, ScanOrIndex::Index(searcher)) => {
                let primitives = Primitives::load(gpu, &mut Timings::discarded())?;
                sizes = Sizes::count(&primitives, neighbourhood, count, Some(&**searcher))?;
                sizes.shape()
            }
        };
        let [of_query, of_point] = &outputs(shape.total)?;
        Ok(method.write(shape, Columns::Edges { of_query, of_point })?)
    }

    /// As [`Index::farthest_each`](crate::compute::search::Index::farthest_each). `allocate` is
    /// told the number of samples.
    pub fn farthest<T: Float, E: From<Error>>(
        &self,
        points: DevicePoints<T>,
        quotas: &[Quota],
        metric: Metric,
        allocate: impl FnOnce(usize) -> Result<DeviceSlice<i64>, E>,
    ) -> Result<(), E> {
        points.check()?;
        Quota::check(quotas, points.splits.len() - 1, metric)?;
        if points.values.is_empty() {
            return allocate(0).map(drop);
        }
        let (mut rows, is_ordinary) = self.sample(points, quotas, metric)?;
        if !is_ordinary
            && let Some(Extreme {
                scale,
                points: copy,
                ..
            }) = self.find_extreme(points, None, metric)?
        {
            (rows, _) = if scale.is_f64 {
                self.sample(
                    self.rescale::<f64>(&copy, scale, points.splits)?.cloud(),
                    quotas,
                    metric,
                )?
            } else {
                self.sample(
                    self.rescale::<f32>(&copy, scale, points.splits)?.cloud(),
                    quotas,
                    metric,
                )?
            };
        }
        let [rows_i64] = self.outputs([allocate(rows.len())?], rows.len())?;
        // SAFETY: both arrays have this length.
        Ok(unsafe {
            self.converters()?
                .to_i64(Grid::covering(rows.len()), &rows, rows.len(), &rows_i64)
        }?)
    }

    /// The samples, and whether every value is known to be finite and of a safe size.
    fn sample<T: Float>(
        &self,
        points: DevicePoints<T>,
        quotas: &[Quota],
        metric: Metric,
    ) -> Result<(Buffer<u32>, bool)> {
        if let Some(sampler) = Sampler::if_fitting::<T>(points.splits, points.dim, metric) {
            return sampler.sample(self.gpu, self.batched(points), quotas, &Progress::default());
        }
        let surveyed = Surveyed::new(self, points, metric);
        if let Some(geometry) = surveyed.tree_for(Task::sample(quotas, points.len()), None)? {
            let resident = Resident {
                points: self.cloud(points)?,
                geometry,
                key_columns: &|| surveyed.key_columns(geometry),
            };
            return tree::cuda::farthest_on_device(self.gpu, resident, points.splits, quotas);
        }
        let table = self.table(points, metric, Checking::First)?;
        let rows = table.farthest(
            self.gpu,
            quotas,
            &Progress::default(),
            &mut Timings::discarded(),
        )?;
        Ok((self.gpu.upload(&rows)?, table.rows.is_whole))
    }

    pub(super) fn searcher<T: Float>(
        &self,
        points: DevicePoints<T>,
        queries: DeviceQueries<T>,
        metric: Metric,
        neighbourhood: Neighbourhood,
    ) -> Result<Box<dyn Searcher<T>>> {
        let limit = neighbourhood.limit::<T>(metric).into();
        let lists_self = !matches!(queries, DeviceQueries::All);
        let (separate, splits) = match queries {
            DeviceQueries::Points(cloud) => (Some(self.cloud(cloud)?), cloud.splits),
            _ => (None, points.splits),
        };
        let surveyed = Surveyed::new(self, points, metric);
        let task = Task::Search {
            queries: splits[splits.len() - 1] as usize,
            neighbourhood,
        };
        Ok(
            if let Some(geometry) = surveyed.tree_for(task, queries.separate())? {
                let resident = Resident {
                    points: self.cloud(points)?,
                    geometry,
                    key_columns: &|| surveyed.key_columns(geometry),
                };
                Box::new(tree::cuda::searcher_on_device(
                    self.gpu,
                    resident,
                    separate,
                    lists_self,
                    neighbourhood,
                    limit,
                )?)
            } else {
                let table = Arc::new(self.table(points, metric, Checking::First)?);
                Box::new(BruteForceSearcher::on_device(
                    self.gpu, table, separate, splits, lists_self, limit,
                )?)
            },
        )
    }

    pub(super) fn table<T: Float>(
        &self,
        points: DevicePoints<T>,
        metric: Metric,
        checking: Checking,
    ) -> Result<Table<T>> {
        let starts = points.splits.iter().map(|&start| start as usize).collect();
        Table::build(
            self.gpu,
            self.cloud(points)?,
            starts,
            metric,
            checking,
            &mut Timings::discarded(),
        )
    }

    pub(super) fn cloud<T: Float>(&self, cloud: DevicePoints<T>) -> Result<DeviceCloud<T>> {
        let count = cloud.len();
        let batch_count = cloud.splits.len() - 1;
        let mut batches = None;
        if batch_count > 1 {
            let splits = self.gpu.upload(cloud.splits)?;
            let batches = batches.insert(self.gpu.allocate(count)?);
            // SAFETY: the splits were checked, and every row has a batch.
            unsafe {
                self.converters()?.number_rows(
                    Grid::covering(count),
                    &splits,
                    batch_count,
                    count,
                    &*batches,
                )
            }?;
        }
        Ok(DeviceCloud {
            coordinates: self.borrow(cloud.values),
            dim: cloud.dim,
            batches,
            count,
            batch_count,
        })
    }
}
