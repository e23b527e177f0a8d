//! The controls of a box and of a condition, which say what rows a tool keeps.

use eframe::egui::text::{LayoutJob, TextFormat};
use eframe::egui::{Label, RichText, Stroke, TextBuffer, TextEdit, Ui};
use serde_json::{Value, json};

use crate::app::panels::region::box_fields;
use crate::app::{theme, widgets};
use crate::data::{Bounds, Dataset, Expression, ExpressionError};
use crate::scene::region::Clip;
use crate::scene::{Layer, Scene, Up};
use crate::tools::ParamSpec;
use crate::tools::crop::box_between;

/// The new value, if it was changed.
pub fn corners(
    ui: &mut Ui,
    scene: &Scene,
    layer: &Layer,
    spec: &ParamSpec,
    value: &Value,
) -> Option<Value> {
    let numbers: Option<Vec<f64>> = serde_json::from_value(value.clone()).ok();
    let before = numbers.map(|numbers| Clip::from(box_between(&numbers)));
    let mut edited = before;
    widgets::row(ui, spec.label, spec.help, |ui| {
        let name = if before.is_some() { "as below" } else { "none" };
        widgets::menu(ui, spec.label, name).show_ui(ui, |ui| {
            if ui.selectable_label(before.is_none(), "none").clicked() {
                edited = None;
            }
            if ui
                .selectable_label(false, "around what is in sight")
                .clicked()
            {
                edited = within(layer, scene.region.shown().unwrap_or(Clip::EVERYTHING));
            }
            for other in scene.partners(layer) {
                if ui
                    .selectable_label(false, format!("around {}", other.name))
                    .clicked()
                {
                    edited = footprint(other, scene.camera.up).and_then(|it| within(layer, it));
                }
            }
        });
    });
    if let Some(edited) = &mut edited {
        box_fields(
            ui,
            edited,
            layer
                .bounds()
                .map(|it| in_own_coordinates(layer, it.into())),
        );
    }
    (edited != before).then(|| json!(edited.map(|clip| [clip.min, clip.max].concat())))
}

/// The ground that a layer covers, at any height.
fn footprint(layer: &Layer, up: Up) -> Option<Clip> {
    let mut clip = Clip::from(layer.positions()?.bounds()?);
    clip.min[up.axis()] = f64::MIN;
    clip.max[up.axis()] = f64::MAX;
    Some(clip)
}

/// What a box in the view leaves of the layer's own, or all of that if it leaves nothing.
fn within(layer: &Layer, clip: Clip) -> Option<Clip> {
    let own = Clip::from(layer.dataset.positions.as_ref()?.bounds()?);
    let shown = layer.positions()?.bounds()?;
    // With a margin, so that no rounding on the way back can cost the outermost points.
    let margin = 0.01 * shown.diagonal();
    let around = Clip {
        min: shown.min.map(|end| end - margin),
        max: shown.max.map(|end| end + margin),
    };
    let part = Some(clip.intersection(around)).filter(|part| !part.is_empty());
    let part = part.map(|part| own.intersection(in_own_coordinates(layer, part)));
    Some(part.filter(|part| !part.is_empty()).unwrap_or(own))
}

fn in_own_coordinates(layer: &Layer, clip: Clip) -> Clip {
    let Some(conversion) = &layer.frame.conversion else {
        return clip;
    };
    let back = conversion.inverse();
    let mut bounds = Bounds::EMPTY;
    for corner in clip.corners() {
        bounds.include(back.point(corner));
    }
    bounds.into()
}

/// The new value, if it was changed. A fault is marked in the text, and explained below it.
pub fn condition(ui: &mut Ui, layer: &Layer, spec: &ParamSpec, value: &Value) -> Option<Value> {
    let mut text = value.as_str().unwrap_or_default().to_owned();
    let mut layouter = |ui: &Ui, text: &dyn TextBuffer, _| {
        let job = marked(text.as_str(), fault(text.as_str(), &layer.dataset));
        ui.fonts_mut(|fonts| fonts.layout_job(job))
    };
    let edit = TextEdit::singleline(&mut text)
        .hint_text("such as classification == 2")
        .desired_width(f32::INFINITY)
        .layouter(&mut layouter);
    let is_changed = widgets::row(ui, spec.label, spec.help, |ui| {
        ui.add(edit).accessible_name(spec.label).changed()
    });
    if let Some(fault) = fault(&text, &layer.dataset) {
        ui.add(
            Label::new(
                RichText::new(fault.cause)
                    .small()
                    .color(theme::colours().error),
            )
            .wrap(),
        );
    }
    is_changed.then(|| json!(Some(text).filter(|text| !text.trim().is_empty())))
}

fn fault(text: &str, dataset: &Dataset) -> Option<ExpressionError> {
    let bound = text
        .parse::<Expression>()
        .and_then(|condition| condition.bind(dataset));
    bound.err().filter(|_| !text.trim().is_empty())
}

fn marked(text: &str, fault: Option<ExpressionError>) -> LayoutJob {
    let span = fault.map_or(0..0, |fault| fault.span);
    let plain = TextFormat::simple(theme::body(), theme::colours().bright);
    let wrong = TextFormat {
        color: theme::colours().error,
        underline: Stroke::new(1.0, theme::colours().error),
        ..plain.clone()
    };
    let mut job = LayoutJob::default();
    job.append(&text[..span.start], 0.0, plain.clone());
    job.append(&text[span.clone()], 0.0, wrong);
    job.append(&text[span.end..], 0.0, plain);
    job
}
