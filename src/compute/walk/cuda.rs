//! Walks on CUDA; see `kernels/walk.cu`.

use std::marker::PhantomData;
use std::ops::Range;

use super::step::{Bias, SPARE_ATTEMPTS, mix};
use super::tables::{Alias, Tables};
use super::{Plan, blank_walks};
use crate::compute::cuda::{Arg, Buffer, Gpu, Grid, Module, Program, WARP};
use crate::compute::host::Cached;
use crate::compute::{Phase, Result, Timings};
use crate::data::{Graph, Progress, Walks};

const THREADS: usize = 128;
/// Nodes in one launch: 1 GB, which bounds both the memory and the wait for a cancel.
const SLICE_NODES: usize = 1 << 28;
/// A binary search of a row up to this long stays within a few cache lines. Longer rows may get a hash set.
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
            aliases: weighting.map(|weighting| gpu.upload(&weighting.aliases)).transpose()?,
            shares: weighting.map(|weighting| gpu.upload(&weighting.shares)).transpose()?,
            heaviest: tables.heaviest.as_ref().map(|heaviest| gpu.upload(heaviest)).transpose()?,
            wants_sets: graph.offsets().windows(2).any(|ends| (ends[1] - ends[0]) as usize > SHORT_ROW),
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
        Self { offsets, targets, aliases: None, shares: None, heaviest, wants_sets, sets: Cached::default() }
    }

    fn make_sets(&self, gpu: &Gpu, kernels: &Module) -> Result<Buffer<u32>> {
        let (sets, nodes) = (gpu.filled(2 * self.targets.len(), 0xff)?, self.offsets.len() - 1);
        // SAFETY: every arc has two slots.
        unsafe { kernels.launch("fill_sets", Grid::covering(nodes * WARP), &[self, &nodes, &sets]) }?;
        Ok(sets)
    }
}

impl Arg for DeviceGraph {
    fn push(&self, words: &mut Vec<u64>) {
        let sets = self.sets.get();
        [&self.offsets as &dyn Arg, &self.targets, &self.aliases, &self.shares, &self.heaviest, &sets.as_deref()]
            .push(words);
    }
}

impl Arg for Bias {
    fn push(&self, words: &mut Vec<u64>) {
        words.extend(bytemuck::cast_slice(bytemuck::bytes_of(self)));
    }
}

fn program([biased, weighted, simple, edges, wide]: [bool; 5]) -> Program {
    let program = Program::new("walk.cu").define("THREADS", THREADS).define("SPARE_ATTEMPTS", SPARE_ATTEMPTS);
    let program = program.define("SHORT_ROW", SHORT_ROW).define("BIASED", biased).define("WEIGHTED", weighted);
    program.define("SIMPLE", simple).define("EDGES", edges).define("WIDE", wide)
}

pub fn all_programs() -> impl Iterator<Item = Program> {
    let forms = (0..32).map(|bits: u32| [0, 1, 2, 3, 4].map(|bit| bits >> bit & 1 == 1));
    forms.filter(|&[_, weighted, simple, _, wide]| !(weighted && (simple || wide))).map(program)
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
    /// With nodes on the card in place of the plan's own starts.
    pub fn starting_at(
        gpu: &'a Gpu,
        graph: &'a DeviceGraph,
        plan: &'a Plan,
        starts: Buffer<u32>,
        timings: &mut Timings,
    ) -> Result<Self> {
        let is_biased = Bias::new(plan.p, plan.q).is_some();
        let form = [is_biased, graph.aliases.is_some(), graph.heaviest.is_none(), plan.with_edges, size_of::<E>() == 8];
        let kernels = gpu.module(program(form), timings)?;
        if is_biased && graph.wants_sets {
            graph.sets.get_or_make(|| gpu.measure(timings, Phase::Build, || graph.make_sets(gpu, &kernels)))?;
        }
        Ok(Self { gpu, graph, plan, kernels, starts, entry: PhantomData })
    }

    /// `numbers` renames the arcs that 64-bit walks record.
    ///
    /// # Safety
    /// `nodes` must have a row for each walk, as must `edges` if the plan records them, and `numbers` an entry for
    /// each arc.
    pub unsafe fn write(
        &self,
        range: Range<u64>,
        nodes: &Buffer<E>,
        edges: Option<&Buffer<E>>,
        numbers: Option<&Buffer<u32>>,
    ) -> Result<()> {
        let Self { graph, plan, starts, .. } = self;
        let (count, key) = ((range.end - range.start) as usize, mix(plan.seed));
        let bias = Bias::new(plan.p, plan.q).unwrap_or(bytemuck::Zeroable::zeroed());
        let args: [&dyn Arg; 11] =
            [graph, &bias, starts, &starts.len(), &key, &range.start, &count, &plan.length, nodes, &edges, &numbers];
        // SAFETY: the starts are nodes, the form matches the graph's tables, and the caller vouches for the rest.
        unsafe { self.kernels.launch("walk", Grid::new(count.div_ceil(THREADS), THREADS), &args) }
    }
}

