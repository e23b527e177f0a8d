//! Sends a checked request to a device and a method, and keeps the trees and tables that they
//! build.

use std::sync::Arc;

use super::gpu::{GpuSearch, Prepare};
use super::link::{Linked, Linking};
use super::method::{Choice, Task, Workload};
use super::reduce::{Cell, Reduction};
use super::request::{Cloud, Request};
use super::small::Sampler;
use super::survey::{Difficulty, Sample};
use super::tree::geometry::Geometry;
use super::{Components, Method, Metric, Quota, brute_force, link, tree};
use crate::compute::cuda::Gpu;
use crate::compute::host::Cached;
use crate::compute::{Backend, Device, Phase, Result, Run, Timed, Timings};
use crate::data::{Progress, Within};

/// From pageable memory, over PCIe 4.
const UPLOAD_BYTES_A_SECOND: f64 = 15e9;

/// What each device has built for one set of points, in one precision.
#[derive(Default)]
pub struct Caches<T> {
    /// Over the rows, and over their directions.
    trees: [Trees<T>; 2],
    /// By metric.
    cpu_tables: [Cached<brute_force::cpu::Table<T>>; Metric::ALL.len()],
    cuda_tables: [Cached<brute_force::cuda::Table<T>>; Metric::ALL.len()],
}

#[derive(Default)]
struct Trees<T> {
    sample: Cached<Sample<T>>,
    /// Where the points are the queries.
    difficulty: Cached<Difficulty>,
    cpu: Cached<tree::cpu::Tree<T>>,
    cuda: Cached<tree::cuda::Tree<T>>,
}

impl<T: tree::cpu::Ranked> Caches<T> {
    pub fn find(&self, request: &Request<T>, run: &Run) -> Result<Timed<Within>> {
        run.dispatch(
            self.core_seconds(request, request.task(), run)?,
            |timings| self.on_cpu(request, &run.progress, timings),
            |gpu, timings| {
                self.on_cuda(gpu, request, &run.progress, timings, |search| search.find())
            },
        )
    }

    /// `of_queries` are the caches of separate queries. This is `None` where the device would use no
    /// tree, or has no kernel for the reduction.
    pub fn reduce<V: Cell, const N: usize>(
        &self,
        request: &Request<T>,
        of_queries: Option<&Self>,
        reduction: Reduction<N>,
        run: &Run,
    ) -> Result<Timed<Option<[Vec<V>; N]>>> {
        let progress = &run.progress;
        let separate = request.queries().zip(of_queries);
        run.dispatch(
            self.core_seconds(request, request.task(), run)?,
            |timings| {
                let Some(geometry) = self.tree_for(request, request.task(), timings)? else {
                    return Ok(None);
                };
                let tree = self.cpu_tree(request.points, geometry, progress, timings)?;
                let queries = match separate {
                    Some((cloud, caches)) => caches.cpu_tree(cloud, geometry, progress, timings)?,
                    None => tree.clone(),
                };
                let on_cpu = reduction.on_cpu;
                let reduce =
                    || tree::cpu::reduce(&tree, &queries, request, geometry, on_cpu, progress);
                timings.measure(Phase::Query, reduce).map(Some)
            },
            |gpu, timings| {
                let geometry = self.tree_for(request, request.task(), timings)?;
                let Some((geometry, kernel)) = geometry.zip(reduction.on_cuda) else {
                    return Ok(None);
                };
                progress.begin("Indexing", 0);
                let built = self.cuda_tree(gpu, request.points, geometry, timings)?;
                let queries = separate
                    .map(|(cloud, caches)| caches.cuda_tree(gpu, cloud, geometry, timings))
                    .transpose()?;
                let queries = queries.as_ref().map(|(_, tree)| &**tree);
                tree::cuda::reduce(built, queries, request, kernel, progress, timings).map(Some)
            },
        )
    }

