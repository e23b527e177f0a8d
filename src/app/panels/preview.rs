//! The sheet that shows a file's first rows, and asks how to read them.

use eframe::egui::{
    Align, Button, ComboBox, Context, Frame, Id, Label, Layout, Modal, RichText, ScrollArea, Ui,
    vec2,
};

use super::Shared;
use crate::app::widgets::{self, Choice};
use crate::app::{format, theme};
use crate::data::Kind;
use crate::io::{
    Content, DecimalMark, Encoding, FORMATS, Format, Grid, MATRIX_FORMAT, ReadOptions, Role,
    Separator, Setting,
};
use crate::scene::{Action, PendingTable, PreviewStep};

const WIDTH: f32 = 800.0;
const COLUMN_WIDTH: f32 = 124.0;
const CELL_HEIGHT: f32 = 19.0;
const SHOWN_COLUMNS: usize = 64;
/// The encodings in which programs commonly save tables, by their labels.
const ENCODINGS: [(&str, &str); 12] = [
    ("windows-1252", "Western (Windows-1252)"),
    ("macintosh", "Western (Mac)"),
    ("windows-1250", "Central European"),
    ("windows-1251", "Cyrillic"),
    ("windows-1253", "Greek"),
    ("windows-1254", "Turkish"),
    ("windows-1256", "Arabic"),
    ("shift_jis", "Japanese"),
    ("gbk", "Simplified Chinese"),
    ("big5", "Traditional Chinese"),
    ("euc-kr", "Korean"),
    ("utf-16le", "UTF-16"),
];

#[derive(Clone, Copy, PartialEq)]
enum Rows {
    Of(Kind),
    Matrix,
}

