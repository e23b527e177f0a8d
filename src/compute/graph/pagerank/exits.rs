//! How a surfer leaves each node.

use crate::data::{Graph, parallel};

/// An arc's probability is its share times its source's exit.
pub struct Exits<'a> {
    pub graph: &'a Graph,
    /// For each node, the weight of the heaviest arc that leaves it, if there are weights.
    pub heaviest: Vec<f64>,
    /// For each node, 1 over the sum of its arcs' shares, or 0 at a dead end.
    pub of: Vec<f64>,
}

impl<'a> Exits<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let nodes = graph.node_count();
        let heaviest = |weights: &[f64]| {
            parallel::collect(nodes, |node| {
                let row = weights[graph.arcs_of(node as u32)].iter().copied();
                row.fold(f64::MIN_POSITIVE, f64::max)
            })
        };
        let mut exits = Self {
            graph,
            heaviest: graph.weights().map(heaviest).unwrap_or_default(),
            of: Vec::new(),
        };
        exits.of = parallel::collect(nodes, |node| {
            let sum = match graph.weights() {
                Some(_) => exits.shares(node as u32).map(|(_, share)| share).sum(),
                None => graph.arcs_of(node as u32).len() as f64,
            };
            if sum > 0.0 { sum.recip() } else { 0.0 }
        });
        exits
    }

    /// The target of each arc that leaves a node, and its weight over the heaviest of them.
    #[inline]
    pub fn shares(&self, node: u32) -> impl Iterator<Item = (u32, f64)> {
        let heaviest = self.heaviest.get(node as usize).copied();
        self.graph.arcs_of(node).map(move |arc| {
            let share = heaviest.map_or(1.0, |heaviest| self.graph.weight(arc) / heaviest);
            (self.graph.targets()[arc], share)
        })
    }

    /// Of a step from `node` to any node that passes the test.
    #[inline]
    pub fn probability(&self, node: u32, test: impl Fn(u32) -> bool) -> f64 {
        let passing = self.shares(node).filter(|&(target, _)| test(target));
        passing.map(|(_, share)| share).sum::<f64>() * self.of[node as usize]
    }
}