    pub fn graph(
        &self,
        request: &Request<T>,
        linking: Linking,
        run: &Run,
    ) -> Result<Timed<Linked>> {
        let progress = &run.progress;
        run.dispatch(
            self.core_seconds(request, request.task(), run)?,
            |timings| {
                let lists = self.on_cpu(request, progress, timings)?.neighbours;
                let tree = self.trees(request.metric.normalises_rows()).cpu.get();
                let order = tree.as_ref().map(|tree| &tree.rows[..tree.len()]);
                timings.measure(Phase::Query, || {
                    link::cpu::link(&lists, order, linking, progress)
                })
            },
            |gpu, timings| {
                self.on_cuda(gpu, request, progress, timings, |search| {
                    search.graph(linking)
                })
            },
        )
    }

    /// The request must be one for a tree, with at least one point.
    pub fn components(
        &self,
        request: &Request<T>,
        geometry: Geometry,
        min_size: usize,
        run: &Run,
    ) -> Result<Timed<Components>> {
        let progress = &run.progress;
        run.dispatch(
            self.core_seconds(request, request.task(), run)?,
            |timings| {
                let tree = self.cpu_tree(request.points, geometry, progress, timings)?;
                let count = request.points.len();
                timings.measure(Phase::Query, || {
                    let limit = request.limit();
                    let roots = tree::cpu::components(&tree, count, geometry, limit, progress)?;
                    Ok(Components::of_groups(roots, min_size))
                })
            },
            |gpu, timings| {
                let (builder, tree) = self.cuda_tree(gpu, request.points, geometry, timings)?;
                let limit = request.limit().into();
                tree::cuda::components(&builder, &tree, limit, min_size, progress, timings)
            },
        )
    }

    pub fn farthest(
        &self,
        request: &Request<T>,
        quotas: &[Quota],
        run: &Run,
    ) -> Result<Timed<Vec<u32>>> {
        let progress = &run.progress;
        let metric = request.metric;
        let task = Task::sample(quotas, request.points.len());
        run.dispatch(
            self.core_seconds(request, task, run)?,
            |timings| {
                let Some(geometry) = self.tree_for(request, task, timings)? else {
                    let table = &self.cpu_tables[metric as usize];
                    return brute_force::cpu::farthest(table, request, quotas, progress, timings);
                };
                let tree = self.cpu_tree(request.points, geometry, progress, timings)?;
                Ok(timings.measure(Phase::Query, || {
                    tree::cpu::farthest(&tree, quotas, geometry, progress)
                })?)
            },
            |gpu, timings| {
                let points = request.points;
                if let Some(splits) = points.splits().filter(|_| points.len() > 0)
                    && let Some(sampler) = Sampler::if_fitting::<T>(&splits, points.dim, metric)
                    && request.method == Method::Fastest
                {
                    return sampler.sample_uploaded(
                        gpu,
                        points.values,
                        &splits,
                        quotas,
                        progress,
                        timings,
                    );
                }
                let Some(geometry) = self.tree_for(request, task, timings)? else {
                    let cache = &self.cuda_tables[metric as usize];
                    let table = brute_force::cuda::Table::cached(gpu, cache, request, timings)?;
                    return table.farthest(gpu, quotas, progress, timings);
                };
                let cache = &self.trees(geometry.is_angular).cuda;
                tree::cuda::farthest(gpu, cache, request, geometry, quotas, progress, timings)
            },
        )
    }

    fn trees(&self, is_angular: bool) -> &Trees<T> {
        &self.trees[usize::from(is_angular)]
    }

    fn choose(&self, request: &Request<T>, task: Task, backend: Backend) -> Result<Choice> {
        let trees = self.trees(request.metric.normalises_rows());
        let points = request.points;
        let workload = Workload {
            task,
            metric: request.metric,
            points: points.len(),
            batch_count: points.batch_count,
            dim: points.dim,
            value_bytes: size_of::<T>(),
            has_tree: match backend {
                Backend::Cpu => trees.cpu.get().is_some(),
                Backend::Cuda => trees.cuda.get().is_some(),
            },
        };
        workload.choose(backend, request.method, |geometry| {
            let sample = (trees.sample).get_or_make(|| Ok(Sample::of(points, geometry)))?;
            match (task, request.queries()) {
                (Task::Search { .. }, Some(queries)) => {
                    Ok(sample.difficulty(&Sample::of(queries, geometry)))
                }
                _ => Ok(*(trees.difficulty).get_or_make(|| Ok(sample.difficulty(&sample)))?),
            }
        })
    }

