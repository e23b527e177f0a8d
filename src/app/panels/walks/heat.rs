//! The heat map's settings.

use eframe::egui::Ui;

use crate::app::frame::FrameContext;
use crate::app::widgets;
use crate::scene::{Action, StudyChange};

const MILLION: f64 = 1e6;

pub fn show(ui: &mut Ui, frame: &mut FrameContext) {
    let before = frame.workspace.controllers.studies.heat;
    let mut heat = before;
    let has_selection = frame.workspace.scene.selection.is_some();
    let is_local = has_selection && !heat.from_every_node;
    ui.add_enabled_ui(has_selection, |ui| {
        let chosen = widgets::switch(
            ui,
            "From",
            "Where the walks start",
            is_local,
            ["Selection", "Every node"],
        );
        heat.from_every_node = chosen.map_or(heat.from_every_node, |is_local| !is_local);
    });
    heat.length = widgets::slider(ui, "Length", "Steps in each walk", heat.length, 1..=1000)
        .unwrap_or(heat.length);
    let millions = widgets::slider(
        ui,
        "Millions",
        "How many walks",
        heat.count as f64 / MILLION,
        0.01..=1000.0,
    );
    heat.count = millions.map_or(heat.count, |millions| (millions * MILLION).round() as u64);
    let chosen = widgets::switch(
        ui,
        "Nodes",
        "What the nodes' colours show",
        !heat.as_gain,
        ["Visits", "Gain"],
    );
    heat.as_gain = chosen.map_or(heat.as_gain, |as_visits| !as_visits);
    let meaning = if heat.as_gain {
        "Red nodes get more visits than under p = q = 1, and blue ones fewer. The ends are twice and half. Edges show visits."
    } else {
        "The brighter a node or an edge, the more walks pass it. The scale holds still as p and q move."
    };
    widgets::hint(ui, meaning);
    if !has_selection {
        widgets::hint(ui, "Click a node to start the walks there.");
    }
    if heat != before {
        frame.emit(Action::Study(StudyChange::Heat(heat)));
    }
}
