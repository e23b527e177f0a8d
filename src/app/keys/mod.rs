//! Commands that have a key. The same tables serve the keyboard, the menus and the help sheet.

mod command;
mod entry;
mod general;
pub mod graph;
pub mod rows;
pub mod view;

pub use command::{Command, written};
use eframe::egui::{Context, KeyboardShortcut};
pub use entry::Entry;
pub use general::*;

use super::frame::FrameContext;

/// Who had the keyboard when the last frame ended.
#[derive(Clone, Copy, Default)]
pub enum Keyboard {
    #[default]
    Free,
    /// A menu or a control in focus.
    Control,
    /// A text field, which has an undo of its own.
    Text,
    Sheet,
}

impl Keyboard {
    pub fn of(context: &Context) -> Self {
        if context.text_edit_focused() {
            Self::Text
        } else if context.egui_wants_keyboard_input() || context.any_popup_open() {
            Self::Control
        } else {
            Self::Free
        }
    }

    fn allows(self, command: &Command) -> bool {
        let modifiers = command.shortcut.modifiers;
        let has_modifier = modifiers.command || modifiers.ctrl;
        let is_command = |other: &Command| other.name == command.name;
        match self {
            Self::Free => true,
            Self::Control => has_modifier,
            Self::Text => has_modifier && FILES.iter().chain(&[FIND, PALETTE]).any(is_command),
            Self::Sheet => is_command(&QUIT),
        }
    }
}

pub fn all() -> Vec<Command> {
    [
        FILES,
        EDITING,
        WALKS,
        &[PALETTE, HELP],
        view::ALL,
        rows::ALL,
        graph::ALL,
    ]
    .concat()
}

/// Runs the commands whose keys were pressed. An open sheet takes the keyboard from whoever had it.
pub fn handle(context: &Context, frame: &mut FrameContext, keyboard: Keyboard) {
    let has_sheet = context.memory(|memory| memory.top_modal_layer().is_some());
    let keyboard = if has_sheet { Keyboard::Sheet } else { keyboard };
    let mut commands = all();
    // A shortcut without Shift or Alt answers to them too, so those with them go first.
    commands.sort_by_key(|command| {
        (
            !command.shortcut.modifiers.alt,
            !command.shortcut.modifiers.shift,
        )
    });
    for command in commands.iter().filter(|command| keyboard.allows(command)) {
        let KeyboardShortcut {
            modifiers,
            logical_key,
        } = command.shortcut;
        for _ in 0..context.input_mut(|input| input.count_and_consume_key(modifiers, logical_key)) {
            command.run(context, frame);
        }
    }
}
