//! The table below the view: the active layer's rows or edges, or the lists for checking it.

mod cursor;
mod grid;
mod header;
mod scroll;

use std::sync::Arc;

use eframe::egui::{Button, DragValue, Label, Panel, RichText, Ui, vec2};

use super::names::noun;
use super::search;
use crate::app::dialog::Dialog;
use crate::app::frame::FrameContext;
use crate::app::icons::Icon;
use crate::app::keys::rows as keys;
use crate::app::widgets::{self, Choice};
use crate::app::{format, theme};
use crate::scene::table::{Lines, Listing, TableChange, TableSettings, VOTERS};
use crate::scene::{Action, Layer, Task};

/// Each kind of line, with its name and its tooltip.
const KINDS: [(Lines, &str, &str); 4] = [
    (Lines::Rows, "Rows", "Every row that passes the filters"),
    (Lines::Edges, "Edges", "The edges between those rows"),
    (
        Lines::Duplicates,
        "Duplicates",
        "Pairs of rows with almost the same features, the closest first",
    ),
    (
        Lines::Doubts,
        "Doubtful",
        "Rows whose neighbours by features carry another label, the most outvoted first",
    ),
];
const KIND_WIDTH: f32 = 80.0;

pub fn show(ui: &mut Ui, frame: &mut FrameContext) {
    let table = &frame.workspace.controllers.table;
    let Some((settings, layer)) = table.settings().zip(frame.workspace.active_layer()) else {
        return;
    };
    let listing = table.listing().filter(|it| it.layer == layer.id());
    let most = (0.8 * ui.available_height()).max(150.0);
    let panel = Panel::bottom("table").resizable(true);
    let panel = panel.frame(theme::panel().inner_margin(8));
    let panel = panel.default_size(0.4 * ui.available_height());
    panel.size_range(150.0..=most).show(ui, |ui| {
        let mut edited = settings.clone();
        top_line(ui, frame, layer, &mut edited, listing);
        match listing {
            Some(listing) => {
                cursor::follow(frame, layer, listing);
                if settings.lines.needs_neighbours() {
                    review_line(ui, frame, layer, &mut edited, listing);
                }
                grid::show(ui, frame, layer, listing, &mut edited);
            }
            None => waiting(ui, frame, settings),
        }
        if edited != *settings {
            frame.window.rows.table.top = 0.0;
            frame.emit(Action::Table(TableChange::Show(edited)));
        }
    });
}

fn top_line(
    ui: &mut Ui,
    frame: &mut FrameContext,
    layer: &Layer,
    settings: &mut TableSettings,
    listing: Option<&Arc<Listing>>,
) {
    let selected = frame.workspace.scene.region.selected_in(layer.id());
    let mut only_selected = settings.only_selected;
    let mut lines = None;
    let left = |ui: &mut Ui| {
        lines = kinds(ui, layer, settings.lines);
        let count = listing.map(|listing| count(layer, listing));
        ui.add(Label::new(RichText::new(count.unwrap_or_default()).weak()).truncate());
    };
    widgets::ends(ui, left, |ui| {
        if Icon::Close.button(ui, "Close the table").clicked() {
            frame.emit(Action::Table(TableChange::Close));
        }
        let export = ui.button("Export…");
        if export
            .on_hover_text("Write these lines in this order, as CSV")
            .clicked()
        {
            let ending = match settings.lines {
                Lines::Rows => "rows.csv",
                Lines::Edges => "edges.csv",
                Lines::Duplicates => "duplicates.csv",
                Lines::Doubts => "doubtful.csv",
            };
            let action = |path| Action::Table(TableChange::Export(path));
            frame.window.wants_dialog = Some(Dialog::Write(ending, action));
        }
        if selected.is_some() {
            ui.checkbox(&mut only_selected, "Selected only");
        }
    });
    settings.only_selected = only_selected;
    if let Some(lines) = lines {
        settings.lines = lines;
        settings.sort = None;
    }
}

