//! The nodes whose names hold what is being typed in the find field.

use eframe::egui::{Key, Ui};

use crate::app::frame::FrameContext;
use crate::app::table::{self, Row};
use crate::app::{format, widgets};
use crate::scene::{Action, Layer};

/// Lists the matches in the rest of the panel. Returns false, and shows nothing, unless a node's
/// name is being typed.
pub fn show(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer) -> bool {
    let part = frame.window.find.text.trim().to_lowercase();
    if part.is_empty() || !layer.is_graph() {
        return false;
    }
    let Some(graph) = &layer.graph else {
        return false;
    };
    let matches = &mut frame.window.find.matches;
    if matches
        .query
        .as_ref()
        .is_none_or(|(id, query)| (*id, query) != (layer.id(), &part))
    {
        matches.rows = layer.rows_named(&part);
        matches.query = Some((layer.id(), part));
    }
    let rows = &matches.rows;
    widgets::hint(ui, format!("{} found", format::count(rows.len(), "node")));
    let pointed = table::show(
        ui,
        ["", "Name", "Degree"],
        rows.len(),
        ui.available_height(),
        |place| Row {
            name: layer.dataset.name_of(rows[place] as usize),
            value: format::grouped(graph.neighbours(rows[place]).len()),
            share: 0.0,
            swatch: None,
            tint: None,
        },
    );
    frame.highlighted = pointed.hovered.map(|place| rows[place]);
    frame.actions.extend(
        pointed
            .clicked
            .map(|place| Action::GoTo(layer.id(), rows[place])),
    );
    if pointed.clicked.is_some()
        || ui.input(|input| input.key_pressed(Key::Enter) || input.key_pressed(Key::Escape))
    {
        frame.window.find.text.clear();
    }
    true
}
