//! PageRank on a directed graph without cycles, in one pass along the arcs.

use super::exits::Exits;
use crate::data::memory;

/// Positive numbers in the ranks' proportions, or `None` if there is a cycle.
pub fn ranks(exits: &Exits, damping: f64) -> Option<Vec<f64>> {
    let graph = exits.graph;
    // For each node, the arcs to it from nodes that have not passed on their rank.
    let mut waiting: Vec<u32> = memory::zeroed(graph.node_count());
    for &target in graph.targets() {
        waiting[target as usize] += 1;
    }
    let nodes = 0..graph.node_count() as u32;
    let mut ready = Vec::from_iter(nodes.filter(|&node| waiting[node as usize] == 0));
    let mut ranks = vec![1.0; graph.node_count()];
    while let Some(node) = ready.pop() {
        let flow = damping * ranks[node as usize] * exits.of[node as usize];
        for (target, share) in exits.shares(node) {
            ranks[target as usize] += flow * share;
            waiting[target as usize] -= 1;
            if waiting[target as usize] == 0 {
                ready.push(target);
            }
        }
    }
    waiting.iter().all(|&arcs| arcs == 0).then_some(ranks)
}