impl<'a> Launcher<'a> {
    pub fn new(gpu: &'a Gpu, graph: &'a DeviceGraph, plan: &'a Plan, timings: &mut Timings) -> Result<Self> {
        let starts = gpu.measure(timings, Phase::Upload, || gpu.upload(&plan.starts))?;
        Self::starting_at(gpu, graph, plan, starts, timings)
    }

    /// The walks' nodes, and their arcs if the plan records them.
    pub fn launch(&self, range: Range<u64>) -> Result<(Buffer<u32>, Option<Buffer<u32>>)> {
        let (count, length) = ((range.end - range.start) as usize, self.plan.length);
        let nodes = self.gpu.allocate(count * (length + 1))?;
        let edges = self.plan.with_edges.then(|| self.gpu.allocate(count * length)).transpose()?;
        // SAFETY: both have `count` rows.
        unsafe { self.write(range, &nodes, edges.as_ref(), None) }?;
        Ok((nodes, edges))
    }

    fn slices(&self, range: Range<u64>) -> impl Iterator<Item = Range<u64>> {
        self.plan.slices(range, SLICE_NODES.min(self.gpu.slice_bytes() / 8))
    }

    pub fn walks(&self, range: Range<u64>, progress: &Progress, timings: &mut Timings) -> Result<Walks> {
        let (gpu, length, mut walks) = (self.gpu, self.plan.length, blank_walks(self.plan, &range));
        progress.begin("Walking", walks.count() as u64);
        for slice in self.slices(range.clone()) {
            let first = (slice.start - range.start) as usize;
            let (nodes, edges) = gpu.measure(timings, Phase::Query, || self.launch(slice.clone()))?;
            gpu.measure(timings, Phase::Download, || {
                gpu.download_into(&nodes, 0, &mut walks.nodes[first * (length + 1)..][..nodes.len()])?;
                let Some((edges, all_edges)) = edges.as_ref().zip(walks.edges.as_mut()) else { return Ok(()) };
                gpu.download_into(edges, 0, &mut all_edges[first * length..][..edges.len()])
            })?;
            progress.advance(slice.end - slice.start)?;
        }
        Ok(walks)
    }

    /// How often all of the plan's walks take each arc. The plan must record edges.
    pub fn arc_visits(&self, progress: &Progress, timings: &mut Timings) -> Result<Vec<u64>> {
        let (gpu, visits) = (self.gpu, self.gpu.filled::<u64>(self.graph.targets.len(), 0)?);
        for slice in self.slices(0..self.plan.count()) {
            gpu.measure(timings, Phase::Query, || {
                let Some(arcs) = self.launch(slice.clone())?.1 else { return Ok(()) };
                // SAFETY: each step is an arc of the graph, or none.
                unsafe {
                    self.kernels.launch("count_visits", Grid::covering(arcs.len()), &[&arcs, &arcs.len(), &visits])
                }
            })?;
            progress.advance(slice.end - slice.start)?;
        }
        gpu.measure(timings, Phase::Download, || gpu.download(&visits))
    }
}
