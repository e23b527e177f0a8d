//! A command: its name, its key and what it does.

use eframe::egui::{Button, Context, Key, KeyboardShortcut, Modifiers, Ui};

use crate::app::frame::FrameContext;

#[derive(Clone, Copy)]
pub struct Command {
    pub name: &'static str,
    pub(super) shortcut: KeyboardShortcut,
    pub(super) run: fn(&Context, &mut FrameContext),
}

pub const fn command(
    name: &'static str,
    modifiers: Modifiers,
    key: Key,
    run: fn(&Context, &mut FrameContext),
) -> Command {
    Command {
        name,
        shortcut: KeyboardShortcut::new(modifiers, key),
        run,
    }
}

pub const fn plain(name: &'static str, key: Key, run: fn(&Context, &mut FrameContext)) -> Command {
    command(name, Modifiers::NONE, key, run)
}

impl Command {
    pub fn keys(&self, context: &Context) -> String {
        written(context, self.shortcut)
    }

    pub fn run(&self, context: &Context, frame: &mut FrameContext) {
        (self.run)(context, frame);
    }

    pub fn menu_item(&self, ui: &mut Ui, frame: &mut FrameContext) {
        self.menu_item_named(self.name, ui, frame);
    }

    pub fn menu_item_named(&self, name: &str, ui: &mut Ui, frame: &mut FrameContext) {
        if ui
            .add(Button::new(name).shortcut_text(self.keys(ui.ctx())))
            .clicked()
        {
            self.run(ui.ctx(), frame);
        }
    }
}

/// As this platform writes it, with the sign that is on a key in place of its name.
pub fn written(context: &Context, shortcut: KeyboardShortcut) -> String {
    let sign = match shortcut.logical_key {
        Key::ArrowLeft => "←",
        Key::ArrowRight => "→",
        Key::ArrowUp => "↑",
        Key::ArrowDown => "↓",
        Key::Escape => "Esc",
        key => key.symbol_or_name(),
    };
    context
        .format_shortcut(&shortcut)
        .replace(shortcut.logical_key.name(), sign)
}
