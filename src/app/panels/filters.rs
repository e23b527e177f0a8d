//! The conditions that hide some of the active layer's rows, whatever it is coloured by.

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{Key, Label, Popup, Response, RichText, ScrollArea, TextEdit, Ui};

use super::names::noun;
use crate::app::frame::FrameContext;
use crate::app::icons::Icon;
use crate::app::{format, theme, widgets};
use crate::data::Expression;
use crate::scene::{Action, Appearance, Layer};

const HELP: &str = "Rows must meet every condition, such as degree >= 30, class in ('a', 'b') or \
    text contains 'word'. Join them with and, or and not. Enter applies it";

pub fn show(ui: &mut Ui, frame: &mut FrameContext) {
    let Some(layer) = frame.workspace.active_layer() else {
        return;
    };
    let mut conditions = layer.appearance.conditions.clone();
    widgets::divider(ui);
    widgets::heading(ui, "Filter", |ui| {
        if let Some(rows) = layer.passing_rows() {
            let all = format::count(layer.dataset.len(), noun(layer));
            let count = format!("{} of {all}", format::grouped(rows.count()));
            ui.label(RichText::new(count).small().weak());
        }
    });
    let mut removed = None;
    for (place, condition) in conditions.iter_mut().enumerate() {
        if edit(ui, frame, layer, place, condition) {
            removed = Some(place);
        }
    }
    if let Some(place) = removed {
        conditions.remove(place);
        frame.window.rows.edited_condition = None;
    }
    conditions.extend(further(ui, frame, layer));
    if conditions != layer.appearance.conditions {
        let look = Appearance {
            conditions,
            ..layer.appearance.clone()
        };
        frame.emit(Action::SetAppearance(layer.id(), look));
    }
}

/// One of the conditions. Tells whether it should go.
fn edit(
    ui: &mut Ui,
    frame: &mut FrameContext,
    layer: &Layer,
    place: usize,
    condition: &mut String,
) -> bool {
    let edited = &mut frame.window.rows.edited_condition;
    let own = edited.take_if(|(own, _)| *own == place);
    let mut text = own.map_or_else(|| condition.clone(), |(_, text)| text);
    let name = format!("Condition {}", place + 1);
    let mut is_removed = false;
    let response = line(ui, &name, &mut text, "", |ui| {
        is_removed = Icon::Close
            .button(ui, &format!("Remove {condition}"))
            .clicked()
    });
    if response.has_focus() {
        *edited = Some((place, text.clone()));
    }
    // A wrong one is kept as typed, to be mended, and hides nothing meanwhile.
    if response.lost_focus() && !ui.input(|input| input.key_pressed(Key::Escape)) {
        *condition = text.trim().to_owned();
    }
    if !response.has_focus() && !condition.is_empty() {
        explain(ui, layer, condition);
    }
    is_removed || condition.is_empty()
}

/// The field for one more condition, and a menu of what it can name.
fn further(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer) -> Option<String> {
    let state = &mut frame.window.rows;
    let mut chosen = None;
    let text = &mut state.new_condition;
    let response = line(ui, "New condition", text, &example(layer), |ui| {
        let button = Icon::Add.button(ui, "Name a column");
        Popup::menu(&button).show(|ui| {
            ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
                for column in Expression::columns(&layer.condition_columns()) {
                    if ui.button(format::shortened(&column)).clicked() {
                        chosen = Some(column);
                    }
                }
            });
        });
    });
    if let Some(column) = &chosen {
        text.push_str(column);
        text.push(' ');
    }
    let is_entered = response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    let is_typed = !text.trim().is_empty();
    if is_entered && is_typed && layer.check_condition(text).is_ok() {
        return Some(std::mem::take(text).trim().to_owned());
    }
    if is_typed {
        explain(ui, layer, text);
    }
    if std::mem::take(&mut state.wants_condition) || chosen.is_some() || is_entered && is_typed {
        focus_at_end(&response, text);
    }
    None
}

/// One that this layer can take.
fn example(layer: &Layer) -> String {
    let of_first_class = || {
        let classes = layer.classes()?;
        let value = classes.values.text(0);
        let value = match classes.values.is_numeric() {
            true => value,
            false => Expression::text(&value)?,
        };
        Some(format!("{} == {value}", Expression::column(&classes.name)))
    };
    let condition = if layer.graph.is_some() {
        Some("degree >= 30".to_owned())
    } else if layer.is_projected() {
        of_first_class()
    } else {
        Some("z < 120".to_owned())
    };
    condition.map_or("A condition".to_owned(), |it| format!("Such as {it}"))
}

/// A text field with a button at its right.
fn line(
    ui: &mut Ui,
    name: &str,
    text: &mut String,
    hint: &str,
    button: impl FnOnce(&mut Ui),
) -> Response {
    let row = ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        let width = ui.available_width() - theme::ROW_HEIGHT - ui.spacing().item_spacing.x;
        let field = widgets::text_field(text, hint).id_salt(name);
        let response = ui.name_inputs(name, |ui| ui.add_sized([width, theme::ROW_HEIGHT], field));
        button(ui);
        response.on_hover_text(HELP)
    });
    row.inner
}

/// Says what is wrong with a condition, if anything is. While it is being typed, that is only a hint.
fn explain(ui: &mut Ui, layer: &Layer, condition: &str) {
    let Err(error) = layer.check_condition(condition) else {
        return;
    };
    let colour = if error.span.end >= condition.trim_end().len() && ui.ctx().text_edit_focused() {
        theme::colours().muted
    } else {
        theme::colours().error
    };
    let mut letters = error.cause.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    let cause = String::from_iter(first.chain(letters));
    ui.add(Label::new(RichText::new(cause).small().color(colour)).wrap());
}

fn focus_at_end(field: &Response, text: &str) {
    field.request_focus();
    field.scroll_to_me(None);
    let mut state = TextEdit::load_state(&field.ctx, field.id).unwrap_or_default();
    let end = CCursor::new(text.chars().count());
    state.cursor.set_char_range(Some(CCursorRange::one(end)));
    state.store(&field.ctx, field.id);
}
