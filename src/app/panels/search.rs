//! The controls that the search tools share.

use std::ops::RangeInclusive;

use eframe::egui::Ui;

use crate::app::frame::FrameContext;
use crate::app::widgets::{self, Choice};
use crate::compute::search::Metric;
use crate::geo::LengthUnit;
use crate::scene::{Action, Appearance, ColourBy, Layer, Searcher, Setting, Task};

const LARGEST_CAP: usize = 4096;
/// Choices whose names need more room than this go in a menu.
const LETTERS_IN_A_ROW: usize = 32;

/// The metric, and the batch if the layer has an attribute that could be one.
pub fn scope(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer, searcher: &Searcher) {
    metric(ui, frame);
    batch(ui, frame, layer, searcher);
}

/// The same for a graph, which features join by their own metric.
pub fn graph_scope(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer, searcher: &Searcher) {
    if searcher.is_of_features() {
        feature_metric(ui, frame);
    } else {
        metric(ui, frame);
    }
    batch(ui, frame, layer, searcher);
}

pub fn metrics() -> [Choice<'static, Metric>; 4] {
    [
        Choice::new(Metric::L2, "L2", "The straight-line distance"),
        Choice::new(
            Metric::L1,
            "L1",
            "The sum of the differences along the axes",
        ),
        Choice::new(
            Metric::Cosine,
            "Cosine",
            "1 minus the cosine of the angle between two rows",
        ),
        Choice::new(
            Metric::Dot,
            "Dot",
            "The dot product, negated so that the largest comes first",
        ),
    ]
}

pub fn metric_label(metric: Metric) -> &'static str {
    let choice = metrics().into_iter().find(|choice| choice.value == metric);
    choice.map_or(metric.name(), |choice| choice.label)
}

pub fn metric(ui: &mut Ui, frame: &mut FrameContext) {
    let current = frame.workspace.settings.metric;
    let metric = widgets::row(ui, "Metric", "How every tool measures", |ui| {
        widgets::segmented(ui, current, &metrics()[..2])
    });
    frame.set(metric.map(Setting::Metric));
}

pub fn feature_metric(ui: &mut Ui, frame: &mut FrameContext) {
    let current = frame.workspace.settings.feature_metric;
    let metric = widgets::row(ui, "Metric", "How features are compared", |ui| {
        widgets::segmented(ui, current, &metrics())
    });
    frame.set(metric.map(Setting::FeatureMetric));
}

pub fn batch(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer, searcher: &Searcher) {
    let integers = layer
        .dataset
        .attributes
        .iter()
        .filter(|attribute| searcher.may_batch_by(attribute));
    let batches: Vec<_> = integers
        .map(|attribute| (Some(attribute.name.as_str()), attribute.name.as_str()))
        .collect();
    if !batches.is_empty() {
        let choices = [vec![(None, "the whole layer")], batches].concat();
        let tooltip = "Points see only those with the same value of this attribute: their batch";
        let batch = widgets::pick(ui, "Within", tooltip, searcher.batch(), &choices);
        frame.set(batch.map(|name| Setting::Batch(name.map(String::from))));
    }
}

/// The rail only guesses at what suits the layer, so any positive radius may be typed.
pub fn radius(
    ui: &mut Ui,
    label: &str,
    tooltip: &str,
    value: f64,
    rail: RangeInclusive<f64>,
    unit: Option<LengthUnit>,
) -> Option<f64> {
    widgets::row(ui, label, tooltip, |ui| {
        widgets::length(ui, value, rail, f64::MIN_POSITIVE..=f64::MAX, unit)
    })
}

pub fn cap(ui: &mut Ui, frame: &mut FrameContext) {
    let settings = &frame.workspace.settings;
    let mut is_capped = settings.is_capped;
    let edited = widgets::row(
        ui,
        "Cap",
        "Keep only this many of the points within the radius, the nearest",
        |ui| {
            ui.checkbox(&mut is_capped, "").accessible_name("Use a cap");
            ui.add_enabled_ui(is_capped, |ui| {
                widgets::number(ui, settings.cap, 1..=LARGEST_CAP, 1..=LARGEST_CAP)
            })
            .inner
        },
    );
    if is_capped != settings.is_capped || edited.is_some() {
        frame.set(Some(Setting::Cap(
            is_capped.then_some(edited.unwrap_or(settings.cap)),
        )));
    }
}

/// The button that starts a task. While that runs, it cancels.
pub fn start(ui: &mut Ui, frame: &mut FrameContext, task: Task, label: &str, action: Action) {
    let is_running = frame.workspace.is_running(&task);
    if widgets::wide_button(ui, if is_running { "Cancel" } else { label }, !is_running).clicked() {
        frame.emit(if is_running {
            Action::Cancel(task)
        } else {
            action
        });
    }
}

/// Colours the layer by one of a tool's results, or as it was when it opened.
pub fn colouring(
    ui: &mut Ui,
    frame: &mut FrameContext,
    layer: &Layer,
    results: &[(&str, Option<ColourBy>)],
) {
    let tooltip = "Colour the layer by a result. File > Export writes each as attributes";
    let is_result = |now: &&ColourBy| {
        results
            .iter()
            .any(|(_, source)| source.as_ref() == Some(now))
    };
    let current = Some(&layer.appearance.colour_by).filter(is_result);
    let mut choices = vec![Choice::new(None, "Off", "The layer's own colours")];
    choices.extend(
        results
            .iter()
            .map(|(label, source)| Choice::new(source.as_ref(), label, tooltip)),
    );
    let letters: usize = choices
        .iter()
        .map(|choice| choice.label.len())
        .max()
        .unwrap_or(0);
    let chosen = if letters * choices.len() > LETTERS_IN_A_ROW {
        let named = Vec::from_iter(choices.iter().map(|choice| (choice.value, choice.label)));
        widgets::pick(ui, "Colour", tooltip, current, &named)
    } else {
        widgets::row(ui, "Colour", tooltip, |ui| {
            widgets::segmented(ui, current, &choices)
        })
    };
    if let Some(source) = chosen {
        let own = || Appearance::suited_to(&layer.dataset).colour_by;
        let mut look = layer.appearance.clone();
        look.set_colour_by(source.cloned().unwrap_or_else(own), &layer.dataset);
        frame.emit(Action::SetAppearance(layer.id(), look));
    }
}
