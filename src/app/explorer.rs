//! One frame of the window: take in finished work, lay out the panels, apply what they asked for, and draw.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;
use std::time::Duration;

use eframe::egui::{CentralPanel, Context, Rect, Ui};

use super::panels::{self, Controls, Shared};
use super::viewport::Viewport;
use super::{Error, keys, theme};
use crate::compute::Device;
use crate::io::ReadOptions;
use crate::samples::Sample;
use crate::scene::{Action, Notice, Workspace};

/// How often a progress bar moves.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(150);
/// After a stall, animations go on from where they were instead of jumping.
const LONGEST_FRAME_SECONDS: f32 = 0.5;

pub struct Explorer {
    workspace: Workspace,
    viewport: Viewport,
    controls: Controls,
    /// Actions from outside the frame: the file dialog and the graphics driver.
    inbox: (Sender<Action>, Receiver<Action>),
    dialog: Option<JoinHandle<()>>,
    /// Whether a text field, menu or sheet had the keyboard when the last frame ended.
    keyboard_taken: bool,
}

impl Explorer {
    /// Starts to load some paths or carry out some actions, or to load a sample if there are none.
    pub fn new(
        creation: &eframe::CreationContext,
        opening: Vec<impl Into<Action>>,
        options: ReadOptions,
        device: Device,
    ) -> Result<Self, Error> {
        let graphics = creation.wgpu_render_state.clone().ok_or_else(|| Error::Graphics("no wgpu device".into()))?;
        theme::install(&creation.egui_ctx);
        let inbox = channel();
        let faults = inbox.0.clone();
        graphics.device.on_uncaptured_error(Arc::new(move |error| {
            _ = faults.send(Action::Post(Notice::fault("Drawing", error)));
        }));

        let context = creation.egui_ctx.clone();
        let mut workspace = Workspace::new(options, device, move || context.request_repaint());
        if opening.is_empty() {
            workspace.apply(Action::OpenSample(Sample::Street));
        }
        opening.into_iter().for_each(|action| workspace.apply(action.into()));
        let viewport = Viewport::new(graphics);
        Ok(Self { workspace, viewport, controls: Controls::default(), inbox, dialog: None, keyboard_taken: false })
    }

    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    /// Where the scene is drawn, in points.
    pub fn view_rect(&self) -> Rect {
        self.viewport.rect()
    }

    fn apply(&mut self, context: &Context, actions: Vec<Action>) {
        let dropped = context.input(|input| input.raw.dropped_files.clone());
        let opened = dropped.iter().map(|file| Action::Open(file.path().to_owned()));
        for action in actions.into_iter().chain(opened).chain(self.inbox.1.try_iter()) {
            self.workspace.apply(action);
            // The panels of this frame still show the state before.
            context.request_repaint();
        }
        if let Some(dialog) = self.controls.wants_dialog.take()
            && self.dialog.as_ref().is_none_or(JoinHandle::is_finished)
        {
            self.dialog = Some(dialog.show(self.workspace.active_layer(), context.clone(), self.inbox.0.clone()));
        }
    }

    /// An idle window asks for no further frame.
    fn schedule(&self, context: &Context) {
        if self.workspace.is_animating() {
            context.request_repaint();
        } else if self.workspace.activities().next().is_some() {
            context.request_repaint_after(PROGRESS_INTERVAL);
        }
    }
}

impl eframe::App for Explorer {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let context = ui.ctx().clone();
        theme::follow(&context);
        // A file cannot be framed before the first frame has measured the view.
        if self.viewport.rect().is_positive() {
            self.workspace.update(context.input(|input| input.stable_dt).min(LONGEST_FRAME_SECONDS).into());
        }

        let mut shared = Shared::new(&self.workspace, &mut self.controls);
        keys::handle(&context, &mut shared, self.keyboard_taken);
        panels::show(ui, &mut shared, self.viewport.statistics());
        let painter = CentralPanel::no_frame().show(ui, |ui| self.viewport.interact(ui, &mut shared)).inner;
        panels::show_floating(&context, &mut shared, self.viewport.rect());
        let Shared { actions, highlighted, .. } = shared;

        self.apply(&context, actions);
        self.viewport.paint(&painter, &self.workspace, &self.controls.view, highlighted);
        self.keyboard_taken = context.egui_wants_keyboard_input()
            || context.any_popup_open()
            || self.controls.help_open
            || self.controls.feature_sheet.is_some()
            || !self.workspace.pending_tables.is_empty();
        self.schedule(&context);
    }
}
