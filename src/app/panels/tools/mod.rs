//! The tools on the right, and the choice among them.

use eframe::egui::{Painter, Rect, Ui};

use super::{Shared, graph, nearest, neighbours, sample, walks};
use crate::app::widgets::{self, Choice};
use crate::scene::{LayerId, Workspace};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Neighbours,
    Graph,
    Walks,
    Nearest,
    Sample,
}

/// The tools' state that belongs to the window.
#[derive(Default)]
pub struct ToolControls {
    /// The layer picked under To in the Nearest tab.
    pub(super) nearest_in: Option<LayerId>,
}

pub fn show(ui: &mut Ui, shared: &mut Shared) {
    let tabs = [
        Choice::new(Tab::Neighbours, "Neighbours", "The nearest points to the selection, or the nodes joined to it"),
        Choice::new(Tab::Graph, "Graph", "Join every point to its neighbours; degrees and components"),
        Choice::new(Tab::Walks, "Walks", "node2vec walks from the selection"),
        Choice::new(Tab::Nearest, "Nearest", "Assign each point to its nearest in another layer"),
        Choice::new(Tab::Sample, "Sample", "Farthest-point sampling, into a new layer"),
    ];
    if let Some(tab) = widgets::tabs(ui, shared.controls.tab, &tabs) {
        shared.controls.tab = tab;
    }
    ui.add_space(2.0);
    let Some(layer) = shared.workspace.active_layer() else {
        widgets::hint(ui, "Open a point cloud or a graph to explore it.");
        return;
    };
    match (shared.controls.tab, &shared.workspace.details(layer).searcher) {
        (Tab::Neighbours, _) => neighbours::show(ui, shared, layer),
        (Tab::Graph, _) => graph::show(ui, shared, layer),
        (Tab::Walks, _) => walks::show(ui, shared, layer),
        (Tab::Nearest, Some(searcher)) => nearest::show(ui, shared, layer, searcher),
        (Tab::Sample, Some(searcher)) => sample::show(ui, shared, layer, searcher),
        (_, None) => _ = widgets::hint(ui, "This tool needs coordinates, and the layer's file has none."),
    }
}

/// Marks the tools' findings over the view.
pub fn paint(_: &Painter, _: Rect, _: &Workspace) {}
