//! Ever coarser versions of a graph, down to one node.
//!
//! Forces cannot undo a fold, and move a large piece only slowly. So the coarsest version is laid
//! out first, and each gives the next its start (Walshaw, 2000; Hu, 2005). To make one, every node
//! merges with the neighbour that holds it best, as in a round of Borůvka's algorithm. That at
//! least halves the nodes, even those of a star.

use std::sync::Arc;

use super::Vector;
use super::springs::{Block, Spring, Springs};
use crate::compute::Result;
use crate::compute::graph::DisjointSets;
use crate::compute::walk::draws::{Draws, mix};
use crate::data::{Graph, NONE, Progress, parallel};

/// Nodes without springs merge in groups of this many.
const LOOSE_GROUP: usize = 4;
/// How far a node starts from its parent, at most, against the room that a parent has.
const SCATTER: f32 = 0.5;
/// So many springs take as long in a step as one node's repulsion.
const SPRINGS_PER_NODE: usize = 32;
const TASK_NODES: usize = 256;

pub struct Level {
    pub springs: Springs,
    /// How hard each node repels. They add up to 1.
    pub masses: Vec<f32>,
    /// Each node's node in the next coarser level.
    parents: Vec<u32>,
    /// The sum of the products of their masses, over the pairs of nodes that a path joins.
    pub joined_pairs: f64,
    seed: u64,
}

/// The graph itself comes first, and the last level merges into one node. The graph must have two.
pub fn coarsen(graph: &Graph, seed: u64, progress: &Progress) -> Result<Vec<Arc<Level>>> {
    let springs = Springs::new(graph, progress)?;
    let total = (graph.node_count() + springs.ends.len()) as f32;
    let mass = |node| (1 + springs.of(node).len()) as f32 / total;
    let masses = parallel::collect(graph.node_count(), mass);
    let mut levels = Vec::new();
    let mut level = Level::new(springs, masses, seed);
    while level.len() > 1 {
        let coarser = level.contract(progress)?;
        levels.push(std::mem::replace(&mut level, coarser));
    }
    // What a path joins, some level merges.
    let mut joined_pairs = 0.0;
    for level in levels.iter_mut().rev() {
        joined_pairs += level.joined_pairs;
        level.joined_pairs = joined_pairs;
    }
    Ok(levels.into_iter().map(Arc::new).collect())
}

impl Level {
    fn new(springs: Springs, masses: Vec<f32>, seed: u64) -> Self {
        Self {
            springs,
            masses,
            parents: Vec::new(),
            joined_pairs: 0.0,
            seed: mix(seed.wrapping_add(1)),
        }
    }

    pub fn len(&self) -> usize {
        self.masses.len()
    }

    /// What a step costs, in nodes.
    pub fn size(&self) -> usize {
        self.len() + self.springs.ends.len() / SPRINGS_PER_NODE
    }

    /// Of the nodes that have springs.
    pub fn mean_degree(&self) -> f32 {
        let rows = self.springs.offsets.windows(2);
        let linked = rows.filter(|ends| ends[0] < ends[1]).count();
        self.springs.ends.len() as f32 / linked.max(1) as f32
    }

    /// Of all springs together, each weighted by its strength.
    pub fn spring_length(&self, positions: &[Vector]) -> f32 {
        let mut length = 0.0;
        for (node, position) in positions.iter().enumerate() {
            for spring in self.springs.of(node) {
                length += spring.strength * (positions[spring.far as usize] - position).norm();
            }
        }
        length
    }

    /// Where the nodes start, given where those of the next coarser level are. Each `trial`
    /// scatters them in another way.
    pub fn start(&self, coarser: &[Vector], dim: usize, trial: u64) -> Vec<Vector> {
        let reach = SCATTER / (coarser.len() as f32).sqrt();
        parallel::collect(self.len(), |node| {
            let mut draws = Draws::new(self.seed ^ mix(trial), node);
            // Within a ball, since these places are shown, and a square would catch the eye.
            loop {
                let mut offset = Vector::zeros();
                offset.as_mut_slice()[..dim].fill_with(|| 2.0 * draws.unit() as f32 - 1.0);
                if offset.norm_squared() <= 1.0 {
                    return coarser[self.parents[node] as usize] + offset * reach;
                }
            }
        })
    }

