//! Where a graph's nodes are: at the file's positions, where a layout puts them, or by two of their
//! values.

use eframe::egui::{CollapsingHeader, DragValue, Ui};

use crate::app::format;
use crate::app::frame::FrameContext;
use crate::app::widgets::{self, Choice};
use crate::compute::layout::LayoutSettings;
use crate::scene::{Action, Arrangement, Layer, Plot, PlotAxis, Task};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    File,
    Layout(usize),
    Plot,
}

pub fn show(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer) {
    let id = layer.id();
    let mut choices = vec![
        Choice::new(Kind::File, "File", "The positions in the file"),
        Choice::new(Kind::Layout(2), "2-D", "Lay out in a plane"),
        Choice::new(Kind::Layout(3), "3-D", "Lay out in space"),
        Choice::new(Kind::Plot, "Plot", "Place the nodes by two of their values"),
    ];
    choices.retain(|choice| match choice.value {
        Kind::File => layer.dataset.positions.is_some(),
        Kind::Layout(_) => true,
        Kind::Plot => layer.is_graph(),
    });
    let kind = match layer.shown_plot() {
        Some(_) => Kind::Plot,
        None => layer.placement.layout_dim.map_or(Kind::File, Kind::Layout),
    };
    let tooltip = "Where the rows are placed. In a graph's layout, edges pull nodes together and nodes push apart";
    let chosen = widgets::row(ui, "Layout", tooltip, |ui| {
        widgets::segmented(ui, kind, &choices)
    });
    frame.actions.extend(chosen.map(|kind| match kind {
        Kind::File => Action::UseFilePositions(id),
        Kind::Layout(dim) => Action::LayOut(id, dim),
        Kind::Plot => Action::Arrange(id, Arrangement::Plot(first_axes(layer))),
    }));

    if let Some(plot) = layer.shown_plot() {
        return axes(ui, frame, layer, plot);
    }
    if let Some(dim) = layer.placement.layout_dim {
        let is_paused = frame.workspace.controllers.layouts.is_paused(id);
        let (label, action) = if is_paused {
            ("Resume the layout", Action::PauseLayout(id, false))
        } else if frame.workspace.is_running(&Task::Layout(id)) {
            ("Pause the layout", Action::PauseLayout(id, true))
        } else {
            ("Restart the layout", Action::LayOut(id, dim))
        };
        button(ui, frame, label, is_paused, action);
    } else if layer.is_rearranged() {
        button(
            ui,
            frame,
            "Put the nodes back",
            false,
            Action::UseFilePositions(id),
        );
    }
    if layer.can_pin() && !layer.placement.pins.is_empty() {
        let label = format!(
            "Unpin {}",
            format::count(layer.placement.pins.len(), "node")
        );
        button(
            ui,
            frame,
            &label,
            false,
            Action::Arrange(id, Arrangement::UnpinAll),
        );
    }
    if layer.can_pin() && kind != Kind::File {
        CollapsingHeader::new("Layout settings").show_unindented(ui, |ui| forces(ui, frame, layer));
    }
}

fn button(ui: &mut Ui, frame: &mut FrameContext, label: &str, is_primary: bool, action: Action) {
    if widgets::row(ui, "", "", |ui| widgets::wide_button(ui, label, is_primary)).clicked() {
        frame.emit(action);
    }
}

fn forces(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer) {
    let before = layer.placement.forces;
    let mut forces = before;
    let tooltip =
        "Above 1 the nodes fill a disc more evenly, and below 1 the edges draw them tighter";
    forces.gravity = widgets::slider(
        ui,
        "Gravity",
        tooltip,
        forces.gravity,
        LayoutSettings::GRAVITIES,
    )
    .unwrap_or(forces.gravity);
    let tooltip = "Scales the distance that close nodes keep from each other";
    forces.spacing = widgets::slider(
        ui,
        "Spacing",
        tooltip,
        forces.spacing,
        LayoutSettings::SPACINGS,
    )
    .unwrap_or(forces.spacing);
    let choices = [
        Choice::new(None, "Auto", "What suits the graph"),
        Choice::new(Some(true), "On", "Parts communities"),
        Choice::new(Some(false), "Off", "Draws trees and meshes evenly"),
    ];
    let tooltip = "Whether a long edge pulls no harder than a short one";
    let lin_log = widgets::row(ui, "LinLog", tooltip, |ui| {
        widgets::segmented(ui, forces.lin_log, &choices)
    });
    forces.lin_log = lin_log.unwrap_or(forces.lin_log);
    if layer
        .graph
        .as_ref()
        .is_some_and(|it| it.weights().is_some())
    {
        let tooltip = "Whether a heavier edge pulls harder";
        let switched = widgets::switch(
            ui,
            "Pull",
            tooltip,
            forces.uses_weights,
            ["By weight", "Alike"],
        );
        forces.uses_weights = switched.unwrap_or(forces.uses_weights);
    }
    widgets::row(
        ui,
        "Start",
        "The seed that picks the starting positions",
        |ui| {
            ui.add(
                DragValue::new(&mut forces.seed)
                    .speed(0.1)
                    .update_while_editing(false),
            );
            if widgets::wide_button(ui, "Defaults", false).clicked() {
                forces = LayoutSettings::default();
            }
        },
    );
    if forces != before {
        frame.emit(Action::Arrange(layer.id(), Arrangement::SetForces(forces)));
    }
}

/// The first column against the last, which is the latest that a tool made.
fn first_axes(layer: &Layer) -> [PlotAxis; 2] {
    let columns = layer.plot_columns();
    [columns.first(), columns.last()].map(|column| PlotAxis {
        column: column.copied().unwrap_or_default().to_owned(),
        is_log: false,
    })
}

fn axes(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer, plot: &Plot) {
    let mut axes = plot.axes.clone();
    for (axis, label) in axes.iter_mut().zip(["Across", "Up"]) {
        widgets::row(ui, label, "The value along this axis", |ui| {
            let log = ui.toggle_value(&mut axis.is_log, "log");
            log.on_hover_text("A logarithmic scale, for values above 0");
            widgets::menu(ui, label, &axis.column).show_ui(ui, |ui| {
                for column in layer.plot_columns() {
                    ui.selectable_value(&mut axis.column, column.to_owned(), column);
                }
            });
        });
    }
    if plot.left_out > 0 {
        widgets::hint(
            ui,
            format!(
                "No place on these axes: {}.",
                format::count(plot.left_out, "node")
            ),
        );
    } else if layer.plot_columns().len() < 2 {
        widgets::hint(ui, "Graph > Centrality gives more values to plot.");
    }
    if axes != plot.axes {
        frame.emit(Action::Arrange(layer.id(), Arrangement::Plot(axes)));
    }
}
