//! One frame of the window: take in finished work, lay out the panels, apply what they asked for,
//! and draw.

mod inbox;
mod input;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use eframe::egui::{CentralPanel, Context, Rect, Theme, Ui, ViewportCommand};
use inbox::Inbox;

use super::dialog::Message;
use super::error::Error;
use super::frame::FrameContext;
use super::keys::{self, Keyboard};
use super::picture::{Limit, Medium, Shot};
use super::preferences::Preferences;
use super::remote::Requests;
use super::state::WindowState;
use super::viewport::Viewport;
use super::{panels, theme, zoom};
use crate::compute::Device;
use crate::io::ReadOptions;
use crate::samples::Sample;
use crate::scene::recovery::{Autosave, Recovery};
use crate::scene::{Action, DocumentStep, Notice, Workspace};

/// How often a progress bar moves.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(150);
/// After a stall, animations go on from where they were instead of jumping.
const LONGEST_FRAME_SECONDS: f32 = 0.5;

pub struct Explorer {
    recovery: Option<Recovery>,
    workspace: Workspace,
    viewport: Viewport,
    window: WindowState,
    adapter: wgpu::Adapter,
    picture_limit: Limit,
    inbox: Inbox,
    requests: Option<Requests>,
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
        let inbox = Inbox::new();
        let post = inbox.poster();
        graphics
            .device
            .on_uncaptured_error(Arc::new(move |error| post(Notice::error("Drawing", error))));

        let context = creation.egui_ctx.clone();
        let mut workspace = Workspace::new(options, device, move || context.request_repaint());
        workspace.apply(Action::Document(DocumentStep::SetRecent(
            preferences.recent,
        )));
        if opening.is_empty() {
            workspace.apply(Action::OpenSample(Sample::Street));
        }
        workspace.start(opening.into_iter().map(Into::into).collect());
        let adapter = graphics.adapter.clone();
        let picture_limit = Limit::of(&adapter.limits());
        let viewport = Viewport::new(graphics);
        let window = WindowState {
            view: preferences.view,
            picture: preferences.picture,
            unfolds_timings: preferences.unfolds_timings,
            ..WindowState::default()
        };
        Ok(Self {
            recovery: None,
            workspace,
            viewport,
            window,
            adapter,
            picture_limit,
            inbox,
            requests: None,
            keyboard: Keyboard::Free,
            title: String::new(),
        })
    }

    /// Keeps unsaved work in `folder` from now on, and offers what earlier windows left there.
    pub fn start_recovery(&mut self, context: &Context, folder: PathBuf) -> Autosave {
        let post = self.inbox.poster();
        let context = context.clone();
        let report = move |notice| {
            post(notice);
            context.request_repaint();
        };
        self.recovery
            .insert(Recovery::new(folder, report))
            .autosave()
            .clone()
    }

    /// Answers a [`Remote`](super::Remote) from now on.
    pub fn answer(&mut self, requests: Requests) {
        self.requests = Some(requests);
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
        self.inbox.send(action);
    }

    /// Starts to save the view, or the walks, as the sheet is set.
    pub fn save_picture(&mut self, medium: Medium, path: PathBuf) {
        self.shot(medium).start(&mut self.workspace, path);
    }

    fn shot(&self, medium: Medium) -> Shot {
        let mut settings = self.window.picture;
        Shot {
            medium,
            size: *settings.size(medium),
            is_light: settings.is_light.unwrap_or(theme::colours().is_light),
            seconds: settings.seconds,
            view: self.viewport.rect().size(),
            overlays: self.window.view.overlays,
            adapter: self.adapter.clone(),
        }
    }

    fn serve_requests(&mut self, context: &Context) {
        let Some(mut requests) = self.requests.take() else {
            return;
        };
        let mut shot = self.shot(Medium::Still);
        let pixels = shot.view * context.pixels_per_point();
        shot.size = [pixels.x, pixels.y].map(|side| side.round() as u32);
        requests.serve(context, &mut self.workspace, &shot);
        self.requests = Some(requests);
        // A minimised window runs no `ui`.
        if self.workspace.document.is_closed {
            context.send_viewport_cmd(ViewportCommand::Close);
        }
    }

    /// Where the scene is drawn, in points.
    pub fn view_rect(&self) -> Rect {
        self.viewport.rect()
    }

    fn apply(&mut self, context: &Context, actions: Vec<Action>) {
        let actions = input::frame_actions(context, actions);
        let received = self.inbox.take();
        for message in actions.into_iter().map(Message::Action).chain(received) {
            match message {
                Message::Action(action) => self.workspace.apply(action),
                Message::Picture(medium, path) => self.save_picture(medium, path),
            }
            // The panels of this frame still show the state before.
            context.request_repaint();
        }
        if let Some(dialog) = self.window.wants_dialog.take() {
            self.inbox.show_dialog(dialog, &self.workspace, context);
        }
    }

    fn keep_unsaved_work(&mut self) {
        if let Some(recovery) = &mut self.recovery {
            recovery.follow(&mut self.workspace);
        }
    }

    /// An idle window asks for no further frame.
    fn schedule(&self, context: &Context) {
        if self.workspace.is_animating() {
            context.request_repaint();
        } else if self.workspace.activities().next().is_some() {
            context.request_repaint_after(self.viewport.polling(PROGRESS_INTERVAL));
        }
    }
}

impl eframe::App for Explorer {
    /// Unlike `ui`, it also runs while the window is minimised, which must neither keep finished
    /// work out of the recovery scene nor be a way past the question.
    fn logic(&mut self, context: &Context, _: &mut eframe::Frame) {
        // A file cannot be framed before the first frame has measured the view.
        if self.viewport.rect().is_positive() {
            let seconds = context.input(|input| input.stable_dt);
            self.workspace
                .update(seconds.min(LONGEST_FRAME_SECONDS).into());
            self.serve_requests(context);
        } else if self.requests.is_some() {
            context.request_repaint();
        }
        self.keep_unsaved_work();
        input::handle_close(context, &mut self.workspace);
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        Preferences {
            recent: self.workspace.files.recent.clone(),
            view: self.window.view.clone(),
            unfolds_timings: self.window.unfolds_timings,
            picture: self.window.picture,
        }
        .store(storage);
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let context = ui.ctx().clone();
        theme::follow(&context);
        zoom::limit(&context);
        self.viewport.paint_ground(ui);

        let mut frame = FrameContext::new(&self.workspace, &mut self.window);
        keys::handle(&context, &mut frame, self.keyboard);
        panels::show(ui, &mut frame, self.viewport.statistics());
        let painter = CentralPanel::no_frame()
            .show(ui, |ui| self.viewport.interact(ui, &mut frame))
            .inner;
        panels::show_floating(
            &context,
            &mut frame,
            self.viewport.rect(),
            self.picture_limit,
        );
        if let Some(recovery) = &mut self.recovery {
            panels::recovery::show(&context, &mut frame, recovery);
        }
        let FrameContext {
            actions,
            highlighted,
            ..
        } = frame;

        self.apply(&context, actions);
        // Before drawing, which is what is most likely to fail.
        self.keep_unsaved_work();
        self.viewport
            .paint(&painter, &self.workspace, &self.window.view, highlighted);
        if !self.viewport.statistics().frame.preparing {
            self.workspace.index_ahead();
        }
        if let Some(notice) = self.viewport.take_notice() {
            self.send(Action::Post(notice));
            context.request_repaint();
        }
        self.keyboard = Keyboard::of(&context);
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
