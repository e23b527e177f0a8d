//! Tree search on CUDA.

mod arrange;
mod components;
mod farthest;
mod order;
mod query;
mod reduce;
mod space;
mod surface;
mod tree;

use std::ops::Range;
use std::sync::Arc;

use query::{SortedQueries, TreeSearcher};
pub use reduce::{reduce, reduction_variants};
use space::{Builder, Space};
pub use space::{MAX_HELD_ROW_BYTES, MAX_ROW_BYTES, usual_programs, variants};
pub use surface::Centres;
pub use tree::Tree;

use super::geometry::Geometry;
use crate::compute::cuda::{Buffer, Gpu};
use crate::compute::host::Cached;
use crate::compute::search::cloud::DeviceCloud;
use crate::compute::search::request::{Cloud, Request};
use crate::compute::search::survey::{KEY_COLUMNS, Sample};
use crate::compute::search::{self, Components, Neighbourhood, Quota};
use crate::compute::{Phase, Result, Timings};
use crate::data::{Float, Progress};

/// A tree, and the kernels of its space.
pub type Built<T> = (Builder, Arc<Tree<T>>);

/// An angular geometry has a tree, and so a `cache`, of its own.
pub fn built<T: Float>(
    gpu: &'static Gpu,
    cache: &Cached<Tree<T>>,
    points: Cloud<T>,
    geometry: Geometry,
    timings: &mut Timings,
) -> Result<Built<T>> {
    let builder = Builder::load(gpu, Space::of::<T>(geometry), timings)?;
    let tree = cache.get_or_make(|| {
        let cloud = gpu.measure(timings, Phase::Upload, || DeviceCloud::upload(gpu, points))?;
        let columns = || Ok(Sample::of(points, geometry).key_columns());
        gpu.measure(timings, Phase::Build, || builder.tree(cloud, columns))
    })?;
    Ok((builder, tree))
}

/// A slice of the points themselves is searched like any other queries.
pub fn searcher<T: Float>(
    gpu: &'static Gpu,
    cache: &Cached<Tree<T>>,
    request: &Request<T>,
    geometry: Geometry,
    slice: Range<usize>,
    progress: &Progress,
    timings: &mut Timings,
) -> Result<TreeSearcher<T>> {
    let (builder, tree) = built(gpu, cache, request.points, geometry, timings)?;
    let (kernels, networks) =
        builder.load_search(&tree, slice.len(), request.neighbourhood, timings)?;
    let mut queries = None;
    if request.queries().is_some() || slice.len() < tree.count {
        let (cloud, own_rows) = gpu.measure(timings, Phase::Upload, || {
            let own_rows = request
                .own_rows_of(slice.clone())
                .map(|rows| gpu.upload(&rows))
                .transpose()?;
            Ok((
                DeviceCloud::upload(
                    gpu,
                    request.queries().unwrap_or(request.points).slice(slice),
                )?,
                own_rows,
            ))
        })?;
        queries = Some(gpu.measure(timings, Phase::Query, || {
            SortedQueries::new(&builder, &tree, cloud, own_rows)
        })?);
    }
    Ok(TreeSearcher {
        builder,
        kernels,
        networks,
        tree,
        queries,
        slice: None,
        lists_self: false,
        limit: request.limit().into(),
        counts_dropped: request.counts_dropped,
        progress: progress.clone(),
    })
}

/// Rows that are on the GPU already, and what their tree needs to know of them.
pub struct Resident<'a, T> {
    pub points: DeviceCloud<T>,
    pub geometry: Geometry,
    pub key_columns: &'a dyn Fn() -> Result<[u32; KEY_COLUMNS]>,
}

impl<T: Float> Resident<'_, T> {
    fn build(self, gpu: &'static Gpu) -> Result<(Builder, Tree<T>)> {
        let space = Space::of::<T>(self.geometry);
        let builder = Builder::load(gpu, space, &mut Timings::discarded())?;
        let tree = builder.tree(self.points, self.key_columns)?;
        Ok((builder, tree))
    }
}

/// Without `queries`, the points ask. Nothing here waits for the GPU but to read from it.
pub fn searcher_on_device<T: Float>(
    gpu: &'static Gpu,
    points: Resident<T>,
    queries: Option<DeviceCloud<T>>,
    lists_self: bool,
    neighbourhood: Neighbourhood,
    limit: f64,
) -> Result<TreeSearcher<T>> {
    let (builder, tree) = points.build(gpu)?;
    let count = queries.as_ref().map_or(tree.count, |cloud| cloud.count);
    let (kernels, networks) =
        builder.load_search(&tree, count, neighbourhood, &mut Timings::discarded())?;
    let tree = Arc::new(tree);
    let queries = queries
        .map(|cloud| SortedQueries::new(&builder, &tree, cloud, None))
        .transpose()?;
    Ok(TreeSearcher {
        builder,
        kernels,
        networks,
        tree,
        queries,
        slice: None,
        lists_self,
        limit,
        counts_dropped: false,
        progress: Progress::default(),
    })
}

/// Batches start at `splits`. Also tells whether the tree is whole.
pub fn farthest_on_device<T: Float>(
    gpu: &'static Gpu,
    points: Resident<T>,
    splits: &[u32],
    quotas: &[Quota],
) -> Result<(Buffer<u32>, bool)> {
    let (builder, tree) = points.build(gpu)?;
    let kernels = gpu.module(builder.space.sampling_program(), &mut Timings::discarded())?;
    let starts = if tree.is_whole {
        splits.to_vec()
    } else {
        gpu.download(&tree.batch_starts)?
    };
    Ok((
        builder.farthest(&kernels, &tree, &starts, quotas, &Progress::default())?,
        tree.is_whole,
    ))
}

pub fn farthest<T: Float>(
    gpu: &'static Gpu,
    cache: &Cached<Tree<T>>,
    request: &Request<T>,
    geometry: Geometry,
    quotas: &[Quota],
    progress: &Progress,
    timings: &mut Timings,
) -> Result<Vec<u32>> {
    let (builder, tree) = built(gpu, cache, request.points, geometry, timings)?;
    let kernels = gpu.module(builder.space.sampling_program(), timings)?;
    let rows = gpu.measure(timings, Phase::Query, || {
        builder.farthest(
            &kernels,
            &tree,
            &gpu.download(&tree.batch_starts)?,
            quotas,
            progress,
        )
    })?;
    gpu.measure(timings, Phase::Download, || gpu.download(&rows))
}

pub fn components<T>(
    builder: &Builder,
    tree: &Tree<T>,
    limit: f64,
    min_size: usize,
    progress: &Progress,
    timings: &mut Timings,
) -> Result<Components> {
    let gpu = builder.gpu;
    let program = builder.space.components_program(tree.batches.is_some());
    let kernels = gpu.module(program, timings)?;
    let roots = gpu.measure(timings, Phase::Query, || {
        builder.components(&kernels, tree, limit, progress)
    })?;
    search::components::of_roots(gpu, roots, min_size, timings)
}
