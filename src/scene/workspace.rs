//! A scene together with the settings, jobs and messages around it: all of the explorer but its window.
//!
//! A job works on shared, unchanging inputs and hands back a change, which [`Workspace::update`] makes between
//! frames. A job that fails or is cancelled hands back nothing, so the scene stays as it was.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::time::Duration;

use super::jobs::{Fault, Jobs};
use super::study::Studies;
use super::tools::{ToolTask, Tools};
use super::undo::Cause;
use super::view::View;
use super::{
    Details, Devices, Document, Edits, History, Layer, LayerId, Measurement, Notice, Notices, PendingTable, Scene,
    Searcher, Settings,
};
use crate::compute::{self, Device};
use crate::data::Progress;
use crate::io::ReadOptions;

/// A kind of job. Of each kind, one runs at a time and the newest request wins.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Task {
    WarmUp,
    Open(PathBuf),
    OpenSample,
    OpenScene,
    Save,
    Export(PathBuf),
    Layout(LayerId),
    Structure(LayerId),
    Features(LayerId),
    Find,
    Neighbours,
    Pair,
    Shade,
    Graph(LayerId),
    Assign,
    Thin(LayerId),
    Walks,
    Study,
    Train(LayerId),
    Tool(ToolTask),
    Region,
}

impl Task {
    /// Whether it goes on when the scene is replaced or an edit is undone, since it brings nothing into the scene.
    pub(super) fn outlasts_scene(&self) -> bool {
        matches!(self, Self::WarmUp | Self::Export(_) | Self::Save)
    }

    /// Whether its result is work that a scene would save.
    pub(super) fn makes_work(&self) -> bool {
        matches!(
            self,
            Self::Features(_)
                | Self::Graph(_)
                | Self::Assign
                | Self::Thin(_)
                | Self::Train(_)
                | Self::Tool(ToolTask::Run(..) | ToolTask::Clean(_))
        )
    }
}

/// A job under way, as the status line shows it.
pub struct Activity<'a> {
    pub task: &'a Task,
    pub title: &'a str,
    pub progress: &'a Progress,
    pub age: Duration,
}

type Change = (Option<Cause>, Box<dyn FnOnce(&mut Workspace) + Send>);

/// Read it freely; change it only through [`Workspace::apply`] and [`Workspace::update`].
pub struct Workspace {
    pub scene: Scene,
    pub settings: Settings,
    pub studies: Studies,
    pub tools: Tools,
    pub edits: Edits,
    pub document: Document,
    pub notices: Notices,
    pub measurements: History<Measurement>,
    /// The card's name, or why CUDA cannot run; `None` until that is known.
    pub cuda: Option<Result<&'static str, &'static str>>,
    /// Points just beyond the selection's neighbours, which set those in context.
    pub surroundings: Vec<u32>,
    /// Tables that wait for the user's choices. The first is in the preview.
    pub pending_tables: VecDeque<PendingTable>,
    pub(super) active: Option<LayerId>,
    pub(super) details: HashMap<LayerId, Details>,
    /// Every file that has been opened, which no export may replace.
    pub(super) sources: Vec<PathBuf>,
    pub(super) view: View,
    pub(super) jobs: Jobs<Task, Change>,
    last_measured: Option<Task>,
}

impl Workspace {
    /// Starts CUDA in the background. `wake` is called from other threads when there is something to `update`.
    pub fn new(read: ReadOptions, device: Device, wake: impl Fn() + Send + Sync + 'static) -> Self {
        let mut workspace = Self::empty(Settings { devices: Devices::One(device), read, ..Settings::default() }, wake);
        let title = "Starting CUDA";
        workspace.request(Task::WarmUp, title, |_| Ok(compute::cuda_status()), |this, status| this.cuda = Some(status));
        let warm_up = |_: &Progress| {
            compute::warm_up();
            Ok(())
        };
        workspace.request(Task::WarmUp, title, warm_up, |_, ()| {});
        workspace
    }

    fn empty(settings: Settings, wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self {
            scene: Scene::default(),
            settings,
            studies: Studies::default(),
            tools: Tools::default(),
            edits: Edits::default(),
            document: Document::default(),
            notices: Notices::default(),
            measurements: History::default(),
            cuda: None,
            surroundings: Vec::new(),
            pending_tables: VecDeque::new(),
            active: None,
            details: HashMap::new(),
            sources: Vec::new(),
            view: View::default(),
            jobs: Jobs::new(wake),
            last_measured: None,
        }
    }

