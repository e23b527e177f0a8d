//! Neighbours in small batches; see `kernels/search/small/scan.cu`.

use std::iter::repeat_n;

use bytemuck::Zeroable;

use super::cost::Work;
use super::packed::{Form, Packed};
use super::{Batched, sizes};
use crate::compute::cuda::abi::{Arg, BatchStart, Scanned};
use crate::compute::cuda::{Buffer, Gpu, Grid, Program, WARP};
use crate::compute::search::lists::{Columns, Lists, Shape};
use crate::compute::search::{Metric, Neighbourhood};
use crate::compute::{Result, Timings};
use crate::data::{Float, Progress};

/// Lists lie in registers.
pub const LONGEST_LIST: usize = 4 * WARP;
/// Every warp reads its whole batch, which is quick only while the caches hold that.
const LARGEST_BATCH: usize = 1 << 14;
/// The most queries that share a warp, and so each point that it reads.
const QUERIES: usize = 4;
const BLOCK_WARPS: usize = 4;
/// Queries share a warp only once each multiprocessor has this many.
const ENOUGH_WARPS: usize = 16;
/// Tasks in the shortest launch.
const SLICE_TASKS: usize = 1024;
/// Instructions that the slowest multiprocessor runs in a small part of a second.
const FIRST_INSTRUCTIONS: usize = 1 << 27;

pub fn program(form: Form, longest: usize) -> Program {
    form.program("search/small/scan.cu")
        .define("DIM", if form.is_in_order() { form.dim } else { 0 })
        .define("QUERIES", QUERIES)
        .define("MAX_WARPS", BLOCK_WARPS)
        .define("SLOTS", longest.div_ceil(WARP).next_power_of_two())
}

/// There is at least one point and one query, in as many batches.
pub struct ScanRequest<'a, T> {
    pub points: Batched<'a, T>,
    /// `None` for the points themselves.
    pub queries: Option<Batched<'a, T>>,
    pub dim: usize,
    pub lists_self: bool,
    pub metric: Metric,
    pub neighbourhood: Neighbourhood,
}

impl<T> ScanRequest<'_, T> {
    fn query_splits(&self) -> &[u32] {
        self.queries.as_ref().unwrap_or(&self.points).splits
    }

    /// Each batch's numbers of queries and of points.
    fn sizes(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        sizes(self.query_splits()).zip(sizes(self.points.splits))
    }

    fn work(&self) -> Work {
        let asked = self.sizes().filter(|&(queries, _)| queries > 0);
        let largest = asked.map(|(_, points)| points).fold(1, usize::max);
        let longest = match self.neighbourhood {
            Neighbourhood::Knn(k) => k,
            Neighbourhood::Radius { cap, .. } => cap.map_or(largest, |cap| cap.min(largest)),
        };
        Work {
            form: Form::of::<T>(self.metric, self.dim),
            longest,
            is_radius: matches!(self.neighbourhood, Neighbourhood::Radius { .. }),
            points: self.points.values.len() / self.dim,
            queries: sizes(self.query_splits()).sum(),
            pairs: self.sizes().map(|(queries, points)| queries * points).sum(),
            largest,
        }
    }

    /// The packed rows, and a radius's lists, which are found at their longest.
    fn scratch_bytes(&self, work: &Work) -> usize {
        let rows = work.points + self.queries.as_ref().map_or(0, |_| work.queries);
        let entries = usize::from(work.is_radius) * work.queries * work.longest;
        rows * work.form.padded_dim() * size_of::<T>()
            + entries * (size_of::<u32>() + size_of::<T>())
    }

    /// Where each batch starts, and where the last one ends.
    fn starts(&self, width: usize) -> Vec<BatchStart> {
        let mut starts = vec![BatchStart::zeroed(); self.points.splits.len()];
        for (batch, (queries, points)) in self.sizes().enumerate() {
            let start = starts[batch];
            starts[batch + 1] = BatchStart {
                task: start.task + queries.div_ceil(width) as u32,
                query: start.query + queries as u32,
                point: start.point + points as u32,
            };
        }
        starts
    }
}

