//! Where a graph's nodes are: at the file's positions, or where a layout puts them.

use eframe::egui::Ui;

use crate::app::frame::FrameContext;
use crate::app::widgets::{self, Choice};
use crate::scene::{Action, Layer, Task};

pub fn show(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer) {
    let id = layer.id();
    let choices = [
        Choice::new(None, "File", "The positions in the file"),
        Choice::new(Some(2), "2-D", "Lay out in a plane"),
        Choice::new(Some(3), "3-D", "Lay out in space"),
    ];
    let choices = &choices[usize::from(layer.dataset.positions.is_none())..];
    let tooltip = "Where the rows are placed. In a graph's layout, edges pull nodes together and nodes push apart";
    let chosen = widgets::row(ui, "Layout", tooltip, |ui| {
        widgets::segmented(ui, layer.placement.layout_dim, choices)
    });
    frame.actions.extend(
        chosen.map(|dim| dim.map_or(Action::UseFilePositions(id), |dim| Action::LayOut(id, dim))),
    );

    let Some(dim) = layer.placement.layout_dim else {
        return;
    };
    let is_paused = frame.workspace.controllers.layouts.is_paused(id);
    let (label, action) = if is_paused {
        ("Resume the layout", Action::PauseLayout(id, false))
    } else if frame.workspace.is_running(&Task::Layout(id)) {
        ("Pause the layout", Action::PauseLayout(id, true))
    } else {
        ("Restart the layout", Action::LayOut(id, dim))
    };
    let button = widgets::row(ui, "", "", |ui| widgets::wide_button(ui, label, is_paused));
    if button.clicked() {
        frame.emit(action);
    }
}