    /// Gives the next coarser level. Sets the parents, and counts the pairs that this merge joins.
    fn contract(&mut self, progress: &Progress) -> Result<Self> {
        self.parents = self.groups();
        let mut masses: Vec<f64> = Vec::new();
        // Each group's nodes make a list, from its last one back.
        let mut lasts = Vec::new();
        let mut earlier = vec![NONE; self.len()];
        for (node, &parent) in self.parents.iter().enumerate() {
            let parent = parent as usize;
            if parent == masses.len() {
                masses.push(0.0);
                lasts.push(NONE);
            }
            let mass = f64::from(self.masses[node]);
            if !self.springs.of(node).is_empty() {
                self.joined_pairs += mass * masses[parent];
            }
            masses[parent] += mass;
            earlier[node] = std::mem::replace(&mut lasts[parent], node as u32);
        }

        let springs = Springs::from_blocks(masses.len(), progress, |groups| {
            let mut sums = vec![0.0; masses.len()];
            let mut ends: Vec<Spring> = Vec::new();
            let add_row = |group: usize| {
                let start = ends.len();
                let mut node = lasts[group];
                while node != NONE {
                    for spring in self.springs.of(node as usize) {
                        let far = self.parents[spring.far as usize];
                        if far as usize == group {
                            continue;
                        }
                        if sums[far as usize] == 0.0 {
                            ends.push(Spring { far, strength: 0.0 });
                        }
                        sums[far as usize] += spring.strength;
                    }
                    node = earlier[node as usize];
                }
                for spring in &mut ends[start..] {
                    spring.strength = std::mem::take(&mut sums[spring.far as usize]);
                }
                ends.len() - start
            };
            let lengths = groups.map(add_row).collect();
            Block { lengths, ends }
        })?;
        let masses = masses.into_iter().map(|mass| mass as f32).collect();
        Ok(Self::new(springs, masses, self.seed))
    }

    /// Each node's group. They are numbered in the order of their first nodes.
    fn groups(&self) -> Vec<u32> {
        let sets = DisjointSets::new(self.len());
        let loose = parallel::map(parallel::blocks(self.len(), TASK_NODES), |nodes| {
            let mut loose = Vec::new();
            for node in nodes {
                match self.partner(node) {
                    Some(partner) => _ = sets.join(node as u32, partner),
                    None => loose.push(node as u32),
                }
            }
            loose
        });
        for group in loose.concat().chunks(LOOSE_GROUP) {
            for &node in group {
                sets.join(group[0], node);
            }
        }
        let mut groups = sets.into_roots();
        let mut count = 0;
        for node in 0..groups.len() {
            let root = groups[node] as usize;
            if root == node {
                groups[node] = count;
                count += 1;
            } else {
                groups[node] = groups[root];
            }
        }
        groups
    }

    /// The neighbour that pulls hardest for its mass, which keeps the groups alike in size. Some
    /// noise, the same at both ends of a spring, breaks up what would be long chains of choices.
    fn partner(&self, node: usize) -> Option<u32> {
        let rate = |&Spring { far, strength }: &Spring| {
            let pair = (node as u64 + 1) * (u64::from(far) + 1);
            let noise = (mix(self.seed ^ pair) >> 40) as f32 / (1 << 24) as f32;
            let rating = strength / self.masses[far as usize] * (1.0 + noise / 2.0);
            // Positive floats order as their bits do.
            u64::from(rating.to_bits()) << 32 | u64::from(far)
        };
        let best = self.springs.of(node).iter().map(rate).max()?;
        Some(best as u32)
    }
}
