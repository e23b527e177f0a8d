//! The controls that every panel is made of. Each shows a value and returns the new one, if the
//! user changed it.

mod slider;

use eframe::egui::{
    Align, Align2, Button, Color32, ComboBox, Context, Event, Id, InputState, Label, Layout, Modal,
    Rect, Response, RichText, Role, Sense, Stroke, Ui, WidgetInfo, pos2, vec2,
};
pub use slider::{number, rail, slider};

use super::icons::Icon;
use super::theme;

const LABEL_WIDTH: f32 = 66.0;
const TABS_IN_A_ROW: usize = 3;
const TAB_HEIGHT: f32 = 24.0;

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

/// A card in the middle of the window, which keeps the mouse from the rest. Returns whether it
/// stays open.
pub fn sheet(
    context: &Context,
    id: &str,
    title: &str,
    width: f32,
    contents: impl FnOnce(&mut Ui),
) -> bool {
    let modal = Modal::new(Id::unique(id)).frame(theme::card().inner_margin(theme::PADDING));
    let sheet = modal.show(context, |ui| {
        ui.set_width(width);
        heading(ui, title, |ui| {
            if Icon::Close.button(ui, "Close").clicked() {
                ui.close();
            }
        });
        contents(ui);
    });
    !sheet.should_close()
}

/// The buttons at the foot of a sheet, the first being the usual answer. Returns the place of the
/// one clicked.
pub fn answers(ui: &mut Ui, labels: &[&str]) -> Option<usize> {
    ui.add_space(6.0);
    ui.columns(labels.len(), |columns| {
        let buttons = columns.iter_mut().zip(labels).enumerate();
        let clicked = buttons.map(|(place, (ui, label))| {
            wide_button(ui, label, place == 0)
                .clicked()
                .then_some(place)
        });
        clicked.fold(None, Option::or)
    })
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
        ui.painter().text(
            rect.left_center(),
            Align2::LEFT_CENTER,
            label,
            theme::body(),
            theme::colours().muted,
        );
        response.on_hover_text(tooltip);
        ui.name_inputs(label, control)
    });
    line.inner
}

/// A drop-down menu that fills the line.
pub fn menu<'a>(ui: &Ui, id: &str, selected: &str) -> ComboBox<'a> {
    ComboBox::from_id_salt(id)
        .selected_text(selected.to_owned())
        .width(ui.available_width())
        .truncate()
}

/// A labelled [`menu`] of named values.
pub fn pick<T: Copy + PartialEq>(
    ui: &mut Ui,
    label: &str,
    tooltip: &str,
    current: T,
    choices: &[(T, &str)],
) -> Option<T> {
    let name = choices
        .iter()
        .find(|(value, _)| *value == current)
        .map_or("", |(_, name)| name);
    let mut chosen = current;
    row(ui, label, tooltip, |ui| {
        menu(ui, label, name).show_ui(ui, |ui| {
            choices
                .iter()
                .for_each(|&(value, name)| _ = ui.selectable_value(&mut chosen, value, name));
        });
    });
    (chosen != current).then_some(chosen)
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

/// One of the choices of [`segmented`] or [`tabs`].
pub struct Choice<'a, T> {
    pub value: T,
    pub label: &'a str,
    pub tooltip: &'a str,
    pub enabled: bool,
}

impl<'a, T> Choice<'a, T> {
    pub fn new(value: T, label: &'a str, tooltip: &'a str) -> Self {
        Self {
            value,
            label,
            tooltip,
            enabled: true,
        }
    }
}

/// Choices side by side in one box.
pub fn segmented<T: Copy + PartialEq>(ui: &mut Ui, current: T, choices: &[Choice<T>]) -> Option<T> {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), theme::ROW_HEIGHT));
    ui.painter()
        .rect_filled(rect, theme::RADIUS, theme::colours().deep);
    choose(ui, rect, current, choices, theme::colours().hover)
}

/// Choices in rows of three, so that each keeps room for its name however many there are.
pub fn tabs<T: Copy + PartialEq>(ui: &mut Ui, current: T, choices: &[Choice<T>]) -> Option<T> {
    let rows = choices.chunks(TABS_IN_A_ROW);
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), rows.len() as f32 * TAB_HEIGHT));
    ui.painter()
        .rect_filled(rect, theme::RADIUS, theme::colours().deep);
    let row = |(place, choices): (usize, &[Choice<T>])| {
        let line = Rect::from_min_size(
            rect.min + vec2(0.0, place as f32 * TAB_HEIGHT),
            vec2(rect.width(), TAB_HEIGHT),
        );
        let line = line
            .with_max_x(rect.left() + rect.width() * choices.len() as f32 / TABS_IN_A_ROW as f32);
        choose(ui, line, current, choices, theme::colours().accent_fill)
    };
    rows.enumerate().map(row).fold(None, Option::or)
}

fn choose<T: Copy + PartialEq>(
    ui: &Ui,
    rect: Rect,
    current: T,
    choices: &[Choice<T>],
    mark: Color32,
) -> Option<T> {
    let size = vec2(rect.width() / choices.len() as f32, rect.height());
    let mut chosen = None;
    for (place, choice) in choices.iter().enumerate() {
        let cell = Rect::from_min_size(pos2(rect.left() + place as f32 * size.x, rect.top()), size);
        let sense = if choice.enabled {
            Sense::click()
        } else {
            Sense::hover()
        };
        let response = ui
            .interact(cell, ui.auto_id_with(choice.label), sense)
            .on_hover_text(choice.tooltip);
        let selected = choice.value == current;
        response.widget_info(|| {
            WidgetInfo::selected(Role::RadioButton, choice.enabled, selected, choice.label)
        });
        if selected {
            ui.painter()
                .rect_filled(cell.shrink(1.0), theme::RADIUS, mark);
        }
        let colour = match choice.enabled {
            _ if selected => theme::colours().bright,
            false => theme::colours().muted.gamma_multiply(0.45),
            true if response.hovered() || response.has_focus() => theme::colours().bright,
            true => theme::colours().muted,
        };
        ui.painter().text(
            cell.center(),
            Align2::CENTER_CENTER,
            choice.label,
            theme::body(),
            colour,
        );
        if response.clicked() && !selected {
            chosen = Some(choice.value);
        }
    }
    chosen
}

/// A labelled pair of choices for something that is on or off.
pub fn switch(ui: &mut Ui, label: &str, tooltip: &str, on: bool, names: [&str; 2]) -> Option<bool> {
    let choices = [
        Choice::new(true, names[0], tooltip),
        Choice::new(false, names[1], tooltip),
    ];
    row(ui, label, tooltip, |ui| segmented(ui, on, &choices))
}

/// A button as wide as the panel; in the accent colour if it is the thing to do next.
pub fn wide_button(ui: &mut Ui, label: &str, primary: bool) -> Response {
    let button = match primary {
        true => Button::new(RichText::new(label).color(theme::colours().bright))
            .fill(theme::colours().accent_fill),
        false => Button::new(label),
    };
    ui.add_sized([ui.available_width(), theme::ROW_HEIGHT], button)
}

/// Asks the click itself, since on a slow frame Shift may be up again by now.
pub fn is_shift_click(input: &InputState) -> bool {
    input
        .events
        .iter()
        .any(|event| matches!(event, Event::PointerButton { modifiers, .. } if modifiers.shift))
}
