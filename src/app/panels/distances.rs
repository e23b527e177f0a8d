//! Distances from the selection: as the layer's colours, and to a second row.

use eframe::egui::{Label, Ui};

use super::names::{noun, row_title};
use crate::app::frame::FrameContext;
use crate::app::icons::Icon;
use crate::app::{format, widgets};
use crate::compute::distance::Op;
use crate::compute::search::Metric;
use crate::scene::{Action, Layer, Setting};

/// In the order of [`Op::ALL`].
const NAMES: [&str; 4] = ["Half squared L2", "L1", "Dot product", "Cosine similarity"];

pub fn colouring(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer) {
    let settings = &frame.workspace.settings;
    let Some(searcher) = layer.spaces.measured() else {
        return;
    };
    let label = match settings.metric_in(searcher) {
        Metric::L2 | Metric::L1 => "Colour by distance from here",
        Metric::Cosine | Metric::Dot => "Colour by similarity to this",
    };
    let mut is_on = settings.colours_by_distance;
    if ui
        .checkbox(&mut is_on, label)
        .on_hover_text("In the space and metric of the Neighbours tab")
        .changed()
    {
        frame.set(Some(Setting::ColourByDistance(is_on)));
    }
}

pub fn pair(ui: &mut Ui, frame: &mut FrameContext) {
    let workspace = frame.workspace;
    let (Some((selection, layer)), Some(pair)) =
        (workspace.scene.selected(), &workspace.scene.pair)
    else {
        return;
    };
    widgets::divider(ui);
    let title = [selection.row, pair.row]
        .map(|row| row_title(layer, row))
        .join(" to ");
    widgets::heading(ui, &title, |ui| {
        if Icon::Close.button(ui, "Drop the second point").clicked() {
            frame.emit(Action::SelectSecond(layer.id(), selection.row));
        }
    });
    let Some(searcher) = layer.spaces.measured() else {
        widgets::hint(
            ui,
            format!(
                "To compare {}s, attach features and choose them as the space.",
                noun(layer)
            ),
        );
        return;
    };
    let Some(values) = pair.values else { return };
    let has_arrows = pair.gradients.is_some();
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for ((op, name), value) in Op::ALL.into_iter().zip(NAMES).zip(values) {
            let name = |ui: &mut Ui| {
                if !has_arrows {
                    ui.weak(name);
                } else if ui
                    .radio(workspace.settings.gradient_of == op, name)
                    .clicked()
                {
                    frame.set(Some(Setting::GradientOf(op)));
                }
            };
            let unit = layer.unit_in(searcher).filter(|_| op == Op::L1);
            widgets::ends(ui, name, |ui| {
                _ = ui.add(
                    Label::new(format::length(format::compact(value, 6), unit)).selectable(true),
                )
            });
        }
    });
    let space = if searcher.is_of_features() {
        "Between their features."
    } else {
        "Arrows point where it grows fastest."
    };
    widgets::hint(ui, space);
}
