//! Connected components, by union-find. This is one pass over the edges, so it has no CUDA half.

use std::cmp::Reverse;

use super::DisjointSets;
use crate::data::Graph;

/// Each node's component, whatever the edges' directions. They are numbered from the largest, and
/// equal ones by their first node.
pub fn components(graph: &Graph) -> Vec<u32> {
    let sets = DisjointSets::new(graph.node_count());
    for edge in graph.edges() {
        sets.join(edge.source, edge.target);
    }
    numbered_by_size(&sets.into_roots())
}

/// Renumbers groups from the largest, and equal ones in their present order. Numbers are below
/// `groups.len()`.
pub(super) fn numbered_by_size(groups: &[u32]) -> Vec<u32> {
    let mut sizes = vec![0u32; groups.len()];
    groups.iter().for_each(|&group| sizes[group as usize] += 1);
    let mut used: Vec<usize> = (0..sizes.len()).filter(|&group| sizes[group] > 0).collect();
    used.sort_by_key(|&group| Reverse(sizes[group]));
    let mut numbers = sizes;
    used.into_iter()
        .zip(0..)
        .for_each(|(group, number)| numbers[group] = number);
    groups
        .iter()
        .map(|&group| numbers[group as usize])
        .collect()
}
