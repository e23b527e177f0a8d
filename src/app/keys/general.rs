//! The commands for files, editing, help and walks.

use eframe::egui::{Key, Modifiers};

use super::command::{Command, command, plain};
use super::view;
use crate::app::dialog::Dialog;
use crate::app::frame::FrameContext;
use crate::app::picture::Medium;
use crate::app::state::{PaletteState, Tab};
use crate::io::Subject;
use crate::scene::{Action, DocumentStep, Leaving, ToolChange, Transport};

const COMMAND_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

pub const NEW: Command = command("New scene", Modifiers::COMMAND, Key::N, |_, frame| {
    leave(frame, Leaving::New)
});
pub const SAVE: Command = command(
    "Save the scene",
    Modifiers::COMMAND,
    Key::S,
    |context, frame| match frame.workspace.document.path.clone() {
        Some(path) => frame.emit(Action::Document(DocumentStep::Save(path))),
        None => SAVE_AS.run(context, frame),
    },
);
pub const SAVE_AS: Command = command("Save the scene as…", COMMAND_SHIFT, Key::S, |_, frame| {
    frame.window.wants_dialog = frame.workspace.name().map(|_| Dialog::SaveScene);
});
pub const UNDO: Command = command("Undo", Modifiers::COMMAND, Key::Z, |_, frame| {
    frame.emit(Action::Undo)
});
pub const REDO: Command = command("Redo", COMMAND_SHIFT, Key::Z, |_, frame| {
    frame.emit(Action::Redo)
});
const REDO_TOO: Command = command(REDO.name, Modifiers::COMMAND, Key::Y, REDO.run);
pub const OPEN: Command = command("Open…", Modifiers::COMMAND, Key::O, |_, frame| {
    frame.window.wants_dialog = Some(Dialog::Open)
});
pub const EXPORT: Command = command(
    "Export the layer…",
    Modifiers::COMMAND,
    Key::E,
    |_, frame| {
        frame.window.wants_dialog = frame
            .workspace
            .scene
            .can_export(Subject::Dataset)
            .then_some(Dialog::Export(Subject::Dataset));
    },
);
pub const PICTURE: Command = command(
    "Save a picture…",
    Modifiers::COMMAND,
    Key::P,
    |_, frame| {
        frame.window.picture_sheet = frame.workspace.name().map(|_| Medium::Still);
    },
);
pub const QUIT: Command = command("Quit", Modifiers::COMMAND, Key::Q, |_, frame| {
    leave(frame, Leaving::Quit)
});
pub const FIND: Command = command("Find", Modifiers::COMMAND, Key::F, |_, frame| {
    frame.window.tab = Tab::Neighbours;
    frame.window.find.wants_focus = true;
});
pub const CLEAR: Command = plain("Clear the selection", Key::Escape, |_, frame| {
    if frame.workspace.controllers.tools.picking().is_some() {
        return frame.emit(Action::Tool(ToolChange::StopPicking));
    }
    frame.emit(Action::Clear);
    view::escape(frame);
});
pub const HELP: Command = plain("Mouse and keys", Key::F1, |_, frame| {
    frame.window.help_open = true
});
pub const PALETTE: Command = command(
    "Find a tool or command",
    Modifiers::COMMAND,
    Key::K,
    |_, frame| frame.window.palette = Some(PaletteState::default()),
);
pub const PLAY: Command = plain("Play or pause walks", Key::Space, |_, frame| {
    if !frame.workspace.is_walking() {
        frame.window.tab = Tab::Walks;
    }
    frame.emit(Action::Transport(Transport::Toggle));
});
const BACK: Command = plain("Step back", Key::ArrowLeft, |_, frame| {
    step(frame, Transport::Back)
});
const FORWARD: Command = plain("Step forward", Key::ArrowRight, |_, frame| {
    step(frame, Transport::Forward)
});

pub const FILES: &[Command] = &[NEW, OPEN, SAVE, SAVE_AS, PICTURE, EXPORT, QUIT];
pub const EDITING: &[Command] = &[UNDO, REDO, REDO_TOO, FIND, CLEAR];
pub const WALKS: &[Command] = &[PLAY, BACK, FORWARD];

/// People also try the arrows to turn the view, so without walks they are no mistake.
fn step(frame: &mut FrameContext, transport: Transport) {
    if frame.workspace.scene.playback.is_some() {
        frame.emit(Action::Transport(transport));
    }
}

fn leave(frame: &mut FrameContext, leaving: Leaving) {
    frame.emit(Action::Document(DocumentStep::Leave(leaving)));
}
