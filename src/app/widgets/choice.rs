//! Controls that pick one of several values.

use eframe::egui::{Align2, Color32, ComboBox, Rect, Role, Sense, Ui, WidgetInfo, vec2};

use super::row;
use crate::app::paint::name_within;
use crate::app::theme;

const TAB_HEIGHT: f32 = 24.0;
/// The least that a choice has beside its name, on both sides together.
const CELL_PADDING: f32 = 8.0;
/// What a menu's arrow and padding take from its name.
const MENU_MARGINS: f32 = 36.0;

/// A drop-down menu that fills the line.
pub fn menu<'a>(ui: &Ui, id: &str, selected: &str) -> ComboBox<'a> {
    let room = ui.available_width() - MENU_MARGINS;
    ComboBox::from_id_salt(id)
        .selected_text(name_within(ui.painter(), selected, room))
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

/// Choices side by side in one box, in as many lines as their names need.
pub fn segmented<T: Copy + PartialEq>(ui: &mut Ui, current: T, choices: &[Choice<T>]) -> Option<T> {
    choose(
        ui,
        current,
        choices,
        theme::ROW_HEIGHT,
        theme::colours().hover,
    )
}

/// The same for the tabs of a panel.
pub fn tabs<T: Copy + PartialEq>(ui: &mut Ui, current: T, choices: &[Choice<T>]) -> Option<T> {
    choose(
        ui,
        current,
        choices,
        TAB_HEIGHT,
        theme::colours().accent_fill,
    )
}

/// Deals cells that need these widths into the fewest lines that hold them, evenly by number.
fn lines_of(needs: &[f32], width: f32) -> Vec<&[f32]> {
    let deal = |lines: usize| {
        let start = |line: usize| line * needs.len() / lines;
        Vec::from_iter((0..lines).map(|line| &needs[start(line)..start(line + 1)]))
    };
    let fits = |line: &&[f32]| line.len() == 1 || line.iter().sum::<f32>() <= width;
    (1..=needs.len())
        .map(deal)
        .find(|lines| lines.iter().all(fits))
        .unwrap_or_default()
}

/// The cells of one line: all alike if that holds each name, and else with equal room to spare.
fn cells_of(needs: &[f32], line: Rect) -> Vec<Rect> {
    let even = line.width() / needs.len() as f32;
    let spare = even - needs.iter().sum::<f32>() / needs.len() as f32;
    let are_alike = needs.iter().all(|&need| need <= even);
    let mut left = line.left();
    let cell = |&need: &f32| {
        let cell = line.with_min_x(left);
        left += if are_alike { even } else { need + spare };
        cell.with_max_x(left)
    };
    needs.iter().map(cell).collect()
}

fn choose<T: Copy + PartialEq>(
    ui: &mut Ui,
    current: T,
    choices: &[Choice<T>],
    line_height: f32,
    mark: Color32,
) -> Option<T> {
    let need = |choice: &Choice<T>| {
        let name = ui
            .painter()
            .layout_no_wrap(choice.label.to_owned(), theme::body(), mark);
        name.size().x + CELL_PADDING
    };
    let needs = Vec::from_iter(choices.iter().map(need));
    let width = ui.available_width();
    let lines = lines_of(&needs, width);
    let (_, rect) = ui.allocate_space(vec2(width, lines.len() as f32 * line_height));
    ui.painter()
        .rect_filled(rect, theme::RADIUS, theme::colours().deep);
    let cells = lines.iter().enumerate().flat_map(|(place, needs)| {
        let corner = rect.min + vec2(0.0, place as f32 * line_height);
        cells_of(needs, Rect::from_min_size(corner, vec2(width, line_height)))
    });
    let mut chosen = None;
    for (choice, cell) in choices.iter().zip(cells) {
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
