//! Anything that a menu or the palette offers, whether or not it has a key.

use std::rc::Rc;

use eframe::egui::{Button, Context, Ui};

use super::Command;
use crate::app::frame::FrameContext;
use crate::scene::Action;

type Run = Rc<dyn Fn(&Context, &mut FrameContext)>;

pub struct Entry {
    pub name: String,
    /// As they are written.
    pub keys: String,
    pub help: String,
    /// Further words that the palette finds it by.
    pub keywords: String,
    /// Why it cannot run now.
    pub refusal: Option<&'static str>,
    run: Run,
}

impl Entry {
    pub fn new(
        name: impl Into<String>,
        run: impl Fn(&Context, &mut FrameContext) + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            keys: String::new(),
            help: String::new(),
            keywords: String::new(),
            refusal: None,
            run: Rc::new(run),
        }
    }

    pub fn of(command: Command, context: &Context) -> Self {
        Self {
            keys: command.keys(context),
            ..Self::new(command.name, command.run)
        }
    }

    pub fn emitting(name: impl Into<String>, action: Action) -> Self {
        Self::new(name, move |_, frame| frame.emit(action.clone()))
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self {
            help: help.into(),
            ..self
        }
    }

    pub fn found_by(self, keywords: String) -> Self {
        Self { keywords, ..self }
    }

    pub fn refused(self, refusal: Option<&'static str>) -> Self {
        Self { refusal, ..self }
    }

    /// Refuses for `reason` unless `is_met`.
    pub fn needs(self, is_met: bool, reason: &'static str) -> Self {
        self.refused((!is_met).then_some(reason))
    }

    pub fn run(&self, context: &Context, frame: &mut FrameContext) {
        (self.run)(context, frame);
    }

    pub fn menu_item(&self, ui: &mut Ui, frame: &mut FrameContext) {
        let mut button = Button::new(&self.name);
        if !self.keys.is_empty() {
            button = button.shortcut_text(&self.keys);
        }
        let mut response = ui.add_enabled(self.refusal.is_none(), button);
        if let Some(reason) = self.refusal {
            response = response.on_disabled_hover_text(reason);
        } else if !self.help.is_empty() {
            response = response.on_hover_text(&self.help);
        }
        if response.clicked() {
            self.run(ui.ctx(), frame);
        }
    }
}
