//! The Compare tool: how far each point of a scan lies from a reference.

use eframe::egui::Ui;

use super::parts;
use crate::app::panels::Shared;
use crate::app::widgets;
use crate::scene::tools::{Compared, Tool};
use crate::scene::{Layer, Searcher};

pub fn show(ui: &mut Ui, shared: &mut Shared, layer: &Layer, searcher: &Searcher) {
    if !parts::two_layers(ui, shared, layer) {
        return;
    }
    parts::dials(ui, shared, layer, |ui, dials| {
        let (compare, spacing) = (&mut dials.compare, searcher.spacing());
        let tooltip =
            "A signed distance is negative behind the reference's normals, which are estimated if it has none";
        let is_plain = widgets::switch(ui, "Distance", tooltip, !compare.signed, ["Plain", "Signed"]);
        compare.signed = is_plain.map_or(compare.signed, |is_plain| !is_plain);
        let meaning = "The colours end at three times this. The largest distance that counts as no change";
        parts::length(ui, "Tolerance", meaning, &mut compare.tolerance, spacing / 100.0..=spacing * 20.0);
    });
    let Some(found) = &shared.workspace.scene.findings.of(layer.id()).compared else {
        parts::start(ui, shared, layer, Tool::Compare, "Measure the distances");
        widgets::hint(ui, "Colours each point of the scan by its distance to the nearest of the reference.");
        return;
    };
    parts::remove(ui, shared, layer, Tool::Compare);
    ui.add_space(2.0);
    let Compared { gaps, within, .. } = found.result;
    parts::fact(ui, "Within tolerance", "The share of the scan's points", parts::percentage(within));
    parts::distance(ui, "Mean", "From the scan to the reference, without signs", gaps.mean);
    if let Some(mean) = gaps.signed_mean {
        parts::distance(ui, "Signed mean", "Above 0 if the scan lies mostly in front of the reference", mean);
    }
    parts::distance(ui, "RMS", "The root of the mean squared distance", gaps.rms);
    parts::distance(ui, "Hausdorff", "The greatest distance in either direction", gaps.hausdorff);
    parts::distance(ui, "Chamfer", "The means in the two directions, added", gaps.chamfer);
}
