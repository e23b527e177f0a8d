//! The nodes whose names hold what is being typed in the find field.

use eframe::egui::{Key, Ui};

use super::Shared;
use crate::app::table::{self, Row};
use crate::app::{format, widgets};
use crate::scene::{Action, Layer, LayerId};

/// The last search, kept since it reads every name.
#[derive(Default)]
pub struct Matches {
    asked: Option<(LayerId, String)>,
    rows: Vec<u32>,
}

/// Lists the matches in the rest of the panel. Returns false, and shows nothing, unless a node's
/// name is being typed.
pub fn show(ui: &mut Ui, shared: &mut Shared, layer: &Layer) -> bool {
    let part = shared.controls.find_text.trim().to_lowercase();
    let (Some(graph), false) = (
        layer.graph.as_ref().filter(|_| layer.is_graph()),
        part.is_empty(),
    ) else {
        return false;
    };
    let matches = &mut shared.controls.matches;
    if matches
        .asked
        .as_ref()
        .is_none_or(|(id, asked)| (*id, asked) != (layer.id(), &part))
    {
        matches.rows = layer.rows_named(&part);
        matches.asked = Some((layer.id(), part));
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
    shared.highlighted = pointed.hovered.map(|place| rows[place]);
    shared.actions.extend(
        pointed
            .clicked
            .map(|place| Action::GoTo(layer.id(), rows[place])),
    );
    if pointed.clicked.is_some()
        || ui.input(|input| input.key_pressed(Key::Enter) || input.key_pressed(Key::Escape))
    {
        shared.controls.find_text.clear();
    }
    true
}
