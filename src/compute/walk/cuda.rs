//! Walks on CUDA; see `kernels/walk.cu`.

use std::ops::Range;

use super::step::{Bias, SPARE_ATTEMPTS, mix};
use super::tables::{Alias, Tables};
use super::{Plan, blank_walks};
use crate::compute::cuda::{Arg, Buffer, Gpu, Grid, Program};
use crate::compute::{Phase, Result, Timings};
use crate::data::{Graph, Progress, Walks};

const THREADS: usize = 128;
/// Nodes in one launch: 1 GB, which bounds both the memory and the wait for a cancel.
const SLICE_NODES: usize = 1 << 28;

pub struct DeviceGraph {
    offsets: Buffer<u32>,
    targets: Buffer<u32>,
    aliases: Option<Buffer<Alias>>,
    shares: Option<Buffer<f64>>,
    heaviest: Option<Buffer<f64>>,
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
        })
    }
}

impl Arg for DeviceGraph {
    fn push(&self, words: &mut Vec<u64>) {
        [&self.offsets as &dyn Arg, &self.targets, &self.aliases, &self.shares, &self.heaviest].push(words);
    }
}

impl Arg for Bias {
    fn push(&self, words: &mut Vec<u64>) {
        words.extend(bytemuck::cast_slice(bytemuck::bytes_of(self)));
    }
}

fn program([biased, weighted, simple, edges]: [bool; 4]) -> Program {
    let program = Program::new("walk.cu").define("THREADS", THREADS).define("SPARE_ATTEMPTS", SPARE_ATTEMPTS);
    program.define("BIASED", biased).define("WEIGHTED", weighted).define("SIMPLE", simple).define("EDGES", edges)
}

pub fn all_programs() -> impl Iterator<Item = Program> {
    let forms = (0..16).map(|bits: u32| [0, 1, 2, 3].map(|bit| bits >> bit & 1 == 1));
    forms.filter(|&[_, weighted, simple, _]| !(weighted && simple)).map(program)
}

pub fn walks(
    gpu: &Gpu,
    graph: &DeviceGraph,
    plan: &Plan,
    range: Range<u64>,
    progress: &Progress,
    timings: &mut Timings,
) -> Result<Walks> {
    let bias = Bias::new(plan.p, plan.q);
    let form = [bias.is_some(), graph.aliases.is_some(), graph.heaviest.is_none(), plan.with_edges];
    let kernels = gpu.module(program(form), timings)?;
    let bias = bias.unwrap_or(bytemuck::Zeroable::zeroed());
    let starts = gpu.measure(timings, Phase::Upload, || gpu.upload(&plan.starts))?;
    let (mut walks, length) = (blank_walks(plan, &range), plan.length);
    let (total, slice) = (walks.count(), SLICE_NODES.div_ceil(length + 1));
    progress.begin("Walking", total as u64);
    for first in (0..total).step_by(slice) {
        let count = slice.min(total - first);
        let (nodes, edges) = gpu.measure(timings, Phase::Query, || {
            let nodes = gpu.allocate(count * (length + 1))?;
            let edges = plan.with_edges.then(|| gpu.allocate(count * length)).transpose()?;
            let first_walk = range.start + first as u64;
            // SAFETY: the plan's starts are nodes, the form matches the graph's tables, and both outputs have
            // `count` rows.
            unsafe {
                kernels.launch(
                    "walk",
                    Grid::new(count.div_ceil(THREADS), THREADS),
                    &[
                        graph,
                        &bias,
                        &starts,
                        &starts.len(),
                        &mix(plan.seed),
                        &first_walk,
                        &count,
                        &length,
                        &nodes,
                        &edges,
                    ],
                )
            }?;
            Ok((nodes, edges))
        })?;
        gpu.measure(timings, Phase::Download, || {
            gpu.download_into(&nodes, 0, &mut walks.nodes[first * (length + 1)..][..nodes.len()])?;
            let Some((edges, all_edges)) = edges.as_ref().zip(walks.edges.as_mut()) else { return Ok(()) };
            gpu.download_into(edges, 0, &mut all_edges[first * length..][..edges.len()])
        })?;
        progress.advance(count as u64)?;
    }
    Ok(walks)
}
