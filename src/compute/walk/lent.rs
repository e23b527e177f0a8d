//! Walks on a list of arcs that is already on a card. The results are written there too.

use super::cuda::{DeviceGraph, Launcher};
use super::{Plan, check_bias};
use crate::compute::cuda::primitives::{Pairs, Primitives, bits_for};
use crate::compute::cuda::{Card, Grid, Lent};
use crate::compute::{Error, Result};
use crate::data::{GraphError, MAX_ROWS, NONE};

/// One walk from each start, along arcs of equal weight in any order. A repeated arc counts each time.
#[derive(Clone, Copy, Debug)]
pub struct LentWalks {
    pub sources: Lent<i64>,
    pub targets: Lent<i64>,
    pub starts: Lent<i64>,
    /// What errors call those three.
    pub names: [&'static str; 3],
    /// One more than the largest id, if not given.
    pub node_count: Option<usize>,
    pub p: f64,
    pub q: f64,
    pub length: usize,
    pub seed: u64,
    /// Starts × (length + 1). After a dead end a walk repeats its last node.
    pub nodes: Lent<i64>,
    /// Starts × length: each step's arc, and −1 after a dead end.
    pub arcs: Option<Lent<i64>>,
    /// Whether arcs are numbered as listed, and not in the order of their sources and targets.
    pub numbers_as_listed: bool,
}

impl Card {
    /// Takes the walks that a [`Walker`](super::Walker) would with this seed.
    pub fn walks(&self, job: LentWalks) -> Result<()> {
        let LentWalks { p, q, length, seed, .. } = job;
        let (gpu, kernels, timings) = (self.gpu, self.converters()?, &mut Self::timings());
        let (count, arcs) = (job.starts.len(), job.sources.len());
        check_bias(p, q)?;
        Error::check_limit("the length of a walk", MAX_ROWS, length)?;
        Error::check_equal("entries", ("the sources", arcs), ("the targets", job.targets.len()))?;
        if arcs >= NONE as usize {
            return Err(GraphError::TooManyEdges(arcs).into());
        }

        let (sources, targets) = (self.borrow(job.sources), self.borrow(job.targets));
        let (starts, survey) = (gpu.allocate::<u32>(count)?, gpu.filled::<[u64; 4]>(1, 0)?);
        // SAFETY: every arc has a source and a target, and every start a narrow copy.
        unsafe {
            kernels.launch("survey_arcs", Grid::covering(arcs), &[&sources, &targets, &arcs, &survey])?;
            kernels.launch(
                "survey_starts",
                Grid::covering(count),
                &[&self.borrow(job.starts), &count, &starts, &survey],
            )?;
        }
        let [of_sources, of_targets, of_starts, is_unsorted] = gpu.read(&survey, 0)?;
        let limit = job.node_count.unwrap_or(MAX_ROWS).min(MAX_ROWS);
        for (list, (largest, len)) in
            [(of_sources, arcs), (of_targets, arcs), (of_starts, count)].into_iter().enumerate()
        {
            if len > 0 && largest >= limit as u64 {
                return Err(Error::Node { list: job.names[list], limit, node: largest.cast_signed() });
            }
        }

        let nodes = of_sources.max(of_targets).max(of_starts) as usize + 1;
        let (node_bits, mut pairs) = (bits_for(nodes), Pairs::allocate(gpu, arcs)?);
        // SAFETY: every arc has a pair.
        unsafe {
            kernels.launch(
                "key_arcs",
                Grid::covering(arcs),
                &[&sources, &targets, &arcs, &node_bits, &pairs.keys, &pairs.values],
            )
        }?;
        if is_unsorted != 0 {
            pairs = Primitives::load(gpu, timings)?.sort(pairs, 2 * node_bits)?;
        }
        let (offsets, targets) = (gpu.allocate(nodes + 1)?, gpu.allocate(arcs)?);
        let heaviest = (p != 1.0 || q != 1.0).then(|| gpu.filled::<f64>(nodes, 0)).transpose()?;
        // SAFETY: the keys are sorted and name nodes, each of which has an offset and, if needed, a share.
        unsafe {
            let grid = Grid::covering(arcs.max(nodes + 1));
            kernels.launch("unpack_arcs", grid, &[&pairs.keys, &arcs, &nodes, &node_bits, &offsets, &targets])?;
            if let Some(heaviest) = &heaviest {
                kernels.launch("find_heaviest", grid, &[&pairs.keys, &arcs, &node_bits, &offsets, heaviest])?;
            }
        }

        let graph = DeviceGraph::unweighted(offsets, targets, heaviest);
        let plan = Plan { p, q, length, seed, starts: Vec::new(), walks_per_start: 1, with_edges: job.arcs.is_some() };
        let (nodes, taken) = Launcher::starting_at(gpu, &graph, &plan, starts, timings)?.launch(0..count as u64)?;
        let wide = self.output(job.nodes, nodes.len())?;
        // SAFETY: `output` has checked the lengths, every walk starts at a node, and every step is an arc or none.
        unsafe {
            kernels.launch(
                "widen_walks",
                Grid::covering(nodes.len()),
                &[&nodes, &nodes.len(), &(length + 1), &wide],
            )?;
            let Some((taken, wide)) = taken.zip(job.arcs) else { return Ok(()) };
            let (places, wide) = (job.numbers_as_listed.then_some(&pairs.values), self.output(wide, taken.len())?);
            kernels.launch("widen", Grid::covering(taken.len()), &[&taken, &places, &taken.len(), &wide])
        }
    }
}
