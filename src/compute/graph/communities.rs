//! Communities by the Louvain method (Blondel, Guillaume, Lambiotte and Lefebvre, 2008).
//!
//! Each node in turn joins the neighbouring group that raises modularity most, then the groups
//! become the nodes of a smaller graph. Every move depends on the one before, so there is no CUDA
//! half.

use super::components::numbered_by_size;
use crate::compute::Result;
use crate::data::{Edge, Graph, Progress};

/// Later sweeps move next to nothing, and the next level makes up for them.
const MOST_SWEEPS: usize = 16;

/// Each node's community, numbered from the largest. Directions are ignored, and an edge whose
/// weight is not a positive number counts for nothing. The result is a good split, and not always
/// the best.
pub fn communities(graph: &Graph, progress: &Progress) -> Result<Vec<u32>> {
    let edges = || {
        graph
            .edges()
            .filter(|edge| edge.weight > 0.0 && edge.weight.is_finite())
    };
    let heaviest = edges().map(|edge| edge.weight).fold(0.0, f64::max);
    let both_ways = edges().flat_map(
        |Edge {
             source,
             target,
             weight,
         }| {
            [(source, target), (target, source)].map(|(source, target)| Edge {
                source,
                target,
                weight: weight / heaviest,
            })
        },
    );
    let mut arcs = Vec::from_iter(both_ways);
    let mut count = graph.node_count();
    let mut of_node = Vec::from_iter(0..count as u32);
    progress.begin("Finding communities", 0);
    loop {
        let level = Graph::merged(count, arcs, true, true)?.0;
        let groups = numbered_by_size(&move_nodes(&level, progress)?);
        let group_count = groups.iter().max().map_or(0, |&last| last as usize + 1);
        if group_count == count {
            return Ok(numbered_by_size(&of_node));
        }
        let group_of = |node: u32| groups[node as usize];
        of_node
            .iter_mut()
            .for_each(|group| *group = group_of(*group));
        arcs = level
            .arcs()
            .map(|arc| Edge {
                source: group_of(arc.source),
                target: group_of(arc.target),
                ..arc
            })
            .collect();
        count = group_count;
    }
}

/// Moves nodes between groups, which start with one each.
fn move_nodes(graph: &Graph, progress: &Progress) -> Result<Vec<u32>> {
    let nodes = 0..graph.node_count() as u32;
    let weights = graph.weights().unwrap_or_default();
    let strengths: Vec<f64> = nodes
        .clone()
        .map(|node| weights[graph.arcs_of(node)].iter().sum())
        .collect();
    let total: f64 = strengths.iter().sum();
    let mut groups = Vec::from_iter(nodes.clone());
    let mut volumes = strengths.clone();
    // By group: the weight that joins it to the node being moved.
    let mut ties = vec![0.0; groups.len()];
    for _ in 0..MOST_SWEEPS {
        let mut has_moved = false;
        for node in nodes.clone() {
            progress.check()?;
            let own = groups[node as usize] as usize;
            let strength = strengths[node as usize];
            let others = || {
                graph
                    .arcs_of(node)
                    .filter(|&arc| graph.targets()[arc] != node)
            };
            let group_at = |arc: usize| groups[graph.targets()[arc] as usize] as usize;
            others().for_each(|arc| ties[group_at(arc)] += weights[arc]);
            volumes[own] -= strength;
            let gain = |group: usize| ties[group] - volumes[group] * strength / total;
            let best = others().map(group_at).fold(own, |best, group| {
                if gain(group) > gain(best) {
                    group
                } else {
                    best
                }
            });
            others().for_each(|arc| ties[group_at(arc)] = 0.0);
            volumes[best] += strength;
            groups[node as usize] = best as u32;
            has_moved |= best != own;
        }
        if !has_moved {
            break;
        }
    }
    Ok(groups)
}
