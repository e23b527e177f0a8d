//! One frame of the window: take in finished work, lay out the panels, apply what they asked for,
//! and draw.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;
use std::time::Duration;

use eframe::egui::{CentralPanel, Context, Rect, Theme, Ui, Vec2, ViewportCommand};

use super::dialog::Message;
use super::keys::Keyboard;
use super::panels::{self, Controls, Shared};
use super::picture::{Limit, Medium, Shot};
use super::preferences::Preferences;
use super::viewport::Viewport;
use super::{Error, keys, theme};
use crate::compute::Device;
use crate::io::ReadOptions;
use crate::samples::Sample;
use crate::scene::recovery::{Autosave, Recovery};
use crate::scene::{Action, DocumentStep, Leaving, Notice, Workspace};

/// How often a progress bar moves.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(150);
/// After a stall, animations go on from where they were instead of jumping.
const LONGEST_FRAME_SECONDS: f32 = 0.5;
/// In points.
const SMALLEST_LAYOUT: Vec2 = Vec2::new(840.0, 470.0);

pub struct Explorer {
    recovery: Option<Recovery>,
    workspace: Workspace,
    viewport: Viewport,
    controls: Controls,
    adapter: wgpu::Adapter,
    picture_limit: Limit,
    /// From the file dialog and the graphics driver.
    inbox: (Sender<Message>, Receiver<Message>),
    dialog: Option<JoinHandle<()>>,
    keyboard: Keyboard,
    title: String,
}

impl Explorer {
    /// Starts to load some paths or carry out some actions, or to load a sample if there are none.
    pub fn new(
        creation: &eframe::CreationContext,
        opening: Vec<impl Into<Action>>,
        options: ReadOptions,
        device: Device,
    ) -> Result<Self, Error> {
        let graphics = creation
            .wgpu_render_state
            .clone()
            .ok_or_else(|| Error::Graphics("no wgpu device".into()))?;
        theme::install(&creation.egui_ctx);
        // Quitting asks first, so egui's own shortcut must not close the window.
        creation
            .egui_ctx
            .options_mut(|options| options.quit_shortcuts.clear());
        let preferences = Preferences::load(creation.storage).unwrap_or_else(|| {
            creation.egui_ctx.set_theme(Theme::Dark);
            Preferences::default()
        });
        let inbox = channel();
        let faults = inbox.0.clone();
        graphics.device.on_uncaptured_error(Arc::new(move |error| {
            _ = faults.send(Message::Action(Action::Post(Notice::error(
                "Drawing", error,
            ))));
        }));

        let context = creation.egui_ctx.clone();
        let mut workspace = Workspace::new(options, device, move || context.request_repaint());
        workspace.apply(Action::Document(DocumentStep::SetRecent(
            preferences.recent,
        )));
        if opening.is_empty() {
            workspace.apply(Action::OpenSample(Sample::Street));
        }
        workspace.start(opening.into_iter().map(Into::into).collect());
        let (adapter, picture_limit) = (
            graphics.adapter.clone(),
            Limit::of(&graphics.adapter.limits()),
        );
        let viewport = Viewport::new(graphics);
        let mut controls = Controls::default();
        (controls.view, controls.picture) = (preferences.view, preferences.picture);
        controls.hides_timings = preferences.hides_timings;
        Ok(Self {
            recovery: None,
            workspace,
            viewport,
            controls,
            adapter,
            picture_limit,
            inbox,
            dialog: None,
            keyboard: Keyboard::Free,
            title: String::new(),
        })
    }

    /// Keeps unsaved work in `folder` from now on, and offers what earlier windows left there.
    pub fn start_recovery(&mut self, context: &Context, folder: PathBuf) -> Autosave {
        let (inbox, context) = (self.inbox.0.clone(), context.clone());
        let report = move |notice| {
            _ = inbox.send(Message::Action(Action::Post(notice)));
            context.request_repaint();
        };
        self.recovery
            .insert(Recovery::new(folder, report))
            .autosave()
            .clone()
    }

    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    /// What the window is called: its scene, with a mark if there is unsaved work.
    pub fn title(&self) -> String {
        let mark = if self.workspace.has_unsaved_work() {
            "*"
        } else {
            ""
        };
        self.workspace.name().map_or("Nearwalk".to_owned(), |name| {
            format!("{name}{mark} – Nearwalk")
        })
    }

    /// Carries out an action in the next frame, as if a panel had asked for it.
    pub fn send(&self, action: Action) {
        _ = self.inbox.0.send(Message::Action(action));
    }

    /// Starts to save the view, or the walks, as the sheet is set.
    pub fn save_picture(&mut self, medium: Medium, path: PathBuf) {
        let settings = &mut self.controls.picture;
        let shot = Shot {
            medium,
            size: *settings.size(medium),
            is_light: settings.is_light.unwrap_or(theme::colours().is_light),
            seconds: settings.seconds,
            view: self.viewport.rect().size(),
            controls: self.controls.view.clone(),
            adapter: self.adapter.clone(),
        };
        shot.start(&mut self.workspace, path);
    }

    /// Where the scene is drawn, in points.
    pub fn view_rect(&self) -> Rect {
        self.viewport.rect()
    }

