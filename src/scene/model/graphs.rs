//! What a layer keeps about its graphs: its file's, and one built from its points.

use std::sync::Arc;

use super::GraphKind;
use crate::compute::walk::Walker;
use crate::data::{Degree, Graph};

#[derive(Clone, Default)]
pub struct Graphs {
    pub built: Option<BuiltGraph>,
    pub(crate) own: Option<GraphStats>,
}

/// A graph made from a layer's points.
#[derive(Clone)]
pub struct BuiltGraph {
    pub kind: GraphKind,
    pub(crate) stats: GraphStats,
}

#[derive(Clone)]
pub struct GraphStats {
    pub edge_count: usize,
    /// How many nodes have each degree, from 0 to the highest.
    pub degree_counts: Vec<usize>,
    /// The nodes that no edge leaves.
    pub dead_end_count: usize,
    pub component_count: usize,
    pub largest_component: usize,
    pub(crate) walker: Arc<Walker>,
}

impl Graphs {
    /// Of the graph that the layer shows.
    pub fn stats(&self) -> Option<&GraphStats> {
        self.built
            .as_ref()
            .map(|built| &built.stats)
            .or(self.own.as_ref())
    }

    pub(crate) fn walker(&self) -> Option<&Arc<Walker>> {
        self.stats().map(|stats| &stats.walker)
    }

    pub(crate) fn walkers_mut(&mut self) -> impl Iterator<Item = &mut Arc<Walker>> {
        let all = self
            .built
            .iter_mut()
            .map(|built| &mut built.stats)
            .chain(&mut self.own);
        all.map(|stats| &mut stats.walker)
    }
}

impl GraphStats {
    /// Reads every edge.
    pub(crate) fn of(graph: &Arc<Graph>, components: &[u32]) -> Self {
        let degrees = Degree::Total.counts(graph);
        let mut degree_counts = vec![0; degrees.iter().max().map_or(0, |&most| most as usize) + 1];
        for degree in degrees {
            degree_counts[degree as usize] += 1;
        }
        Self {
            edge_count: graph.edge_count(),
            degree_counts,
            dead_end_count: graph
                .offsets()
                .windows(2)
                .filter(|ends| ends[0] == ends[1])
                .count(),
            component_count: components.iter().max().map_or(0, |&last| last as usize + 1),
            largest_component: components
                .iter()
                .filter(|&&component| component == 0)
                .count(),
            walker: Arc::new(Walker::new(Arc::clone(graph))),
        }
    }
}
