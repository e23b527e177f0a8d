//! The sheet that shows a table's first rows, and asks how to read them.

use eframe::egui::{Align, Button, ComboBox, Context, Frame, Id, Label, Layout, Modal, RichText, ScrollArea, Ui, vec2};

use super::Shared;
use crate::app::widgets::{self, Choice};
use crate::app::{format, theme};
use crate::data::Kind;
use crate::io::{DecimalMark, Preview, ReadOptions, Role, Separator, Setting};
use crate::scene::{Action, PendingTable, PreviewStep};

const WIDTH: f32 = 800.0;
const COLUMN_WIDTH: f32 = 124.0;
const CELL_HEIGHT: f32 = 19.0;
const SHOWN_COLUMNS: usize = 64;

pub fn show(context: &Context, shared: &mut Shared) {
    let Some(table) = shared.workspace.pending_tables.front() else { return };
    let mut options = table.reading.options.clone();
    let sheet =
        Modal::new(Id::unique("preview")).frame(theme::card().inner_margin(theme::PADDING)).show(context, |ui| {
            ui.set_width(WIDTH.min(context.content_rect().width() - 60.0));
            widgets::heading(ui, &format!("Open {}", table.reading.name()), |_| {});
            ui.add_space(4.0);
            settings(ui, &table.preview, &mut options);
            ui.add_space(4.0);
            Frame::new().fill(theme::colours().deep).corner_radius(theme::RADIUS).inner_margin(8).show(ui, |ui| {
                let area = ScrollArea::horizontal().auto_shrink([false, true]);
                area.show(ui, |ui| ui.horizontal_top(|ui| columns(ui, &table.preview, &mut options)));
            });
            ui.add_space(4.0);
            footer(ui, table)
        });
    let step = match sheet.inner {
        _ if options != table.reading.options => Some(PreviewStep::Choose(options)),
        None if sheet.should_close() => Some(PreviewStep::Dismiss),
        step => step,
    };
    shared.actions.extend(step.map(Action::Preview));
}

/// Roles belong to one kind and one way of splitting, so a change of either drops those that were chosen.
fn settings(ui: &mut Ui, preview: &Preview, options: &mut ReadOptions) {
    let kinds = [
        Choice::new(Some(Kind::Cloud), "Points", "Each row is a point"),
        Choice::new(Some(Kind::Graph), "Edges", "Each row joins two nodes"),
        Choice::new(Some(Kind::Features), "Features", "Each row is a vector of any length"),
    ];
    let separators = [
        Choice::new(Separator::Comma, "Comma", "a,b"),
        Choice::new(Separator::Semicolon, "Semicolon", "a;b"),
        Choice::new(Separator::Tab, "Tab", "One tab"),
        Choice::new(Separator::Blanks, "Space", "Any run of spaces and tabs"),
        Choice::new(Separator::Bar, "Bar", "a|b"),
    ];
    let marks = [
        Choice::new(Some(DecimalMark::Point), "Point: 1.5", "Commas group thousands"),
        Choice::new(Some(DecimalMark::Comma), "Comma: 1,5", "Points group thousands"),
    ];
    let directions = [
        Choice::new(None, "As declared", "Both ways, unless the file says otherwise"),
        Choice::new(Some(true), "One way", "From the source to the target"),
        Choice::new(Some(false), "Both ways", "Whatever the file says"),
    ];
    ui.spacing_mut().item_spacing.x = 16.0;
    ui.columns_const(|[left, right]| {
        left.spacing_mut().item_spacing.x = 4.0;
        right.spacing_mut().item_spacing.x = 4.0;
        if let Some(kind) =
            widgets::row(left, "Rows are", "What the table holds", |ui| widgets::segmented(ui, preview.kind, &kinds))
        {
            (options.kind, options.columns) = (kind, Vec::new());
        }
        let chosen =
            widgets::switch(left, "First row", "Whether it names the columns", preview.has_header, ["Header", "Data"]);
        options.header = chosen.or(options.header);
        if preview.kind == Some(Kind::Graph) {
            let chosen = widgets::row(left, "Direction", "Which way the edges go", |ui| {
                widgets::segmented(ui, options.directed, &directions)
            });
            options.directed = chosen.unwrap_or(options.directed);
        }
        let chosen = widgets::row(right, "Separator", "What stands between columns", |ui| {
            widgets::segmented(ui, preview.separator, &separators)
        });
        if chosen.is_some() {
            (options.separator, options.columns) = (chosen, Vec::new());
        }
        let chosen = widgets::row(right, "Decimal", "The mark before a fraction", |ui| {
            widgets::segmented(ui, preview.decimal, &marks)
        });
        options.decimal = chosen.unwrap_or(options.decimal);
    });
    ui.spacing_mut().item_spacing.x = 6.0;
}

