//! Modularity, with weights as shares of the heaviest.

use super::level::Volume;
use crate::compute::graph::tasks::row_tasks;
use crate::compute::graph::weights::heaviest;
use crate::data::{Graph, parallel};

pub struct Objective<'a> {
    graph: &'a Graph,
    resolution: f64,
    heaviest: f64,
    pub volumes: Vec<Volume>,
    /// The weight of all edges.
    pub total: f64,
}

impl<'a> Objective<'a> {
    pub fn new(graph: &'a Graph, resolution: f64) -> Self {
        let mut this = Self {
            graph,
            resolution,
            heaviest: heaviest(graph),
            volumes: Vec::new(),
            total: 0.0,
        };
        let reversed = graph.is_directed().then(|| graph.reversed());
        this.volumes = parallel::collect(graph.node_count(), |node| {
            let row_sum = |graph: &Graph| this.row_sum(graph, node as u32, |_| true);
            let out = row_sum(graph);
            Volume {
                out,
                into: reversed.as_ref().map_or(out, row_sum),
            }
        });
        this.total = this.volumes.iter().map(|volume| volume.out).sum();
        this
    }

    pub fn weigh(&self, weight: f64) -> f64 {
        if weight > 0.0 && weight.is_finite() {
            weight / self.heaviest
        } else {
            0.0
        }
    }

    /// The weight of a node's arcs to those that pass the test. An undirected edge has half of its
    /// weight in each of its two arcs.
    #[inline]
    fn row_sum(&self, graph: &Graph, node: u32, test: impl Fn(u32) -> bool) -> f64 {
        let halves =
            |other: u32| u32::from(test(other)) << u32::from(graph.is_directed() || other == node);
        let row = graph.neighbours(node).iter();
        let Some(weights) = graph.weights() else {
            return row.map(|&other| u64::from(halves(other))).sum::<u64>() as f64 / 2.0;
        };
        let weighted = row.zip(&weights[graph.arcs_of(node)]);
        weighted
            .map(|(&other, &weight)| f64::from(halves(other)) * self.weigh(weight))
            .sum::<f64>()
            / 2.0
    }

    pub fn modularity(&self, labels: &[u32]) -> f64 {
        let inside = |node: usize| {
            let label = labels[node];
            self.row_sum(self.graph, node as u32, |other| {
                labels[other as usize] == label
            })
        };
        let parts = parallel::map(row_tasks(self.graph.offsets()), |run| {
            run.map(inside).sum::<f64>()
        });
        let count = labels.iter().max().map_or(0, |&last| last as usize + 1);
        let mut volumes = vec![Volume::default(); count];
        for (&label, &volume) in labels.iter().zip(&self.volumes) {
            volumes[label as usize] += volume;
        }
        let expected: f64 = volumes
            .iter()
            .map(|volume| volume.out * volume.into / self.total)
            .sum();
        (parts.iter().sum::<f64>() - self.resolution * expected) / self.total
    }
}
