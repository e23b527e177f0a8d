//! A search on CUDA, by tree or by brute force: sizes, slices and downloads around the work on the
//! GPU.

use std::ops::Range;

use super::link::{Linked, Linking};
use super::lists::{Columns, GpuLists, Shape};
use super::request::Request;
use super::{Neighbourhood, check_room_for, components, link};
use crate::compute::cuda::primitives::Primitives;
use crate::compute::cuda::{Buffer, Gpu};
use crate::compute::{Phase, Result, Timings};
use crate::data::{Float, Graph, NONE, Progress, Within, memory};

/// Some of a request's queries, ready on the GPU. Results stay there.
pub trait Searcher<T> {
    /// May refuse early if the counts, each cut to `cap`, pass what any machine of this size holds.
    fn count(&self, cap: u32) -> Result<Counts>;
    /// Whether each query is sure to have a distance, free of overflow and underflow, to each point
    /// of its batch.
    fn ranks_every_pair(&self) -> bool;
    /// Finds each query's nearest points. Each column has `shape.total` entries.
    fn write(&self, shape: Shape, columns: Columns<T>) -> Result<()>;
}

impl<T: Float> dyn Searcher<T> + '_ {
    /// Each query's nearest points and their distances.
    pub fn list(&self, gpu: &Gpu, shape: Shape) -> Result<(Buffer<u32>, Buffer<T>)> {
        shape.fill(gpu, |columns| self.write(shape, columns))
    }
}

/// How many points lie within the limit of each query.
pub struct Counts {
    pub by_query: Buffer<u32>,
    pub sum: u64,
    /// The sum once each count is cut to the cap.
    pub kept: u64,
    pub largest: usize,
}

/// Makes a slice of the queries ready, and before that the points, if they are not.
pub type Prepare<'a, T> = dyn Fn(Range<usize>, &mut Timings) -> Result<Box<dyn Searcher<T>>> + 'a;

pub struct GpuSearch<'a, T: Float> {
    pub gpu: &'static Gpu,
    pub prepare: &'a Prepare<'a, T>,
    pub request: &'a Request<'a, T>,
    pub progress: &'a Progress,
    pub timings: &'a mut Timings,
}

/// The sizes of all the lists, before any is made.
pub struct Sizes {
    /// Only a radius search has them.
    pub offsets: Option<Buffer<u64>>,
    longest: usize,
    pub total: usize,
    dropped: u64,
}

impl Sizes {
    /// A radius search counts with the searcher of `all` its queries.
    pub fn count<T>(
        primitives: &Primitives,
        neighbourhood: Neighbourhood,
        queries: usize,
        all: Option<&dyn Searcher<T>>,
    ) -> Result<Self> {
        if let Neighbourhood::Knn(k) = neighbourhood {
            return Ok(Self {
                offsets: None,
                longest: k,
                total: queries * k,
                dropped: 0,
            });
        }
        let all = all.expect("a radius search starts with all of its queries");
        let cap = neighbourhood.max_len();
        let Counts {
            by_query,
            sum,
            kept,
            largest,
        } = all.count(cap)?;
        let offsets = Some(primitives.offsets(&by_query, cap)?);
        Ok(Self {
            offsets,
            longest: largest.min(cap as usize),
            total: kept as usize,
            dropped: sum - kept,
        })
    }

    pub fn shape(&self) -> Shape<'_> {
        Shape {
            offsets: self.offsets.as_ref(),
            longest: self.longest,
            total: self.total,
        }
    }
}

