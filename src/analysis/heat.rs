//! Visit counts as values to colour by.
//!
//! Counts span orders of magnitude, so the scales are logarithmic. They are set by the mean count, which p and q
//! move only by leading walks into dead ends: a scale that followed the extremes would hide what the sliders do.

use crate::data::{Graph, parallel};

/// The ends of the scales, in powers of ten from the mean of the counts.
const NODE_SPAN: [f64; 2] = [-1.0, 0.8];
const EDGE_SPAN: [f64; 2] = [-0.3, 1.2];

/// Each count's logarithm to base ten. A node that no walk reached counts as visited once.
pub fn log_visits(counts: &[u64]) -> Vec<f32> {
    parallel::collect(counts.len(), |node| (counts[node].max(1) as f32).log10())
}

/// The range of [`log_visits`] worth colouring.
pub fn log_visits_range(counts: &[u64]) -> [f64; 2] {
    NODE_SPAN.map(|decades| ((log_mean(counts) + decades) * 10.0).round() / 10.0)
}

/// How many times each count has doubled since `baseline`. One visit is added to both, so that none is infinite.
pub fn gains(counts: &[u64], baseline: &[u64]) -> Vec<f32> {
    parallel::collect(counts.len(), |node| ((counts[node] + 1) as f32 / (baseline[node] + 1) as f32).log2())
}

/// From 0 to 1 for each arc. The two arcs of an undirected edge both get the mean of their counts.
pub fn edge_heat(graph: &Graph, counts: &[u64]) -> Vec<f32> {
    let [cold, hot] = EDGE_SPAN.map(|decades| log_mean(counts) + decades);
    let heat_of = |source: u32, arc: usize| {
        let target = graph.targets()[arc];
        let back = (!graph.is_directed()).then(|| graph.neighbours(target).binary_search(&source).ok()).flatten();
        let back = back.map_or(arc, |place| graph.arcs_of(target).start + place);
        let count = (counts[arc] + counts[back]) as f64 / 2.0;
        ((count.log10() - cold) / (hot - cold)).clamp(0.0, 1.0) as f32
    };
    let block = |nodes: std::ops::Range<usize>| -> Vec<f32> {
        let arcs = nodes.flat_map(|node| graph.arcs_of(node as u32).map(move |arc| (node as u32, arc)));
        arcs.map(|(source, arc)| heat_of(source, arc)).collect()
    };
    parallel::map(parallel::blocks(graph.node_count(), 1 << 10), block).concat()
}

/// Of the counts above zero, since walks from one start may reach little of a large graph.
fn log_mean(counts: &[u64]) -> f64 {
    let reached = counts.iter().filter(|&&count| count > 0).count();
    (counts.iter().sum::<u64>().max(1) as f64 / reached.max(1) as f64).log10()
}
