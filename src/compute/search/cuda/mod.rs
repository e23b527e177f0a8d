//! Tree search on CUDA: uploads, slices and downloads around the work on the card.

mod order;
mod query;
mod space;
mod tree;

use std::ops::Range;

use query::{Searcher, Shape, SortedQueries};
use space::{Builder, DeviceCloud, Space};
pub use space::{sample_programs, usual_programs};
pub use tree::Tree;

use super::check_room_for;
use super::request::{Found, Request, Want};
use crate::compute::cuda::{Buffer, Gpu, Module};
use crate::compute::host::Cached;
use crate::compute::{Phase, Result, Timings};
use crate::data::{Float, Matrix, NONE, Progress, memory};

/// One slice of the result may take this share of the card.
const SLICE_SHARE: usize = 5;

pub fn find<T: Float>(
    gpu: &'static Gpu,
    cache: &Cached<Tree<T>>,
    request: &Request<T>,
    progress: &Progress,
    timings: &mut Timings,
) -> Result<Found> {
    let space = Space::of(&request.points);
    let builder = Builder::load(gpu, space, timings)?;
    let kernels = gpu.module(space.search_program(request.metric, request.points.batches.is_some()), timings)?;
    let tree = cache.get_or_make(|| {
        progress.begin("Indexing", 0);
        let cloud = gpu.measure(timings, Phase::Upload, || DeviceCloud::upload(gpu, request.points))?;
        gpu.measure(timings, Phase::Build, || builder.tree(cloud))
    })?;
    progress.begin("Finding neighbours", request.query_count() as u64);
    let slice_entries = gpu.memory / SLICE_SHARE / (size_of::<u32>() + size_of::<T>());
    let mut job =
        Job { gpu, builder: &builder, kernels: &kernels, tree: &tree, request, slice_entries, progress, timings };
    match request.want {
        Want::Nearest(k) => job.nearest(k),
        Want::Within { cap, .. } => job.within(cap),
    }
}

struct Job<'a, T: Float> {
    gpu: &'static Gpu,
    builder: &'a Builder,
    kernels: &'a Module,
    tree: &'a Tree<T>,
    request: &'a Request<'a, T>,
    slice_entries: usize,
    progress: &'a Progress,
    timings: &'a mut Timings,
}

/// The lists on the host.
struct Output<T> {
    indices: Vec<u32>,
    distances: Vec<T>,
}

impl<T: Float> Output<T> {
    fn new(total: usize) -> Self {
        Self { indices: memory::zeroed(total), distances: memory::zeroed(total) }
    }

    fn into_found(self, offsets: Vec<u64>, dropped: u64) -> Found {
        Found { offsets, indices: self.indices, distances: Matrix::new(self.distances, 1), dropped }
    }
}

impl<'a, T: Float> Job<'a, T> {
    fn nearest(&mut self, k: usize) -> Result<Found> {
        let count = self.request.query_count();
        let mut output = Output::new(count * k);
        if self.tree.count == 0 {
            output.indices.fill(NONE);
            output.distances.fill(T::INFINITY);
            return Ok(output.into_found(Vec::new(), 0));
        }
        let slice = (self.slice_entries / k).max(1);
        for start in (0..count).step_by(slice) {
            let queries = start..count.min(start + slice);
            let searcher = self.searcher(queries.clone())?;
            self.list(
                &searcher,
                Shape { offsets: None, longest: k, total: queries.len() * k },
                &mut output,
                start * k,
            )?;
            self.progress.advance(queries.len() as u64)?;
        }
        Ok(output.into_found(Vec::new(), 0))
    }

    /// Counts first, so that a result too large is refused before any of it is made.
    fn within(&mut self, cap: u32) -> Result<Found> {
        let (gpu, count) = (self.gpu, self.request.query_count());
        if self.tree.count == 0 || count == 0 {
            return Ok(Output::<T>::new(0).into_found(vec![0; count + 1], 0));
        }
        let all = self.searcher(0..count)?;
        let (counts, all_offsets) = gpu.measure(self.timings, Phase::Query, || {
            let counts = all.count()?;
            let offsets = self.builder.primitives.offsets(&counts.by_query, cap)?;
            Ok((counts, offsets))
        })?;
        let offsets = gpu.measure(self.timings, Phase::Download, || gpu.download(&all_offsets))?;
        let (longest, total) = (counts.largest.min(cap as usize), offsets[count] as usize);
        check_room_for::<T>(total as u128)?;
        let mut output = Output::new(total);
        if total <= self.slice_entries {
            self.list(&all, Shape { offsets: Some(&all_offsets), longest, total }, &mut output, 0)?;
        } else {
            drop((all, all_offsets));
            self.list_in_slices(&offsets, longest, &mut output)?;
        }
        Ok(output.into_found(offsets, counts.sum - total as u64))
    }

    fn list_in_slices(&mut self, offsets: &[u64], longest: usize, output: &mut Output<T>) -> Result<()> {
        let mut start = 0;
        while start + 1 < offsets.len() {
            let first = offsets[start];
            let fitting = offsets[start + 1..].partition_point(|&end| (end - first) as usize <= self.slice_entries);
            let end = start + fitting.max(1);
            let local: Vec<u64> = offsets[start..=end].iter().map(|offset| offset - first).collect();
            let (searcher, uploaded) = (self.searcher(start..end)?, self.gpu.upload(&local)?);
            let shape = Shape { offsets: Some(&uploaded), longest, total: local[end - start] as usize };
            self.list(&searcher, shape, output, first as usize)?;
            self.progress.advance((end - start) as u64)?;
            start = end;
        }
        Ok(())
    }

    /// Makes some of the queries ready. A slice of the points themselves is searched like any other queries.
    fn searcher(&mut self, slice: Range<usize>) -> Result<Searcher<'a, T>> {
        let Self { gpu, builder, kernels, tree, request, .. } = *self;
        let mut searcher = Searcher { builder, kernels, tree, queries: None, limit: request.limit().into() };
        if request.queries().is_none() && slice.len() == tree.count {
            return Ok(searcher);
        }
        let (cloud, own_rows) = gpu.measure(self.timings, Phase::Upload, || {
            let own_rows: Option<Buffer<u32>> = match request.queries() {
                Some(_) => request.own_rows.map(|rows| gpu.upload(&rows[slice.clone()])).transpose()?,
                None => Some(gpu.upload(&Vec::from_iter(slice.start as u32..slice.end as u32))?),
            };
            Ok((DeviceCloud::upload(gpu, request.queries().unwrap_or(request.points).slice(slice))?, own_rows))
        })?;
        searcher.queries =
            Some(gpu.measure(self.timings, Phase::Query, || SortedQueries::new(builder, tree, cloud, own_rows))?);
        Ok(searcher)
    }

    fn list(&mut self, searcher: &Searcher<T>, shape: Shape, output: &mut Output<T>, first: usize) -> Result<()> {
        self.progress.check()?;
        let (gpu, entries) = (self.gpu, first..first + shape.total);
        let (indices, distances) = gpu.measure(self.timings, Phase::Query, || searcher.list(shape))?;
        gpu.measure(self.timings, Phase::Download, || {
            gpu.download_into(&indices, 0, &mut output.indices[entries.clone()])?;
            gpu.download_into(&distances, 0, &mut output.distances[entries])
        })
    }
}
