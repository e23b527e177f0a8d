//! The scene as a file: saving it, opening another, and asking before work is lost.

use std::path::{Path, PathBuf};

use super::plain::PlainRecord;
use super::{Missing, Opening, SCENE_EXTENSION, Saving};
use crate::data::Progress;
use crate::io::Output;
use crate::scene::error::Result;
use crate::scene::history::Snapshot;
use crate::scene::jobs::Task;
use crate::scene::model::{Notice, Settings, file_name};
use crate::scene::{Activity, Workspace, actions};

/// What would put an end to the present scene.
#[derive(Clone, Debug, PartialEq)]
pub enum Leaving {
    Quit,
    New,
    Open(PathBuf),
}

#[derive(Clone, Debug)]
pub enum DocumentStep {
    Save(PathBuf),
    /// Leaves as soon as nothing is unsaved, or still being made or written.
    Leave(Leaving),
    /// Leaves without that.
    Discard,
    /// Neither leaves nor goes on opening a scene.
    Stay,
    /// Where the first missing source is now.
    Locate(PathBuf),
    /// Opens the scene without that source's layer.
    Skip,
    SetRecent(Vec<PathBuf>),
}

#[derive(Default)]
pub struct Document {
    /// Where the scene was last saved, or opened from.
    pub path: Option<PathBuf>,
    /// What waits for the user to save or not.
    pub leaving: Option<Leaving>,
    /// Whether the window is to close.
    pub is_closed: bool,
    /// The revision that the file holds, if it holds any.
    saved: Option<u64>,
    /// The revision that the user agreed to give up for the scene that is opening.
    given_up: u64,
    opening: Option<Opening>,
    /// Files that were opened while a scene was on its way, and are to join it.
    joining: Vec<PathBuf>,
}

impl Document {
    /// The source that the scene being opened asks to be found.
    pub fn missing(&self) -> Option<&Missing> {
        self.opening.as_ref()?.missing.first()
    }
}

impl Workspace {
    /// Files that were only opened and looked at are no loss, until they have been saved as a
    /// scene.
    pub fn has_unsaved_work(&self) -> bool {
        match self.document.path {
            Some(_) => self.document.saved != Some(self.history.revision()),
            None => self.history.has_work() && !self.scene.layers.is_empty(),
        }
    }

    /// The name of the scene's file, or else of its first layer.
    pub fn name(&self) -> Option<String> {
        self.document
            .path
            .as_deref()
            .map(file_name)
            .or_else(|| Some(self.scene.layers.first()?.name.clone()))
    }

    /// Makes the recovery scene that has just opened into unsaved work on `scene_file`.
    pub(super) fn mark_restored(&mut self, scene_file: Option<PathBuf>) {
        let opened = std::mem::replace(&mut self.document.path, scene_file);
        let opened = opened.and_then(|path| std::path::absolute(path).ok());
        self.files
            .recent
            .retain(|path| Some(path) != opened.as_ref());
        self.document.saved = None;
        self.history.count_as_work();
    }

    /// Opens a scene in place of this one, or any other file as a layer.
    pub(in crate::scene) fn open(&mut self, path: PathBuf) -> Result {
        if is_scene(&path) {
            self.document.joining.clear();
            self.step_document(DocumentStep::Leave(Leaving::Open(path)))?;
        } else if self.is_running(&Task::OpenScene) {
            self.document.joining.push(path);
        } else {
            actions::open(&mut self.split().1, path);
        }
        Ok(())
    }

    pub(in crate::scene) fn step_document(&mut self, step: DocumentStep) -> Result {
        match step {
            DocumentStep::Save(path) => self.save(path),
            DocumentStep::Leave(leaving) => {
                self.document.leaving = Some(leaving);
                self.leave_if_free()?;
            }
            DocumentStep::Discard => self.leave()?,
            DocumentStep::Stay => {
                self.jobs.cancel_task(&Task::OpenScene);
                self.document.leaving = None;
                self.document.opening = None;
            }
            DocumentStep::Locate(path) => self.locate(path),
            DocumentStep::Skip => {
                self.jobs.cancel_task(&Task::OpenScene);
                if let Some(mut opening) = self.document.opening.take() {
                    opening.skip();
                    self.go_on_opening(opening)?;
                }
            }
            DocumentStep::SetRecent(paths) => self.files.recent = paths,
        }
        Ok(())
    }

