//! The panels around the view, and where each one goes.

mod appearance;
mod distances;
mod document;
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
mod picture;
mod preview;
pub mod recovery;
mod region;
mod sample;
mod search;
mod status;
mod timings;
pub mod tools;
mod transport;
mod walks;

use eframe::egui::{Context, Panel, Rect, ScrollArea, Ui};

pub use self::tools::Tab;
use super::dialog::Dialog;
use super::picture::{Limit, Medium, PictureSettings};
use super::theme;
use super::viewport::{Statistics, ViewControls};

use crate::scene::{Action, Layer, Setting, Workspace};

/// State that belongs to the window and not to the scene.
#[derive(Default)]
pub struct Controls {
    pub tab: Tab,
    pub view: ViewControls,
    pub help_open: bool,
    pub hides_timings: bool,
    pub picture: PictureSettings,
    pub picture_sheet: Option<Medium>,
    /// The attributes ticked in the sheet of features, while that is open.
    pub feature_sheet: Option<Vec<String>>,
    /// The file dialog that should open.
    pub wants_dialog: Option<Dialog>,
    /// The find field should take the keyboard.
    pub wants_find: bool,
    find_text: String,
    matches: matches::Matches,
    recovery: recovery::RecoveryControls,
    tools: tools::ToolControls,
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
        Self {
            workspace,
            controls,
            actions: Vec::new(),
            highlighted: None,
        }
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
    Panel::top("menu")
        .frame(theme::bar())
        .show(ui, |ui| menu::show(ui, shared));
    Panel::bottom("status")
        .frame(theme::bar())
        .show(ui, |ui| status::show(ui, shared, statistics));

    let left = Panel::left("scene")
        .frame(theme::panel().inner_margin(0))
        .default_size(252.0);
    left.size_range(230.0..=420.0).show(ui, |ui| {
        let area = ScrollArea::vertical()
            .auto_shrink(false)
            .content_margin(theme::panel().inner_margin);
        area.show(ui, |ui| {
            layers::show(ui, shared);
            appearance::show(ui, shared, statistics.legend.as_ref());
            region::show(ui, shared);
            distances::pair(ui, shared);
            inspector::show(ui, shared);
        });
    });

    let right = Panel::right("tools")
        .frame(theme::panel().inner_margin(0))
        .default_size(316.0);
    right.size_range(300.0..=520.0).show(ui, |ui| {
        if !shared.controls.hides_timings {
            Panel::bottom("timings")
                .frame(theme::panel())
                .show(ui, |ui| timings::show(ui, shared, statistics));
        }
        theme::panel().show(ui, |ui| tools::show(ui, shared));
    });

    if let Some(playback) = &shared.workspace.scene.playback {
        Panel::bottom("transport")
            .frame(theme::panel())
            .show(ui, |ui| transport::show(ui, shared, playback));
    }
}

/// Shows what floats over the view.
pub fn show_floating(context: &Context, shared: &mut Shared, view: Rect, limit: Limit) {
    notices::show(context, shared, view);
    help::show(context, shared);
    features::show(context, shared);
    preview::show(context, shared);
    picture::show(context, shared, view, limit);
    document::show(context, shared);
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
