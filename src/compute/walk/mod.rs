//! node2vec walks.
//!
//! Having stepped from t to v, a walk takes the arc to x with weight w(v, x) times 1/p if x is t, times 1 if
//! the arc from t to x exists, and times 1/q otherwise. The first step goes by weight alone. A node with no arcs,
//! or only arcs of weight 0, ends the walk. A walk depends on nothing but the seed and its number, so it is the
//! same on both devices and in any range.

mod cpu;
mod cuda;
mod step;
mod tables;

use std::ops::Range;
use std::sync::Arc;

pub(super) use cuda::all_programs;
use tables::Tables;

use super::host::{Cached, check_room};
use super::{Error, Phase, Result, Run, Timed, Timings};
use crate::data::{Graph, MAX_ROWS, Walks, memory};

/// A guess at one step on one core.
const STEP_SECONDS: f64 = 30e-9;

/// Which walks to make. Walk `w` starts at `starts[w % starts.len()]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// The return parameter: low values keep a walk near its last node.
    pub p: f64,
    /// The in-out parameter: low values send a walk outward.
    pub q: f64,
    /// Steps in a walk.
    pub length: usize,
    pub seed: u64,
    pub starts: Vec<u32>,
    pub walks_per_start: u64,
    /// Whether to record the arc of each step too.
    pub with_edges: bool,
}

impl Plan {
    /// The number of walks.
    pub fn count(&self) -> u64 {
        self.walks_per_start.saturating_mul(self.starts.len() as u64)
    }

    fn check(&self, graph: &Graph, range: &Range<u64>) -> Result<()> {
        for (name, value) in [("p", self.p), ("q", self.q)] {
            if !(value > 0.0 && value.is_finite()) {
                return Err(Error::parameter(name, "positive and finite", value));
            }
        }
        Error::check_limit("the length of a walk", MAX_ROWS, self.length)?;
        if let Some(start) = self.starts.iter().find(|&&start| start as usize >= graph.node_count()) {
            let found = format!("{start}, of {} nodes", graph.node_count());
            return Err(Error::parameter("a start", "below the number of nodes", found));
        }
        if range.start > range.end || range.end > self.count() {
            let found = format!("{range:?}, of {} walks", self.count());
            return Err(Error::parameter("a range of walks", "inside the plan", found));
        }
        let arrays = 1 + u128::from(self.with_edges);
        check_room(u128::from(range.end - range.start) * (self.length as u128 + 1) * arrays * 4)
    }
}

/// A graph made ready for walks. It keeps its sampling tables and its copy on the card.
pub struct Walker {
    graph: Arc<Graph>,
    tables: Cached<Tables>,
    on_card: Cached<cuda::DeviceGraph>,
}

impl Walker {
    pub fn new(graph: Arc<Graph>) -> Self {
        Self { graph, tables: Cached::default(), on_card: Cached::default() }
    }

    pub fn graph(&self) -> &Arc<Graph> {
        &self.graph
    }

    /// The plan's walks whose numbers lie in `range`.
    pub fn walks(&self, plan: &Plan, range: Range<u64>, run: &Run) -> Result<Timed<Walks>> {
        plan.check(&self.graph, &range)?;
        // The whole plan decides, so that all its slices run on one device.
        run.dispatch(
            plan.count() as f64 * plan.length as f64 * STEP_SECONDS,
            |timings| {
                let tables = self.tables(timings)?;
                timings.measure(Phase::Query, || cpu::walks(&self.graph, &tables, plan, range.clone(), &run.progress))
            },
            |gpu, timings| {
                let graph = self.on_card.get_or_make(|| {
                    let tables = self.tables(timings)?;
                    gpu.measure(timings, Phase::Upload, || cuda::DeviceGraph::upload(gpu, &self.graph, &tables))
                })?;
                cuda::walks(gpu, &graph, plan, range.clone(), &run.progress, timings)
            },
        )
    }

    fn tables(&self, timings: &mut Timings) -> Result<Arc<Tables>> {
        self.tables.get_or_make(|| timings.measure(Phase::Build, || Tables::new(&self.graph)))
    }
}

fn blank_walks(plan: &Plan, range: &Range<u64>) -> Walks {
    let count = (range.end - range.start) as usize;
    let edges = plan.with_edges.then(|| memory::zeroed(count * plan.length));
    Walks { length: plan.length, nodes: memory::zeroed(count * (plan.length + 1)), edges }
}
