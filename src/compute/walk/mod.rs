//! node2vec walks.
//!
//! Having stepped from t to v, a walk takes the arc to x with weight w(v, x) times 1/p if x is t,
//! times 1 if the arc from t to x exists, and times 1/q otherwise. The first step goes by weight
//! alone. A node with no arcs, or only arcs of weight 0, ends the walk. A walk depends on nothing
//! but the seed and its number, so it is the same on both devices and in any range.

mod attempt;
mod bias;
mod bipartite;
mod bloom;
mod cpu;
pub(super) mod cuda;
mod device_graph;
pub(super) mod draws;
#[doc(hidden)]
pub mod heat;
mod inspect;
mod masses;
mod profile;
mod scan;
mod step;
mod tables;
mod transitions;

use std::ops::Range;
use std::sync::Arc;

use bias::Bias;
use bloom::BloomFilter;
pub(super) use cuda::all_programs;
pub(super) use device_graph::DeviceGraph;
pub use inspect::{Candidate, Turn};
pub use profile::Profile;
pub(super) use step::SHORT_ROW;
use step::Stepper;
use tables::Tables;
pub use transitions::{Branch, Share, TransitionDistribution};

use super::cuda::{Buffer, Gpu};
use super::host::{Cached, check_room};
use super::{Error, Phase, Result, Run, Timed, Timings};
use crate::data::{Graph, MAX_ROWS, NONE, Progress, Walks, memory};

/// A guess at one step on one core.
const STEP_SECONDS: f64 = 30e-9;
/// Hash sets and Bloom filters take a pass over all of the arcs, which walks repay only if they have a
/// step for every so many.
pub(super) const ARCS_PER_STEP: usize = 4;

/// Which walks to make. Walk `w` starts at `starts[w % starts.len()]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// The return parameter: low values keep a walk near its last node.
    pub p: f64,
    /// The in-out parameter: low values send a walk outward.
    pub q: f64,
    /// Steps in a walk.
    pub length: usize,
    /// With its number, this decides each walk.
    pub seed: u64,
    /// The nodes that walks start from.
    pub starts: Vec<u32>,
    /// How many walks leave each of them.
    pub walks_per_start: u64,
    /// Whether to record the arc of each step too.
    pub with_edges: bool,
}

impl Plan {
    /// The number of walks.
    pub fn count(&self) -> u64 {
        self.walks_per_start
            .saturating_mul(self.starts.len() as u64)
    }

    /// Cuts a range of walks into slices of about `nodes` nodes.
    fn slices(&self, range: Range<u64>, nodes: usize) -> impl Iterator<Item = Range<u64>> + use<> {
        let size = nodes.div_ceil(self.length + 1).max(1);
        range
            .clone()
            .step_by(size)
            .map(move |first| first..range.end.min(first.saturating_add(size as u64)))
    }

    fn steps(&self) -> u64 {
        self.count().saturating_mul(self.length as u64)
    }

    fn core_seconds(&self) -> f64 {
        self.steps() as f64 * STEP_SECONDS
    }

    fn check(&self, graph: &Graph, range: &Range<u64>) -> Result<()> {
        check_bias(self.p, self.q)?;
        Error::check_limit("the length of a walk", MAX_ROWS, self.length)?;
        self.starts
            .iter()
            .try_for_each(|&start| check_node(graph, start))?;
        if range.start > range.end || range.end > self.count() {
            let found = format!("{range:?}, of {} walks", self.count());
            return Err(Error::parameter(
                "a range of walks",
                "inside the plan",
                found,
            ));
        }
        let arrays = 1 + u128::from(self.with_edges);
        check_room(u128::from(range.end - range.start) * (self.length as u128 + 1) * arrays * 4)
    }
}

pub(super) fn check_bias(p: f64, q: f64) -> Result<()> {
    let unfit = [("p", p), ("q", q)]
        .into_iter()
        .find(|&(_, value)| !(value > 0.0 && value.is_finite()));
    unfit.map_or(Ok(()), |(name, value)| {
        Err(Error::parameter(name, "positive and finite", value))
    })
}

fn check_node(graph: &Graph, node: u32) -> Result<()> {
    if (node as usize) < graph.node_count() {
        return Ok(());
    }
    Err(Error::parameter(
        "a node's index",
        "below the number of nodes",
        format!("{node}, of {} nodes", graph.node_count()),
    ))
}

/// How often walks stood at each node, their starts included, and took each arc.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Visits {
    /// By node.
    pub nodes: Vec<u64>,
    /// By position in [`Graph::targets`].
    pub arcs: Vec<u64>,
}

/// A graph made ready for walks. It keeps its sampling tables and its copy on the GPU.
pub struct Walker {
    graph: Arc<Graph>,
    tables: Cached<Tables>,
    is_bipartite: Cached<bool>,
    filter: Cached<BloomFilter>,
    uploaded: Cached<DeviceGraph>,
}

impl Walker {
    /// Nothing is built until the first walk.
    pub fn new(graph: Arc<Graph>) -> Self {
        Self {
            graph,
            tables: Cached::default(),
            is_bipartite: Cached::default(),
            filter: Cached::default(),
            uploaded: Cached::default(),
        }
    }

