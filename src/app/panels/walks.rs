//! The Walks tab: node2vec's settings, and where each walk has got to.

use std::collections::HashSet;

use eframe::egui::{DragValue, Ui};

use super::{Shared, graph, noun, row_title};
use crate::app::table::{self, Row};
use crate::app::{theme, widgets};
use crate::render::walk_colour;
use crate::scene::{Action, Layer, Playback, Task};

pub fn show(ui: &mut Ui, shared: &mut Shared, layer: &Layer) {
    settings(ui, shared);
    let workspace = shared.workspace;
    let details = workspace.details(layer);
    if let Some(searcher) = details.searcher.as_ref().filter(|_| layer.graph.is_none() || details.built.is_some()) {
        graph::reach(ui, shared, searcher);
    }
    ui.add_space(2.0);
    let Some((selection, _)) = workspace.selected() else {
        return widgets::placeholder(ui, ui.available_height(), &format!("Click a {} to walk from it", noun(layer)));
    };
    let building = Task::Graph(layer.id());
    let (label, action) = match &layer.graph {
        _ if workspace.is_walking() => ("Clear the walks".to_owned(), Action::StopWalks),
        Some(_) => (format!("Walk from {}", row_title(layer, selection.row)), Action::StartWalks),
        None if workspace.is_running(&building) => ("Cancel building".to_owned(), Action::Cancel(building)),
        None => (format!("Build the {} and walk", workspace.settings.graph_kind.name()), Action::StartWalks),
    };
    if widgets::wide_button(ui, &label, matches!(action, Action::StartWalks)).clicked() {
        shared.emit(action);
    }
    match &workspace.scene.playback {
        Some(playback) => heads(ui, shared, layer, playback),
        None if layer.graph.is_none() => _ = widgets::hint(ui, "Walks follow edges, and this layer has none yet."),
        None => {}
    }
}

fn settings(ui: &mut Ui, shared: &mut Shared) {
    let before = shared.workspace.settings.walks;
    let mut walks = before;
    let tooltip = "A step straight back weighs 1/p, so a low p keeps walks near their start";
    walks.p = widgets::slider(ui, "Return p", tooltip, walks.p, 0.01..=100.0).unwrap_or(walks.p);
    let tooltip = "A step away from the previous node weighs 1/q, so a low q sends walks outward";
    walks.q = widgets::slider(ui, "In-out q", tooltip, walks.q, 0.01..=100.0).unwrap_or(walks.q);
    walks.length = widgets::slider(ui, "Length", "Steps in each walk", walks.length, 1..=1000).unwrap_or(walks.length);
    walks.count = widgets::slider(ui, "Count", "How many walks", walks.count, 1..=5000).unwrap_or(walks.count);
    widgets::row(ui, "Seed", "The same seed gives the same walks, on any device", |ui| {
        let size = [(ui.available_width() - ui.spacing().item_spacing.x) / 2.0, theme::ROW_HEIGHT];
        ui.add_sized(size, DragValue::new(&mut walks.seed).speed(0.1).update_while_editing(false));
        if widgets::wide_button(ui, "Next seed", false).clicked() {
            walks.seed = walks.seed.wrapping_add(1);
        }
    });
    if walks != before {
        shared.emit(Action::SetWalkSettings(walks));
    }
}

/// Each walk's present node, and how many different ones it has seen: the number that p and q move.
fn heads(ui: &mut Ui, shared: &mut Shared, layer: &Layer, playback: &Playback) {
    let step = playback.step as usize;
    let so_far = |walk| {
        let path = playback.walks.path(walk);
        &path[..path.len().min(step + 1)]
    };
    let head = |walk| so_far(walk).last().copied();
    let headers = ["Walk", "Now at", "Distinct nodes"];
    let pointed = table::show(ui, headers, playback.walks.count(), ui.available_height(), |walk| {
        let distinct = so_far(walk).iter().collect::<HashSet<_>>().len();
        let name = head(walk).map(|node| layer.dataset.name_of(node as usize)).unwrap_or_default();
        Row {
            name: if so_far(walk).len() <= step { format!("{name} (dead end)") } else { name },
            value: distinct.to_string(),
            share: distinct as f32 / (playback.walks.length + 1) as f32,
            tint: None,
            swatch: Some(theme::srgb(walk_colour(walk))),
        }
    });
    shared.highlighted = pointed.hovered.and_then(head);
    shared.actions.extend(pointed.clicked.and_then(head).map(|node| Action::GoTo(layer.id(), node)));
}
