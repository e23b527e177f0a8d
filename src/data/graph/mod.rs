//! Graphs in compressed sparse rows.

mod build;
mod degree;
mod sort;

use std::ops::Range;

pub use build::Repeats;
pub use degree::Degree;

use super::{MAX_ROWS, NONE, memory, parallel};

/// One edge as a file lists it.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Zeroable)]
pub struct Edge {
    /// The node that it leaves.
    pub source: u32,
    /// The node that it leads to.
    pub target: u32,
    /// 1 in a graph without weights.
    pub weight: f64,
}

/// How many listed edges [`Graph::merged`] folded into others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Merges {
    /// Listed again in the same direction.
    pub repeated: usize,
    /// Listed both ways in an undirected graph.
    pub reversed: usize,
    /// Whether those were taken for one edge listed twice, and not for two edges.
    pub is_symmetric: bool,
}

/// Why some edges make no graph.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GraphError {
    /// An edge names a node that is not there.
    #[error("an edge names node {node}, but there are only {node_count} nodes")]
    UnknownNode {
        /// Its index.
        node: u32,
        /// How many nodes there are.
        node_count: usize,
    },
    /// There are more nodes than [`MAX_ROWS`].
    #[error("{0} nodes are more than the limit of {MAX_ROWS}")]
    TooManyNodes(usize),
    /// There are more arcs than 32 bits can number.
    #[error("{0} directed edges are more than the limit of {limit}", limit = NONE - 1)]
    TooManyEdges(usize),
}

/// Each node's outgoing arcs, sorted by target. An undirected edge is two arcs, and a self-loop
/// one.
#[derive(Clone, Debug, PartialEq)]
pub struct Graph {
    offsets: Vec<u32>,
    targets: Vec<u32>,
    weights: Option<Vec<f64>>,
    directed: bool,
    in_degrees: degree::InDegrees,
}

impl Graph {
    /// Keeps every edge, repeats included.
    pub fn new(
        node_count: usize,
        edges: &[Edge],
        directed: bool,
        weighted: bool,
    ) -> Result<Self, GraphError> {
        let edge_at = |place: usize| edges[place];
        Self::listed(
            node_count,
            edges.len(),
            &edge_at,
            directed,
            weighted,
            Repeats::Kept,
        )
        .map(|(graph, _)| graph)
    }

    /// Builds a graph as readers do: edges between the same nodes become one, with the sum of their
    /// weights. In an undirected graph the order of an edge's ends plays no part, except that a
    /// listing which has every edge both ways with equal weights, as a symmetric matrix does, has
    /// listed each twice.
    pub fn merged(
        node_count: usize,
        edges: Vec<Edge>,
        directed: bool,
        weighted: bool,
    ) -> Result<(Self, Merges), GraphError> {
        let edge_at = |place: usize| edges[place];
        Self::listed(
            node_count,
            edges.len(),
            &edge_at,
            directed,
            weighted,
            Repeats::Merged,
        )
    }

    /// Builds a graph of edges that lie elsewhere. `edge_at` is asked twice for each.
    #[doc(hidden)]
    pub fn listed(
        node_count: usize,
        edge_count: usize,
        edge_at: &(dyn Fn(usize) -> Edge + Sync),
        directed: bool,
        weighted: bool,
        repeats: Repeats,
    ) -> Result<(Self, Merges), GraphError> {
        if weighted {
            build::build::<f64>(node_count, edge_count, edge_at, directed, repeats)
        } else {
            build::build::<()>(node_count, edge_count, edge_at, directed, repeats)
        }
    }

    /// Whether some of the edges that it was built of have had their weights added to others'.
    #[doc(hidden)]
    pub fn has_sums_of(&self, edge_count: usize, edge_at: &(dyn Fn(usize) -> Edge + Sync)) -> bool {
        let is_summed = |place: usize| {
            let edge = edge_at(place);
            let differs = |arc| !build::are_alike([self.weight(arc), edge.weight]);
            (edge.source as usize) < self.node_count()
                && self.arcs_between(edge.source, edge.target).any(differs)
        };
        self.weights.is_some()
            && edge_count > self.edge_count()
            && parallel::position(edge_count, is_summed).is_some()
    }

    /// Wraps unweighted rows that are already sorted, and symmetric unless `directed`.
    #[doc(hidden)]
    pub fn from_sorted_rows(offsets: Vec<u32>, targets: Vec<u32>, directed: bool) -> Self {
        Self {
            offsets,
            targets,
            weights: None,
            directed,
            in_degrees: Default::default(),
        }
    }

