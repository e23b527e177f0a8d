//! The controls of a box and of a condition, which say what rows a tool keeps.

use eframe::egui::text::{LayoutJob, TextFormat};
use eframe::egui::{Label, RichText, Stroke, TextBuffer, TextEdit, Ui};
use serde_json::{Value, json};

use crate::app::panels::region::box_fields;
use crate::app::{theme, widgets};
use crate::data::{Bounds, Dataset, Expression, ExpressionError};
use crate::scene::region::Clip;
use crate::scene::{Layer, Scene};
use crate::tools::ParamSpec;
use crate::tools::crop::box_between;

/// The new value, if it was changed. A box starts round what the clip leaves of the layer.
pub fn corners(
    ui: &mut Ui,
    scene: &Scene,
    layer: &Layer,
    spec: &ParamSpec,
    value: &Value,
) -> Option<Value> {
    let numbers: Option<Vec<f64>> = serde_json::from_value(value.clone()).ok();
    let before = numbers.map(|numbers| Clip::from(box_between(&numbers)));
    let whole = layer.bounds().map(Clip::from);
    let mut is_set = before.is_some();
    widgets::row(ui, spec.label, spec.help, |ui| {
        ui.checkbox(&mut is_set, "In the file's coordinates")
            .accessible_name("Use a box");
    });
    let mut edited = before.filter(|_| is_set);
    if is_set && before.is_none() {
        let all = layer
            .positions()
            .and_then(|points| points.bounds())
            .map(Clip::from);
        let clip = scene.region.shown().unwrap_or(Clip::EVERYTHING);
        let in_sight = all
            .map(|all| all.intersection(clip))
            .filter(|it| !it.is_empty());
        edited = in_sight.or(all).map(|clip| in_own_coordinates(layer, clip));
    }
    if let Some(edited) = &mut edited {
        box_fields(
            ui,
            edited,
            whole.map(|whole| in_own_coordinates(layer, whole)),
        );
    }
    (edited != before).then(|| json!(edited.map(|clip| [clip.min, clip.max].concat())))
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
        .hint_text("classification == ground")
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
