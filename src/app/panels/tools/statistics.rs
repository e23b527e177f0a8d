//! A tool's statistics, each in its unit.

use eframe::egui::Ui;
use serde_json::Value;

use crate::app::{format, widgets};
use crate::scene::Layer;
use crate::tools::align::RigidTransform;
use crate::tools::{Statistic, Statistics, Tool, Unit};

pub fn show(ui: &mut Ui, layer: &Layer, tool: &Tool, statistics: &Statistics) {
    let by_features = layer
        .result(tool)
        .is_some_and(|result| result.request.by_features);
    let unit = layer.frame.unit().filter(|_| !by_features);
    for statistic in tool.statistics {
        for (label, value) in statistic.labelled(statistics) {
            if statistic.unit == Unit::Matrix {
                copy_button(ui, statistic, value);
            } else if let Some(text) = text(statistic.unit, value, layer.dataset.len()) {
                let (text, note) = match (statistic.unit.power(), unit) {
                    (Some(_), None) => (text, ", in the layer's units"),
                    (Some(power), unit) => (format::length(text, unit) + power, ""),
                    (None, _) => (text, ""),
                };
                ui.scope(|ui| widgets::fact(ui, &label, text))
                    .response
                    .on_hover_text(format!("{}{note}", statistic.help));
            }
        }
    }
}

/// Nothing for a statistic that does not apply.
fn text(unit: Unit, value: &Value, rows: usize) -> Option<String> {
    let count = value.as_u64().map(|count| count as usize);
    Some(match unit {
        Unit::Count => format::grouped(count?),
        Unit::Points => format!(
            "{} ({})",
            format::grouped(count?),
            percentage(count? as f64 / rows as f64)
        ),
        Unit::Length | Unit::Lengths | Unit::Number => format::significant(value.as_f64()?, 4),
        Unit::Area | Unit::Volume => quantity(value.as_f64()?),
        Unit::Share => percentage(value.as_f64()?),
        Unit::Degrees => format!("{:.3}°", value.as_f64()?),
        Unit::Flag => if value.as_bool()? { "yes" } else { "no" }.to_owned(),
        Unit::Text => value.as_str()?.to_owned(),
        Unit::Matrix | Unit::Nodes | Unit::Rows | Unit::Sizes => return None,
    })
}

/// Large ones are whole, with their thousands grouped.
fn quantity(value: f64) -> String {
    let sign = if value < 0.0 { "-" } else { "" };
    match value.abs() {
        size @ 1e3..1e15 => format!("{sign}{}", format::grouped(size.round() as usize)),
        _ => format::significant(value, 4),
    }
}

/// Rounded down, so that 100% means all.
fn percentage(share: f64) -> String {
    format!("{}%", (share * 1e4 + 1e-9).floor() / 1e2)
}

fn copy_button(ui: &mut Ui, statistic: &Statistic, value: &Value) {
    let Some(transform) = RigidTransform::from_json(value) else {
        return;
    };
    if widgets::wide_button(ui, "Copy the matrix", false)
        .on_hover_text(statistic.help)
        .clicked()
    {
        ui.ctx().copy_text(transform.to_string());
    }
}