pub struct Scanner<T> {
    gpu: &'static Gpu,
    work: Work,
    points: Packed<T>,
    queries: Option<Packed<T>>,
    /// `None` if the batches are alike.
    starts: Option<Buffer<BatchStart>>,
    scanned: Scanned,
    tasks: usize,
    limit: f64,
    /// Whether every value is finite and of a safe size.
    pub is_ordinary: bool,
}

impl<T: Float> Scanner<T> {
    /// `None` if a tree or a filter would be quicker, or if memory is short.
    pub fn if_quicker(gpu: &'static Gpu, request: ScanRequest<T>) -> Result<Option<Self>> {
        let work = request.work();
        let width = (work.queries / (ENOUGH_WARPS * gpu.multiprocessors)).clamp(1, QUERIES);
        if work.longest > LONGEST_LIST
            || work.largest > LARGEST_BATCH
            || !work.is_quicker_by_scan(gpu, width)
        {
            return Ok(None);
        }
        let bytes = request.scratch_bytes(&work);
        if gpu.fitting(bytes, 1)? < bytes {
            return Ok(None);
        }

        let starts = request.starts(width);
        let batches = starts.len() - 1;
        let are_alike = request
            .sizes()
            .zip(request.sizes().skip(1))
            .all(|(a, b)| a == b);
        let scanned = Scanned {
            step: starts[1],
            batches: batches.arg(),
            width: width.arg(),
            skips_self: (!request.lists_self).arg(),
            ..Zeroable::zeroed()
        };
        let tasks = starts[batches].task as usize;
        let starts = (!are_alike).then(|| gpu.upload(&starts)).transpose()?;
        let queries = request.queries.map(|queries| queries.values);
        let (points, queries, is_ordinary) =
            Packed::new(gpu, work.form, request.points.values, queries)?;
        Ok(Some(Self {
            gpu,
            work,
            points,
            queries,
            starts,
            scanned,
            tasks,
            limit: request.neighbourhood.limit::<T>(request.metric).into(),
            is_ordinary,
        }))
    }

    /// The length that holds any of the lists.
    pub fn longest(&self) -> usize {
        self.work.longest
    }

    /// Finds each query's nearest points, which must be at a safe scale. Each column has
    /// `shape.total` entries.
    pub fn write(&self, shape: Shape, columns: Columns<T>) -> Result<()> {
        assert_eq!(shape.longest, self.longest());
        let gpu = self.gpu;
        let kernels = gpu.module(
            program(self.work.form, shape.longest),
            &mut Timings::discarded(),
        )?;
        let lists = Lists {
            shape,
            columns,
            limit: self.limit,
        };
        let scanned = Scanned {
            starts: self.starts.arg(),
            ..self.scanned
        };
        let queries = self.queries.as_ref().unwrap_or(&self.points);
        let task_work = QUERIES * self.work.instructions(gpu, self.work.largest) as usize;
        gpu.in_timed_slices(
            repeat_n(SLICE_TASKS * task_work, self.tasks.div_ceil(SLICE_TASKS)),
            FIRST_INSTRUCTIONS * gpu.multiprocessors,
            usize::MAX,
            &Progress::default(),
            |slices| {
                let tasks = slices.start * SLICE_TASKS..self.tasks.min(slices.end * SLICE_TASKS);
                let grid = Grid::new(tasks.len().div_ceil(BLOCK_WARPS), BLOCK_WARPS * WARP);
                // SAFETY: the batches cover the packed rows, every query has a list, and the
                // program has slots for the longest.
                unsafe {
                    kernels.scan_batches(
                        grid,
                        queries,
                        &self.points,
                        scanned,
                        &lists,
                        tasks.start,
                        tasks.end,
                    )
                }
            },
        )
    }
}
