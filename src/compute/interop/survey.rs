//! Chooses a method for rows on a GPU, from a sample that is downloaded only if it could matter.

use std::sync::Arc;

use super::{DevicePoints, StreamGuard};
use crate::compute::cuda::Grid;
use crate::compute::host::Cached;
use crate::compute::search::method::{Task, Workload};
use crate::compute::search::survey::{KEY_COLUMNS, Sample, sampled_rows};
use crate::compute::search::tree::geometry::Geometry;
use crate::compute::search::{Method, Metric};
use crate::compute::{Backend, Result};
use crate::data::Float;

pub(super) struct Surveyed<'a, T> {
    guard: &'a StreamGuard,
    points: DevicePoints<'a, T>,
    metric: Metric,
    sample: Cached<Sample<T>>,
}

impl<'a, T: Float> Surveyed<'a, T> {
    pub fn new(guard: &'a StreamGuard, points: DevicePoints<'a, T>, metric: Metric) -> Self {
        Self {
            guard,
            points,
            metric,
            sample: Cached::default(),
        }
    }

    /// `None` for brute force. Without `queries`, the points ask.
    pub fn tree_for(
        &self,
        task: Task,
        queries: Option<DevicePoints<T>>,
    ) -> Result<Option<Geometry>> {
        let workload = Workload {
            task,
            metric: self.metric,
            points: self.points.len(),
            batch_count: self.points.splits.len() - 1,
            dim: self.points.dim,
            value_bytes: size_of::<T>(),
            has_tree: false,
        };
        let survey = |geometry| {
            let sample = self.sample(geometry)?;
            let asking = queries.map(|queries| self.download_sample(queries, geometry));
            Ok(sample.difficulty(asking.transpose()?.as_ref().unwrap_or(&sample)))
        };
        Ok(workload
            .choose(Backend::Cuda, Method::Fastest, survey)?
            .tree)
    }

    pub fn key_columns(&self, geometry: Geometry) -> Result<[u32; KEY_COLUMNS]> {
        Ok(self.sample(geometry)?.key_columns())
    }

    fn sample(&self, geometry: Geometry) -> Result<Arc<Sample<T>>> {
        (self.sample).get_or_make(|| self.download_sample(self.points, geometry))
    }

    fn download_sample(&self, cloud: DevicePoints<T>, geometry: Geometry) -> Result<Sample<T>> {
        let gpu = self.guard.gpu;
        let values = self.guard.borrow(cloud.values);
        let rows = gpu.upload(&sampled_rows(cloud.len()))?;
        let gathered = gpu.allocate::<T>(rows.len() * geometry.dim)?;
        let words = geometry.dim * size_of::<T>() / size_of::<u32>();
        let grid = Grid::covering(rows.len() * words);
        // SAFETY: the rows are the cloud's, and each has room in `gathered`.
        unsafe {
            (self.guard.converters()?).copy_rows(grid, &values, &rows, rows.len(), words, &gathered)
        }?;
        Ok(Sample::new(gpu.download(&gathered)?, geometry))
    }
}
