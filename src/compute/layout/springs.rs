//! A graph as the layout sees it: undirected springs of bounded strength, in connected parts.

use std::ops::RangeInclusive;

use crate::data::{Edge, Graph};

/// Relative to a typical edge. Weaker springs would let nodes drift out of view, and stronger ones
/// fuse them.
const STRENGTHS: RangeInclusive<f64> = 0.25..=4.0;

pub struct Springs {
    offsets: Vec<usize>,
    /// Each node's springs, as the far end and the strength.
    ends: Vec<(u32, f32)>,
}

impl Springs {
    pub fn new(graph: &Graph) -> Self {
        let links = || graph.edges().filter(|edge| edge.source != edge.target);
        let mut offsets = vec![0; graph.node_count() + 1];
        for Edge { source, target, .. } in links() {
            offsets[source as usize] += 1;
            offsets[target as usize] += 1;
        }
        // Each offset starts at the end of its row, and reaches the start as the row fills.
        for node in 0..graph.node_count() {
            offsets[node + 1] += offsets[node];
        }
        let mut ends = vec![(0, 0.0); offsets[graph.node_count()]];
        let typical = typical_weight(graph);
        for Edge {
            source,
            target,
            weight,
        } in links()
        {
            let strength = (weight / typical)
                .sqrt()
                .max(*STRENGTHS.start())
                .min(*STRENGTHS.end()) as f32;
            for (near, far) in [(source, target), (target, source)] {
                offsets[near as usize] -= 1;
                ends[offsets[near as usize]] = (far, strength);
            }
        }
        Self { offsets, ends }
    }

    pub fn node_count(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Where each node's springs start, and all of them.
    pub fn rows(&self) -> (&[usize], &[(u32, f32)]) {
        (&self.offsets, &self.ends)
    }

    #[inline]
    pub fn of(&self, node: u32) -> &[(u32, f32)] {
        &self.ends[self.offsets[node as usize]..self.offsets[node as usize + 1]]
    }

    /// How hard a node repels.
    #[inline]
    pub fn mass(&self, node: u32) -> f32 {
        1.0 + self.of(node).len() as f32
    }

    /// The nodes of each connected part.
    pub fn parts(&self) -> Vec<Vec<u32>> {
        let mut seen = vec![false; self.node_count()];
        let mut is_new = |&node: &u32| !std::mem::replace(&mut seen[node as usize], true);
        let part_from = |first| {
            let mut part = is_new(&first).then(|| vec![first])?;
            let mut visited = 0;
            while let Some(&node) = part.get(visited) {
                part.extend(self.of(node).iter().map(|end| end.0).filter(&mut is_new));
                visited += 1;
            }
            Some(part)
        };
        (0..self.node_count() as u32)
            .filter_map(part_from)
            .collect()
    }
}

/// The median of the positive weights.
fn typical_weight(graph: &Graph) -> f64 {
    let mut weights = graph.weights().unwrap_or_default().to_vec();
    weights.retain(|&weight| weight > 0.0 && weight.is_finite());
    let middle = weights.len() / 2;
    if weights.is_empty() {
        1.0
    } else {
        *weights.select_nth_unstable_by(middle, f64::total_cmp).1
    }
}