    fn apply(&mut self, context: &Context, actions: Vec<Action>) {
        let dropped = context.input(|input| input.raw.dropped_files.clone());
        let opened = dropped
            .iter()
            .map(|file| Action::Open(file.path().to_owned()));
        let (is_pressed, is_released, is_down) = context.input(|input| {
            (
                input.pointer.any_pressed(),
                input.pointer.any_released(),
                input.pointer.any_down(),
            )
        });
        let (begun, ended) = (
            is_pressed.then_some(true),
            (is_released && !is_down).then_some(false),
        );
        let actions = begun
            .map(Action::Drag)
            .into_iter()
            .chain(actions)
            .chain(ended.map(Action::Drag));
        let received: Vec<_> = self.inbox.1.try_iter().collect();
        for message in actions.chain(opened).map(Message::Action).chain(received) {
            match message {
                Message::Action(action) => self.workspace.apply(action),
                Message::Picture(medium, path) => self.save_picture(medium, path),
            }
            // The panels of this frame still show the state before.
            context.request_repaint();
        }
        if let Some(dialog) = self.controls.wants_dialog.take()
            && self.dialog.as_ref().is_none_or(JoinHandle::is_finished)
        {
            self.dialog = Some(dialog.show(&self.workspace, context.clone(), self.inbox.0.clone()));
        }
    }

    fn keep_unsaved_work(&mut self) {
        if let Some(recovery) = &mut self.recovery {
            recovery.follow(&mut self.workspace);
        }
    }

    fn keyboard(context: &Context) -> Keyboard {
        if context.text_edit_focused() {
            Keyboard::Text
        } else if context.egui_wants_keyboard_input() || context.any_popup_open() {
            Keyboard::Control
        } else {
            Keyboard::Free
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

/// The zoom keys stop where the panels would crowd out the view.
fn limit_zoom(context: &Context) {
    let (zoom, room) = (
        context.zoom_factor(),
        (context.content_rect().size() / SMALLEST_LAYOUT).min_elem(),
    );
    let most = ((zoom * room * 10.0).floor() / 10.0).max(1.0);
    if zoom > most + 0.01 {
        context.set_zoom_factor(most);
    }
}

impl eframe::App for Explorer {
    /// Unlike `ui`, it also runs while the window is minimised, which must neither keep finished
    /// work out of the recovery scene nor be a way past the question.
    fn logic(&mut self, context: &Context, _: &mut eframe::Frame) {
        // A file cannot be framed before the first frame has measured the view.
        if self.viewport.rect().is_positive() {
            self.workspace.update(
                context
                    .input(|input| input.stable_dt)
                    .min(LONGEST_FRAME_SECONDS)
                    .into(),
            );
        }
        self.keep_unsaved_work();
        if context.input(|input| input.viewport().close_requested())
            && !self.workspace.document.is_closed
        {
            self.workspace
                .apply(Action::Document(DocumentStep::Leave(Leaving::Quit)));
            if !self.workspace.document.is_closed {
                let commands = [
                    ViewportCommand::CancelClose,
                    ViewportCommand::Minimized(false),
                    ViewportCommand::Focus,
                ];
                commands
                    .into_iter()
                    .for_each(|command| context.send_viewport_cmd(command));
            }
        }
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        let Controls {
            ref view,
            hides_timings,
            picture,
            ..
        } = self.controls;
        Preferences {
            recent: self.workspace.files.recent.clone(),
            view: view.clone(),
            hides_timings,
            picture,
        }
        .store(storage);
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let context = ui.ctx().clone();
        theme::follow(&context);
        limit_zoom(&context);

        let mut shared = Shared::new(&self.workspace, &mut self.controls);
        let has_sheet = context.memory(|memory| memory.top_modal_layer().is_some());
        keys::handle(
            &context,
            &mut shared,
            if has_sheet {
                Keyboard::Sheet
            } else {
                self.keyboard
            },
        );
        panels::show(ui, &mut shared, self.viewport.statistics());
        let painter = CentralPanel::no_frame()
            .show(ui, |ui| self.viewport.interact(ui, &mut shared))
            .inner;
        panels::show_floating(
            &context,
            &mut shared,
            self.viewport.rect(),
            self.picture_limit,
        );
        if let Some(recovery) = &mut self.recovery {
            panels::recovery::show(&context, &mut shared, recovery);
        }
        let Shared {
            actions,
            highlighted,
            ..
        } = shared;

        self.apply(&context, actions);
        // Before drawing, which is what is most likely to fail.
        self.keep_unsaved_work();
        self.viewport
            .paint(&painter, &self.workspace, &self.controls.view, highlighted);
        if let Some(notice) = self.viewport.take_notice() {
            self.send(Action::Post(notice));
            context.request_repaint();
        }
        self.keyboard = Self::keyboard(&context);
        if self.title != self.title() {
            self.title = self.title();
            context.send_viewport_cmd(ViewportCommand::Title(self.title.clone()));
        }
        if self.workspace.document.is_closed {
            context.send_viewport_cmd(ViewportCommand::Close);
        }
        self.schedule(&context);
    }
}
