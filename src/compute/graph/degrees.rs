//! How many edges, or how much weight, each node has.

use crate::data::{Graph, parallel};

/// Of each node, as NetworkX's `degree`, `in_degree` and `out_degree` count them. With weights they
/// are sums of those.
#[derive(Clone, Debug, PartialEq)]
pub struct Degrees {
    /// The edges at either end. A self-loop counts twice.
    pub total: Vec<f64>,
    /// In a directed graph, those that come in and those that go out.
    pub in_and_out: Option<[Vec<f64>; 2]>,
}

/// Counts each node's edges.
pub fn degrees(graph: &Graph) -> Degrees {
    let nodes = graph.node_count();
    let row_sum = |graph: &Graph, node: usize| {
        let arcs = graph.arcs_of(node as u32);
        match graph.weights() {
            Some(weights) => weights[arcs].iter().fold(0.0, |sum, weight| sum + weight),
            None => arcs.len() as f64,
        }
    };
    if graph.is_directed() {
        let [incoming, outgoing] = [&graph.reversed(), graph]
            .map(|graph| parallel::collect(nodes, |node| row_sum(graph, node)));
        return Degrees {
            total: parallel::collect(nodes, |node| incoming[node] + outgoing[node]),
            in_and_out: Some([incoming, outgoing]),
        };
    }
    let with_loops_again = |node: usize| {
        let arcs = graph.arcs_of(node as u32);
        let loops = arcs.filter(|&arc| graph.targets()[arc] as usize == node);
        loops.fold(row_sum(graph, node), |sum, arc| sum + graph.weight(arc))
    };
    Degrees {
        total: parallel::collect(nodes, with_loops_again),
        in_and_out: None,
    }
}
