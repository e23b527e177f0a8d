//! Tree search on CUDA.

pub mod farthest;
mod order;
mod query;
mod space;
mod tree;

use std::ops::Range;
use std::sync::Arc;

use query::{SortedQueries, TreeSearcher};
use space::{Builder, Space};
pub use space::{usual_programs, variants};
pub use tree::Tree;

use crate::compute::cuda::{Buffer, Gpu};
use crate::compute::host::Cached;
use crate::compute::search::cloud::DeviceCloud;
use crate::compute::search::request::Request;
use crate::compute::search::{Norm, Quota};
use crate::compute::{Phase, Result, Timings};
use crate::data::{Float, Progress};

fn built<T: Float>(
    gpu: &'static Gpu,
    cache: &Cached<Tree<T>>,
    request: &Request<T>,
    timings: &mut Timings,
) -> Result<(Builder, Arc<Tree<T>>)> {
    let builder = Builder::load(gpu, Space::of::<T>(request.points.dim), timings)?;
    let tree = cache.get_or_make(|| {
        let cloud = gpu.measure(timings, Phase::Upload, || {
            DeviceCloud::upload(gpu, request.points)
        })?;
        gpu.measure(timings, Phase::Build, || builder.tree(cloud))
    })?;
    Ok((builder, tree))
}

/// A slice of the points themselves is searched like any other queries.
pub fn searcher<T: Float>(
    gpu: &'static Gpu,
    cache: &Cached<Tree<T>>,
    request: &Request<T>,
    norm: Norm,
    slice: Range<usize>,
    progress: &Progress,
    timings: &mut Timings,
) -> Result<TreeSearcher<T>> {
    let (builder, tree) = built(gpu, cache, request, timings)?;
    let program = builder
        .space
        .search_program(norm, request.points.batches.is_some());
    let kernels = gpu.module(program, timings)?;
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
        tree,
        queries,
        lists_self: false,
        limit: request.limit().into(),
        progress: progress.clone(),
    })
}

/// Without `queries`, the points ask. Nothing here waits for the GPU but to read from it.
pub fn searcher_on_device<T: Float>(
    gpu: &'static Gpu,
    points: DeviceCloud<T>,
    queries: Option<DeviceCloud<T>>,
    lists_self: bool,
    norm: Norm,
    limit: f64,
) -> Result<TreeSearcher<T>> {
    let builder = Builder::load(gpu, Space::of::<T>(points.dim), &mut Timings::discarded())?;
    let kernels = gpu.module(
        builder.space.search_program(norm, points.batches.is_some()),
        &mut Timings::discarded(),
    )?;
    let tree = Arc::new(builder.tree(points)?);
    let queries = queries
        .map(|cloud| SortedQueries::new(&builder, &tree, cloud, None))
        .transpose()?;
    Ok(TreeSearcher {
        builder,
        kernels,
        tree,
        queries,
        lists_self,
        limit,
        progress: Progress::default(),
    })
}

/// Batches start at `splits`. Also tells whether the tree is whole.
pub fn farthest_on_device<T: Float>(
    gpu: &'static Gpu,
    points: DeviceCloud<T>,
    splits: &[u32],
    quotas: &[Quota],
    norm: Norm,
) -> Result<(Buffer<u32>, bool)> {
    let builder = Builder::load(gpu, Space::of::<T>(points.dim), &mut Timings::discarded())?;
    let kernels = gpu.module(
        builder.space.program("search/tree/farthest.cu", norm),
        &mut Timings::discarded(),
    )?;
    let tree = builder.tree(points)?;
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
    norm: Norm,
    quotas: &[Quota],
    progress: &Progress,
    timings: &mut Timings,
) -> Result<Vec<u32>> {
    let (builder, tree) = built(gpu, cache, request, timings)?;
    let kernels = gpu.module(
        builder.space.program("search/tree/farthest.cu", norm),
        timings,
    )?;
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
