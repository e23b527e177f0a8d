//! The sheet that gives the selected rows a label or a class.

use std::sync::Arc;

use eframe::egui::{Context, Key, Label, RichText, Ui, vec2};

use super::names::noun;
use crate::app::frame::FrameContext;
use crate::app::rows_state::LabelSheet;
use crate::app::{format, theme, widgets};
use crate::data::{Categories, Values};
use crate::render::ScalarField;
use crate::scene::{Action, Layer, Relabel};

/// A column with more values than this holds no classes, and offers none.
const MOST_KNOWN: usize = 1000;
const MOST_OFFERED: usize = 24;

pub fn show(context: &Context, frame: &mut FrameContext) {
    let scene = &frame.workspace.scene;
    let Some(mut sheet) = frame.window.rows.label_sheet.take() else {
        return;
    };
    let Some(layer) = scene.layer(sheet.layer) else {
        return;
    };
    let rows = format::count(scene.selected_count(layer.id()), noun(layer));
    let mut edit = None;
    let is_open = widgets::sheet(context, "label", &format!("Label {rows}"), 360.0, |ui| {
        column(ui, &mut sheet, layer);
        let is_chosen = value(ui, &mut sheet, layer);
        let column = sheet.column.as_ref().unwrap_or(&sheet.new_name);
        let fits = layer.check_label(column, &sheet.value);
        if let Some(error) = fits.as_ref().err().filter(|_| !sheet.value.is_empty()) {
            let text = RichText::new(error.to_string()).small();
            ui.add(Label::new(text.color(theme::colours().error)).wrap());
        }
        let answer = widgets::answers(ui, &["Label", "Cancel"]);
        if answer == Some(1) {
            ui.close();
        } else if (answer == Some(0) || is_chosen) && fits.is_ok() {
            edit = Some(Relabel {
                layer: layer.id(),
                row: None,
                column: column.clone(),
                value: sheet.value.clone(),
            });
        }
    });
    if let Some(edit) = edit {
        frame.window.rows.labelled_column = Some(edit.column.clone());
        frame.emit(Action::Relabel(edit));
    } else if is_open {
        frame.window.rows.label_sheet = Some(sheet);
    }
}

fn column(ui: &mut Ui, sheet: &mut LabelSheet, layer: &Layer) {
    let attributes = layer.dataset.attributes.iter();
    let editable = attributes.filter(|it| !matches!(*it.values, Values::List(_)));
    let mut choices = vec![(None, "a new column")];
    choices.extend(editable.map(|it| (Some(it.name.as_str()), it.name.as_str())));
    let tooltip = "The attribute that takes the label. The layer's file stays as it is";
    let current = sheet.column.clone();
    if let Some(chosen) = widgets::pick(ui, "Column", tooltip, current.as_deref(), &choices) {
        sheet.column = chosen.map(str::to_owned);
        sheet.known = None;
        sheet.wants_focus = true;
    }
    if sheet.column.is_none() {
        let field = widgets::text_field(&mut sheet.new_name, "");
        widgets::row(ui, "Name", "Of the new column", |ui| ui.add(field));
    }
}

/// A field, and the column's values that match it. Tells whether one was entered or clicked.
fn value(ui: &mut Ui, sheet: &mut LabelSheet, layer: &Layer) -> bool {
    let field = widgets::text_field(&mut sheet.value, "Type one, and press Enter");
    let tooltip = "What every selected row gets. Leave it empty to take a text label away";
    let response = widgets::row(ui, "Value", tooltip, |ui| ui.add(field));
    let mut is_chosen = response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    if std::mem::take(&mut sheet.wants_focus) || is_chosen {
        response.request_focus();
    }
    let read = || known_values(layer, sheet.column.as_ref()?);
    let known = sheet
        .known
        .get_or_insert_with(|| read().unwrap_or_default());
    let part = sheet.value.trim().to_lowercase();
    let matches = known.iter().filter(|it| it.to_lowercase().contains(&part));
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = vec2(4.0, 4.0);
        for known in matches.take(MOST_OFFERED) {
            if ui.small_button(format::shortened(known)).clicked() {
                sheet.value = known.clone();
                is_chosen = true;
            }
        }
    });
    is_chosen
}

fn known_values(layer: &Layer, column: &str) -> Option<Vec<String>> {
    if let Some(classes @ Categories::Classes) = layer.dataset.categories(column) {
        return Some(classes.names().map(|(it, _)| classes.label(it)).collect());
    }
    let values = Arc::clone(&layer.dataset.attribute(column)?.values);
    ScalarField::Column(values).categories(layer.dataset.len(), MOST_KNOWN)
}
