//! The values that the selected row has.

use eframe::egui::{Label, RichText, Ui};

use super::distances;
use super::names::row_title;
use crate::app::frame::FrameContext;
use crate::app::icons::Icon;
use crate::app::{format, widgets};
use crate::data::{Attribute, Degree, Float};
use crate::geo::Conversion;
use crate::scene::{Action, Layer};
use crate::with_rows;

const MOST_FEATURES: usize = 8;
/// Longer text goes below its name, whole.
const LONGEST_FACT: usize = 22;

pub fn show(ui: &mut Ui, frame: &mut FrameContext) {
    let Some((selection, layer)) = frame.workspace.scene.selected() else {
        return;
    };
    let row = selection.row as usize;
    widgets::divider(ui);
    widgets::heading(ui, &row_title(layer, selection.row), |ui| {
        if Icon::Close
            .button(ui, "Clear the selection (Esc)")
            .clicked()
        {
            frame.emit(Action::Clear);
        }
    });
    // Once several are selected, their section has these buttons.
    if layer.is_graph()
        && frame
            .workspace
            .scene
            .region
            .selected_in(layer.id())
            .is_none()
    {
        super::grow::show(ui, frame, layer);
    }
    distances::colouring(ui, frame, layer);
    ui.spacing_mut().item_spacing.y = 3.0;
    if let Some(names) = &layer.dataset.names
        && layer.label_of(selection.row) != names[row]
    {
        widgets::fact(ui, "name", names[row].clone());
    }
    if layer.is_labelled() {
        widgets::fact(ui, "index", layer.row_number(selection.row).to_string());
    }
    // What the tools found comes first, since a survey's own fields fill the panel.
    let attributes = layer.dataset.attributes.iter();
    let (computed, own): (Vec<_>, Vec<_>) = attributes.partition(|it| layer.is_computed(&it.name));
    for attribute in computed {
        fact(ui, layer, attribute, row);
    }
    if let Some(positions) = &layer.dataset.positions {
        let coordinates = with_rows!(&**positions, rows => every_digit(rows.row(row)));
        let system = layer.frame.conversion.as_ref().map(Conversion::from);
        for (axis, value) in ["x", "y", "z"].into_iter().zip(coordinates) {
            let value = match system {
                Some(system) if axis == "z" => format!("{value} {}", system.height_unit()),
                Some(system) => format!("{value} {}", system.horizontal_unit()),
                None => value,
            };
            widgets::fact(ui, axis, value);
        }
    }
    if let Some(graph) = &layer.graph {
        // Centrality may have listed them above.
        let is_new = |kind: &&Degree| !layer.is_computed(kind.name());
        for kind in Degree::kinds(graph).iter().filter(is_new) {
            widgets::fact(ui, kind.name(), kind.of(graph, selection.row).to_string());
        }
    }
    for attribute in own {
        fact(ui, layer, attribute, row);
    }
    if let Some(features) = &layer.dataset.features {
        let values = with_rows!(&**features, rows => every_digit(&rows.row(row)[..rows.dim().min(MOST_FEATURES)]));
        for (column, value) in values.into_iter().enumerate() {
            widgets::fact(ui, &format!("feature {column}"), value);
        }
        if features.dim() > MOST_FEATURES {
            widgets::hint(ui, format!("and {} more", features.dim() - MOST_FEATURES));
        }
    }
}

fn fact(ui: &mut Ui, layer: &Layer, attribute: &Attribute, row: usize) {
    let Attribute { name, values } = attribute;
    let number = values.number(row);
    let value = match (layer.dataset.categories(name), layer.attribute_unit(name)) {
        (Some(categories), _) => categories.label(number),
        (None, Some(_)) if number.is_nan() => "no data".to_owned(),
        (None, Some(unit)) => format::length(format::significant(number, 5), Some(unit)),
        (None, None) => format::value(layer, attribute, row),
    };
    if value.len() > LONGEST_FACT && !values.is_numeric() {
        ui.add(Label::new(RichText::new(name).weak()).truncate());
        ui.add(Label::new(value).wrap().selectable(true));
    } else {
        widgets::fact(ui, name, value);
    }
}

fn every_digit<T: Float>(values: &[T]) -> Vec<String> {
    values.iter().map(T::to_string).collect()
}
