//! What a controller may touch beside its own state.

use std::path::{Path, PathBuf};

use super::Workspace;
use super::actions::{Controller, Controllers};
use super::error::{JobError, Result};
use super::history::Cause;
use super::jobs::{Jobs, Measurements, Task};
use super::model::{Notices, Scene, Settings, View};
use crate::data::Progress;

const MOST_RECENT: usize = 10;

/// What a finished job does to the workspace, and the edit that it belongs to.
pub(super) struct Completion {
    pub cause: Option<Cause>,
    pub finish: Box<dyn FnOnce(&mut Workspace) -> Result + Send>,
}

pub(super) type JobQueue = Jobs<Task, Completion>;

/// The shared model and the job queue. Other controllers, the history and the document are out of
/// reach.
pub(super) struct Context<'a> {
    pub scene: &'a mut Scene,
    pub settings: &'a mut Settings,
    pub view: &'a mut View,
    pub notices: &'a mut Notices,
    pub measurements: &'a mut Measurements,
    pub files: &'a mut KnownFiles,
    pub jobs: &'a mut JobQueue,
    pub cause: &'a Option<Cause>,
}

/// The files that the window has met.
#[derive(Default)]
pub struct KnownFiles {
    /// Files and scenes, the latest first.
    pub recent: Vec<PathBuf>,
    /// Every file that has been read, which no export may replace.
    pub(super) inputs: Vec<PathBuf>,
}

impl KnownFiles {
    pub(super) fn remember(&mut self, path: &Path) {
        let Some(path) = std::path::absolute(path)
            .ok()
            .filter(|path| path.is_file() || path.is_dir())
        else {
            return;
        };
        self.recent.retain(|other| *other != path);
        self.recent.insert(0, path);
        self.recent.truncate(MOST_RECENT);
    }
}

impl Context<'_> {
    /// Runs `work` in the background, and later `finish` on the window's thread with what it gave.
    pub fn request<T: Send + 'static>(
        &mut self,
        task: Task,
        title: impl Into<String>,
        work: impl FnOnce(&Progress) -> Result<T, JobError> + Send + 'static,
        finish: impl FnOnce(&mut Context, T) -> Result + Send + 'static,
    ) {
        self.request_on_workspace(task, title, work, |workspace, value| {
            finish(&mut workspace.split().1, value)
        });
    }

    /// As [`Self::request`], for a result that also changes the controller's own state.
    pub fn request_for<C: Controller, T: Send + 'static>(
        &mut self,
        task: Task,
        title: impl Into<String>,
        work: impl FnOnce(&Progress) -> Result<T, JobError> + Send + 'static,
        finish: impl FnOnce(&mut C, &mut Context, T) -> Result + Send + 'static,
    ) {
        self.request_on_workspace(task, title, work, |workspace, value| {
            let (controllers, mut context): (&mut Controllers, _) = workspace.split();
            finish(C::of(controllers), &mut context, value)
        });
    }

    fn request_on_workspace<T: Send + 'static>(
        &mut self,
        task: Task,
        title: impl Into<String>,
        work: impl FnOnce(&Progress) -> Result<T, JobError> + Send + 'static,
        finish: impl FnOnce(&mut Workspace, T) -> Result + Send + 'static,
    ) {
        self.jobs
            .request_completion(self.cause.clone(), task, title, work, finish);
    }
}

impl JobQueue {
    /// For jobs that replace or save the whole scene. Controllers use [`Context::request`].
    pub fn request_completion<T: Send + 'static>(
        &mut self,
        cause: Option<Cause>,
        task: Task,
        title: impl Into<String>,
        work: impl FnOnce(&Progress) -> Result<T, JobError> + Send + 'static,
        finish: impl FnOnce(&mut Workspace, T) -> Result + Send + 'static,
    ) {
        self.request(task, title, move |progress| {
            let value = work(progress)?;
            Ok(Completion {
                cause,
                finish: Box::new(move |workspace| finish(workspace, value)),
            })
        });
    }
}
