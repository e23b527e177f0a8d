//! The controls that every panel is made of. Each shows a value and returns the new one, if the
//! user changed it.

mod choice;
mod sheet;
mod slider;

pub use choice::{Choice, menu, pick, segmented, switch, tabs};
use eframe::egui::{
    Align, Align2, Button, Event, InputState, Label, Layout, Margin, Modifiers, Response, RichText,
    Sense, Stroke, TextEdit, Ui, UiBuilder, vec2,
};
pub use sheet::{answers, is_confirmed, sheet};
pub use slider::{length, number, rail, slider};

use super::paint::line_within;
use super::theme;

const LABEL_WIDTH: f32 = 66.0;

/// Fills a side panel. Whatever is laid out in it, only the user changes the panel's width.
pub fn contained(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    let rect = ui.available_rect_before_wrap();
    contents(&mut ui.new_child(UiBuilder::new().max_rect(rect)));
    ui.advance_cursor_after_rect(rect);
}

/// A section's title, with room for buttons at its right.
pub fn heading(ui: &mut Ui, title: &str, buttons: impl FnOnce(&mut Ui)) {
    ends(
        ui,
        |ui| {
            _ = ui.add(
                Label::new(
                    RichText::new(title)
                        .heading()
                        .color(theme::colours().bright),
                )
                .truncate(),
            )
        },
        buttons,
    );
}

/// One line with something at each end. The right end is laid out first, and the left gets what
/// remains.
pub fn ends(ui: &mut Ui, left: impl FnOnce(&mut Ui), right: impl FnOnce(&mut Ui)) {
    let size = vec2(ui.available_width(), theme::ROW_HEIGHT);
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
        right(ui);
        ui.with_layout(Layout::left_to_right(Align::Center), left);
    });
}

/// A line from edge to edge of a panel.
pub fn divider(ui: &mut Ui) {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), 7.0));
    let span = rect.x_range().expand(theme::PADDING.into());
    ui.painter().hline(
        span,
        ui.painter().round_to_pixel_center(rect.center().y),
        Stroke::new(1.0, theme::colours().line),
    );
}

/// Small, quiet text that wraps.
pub fn hint(ui: &mut Ui, text: impl Into<String>) -> Response {
    ui.add(Label::new(RichText::new(text).small().weak()).wrap())
}

/// Says what would fill an empty area.
pub fn placeholder(ui: &mut Ui, height: f32, text: &str) {
    ui.add_sized(
        [ui.available_width(), height.max(0.0)],
        Label::new(RichText::new(text).weak()),
    );
}

/// A label in the column that all panels share, and a control in the rest of the line.
pub fn row<R>(ui: &mut Ui, label: &str, tooltip: &str, control: impl FnOnce(&mut Ui) -> R) -> R {
    let line = ui.horizontal(|ui| {
        let (rect, response) =
            ui.allocate_exact_size(vec2(LABEL_WIDTH, theme::ROW_HEIGHT), Sense::hover());
        let colour = theme::colours().muted;
        let width = LABEL_WIDTH + ui.spacing().item_spacing.x;
        let text = line_within(ui.painter(), label, theme::body(), colour, width);
        let place = Align2::LEFT_CENTER.anchor_size(rect.left_center(), text.size());
        ui.painter().galley(place.min, text, colour);
        response.on_hover_text(tooltip);
        ui.name_inputs(label, control)
    });
    line.inner
}

/// A result: its name at the left and its value at the right.
pub fn fact(ui: &mut Ui, name: &str, value: String) {
    let needed = ui
        .painter()
        .layout_no_wrap(value.clone(), theme::body(), theme::colours().text)
        .size();
    let width = ui.available_width();
    // The name has what the value leaves, but never so little that it means nothing.
    let for_name = (width - needed.x - ui.spacing().item_spacing.x - 1.0).max(0.4 * width);
    ui.allocate_ui_with_layout(
        vec2(width, needed.y),
        Layout::left_to_right(Align::Min),
        |ui| {
            ui.scope(|ui| {
                ui.set_max_width(for_name);
                ui.add(Label::new(RichText::new(name).weak()).truncate());
            });
            ui.with_layout(Layout::top_down(Align::Max), |ui| {
                ui.add(Label::new(value).truncate().selectable(true));
            });
        },
    );
}

/// A button as wide as the panel; in the accent colour if it is the thing to do next.
pub fn wide_button(ui: &mut Ui, label: &str, primary: bool) -> Response {
    let button = if primary {
        Button::new(RichText::new(label).color(theme::colours().bright))
            .fill(theme::colours().accent_fill)
    } else {
        Button::new(label)
    };
    ui.add_sized([ui.available_width(), theme::ROW_HEIGHT], button)
}

/// A field for one line of text, as wide as there is room.
pub fn text_field<'a>(text: &'a mut String, hint: &str) -> TextEdit<'a> {
    let margin = Margin {
        top: 4,
        ..Margin::symmetric(7, 3)
    };
    let field = TextEdit::singleline(text).hint_text(hint.to_owned());
    field.margin(margin).desired_width(f32::INFINITY)
}

pub fn is_shift_click(input: &InputState) -> bool {
    click_modifiers(input).shift
}

/// Asks the click itself, since on a slow frame its keys may be up again by now.
pub fn click_modifiers(input: &InputState) -> Modifiers {
    let of_click = |event: &Event| match event {
        Event::PointerButton { modifiers, .. } => Some(*modifiers),
        _ => None,
    };
    let held = input.events.iter().filter_map(of_click);
    held.fold(Modifiers::NONE, Modifiers::plus)
}
