//! The controls that the scan tools share.

use std::ops::RangeInclusive;

use eframe::egui::Ui;

use crate::app::panels::{Shared, search};
use crate::app::{format, widgets};
use crate::scene::tools::{Dials, Tool, ToolChange};
use crate::scene::{Action, Layer, Searcher};

/// Shows controls for a layer's settings, and passes on any change.
pub fn dials(ui: &mut Ui, shared: &mut Shared, layer: &Layer, edit: impl FnOnce(&mut Ui, &mut Dials)) {
    let before = shared.workspace.dials(layer);
    let mut dials = before.clone();
    edit(ui, &mut dials);
    if dials != before {
        shared.emit(Action::Tool(ToolChange::Set(layer.id(), dials.into())));
    }
}

pub fn count(ui: &mut Ui, label: &str, tooltip: &str, value: &mut usize, range: RangeInclusive<usize>) {
    *value = widgets::slider(ui, label, tooltip, *value, range).unwrap_or(*value);
}

/// A length, on a rail around the layer's spacing.
pub fn length(ui: &mut Ui, label: &str, meaning: &str, value: &mut f64, rail: RangeInclusive<f64>) {
    *value = search::radius(ui, label, &format!("{meaning}, in the layer's units"), *value, rail).unwrap_or(*value);
}

/// The choice of batches. A result that shows follows it.
pub fn batch(ui: &mut Ui, shared: &mut Shared, layer: &Layer, searcher: &Searcher, tool: Tool) {
    let emitted = shared.actions.len();
    search::batch(ui, shared, layer, searcher);
    if shared.actions.len() > emitted && shared.workspace.scene.findings.of(layer.id()).has(tool) {
        shared.emit(Action::Tool(ToolChange::Run(tool, layer.id())));
    }
}

pub fn start(ui: &mut Ui, shared: &mut Shared, layer: &Layer, tool: Tool, label: &str) {
    search::start(ui, shared, tool.task(layer.id()), label, Action::Tool(ToolChange::Run(tool, layer.id())));
}

pub fn button(ui: &mut Ui, shared: &mut Shared, label: &str, tooltip: &str, change: ToolChange) {
    if widgets::wide_button(ui, label, false).on_hover_text(tooltip).clicked() {
        shared.emit(Action::Tool(change));
    }
}

pub fn remove(ui: &mut Ui, shared: &mut Shared, layer: &Layer, tool: Tool) {
    button(ui, shared, "Clear the result", "Take its attributes off the layer", ToolChange::Remove(tool, layer.id()));
}

/// The pickers of a scan and its reference. Without a second layer it says so, and gives false.
pub fn two_layers(ui: &mut Ui, shared: &mut Shared, layer: &Layer) -> bool {
    let Some(reference) = shared.workspace.reference_of(layer) else {
        widgets::hint(ui, "This needs two layers. Open the other scan with File > Open.");
        return false;
    };
    let others = Vec::from_iter(shared.workspace.partners(layer).map(|other| (other.id(), other.name.as_str())));
    let all = [&[(layer.id(), layer.name.as_str())], &others[..]].concat();
    let scan = widgets::pick(ui, "Scan", "The layer that is moved or measured", layer.id(), &all);
    shared.actions.extend(scan.map(Action::Activate));
    dials(ui, shared, layer, |ui, dials| {
        let chosen = widgets::pick(ui, "Reference", "The layer that stays as it is", reference.id(), &others);
        dials.reference = chosen.or(dials.reference);
    });
    true
}

/// A figure whose meaning shows under the pointer.
pub fn fact(ui: &mut Ui, name: &str, tooltip: &str, value: String) {
    ui.scope(|ui| widgets::fact(ui, name, value)).response.on_hover_text(tooltip);
}

pub fn distance(ui: &mut Ui, name: &str, meaning: &str, value: f64) {
    fact(ui, name, &format!("{meaning}, in the layer's units"), format::significant(value, 4));
}

/// Rounded down, so that 100% means all.
pub fn percentage(share: f64) -> String {
    format!("{}%", (share * 1e4 + 1e-9).floor() / 1e2)
}

/// "1 200 (0.5%)"
pub fn share_of(count: usize, layer: &Layer) -> String {
    format!("{} ({})", format::grouped(count), percentage(count as f64 / layer.dataset.len() as f64))
}
