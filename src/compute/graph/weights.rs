//! The weights that a graph's measures can use.

use crate::compute::{Error, Result};
use crate::data::{Edge, Graph, Repeats, parallel};

/// Refuses a weight that is negative or not finite.
pub(super) fn check_weights(graph: &Graph) -> Result<()> {
    match find_arc(graph, |weight| !(weight.is_finite() && weight >= 0.0)) {
        Some(arc) => Err(Error::Weight {
            weight: arc.weight,
            ends: [arc.source, arc.target],
        }),
        None => Ok(()),
    }
}

/// The first arc that has a weight, and one that passes the test.
pub fn find_arc(graph: &Graph, test: fn(f64) -> bool) -> Option<Edge> {
    let weights = graph.weights()?;
    let arc = parallel::position(weights.len(), |arc| test(weights[arc]))?;
    let source = graph
        .offsets()
        .partition_point(|&start| start as usize <= arc)
        - 1;
    Some(Edge {
        source: source as u32,
        target: graph.targets()[arc],
        weight: weights[arc],
    })
}

/// The largest finite weight, or 1 if none is above 0. Sums of weights divided by it cannot
/// overflow.
pub(super) fn heaviest(graph: &Graph) -> f64 {
    let largest = |weights: &[f64]| {
        let finite = weights.iter().copied().filter(|weight| weight.is_finite());
        finite.fold(0.0, f64::max)
    };
    let blocks = graph.weights().unwrap_or_default().chunks(parallel::BLOCK);
    match largest(&parallel::map(blocks, largest)) {
        0.0 => 1.0,
        weight => weight,
    }
}

/// The undirected graph in which each edge has the sum of what `weigh` gives for the weights of a
/// directed graph's arcs between its ends.
pub(super) fn both_ways(graph: &Graph, weigh: impl Fn(f64) -> f64 + Sync) -> Result<Graph> {
    let arc_at = graph.arc_finder();
    let edge_at = |arc: usize| {
        let arc = arc_at(arc);
        Edge {
            weight: weigh(arc.weight),
            ..arc
        }
    };
    let (nodes, arcs) = (graph.node_count(), graph.targets().len());
    Ok(Graph::listed(nodes, arcs, &edge_at, false, true, Repeats::Summed)?.0)
}
