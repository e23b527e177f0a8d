//! Controls that pick one of several values.

use eframe::egui::{Align2, Color32, ComboBox, Rect, Role, Sense, Ui, WidgetInfo, pos2, vec2};

use super::row;
use crate::app::theme;

const TABS_IN_A_ROW: usize = 3;
const TAB_HEIGHT: f32 = 24.0;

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
            for &(value, name) in choices {
                ui.selectable_value(&mut chosen, value, name);
            }
        });
    });
    (chosen != current).then_some(chosen)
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
        let colour = if selected {
            theme::colours().bright
        } else if !choice.enabled {
            theme::colours().muted.gamma_multiply(0.45)
        } else if response.hovered() || response.has_focus() {
            theme::colours().bright
        } else {
            theme::colours().muted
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
