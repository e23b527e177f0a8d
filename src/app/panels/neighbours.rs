//! The Neighbours tab: find a row, list what is near it, and build the kNN graph.

use eframe::egui::{Key, Margin, TextEdit, Ui};

use super::{Shared, magnifier, noun};
use crate::app::table::{self, Row};
use crate::app::{format, theme, widgets};
use crate::scene::{Action, Layer, Selection, Task};

const LARGEST_K: usize = 4096;
/// A graph's memory grows with points × k.
const LARGEST_GRAPH_K: usize = 64;
/// What the graph's controls need below the table.
const GRAPH_HEIGHT: f32 = 2.0 * theme::ROW_HEIGHT + 22.0;

pub fn show(ui: &mut Ui, shared: &mut Shared, layer: &Layer) {
    find(ui, shared, layer);
    if layer.is_graph() {
        return list(ui, shared, layer, ui.available_height());
    }
    let k = widgets::slider(ui, "k", "How many nearest points to find", shared.workspace.settings.k, 1..=LARGEST_K);
    shared.actions.extend(k.map(Action::SetK));
    let height = (ui.available_height() - GRAPH_HEIGHT).max(0.0);
    ui.allocate_ui([ui.available_width(), height].into(), |ui| {
        ui.set_min_height(height);
        list(ui, shared, layer, height);
    });
    widgets::divider(ui);
    graph(ui, shared, layer);
}

fn find(ui: &mut Ui, shared: &mut Shared, layer: &Layer) {
    let hint = if layer.dataset.names.is_some() { "Name" } else { "Index, or x y z" };
    let tooltip = "Type an index, a name or part of one, or coordinates to find the nearest point. Then press Enter";
    let field = TextEdit::singleline(&mut shared.controls.find_text)
        .hint_text(hint)
        .margin(Margin { top: 4, ..Margin::symmetric(7, 3) });
    let field = field.desired_width(f32::INFINITY);
    let response = widgets::row(ui, "Find", tooltip, |ui| ui.add(field));
    if std::mem::take(&mut shared.controls.wants_find) {
        shared.controls.find_text.clear();
        response.request_focus();
    }
    if response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
        shared.emit(Action::Find(shared.controls.find_text.clone()));
    }
}

fn list(ui: &mut Ui, shared: &mut Shared, layer: &Layer, height: f32) {
    let Some((selection, _)) = shared.workspace.selected() else {
        return widgets::placeholder(ui, height, &format!("Click a {} to see its neighbours", noun(layer)));
    };
    let bottom = ui.cursor().top() + height;
    // The magnifier is placed first and painted last, so that it can mark the row hovered in the table.
    let lens =
        (!layer.is_graph()).then(|| ui.allocate_space([ui.available_width(), (height * 0.45).min(230.0)].into()));
    let height = bottom - ui.cursor().top();
    if selection.neighbours.is_empty() && !shared.workspace.is_running(&Task::Neighbours) {
        widgets::placeholder(ui, height, &format!("This {} has no neighbours", noun(layer)));
    } else {
        rows(ui, shared, layer, selection, height);
    }
    if let Some((id, rect)) = lens {
        magnifier::show(ui, id, rect, shared);
    }
}

fn rows(ui: &mut Ui, shared: &mut Shared, layer: &Layer, selection: &Selection, height: f32) {
    let neighbours = &selection.neighbours;
    let name = if layer.dataset.names.is_some() { "Name" } else { "Index" };
    let measure = if layer.is_graph() { "Weight" } else { "Distance" };
    // The list is sorted, one way or the other.
    let largest = [neighbours.first(), neighbours.last()].into_iter().flatten().fold(0.0, |most, end| end.1.max(most));
    let weightless = layer.is_graph() && layer.graph.as_ref().is_some_and(|graph| graph.weights().is_none());
    let pointed = table::show(ui, ["Rank", name, measure], neighbours.len(), height, |place| {
        let (row, value) = neighbours[place];
        Row {
            name: layer.dataset.name_of(row as usize),
            value: if layer.is_graph() { format::compact(value, 4) } else { format::aligned(value, largest, 5) },
            share: if weightless { 0.0 } else { (value / largest) as f32 },
            swatch: None,
        }
    });
    shared.highlighted = pointed.hovered.map(|place| neighbours[place].0);
    shared.actions.extend(pointed.clicked.map(|place| Action::GoTo(layer.id(), neighbours[place].0)));
}

/// The controls of the kNN graph.
fn graph(ui: &mut Ui, shared: &mut Shared, layer: &Layer) {
    graph_k(ui, shared);
    let (workspace, id) = (shared.workspace, layer.id());
    let (label, action) = match workspace.details(layer).graph_k {
        _ if workspace.is_running(&Task::Graph(id)) => ("Cancel building", Action::Cancel(Task::Graph(id))),
        Some(_) => ("Remove the kNN graph", Action::RemoveGraph(id)),
        None => ("Build the kNN graph", Action::BuildGraph(id)),
    };
    if widgets::wide_button(ui, label, false).clicked() {
        shared.emit(action);
    }
}

pub fn graph_k(ui: &mut Ui, shared: &mut Shared) {
    let tooltip = "The kNN graph joins every point to this many of its nearest";
    let k = widgets::slider(ui, "Graph k", tooltip, shared.workspace.settings.graph_k, 1..=LARGEST_GRAPH_K);
    shared.actions.extend(k.map(Action::SetGraphK));
}
