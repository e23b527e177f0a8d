//! How much of a streamed layer is shown and checked, and the way to an ordinary layer.

use eframe::egui::Ui;

use crate::app::frame::FrameContext;
use crate::app::{format, widgets};
use crate::scene::{Action, Layer};

pub fn show(ui: &mut Ui, frame: &mut FrameContext) {
    let Some(layer) = frame.workspace.active_layer() else {
        return;
    };
    let status = frame.workspace.controllers.streams.status(layer.id());
    let (Some(survey), Some(status)) = (layer.survey(), status) else {
        return;
    };
    widgets::divider(ui);
    widgets::heading(ui, "Streamed", |ui| {
        if status.is_paused && ui.small_button("Read on").clicked() {
            frame.emit(Action::PauseReading(layer.id(), false));
        }
    });
    widgets::fact(ui, "shown", format::count(layer.dataset.len(), "point"));
    widgets::fact(
        ui,
        "checked",
        format!("{:.0}%", (100.0 * status.checked).floor()),
    );
    if status.checked < 1.0 {
        widgets::hint(
            ui,
            "Until a tile is read, searches take its header's word for where it lies.",
        );
    }
    if let gaps @ 1.. = survey.gaps().len() {
        let text = format!(
            "Searches leave out {} that cannot be read.",
            format::count(gaps, "tile")
        );
        widgets::hint(ui, text);
    }
    load_button(ui, frame, layer, false);
}

/// In place of a tool, which needs all of a layer's rows.
pub fn offer_region(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer) {
    widgets::hint(
        ui,
        "This layer is larger than memory. Zoom in or clip it, and load that region to work on it. \
         The commands crop, outliers, voxel and compare take the whole of it.",
    );
    load_button(ui, frame, layer, true);
}

fn load_button(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer, is_primary: bool) {
    let label = match frame.workspace.scene.region.shown() {
        Some(_) => "Load the clipped region",
        None => "Load the region in view",
    };
    if widgets::wide_button(ui, label, is_primary).clicked() {
        frame.emit(Action::LoadRegion(layer.id()));
    }
}