fn columns(ui: &mut Ui, preview: &Preview, options: &mut ReadOptions) {
    for (column, (title, &role)) in preview.titles.iter().zip(&preview.roles).enumerate().take(SHOWN_COLUMNS) {
        ui.allocate_ui_with_layout(vec2(COLUMN_WIDTH, 0.0), Layout::top_down(Align::Min), |ui| {
            ui.set_width(COLUMN_WIDTH);
            let menu = |ui: &mut Ui| role_menu(ui, column, role, preview.kind);
            if let Some(chosen) = ui.name_inputs(format!("Role of {title}"), menu) {
                // A role that only one column can have changes places with this column's.
                let swapped = |&other: &Role| if other == chosen && chosen.is_single() { role } else { other };
                options.columns = preview.roles.iter().map(swapped).collect();
                options.columns[column] = chosen;
                options.kind = preview.kind;
            }
            ui.spacing_mut().item_spacing.y = 0.0;
            let is_used = role != Role::Skip;
            cell(
                ui,
                RichText::new(title).font(theme::strong()).color(if is_used {
                    theme::colours().bright
                } else {
                    theme::colours().muted
                }),
            );
            for row in &preview.rows {
                let colour = if is_used { theme::colours().text } else { theme::colours().muted.gamma_multiply(0.6) };
                cell(ui, RichText::new(row.get(column).map_or("", String::as_str)).color(colour));
            }
            ui.add_space(6.0);
        });
    }
    if preview.roles.len() > SHOWN_COLUMNS {
        ui.weak(format::count(preview.roles.len() - SHOWN_COLUMNS, "more column"));
    }
}

fn cell(ui: &mut Ui, text: RichText) {
    ui.allocate_ui_with_layout(vec2(COLUMN_WIDTH, CELL_HEIGHT), Layout::left_to_right(Align::Center), |ui| {
        ui.set_min_height(CELL_HEIGHT);
        ui.add_space(6.0);
        ui.add(Label::new(text).truncate());
    });
}

fn role_menu(ui: &mut Ui, column: usize, role: Role, kind: Option<Kind>) -> Option<Role> {
    let mut chosen = role;
    ui.add_enabled_ui(kind.is_some(), |ui| {
        let shown = RichText::new(if kind.is_some() { role.name() } else { "…" });
        let shown = if role.kind().is_some() { shown.color(theme::colours().accent) } else { shown };
        ComboBox::from_id_salt(column).selected_text(shown).width(COLUMN_WIDTH).height(400.0).show_ui(ui, |ui| {
            for offered in Role::ALL.into_iter().filter(|offered| kind.is_some_and(|kind| offered.suits(kind))) {
                ui.selectable_value(&mut chosen, offered, offered.name());
            }
        });
    });
    (chosen != role).then_some(chosen)
}

fn footer(ui: &mut Ui, table: &PendingTable) -> Option<PreviewStep> {
    let (message, colour) = match (table.doubt(), &table.preview.fault) {
        (Some((cause, Setting::Kind)), _) => (format!("Choose what the rows are: {cause}."), theme::colours().accent),
        (Some((cause, Setting::Decimal)), _) => (format!("Choose the decimal mark: {cause}."), theme::colours().accent),
        (Some((cause, Setting::Columns)), _) => {
            (format!("Choose the columns' roles: {cause}."), theme::colours().accent)
        }
        (Some((cause, Setting::Format | Setting::Floats)), _) => {
            (format!("Choose the format: {cause}."), theme::colours().accent)
        }
        (Some((cause, Setting::Encoding)), _) => (format!("Choose the encoding: {cause}."), theme::colours().accent),
        (None, Some(fault)) => (format!("This does not read: {fault}."), theme::colours().fault),
        (None, None) => ("The first rows read without a fault.".to_owned(), theme::colours().muted),
    };
    let mut step = None;
    let buttons = |ui: &mut Ui| {
        let size = vec2(84.0, theme::ROW_HEIGHT);
        let open = Button::new(RichText::new("Open").color(theme::colours().bright)).fill(theme::colours().accent_fill);
        if ui.add_enabled_ui(table.doubt().is_none(), |ui| ui.add_sized(size, open)).inner.clicked() {
            step = Some(PreviewStep::Open);
        }
        if ui.add_sized(size, Button::new("Cancel")).clicked() {
            step = Some(PreviewStep::Dismiss);
        }
    };
    ui.add(Label::new(RichText::new(message).color(colour)).wrap());
    widgets::ends(ui, |_| {}, buttons);
    step
}
