//! What training needs to know of how often walks visit each node, counted on the first of them.
//!
//! A hub is in many of the steps under way at any moment, none of which sees the others' changes,
//! so at full size they would overshoot together. Each node therefore has a pace that scales its
//! own changes. That leaves the loss and its minima as they are.

use super::Training;
use crate::compute::{Device, Phase, Result, Run, Timings};

/// Visits counted at a time, and at least, if the plan has that many.
const SAMPLE: usize = 1 << 20;
/// A node is drawn as a negative in proportion to this power of its visits, as in word2vec.
const POWER: f64 = 0.75;
/// Entries of the table of negatives for the average node.
const ENTRIES: usize = 16;
/// No node moves faster than one with this many times the mean visits.
const HUB: f64 = 2.0;
/// In a smaller graph even the average node fills much of a step, and so is paced as a hub.
const FEWEST_NODES: usize = 24;
/// Visited nodes for each walk that may train at once.
const NODES_PER_WORKER: usize = 16;

pub struct Tables {
    /// Nodes, each about as many times as its chance of being a negative asks. Empty if no walk
    /// takes a step.
    pub negatives: Vec<u32>,
    /// By node, from 0 to 1.
    pub paces: Vec<f32>,
    /// The most walks that may train at once.
    pub workers: usize,
}

impl Tables {
    pub fn new(training: &Training, device: Device, timings: &mut Timings) -> Result<Self> {
        let Training {
            walker,
            plan,
            progress,
            ..
        } = training;
        // An empty range has the plan and the weights checked, even if there are no walks.
        let run = Run {
            device,
            progress: progress.part(),
        };
        timings.add(&walker.walks(plan, 0..0, &run)?.timings);
        let slice = SAMPLE.div_ceil(plan.length + 1);
        let count = plan.count().min(plan.starts.len().max(slice) as u64);
        let mut visits = vec![0u64; walker.graph().node_count()];
        progress.begin("Counting visits", count);
        for first in (0..count).step_by(slice) {
            let walks = walker.walks(plan, first..count.min(first + slice as u64), &run)?;
            timings.add(&walks.timings);
            // A walk that takes no step trains nothing, and many such would make every other node
            // seem a hub.
            let paths = (0..walks.value.count())
                .map(|walk| walks.value.path(walk))
                .filter(|path| path.len() > 1);
            timings.measure(Phase::Build, || {
                paths.flatten().for_each(|&node| visits[node as usize] += 1)
            });
            progress.advance(walks.value.count() as u64)?;
        }
        Ok(timings.measure(Phase::Build, || Self::from_visits(&visits)))
    }

    fn from_visits(visits: &[u64]) -> Self {
        let visited = visits.iter().filter(|&&count| count > 0).count();
        let weights: Vec<f64> = visits
            .iter()
            .map(|&count| (count as f64).powf(POWER))
            .collect();
        let all_visits = visits.iter().sum::<u64>().max(1) as f64;
        let all_weights = weights.iter().sum::<f64>().max(1.0);
        let mut negatives = Vec::new();
        let mut paces = Vec::new();
        let mut covered = 0.0;
        for (node, (&count, weight)) in (0..).zip(visits.iter().zip(weights)) {
            // Both are 1 for the average node, unless there are very few.
            let [as_true, as_negative] = [count as f64 / all_visits, weight / all_weights]
                .map(|s| s * visited.max(FEWEST_NODES) as f64);
            covered += as_negative * ENTRIES as f64;
            negatives.resize(covered.round() as usize, node);
            paces.push((HUB / as_true.max(as_negative).max(HUB)) as f32);
        }
        Self {
            negatives,
            paces,
            workers: visited.div_ceil(NODES_PER_WORKER).max(1),
        }
    }
}
