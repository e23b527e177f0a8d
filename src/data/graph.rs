//! Graphs in compressed sparse rows.

use std::ops::Range;

use super::{MAX_ROWS, NONE, parallel};

/// One edge as a file lists it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    pub source: u32,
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
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GraphError {
    #[error("an edge names node {node}, but there are only {node_count} nodes")]
    UnknownNode { node: u32, node_count: usize },
    #[error("{0} nodes are more than the limit of {MAX_ROWS}")]
    TooManyNodes(usize),
    #[error("{0} directed edges are more than the limit of {limit}", limit = NONE - 1)]
    TooManyEdges(usize),
}

/// Each node's outgoing arcs, sorted by target. An undirected edge is two arcs, and a self-loop one.
#[derive(Clone, Debug, PartialEq)]
pub struct Graph {
    offsets: Vec<u32>,
    targets: Vec<u32>,
    weights: Option<Vec<f64>>,
    directed: bool,
}

impl Graph {
    /// Keeps every edge, repeats included.
    pub fn new(node_count: usize, edges: &[Edge], directed: bool, weighted: bool) -> Result<Self, GraphError> {
        check_nodes(node_count, edges)?;
        let reversed = edges.iter().filter(|edge| !directed && edge.source != edge.target).map(|edge| edge.reversed());
        let (offsets, arcs) = sorted_by_ends(node_count, edges.iter().copied().chain(reversed))?;
        let targets = parallel::collect(arcs.len(), |arc| arcs[arc].target);
        Ok(Self {
            offsets,
            targets,
            weights: weighted.then(|| parallel::collect(arcs.len(), |arc| arcs[arc].weight)),
            directed,
        })
    }

    /// Builds a graph as readers do: a repeated edge adds its weight, and in an undirected graph a pair
    /// listed both ways is one edge with the larger weight.
    pub fn merged(
        node_count: usize,
        mut edges: Vec<Edge>,
        directed: bool,
        weighted: bool,
    ) -> Result<(Self, Merges), GraphError> {
        check_nodes(node_count, &edges)?;
        let repeated = merge_equal(node_count, &mut edges, |a, b| a + b)?;
        let mut reversed = 0;
        if !directed {
            edges.iter_mut().filter(|edge| edge.source > edge.target).for_each(|edge| *edge = edge.reversed());
            // A NaN must survive, so that walking refuses it.
            reversed = merge_equal(node_count, &mut edges, |a, b| if b > a || b.is_nan() { b } else { a })?;
        }
        Ok((Self::new(node_count, &edges, directed, weighted)?, Merges { repeated, reversed }))
    }

    /// Wraps unweighted rows that are already sorted, and symmetric unless `directed`.
    pub(crate) fn from_sorted_rows(offsets: Vec<u32>, targets: Vec<u32>, directed: bool) -> Self {
        Self { offsets, targets, weights: None, directed }
    }

    pub fn node_count(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Edges as people count them: an undirected one once.
    pub fn edge_count(&self) -> usize {
        if self.directed { self.targets.len() } else { self.edges().count() }
    }

    pub fn is_directed(&self) -> bool {
        self.directed
    }

    /// Where each node's arcs start in [`Self::targets`], and where the last node's end.
    pub fn offsets(&self) -> &[u32] {
        &self.offsets
    }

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

    #[inline]
    pub fn neighbours(&self, node: u32) -> &[u32] {
        &self.targets[self.arcs_of(node)]
    }

    /// Every arc, in the order of [`Self::targets`].
    pub fn arcs(&self) -> impl Iterator<Item = Edge> + '_ {
        (0..self.node_count() as u32).flat_map(move |source| {
            self.arcs_of(source).map(move |arc| Edge {
                source,
                target: self.targets[arc],
                weight: self.weights.as_ref().map_or(1.0, |weights| weights[arc]),
            })
        })
    }

    /// Every edge, an undirected one once.
    pub fn edges(&self) -> impl Iterator<Item = Edge> + '_ {
        self.arcs().filter(|arc| self.directed || arc.source <= arc.target)
    }
}

impl Edge {
    /// An edge of weight 1.
    pub fn new(source: u32, target: u32) -> Self {
        Self { source, target, weight: 1.0 }
    }

    fn reversed(self) -> Self {
        Self { source: self.target, target: self.source, ..self }
    }
}

fn check_nodes(node_count: usize, edges: &[Edge]) -> Result<(), GraphError> {
    if node_count > MAX_ROWS {
        return Err(GraphError::TooManyNodes(node_count));
    }
    match edges.iter().map(|edge| edge.source.max(edge.target)).max() {
        Some(node) if node as usize >= node_count => Err(GraphError::UnknownNode { node, node_count }),
        _ => Ok(()),
    }
}

/// Sorts stably: by counting for the sources, and then each node's few edges by target. Also gives the offsets.
fn sorted_by_ends(
    node_count: usize,
    edges: impl Iterator<Item = Edge> + Clone,
) -> Result<(Vec<u32>, Vec<Edge>), GraphError> {
    let count = edges.clone().count();
    if count >= NONE as usize {
        return Err(GraphError::TooManyEdges(count));
    }
    // Each node's cursor starts one slot late, so that it ends as the next node's offset.
    let mut offsets = vec![0; node_count + 2];
    edges.clone().for_each(|edge| offsets[edge.source as usize + 2] += 1);
    (1..offsets.len()).for_each(|node| offsets[node] += offsets[node - 1]);
    let mut sorted = parallel::collect(count, |_| Edge::new(0, 0));
    edges.for_each(|edge| {
        let cursor = &mut offsets[edge.source as usize + 1];
        sorted[*cursor as usize] = edge;
        *cursor += 1;
    });
    offsets.pop();
    let mut rest = &mut sorted[..];
    let parts = parallel::blocks(node_count, 1 << 10)
        .filter_map(|nodes| rest.split_off_mut(..(offsets[nodes.end] - offsets[nodes.start]) as usize));
    parallel::for_each(parts, |part| {
        part.chunk_by_mut(|a, b| a.source == b.source).for_each(|row| row.sort_by_key(|edge| edge.target))
    });
    Ok((offsets, sorted))
}

/// Folds edges with the same ends into one, in file order, and counts those that went.
fn merge_equal(node_count: usize, edges: &mut Vec<Edge>, combine: fn(f64, f64) -> f64) -> Result<usize, GraphError> {
    let listed = edges.len();
    *edges = sorted_by_ends(node_count, edges.iter().copied())?.1;
    edges.dedup_by(|later, kept| {
        let same = (later.source, later.target) == (kept.source, kept.target);
        if same {
            kept.weight = combine(kept.weight, later.weight);
        }
        same
    });
    Ok(listed - edges.len())
}