    /// A job that leaving now would cut short.
    pub fn awaited(&self) -> Option<Activity<'_>> {
        let is_quitting = *self.document.leaving.as_ref()? == Leaving::Quit;
        let writes =
            |task: &Task| *task == Task::Save || is_quitting && matches!(task, Task::Export(_));
        self.activities()
            .find(|activity| writes(activity.task) || activity.task.makes_work())
    }

    pub(in crate::scene) fn leave_if_free(&mut self) -> Result {
        if self.has_unsaved_work() || self.awaited().is_some() {
            Ok(())
        } else {
            self.leave()
        }
    }

    fn leave(&mut self) -> Result {
        let Some(leaving) = self.document.leaving.take() else {
            return Ok(());
        };
        match (leaving, self.document.opening.take()) {
            (Leaving::Quit, _) => self.document.is_closed = true,
            (Leaving::New, _) => self.replace_scene(Snapshot::default(), None)?,
            (Leaving::Open(path), Some(read)) if read.path == path && read.missing.is_empty() => {
                self.finish_opening(read)?
            }
            (Leaving::Open(path), _) => {
                self.document.given_up = self.history.revision();
                self.jobs
                    .cancel(|task| matches!(task, Task::OpenScene | Task::OpenSample));
                let title = format!("Opening {}", file_name(&path));
                let start = move |progress: &Progress| Opening::start(path, progress);
                self.request(Task::OpenScene, title, start, Self::go_on_opening);
            }
        }
        Ok(())
    }

    fn locate(&mut self, path: PathBuf) {
        let Some(opening) = self.document.opening.clone() else {
            return;
        };
        let title = format!("Opening {}", file_name(&path));
        self.request(
            Task::OpenScene,
            title,
            move |progress| opening.locate(&path, progress),
            Self::go_on_opening,
        );
    }

    fn go_on_opening(&mut self, opening: Opening) -> Result {
        let has_new_work =
            self.has_unsaved_work() && self.history.revision() != self.document.given_up;
        if opening.missing.is_empty() {
            if !has_new_work {
                return self.finish_opening(opening);
            }
            // More was done while the scene was being read.
            self.document.leaving = Some(Leaving::Open(opening.path.clone()));
        }
        self.document.opening = Some(opening);
        Ok(())
    }

    fn finish_opening(&mut self, mut opening: Opening) -> Result {
        let (snapshot, state) = opening.finish();
        let files = snapshot
            .layers
            .iter()
            .flat_map(|kept| kept.layer.source.paths());
        self.files.inputs.extend(files.cloned());
        self.files.remember(&opening.path);
        self.settings = Settings {
            devices: self.settings.devices,
            read: self.settings.read.clone(),
            ..state.settings.to_model()
        };
        // Part of a scene must never take the place of the whole.
        self.replace_scene(
            snapshot,
            opening.skipped.is_empty().then(|| opening.path.clone()),
        )?;
        self.controllers.tools.setups = state
            .tools
            .iter()
            .map(|(id, setup)| (id.to_model(), setup.to_model()))
            .collect();
        if !opening.skipped.is_empty() {
            let name = file_name(&opening.path);
            let text = format!(
                "{name} still holds that work and stays as it is, so Save will ask for a new name."
            );
            self.notices.post(Notice::note(
                format!("Opened without {}", opening.skipped.join(", ")),
                text,
            ));
            self.files.inputs.push(opening.path);
        }
        if opening.has_new_places {
            self.document.saved = None;
        }
        for path in std::mem::take(&mut self.document.joining) {
            self.open(path)?;
        }
        self.view.jump_to(&mut self.scene, state.camera.to_model());
        let Some(selected) = state.selection else {
            return Ok(());
        };
        let cx = &mut self.split().1;
        let layer = selected.layer.to_model();
        actions::select(cx, layer, selected.row)?;
        if let Some(row) = selected.second {
            actions::select_second(cx, layer, row)?;
        }
        Ok(())
    }

    fn replace_scene(&mut self, snapshot: Snapshot, path: Option<PathBuf>) -> Result {
        self.jobs.cancel_task(&Task::Save);
        self.controllers.previews = Default::default();
        self.controllers.tools = Default::default();
        let outcome = self.start_afresh(snapshot);
        self.document.path = path;
        self.document.saved = Some(self.history.revision());
        self.document.opening = None;
        outcome
    }

    fn save(&mut self, mut path: PathBuf) {
        let is_renamed = !is_scene(&path) && path.add_extension(SCENE_EXTENSION);
        let name = file_name(&path);
        let revision = self.history.revision();
        let sources = self.files.inputs.clone();
        let saving = Saving {
            snapshot: Snapshot::of(self),
            state: self.state(),
        };
        let title = format!("Saving {name}");
        let write = move |progress: &Progress| {
            // The dialog asked before replacing the name that was typed, and not this one.
            if is_renamed && path.exists() {
                return Err(format!(
                    "{name} exists already. To replace it, choose it by its full name."
                )
                .into());
            }
            Output::check_place(&path, sources.iter().map(PathBuf::as_path))?;
            super::write(&path, &saving, progress)?;
            Ok(path)
        };
        self.request(Task::Save, title, write, move |this, path: PathBuf| {
            this.files.remember(&path);
            this.document.path = Some(path);
            this.document.saved = Some(revision);
            Ok(())
        });
    }
}

pub fn is_scene(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case(SCENE_EXTENSION))
}
