//! The panels around the view, and where each one goes.

mod appearance;
mod distances;
mod features;
mod graph;
mod help;
mod inspector;
mod layers;
mod layout;
mod magnifier;
mod matches;
mod menu;
mod nearest;
mod neighbours;
mod notices;
mod preview;
mod sample;
mod search;
mod status;
mod timings;
mod transport;
mod walks;

use eframe::egui::{Context, Panel, Rect, ScrollArea, Ui};

use super::dialog::Dialog;
use super::theme;
use super::viewport::{Overlays, Statistics};
use super::widgets::{self, Choice};
use crate::scene::{Action, Layer, LayerId, Setting, Workspace};

/// The tools on the right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Neighbours,
    Graph,
    Walks,
    Nearest,
    Sample,
}

/// State that belongs to the window and not to the scene.
#[derive(Default)]
pub struct Controls {
    pub tab: Tab,
    pub overlays: Overlays,
    pub help_open: bool,
    /// The attributes ticked in the sheet of features, while that is open.
    pub feature_sheet: Option<Vec<String>>,
    /// The file dialog that should open.
    pub wants_dialog: Option<Dialog>,
    /// The find field should take the keyboard.
    pub wants_find: bool,
    find_text: String,
    matches: matches::Matches,
    /// The layer picked under To in the Nearest tab.
    nearest_in: Option<LayerId>,
}

/// What every panel is given for one frame.
pub struct Shared<'a> {
    pub workspace: &'a Workspace,
    pub controls: &'a mut Controls,
    pub actions: Vec<Action>,
    /// The row of the active layer that the pointer is on in a panel, to be marked in the view.
    pub highlighted: Option<u32>,
}

impl<'a> Shared<'a> {
    pub fn new(workspace: &'a Workspace, controls: &'a mut Controls) -> Self {
        Self { workspace, controls, actions: Vec::new(), highlighted: None }
    }

    pub fn emit(&mut self, action: Action) {
        self.actions.push(action);
    }

    /// Passes on what a control returned, if it was changed.
    fn set(&mut self, setting: Option<Setting>) {
        self.actions.extend(setting.map(Action::Set));
    }
}

/// Lays out the panels, which leaves the middle of `ui` to the view.
pub fn show(ui: &mut Ui, shared: &mut Shared, statistics: &Statistics) {
    Panel::top("menu").frame(theme::bar()).show(ui, |ui| menu::show(ui, shared));
    Panel::bottom("status").frame(theme::bar()).show(ui, |ui| status::show(ui, shared, statistics));

    let left = Panel::left("scene").frame(theme::panel().inner_margin(0)).default_size(252.0);
    left.size_range(230.0..=420.0).show(ui, |ui| {
        let area = ScrollArea::vertical().auto_shrink(false).content_margin(theme::panel().inner_margin);
        area.show(ui, |ui| {
            layers::show(ui, shared);
            appearance::show(ui, shared, statistics.legend.as_ref());
            distances::pair(ui, shared);
            inspector::show(ui, shared);
        });
    });

    let right = Panel::right("tools").frame(theme::panel().inner_margin(0)).default_size(316.0);
    right.size_range(300.0..=520.0).show(ui, |ui| {
        Panel::bottom("timings").frame(theme::panel()).show(ui, |ui| timings::show(ui, shared, statistics));
        theme::panel().show(ui, |ui| tools(ui, shared));
    });

    if let Some(playback) = &shared.workspace.scene.playback {
        Panel::bottom("transport").frame(theme::panel()).show(ui, |ui| transport::show(ui, shared, playback));
    }
}

/// Shows what floats over the view.
pub fn show_floating(context: &Context, shared: &mut Shared, view: Rect) {
    notices::show(context, shared, view);
    help::show(context, shared);
    features::show(context, shared);
    preview::show(context, shared);
}

fn tools(ui: &mut Ui, shared: &mut Shared) {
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

/// What a layer's rows are called.
fn noun(layer: &Layer) -> &'static str {
    if layer.is_graph() { "node" } else { "point" }
}

/// A row as a heading names it: "Valjean", "Node 33" or "Point 48211".
fn row_title(layer: &Layer, row: u32) -> String {
    let name = layer.dataset.name_of(row as usize);
    match name.parse::<i64>() {
        Ok(_) if layer.is_graph() => format!("Node {name}"),
        Ok(_) => format!("Point {name}"),
        Err(_) => name,
    }
}
