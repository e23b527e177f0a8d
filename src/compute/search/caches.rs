//! Sends a checked request to a device and a method, and keeps the trees and tables that they
//! build.

use super::gpu::{GpuSearch, Prepare};
use super::request::Request;
use super::{Metric, Quota, brute_force, link, tree};
use crate::compute::cuda::Gpu;
use crate::compute::host::Cached;
use crate::compute::{Phase, Result, Run, Timed, Timings};
use crate::data::{Graph, Progress, Within};

/// What each device has built for one set of points, in one precision.
#[derive(Default)]
pub struct Caches<T> {
    cpu: Cached<tree::cpu::Tree<T>>,
    cuda: Cached<tree::cuda::Tree<T>>,
    /// By metric.
    cpu_tables: [Cached<brute_force::cpu::Table<T>>; Metric::ALL.len()],
    cuda_tables: [Cached<brute_force::cuda::Table<T>>; Metric::ALL.len()],
}

impl<T: tree::cpu::Ranked> Caches<T> {
    /// `of_queries` are the queries' caches, if they are an index's points.
    pub fn find(
        &self,
        request: &Request<T>,
        of_queries: Option<&Self>,
        run: &Run,
    ) -> Result<Timed<Within>> {
        run.dispatch(
            request.core_seconds(self.cpu.get().is_some()),
            |timings| self.on_cpu(request, of_queries, &run.progress, timings),
            |gpu, timings| {
                self.on_cuda(gpu, request, &run.progress, timings, |search| search.find())
            },
        )
    }

    pub fn graph(&self, request: &Request<T>, mutual: bool, run: &Run) -> Result<Timed<Graph>> {
        let progress = &run.progress;
        run.dispatch(
            request.core_seconds(self.cpu.get().is_some()),
            |timings| {
                let lists = self.on_cpu(request, None, progress, timings)?.neighbours;
                timings.measure(Phase::Query, || link::cpu::link(&lists, mutual, progress))
            },
            |gpu, timings| {
                self.on_cuda(gpu, request, progress, timings, |search| {
                    search.graph(mutual)
                })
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
        let count = request.points.len();
        let most = quotas
            .iter()
            .map(|quota| quota.count.min(count))
            .max()
            .unwrap_or(0);
        if let Some(norm) = request.tree_norm() {
            let sampling_seconds = 300e-9 * count.min(most * 100) as f64;
            return run.dispatch(
                request.core_seconds(self.cpu.get().is_some()) + sampling_seconds,
                |timings| tree::cpu::farthest(&self.cpu, request, norm, quotas, progress, timings),
                |gpu, timings| {
                    tree::cuda::farthest(gpu, &self.cuda, request, norm, quotas, progress, timings)
                },
            );
        }
        let on_cpu = &self.cpu_tables[request.metric as usize];
        let on_cuda = &self.cuda_tables[request.metric as usize];
        run.dispatch(
            200e-12 * most as f64 * request.points.values.len() as f64,
            |timings| brute_force::cpu::farthest(on_cpu, request, quotas, progress, timings),
            |gpu, timings| {
                let table = brute_force::cuda::Table::cached(gpu, on_cuda, request, timings)?;
                table.farthest(gpu, quotas, progress, timings)
            },
        )
    }

    fn on_cpu(
        &self,
        request: &Request<T>,
        of_queries: Option<&Self>,
        progress: &Progress,
        timings: &mut Timings,
    ) -> Result<Within> {
        if let Some(norm) = request.tree_norm() {
            return tree::cpu::find(
                &self.cpu,
                of_queries.map(|caches| &caches.cpu),
                request,
                norm,
                progress,
                timings,
            );
        }
        brute_force::cpu::find(
            &self.cpu_tables[request.metric as usize],
            request,
            progress,
            timings,
        )
    }

    fn on_cuda<R>(
        &self,
        gpu: &'static Gpu,
        request: &Request<T>,
        progress: &Progress,
        timings: &mut Timings,
        finish: impl FnOnce(&mut GpuSearch<T>) -> Result<R>,
    ) -> Result<R> {
        let prepare: &Prepare<T> = &|slice, timings| {
            Ok(if let Some(norm) = request.tree_norm() {
                Box::new(tree::cuda::searcher(
                    gpu, &self.cuda, request, norm, slice, progress, timings,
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
