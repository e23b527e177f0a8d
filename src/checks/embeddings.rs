//! Graphs with planted communities, and how well an embedding finds them.

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::data::{Edge, Graph, Matrix};

/// The share of edges that are drawn inside a community.
const INSIDE: f64 = 0.8;
/// Nodes whose nearest vector is looked for.
const SAMPLE: usize = 200;

/// Node `n` belongs to community `n % groups`, which has `size` nodes. The first of each are hubs.
/// Repeats among the `edges` merge.
pub fn communities(groups: u32, size: u32, edges: usize, seed: u64) -> Graph {
    let mut random = SmallRng::seed_from_u64(seed);
    let edge = |_| {
        let home = random.random_range(0..groups);
        let away = if random.random_bool(INSIDE) {
            home
        } else {
            random.random_range(0..groups)
        };
        let hub = (random.random::<f64>().powi(4) * f64::from(size)) as u32;
        Edge::new(
            random.random_range(0..size) * groups + home,
            hub * groups + away,
        )
    };
    let edges = (0..edges).map(edge).collect();
    Graph::merged((groups * size) as usize, edges, false, false)
        .expect("the edges name these nodes")
        .0
}

/// The share of some nodes whose nearest other vector, by cosine, is of their own community.
pub fn purity(vectors: &Matrix, groups: u32) -> f64 {
    let rows = vectors.to_rows::<f32>();
    let groups = groups as usize;
    let dot = |a: usize, b: usize| {
        rows.row(a)
            .iter()
            .zip(rows.row(b))
            .map(|(a, b)| a * b)
            .sum::<f32>()
    };
    let lengths = Vec::from_iter((0..rows.len()).map(|node| dot(node, node).sqrt()));
    let is_among_its_own = |&node: &usize| {
        let others = (0..rows.len()).filter(|&other| other != node);
        let nearest = others
            .map(|other| (dot(node, other) / lengths[other], other))
            .max_by(|a, b| a.0.total_cmp(&b.0));
        nearest.is_some_and(|(cosine, other)| cosine.is_finite() && other % groups == node % groups)
    };
    let sample = (0..rows.len()).step_by(rows.len().div_ceil(SAMPLE).max(1));
    sample.clone().filter(is_among_its_own).count() as f64 / sample.len() as f64
}