    /// The graph as it was given.
    pub fn graph(&self) -> &Arc<Graph> {
        &self.graph
    }

    /// The plan's walks whose numbers lie in `range`.
    pub fn walks(&self, plan: &Plan, range: Range<u64>, run: &Run) -> Result<Timed<Walks>> {
        plan.check(&self.graph, &range)?;
        // The whole plan decides, so that all its slices run on one device.
        run.dispatch(
            plan.core_seconds(),
            |timings| {
                let stepper = self.stepper(plan.p, plan.q, plan.steps(), timings)?;
                timings.measure(Phase::Query, || {
                    cpu::walks(&stepper, plan, range.clone(), &run.progress)
                })
            },
            |gpu, timings| {
                let graph = self.uploaded(gpu, timings)?;
                cuda::Launcher::new(gpu, &graph, plan, timings)?.walks(
                    range.clone(),
                    &run.progress,
                    timings,
                )
            },
        )
    }

    /// Counts the visits of all the plan's walks, in memory that does not grow with their number.
    pub fn visits(&self, plan: &Plan, run: &Run) -> Result<Timed<Visits>> {
        plan.check(&self.graph, &(0..0))?;
        let plan = &Plan {
            with_edges: true,
            ..plan.clone()
        };
        run.progress.begin("Counting visits", plan.count());
        let arcs = run.dispatch(
            plan.core_seconds(),
            |timings| {
                let stepper = self.stepper(plan.p, plan.q, plan.steps(), timings)?;
                let mut visits = vec![0; self.graph.targets().len()];
                timings.measure(Phase::Query, || {
                    for slice in plan.slices(0..plan.count(), 1 << 21) {
                        let walks =
                            cpu::walks(&stepper, plan, slice.clone(), &run.progress.part())?;
                        walks
                            .edges
                            .into_iter()
                            .flatten()
                            .filter(|&arc| arc != NONE)
                            .for_each(|arc| visits[arc as usize] += 1);
                        run.progress.advance(slice.end - slice.start)?;
                    }
                    Ok(visits)
                })
            },
            |gpu, timings| {
                let graph = self.uploaded(gpu, timings)?;
                cuda::Launcher::new(gpu, &graph, plan, timings)?.arc_visits(&run.progress, timings)
            },
        )?;
        Ok(arcs.map(|arcs| {
            let mut nodes = vec![0; self.graph.node_count()];
            plan.starts
                .iter()
                .for_each(|&start| nodes[start as usize] += plan.walks_per_start);
            self.graph
                .targets()
                .iter()
                .zip(&arcs)
                .for_each(|(&target, visits)| nodes[target as usize] += visits);
            Visits { nodes, arcs }
        }))
    }

    /// The nodes of some walks, left on the GPU for another operator.
    pub(super) fn on_gpu(
        &self,
        gpu: &Gpu,
        plan: &Plan,
        range: Range<u64>,
        progress: &Progress,
        timings: &mut Timings,
    ) -> Result<Buffer<u32>> {
        plan.check(&self.graph, &range)?;
        let graph = self.uploaded(gpu, timings)?;
        let launcher = cuda::Launcher::new(gpu, &graph, plan, timings)?;
        Ok(gpu
            .measure(timings, Phase::Query, || launcher.launch(range, progress))?
            .0)
    }

    fn uploaded(&self, gpu: &Gpu, timings: &mut Timings) -> Result<Arc<DeviceGraph>> {
        self.uploaded.get_or_make(|| {
            let tables = self.tables(timings)?;
            gpu.measure(timings, Phase::Upload, || {
                DeviceGraph::upload(gpu, &self.graph, &tables)
            })
        })
    }

    /// For about so many `steps` on the CPU.
    fn stepper(&self, p: f64, q: f64, steps: u64, timings: &mut Timings) -> Result<Stepper<'_>> {
        let graph = &self.graph;
        let tables = self.tables(timings)?;
        let bias = Bias::new(p, q, || {
            let test = || timings.measure(Phase::Build, || Ok(bipartite::is_bipartite(graph)));
            Ok(*self.is_bipartite.get_or_make(test)?)
        })?;
        let is_repaid = steps > (graph.targets().len() / ARCS_PER_STEP) as u64;
        if bias.is_some() && q != 1.0 && is_repaid {
            let build = || timings.measure(Phase::Build, || Ok(BloomFilter::new(graph)));
            self.filter.get_or_make(build)?;
        }
        Ok(Stepper {
            filter: self.filter.get(),
            graph,
            tables,
            bias,
        })
    }

    fn tables(&self, timings: &mut Timings) -> Result<Arc<Tables>> {
        self.tables
            .get_or_make(|| timings.measure(Phase::Build, || Tables::new(&self.graph)))
    }
}

fn blank_walks(plan: &Plan, range: &Range<u64>) -> Walks {
    let count = (range.end - range.start) as usize;
    let edges = plan.with_edges.then(|| memory::zeroed(count * plan.length));
    Walks {
        length: plan.length,
        nodes: memory::zeroed(count * (plan.length + 1)),
        edges,
    }
}
