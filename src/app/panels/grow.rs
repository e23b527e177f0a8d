//! The buttons that grow a selection along the edges.

use eframe::egui::{Button, Ui};

use crate::app::frame::FrameContext;
use crate::app::keys::view::region;
use crate::app::{theme, widgets};
use crate::scene::{Hop, Layer, RegionChange};

const UNDIRECTED: &[(Hop, &str, &str)] = &[(Hop::Either, "By one hop", "Add the neighbours (H)")];
const DIRECTED: &[(Hop, &str, &str)] = &[
    (Hop::In, "In", "Add the nodes whose edges lead here"),
    (
        Hop::Out,
        "Out",
        "Add the nodes that edges lead to from here",
    ),
    (Hop::Either, "Both", "Add the neighbours either way (H)"),
];

pub fn show(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer) {
    let Some(graph) = &layer.graph else { return };
    let hops = if graph.is_directed() {
        DIRECTED
    } else {
        UNDIRECTED
    };
    widgets::row(
        ui,
        "Grow",
        "Each click selects the nodes that are one more hop away",
        |ui| {
            let gap = ui.spacing().item_spacing.x;
            let width = (ui.available_width() + gap) / hops.len() as f32 - gap;
            for &(hop, label, tooltip) in hops {
                let button = ui.add_sized([width, theme::ROW_HEIGHT], Button::new(label));
                if button.on_hover_text(tooltip).clicked() {
                    region(frame, RegionChange::Grow(hop));
                }
            }
        },
    );
}
