//! A scene together with the settings, jobs and messages around it: all of the explorer but its
//! window.
//!
//! A job works on shared, unchanging inputs and hands back a change, which [`Workspace::update`]
//! makes between frames. A job that fails or is cancelled hands back nothing, so the scene stays as
//! it was.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::actions::{self, Action, Controllers, ViewChange};
use super::context::{Context, JobQueue, KnownFiles};
use super::error::{ActionError, JobError, Result};
use super::file::{Document, is_scene};
use super::history::{Cause, History};
use super::jobs::{Devices, Measurements, Task};
use super::model::{Layer, Notice, Notices, Scene, Settings, View};
use crate::compute::{self, Device};
use crate::data::Progress;
use crate::io::{ReadOptions, Tiles};

/// A job under way, as the status line shows it.
pub struct Activity<'a> {
    pub task: &'a Task,
    pub title: &'a str,
    pub progress: &'a Progress,
    pub age: Duration,
}

/// Read it freely; change it only through [`Workspace::apply`] and [`Workspace::update`].
pub struct Workspace {
    pub scene: Scene,
    pub settings: Settings,
    pub controllers: Controllers,
    pub history: History,
    pub document: Document,
    pub files: KnownFiles,
    pub notices: Notices,
    pub measurements: Measurements,
    /// The GPU's name, or why CUDA cannot run; `None` until that is known.
    pub cuda: Option<Result<&'static str, &'static str>>,
    pub(super) view: View,
    pub(super) jobs: JobQueue,
}

impl Workspace {
    /// Starts CUDA in the background. `wake` is called from other threads when there is something
    /// to `update`.
    pub fn new(read: ReadOptions, device: Device, wake: impl Fn() + Send + Sync + 'static) -> Self {
        let mut workspace = Self::empty(
            Settings {
                devices: Devices::One(device),
                read,
                ..Settings::default()
            },
            wake,
        );
        let title = "Starting CUDA";
        let set_status = |this: &mut Self, status| {
            this.cuda = Some(status);
            Ok(())
        };
        workspace.request(
            Task::WarmUp,
            title,
            |_| Ok(compute::cuda_status()),
            set_status,
        );
        let warm_up = |_: &Progress| {
            compute::warm_up();
            Ok(())
        };
        workspace.request(Task::WarmUp, title, warm_up, |_, ()| Ok(()));
        workspace
    }

    fn empty(settings: Settings, wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self {
            scene: Scene::default(),
            settings,
            controllers: Controllers::default(),
            history: History::default(),
            document: Document::default(),
            files: KnownFiles::default(),
            notices: Notices::default(),
            measurements: Measurements::default(),
            cuda: None,
            view: View::default(),
            jobs: JobQueue::new(wake),
        }
    }

    /// A copy of all that is drawn, with no jobs, for making pictures on another thread.
    pub fn still(&self) -> Self {
        let mut still = Self::empty(self.settings.clone(), || {});
        still.scene = self.scene.clone();
        still.controllers.tools = self.controllers.tools.clone();
        still
    }

    /// Carries out the first actions. A format or an encoding that came with them applies only to
    /// their files.
    pub fn start(&mut self, actions: Vec<Action>) {
        let path_of = |action: &Action| {
            if let Action::Open(path) = action {
                Some(path.clone())
            } else {
                None
            }
        };
        let paths: Vec<_> = actions.iter().filter_map(path_of).collect();
        let files: Vec<_> = paths.iter().map(PathBuf::as_path).collect();
        let given = self.settings.read.clone();
        let may_be_tiles = self.may_be_tiles(&paths);
        if may_be_tiles {
            self.apply(Action::OpenTogether(paths.clone()));
        }
        for action in actions {
            match &action {
                Action::Open(_) if may_be_tiles => continue,
                Action::Open(path) => self.settings.read = given.for_one_of(path, &files),
                _ => {}
            }
            self.apply(action);
        }
        self.settings.read = ReadOptions {
            format: None,
            encoding: None,
            ..given
        };
    }

    /// Carries out an action, or starts the job that will. It never waits. If it cannot, a notice
    /// says why.
    pub fn apply(&mut self, action: Action) {
        if !matches!(action, Action::Drag(_) | Action::View(_)) {
            self.notices.move_on();
        }
        let outcome = self.try_apply(action);
        self.report(outcome);
    }

    /// As [`Self::apply`], but returns why the action could not be carried out.
    pub fn try_apply(&mut self, action: Action) -> Result {
        // This one comes with every frame of a drag, and is never an edit.
        if let Action::View(ViewChange::Set(camera)) = action {
            self.view.jump_to(&mut self.scene, camera);
            return Ok(());
        }
        self.edit(Some(self.history.new_cause()), |this| match action {
            Action::Open(path) => this.open(path),
            Action::OpenTogether(paths) if !this.may_be_tiles(&paths) => {
                paths.into_iter().try_for_each(|path| this.open(path))
            }
            Action::Document(step) => this.step_document(step),
            Action::Undo => this.undo(),
            Action::Redo => this.redo(),
            Action::Drag(is_dragging) => {
                this.history.set_dragging(is_dragging);
                Ok(())
            }
            action => {
                let (controllers, mut cx) = this.split();
                controllers.carry_out(&mut cx, action)
            }
        })
    }