pub fn show(context: &Context, shared: &mut Shared) {
    let Some(table) = shared.workspace.controllers.previews.waiting.front() else {
        return;
    };
    let mut options = table.reading.options.clone();
    let sheet = Modal::new(Id::unique("preview"))
        .frame(theme::card().inner_margin(theme::PADDING))
        .show(context, |ui| {
            ui.set_width(WIDTH.min(context.content_rect().width() - 60.0));
            widgets::heading(ui, &format!("Open {}", table.reading.name()), |_| {});
            ui.add_space(4.0);
            file_settings(ui, &mut options);
            if let Content::Table(grid) = &table.preview.content {
                settings(
                    ui,
                    grid,
                    matches!(table.doubt(), Some((_, Setting::Matrix))),
                    &mut options,
                );
            }
            ui.add_space(4.0);
            Frame::new()
                .fill(theme::colours().deep)
                .corner_radius(theme::RADIUS)
                .inner_margin(8)
                .show(ui, |ui| {
                    ScrollArea::horizontal()
                        .auto_shrink([false, true])
                        .show(ui, |ui| match &table.preview.content {
                            Content::Table(grid) => {
                                _ = ui.horizontal_top(|ui| columns(ui, grid, &mut options))
                            }
                            Content::Floats => floats(ui, &mut options),
                            Content::Lines(lines) if lines.is_empty() => {
                                _ = ui.weak("This file is not plain text.")
                            }
                            Content::Lines(lines) => lines
                                .iter()
                                .for_each(|line| _ = ui.add(Label::new(line).extend())),
                        });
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

/// Two columns of labelled controls.
fn side_by_side(ui: &mut Ui, add: impl FnOnce(&mut Ui, &mut Ui)) {
    ui.spacing_mut().item_spacing.x = 16.0;
    ui.columns_const(|[left, right]| {
        left.spacing_mut().item_spacing.x = 4.0;
        right.spacing_mut().item_spacing.x = 4.0;
        add(left, right);
    });
    ui.spacing_mut().item_spacing.x = 6.0;
}

fn file_settings(ui: &mut Ui, options: &mut ReadOptions) {
    let mut formats = vec![(None, "By the file's name")];
    formats.extend(FORMATS.iter().map(|format| (Some(format), format.name)));
    let mut encodings = vec![(None, "UTF-8")];
    encodings.extend(ENCODINGS.map(|(label, name)| (Encoding::named(label).ok(), name)));
    // One that a command's option chose.
    if let Some(other) = options
        .encoding
        .filter(|&own| encodings.iter().all(|known| known.0 != Some(own)))
    {
        encodings.push((Some(other), other.name()));
    }
    side_by_side(ui, |left, right| {
        if let Some(format) = widgets::pick(
            left,
            "Format",
            "Which reader takes the file",
            options.format,
            &formats,
        ) {
            (options.format, options.kind, options.columns) = (format, None, Vec::new());
        }
        let chosen = widgets::pick(
            right,
            "Encoding",
            "How the text is stored",
            options.encoding,
            &encodings,
        );
        options.encoding = chosen.unwrap_or(options.encoding);
    });
}

/// Roles belong to one kind and one way of splitting, so a change of either drops those that were
/// chosen.
fn settings(ui: &mut Ui, preview: &Grid, may_be_matrix: bool, options: &mut ReadOptions) {
    let kinds = [
        Choice::new(Some(Rows::Of(Kind::Cloud)), "Points", "Each row is a point"),
        Choice::new(
            Some(Rows::Of(Kind::Graph)),
            "Edges",
            "Each row joins two nodes",
        ),
        Choice::new(
            Some(Rows::Matrix),
            "Matrix",
            "Each row and column is a node, and each cell a weight",
        ),
        Choice::new(
            Some(Rows::Of(Kind::Features)),
            "Features",
            "Each row is a vector of any length",
        ),
    ];
    let tops = [
        Choice::new(Some(true), "Header", "It names the columns"),
        Choice::new(Some(false), "Data", "It is a row like the others"),
    ];
    let separators = [
        Choice::new(Separator::Comma, "Comma", "a,b"),
        Choice::new(Separator::Semicolon, "Semicolon", "a;b"),
        Choice::new(Separator::Tab, "Tab", "One tab"),
        Choice::new(Separator::Blanks, "Space", "Any run of spaces and tabs"),
        Choice::new(Separator::Bar, "Bar", "a|b"),
    ];
    let marks = [
        Choice::new(
            Some(DecimalMark::Point),
            "Point: 1.5",
            "Commas group thousands",
        ),
        Choice::new(
            Some(DecimalMark::Comma),
            "Comma: 1,5",
            "Points group thousands",
        ),
    ];
    let directions = [
        Choice::new(
            None,
            "As declared",
            "Both ways, unless the file says otherwise",
        ),
        Choice::new(Some(true), "One way", "From the source to the target"),
        Choice::new(Some(false), "Both ways", "Whatever the file says"),
    ];
    side_by_side(ui, |left, right| {
        let rows = if preview.is_matrix {
            Some(Rows::Matrix)
        } else {
            preview.kind.map(Rows::Of)
        };
        let chosen = widgets::row(left, "Rows are", "What the table holds", |ui| {
            widgets::segmented(ui, rows, &kinds)
        });
        if let Some(chosen) = chosen.flatten() {
            choose_rows(chosen, may_be_matrix || preview.is_matrix, options);
        }
        let chosen = widgets::row(left, "First row", "Whether it names the columns", |ui| {
            widgets::segmented(ui, preview.has_header, &tops)
        });
        options.header = chosen.unwrap_or(options.header);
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
}

/// The layouts in which scans are commonly stored as bare floats.
fn floats(ui: &mut Ui, options: &mut ReadOptions) {
    use Role::{Attribute, Blue, Green, Nx, Ny, Nz, Red, X, Y, Z};
    let layouts: [(&[Role], &str); 10] = [
        (&[], "As the format has them"),
        (&[X, Y, Z], "3: x y z"),
        (&[X, Y, Z, Attribute], "4: x y z and one more"),
        (&[X, Y, Z, Attribute, Attribute], "5: x y z and two more"),
        (&[X, Y, Z, Red, Green, Blue], "6: x y z and a colour"),
        (&[X, Y, Z, Nx, Ny, Nz], "6: x y z and a normal"),
        (
            &[X, Y, Z, Attribute, Attribute, Attribute],
            "6: x y z and three more",
        ),
        (
            &[X, Y, Z, Attribute, Attribute, Attribute, Attribute],
            "7: x y z and four more",
        ),
        (
            &[
                X, Y, Z, Attribute, Attribute, Attribute, Attribute, Attribute,
            ],
            "8: x y z and five more",
        ),
        (
            &[X, Y, Z, Red, Green, Blue, Nx, Ny, Nz],
            "9: x y z, a colour and a normal",
        ),
    ];
    let chosen = widgets::pick(
        ui,
        "Floats",
        "What each point consists of",
        &options.columns[..],
        &layouts,
    );
    if let Some(roles) = chosen.map(<[Role]>::to_vec) {
        options.columns = roles;
    }
}

/// Only roles make edges of a table that could be a matrix.
fn choose_rows(rows: Rows, may_be_matrix: bool, options: &mut ReadOptions) {
    options.format.take_if(|format| format.id == MATRIX_FORMAT);
    (options.kind, options.columns) = (None, Vec::new());
    match rows {
        Rows::Matrix => options.format = Format::named(MATRIX_FORMAT).ok(),
        Rows::Of(Kind::Graph) if may_be_matrix => {
            options.columns = vec![Role::Source, Role::Target, Role::Weight]
        }
        Rows::Of(kind) => options.kind = Some(kind),
    }
}

fn columns(ui: &mut Ui, preview: &Grid, options: &mut ReadOptions) {
    for (column, (title, &role)) in preview
        .titles
        .iter()
        .zip(&preview.roles)
        .enumerate()
        .take(SHOWN_COLUMNS)
    {
        ui.allocate_ui_with_layout(
            vec2(COLUMN_WIDTH, 0.0),
            Layout::top_down(Align::Min),
            |ui| {
                ui.set_width(COLUMN_WIDTH);
                let menu = |ui: &mut Ui| role_menu(ui, column, role, preview.kind);
                if !preview.is_matrix
                    && let Some(chosen) = ui.name_inputs(format!("Role of {title}"), menu)
                {
                    // A role that only one column can have changes places with this column's.
                    let swapped = |&other: &Role| {
                        if other == chosen && chosen.is_single() {
                            role
                        } else {
                            other
                        }
                    };
                    options.columns = preview.roles.iter().map(swapped).collect();
                    options.columns[column] = chosen;
                    options.kind = preview.kind;
                }
                ui.spacing_mut().item_spacing.y = 0.0;
                let is_used = role != Role::Skip;
                cell(
                    ui,
                    RichText::new(title)
                        .font(theme::strong())
                        .color(if is_used {
                            theme::colours().bright
                        } else {
                            theme::colours().muted
                        }),
                );
                for row in &preview.rows {
                    let colour = if is_used {
                        theme::colours().text
                    } else {
                        theme::colours().muted.gamma_multiply(0.6)
                    };
                    cell(
                        ui,
                        RichText::new(row.get(column).map_or("", String::as_str)).color(colour),
                    );
                }
                ui.add_space(6.0);
            },
        );
    }
    if preview.roles.len() > SHOWN_COLUMNS {
        ui.weak(format::count(
            preview.roles.len() - SHOWN_COLUMNS,
            "more column",
        ));
    }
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

/// What the sheet offers to settle a doubt.
fn question(setting: Setting) -> &'static str {
    match setting {
        Setting::Kind | Setting::Matrix => "Choose what the rows are",
        Setting::Header => "Choose what the first row is",
        Setting::Decimal => "Choose the decimal mark",
        Setting::Columns | Setting::Key => "Choose the columns' roles",
        Setting::Ends => "Choose the columns' roles, the separator or the format Adjacency list",
        Setting::Floats => "Choose the floats of a point",
        Setting::Format => "Choose the format",
        Setting::Encoding => "Choose the encoding",
    }
}

fn footer(ui: &mut Ui, table: &PendingTable) -> Option<PreviewStep> {
    let (message, colour) = match (table.doubt(), &table.preview.error) {
        (Some((cause, setting)), _) => {
            // Any further sentence advises a command's options.
            let cause = if setting == Setting::Ends {
                cause.split(". ").next().unwrap_or(cause)
            } else {
                cause
            };
            (
                format!("{}: {cause}.", question(setting)),
                theme::colours().accent,
            )
        }
        (None, Some(fault)) => (
            format!("This does not read: {fault}."),
            theme::colours().fault,
        ),
        (None, None) if !matches!(table.preview.content, Content::Table(_)) => {
            (String::new(), theme::colours().muted)
        }
        (None, None) => (
            "The first rows read without an error.".to_owned(),
            theme::colours().muted,
        ),
    };
    let mut step = None;
    let buttons = |ui: &mut Ui| {
        let size = vec2(84.0, theme::ROW_HEIGHT);
        let open = Button::new(RichText::new("Open").color(theme::colours().bright))
            .fill(theme::colours().accent_fill);
        if ui
            .add_enabled_ui(table.doubt().is_none(), |ui| ui.add_sized(size, open))
            .inner
            .clicked()
        {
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
