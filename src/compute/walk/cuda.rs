//! Walks on CUDA; see `kernels/walk/walk.cu`.

use std::marker::PhantomData;
use std::ops::Range;

use super::bias::Bias;
use super::device_graph::{DeviceGraph, bipartite_program};
use super::draws::mix;
use super::masses::LEAST_BLOCK;
use super::scan::NEAR_TARGETS;
use super::step::{ATTEMPT_DRAWS, QUICK_ATTEMPTS, SERIAL_ATTEMPTS, SHORT_ROW};
use super::{Plan, blank_walks};
use crate::compute::cuda::abi::{self, Arg, Pause, PendingStep};
use crate::compute::cuda::{Buffer, Gpu, Grid, Module, Program, WARP};
use crate::compute::{Phase, Result, Timings};
use crate::data::{Progress, Walks};

const THREADS: usize = 128;
/// Nodes in one slice: 1 GB.
const SLICE_NODES: usize = 1 << 28;
/// A walk with no bias and up to so many steps is sure to be quick, and need not watch the clock.
const SHORT_WALK: usize = 4096;

fn program([biased, weighted, simple, edges, tensors, pauses]: [bool; 6]) -> Program {
    let program = Program::new("walk/walk.cu")
        .define("THREADS", THREADS)
        .define("LEAST_BLOCK", LEAST_BLOCK)
        .define("NEAR_TARGETS", NEAR_TARGETS)
        .define("QUICK_ATTEMPTS", QUICK_ATTEMPTS)
        .define("SERIAL_ATTEMPTS", SERIAL_ATTEMPTS)
        .define("ATTEMPT_DRAWS", ATTEMPT_DRAWS);
    let program = program
        .define("SHORT_ROW", SHORT_ROW)
        .define("BIASED", biased)
        .define("WEIGHTED", weighted);
    program
        .define("SIMPLE", simple)
        .define("EDGES", edges)
        .define("TENSORS", tensors)
        .define("PAUSES", pauses)
}

pub fn all_programs() -> impl Iterator<Item = Program> {
    let forms = (0..64).map(|bits: u32| [0, 1, 2, 3, 4, 5].map(|bit| bits >> bit & 1 == 1));
    let occurs = |&[biased, weighted, simple, _, tensors, pauses]: &[bool; 6]| {
        !(weighted && (simple || tensors)) && (pauses || !biased)
    };
    forms
        .filter(occurs)
        .map(program)
        .chain([bipartite_program()])
}

fn may_pause(plan: &Plan, bias: Option<&Bias>) -> bool {
    bias.is_some() || plan.length > SHORT_WALK
}

/// One plan, ready to make any range of its walks, with entries of `u32` or of `i64`.
pub struct Launcher<'a, E = u32> {
    gpu: &'a Gpu,
    graph: &'a DeviceGraph,
    plan: &'a Plan,
    bias: Option<Bias>,
    kernels: Module,
    starts: Buffer<u32>,
    entry: PhantomData<E>,
}

impl<'a, E> Launcher<'a, E> {
    /// With nodes on the GPU in place of the plan's own starts.
    pub fn starting_at(
        gpu: &'a Gpu,
        graph: &'a DeviceGraph,
        plan: &'a Plan,
        starts: Buffer<u32>,
        timings: &mut Timings,
    ) -> Result<Self> {
        let bias = Bias::new(plan.p, plan.q, || graph.is_bipartite(gpu, timings))?;
        let form = [
            bias.is_some(),
            graph.is_weighted(),
            graph.is_simple(),
            plan.with_edges,
            size_of::<E>() == 8,
            may_pause(plan, bias.as_ref()),
        ];
        let kernels = gpu.module(program(form), timings)?;
        if bias.is_some() {
            graph.prepare_sets(gpu, &kernels, timings)?;
        }
        Ok(Self {
            gpu,
            graph,
            plan,
            bias,
            kernels,
            starts,
            entry: PhantomData,
        })
    }

