//! The sheet that lists what the mouse and the keys do.

use eframe::egui::{Context, Grid, Id, Modal, Ui};

use super::Shared;
use crate::app::icons::Icon;
use crate::app::{keys, theme, widgets};

const MOUSE: [(&str, &str); 6] = [
    ("Select", "Click"),
    ("Compare with a second", "Shift click"),
    ("Orbit", "Left drag"),
    ("Pan", "Right, middle, Shift or Ctrl drag"),
    ("Zoom at the cursor", "Wheel or pinch"),
    ("Set the pivot", "Double-click"),
];

pub fn show(context: &Context, shared: &mut Shared) {
    if !shared.controls.help_open {
        return;
    }
    let sheet = Modal::new(Id::unique("help")).frame(theme::card().inner_margin(theme::PADDING)).show(context, |ui| {
        ui.set_width(380.0);
        widgets::heading(ui, keys::HELP.name, |ui| {
            if Icon::Close.button(ui, "Close").clicked() {
                ui.close();
            }
        });
        bindings(ui, "mouse", MOUSE.map(|(name, gesture)| (name, gesture.to_owned())));
        widgets::divider(ui);
        bindings(ui, "keys", keys::all().map(|command| (command.name, command.keys(context))));
        widgets::divider(ui);
        widgets::hint(
            ui,
            concat!("Nearwalk ", env!("CARGO_PKG_VERSION"), ". Set in Inter, by the Inter Project Authors."),
        );
    });
    shared.controls.help_open = !sheet.should_close();
}

fn bindings(ui: &mut Ui, id: &str, rows: impl IntoIterator<Item = (&'static str, String)>) {
    Grid::new(id).min_col_width(160.0).min_row_height(16.0).show(ui, |ui| {
        for (name, input) in rows {
            ui.weak(name.trim_end_matches('…'));
            ui.label(input);
            ui.end_row();
        }
    });
}
