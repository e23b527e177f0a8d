//! Tree search on CUDA: uploads, slices and downloads around the work on the card.

mod farthest;
mod link;
mod order;
mod query;
mod space;
mod tree;

use std::ops::Range;
use std::sync::Arc;

use query::{Searcher, Shape, SortedQueries};
use space::{Builder, DeviceCloud, Space};
pub use space::{sample_programs, usual_programs};
pub use tree::Tree;

use super::request::{Request, Want};
use super::{Metric, check_room_for, graph};
use crate::compute::cuda::{Buffer, Gpu};
use crate::compute::host::Cached;
use crate::compute::{Phase, Result, Timings};
use crate::data::{Float, Graph, NONE, Progress, Within, memory};

/// One request, with its tree on the card.
pub struct Job<'a, T: Float> {
    gpu: &'static Gpu,
    builder: Arc<Builder>,
    tree: Arc<Tree<T>>,
    request: &'a Request<'a, T>,
    progress: &'a Progress,
    timings: &'a mut Timings,
}

/// The sizes of all the lists, before any is made.
struct Sizes {
    /// Only a radius search has them.
    offsets: Option<Buffer<u64>>,
    longest: usize,
    total: usize,
    dropped: u64,
}

impl Sizes {
    fn shape(&self) -> Shape<'_> {
        Shape { offsets: self.offsets.as_ref(), longest: self.longest, total: self.total }
    }
}

impl<'a, T: Float> Job<'a, T> {
    pub fn start(
        gpu: &'static Gpu,
        cache: &Cached<Tree<T>>,
        request: &'a Request<'a, T>,
        progress: &'a Progress,
        timings: &'a mut Timings,
    ) -> Result<Self> {
        let builder = Arc::new(Builder::load(gpu, Space::of(&request.points), timings)?);
        let tree = cache.get_or_make(|| {
            progress.begin("Indexing", 0);
            let cloud = gpu.measure(timings, Phase::Upload, || DeviceCloud::upload(gpu, request.points))?;
            gpu.measure(timings, Phase::Build, || builder.tree(cloud))
        })?;
        progress.begin("Finding neighbours", request.query_count() as u64);
        Ok(Self { gpu, builder, tree, request, progress, timings })
    }

    /// Entries in one slice of a result.
    fn slice_entries(&self) -> usize {
        self.gpu.slice_bytes() / (size_of::<u32>() + size_of::<T>())
    }

    pub fn find(&mut self) -> Result<Within> {
        let (gpu, count, want) = (self.gpu, self.request.query_count(), self.request.want);
        let k = if let Want::Nearest(k) = want { k } else { 0 };
        if self.tree.count == 0 || count == 0 {
            return Ok(want.result(vec![NONE; count * k], vec![T::INFINITY; count * k], vec![0; count + 1], 0));
        }
        let mut whole = (count * k <= self.slice_entries()).then(|| self.searcher(0..count)).transpose()?;
        let sizes = self.sizes(whole.as_ref())?;
        let offsets = gpu.measure(self.timings, Phase::Download, || {
            sizes.offsets.as_ref().map(|offsets| gpu.download(offsets)).transpose()
        })?;
        let start_of = |query: usize| offsets.as_ref().map_or(query * k, |offsets| offsets[query] as usize);
        let (mut indices, mut distances) = (memory::zeroed(sizes.total), memory::zeroed(sizes.total));

        let mut first = 0;
        while first < count {
            let limit = start_of(first) + self.slice_entries();
            let fitting = offsets
                .as_ref()
                .map_or_else(|| limit / k, |offsets| offsets.partition_point(|&end| end as usize <= limit) - 1);
            let queries = first..fitting.clamp(first + 1, count);
            let entries = start_of(first)..start_of(queries.end);
            let lists = match whole.take().filter(|_| queries.len() == count) {
                Some(searcher) => gpu.measure(self.timings, Phase::Query, || searcher.list(sizes.shape()))?,
                None => {
                    let local =
                        || Vec::from_iter((first..=queries.end).map(|query| (start_of(query) - entries.start) as u64));
                    let (searcher, local) =
                        (self.searcher(queries.clone())?, offsets.as_ref().map(|_| gpu.upload(&local())).transpose()?);
                    let shape = Shape { offsets: local.as_ref(), longest: sizes.longest, total: entries.len() };
                    gpu.measure(self.timings, Phase::Query, || searcher.list(shape))?
                }
            };
            gpu.measure(self.timings, Phase::Download, || {
                gpu.download_into(&lists.0, 0, &mut indices[entries.clone()])?;
                gpu.download_into(&lists.1, 0, &mut distances[entries])
            })?;
            self.progress.advance(queries.len() as u64)?;
            first = queries.end;
        }
        Ok(want.result(indices, distances, offsets.unwrap_or_default(), sizes.dropped))
    }