    /// The number of nodes, with or without edges.
    pub fn node_count(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Edges as people count them: an undirected one once.
    pub fn edge_count(&self) -> usize {
        if self.directed {
            return self.targets.len();
        }
        let rising = |node: usize| {
            let row = self.neighbours(node as u32);
            row.len() - row.partition_point(|&target| (target as usize) < node)
        };
        let blocks = parallel::blocks(self.node_count(), parallel::BLOCK);
        let counts = parallel::map(blocks, |nodes| nodes.map(rising).sum::<usize>());
        counts.into_iter().sum()
    }

    /// Whether edges lead one way only.
    pub fn is_directed(&self) -> bool {
        self.directed
    }

    /// Where each node's arcs start in [`Self::targets`], and where the last node's end.
    pub fn offsets(&self) -> &[u32] {
        &self.offsets
    }

    /// The node that each arc leads to.
    pub fn targets(&self) -> &[u32] {
        &self.targets
    }

    /// One weight per arc, if the graph has weights.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// The positions of a node's arcs in [`Self::targets`].
    #[inline]
    pub fn arcs_of(&self, node: u32) -> Range<usize> {
        self.offsets[node as usize] as usize..self.offsets[node as usize + 1] as usize
    }

    /// The nodes that a node's arcs lead to, in order.
    #[inline]
    pub fn neighbours(&self, node: u32) -> &[u32] {
        &self.targets[self.arcs_of(node)]
    }

    /// The weight of the arc at a position in [`Self::targets`], which is 1 without weights.
    #[inline]
    pub fn weight(&self, arc: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[arc])
    }

    /// The arcs that lead to a node, as their sources and their positions in [`Self::targets`]. It
    /// looks into every node's row.
    pub fn arcs_into(&self, node: u32) -> impl Iterator<Item = (u32, usize)> {
        (0..self.node_count() as u32).flat_map(move |source| {
            self.arcs_between(source, node)
                .map(move |arc| (source, arc))
        })
    }

    fn arcs_between(&self, source: u32, target: u32) -> Range<usize> {
        let (row, start) = (self.neighbours(source), self.arcs_of(source).start);
        let first = row.partition_point(|&other| other < target);
        let count = row[first..].iter().take_while(|&&other| other == target);
        start + first..start + first + count.count()
    }

    /// The node that each arc leaves.
    pub fn sources(&self) -> Vec<u32> {
        let mut sources = memory::zeroed(self.targets.len());
        let mut rest = &mut sources[..];
        let parts = parallel::blocks(self.node_count(), 1 << 10).filter_map(|nodes| {
            let arcs = self.offsets[nodes.end] - self.offsets[nodes.start];
            Some((nodes, rest.split_off_mut(..arcs as usize)?))
        });
        parallel::for_each(parts, |(nodes, part)| {
            let first = self.offsets[nodes.start] as usize;
            for node in nodes.start as u32..nodes.end as u32 {
                let arcs = self.arcs_of(node);
                part[arcs.start - first..arcs.end - first].fill(node);
            }
        });
        sources
    }

    /// A function from a position in [`Self::targets`] to the arc there.
    #[doc(hidden)]
    pub fn arc_finder(&self) -> impl Fn(usize) -> Edge + Sync {
        let sources = self.sources();
        move |arc| Edge {
            source: sources[arc],
            target: self.targets[arc],
            weight: self.weight(arc),
        }
    }

    /// The same graph with each arc turned round.
    pub fn reversed(&self) -> Self {
        let arc_at = self.arc_finder();
        let edge_at = |arc: usize| arc_at(arc).reversed();
        let (nodes, arcs) = (self.node_count(), self.targets.len());
        let (graph, _) = Self::listed(
            nodes,
            arcs,
            &edge_at,
            true,
            self.weights.is_some(),
            Repeats::Kept,
        )
        .expect("it has the same nodes, and as many arcs");
        Self {
            directed: self.directed,
            ..graph
        }
    }

    /// The same edges, each of weight 1.
    pub fn without_weights(&self) -> Self {
        let targets = parallel::collect(self.targets.len(), |arc| self.targets[arc]);
        Self::from_sorted_rows(self.offsets.clone(), targets, self.directed)
    }

    /// Makes a graph without repeats undirected if each arc has a reverse of the same weight, and
    /// tells whether it has.
    #[doc(hidden)]
    pub fn drop_directions_if_symmetric(&mut self) -> bool {
        let has_reverse = |source: u32, arc: usize| {
            let target = self.targets[arc];
            let place = self.neighbours(target).binary_search(&source);
            place.is_ok_and(|place| {
                self.weight(self.arcs_of(target).start + place) == self.weight(arc)
            })
        };
        let lacks_one = |node: usize| {
            !self
                .arcs_of(node as u32)
                .all(|arc| has_reverse(node as u32, arc))
        };
        let is_symmetric = parallel::position(self.node_count(), lacks_one).is_none();
        self.directed &= !is_symmetric;
        is_symmetric
    }

    /// Every arc, in the order of [`Self::targets`].
    pub fn arcs(&self) -> impl Iterator<Item = Edge> + '_ {
        (0..self.node_count() as u32).flat_map(move |source| {
            self.arcs_of(source).map(move |arc| Edge {
                source,
                target: self.targets[arc],
                weight: self.weight(arc),
            })
        })
    }

    /// Every edge, an undirected one once.
    pub fn edges(&self) -> impl Iterator<Item = Edge> + '_ {
        self.arcs()
            .filter(|arc| self.directed || arc.source <= arc.target)
    }
}

impl Edge {
    /// An edge of weight 1.
    pub fn new(source: u32, target: u32) -> Self {
        Self {
            source,
            target,
            weight: 1.0,
        }
    }

    fn reversed(self) -> Self {
        Self {
            source: self.target,
            target: self.source,
            ..self
        }
    }
}
