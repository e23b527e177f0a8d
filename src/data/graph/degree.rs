//! The numbers of edges at a node, which conditions and tables offer as columns.

use std::sync::OnceLock;

use super::Graph;
use crate::data::parallel;

/// Which of a node's edges are counted. Weights play no part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Degree {
    /// Those at either end, so that a self-loop counts twice.
    Total,
    /// Those that come in.
    In,
    /// Those that leave.
    Out,
}

impl Degree {
    /// Every kind.
    pub const ALL: [Self; 3] = [Self::Total, Self::In, Self::Out];

    /// Those that differ in this graph.
    pub fn kinds(graph: &Graph) -> &'static [Self] {
        if graph.is_directed() {
            &Self::ALL
        } else {
            &[Self::Total]
        }
    }

    /// As a column.
    pub fn name(self) -> &'static str {
        match self {
            Self::Total => "degree",
            Self::In => "in_degree",
            Self::Out => "out_degree",
        }
    }

    /// Of one node. The first call on a directed graph reads every edge.
    pub fn of(self, graph: &Graph, node: u32) -> usize {
        let leaving = graph.arcs_of(node).len();
        if !graph.is_directed() {
            return leaving + graph.arcs_between(node, node).len();
        }
        let arriving = || graph.in_degrees()[node as usize] as usize;
        match self {
            Self::Total => leaving + arriving(),
            Self::In => arriving(),
            Self::Out => leaving,
        }
    }

    /// Of each node.
    pub fn counts(self, graph: &Graph) -> Vec<u32> {
        parallel::collect(graph.node_count(), |node| {
            self.of(graph, node as u32) as u32
        })
    }
}

/// Counted when first needed. They follow from the arcs, so they never tell two graphs apart.
#[derive(Clone, Debug, Default)]
pub(super) struct InDegrees(OnceLock<Vec<u32>>);

impl PartialEq for InDegrees {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Graph {
    fn in_degrees(&self) -> &[u32] {
        self.in_degrees.0.get_or_init(|| {
            let mut counts = vec![0; self.node_count()];
            for &target in &self.targets {
                counts[target as usize] += 1;
            }
            counts
        })
    }
}