fn kinds(ui: &mut Ui, layer: &Layer, current: Lines) -> Option<Lines> {
    let has_features = layer.spaces.features().is_some();
    // Doubtful labels are offered even without classes, so that a click can say what is missing.
    let suits = |lines: Lines| lines.check(layer).is_ok() || lines == Lines::Doubts && has_features;
    let kinds = KINDS.into_iter().filter(|&(lines, ..)| suits(lines));
    let choices = Vec::from_iter(kinds.map(|(lines, name, tip)| Choice::new(lines, name, tip)));
    let size = vec2(KIND_WIDTH * choices.len() as f32, theme::ROW_HEIGHT);
    let choice = ui.allocate_ui(size, |ui| widgets::segmented(ui, current, &choices));
    choice.inner
}

/// Such as "312 of 2 708 nodes".
fn count(layer: &Layer, listing: &Listing) -> String {
    let noun = match listing.settings.lines {
        Lines::Rows | Lines::Doubts => noun(layer),
        Lines::Edges => "edge",
        Lines::Duplicates => "pair",
    };
    let all = format::count(listing.sheet.len, noun);
    if listing.len() == listing.sheet.len {
        all
    } else {
        format!("{} of {all}", format::grouped(listing.len()))
    }
}

/// What a list rests on, and the buttons that step through it.
fn review_line(
    ui: &mut Ui,
    frame: &mut FrameContext,
    layer: &Layer,
    settings: &mut TableSettings,
    listing: &Listing,
) {
    let metric = search::metric_label(frame.workspace.settings.review_metric());
    let left = |ui: &mut Ui| {
        let text = match (listing.sheet.limit, layer.classes()) {
            (Some(_), _) => format!("At most this far apart, by {metric}:"),
            (None, Some(classes)) => {
                format!(
                    "Votes on {} by the {VOTERS} nearest, by {metric}",
                    classes.name
                )
            }
            (None, None) => String::new(),
        };
        ui.add(Label::new(RichText::new(text).weak()).truncate());
        if let Some(usual) = listing.sheet.limit {
            let mut limit = settings.limit.unwrap_or(usual);
            let field = DragValue::new(&mut limit)
                .range(0.0..=f64::MAX)
                .speed(usual.max(1e-6) / 100.0)
                .update_while_editing(false)
                .custom_formatter(|limit, _| format::compact(limit, 3));
            if ui
                .name_inputs("Greatest distance", |ui| ui.add(field))
                .changed()
            {
                settings.limit = Some(limit);
            }
        }
    };
    widgets::ends(ui, left, |ui| {
        let context = ui.ctx().clone();
        let is_at_line = frame.window.rows.table.cursor.is_some();
        let mut buttons = vec![
            (keys::NEXT, "Next", !listing.is_empty()),
            (keys::PREVIOUS, "Previous", is_at_line),
        ];
        if listing.settings.lines == Lines::Doubts {
            buttons.push((keys::ACCEPT, "Accept", is_at_line));
        }
        for (command, name, is_enabled) in buttons {
            let tooltip = format!("{} ({})", command.name, command.keys(&context));
            let button = ui.add_enabled(is_enabled, Button::new(name));
            if button.on_hover_text(tooltip).clicked() {
                command.run(&context, frame);
                context.request_repaint();
            }
        }
    });
}

fn waiting(ui: &mut Ui, frame: &mut FrameContext, settings: &TableSettings) {
    if frame.workspace.is_running(&Task::Table) {
        let text = if settings.lines.needs_neighbours() {
            "Finding every row's nearest…"
        } else {
            ""
        };
        return widgets::placeholder(ui, ui.available_height(), text);
    }
    if ui.button("List again").clicked() {
        frame.emit(Action::Table(TableChange::Show(settings.clone())));
    }
    ui.allocate_space(ui.available_size());
}
