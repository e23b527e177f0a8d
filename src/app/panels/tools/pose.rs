//! The ways to give a scan's pose: pairs of points that are picked in the view, and a matrix.

use eframe::egui::{Id, Label, Margin, RichText, TextEdit, Ui};
use serde_json::{Value, json};

use super::button::button;
use crate::app::frame::FrameContext;
use crate::app::icons::Icon;
use crate::app::{format, widgets};
use crate::scene::{Action, Layer, Pairs, ToolChange};
use crate::tools::ParamSpec;
use crate::tools::align::RigidTransform;

pub fn pairs(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer, spec: &ParamSpec) {
    let (scene, tools) = (&frame.workspace.scene, &frame.workspace.controllers.tools);
    let Some(reference) = tools.reference_of(scene, layer) else {
        return;
    };
    let pairs = tools.pairs_of(scene, layer);
    let tooltip =
        "Show the scan in orange and the reference in blue. Where they fit, the two mingle";
    widgets::row(ui, "Colours", tooltip, |ui| {
        let change = ToolChange::ColourApart([layer.id(), reference.id()]);
        button(ui, frame, "One for each layer", tooltip, change);
    });
    let tooltip = "Three or more places that both layers show give a rough start";
    widgets::row(ui, spec.label, tooltip, |ui| {
        ui.columns_const(|[left, right]| {
            if pairs.is_some_and(|pairs| pairs.is_picking) {
                let tooltip = "Show both layers again";
                button(
                    left,
                    frame,
                    "Stop picking",
                    tooltip,
                    ToolChange::StopPicking,
                );
            } else {
                let tooltip = "Click a place on the scan, then the same place on the reference";
                button(
                    left,
                    frame,
                    "Pick pairs",
                    tooltip,
                    ToolChange::PickPairs(layer.id()),
                );
            }
            right.add_enabled_ui(pairs.is_some_and(|pairs| !pairs.rows.is_empty()), |ui| {
                let tooltip = "Forget the latest pair";
                button(
                    ui,
                    frame,
                    "Drop the last",
                    tooltip,
                    ToolChange::RemoveLastPair,
                );
            });
        });
    });
    if let Some(pairs) = pairs {
        residuals(ui, frame, layer, pairs);
    }
}

/// A line for each pair, so that one that was picked badly shows, and can be dropped.
fn residuals(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer, pairs: &Pairs) {
    let residuals = pairs.residuals(&frame.workspace.scene).unwrap_or_default();
    let largest = residuals.iter().copied().fold(0.0, f64::max);
    for place in 0..pairs.whole().len() {
        let name = RichText::new(format!("Pair {}", place + 1)).weak();
        widgets::ends(
            ui,
            |ui| _ = ui.add(Label::new(name)),
            |ui| {
                if Icon::Close
                    .button(ui, &format!("Drop pair {}", place + 1))
                    .clicked()
                {
                    frame.emit(Action::Tool(ToolChange::RemovePair(place)));
                }
                if let Some(&residual) = residuals.get(place) {
                    let text =
                        format::length(format::aligned(residual, largest, 3), layer.frame.unit());
                    ui.label(format!("off by {text}")).on_hover_text(
                        "How far apart its points lie, under the pose that all of the pairs give",
                    );
                }
            },
        );
    }
}

/// The new value, if the text was changed. Text that is no matrix gives none, and says why.
pub fn matrix(ui: &mut Ui, layer: &Layer, spec: &ParamSpec, value: &Value) -> Option<Value> {
    let id = Id::unique((layer.id(), spec.name));
    let typed = ui.data(|data| data.get_temp::<String>(id));
    let mut text = typed.unwrap_or_else(|| {
        if value.is_null() {
            String::new()
        } else {
            value.to_string()
        }
    });
    let field = TextEdit::singleline(&mut text)
        .hint_text("Paste 16 numbers")
        .margin(Margin {
            top: 4,
            ..Margin::symmetric(7, 3)
        })
        .desired_width(f32::INFINITY);
    let is_changed = widgets::row(ui, spec.label, spec.help, |ui| ui.add(field)).changed();
    let parsed = text.parse::<RigidTransform>();
    if let Err(error) = &parsed
        && !text.trim().is_empty()
    {
        widgets::hint(ui, format!("Not used, since {error}."));
    }
    is_changed.then(|| {
        ui.data_mut(|data| data.insert_temp(id, text));
        json!(parsed.ok().map(|transform| transform.0))
    })
}
