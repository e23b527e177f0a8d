//! How walks from one start spread, step by step.

use std::collections::VecDeque;

use crate::data::{Graph, NONE, Walks};

/// Means by step, from step 0, over the walks that get that far. The lists end where the last walk
/// does.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq)]
pub struct Profile {
    /// Edges on the shortest path from the start.
    pub hops: Vec<f64>,
    /// Different nodes seen so far, the start included.
    pub distinct: Vec<f64>,
    /// The share of walks whose step went straight back.
    pub returns: Vec<f64>,
}

impl Profile {
    /// Of walks on `graph` that share their start.
    pub fn of(graph: &Graph, walks: &Walks) -> Self {
        let hops = hops_to_visited(graph, walks);
        let mut last_visitor = vec![usize::MAX; graph.node_count()];
        let mut sums = vec![Sums::default(); walks.length + 1];
        for walk in 0..walks.count() {
            let path = walks.path(walk);
            let mut distinct = 0;
            for (step, (&node, sums)) in path.iter().zip(&mut sums).enumerate() {
                distinct +=
                    u64::from(std::mem::replace(&mut last_visitor[node as usize], walk) != walk);
                sums.walks += 1;
                sums.hops += u64::from(hops[node as usize]);
                sums.distinct += distinct;
                sums.returns += u64::from(step >= 2 && path[step - 2] == node);
            }
        }
        sums.retain(|sums| sums.walks > 0);
        let means = |sum: fn(&Sums) -> u64| {
            sums.iter()
                .map(|sums| sum(sums) as f64 / sums.walks as f64)
                .collect()
        };
        Self {
            hops: means(|sums| sums.hops),
            distinct: means(|sums| sums.distinct),
            returns: means(|sums| sums.returns),
        }
    }
}

#[derive(Clone, Default)]
struct Sums {
    walks: u64,
    hops: u64,
    distinct: u64,
    returns: u64,
}

/// A breadth-first search from the walks' start, which stops once it has met every node that they
/// visit.
fn hops_to_visited(graph: &Graph, walks: &Walks) -> Vec<u32> {
    let mut is_visited = vec![false; graph.node_count()];
    walks
        .nodes
        .iter()
        .filter(|&&node| node != NONE)
        .for_each(|&node| is_visited[node as usize] = true);
    let mut unmet = is_visited.iter().filter(|&&is_visited| is_visited).count();
    let mut hops = vec![NONE; graph.node_count()];
    let mut queue: VecDeque<_> = walks.nodes.first().copied().into_iter().collect();
    queue.iter().for_each(|&start| hops[start as usize] = 0);
    while let Some(node) = queue.pop_front().filter(|_| unmet > 0) {
        unmet -= usize::from(is_visited[node as usize]);
        for &next in graph.neighbours(node) {
            if hops[next as usize] == NONE {
                hops[next as usize] = hops[node as usize] + 1;
                queue.push_back(next);
            }
        }
    }
    hops
}
