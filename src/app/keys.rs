//! Commands that have a key. One table serves the keyboard, the menus and the help sheet.

use eframe::egui::{Button, Context, Key, KeyboardShortcut, Modifiers, Ui, ViewportCommand};

use super::dialog::Dialog;
use super::panels::{Shared, Tab};
use super::viewport;
use crate::io::Subject;
use crate::scene::{Action, Transport};

#[derive(Clone, Copy)]
pub struct Command {
    pub name: &'static str,
    shortcut: KeyboardShortcut,
    run: fn(&Context, &mut Shared),
}

pub const OPEN: Command =
    command("Open…", Modifiers::COMMAND, Key::O, |_, shared| shared.controls.wants_dialog = Some(Dialog::Open));
pub const EXPORT: Command = command("Export the layer…", Modifiers::COMMAND, Key::E, |_, shared| {
    shared.controls.wants_dialog =
        shared.workspace.can_export(Subject::Dataset).then_some(Dialog::Export(Subject::Dataset));
});
pub const QUIT: Command =
    command("Quit", Modifiers::COMMAND, Key::Q, |context, _| context.send_viewport_cmd(ViewportCommand::Close));
pub const FIND: Command = command("Find", Modifiers::COMMAND, Key::F, |_, shared| {
    shared.controls.tab = Tab::Neighbours;
    shared.controls.wants_find = true;
});
pub const CLEAR: Command = plain("Clear the selection", Key::Escape, |_, shared| shared.emit(Action::Clear));
pub const HELP: Command = plain("Mouse and keys", Key::F1, |_, shared| shared.controls.help_open = true);
const PLAY: Command = plain("Play or pause walks", Key::Space, |_, shared| {
    if !shared.workspace.is_walking() {
        shared.controls.tab = Tab::Walks;
    }
    shared.emit(Action::Transport(Transport::Toggle));
});
const BACK: Command = plain("Step back", Key::ArrowLeft, |_, shared| shared.emit(Action::Transport(Transport::Back)));
const FORWARD: Command =
    plain("Step forward", Key::ArrowRight, |_, shared| shared.emit(Action::Transport(Transport::Forward)));

pub fn all() -> impl Iterator<Item = &'static Command> {
    [OPEN, EXPORT, FIND, CLEAR, PLAY, BACK, FORWARD, HELP, QUIT].iter().chain(viewport::commands::ALL)
}

pub const fn command(name: &'static str, modifiers: Modifiers, key: Key, run: fn(&Context, &mut Shared)) -> Command {
    Command { name, shortcut: KeyboardShortcut::new(modifiers, key), run }
}

pub const fn plain(name: &'static str, key: Key, run: fn(&Context, &mut Shared)) -> Command {
    command(name, Modifiers::NONE, key, run)
}

impl Command {
    /// The keys, as this platform writes them.
    pub fn keys(&self, context: &Context) -> String {
        context.format_shortcut(&self.shortcut)
    }

    pub fn menu_item(&self, ui: &mut Ui, shared: &mut Shared) {
        if ui.add(Button::new(self.name).shortcut_text(self.keys(ui.ctx()))).clicked() {
            (self.run)(ui.ctx(), shared);
        }
    }
}

/// While the keyboard is `taken`, only keys with a modifier count.
pub fn handle(context: &Context, shared: &mut Shared, taken: bool) {
    for command in all().filter(|command| !taken || command.shortcut.modifiers.any()) {
        let KeyboardShortcut { modifiers, logical_key } = command.shortcut;
        for _ in 0..context.input_mut(|input| input.count_and_consume_key(modifiers, logical_key)) {
            (command.run)(context, shared);
        }
    }
}
