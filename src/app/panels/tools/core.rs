//! The choice of M3C2's core points.

use eframe::egui::Ui;

use crate::app::frame::FrameContext;
use crate::app::widgets;
use crate::scene::{Action, Layer, ToolChange};
use crate::tools::{Tool, compare};

/// The layer of core points gets the result, and so becomes the active one.
pub fn show(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer, tool: &'static Tool) {
    let (scene, tools) = (&frame.workspace.scene, &frame.workspace.controllers.tools);
    let other_scan = tools.scan_of(scene, layer, tool);
    let reference = tools.reference_of(scene, layer).map(|it| &it.dataset);
    if other_scan.is_none() && !compare::is_m3c2(&tools.params(layer, tool), reference) {
        return;
    }
    let scan = other_scan.unwrap_or(layer);
    let others = scene.partners(scan).map(|it| (it.id(), it.name.as_str()));
    let choices = Vec::from_iter([(scan.id(), "the scan's own")].into_iter().chain(others));
    let tooltip = "The points at which to measure. Their normals are used, if they have any";
    let chosen = widgets::pick(ui, "Core points", tooltip, layer.id(), &choices);
    frame
        .actions
        .extend(chosen.map(|core| Action::Tool(ToolChange::UseCore(tool, layer.id(), core))));
}
