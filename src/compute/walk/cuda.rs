//! Walks on CUDA; see `kernels/walk/walk.cu`.

use std::marker::PhantomData;
use std::ops::Range;

use super::step::{Bias, SPARE_ATTEMPTS, mix};
use super::tables::{Alias, Tables};
use super::{Plan, blank_walks};
use crate::compute::cuda::abi::{self, Arg, Pause, PendingStep};
use crate::compute::cuda::{Buffer, Gpu, Grid, Module, Program, WARP};
use crate::compute::host::Cached;
use crate::compute::{Phase, Result, Timings};
use crate::data::{Graph, Progress, Walks};

const THREADS: usize = 128;
/// Nodes in one slice: 1 GB.
const SLICE_NODES: usize = 1 << 28;
/// A walk with no bias and up to so many steps is sure to be quick, and need not watch the clock.
const SHORT_WALK: usize = 4096;
/// A binary search of a row up to this long stays within a few cache lines. Longer rows may get a
/// hash set.
pub const SHORT_ROW: usize = 32;

pub struct DeviceGraph {
    offsets: Buffer<u32>,
    targets: Buffer<u32>,
    aliases: Option<Buffer<Alias>>,
    shares: Option<Buffer<f64>>,
    heaviest: Option<Buffer<f64>>,
    wants_sets: bool,
    /// Two slots for each arc, made for the first biased walk.
    sets: Cached<Buffer<u32>>,
}

impl DeviceGraph {
    pub fn upload(gpu: &Gpu, graph: &Graph, tables: &Tables) -> Result<Self> {
        let weighting = tables.weighting.as_ref();
        Ok(Self {
            offsets: gpu.upload(graph.offsets())?,
            targets: gpu.upload(graph.targets())?,
            aliases: weighting
                .map(|weighting| gpu.upload(&weighting.aliases))
                .transpose()?,
            shares: weighting
                .map(|weighting| gpu.upload(&weighting.shares))
                .transpose()?,
            heaviest: tables
                .heaviest
                .as_ref()
                .map(|heaviest| gpu.upload(heaviest))
                .transpose()?,
            wants_sets: graph
                .offsets()
                .windows(2)
                .any(|ends| (ends[1] - ends[0]) as usize > SHORT_ROW),
            sets: Cached::default(),
        })
    }

    /// Biased walks need `heaviest` if arcs may repeat.
    pub fn unweighted(
        offsets: Buffer<u32>,
        targets: Buffer<u32>,
        heaviest: Option<Buffer<f64>>,
        wants_sets: bool,
    ) -> Self {
        Self {
            offsets,
            targets,
            aliases: None,
            shares: None,
            heaviest,
            wants_sets,
            sets: Cached::default(),
        }
    }

    fn make_sets(&self, gpu: &Gpu, kernels: &Module) -> Result<Buffer<u32>> {
        let sets = gpu.filled(2 * self.targets.len(), 0xff)?;
        let nodes = self.offsets.len() - 1;
        // SAFETY: every arc has two slots.
        unsafe { kernels.fill_sets(Grid::covering(nodes * WARP), self, nodes, &sets) }?;
        Ok(sets)
    }
}

impl Arg<abi::Graph> for DeviceGraph {
    fn arg(&self) -> abi::Graph {
        abi::Graph {
            offsets: self.offsets.arg(),
            targets: self.targets.arg(),
            aliases: self.aliases.arg(),
            shares: self.shares.arg(),
            heaviest: self.heaviest.arg(),
            sets: self.sets.get().as_deref().arg(),
        }
    }
}

fn program([biased, weighted, simple, edges, tensors, pauses]: [bool; 6]) -> Program {
    let program = Program::new("walk/walk.cu")
        .define("THREADS", THREADS)
        .define("SPARE_ATTEMPTS", SPARE_ATTEMPTS);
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
    forms.filter(occurs).map(program)
}

fn may_pause(plan: &Plan) -> bool {
    Bias::new(plan.p, plan.q).is_some() || plan.length > SHORT_WALK
}

/// One plan, ready to make any range of its walks, with entries of `u32` or of `i64`.
pub struct Launcher<'a, E = u32> {
    gpu: &'a Gpu,
    graph: &'a DeviceGraph,
    plan: &'a Plan,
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
        let is_biased = Bias::new(plan.p, plan.q).is_some();
        let form = [
            is_biased,
            graph.aliases.is_some(),
            graph.heaviest.is_none(),
            plan.with_edges,
            size_of::<E>() == 8,
            may_pause(plan),
        ];
        let kernels = gpu.module(program(form), timings)?;
        if is_biased && graph.wants_sets {
            graph.sets.get_or_make(|| {
                gpu.measure(timings, Phase::Build, || graph.make_sets(gpu, &kernels))
            })?;
        }
        Ok(Self {
            gpu,
            graph,
            plan,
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
        let bias = Bias::new(plan.p, plan.q).unwrap_or(bytemuck::Zeroable::zeroed());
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
        let pauses = may_pause(plan)
            .then(|| gpu.allocate::<Pause>(count))
            .transpose()?;
        let paused = may_pause(plan)
            .then(|| gpu.filled::<u32>(1, 0))
            .transpose()?;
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
        let visits = self.gpu.filled::<u64>(self.graph.targets.len(), 0)?;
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
