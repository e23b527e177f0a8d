//! PageRank.
//!
//! The ranks are in proportion to the x for which x − damping · inflow(x) is 1 at every node. A
//! directed graph is solved one strong component at a time, after all that lead to it. On an
//! undirected one, conjugate gradients come so near that one sweep is usually enough.

mod acyclic;
mod chain;
mod conjugate;
mod exits;
mod sweeps;

use self::chain::Chain;
use self::exits::Exits;
use self::sweeps::Sweeps;
use super::components::each_strong_component;
use super::weights::check_weights;
use crate::compute::{Error, Result};
use crate::data::{Graph, Progress};

/// The work ends when the ranks together change by less than this share of their sum.
const TOLERANCE: f64 = 1e-10;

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
    progress.begin("Ranking", 0);
    let exits = Exits::new(graph);
    let in_one_pass = graph.is_directed().then(|| acyclic::ranks(&exits, damping));
    let mut ranks = match in_one_pass.flatten() {
        Some(ranks) => ranks,
        None => iterated(exits, damping, progress)?,
    };
    progress.check()?;
    let sum: f64 = ranks.iter().sum();
    ranks.iter_mut().for_each(|rank| *rank /= sum);
    Ok(ranks)
}

/// Positive numbers in the ranks' proportions.
fn iterated(exits: Exits, damping: f64, progress: &Progress) -> Result<Vec<f64>> {
    let graph = exits.graph;
    let reversed = graph.is_directed().then(|| graph.reversed());
    let chain = Chain::new(exits, reversed.as_ref().unwrap_or(graph));
    let mut sweeps = Sweeps::new(&chain, damping, progress);
    if graph.is_directed() {
        each_strong_component(chain.incoming, progress, |members| {
            members.sort_unstable();
            sweeps.solve(members, None)
        })?;
    } else {
        let estimate = conjugate::estimate(&chain, damping, progress)?;
        sweeps.solve(
            &Vec::from_iter(0..graph.node_count() as u32),
            Some(&estimate),
        )?;
    }
    Ok(sweeps.ranks)
}
