//! The Neighbours tab: find a row, and list what is near it.

use eframe::egui::{Key, Margin, TextEdit, Ui};

use super::{Shared, magnifier, noun, search};
use crate::app::table::{self, Row};
use crate::app::{format, theme, widgets};
use crate::render::DROPPED_COLOUR;
use crate::scene::{Action, Layer, Selection, Setting, Task};

const LARGEST_K: usize = 8192;

pub fn show(ui: &mut Ui, shared: &mut Shared, layer: &Layer) {
    find(ui, shared, layer);
    let (settings, details) = (&shared.workspace.settings, shared.workspace.details(layer));
    if let Some(searcher) = details.searcher.as_ref().filter(|_| !layer.is_graph()) {
        let tooltip = "A number of nearest points, or all those within a distance";
        let by_count = widgets::switch(ui, "Search", tooltip, !settings.by_radius, ["k nearest", "Radius"]);
        shared.set(by_count.map(|by_count| Setting::ByRadius(!by_count)));
        if settings.by_radius {
            let radius = search::radius(ui, "r", "How far to look", searcher.radius, searcher.radii());
            shared.set(radius.map(Setting::Radius));
            search::cap(ui, shared);
        } else {
            let k = widgets::slider(ui, "k", "How many nearest points to find", settings.k, 1..=LARGEST_K);
            shared.set(k.map(Setting::K));
        }
        search::scope(ui, shared, layer, searcher);
    }
    list(ui, shared, layer, ui.available_height());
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
        (!layer.is_graph()).then(|| ui.allocate_space([ui.available_width(), (height * 0.55).min(260.0)].into()));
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
    let Selection { neighbours, dropped, .. } = selection;
    let entry = |place: usize| neighbours.get(place).copied().unwrap_or_else(|| dropped[place - neighbours.len()]);
    let name = if layer.dataset.names.is_some() { "Name" } else { "Index" };
    let measure = if layer.is_graph() { "Weight" } else { "Distance" };
    // The list is sorted, one way or the other.
    let largest = [neighbours.first(), neighbours.last(), dropped.last()]
        .into_iter()
        .flatten()
        .fold(0.0, |most, end| end.1.max(most));
    let weightless = layer.is_graph() && layer.graph.as_ref().is_some_and(|graph| graph.weights().is_none());
    let pointed = table::show(ui, ["Rank", name, measure], neighbours.len() + dropped.len(), height, |place| {
        let (row, value) = entry(place);
        let (name, is_dropped) = (layer.dataset.name_of(row as usize), place >= neighbours.len());
        Row {
            name: if is_dropped { format!("{name} dropped") } else { name },
            tint: is_dropped.then(|| theme::srgb(DROPPED_COLOUR)),
            value: if layer.is_graph() { format::compact(value, 4) } else { format::aligned(value, largest, 5) },
            share: if weightless { 0.0 } else { (value / largest) as f32 },
            swatch: None,
        }
    });
    shared.highlighted = pointed.hovered.map(|place| entry(place).0);
    shared.actions.extend(pointed.clicked.map(|place| Action::GoTo(layer.id(), entry(place).0)));
}
