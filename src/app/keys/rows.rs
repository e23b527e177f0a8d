//! The commands for the table, filters and labels.

use eframe::egui::{Key, Modifiers};

use super::command::{Command, command, plain};
use crate::app::frame::FrameContext;
use crate::app::rows_state::{LabelSheet, Step};
use crate::scene::table::{Lines, TableChange, TableSettings};
use crate::scene::{Action, ActionError, Notice};

pub const TABLE: Command = command("Table", Modifiers::COMMAND, Key::T, |_, frame| match frame
    .workspace
    .controllers
    .table
    .settings()
{
    Some(_) => frame.emit(Action::Table(TableChange::Close)),
    None => show(frame, Lines::Rows),
});
pub const DUPLICATES: Command = plain("Near duplicates", Key::D, |_, frame| {
    show(frame, Lines::Duplicates)
});
pub const DOUBTS: Command = plain("Doubtful labels", Key::U, |_, frame| {
    show(frame, Lines::Doubts)
});
pub const FILTER: Command = plain("Filter by a condition", Key::Slash, |_, frame| {
    frame.window.rows.wants_condition = true
});
pub const LABEL: Command = command(
    "Label the selected rows…",
    Modifiers::COMMAND,
    Key::L,
    |_, frame| open_label_sheet(frame),
);
pub const PREVIOUS: Command = plain("Previous line of the table", Key::ArrowUp, |_, frame| {
    step(frame, Step::Previous)
});
pub const NEXT: Command = plain("Next line of the table", Key::ArrowDown, |_, frame| {
    step(frame, Step::Next)
});
pub const ACCEPT: Command = plain("Accept the suggested label", Key::Y, |_, frame| {
    step(frame, Step::Accept)
});

pub const ALL: &[Command] = &[
    TABLE, FILTER, LABEL, DUPLICATES, DOUBTS, PREVIOUS, NEXT, ACCEPT,
];

/// Opens the table at these lines. Rows are the selected ones, if there are any.
pub fn show(frame: &mut FrameContext, lines: Lines) {
    let scene = &frame.workspace.scene;
    let selected = scene.active.and_then(|id| scene.region.selected_in(id));
    frame.emit(Action::Table(TableChange::Show(TableSettings {
        lines,
        only_selected: selected.is_some() && lines == Lines::Rows,
        ..TableSettings::default()
    })));
}

fn step(frame: &mut FrameContext, step: Step) {
    if frame.workspace.controllers.table.settings().is_some() {
        frame.window.rows.table.step = Some(step);
    }
}

fn open_label_sheet(frame: &mut FrameContext) {
    let scene = &frame.workspace.scene;
    let layer = scene.active_layer();
    let Some(layer) = layer.filter(|layer| scene.selected_count(layer.id()) > 0) else {
        return frame.emit(Action::Post(Notice::refusal(ActionError::NoSelection)));
    };
    let dataset = &layer.dataset;
    let last = frame.window.rows.labelled_column.as_ref();
    let column = last
        .and_then(|name| dataset.attribute(name))
        .or(layer.classes())
        .or(dataset.attribute("classification"));
    frame.window.rows.label_sheet = Some(LabelSheet {
        layer: layer.id(),
        column: column.map(|column| column.name.clone()),
        new_name: dataset.free_name("class"),
        value: String::new(),
        known: None,
        wants_focus: true,
    });
}