    /// `numbers` renames the arcs that 64-bit walks record.
    ///
    /// # Safety
    /// `nodes` must have a row for each walk, as must `edges` if the plan records them, and
    /// `numbers` an entry for each arc.
    pub unsafe fn write(
        &self,
        range: Range<u64>,
        nodes: &Buffer<E>,
        edges: Option<&Buffer<E>>,
        numbers: Option<&Buffer<u32>>,
        progress: &Progress,
    ) -> Result<()> {
        let Self {
            gpu,
            graph,
            plan,
            kernels,
            starts,
            ..
        } = self;
        let count = (range.end - range.start) as usize;
        let may_pause = may_pause(plan, self.bias.as_ref());
        let bias = self.bias.unwrap_or(bytemuck::Zeroable::zeroed());
        let walks = abi::Walks {
            starts: starts.arg(),
            start_count: starts.len().arg(),
            seed_key: mix(plan.seed),
            first: range.start,
            count: count.arg(),
            length: plan.length.arg(),
            nodes: nodes.arg(),
            edges: edges.arg(),
            arc_numbers: numbers.arg(),
        };
        let pauses = may_pause
            .then(|| gpu.allocate::<Pause>(count))
            .transpose()?;
        let paused = may_pause.then(|| gpu.filled::<u32>(1, 0)).transpose()?;
        self.by_threads(count, progress, |grid, timebox| {
            // SAFETY: the starts are nodes, the form matches the graph's tables, each walk has room
            // for its one pause, and the caller vouches for the rest.
            unsafe { kernels.walk(grid, timebox, graph, bias, walks, &pauses, &paused) }
        })?;

        let paused = paused.map_or(Ok(0), |paused| gpu.read(&paused, 0))? as usize;
        if paused == 0 {
            return Ok(());
        }
        let pending_steps = gpu.filled::<PendingStep>(paused, 0)?;
        loop {
            let unfinished = gpu.filled::<u32>(1, 0)?;
            self.by_threads(paused, progress, |grid, timebox| {
                // SAFETY: as above, and each pause has a choice.
                unsafe {
                    kernels.resume_walks(
                        grid,
                        timebox,
                        graph,
                        bias,
                        walks,
                        &pauses,
                        &pending_steps,
                        paused,
                        &unfinished,
                    )
                }
            })?;
            if gpu.read(&unfinished, 0)? == 0 {
                return Ok(());
            }
        }
    }

    fn by_threads(
        &self,
        walks: usize,
        progress: &Progress,
        launch: impl FnMut(Grid, abi::Timebox) -> Result<()>,
    ) -> Result<()> {
        self.gpu.in_timeboxes(
            walks.div_ceil(WARP),
            Grid::new(walks.div_ceil(THREADS), THREADS),
            progress,
            launch,
        )
    }
}

impl<'a> Launcher<'a> {
    pub fn new(
        gpu: &'a Gpu,
        graph: &'a DeviceGraph,
        plan: &'a Plan,
        timings: &mut Timings,
    ) -> Result<Self> {
        let starts = gpu.measure(timings, Phase::Upload, || gpu.upload(&plan.starts))?;
        Self::starting_at(gpu, graph, plan, starts, timings)
    }

    /// The walks' nodes, and their arcs if the plan records them.
    pub fn launch(
        &self,
        range: Range<u64>,
        progress: &Progress,
    ) -> Result<(Buffer<u32>, Option<Buffer<u32>>)> {
        let count = (range.end - range.start) as usize;
        let length = self.plan.length;
        let nodes = self.gpu.allocate(count * (length + 1))?;
        let edges = self
            .plan
            .with_edges
            .then(|| self.gpu.allocate(count * length))
            .transpose()?;
        // SAFETY: both have `count` rows.
        unsafe { self.write(range, &nodes, edges.as_ref(), None, progress) }?;
        Ok((nodes, edges))
    }

    fn slices(&self, range: Range<u64>) -> Result<impl Iterator<Item = Range<u64>>> {
        let nodes = ((range.end - range.start) as usize).saturating_mul(self.plan.length + 1);
        // A node and its arc.
        Ok(self.plan.slices(
            range,
            self.gpu
                .fitting(nodes.min(SLICE_NODES), 2 * size_of::<u32>())?,
        ))
    }

    pub fn walks(
        &self,
        range: Range<u64>,
        progress: &Progress,
        timings: &mut Timings,
    ) -> Result<Walks> {
        let gpu = self.gpu;
        let length = self.plan.length;
        let mut walks = blank_walks(self.plan, &range);
        progress.begin("Walking", walks.count() as u64);
        for slice in self.slices(range.clone())? {
            let first = (slice.start - range.start) as usize;
            let (nodes, edges) = gpu.measure(timings, Phase::Query, || {
                self.launch(slice.clone(), progress)
            })?;
            gpu.measure(timings, Phase::Download, || {
                gpu.download_into(
                    &nodes,
                    0,
                    &mut walks.nodes[first * (length + 1)..][..nodes.len()],
                )?;
                let Some((edges, all_edges)) = edges.as_ref().zip(walks.edges.as_mut()) else {
                    return Ok(());
                };
                gpu.download_into(edges, 0, &mut all_edges[first * length..][..edges.len()])
            })?;
            progress.advance(slice.end - slice.start)?;
        }
        Ok(walks)
    }

    /// How often all of the plan's walks take each arc. The plan must record edges.
    pub fn arc_visits(&self, progress: &Progress, timings: &mut Timings) -> Result<Vec<u64>> {
        let gpu = self.gpu;
        let visits = self.gpu.filled::<u64>(self.graph.arc_count(), 0)?;
        for slice in self.slices(0..self.plan.count())? {
            gpu.measure(timings, Phase::Query, || {
                let Some(arcs) = self.launch(slice.clone(), progress)?.1 else {
                    return Ok(());
                };
                // SAFETY: each step is an arc of the graph, or none.
                unsafe {
                    self.kernels.count_visits(
                        Grid::covering(arcs.len()),
                        &arcs,
                        arcs.len(),
                        &visits,
                    )
                }
            })?;
            progress.advance(slice.end - slice.start)?;
        }
        gpu.measure(timings, Phase::Download, || gpu.download(&visits))
    }
}
