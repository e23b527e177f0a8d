//! Connected components, by union-find. This is one pass over the edges, so it has no CUDA half.

use std::cmp::Reverse;

use crate::data::Graph;

/// Each node's component, whatever the edges' directions. They are numbered from the largest, and
/// equal ones by their first node.
pub fn components(graph: &Graph) -> Vec<u32> {
    let mut parents: Vec<u32> = (0..graph.node_count() as u32).collect();
    for edge in graph.edges() {
        let a = root_of(&mut parents, edge.source);
        let b = root_of(&mut parents, edge.target);
        parents[a.max(b) as usize] = a.min(b);
    }
    // A parent comes before its children, so one pass in order reaches every root.
    for node in 0..parents.len() {
        parents[node] = parents[parents[node] as usize];
    }
    numbered_by_size(&parents)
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

/// Halves the path on the way.
fn root_of(parents: &mut [u32], mut node: u32) -> u32 {
    while parents[node as usize] != node {
        parents[node as usize] = parents[parents[node as usize] as usize];
        node = parents[node as usize];
    }
    node
}