    /// The time on one core, if that decides the device.
    fn core_seconds(&self, request: &Request<T>, task: Task, run: &Run) -> Result<f64> {
        if run.device != Device::Auto {
            return Ok(0.0);
        }
        let choice = self.choose(request, task, Backend::Cpu)?;
        // An index that is asked again will be asked often, and that repays an upload.
        let metric = request.metric as usize;
        let is_first_scan = choice.tree.is_none()
            && self.cpu_tables[metric].get().is_none()
            && self.cuda_tables[metric].get().is_none();
        let upload = size_of_val(request.points.values) as f64 / UPLOAD_BYTES_A_SECOND;
        let ends_before_upload = choice.seconds / (rayon::current_num_threads() as f64) < upload;
        Ok(if is_first_scan && ends_before_upload {
            0.0
        } else {
            choice.seconds
        })
    }

    /// `None` for brute force, on the device that `timings` are for.
    fn tree_for(
        &self,
        request: &Request<T>,
        task: Task,
        timings: &mut Timings,
    ) -> Result<Option<Geometry>> {
        let backend = timings.backend;
        let choice = timings.measure(Phase::Build, || self.choose(request, task, backend))?;
        Ok(choice.tree)
    }

    /// `points` must be those that these caches are for.
    pub fn cpu_tree(
        &self,
        points: Cloud<T>,
        geometry: Geometry,
        progress: &Progress,
        timings: &mut Timings,
    ) -> Result<Arc<tree::cpu::Tree<T>>> {
        let cache = &self.trees(geometry.is_angular).cpu;
        tree::cpu::Tree::cached(cache, points, geometry, progress, timings)
    }

    /// As [`Self::cpu_tree`], on the GPU.
    pub fn cuda_tree(
        &self,
        gpu: &'static Gpu,
        points: Cloud<T>,
        geometry: Geometry,
        timings: &mut Timings,
    ) -> Result<tree::cuda::Built<T>> {
        let cache = &self.trees(geometry.is_angular).cuda;
        tree::cuda::built(gpu, cache, points, geometry, timings)
    }

    fn on_cpu(
        &self,
        request: &Request<T>,
        progress: &Progress,
        timings: &mut Timings,
    ) -> Result<Within> {
        let Some(geometry) = self.tree_for(request, request.task(), timings)? else {
            let table = &self.cpu_tables[request.metric as usize];
            return brute_force::cpu::find(table, request, progress, timings);
        };
        let tree = self.cpu_tree(request.points, geometry, progress, timings)?;
        let unkept = Cached::default();
        let group =
            |queries| tree::cpu::Tree::cached(&unkept, queries, geometry, progress, timings);
        let grouped = request.queries().map(group).transpose()?;
        let queries = grouped.as_ref().unwrap_or(&tree);
        timings.measure(Phase::Query, || {
            tree::cpu::find(&tree, queries, request, geometry, progress)
        })
    }

    pub fn on_cuda<R>(
        &self,
        gpu: &'static Gpu,
        request: &Request<T>,
        progress: &Progress,
        timings: &mut Timings,
        finish: impl FnOnce(&mut GpuSearch<T>) -> Result<R>,
    ) -> Result<R> {
        let geometry = self.tree_for(request, request.task(), timings)?;
        let prepare: &Prepare<T> = &|slice, timings| {
            Ok(if let Some(geometry) = geometry {
                let cache = &self.trees(geometry.is_angular).cuda;
                Box::new(tree::cuda::searcher(
                    gpu, cache, request, geometry, slice, progress, timings,
                )?)
            } else {
                let table = &self.cuda_tables[request.metric as usize];
                Box::new(brute_force::cuda::BruteForceSearcher::new(
                    gpu, table, request, slice, progress, timings,
                )?)
            })
        };
        finish(&mut GpuSearch {
            gpu,
            prepare,
            request,
            progress,
            timings,
        })
    }
}