    /// A copy of all that is drawn, with no jobs, for making pictures on another thread.
    pub fn still(&self) -> Self {
        let (scene, details, tools) = (self.scene.clone(), self.details.clone(), self.tools.clone());
        Self { scene, details, tools, active: self.active, ..Self::empty(self.settings.clone(), || {}) }
    }

    /// Takes in finished jobs, and moves flights and walks on by `seconds`.
    pub fn update(&mut self, seconds: f64) {
        // One by one, so that a job counts as running, and can be cancelled, until its change is made. Counted first,
        // since a job may start its successor, as a layout does.
        for _ in 0..self.jobs.running().len() {
            let Some(job) = self.jobs.take_finished() else { break };
            match job.result {
                Ok((cause, change)) => {
                    self.notices.resolve(&job.title);
                    self.edit(cause, change);
                    if !job.notes.is_empty() {
                        self.notices.post(Notice::note(job.title, job.notes.join("\n")));
                    }
                }
                Err(cause) => {
                    // A window that closed now would take the message with it.
                    self.document.leaving = None;
                    self.notices.post(Notice::fault(&job.title, cause));
                }
            }
        }
        self.advance_flight(seconds);
        self.advance_playback(seconds);
        // Only now are the jobs' edits on record as unsaved.
        self.leave_if_free();
        // Work that waited behind a failed job starts here, and is an edit like any other.
        self.edits.cause = Some(Cause::default());
        self.refresh();
    }

    /// Brings all that follows the scene in step with it.
    pub(super) fn refresh(&mut self) {
        self.refresh_study();
        self.refresh_tools();
        self.refresh_region();
    }

    /// Whether the next `update` will change the picture even if no job ends.
    pub fn is_animating(&self) -> bool {
        self.view.is_flying() || self.scene.playback.as_ref().is_some_and(|playback| playback.playing)
    }

    /// The jobs under way, oldest first.
    pub fn activities(&self) -> impl Iterator<Item = Activity<'_>> {
        let jobs = self.jobs.running().iter();
        jobs.map(|job| Activity { task: &job.key, title: &job.title, progress: &job.progress, age: job.age() })
    }

    pub fn is_running(&self, task: &Task) -> bool {
        self.activities().any(|activity| activity.task == task)
    }

    /// The layer that the panels show and act on. A selection is always in it.
    pub fn active_layer(&self) -> Option<&Layer> {
        self.scene.layer(self.active?)
    }

    /// # Panics
    /// If the layer is not in this workspace.
    pub fn details(&self, layer: &Layer) -> &Details {
        &self.details[&layer.id()]
    }

    /// A copy for a job to take, if the layer has points to search.
    pub(super) fn searcher(&self, layer: LayerId) -> Option<Searcher> {
        self.details.get(&layer)?.searcher.clone()
    }

    /// Runs `work` in the background, and later `finish` here with what it gave.
    pub(super) fn request<T: Send + 'static>(
        &mut self,
        task: Task,
        title: impl Into<String>,
        work: impl FnOnce(&Progress) -> Result<T, Fault> + Send + 'static,
        finish: impl FnOnce(&mut Self, T) + Send + 'static,
    ) {
        let cause = self.edits.cause.clone();
        self.jobs.request(task, title, move |progress| -> Result<Change, Fault> {
            let value = work(progress)?;
            Ok((cause, Box::new(move |workspace: &mut Self| finish(workspace, value))))
        });
    }

    pub(super) fn record(&mut self, task: Task, measurement: Measurement) {
        self.last_measured = Some(task);
        self.measurements.push(measurement);
    }

    /// Also repeats the latest work, so that the timings answer at once.
    pub(super) fn set_devices(&mut self, devices: Devices) {
        self.settings.devices = devices;
        match self.last_measured {
            Some(Task::Graph(layer)) if self.has_built_graph(layer) => self.build_graph(layer, |_, _| {}),
            Some(Task::Assign) if self.scene.assignment.is_some() => self.refresh_assignment(),
            Some(Task::Walks) if self.is_walking() => self.refresh_walks(),
            Some(Task::Tool(ref task)) => self.repeat_tool(task.clone()),
            Some(Task::Study | Task::Train(_)) => {}
            _ => self.request_neighbours(),
        }
    }
}
