//! A table's first rows, with a menu of roles above each column.

use eframe::egui::{Align, ComboBox, Label, Layout, RichText, Ui, vec2};

use crate::app::{format, theme};
use crate::data::Kind;
use crate::io::{Grid, ReadOptions, Role};

const COLUMN_WIDTH: f32 = 124.0;
const CELL_HEIGHT: f32 = 19.0;
const SHOWN_COLUMNS: usize = 64;

pub fn show(ui: &mut Ui, grid: &Grid, options: &mut ReadOptions) {
    let count = grid.titles.len().min(grid.roles.len()).min(SHOWN_COLUMNS);
    for index in 0..count {
        let layout = Layout::top_down(Align::Min);
        ui.allocate_ui_with_layout(vec2(COLUMN_WIDTH, 0.0), layout, |ui| {
            column(ui, grid, index, options)
        });
    }
    if grid.roles.len() > SHOWN_COLUMNS {
        ui.weak(format::count(
            grid.roles.len() - SHOWN_COLUMNS,
            "more column",
        ));
    }
}

fn column(ui: &mut Ui, grid: &Grid, index: usize, options: &mut ReadOptions) {
    let title = &grid.titles[index];
    let role = grid.roles[index];
    ui.set_width(COLUMN_WIDTH);
    let menu = |ui: &mut Ui| role_menu(ui, index, role, grid.kind);
    if !grid.is_matrix
        && let Some(new_role) = ui.name_inputs(format!("Role of {title}"), menu)
    {
        set_role(grid, index, new_role, options);
    }
    let colours = theme::colours();
    let (title_colour, cell_colour) = if role == Role::Skip {
        (colours.muted, colours.muted.gamma_multiply(0.6))
    } else {
        (colours.bright, colours.text)
    };
    ui.spacing_mut().item_spacing.y = 0.0;
    cell(
        ui,
        RichText::new(title)
            .font(theme::strong())
            .color(title_colour),
    );
    for row in &grid.rows {
        let text = row.get(index).map_or("", String::as_str);
        cell(ui, RichText::new(text).color(cell_colour));
    }
    ui.add_space(6.0);
}

/// If only one column can have the role, the one that had it takes this column's old role.
fn set_role(grid: &Grid, index: usize, role: Role, options: &mut ReadOptions) {
    options.columns = grid.roles.clone();
    for other in &mut options.columns {
        if *other == role && role.is_single() {
            *other = grid.roles[index];
        }
    }
    options.columns[index] = role;
    options.kind = grid.kind;
}

fn cell(ui: &mut Ui, text: RichText) {
    ui.allocate_ui_with_layout(
        vec2(COLUMN_WIDTH, CELL_HEIGHT),
        Layout::left_to_right(Align::Center),
        |ui| {
            ui.set_min_height(CELL_HEIGHT);
            ui.add_space(6.0);
            ui.add(Label::new(text).truncate());
        },
    );
}

fn role_menu(ui: &mut Ui, column: usize, role: Role, kind: Option<Kind>) -> Option<Role> {
    let mut chosen = role;
    ui.add_enabled_ui(kind.is_some(), |ui| {
        let shown = RichText::new(if kind.is_some() { role.name() } else { "…" });
        let shown = if role.kind().is_some() {
            shown.color(theme::colours().accent)
        } else {
            shown
        };
        ComboBox::from_id_salt(column)
            .selected_text(shown)
            .width(COLUMN_WIDTH)
            .height(400.0)
            .show_ui(ui, |ui| {
                for offered in Role::ALL
                    .into_iter()
                    .filter(|offered| kind.is_some_and(|kind| offered.suits(kind)))
                {
                    ui.selectable_value(&mut chosen, offered, offered.name());
                }
            });
    });
    (chosen != role).then_some(chosen)
}