    /// Links on the card if all of the lists fit it, and otherwise on the host.
    pub fn graph(&mut self, mutual: bool) -> Result<Graph> {
        let (gpu, nodes) = (self.gpu, self.tree.count);
        if nodes > 0 {
            let searcher = self.searcher(0..nodes)?;
            let sizes = self.sizes(Some(&searcher))?;
            if sizes.total * link::SIZE_OVER_LISTS <= self.slice_entries() {
                let kernels = gpu.module(self.builder.space.program("link.cu", Metric::L2), self.timings)?;
                let [offsets, targets] = gpu.measure(self.timings, Phase::Query, || {
                    let (indices, distances) = searcher.list(sizes.shape())?;
                    self.builder.link(&kernels, link::Lists { nodes, shape: sizes.shape(), indices, distances }, mutual)
                })?;
                let download = || Ok(Graph::from_sorted_rows(gpu.download(&offsets)?, gpu.download(&targets)?, false));
                return gpu.measure(self.timings, Phase::Download, download);
            }
        }
        let lists = self.find()?.neighbours;
        self.timings.measure(Phase::Query, || graph::link(&lists, mutual, self.progress))
    }

    pub fn farthest(&mut self, n: usize) -> Result<Vec<u32>> {
        let gpu = self.gpu;
        let kernels = gpu.module(self.builder.space.program("farthest.cu", self.request.metric), self.timings)?;
        let rows =
            gpu.measure(self.timings, Phase::Query, || self.builder.farthest(&kernels, &self.tree, n, self.progress))?;
        gpu.measure(self.timings, Phase::Download, || gpu.download(&rows))
    }

    /// A radius search counts with the searcher of `all` queries, so that a result too large is refused unmade.
    fn sizes(&mut self, all: Option<&Searcher<T>>) -> Result<Sizes> {
        let count = self.request.query_count();
        let (cap, all) = match (self.request.want, all) {
            (Want::Nearest(k), _) => return Ok(Sizes { offsets: None, longest: k, total: count * k, dropped: 0 }),
            (Want::Within { cap, .. }, all) => (cap, all.expect("a radius search starts with all of its queries")),
        };
        let sizes = self.gpu.measure(self.timings, Phase::Query, || {
            let counts = all.count()?;
            let offsets = self.builder.primitives.offsets(&counts.by_query, cap)?;
            let (longest, total) = (counts.largest.min(cap as usize), self.gpu.read(&offsets, count)?);
            Ok(Sizes { offsets: Some(offsets), longest, total: total as usize, dropped: counts.sum - total })
        })?;
        check_room_for::<T>(sizes.total as u128)?;
        self.progress.check()?;
        Ok(sizes)
    }

    /// Makes some of the queries ready. A slice of the points themselves is searched like any other queries.
    fn searcher(&mut self, slice: Range<usize>) -> Result<Searcher<T>> {
        let (gpu, request, builder, tree) = (self.gpu, self.request, self.builder.clone(), self.tree.clone());
        let program = builder.space.search_program(request.metric, request.points.batches.is_some());
        let (kernels, mut queries) = (gpu.module(program, self.timings)?, None);
        if request.queries().is_some() || slice.len() < tree.count {
            let (cloud, own_rows) = gpu.measure(self.timings, Phase::Upload, || {
                let own_rows = match request.queries() {
                    Some(_) => request.own_rows.map(|rows| gpu.upload(&rows[slice.clone()])).transpose()?,
                    None => Some(gpu.upload(&Vec::from_iter(slice.start as u32..slice.end as u32))?),
                };
                Ok((DeviceCloud::upload(gpu, request.queries().unwrap_or(request.points).slice(slice))?, own_rows))
            })?;
            queries =
                Some(gpu.measure(self.timings, Phase::Query, || SortedQueries::new(&builder, &tree, cloud, own_rows))?);
        }
        Ok(Searcher { builder, kernels, tree, queries, limit: request.limit().into() })
    }
}
