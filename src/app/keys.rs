//! Commands that have a key. One table serves the keyboard, the menus and the help sheet.

use eframe::egui::gui_zoom::{kb_shortcuts, zoom_in, zoom_out};
use eframe::egui::{Button, Context, Key, KeyboardShortcut, Modifiers, Ui};

use super::dialog::Dialog;
use super::panels::{Shared, Tab};
use super::picture::Medium;
use super::viewport;
use crate::io::Subject;
use crate::scene::ToolChange;
use crate::scene::{Action, DocumentStep, Leaving, Transport};

#[derive(Clone, Copy)]
pub struct Command {
    pub name: &'static str,
    shortcut: KeyboardShortcut,
    run: fn(&Context, &mut Shared),
}

const COMMAND_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

pub const NEW: Command = command("New scene", Modifiers::COMMAND, Key::N, |_, shared| {
    leave(shared, Leaving::New)
});
pub const SAVE: Command = command(
    "Save the scene",
    Modifiers::COMMAND,
    Key::S,
    |context, shared| match shared.workspace.document.path.clone() {
        Some(path) => shared.emit(Action::Document(DocumentStep::Save(path))),
        None => SAVE_AS.run(context, shared),
    },
);
pub const SAVE_AS: Command = command(
    "Save the scene as…",
    COMMAND_SHIFT,
    Key::S,
    |_, shared| {
        shared.controls.wants_dialog = shared.workspace.name().map(|_| Dialog::SaveScene);
    },
);
pub const UNDO: Command = command("Undo", Modifiers::COMMAND, Key::Z, |_, shared| {
    shared.emit(Action::Undo)
});
pub const REDO: Command = command("Redo", COMMAND_SHIFT, Key::Z, |_, shared| {
    shared.emit(Action::Redo)
});
const REDO_TOO: Command = command(REDO.name, Modifiers::COMMAND, Key::Y, REDO.run);
pub const OPEN: Command = command("Open…", Modifiers::COMMAND, Key::O, |_, shared| {
    shared.controls.wants_dialog = Some(Dialog::Open)
});
pub const EXPORT: Command = command(
    "Export the layer…",
    Modifiers::COMMAND,
    Key::E,
    |_, shared| {
        shared.controls.wants_dialog = shared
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
    |_, shared| {
        shared.controls.picture_sheet = shared.workspace.name().map(|_| Medium::Still);
    },
);
pub const QUIT: Command = command("Quit", Modifiers::COMMAND, Key::Q, |_, shared| {
    leave(shared, Leaving::Quit)
});
pub const FIND: Command = command("Find", Modifiers::COMMAND, Key::F, |_, shared| {
    shared.controls.tab = Tab::Neighbours;
    shared.controls.wants_find = true;
});
pub const CLEAR: Command = plain("Clear the selection", Key::Escape, |_, shared| {
    if shared.workspace.controllers.tools.picking().is_some() {
        return shared.emit(Action::Tool(ToolChange::StopPicking));
    }
    shared.emit(Action::Clear);
    viewport::commands::escape(shared);
});
pub const HELP: Command = plain("Mouse and keys", Key::F1, |_, shared| {
    shared.controls.help_open = true
});
const PLAY: Command = plain("Play or pause walks", Key::Space, |_, shared| {
    if !shared.workspace.is_walking() {
        shared.controls.tab = Tab::Walks;
    }
    shared.emit(Action::Transport(Transport::Toggle));
});
const BACK: Command = plain("Step back", Key::ArrowLeft, |_, shared| {
    shared.emit(Action::Transport(Transport::Back))
});
const FORWARD: Command = plain("Step forward", Key::ArrowRight, |_, shared| {
    shared.emit(Action::Transport(Transport::Forward))
});

pub const FILES: &[Command] = &[NEW, OPEN, SAVE, SAVE_AS, PICTURE, EXPORT, QUIT];
pub const EDITING: &[Command] = &[UNDO, REDO, REDO_TOO, FIND, CLEAR];
pub const WALKS: &[Command] = &[PLAY, BACK, FORWARD];

type Zoom = (&'static str, KeyboardShortcut, fn(&Context));

/// egui answers these keys itself.
pub const ZOOMS: [Zoom; 3] = [
    ("Larger interface", kb_shortcuts::ZOOM_IN, zoom_in),
    ("Smaller interface", kb_shortcuts::ZOOM_OUT, zoom_out),
    ("Usual interface", kb_shortcuts::ZOOM_RESET, |context| {
        context.set_zoom_factor(1.0)
    }),
];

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

/// As this platform writes it, with the sign that is on a key in place of its name.
pub fn written(context: &Context, shortcut: KeyboardShortcut) -> String {
    let sign = match shortcut.logical_key {
        Key::ArrowLeft => "←",
        Key::ArrowRight => "→",
        Key::Escape => "Esc",
        key => key.symbol_or_name(),
    };
    context
        .format_shortcut(&shortcut)
        .replace(shortcut.logical_key.name(), sign)
}

fn leave(shared: &mut Shared, leaving: Leaving) {
    shared.emit(Action::Document(DocumentStep::Leave(leaving)));
}

pub const fn command(
    name: &'static str,
    modifiers: Modifiers,
    key: Key,
    run: fn(&Context, &mut Shared),
) -> Command {
    Command {
        name,
        shortcut: KeyboardShortcut::new(modifiers, key),
        run,
    }
}

pub const fn plain(name: &'static str, key: Key, run: fn(&Context, &mut Shared)) -> Command {
    command(name, Modifiers::NONE, key, run)
}

impl Command {
    pub fn keys(&self, context: &Context) -> String {
        written(context, self.shortcut)
    }

    pub fn run(&self, context: &Context, shared: &mut Shared) {
        (self.run)(context, shared);
    }

    pub fn menu_item(&self, ui: &mut Ui, shared: &mut Shared) {
        self.menu_item_named(self.name, ui, shared);
    }

    pub fn menu_item_named(&self, name: &str, ui: &mut Ui, shared: &mut Shared) {
        if ui
            .add(Button::new(name).shortcut_text(self.keys(ui.ctx())))
            .clicked()
        {
            self.run(ui.ctx(), shared);
        }
    }

    fn counts_with(&self, keyboard: Keyboard) -> bool {
        let has_modifier = self.shortcut.modifiers.command || self.shortcut.modifiers.ctrl;
        match keyboard {
            Keyboard::Free => true,
            Keyboard::Control => has_modifier,
            Keyboard::Text => {
                has_modifier
                    && FILES
                        .iter()
                        .chain([&FIND])
                        .any(|other| other.name == self.name)
            }
            Keyboard::Sheet => self.name == QUIT.name,
        }
    }
}

pub fn handle(context: &Context, shared: &mut Shared, keyboard: Keyboard) {
    let mut commands = [FILES, EDITING, WALKS, &[HELP], viewport::commands::ALL].concat();
    // A shortcut without Shift or Alt answers to them too, so those with them go first.
    commands.sort_by_key(|command| {
        (
            !command.shortcut.modifiers.alt,
            !command.shortcut.modifiers.shift,
        )
    });
    for command in commands
        .iter()
        .filter(|command| command.counts_with(keyboard))
    {
        let KeyboardShortcut {
            modifiers,
            logical_key,
        } = command.shortcut;
        for _ in 0..context.input_mut(|input| input.count_and_consume_key(modifiers, logical_key)) {
            command.run(context, shared);
        }
    }
}
