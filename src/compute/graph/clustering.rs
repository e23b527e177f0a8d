//! Local clustering coefficients.
//!
//! An edge between two of a node's neighbours is found from its end of lower degree. So a hub's row
//! is read only for its own sake, and the work is at most the edges to the power 1.5.

use super::tasks::{row_tasks, with_parts, with_scratch};
use super::weights::{both_ways, check_weights, heaviest};
use crate::compute::Result;
use crate::data::{Cancelled, Edge, Graph, Progress, Repeats, memory, parallel};

/// The share of the possible triangles through each node that exist, as NetworkX's `clustering`
/// gives it: Fagiolo's for a directed graph, and with weights the geometric mean of a triangle's,
/// as shares of the largest. Self-loops do not count.
pub fn clustering(graph: &Graph, progress: &Progress) -> Result<Vec<f64>> {
    check_weights(graph)?;
    let nodes = graph.node_count();
    progress.begin("Counting triangles", nodes as u64);
    let heaviest = heaviest(graph);
    let factor = |weight: f64| {
        if weight == heaviest {
            1.0
        } else {
            (weight / heaviest).cbrt()
        }
    };
    let joined = graph
        .is_directed()
        .then(|| both_ways(graph, factor))
        .transpose()?;
    let undirected = joined.as_ref().unwrap_or(graph);
    let factor_at = |arc: usize| match &joined {
        Some(joined) => joined.weight(arc),
        None => factor(graph.weight(arc)),
    };
    let rising = toward_higher_degree(
        undirected,
        graph.weights().is_some() || graph.is_directed(),
        &factor_at,
    )?;
    let reversed = graph.is_directed().then(|| graph.reversed());

    let mut coefficients = memory::zeroed(nodes);
    let tasks = with_parts(row_tasks(undirected.offsets()), &mut coefficients);
    // By node, the factor of the edge that joins it to the one in hand.
    let make_factors = || memory::zeroed::<f64>(nodes);
    with_scratch(tasks, make_factors, |factors, (run, coefficients)| {
        for (node, coefficient) in (run.start as u32..).zip(coefficients) {
            let row = undirected.neighbours(node);
            for (&other, arc) in row.iter().zip(undirected.arcs_of(node)) {
                factors[other as usize] = factor_at(arc);
            }
            factors[node as usize] = 0.0;
            let mut triangles = 0.0;
            for &other in row {
                let closing =
                    |arc: usize| rising.weight(arc) * factors[rising.targets()[arc] as usize];
                triangles +=
                    factors[other as usize] * rising.arcs_of(other).map(closing).sum::<f64>();
            }
            for &other in row {
                factors[other as usize] = 0.0;
            }
            if triangles > 0.0 {
                *coefficient = triangles / possible_triangles(graph, reversed.as_ref(), row, node);
            }
            progress.check()?;
        }
        progress.advance(run.len() as u64)?;
        Ok::<_, Cancelled>(())
    })?;
    Ok(coefficients)
}

/// Each edge once, from its end of lower degree, without the self-loops.
fn toward_higher_degree(
    graph: &Graph,
    weighted: bool,
    weight_at: &(impl Fn(usize) -> f64 + Sync),
) -> Result<Graph> {
    let rank = |node: u32| (graph.arcs_of(node).len(), node);
    let rising = parallel::map(row_tasks(graph.offsets()), |run| {
        let mut rising = Vec::new();
        for node in run.start as u32..run.end as u32 {
            let rises = |&arc: &usize| rank(node) < rank(graph.targets()[arc]);
            rising.extend(
                graph
                    .arcs_of(node)
                    .filter(rises)
                    .map(|arc| [node, arc as u32]),
            );
        }
        rising
    })
    .concat();
    let edge_at = |place: usize| {
        let [source, arc] = rising[place];
        Edge {
            source,
            target: graph.targets()[arc as usize],
            weight: weight_at(arc as usize),
        }
    };
    Ok(Graph::listed(
        graph.node_count(),
        rising.len(),
        &edge_at,
        true,
        weighted,
        Repeats::Kept,
    )?
    .0)
}

/// `neighbours` are those in either direction.
fn possible_triangles(
    graph: &Graph,
    reversed: Option<&Graph>,
    neighbours: &[u32],
    node: u32,
) -> f64 {
    let others = |row: &[u32]| (row.len() - usize::from(row.binary_search(&node).is_ok())) as f64;
    let distinct = others(neighbours);
    let Some(reversed) = reversed else {
        return distinct * (distinct - 1.0) / 2.0;
    };
    let degree = others(graph.neighbours(node)) + others(reversed.neighbours(node));
    let mutual = degree - distinct;
    degree * (degree - 1.0) - 2.0 * mutual
}
