//! The rows whose text holds what is being typed in the find field.

use eframe::egui::{Key, Label, RichText, Ui};

use super::names::{listed, noun};
use crate::app::frame::FrameContext;
use crate::app::table::{self, Row};
use crate::app::{format, widgets};
use crate::data::{Degree, holds_text};
use crate::scene::region::Combine;
use crate::scene::{Action, Layer, RegionChange};

/// Lists the matches in the rest of the panel. Returns false, and shows nothing, unless text is being
/// looked for.
pub fn show(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer) -> bool {
    let mut part = frame.window.find.text.trim().to_lowercase();
    // Among points, numbers are an index or coordinates.
    let is_text = layer.is_graph() || part.contains(char::is_alphabetic);
    if !is_text || layer.texts().is_empty() {
        part.clear();
    }
    let search = &frame.workspace.controllers.text_search;
    if search.part != part {
        frame.emit(Action::ListMatches(part.clone()));
    }
    if part.is_empty() {
        return false;
    }
    let matches = search.matches.as_ref().filter(|it| it.layer == layer.id());
    let is_chosen = matches.is_some_and(|it| list(ui, frame, layer, &it.rows, &it.part));
    let is_ended =
        ui.input(|input| input.key_pressed(Key::Enter) || input.key_pressed(Key::Escape));
    if is_ended || is_chosen {
        frame.window.find.text.clear();
    }
    true
}

/// Tells whether one of the rows was chosen, or all.
fn list(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer, rows: &[u32], part: &str) -> bool {
    let count = format!("{} found", format::count(rows.len(), noun(layer)));
    let mut selects_all = false;
    widgets::ends(
        ui,
        |ui| _ = ui.add(Label::new(RichText::new(count).small().weak())),
        |ui| selects_all = !rows.is_empty() && ui.small_button("Select all").clicked(),
    );
    let graph = layer.graph.as_ref().filter(|_| layer.is_graph());
    let headers = ["", "Name", graph.map_or("Row", |_| "Degree")];
    let pointed = table::show(ui, headers, rows.len(), ui.available_height(), |place| {
        let row = rows[place];
        let degree = graph.map(|graph| format::grouped(Degree::Total.of(graph, row)));
        Row {
            name: with_match(layer, row, part),
            value: degree.unwrap_or_else(|| layer.row_number(row).to_string()),
            share: 0.0,
            swatch: frame.class_swatch(row),
            tint: None,
        }
    });
    frame.highlighted = pointed.hovered.map(|place| rows[place]);
    if let Some(place) = pointed.clicked {
        frame.emit(Action::GoTo(layer.id(), rows[place]));
    }
    if selects_all {
        let all = RegionChange::SelectRows(Combine::Replace, rows.iter().copied().collect());
        frame.emit(Action::Region(all));
    }
    selects_all || pointed.clicked.is_some()
}

/// A row as it is listed, and the text that matched if that is not among it.
fn with_match(layer: &Layer, row: u32, part: &str) -> String {
    let shown = listed(layer, row);
    let mut texts = layer.texts().into_iter().map(|texts| &texts[row as usize]);
    match texts.find(|text| holds_text(text, part)) {
        Some(text) if !holds_text(&shown, part) => format!("{shown} · {text}"),
        _ => shown,
    }
}
