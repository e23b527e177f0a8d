//! Graphs in compressed sparse rows.

use std::ops::Range;

use super::{MAX_ROWS, NONE, parallel};

/// One edge as a file lists it.
#[derive(Clone, Copy, Debug, PartialEq)]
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
}

impl Graph {
    /// Keeps every edge, repeats included.
    pub fn new(
        node_count: usize,
        edges: &[Edge],
        directed: bool,
        weighted: bool,
    ) -> Result<Self, GraphError> {
        check_nodes(node_count, edges)?;
        let reversed = edges
            .iter()
            .filter(|edge| !directed && edge.source != edge.target)
            .map(|edge| edge.reversed());
        let (offsets, arcs) =
            sorted_by_ends(node_count, edges.iter().copied().chain(reversed), |edge| {
                edge
            })?;
        let targets = parallel::collect(arcs.len(), |arc| arcs[arc].target);
        Ok(Self {
            offsets,
            targets,
            weights: weighted.then(|| parallel::collect(arcs.len(), |arc| arcs[arc].weight)),
            directed,
        })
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
        Self::merged_as(node_count, edges, directed, weighted, false)
    }

    /// With `assume_symmetric`, a pair that is listed both ways keeps the larger weight, whatever
    /// the other pairs are.
    #[doc(hidden)]
    pub fn merged_as(
        node_count: usize,
        edges: Vec<Edge>,
        directed: bool,
        weighted: bool,
        assume_symmetric: bool,
    ) -> Result<(Self, Merges), GraphError> {
        check_nodes(node_count, &edges)?;
        let oriented = |edge: Edge| {
            if !directed && edge.source > edge.target {
                edge.reversed()
            } else {
                edge
            }
        };
        let (_, listed) = sorted_by_ends(node_count, edges.iter().copied(), oriented)?;
        drop(edges);
        let ends = |&edge: &Edge| (oriented(edge).source, oriented(edge).target);
        let pairs = || listed.chunk_by(|a, b| ends(a) == ends(b));
        let is_symmetric = !directed && (assume_symmetric || pairs().all(is_mirrored));
        let mut merges = Merges {
            is_symmetric,
            ..Merges::default()
        };
        let merge = |pair: &[Edge]| {
            let both_ways = weights_each_way(pair);
            merges.reversed += usize::from(both_ways.is_some());
            merges.repeated += pair.len() - 1 - usize::from(both_ways.is_some());
            let weight = match both_ways {
                // A NaN must survive, so that walking refuses it.
                Some([up, down]) if is_symmetric => {
                    if down > up || down.is_nan() {
                        down
                    } else {
                        up
                    }
                }
                _ => pair.iter().map(|edge| edge.weight).sum(),
            };
            Edge {
                weight,
                ..oriented(pair[0])
            }
        };
        let edges: Vec<_> = pairs().map(merge).collect();
        drop(listed);
        Ok((Self::new(node_count, &edges, directed, weighted)?, merges))
    }

    /// Wraps unweighted rows that are already sorted, and symmetric unless `directed`.
    #[doc(hidden)]
    pub fn from_sorted_rows(offsets: Vec<u32>, targets: Vec<u32>, directed: bool) -> Self {
        Self {
            offsets,
            targets,
            weights: None,
            directed,
        }
    }

    /// The number of nodes, with or without edges.
    pub fn node_count(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Edges as people count them: an undirected one once.
    pub fn edge_count(&self) -> usize {
        if self.directed {
            self.targets.len()
        } else {
            self.edges().count()
        }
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

fn check_nodes(node_count: usize, edges: &[Edge]) -> Result<(), GraphError> {
    if node_count > MAX_ROWS {
        return Err(GraphError::TooManyNodes(node_count));
    }
    match edges.iter().map(|edge| edge.source.max(edge.target)).max() {
        Some(node) if node as usize >= node_count => {
            Err(GraphError::UnknownNode { node, node_count })
        }
        _ => Ok(()),
    }
}

/// Sorts stably: by counting for the sources, and then each node's few edges by target. Also gives
/// the offsets. An edge goes where its `key` belongs.
fn sorted_by_ends(
    node_count: usize,
    edges: impl Iterator<Item = Edge> + Clone,
    key: impl Fn(Edge) -> Edge + Sync,
) -> Result<(Vec<u32>, Vec<Edge>), GraphError> {
    let count = edges.clone().count();
    if count >= NONE as usize {
        return Err(GraphError::TooManyEdges(count));
    }
    // Each node's cursor starts one slot late, so that it ends as the next node's offset.
    let mut offsets = vec![0; node_count + 2];
    edges
        .clone()
        .for_each(|edge| offsets[key(edge).source as usize + 2] += 1);
    (1..offsets.len()).for_each(|node| offsets[node] += offsets[node - 1]);
    let mut sorted = parallel::collect(count, |_| Edge::new(0, 0));
    edges.for_each(|edge| {
        let cursor = &mut offsets[key(edge).source as usize + 1];
        sorted[*cursor as usize] = edge;
        *cursor += 1;
    });
    offsets.pop();
    let mut rest = &mut sorted[..];
    let parts = parallel::blocks(node_count, 1 << 10).filter_map(|nodes| {
        rest.split_off_mut(..(offsets[nodes.end] - offsets[nodes.start]) as usize)
    });
    parallel::for_each(parts, |part| {
        part.chunk_by_mut(|&a, &b| key(a).source == key(b).source)
            .for_each(|row| row.sort_by_key(|&edge| key(edge).target))
    });
    Ok((offsets, sorted))
}

/// Of edges between two nodes, the total weight in each direction, if both are listed.
fn weights_each_way(pair: &[Edge]) -> Option<[f64; 2]> {
    let total = |rises: bool| {
        let way = pair
            .iter()
            .filter(|edge| (edge.source < edge.target) == rises);
        way.map(|edge| edge.weight)
            .reduce(|sum, weight| sum + weight)
    };
    Some([total(true)?, total(false)?])
}

/// Weights that were computed once for each direction may differ by a 32-bit float's rounding.
fn is_mirrored(pair: &[Edge]) -> bool {
    let differ = |[up, down]: [f64; 2]| (up - down).abs() > 1e-6 * up.abs().min(down.abs());
    pair[0].source == pair[0].target
        || weights_each_way(pair).is_some_and(|weights| !differ(weights))
}
