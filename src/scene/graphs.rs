//! Joins every point of a layer to its neighbours, and keeps that graph in step with the settings.

use std::sync::Arc;

use super::{ColourBy, GraphKind, LayerId, Structure, Task, Workspace};
use crate::compute;
use crate::compute::search::Links;
use crate::compute::walk::Walker;
use crate::data::{Graph, Progress};

/// The role of the attribute that holds each point's connected component, 0 being the largest.
pub const COMPONENT: &str = "component";

/// What is kept about a graph.
#[derive(Clone)]
pub struct Edges {
    pub count: usize,
    /// How many nodes have each degree, from 0 to the highest.
    pub degree_counts: Vec<usize>,
    pub component_count: usize,
    pub largest_component: usize,
    pub(super) walker: Arc<Walker>,
}

/// A graph made from a layer's points.
#[derive(Clone)]
pub struct BuiltGraph {
    pub kind: GraphKind,
    pub(super) edges: Edges,
}

pub(super) fn degrees(graph: &Graph) -> impl Iterator<Item = u32> {
    graph.offsets().windows(2).map(|ends| ends[1] - ends[0])
}

impl Edges {
    /// Reads every edge.
    pub(super) fn of(graph: &Arc<Graph>, components: &[u32]) -> Self {
        let mut degree_counts = vec![0; degrees(graph).max().unwrap_or(0) as usize + 1];
        degrees(graph).for_each(|degree| degree_counts[degree as usize] += 1);
        Self {
            count: graph.edge_count(),
            degree_counts,
            component_count: components.iter().max().map_or(0, |&last| last as usize + 1),
            largest_component: components.iter().filter(|&&component| component == 0).count(),
            walker: Arc::new(Walker::new(Arc::clone(graph))),
        }
    }
}

impl Workspace {
    /// Builds a layer's graph, and calls `then` once it is in place.
    pub(super) fn build_graph(&mut self, id: LayerId, then: fn(&mut Self, LayerId)) {
        let Some(searcher) = self.searcher(id) else { return };
        let settings = &self.settings;
        let (kind, k, metric, devices) = (settings.graph_kind, settings.graph_k, settings.metric, settings.devices);
        let (radius, cap) = (searcher.graph_radius, settings.active_cap());
        let (links, title) = match kind {
            GraphKind::Nearest => (Links::Nearest(k), format!("kNN graph, k = {k}")),
            GraphKind::Mutual => (Links::Mutual(k), format!("Mutual kNN graph, k = {k}")),
            GraphKind::Radius => (Links::Within { radius, cap }, "Radius graph".to_owned()),
        };
        let build = move |progress: &Progress| {
            let index = searcher.index()?;
            let (graph, measurement) = devices.measure(title, progress, |run| index.graph(links, metric, run))?;
            progress.begin("Finding components", 0);
            let (components, graph) = (compute::components(&graph), Arc::new(graph));
            let built = BuiltGraph { kind, edges: Edges::of(&graph, &components) };
            Ok((built, graph, components, measurement))
        };
        self.request(Task::Graph(id), "Building the graph", build, move |this, (built, graph, components, run)| {
            let (Some(layer), Some(details)) = (this.scene.layer_mut(id), this.details.get_mut(&id)) else { return };
            if layer.graph.replace(graph).is_none() {
                layer.appearance.show_edges = false;
            }
            details.built = Some(built);
            this.derive(id, Structure::DeadEnd.role(), None);
            this.derive(id, COMPONENT, Some(components.into()));
            this.record(Task::Graph(id), run);
            this.refresh_walks();
            then(this, id);
        });
    }

    pub(super) fn show_edges(&mut self, id: LayerId) {
        if let Some(layer) = self.scene.layer_mut(id) {
            layer.appearance.show_edges = true;
        }
    }

    pub(super) fn has_built_graph(&self, id: LayerId) -> bool {
        self.details.get(&id).is_some_and(|details| details.built.is_some())
    }

    pub(super) fn refresh_graph(&mut self) {
        if let Some(id) = self.active.filter(|&id| self.has_built_graph(id) || self.is_running(&Task::Graph(id))) {
            self.build_graph(id, |_, _| {});
        }
    }

    /// Goes back to the file's own edges, if it has any.
    pub(super) fn remove_graph(&mut self, id: LayerId) {
        self.jobs.cancel(|task| *task == Task::Graph(id));
        self.derive(id, COMPONENT, None);
        let (Some(layer), Some(details)) = (self.scene.layer_mut(id), self.details.get_mut(&id)) else { return };
        layer.graph = layer.dataset.graph.clone();
        if layer.graph.is_none() {
            layer.stop_colouring_by(&ColourBy::Degree);
        }
        details.built = None;
        if self.active == Some(id) {
            self.stop_walks();
        }
    }
}
