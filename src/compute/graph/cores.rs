//! Core numbers, by peeling off the nodes of least degree.

use crate::compute::Result;
use crate::data::{Graph, Progress, parallel};

/// For each node, the largest k for which it lies in a subgraph whose degrees are all k or more.
/// As in NetworkX's `core_number`, arcs in and out both count. Weights and self-loops do not.
pub fn core_numbers(graph: &Graph, progress: &Progress) -> Result<Vec<u32>> {
    let nodes = graph.node_count();
    progress.begin("Peeling cores", nodes as u64);
    let reversed = graph.is_directed().then(|| graph.reversed());
    let rows = |node: u32| {
        let incoming = reversed.as_ref().map(|reversed| reversed.neighbours(node));
        [graph.neighbours(node), incoming.unwrap_or_default()]
    };
    let mut degrees = parallel::collect(nodes, |node| {
        let others = rows(node as u32).into_iter().flatten();
        others.filter(|&&other| other as usize != node).count() as u32
    });

    // A degree stops falling at the core that is being peeled, and is then the node's core number.
    let mut left = Vec::from_iter(0..nodes as u32);
    while let Some(core) = left.iter().map(|&node| degrees[node as usize]).min() {
        let mut peeled = left.clone();
        peeled.retain(|&node| degrees[node as usize] == core);
        let mut next = 0;
        while let Some(&node) = peeled.get(next) {
            next += 1;
            for &other in rows(node).into_iter().flatten() {
                let degree = &mut degrees[other as usize];
                if *degree == core + 1 {
                    peeled.push(other);
                }
                *degree -= u32::from(*degree > core);
            }
            progress.advance(1)?;
        }
        left.retain(|&node| degrees[node as usize] > core);
    }
    Ok(degrees)
}
