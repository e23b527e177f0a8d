//! Selecting a row, finding its neighbours, and joining every point to its own.

use std::sync::Arc;

use super::open::Edges;
use super::{Appearance, ColourBy, Layer, LayerId, Selection, Task, Workspace};
use crate::compute::search::{Links, Metric, Queries};
use crate::compute::{Backend, Device, Run};
use crate::data::{Graph, Progress};

/// Surroundings reach about twice as far as the neighbours on a surface, unless that takes more points than this.
const MOST_SURROUNDINGS: usize = 600;

impl Workspace {
    /// The selection and its layer.
    pub fn selected(&self) -> Option<(&Selection, &Layer)> {
        let selection = self.scene.selection.as_ref()?;
        Some((selection, self.scene.layer(selection.layer)?))
    }

    pub(super) fn select(&mut self, id: LayerId, row: u32) {
        let Some(layer) = self.scene.layer(id).filter(|layer| (row as usize) < layer.dataset.len()) else { return };
        if !layer.visible {
            self.bring_forward(id);
        }
        self.activate(id);
        if self.selection_at(id, row).is_none() {
            self.scene.selection = Some(Selection::new(id, row));
            self.surroundings.clear();
        }
        self.request_neighbours();
        self.refresh_walks();
    }

    pub(super) fn go_to(&mut self, id: LayerId, row: u32) {
        self.select(id, row);
        self.bring_into_view(id, row);
    }

    pub(super) fn clear_selection(&mut self) {
        self.stop_walks();
        self.jobs.cancel(|task| *task == Task::Find);
        self.scene.selection = None;
        self.surroundings.clear();
    }

    /// The selection, if it is still the one that a job was started for.
    pub(super) fn selection_at(&mut self, layer: LayerId, row: u32) -> Option<&mut Selection> {
        self.scene.selection.as_mut().filter(|selection| (selection.layer, selection.row) == (layer, row))
    }

    pub(super) fn request_neighbours(&mut self) {
        let Some((&Selection { layer: id, row, .. }, layer)) = self.selected() else { return };
        let title = "Finding neighbours";
        let show = move |this: &mut Self, neighbours, surroundings| {
            if let Some(selection) = this.selection_at(id, row) {
                selection.neighbours = neighbours;
                this.surroundings = surroundings;
            }
        };
        if let Some(graph) = layer.graph.clone().filter(|_| layer.is_graph()) {
            let list = move |_: &Progress| Ok(heaviest_first(&graph, row));
            return self.request(Task::Neighbours, title, list, move |this, found| show(this, found, Vec::new()));
        }
        let Some(index) = self.details(layer).index.clone() else { return };
        let (k, devices) = (self.settings.k, self.settings.devices);
        let search = move |progress: &Progress| {
            let nearest = |k, run: &Run| index.knn(Queries::Rows(&[row]), k, run);
            let (found, measurement) = devices.measure(format!("{k} nearest"), progress, |run| nearest(k, run))?;
            // The device that just answered has its index built.
            let device = if measurement.timings.backend == Backend::Cuda { Device::Cuda } else { Device::Cpu };
            let wider = nearest(k + (3 * k).clamp(16, MOST_SURROUNDINGS), &Run::on(device))?.value;
            Ok((found.of(0).collect(), wider.of(0).skip(k).map(|(row, _)| row).collect(), measurement))
        };
        self.request(Task::Neighbours, title, search, move |this, (neighbours, surroundings, measurement)| {
            show(this, neighbours, surroundings);
            this.record(Task::Neighbours, measurement);
        });
    }

    /// Builds a layer's kNN graph, and calls `then` once it is in place.
    pub(super) fn build_graph(&mut self, id: LayerId, then: fn(&mut Self, LayerId)) {
        let Some(index) = self.details.get(&id).and_then(|details| details.index.clone()) else { return };
        let (k, devices) = (self.settings.graph_k, self.settings.devices);
        let build = move |progress: &Progress| {
            let title = format!("kNN graph, k = {k}");
            let (graph, measurement) =
                devices.measure(title, progress, |run| index.graph(Links::Nearest(k), Metric::L2, run))?;
            let graph = Arc::new(graph);
            Ok((Edges::of(&graph), graph, measurement))
        };
        self.request(Task::Graph(id), "Building the kNN graph", build, move |this, (edges, graph, measurement)| {
            let (Some(layer), Some(details)) = (this.scene.layer_mut(id), this.details.get_mut(&id)) else { return };
            if layer.graph.replace(graph).is_none() {
                layer.appearance.show_edges = false;
            }
            details.graph_k = Some(k);
            details.knn_edges = Some(edges);
            this.record(Task::Graph(id), measurement);
            this.refresh_walks();
            then(this, id);
        });
    }

    pub(super) fn show_edges(&mut self, id: LayerId) {
        if let Some(layer) = self.scene.layer_mut(id) {
            layer.appearance.show_edges = true;
        }
    }

    pub(super) fn has_knn_graph(&self, id: LayerId) -> bool {
        self.details.get(&id).is_some_and(|details| details.graph_k.is_some())
    }

    pub(super) fn set_graph_k(&mut self, k: usize) {
        self.settings.graph_k = k;
        if let Some(id) = self.active.filter(|&id| self.has_knn_graph(id) || self.is_running(&Task::Graph(id))) {
            self.build_graph(id, |_, _| {});
        }
    }

    /// Goes back to the file's own edges, if it has any.
    pub(super) fn remove_graph(&mut self, id: LayerId) {
        self.jobs.cancel(|task| *task == Task::Graph(id));
        let (Some(layer), Some(details)) = (self.scene.layer_mut(id), self.details.get_mut(&id)) else { return };
        layer.graph = layer.dataset.graph.clone();
        if layer.graph.is_none() && layer.appearance.colour_by == ColourBy::Degree {
            layer.appearance = Appearance::suited_to(&layer.dataset);
        }
        details.graph_k = None;
        details.knn_edges = None;
        if self.active == Some(id) {
            self.stop_walks();
        }
    }
}

/// The nodes that a node's edges lead to, with their weights.
fn heaviest_first(graph: &Graph, node: u32) -> Vec<(u32, f64)> {
    let weight = |arc: usize| graph.weights().map_or(1.0, |weights| weights[arc]);
    let mut neighbours: Vec<_> = graph.arcs_of(node).map(|arc| (graph.targets()[arc], weight(arc))).collect();
    neighbours.sort_by(|a, b| b.1.total_cmp(&a.1));
    neighbours
}
