//! The Align tool: pairs for a rough start, and the fit.

use eframe::egui::Ui;

use super::parts;
use crate::app::panels::Shared;
use crate::app::{format, widgets};
use crate::scene::tools::{Aligned, Tool, ToolChange};
use crate::scene::{Layer, Searcher};

pub fn show(ui: &mut Ui, shared: &mut Shared, layer: &Layer, _: &Searcher) {
    if !parts::two_layers(ui, shared, layer) {
        return;
    }
    let pairs = shared.workspace.pairs_of(layer.id());
    widgets::row(ui, "Pairs", "Three or more places that both layers show give a rough start", |ui| {
        ui.columns_const(|[left, right]| {
            match pairs.filter(|pairs| pairs.is_picking) {
                Some(_) => {
                    parts::button(left, shared, "Stop picking", "Show both layers again", ToolChange::StopPicking)
                }
                None => {
                    let tooltip = "Click a place on the scan, then the same place on the reference";
                    parts::button(left, shared, "Pick pairs", tooltip, ToolChange::PickPairs(layer.id()));
                }
            }
            right.add_enabled_ui(pairs.is_some_and(|pairs| !pairs.rows.is_empty()), |ui| {
                parts::button(ui, shared, "Drop the last", "Forget the latest pair", ToolChange::RemoveLastPair);
            });
        });
    });
    let (count, aligned) =
        (pairs.map_or(0, |pairs| pairs.whole().len()), &shared.workspace.scene.findings.of(layer.id()).aligned);
    let label = if count > 0 {
        format!("Align from {}", format::count(count, "pair"))
    } else {
        "Align into a new layer".to_owned()
    };
    ui.add_enabled_ui(!(1..3).contains(&count), |ui| parts::start(ui, shared, layer, Tool::Align, &label));
    match aligned {
        Some(aligned) => result(ui, aligned),
        None => {
            let text = "The scans need only overlap in part. If they lie far apart or turned, pick three or more pairs \
                first, well spread and not in a line.";
            widgets::hint(ui, text);
        }
    }
}

fn result(ui: &mut Ui, &Aligned { alignment, shift, .. }: &Aligned) {
    ui.add_space(2.0);
    parts::distance(ui, "Moved by", "How far the middle of the scan went", shift);
    widgets::fact(ui, "Turned by", format!("{:.3}°", alignment.motion.degrees()));
    parts::fact(
        ui,
        "Overlap",
        "The share of the scan that lies on the reference",
        parts::percentage(alignment.overlap),
    );
    parts::distance(ui, "RMS", "Of those points' distances to the reference's surface", alignment.rms);
    let tooltip = "4 × 4 by rows, from the scan's coordinates to the reference's";
    if widgets::wide_button(ui, "Copy the matrix", false).on_hover_text(tooltip).clicked() {
        ui.ctx().copy_text(alignment.motion.to_string());
    }
}
