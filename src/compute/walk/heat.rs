//! Visit counts as values to colour by.
//!
//! Counts span orders of magnitude, so the scales are logarithmic. They are set by the mean count,
//! which p and q move only by leading walks into dead ends: a scale that followed the extremes
//! would hide what the sliders do.

use crate::data::parallel;

/// The ends of the scales, in powers of ten from the mean of the counts.
const NODE_SPAN: [f64; 2] = [-1.0, 0.8];
const EDGE_SPAN: [f64; 2] = [-0.8, 1.2];

/// Each count's logarithm to base ten. A node that no walk reached counts as visited once.
pub fn log_visits(counts: &[u64]) -> Vec<f32> {
    parallel::collect(counts.len(), |node| (counts[node].max(1) as f32).log10())
}

/// The range of [`log_visits`] worth colouring.
pub fn log_visits_range(counts: &[u64]) -> [f64; 2] {
    NODE_SPAN.map(|decades| ((log_mean(counts) + decades) * 10.0).round() / 10.0)
}

/// How many times each count has doubled since `baseline`. One visit is added to both, so that none
/// is infinite.
pub fn gains(counts: &[u64], baseline: &[u64]) -> Vec<f32> {
    parallel::collect(counts.len(), |node| {
        ((counts[node] + 1) as f32 / (baseline[node] + 1) as f32).log2()
    })
}

/// From 0 to 1 for each arc.
pub fn edge_heat(counts: &[u64]) -> Vec<f32> {
    let [cold, hot] = EDGE_SPAN.map(|decades| log_mean(counts) + decades);
    parallel::collect(counts.len(), |arc| {
        (((counts[arc] as f64).log10() - cold) / (hot - cold)).clamp(0.0, 1.0) as f32
    })
}

/// Of the counts above zero, since walks from one start may reach little of a large graph.
fn log_mean(counts: &[u64]) -> f64 {
    let reached = counts.iter().filter(|&&count| count > 0).count();
    (counts.iter().sum::<u64>().max(1) as f64 / reached.max(1) as f64).log10()
}
