//! Shortest paths, by Dijkstra's method.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::weights::{check_weights, heaviest};
use crate::compute::{Error, Result};
use crate::data::{Cancelled, Graph, NONE, Progress};

/// Nodes between two looks at the progress.
const CHECK_NODES: usize = 1 << 12;

/// A way from one node to another.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// In order, with both ends.
    pub nodes: Vec<u32>,
    /// The sum of its edges' weights, or their number.
    pub length: f64,
}

/// One of the shortest paths along the arcs, if any leads from `source` to `target`. Weights are
/// lengths.
pub fn shortest_path(
    graph: &Graph,
    source: u32,
    target: u32,
    progress: &Progress,
) -> Result<Option<Path>> {
    check_weights(graph)?;
    let limit = graph.node_count();
    if source.max(target) as usize >= limit {
        return Err(Error::Node {
            list: "a path's ends",
            limit,
            node: source.max(target).into(),
        });
    }
    progress.begin("Finding a path", 0);
    let mut search = Dijkstra::new(graph);
    search.run(source, Some(target), progress)?;
    if search.settled.last() != Some(&target) {
        return Ok(None);
    }
    let before = |&node: &u32| (node != source).then(|| search.parents[node as usize]);
    let mut nodes = Vec::from_iter(std::iter::successors(Some(target), before));
    nodes.reverse();
    let length = search.distances[target as usize] / search.scale;
    if length.is_infinite() {
        return Err(Error::DistanceOutOfRange);
    }
    Ok(Some(Path { nodes, length }))
}

/// A search that can start again at a cost in proportion to what it last reached.
pub(super) struct Dijkstra<'a> {
    graph: &'a Graph,
    /// A power of two by which the weights are multiplied, so that no sum overflows.
    scale: f64,
    distances: Vec<f64>,
    parents: Vec<u32>,
    /// The nodes that were reached, nearest first.
    pub settled: Vec<u32>,
}

impl<'a> Dijkstra<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let headroom = 2f64.powi(32);
        let may_overflow = heaviest(graph) > f64::MAX / headroom;
        Self {
            graph,
            scale: if may_overflow { headroom.recip() } else { 1.0 },
            distances: vec![f64::INFINITY; graph.node_count()],
            parents: vec![NONE; graph.node_count()],
            settled: Vec::new(),
        }
    }

    /// One that has stopped at a `goal` cannot run again.
    pub fn run(
        &mut self,
        source: u32,
        goal: Option<u32>,
        progress: &Progress,
    ) -> Result<(), Cancelled> {
        for node in self.settled.drain(..) {
            self.distances[node as usize] = f64::INFINITY;
        }
        self.distances[source as usize] = 0.0;
        // The bits of floats that are not negative have the floats' order.
        let mut frontier = BinaryHeap::from([Reverse((0, source))]);
        while let Some(Reverse((bits, node))) = frontier.pop() {
            if bits != self.distances[node as usize].to_bits() {
                continue;
            }
            self.settled.push(node);
            if goal == Some(node) {
                break;
            }
            for (arc, &next) in self.graph.arcs_of(node).zip(self.graph.neighbours(node)) {
                let distance = self.distance_through(node, arc);
                if distance < self.distances[next as usize] {
                    self.distances[next as usize] = distance;
                    self.parents[next as usize] = node;
                    frontier.push(Reverse((distance.to_bits(), next)));
                }
            }
            if self.settled.len().is_multiple_of(CHECK_NODES) {
                progress.check()?;
            }
        }
        Ok(())
    }

    fn distance_through(&self, node: u32, arc: usize) -> f64 {
        self.distances[node as usize] + self.graph.weight(arc) * self.scale
    }

    /// Whether an arc from a settled node lies on a shortest path. Of one so light that it rounds to
    /// nothing, that is true only if the search took it, lest such arcs form a cycle.
    pub fn is_shortest(&self, node: u32, arc: usize) -> bool {
        let next = self.graph.targets()[arc] as usize;
        let is_further = self.distances[next] > self.distances[node as usize];
        self.distance_through(node, arc) == self.distances[next]
            && (is_further || self.parents[next] == node)
    }
}
