//! The actions that come from the window as a whole, and not from one of its controls.

use eframe::egui::{Context, ViewportCommand};

use crate::scene::{Action, DocumentStep, Leaving, Workspace};

/// Puts the start and the end of a drag round the controls' actions, so that undo takes the drag
/// as one step. Dropped files come last.
pub fn frame_actions(context: &Context, from_controls: Vec<Action>) -> Vec<Action> {
    context.input(|input| {
        let mut actions = Vec::new();
        if input.pointer.any_pressed() {
            actions.push(Action::Drag(true));
        }
        actions.extend(from_controls);
        if input.pointer.any_released() && !input.pointer.any_down() {
            actions.push(Action::Drag(false));
        }
        let dropped = &input.raw.dropped_files;
        if !dropped.is_empty() {
            let paths = dropped.iter().map(|file| file.path().to_owned());
            actions.push(Action::OpenTogether(paths.collect()));
        }
        actions
    })
}

/// Treats the window's close button as Quit, and keeps the window open if that has to ask first.
pub fn handle_close(context: &Context, workspace: &mut Workspace) {
    let is_requested = context.input(|input| input.viewport().close_requested());
    if !is_requested || workspace.document.is_closed {
        return;
    }
    workspace.apply(Action::Document(DocumentStep::Leave(Leaving::Quit)));
    if !workspace.document.is_closed {
        context.send_viewport_cmd(ViewportCommand::CancelClose);
        context.send_viewport_cmd(ViewportCommand::Minimized(false));
        context.send_viewport_cmd(ViewportCommand::Focus);
    }
}