    /// Files that come with a scene wait for it, and join it one by one.
    fn may_be_tiles(&self, paths: &[PathBuf]) -> bool {
        let has_scene = self.is_running(&Task::OpenScene) || paths.iter().any(|it| is_scene(it));
        Tiles::may_be_among(paths) && !has_scene
    }

    fn report(&mut self, outcome: Result) {
        match outcome {
            Ok(()) => {}
            Err(ActionError::LayerGone) => {
                log::debug!("dropped work for a layer that has been removed")
            }
            Err(error) => self.notices.post(Notice::refusal(error)),
        }
    }

    /// Takes in finished jobs, and moves flights and walks on by `seconds`.
    pub fn update(&mut self, seconds: f64) {
        // A job counts as running, and can be cancelled, until its change is made. They are counted
        // first, since one may start its successor, as a layout does.
        for _ in 0..self.jobs.running().len() {
            let Some(job) = self.jobs.take_finished() else {
                break;
            };
            match job.result {
                Ok(completion) => {
                    self.notices.resolve(&job.title);
                    self.measurements.job_time = job.time;
                    let outcome = self.edit(completion.cause, completion.finish);
                    self.report(outcome);
                    if !job.notes.is_empty() {
                        self.notices
                            .post(Notice::note(job.title, job.notes.join("\n")));
                    }
                }
                Err(cause) => {
                    log::warn!("{} failed: {cause}", job.title);
                    // A window that closed now would take the message with it.
                    self.document.leaving = None;
                    self.notices.post(Notice::error(&job.title, cause));
                }
            }
        }
        self.view.advance(&mut self.scene, seconds);
        self.advance_playback(seconds);
        // Only now are the jobs' edits on record as unsaved.
        let outcome = self.leave_if_free();
        // Work that waited behind a failed job starts here, and is an edit like any other.
        self.history.cause = Some(Cause::default());
        let outcome = outcome.and(self.sync());
        self.report(outcome);
    }

    /// Part of [`Self::update`], for a [still](Self::still) that is being filmed.
    pub fn advance_playback(&mut self, seconds: f64) {
        self.controllers
            .walks
            .advance(&mut self.scene, &mut self.view, seconds);
    }

    /// Builds the index that a click on the active layer will need, if no job is running. The window
    /// calls this once its picture is ready, since the two would compete for the cores.
    pub fn index_ahead(&mut self) {
        let (controllers, mut cx) = self.split();
        controllers.indexer.start_if_idle(&mut cx);
    }

    /// Has `write` make a file in the background, unless that would replace one that was read.
    pub fn export_with(
        &mut self,
        path: PathBuf,
        write: impl FnOnce(&Path, &Progress) -> Result<(), JobError> + Send + 'static,
    ) {
        actions::write_file(&mut self.split().1, path, write);
    }

    /// Whether the camera is on its way somewhere.
    pub fn is_flying(&self) -> bool {
        self.view.is_flying()
    }

    /// Whether the next `update` will change the picture even if no job ends.
    pub fn is_animating(&self) -> bool {
        self.view.is_flying()
            || self
                .scene
                .playback
                .as_ref()
                .is_some_and(|playback| playback.playing)
    }

    /// The jobs under way, oldest first.
    pub fn activities(&self) -> impl Iterator<Item = Activity<'_>> {
        let jobs = self.jobs.running().iter();
        jobs.map(|job| Activity {
            task: &job.key,
            title: &job.title,
            progress: &job.progress,
            age: job.age(),
        })
    }

    pub fn is_running(&self, task: &Task) -> bool {
        self.jobs.is_running(task)
    }

    /// Whether walks are showing or on their way.
    pub fn is_walking(&self) -> bool {
        actions::is_walking(&self.scene, &self.jobs)
    }

    pub fn active_layer(&self) -> Option<&Layer> {
        self.scene.active_layer()
    }

    pub(super) fn split(&mut self) -> (&mut Controllers, Context<'_>) {
        let Self {
            scene,
            settings,
            controllers,
            history,
            files,
            notices,
            measurements,
            view,
            jobs,
            ..
        } = self;
        (
            controllers,
            Context {
                scene,
                settings,
                view,
                notices,
                measurements,
                files,
                jobs,
                cause: &history.cause,
            },
        )
    }

    pub(super) fn sync(&mut self) -> Result {
        let (controllers, mut cx) = self.split();
        controllers.sync(&mut cx)
    }

    /// Runs `work` in the background, and later `finish` here with what it gave.
    pub(super) fn request<T: Send + 'static>(
        &mut self,
        task: Task,
        title: impl Into<String>,
        work: impl FnOnce(&Progress) -> Result<T, JobError> + Send + 'static,
        finish: impl FnOnce(&mut Self, T) -> Result + Send + 'static,
    ) {
        self.jobs
            .request_completion(self.history.cause.clone(), task, title, work, finish);
    }
}