impl<T: Float> GpuSearch<'_, T> {
    /// How many of a result's `entries` one slice may have.
    fn fitting(&self, entries: usize) -> Result<usize> {
        let mut bytes = size_of::<u32>() + size_of::<T>();
        // Queries that are not the points travel with their slice: as they came, in order, and as
        // keys to sort.
        if let (Neighbourhood::Knn(k), Some(queries)) =
            (self.request.neighbourhood, self.request.queries())
        {
            bytes += (2 * queries.dim * size_of::<T>() + 24).div_ceil(k);
        }
        self.gpu.fitting(entries, bytes)
    }

    pub fn find(&mut self) -> Result<Within> {
        let gpu = self.gpu;
        let count = self.request.query_count();
        let neighbourhood = self.request.neighbourhood;
        let k = neighbourhood.fixed_len();
        if self.request.points.len() == 0 || count == 0 {
            return Ok(neighbourhood.result(
                vec![NONE; count * k],
                vec![T::INFINITY; count * k],
                vec![0; count + 1],
                0,
            ));
        }
        self.progress.begin("Finding neighbours", count as u64);
        let mut whole = (count * k <= self.fitting(count * k)?)
            .then(|| self.searcher(0..count))
            .transpose()?;
        let sizes = self.sizes(whole.as_deref())?;
        let offsets = gpu.measure(self.timings, Phase::Download, || {
            sizes
                .offsets
                .as_ref()
                .map(|offsets| gpu.download(offsets))
                .transpose()
        })?;
        let start_of = |query: usize| {
            offsets
                .as_ref()
                .map_or(query * k, |offsets| offsets[query] as usize)
        };
        let mut indices = memory::zeroed(sizes.total);
        let mut distances = memory::zeroed(sizes.total);

        let mut first = 0;
        let slice_entries = self.fitting(sizes.total)?;
        while first < count {
            let limit = start_of(first) + slice_entries;
            let fitting = offsets.as_ref().map_or_else(
                || limit / k,
                |offsets| offsets.partition_point(|&end| end as usize <= limit) - 1,
            );
            let queries = first..fitting.clamp(first + 1, count);
            let entries = start_of(first)..start_of(queries.end);
            let lists = match whole.take().filter(|_| queries.len() == count) {
                Some(searcher) => gpu.measure(self.timings, Phase::Query, || {
                    searcher.list(gpu, sizes.shape())
                })?,
                None => {
                    let local = || {
                        Vec::from_iter(
                            (first..=queries.end)
                                .map(|query| (start_of(query) - entries.start) as u64),
                        )
                    };
                    let searcher = self.searcher(queries.clone())?;
                    let local = offsets.as_ref().map(|_| gpu.upload(&local())).transpose()?;
                    let shape = Shape {
                        offsets: local.as_ref(),
                        longest: sizes.longest,
                        total: entries.len(),
                    };
                    gpu.measure(self.timings, Phase::Query, || searcher.list(gpu, shape))?
                }
            };
            gpu.measure(self.timings, Phase::Download, || {
                gpu.download_into(&lists.0, 0, &mut indices[entries.clone()])?;
                gpu.download_into(&lists.1, 0, &mut distances[entries])
            })?;
            self.progress.advance(queries.len() as u64)?;
            first = queries.end;
        }
        Ok(neighbourhood.result(
            indices,
            distances,
            offsets.unwrap_or_default(),
            sizes.dropped,
        ))
    }

    /// All of the lists, for further work on the GPU. There must be a point.
    pub fn keep(&mut self) -> Result<GpuLists> {
        let gpu = self.gpu;
        self.progress.begin("Finding neighbours", 0);
        let searcher = self.searcher(0..self.request.query_count())?;
        let sizes = self.sizes(Some(&*searcher))?;
        let list = || searcher.list(gpu, sizes.shape());
        gpu.measure(self.timings, Phase::Query, list)
            .map(GpuLists::new)
    }

    /// Links on the GPU if all of the lists fit it, and otherwise on the host.
    pub fn graph(&mut self, linking: Linking) -> Result<Linked> {
        let gpu = self.gpu;
        let nodes = self.request.points.len();
        if nodes > 0 {
            self.progress.begin("Finding neighbours", 0);
            let searcher = self.searcher(0..nodes)?;
            let sizes = self.sizes(Some(&*searcher))?;
            let entries = sizes.total * link::cuda::SIZE_OVER_LISTS;
            if entries <= self.fitting(entries)? {
                let linker = link::cuda::Linker::load::<T>(gpu, self.timings)?;
                let [offsets, targets] = gpu.measure(self.timings, Phase::Query, || {
                    linker.link(
                        nodes,
                        sizes.shape(),
                        searcher.list(gpu, sizes.shape())?,
                        linking.mutual,
                    )
                })?;
                let mut components = None;
                if linking.with_components {
                    let roots = || linker.roots(&offsets, &targets);
                    let roots = gpu.measure(self.timings, Phase::Query, roots)?;
                    components = Some(components::of_roots(gpu, roots, 1, self.timings)?);
                }
                let download = || {
                    Ok(Graph::from_sorted_rows(
                        gpu.download(&offsets)?,
                        gpu.download(&targets)?,
                        false,
                    ))
                };
                return Ok((
                    gpu.measure(self.timings, Phase::Download, download)?,
                    components,
                ));
            }
        }
        let lists = self.find()?.neighbours;
        self.timings.measure(Phase::Query, || {
            link::cpu::link(&lists, None, linking, self.progress)
        })
    }

    /// Refuses a result that is too large, before any of it is made.
    fn sizes(&mut self, all: Option<&dyn Searcher<T>>) -> Result<Sizes> {
        let primitives = Primitives::load(self.gpu, self.timings)?;
        let request = self.request;
        let sizes = self.gpu.measure(self.timings, Phase::Query, || {
            Sizes::count(
                &primitives,
                request.neighbourhood,
                request.query_count(),
                all,
            )
        })?;
        check_room_for::<T>(sizes.total as u128)?;
        self.progress.check()?;
        Ok(sizes)
    }

    fn searcher(&mut self, slice: Range<usize>) -> Result<Box<dyn Searcher<T>>> {
        (self.prepare)(slice, self.timings)
    }
}
