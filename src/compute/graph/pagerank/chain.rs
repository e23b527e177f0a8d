//! The Markov chain of a surfer who follows a graph's arcs.

use crate::data::{Graph, parallel};

/// An arc's probability is its share times its source's exit.
pub struct Chain<'a> {
    graph: &'a Graph,
    pub incoming: &'a Graph,
    /// For each node, the weight of the heaviest arc that leaves it, if there are weights.
    heaviest: Vec<f64>,
    /// For each arc of `incoming`, its weight over the heaviest that leaves the same node.
    shares: Option<Vec<f64>>,
    /// For each node, 1 over the sum of its arcs' shares, or 0 at a dead end.
    pub exits: Vec<f64>,
}

impl<'a> Chain<'a> {
    pub fn new(graph: &'a Graph, incoming: &'a Graph) -> Self {
        let nodes = graph.node_count();
        let inverse = |sum: f64| if sum > 0.0 { sum.recip() } else { 0.0 };
        let Some(weights) = graph.weights() else {
            return Self {
                graph,
                incoming,
                heaviest: Vec::new(),
                shares: None,
                exits: parallel::collect(nodes, |node| {
                    inverse(graph.arcs_of(node as u32).len() as f64)
                }),
            };
        };
        let row = |node: usize| weights[graph.arcs_of(node as u32)].iter().copied();
        let heaviest = parallel::collect(nodes, |node| row(node).fold(f64::MIN_POSITIVE, f64::max));
        let share = |arc: usize| incoming.weight(arc) / heaviest[incoming.targets()[arc] as usize];
        let exit = |node: usize| inverse(row(node).map(|weight| weight / heaviest[node]).sum());
        Self {
            graph,
            incoming,
            shares: Some(parallel::collect(weights.len(), share)),
            exits: parallel::collect(nodes, exit),
            heaviest,
        }
    }

    /// Of a step from `node` to any node that passes the test.
    #[inline]
    pub fn probability(&self, node: u32, test: impl Fn(u32) -> bool) -> f64 {
        let heaviest = self.heaviest.get(node as usize).copied().unwrap_or(1.0);
        let arcs = self
            .graph
            .arcs_of(node)
            .filter(|&arc| test(self.graph.targets()[arc]));
        let shares: f64 = arcs.map(|arc| self.graph.weight(arc) / heaviest).sum();
        shares * self.exits[node as usize]
    }

    /// `flows` has each node's rank times its exit.
    #[inline]
    pub fn inflow(&self, node: u32, flows: &[f64]) -> f64 {
        let sources = self.incoming.neighbours(node);
        let flows = sources.iter().map(|&source| flows[source as usize]);
        match &self.shares {
            None => flows.sum(),
            Some(shares) => {
                let shares = &shares[self.incoming.arcs_of(node)];
                flows.zip(shares).map(|(flow, share)| flow * share).sum()
            }
        }
    }
}
