//! The numbers of edges at a node, which conditions and tables offer as columns.

use super::Graph;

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
    /// Those that differ in this graph.
    pub fn kinds(graph: &Graph) -> &'static [Self] {
        if graph.is_directed() {
            &[Self::Total, Self::In, Self::Out]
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

    /// Of each node. It reads every edge.
    pub fn counts(self, graph: &Graph) -> Vec<u32> {
        let mut counts = vec![0; graph.node_count()];
        for edge in graph.edges() {
            counts[edge.source as usize] += u32::from(self != Self::In);
            counts[edge.target as usize] += u32::from(self != Self::Out);
        }
        counts
    }
}
