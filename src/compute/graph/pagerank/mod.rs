//! PageRank, by block Gauss–Seidel sweeps.
//!
//! A sweep renews one block of nodes after another, each on all threads, from the latest ranks of
//! the rest. That takes about half as many sweeps as power iteration, and the blocks do not depend
//! on the number of threads. On an undirected graph, conjugate gradients first come so near that one
//! sweep is usually enough.

mod chain;
mod conjugate;

use self::chain::Chain;
use super::tasks::{TASK_SIZE, balanced, with_parts};
use super::weights::check_weights;
use crate::compute::{Error, Result};
use crate::data::{Graph, Progress, parallel};

/// The sweeps end when all ranks together change by less than this.
const TOLERANCE: f64 = 1e-10;
const BLOCKS: usize = 16;

/// The share of its time that a random surfer spends at each node, as NetworkX's `pagerank` gives
/// it. With probability `damping` the surfer follows an arc, chosen by weight. Otherwise, and from a
/// node with no way out, it jumps to any node.
pub fn pagerank(graph: &Graph, damping: f64, progress: &Progress) -> Result<Vec<f64>> {
    if !(0.0..1.0).contains(&damping) {
        return Err(Error::parameter(
            "the damping",
            "from 0 to below 1",
            damping,
        ));
    }
    check_weights(graph)?;
    let nodes = graph.node_count();
    let reversed = graph.is_directed().then(|| graph.reversed());
    let chain = Chain::new(graph, reversed.as_ref().unwrap_or(graph));
    let offsets = chain.incoming.offsets();
    let block_size = (graph.targets().len() + nodes).div_ceil(BLOCKS);
    let blocks = balanced(offsets, 0..nodes, block_size);

    progress.begin("Ranking", 0);
    let mut ranks = match reversed {
        Some(_) => vec![1.0; nodes],
        None => conjugate::estimate(&chain, damping, progress)?,
    };
    let mut flows = parallel::collect(nodes, |node| ranks[node] * chain.exits[node]);
    // The sum of the ranks is free to drift, and the jumps follow it.
    let mut sums = Sums::default();
    for (&rank, &exit) in ranks.iter().zip(&chain.exits) {
        sums.count(rank, exit);
    }
    // Rounding at a hub may keep the change above the tolerance, long after the ranks are right.
    let most_sweeps = 10.0 + 2.0 * TOLERANCE.ln() / damping.ln();
    for _ in 0..most_sweeps as usize {
        let jump = ((1.0 - damping) * sums.all + damping * sums.at_dead_ends) / nodes as f64;
        let mut renewed = Sums::default();
        for block in &blocks {
            let runs = balanced(offsets, block.clone(), TASK_SIZE);
            let parts = parallel::map(
                with_parts(runs, &mut ranks[block.clone()]),
                |(run, ranks)| {
                    let mut sums = Sums::default();
                    for (node, rank) in run.zip(ranks) {
                        let new = jump + damping * chain.inflow(node as u32, &flows);
                        sums.count(new, chain.exits[node]);
                        sums.change += (new - std::mem::replace(rank, new)).abs();
                    }
                    sums
                },
            );
            renewed = parts.into_iter().fold(renewed, Sums::plus);
            for node in block.clone() {
                flows[node] = ranks[node] * chain.exits[node];
            }
        }
        progress.check()?;
        sums = renewed;
        if sums.change <= TOLERANCE * sums.all {
            break;
        }
    }
    Ok(parallel::collect(nodes, |node| ranks[node] / sums.all))
}

#[derive(Clone, Copy, Default)]
struct Sums {
    all: f64,
    at_dead_ends: f64,
    change: f64,
}

impl Sums {
    fn count(&mut self, rank: f64, exit: f64) {
        self.all += rank;
        self.at_dead_ends += if exit == 0.0 { rank } else { 0.0 };
    }

    fn plus(self, other: Self) -> Self {
        Self {
            all: self.all + other.all,
            at_dead_ends: self.at_dead_ends + other.at_dead_ends,
            change: self.change + other.change,
        }
    }
}
