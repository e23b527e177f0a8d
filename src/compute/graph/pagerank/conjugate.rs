//! PageRank on an undirected graph, by conjugate gradients.
//!
//! The operator x − damping · inflow(x) is symmetric once products are divided by the nodes' degrees.

use super::TOLERANCE;
use super::chain::Chain;
use crate::compute::Result;
use crate::compute::graph::tasks::{row_tasks, with_parts};
use crate::compute::graph::weights::heaviest;
use crate::data::{Progress, parallel};

#[derive(Clone, Copy)]
struct Node {
    rank: f64,
    residual: f64,
    direction: f64,
    /// The operator's value for the directions.
    image: f64,
    /// 1 over its degree, or 0 if it has no edges.
    norm: f64,
}

/// Positive numbers in nearly the ranks' proportions, unless the weights are too far apart for that.
pub fn estimate(chain: &Chain, damping: f64, progress: &Progress) -> Result<Vec<f64>> {
    let graph = chain.incoming;
    let count = graph.node_count();
    let heaviest = heaviest(graph);
    let mut nodes = parallel::collect(count, |node| {
        let shares = graph
            .arcs_of(node as u32)
            .map(|arc| graph.weight(arc) / heaviest);
        let degree: f64 = shares.sum();
        // A node without edges has its answer from the start.
        let residual = f64::from(degree > 0.0);
        Node {
            rank: 1.0 - residual,
            residual,
            direction: 0.0,
            image: 0.0,
            norm: residual / degree.max(f64::MIN_POSITIVE),
        }
    });
    let mut flows = vec![0.0; count];
    let runs = row_tasks(graph.offsets());
    let total = |parts: Vec<f64>| parts.into_iter().sum::<f64>();
    let mut square: f64 = nodes.iter().map(|node| node.norm).sum();
    let mut kept = 0.0;

    // The error shrinks at each step by this factor at least.
    let rate = damping / (1.0 + (1.0 - damping * damping).sqrt());
    let most_steps = 10.0 + 2.0 * TOLERANCE.ln() / rate.ln();
    for _ in 0..most_steps as usize {
        progress.check()?;
        let parts = with_parts(runs.clone(), &mut nodes).zip(with_parts(runs.clone(), &mut flows));
        parallel::for_each(parts, |((run, nodes), (_, flows))| {
            for ((node, flow), exit) in nodes.iter_mut().zip(flows).zip(&chain.exits.of[run]) {
                node.direction = node.residual + kept * node.direction;
                *flow = node.direction * exit;
            }
        });
        let curvature = total(parallel::map(
            with_parts(runs.clone(), &mut nodes),
            |(run, nodes)| {
                let term = |(row, node): (usize, &mut Node)| {
                    node.image = node.direction - damping * chain.inflow(row as u32, &flows);
                    node.image * node.direction * node.norm
                };
                run.zip(nodes).map(term).sum()
            },
        ));
        let step = square / curvature;
        if !step.is_normal() {
            break;
        }
        let sums = parallel::map(with_parts(runs.clone(), &mut nodes), |(_, nodes)| {
            let (mut square, mut size) = (0.0, 0.0);
            for node in nodes {
                node.rank += step * node.direction;
                node.residual -= step * node.image;
                square += node.residual * node.residual * node.norm;
                size += node.residual.abs();
            }
            (square, size)
        });
        let (squares, sizes) = sums.into_iter().unzip();
        let earlier = std::mem::replace(&mut square, total(squares));
        kept = square / earlier;
        // The ranks add up to `count` or more.
        if total(sizes) <= TOLERANCE * count as f64 {
            break;
        }
    }
    // Each true value lies between these bounds.
    let most = count as f64 / (1.0 - damping);
    Ok(parallel::collect(count, |node| {
        most.min(nodes[node].rank.max(1.0))
    }))
}
