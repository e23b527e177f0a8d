//! Lets another thread of the window's process read and change the scene, as Python's handle does.
//!
//! A request is tried once a frame until it has its answer, so the window never waits for one.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, OnceLock};
use std::task::Poll;
use std::time::{Duration, Instant};

use eframe::egui::Context;

use super::picture::Shot;
use crate::data::{Attribute, Dataset, Progress};
use crate::scene::{
    Action, ActionError, DocumentStep, JobError, Layer, LayerId, Leaving, Task, Workspace,
};

/// How often a request is tried in a window that has no other reason to draw.
const RETRY_INTERVAL: Duration = Duration::from_millis(20);
/// A picture waits this long for a layout to come to rest, and then shows it as it is.
const PICTURE_PATIENCE: Duration = Duration::from_secs(10);

/// Returns whether it has been answered.
type Request = Box<dyn FnMut(&mut Workspace, &Shot) -> bool + Send>;
type Result<T> = std::result::Result<T, RemoteError>;

#[derive(Debug, thiserror::Error)]
pub enum RemoteError {
    #[error("the window has closed")]
    Closed,
    #[error(transparent)]
    Action(#[from] ActionError),
    #[error("{0}")]
    Job(JobError),
}

/// A layer's number and name. A scene that is opened later may give the number to another.
pub type LayerKey = (u64, String);

/// The asking end. Each method waits for the window's answer.
pub struct Remote {
    sender: Sender<Request>,
    context: Arc<OnceLock<Context>>,
}

/// The window's end. Dropping it answers everything with [`RemoteError::Closed`].
pub struct Requests {
    receiver: Receiver<Request>,
    context: Arc<OnceLock<Context>>,
    waiting: Option<Request>,
}

impl Requests {
    /// Answers what can be answered now, in order. `shot` is a picture of the view at its own size.
    pub(super) fn serve(&mut self, context: &Context, workspace: &mut Workspace, shot: &Shot) {
        self.context.get_or_init(|| context.clone());
        while let Some(mut request) = self
            .waiting
            .take()
            .or_else(|| self.receiver.try_recv().ok())
        {
            if !request(workspace, shot) {
                self.waiting = Some(request);
                return context.request_repaint_after(RETRY_INTERVAL);
            }
            context.request_repaint();
        }
    }
}

impl Remote {
    pub fn new() -> (Self, Requests) {
        let (sender, receiver) = channel();
        let context = Arc::<OnceLock<_>>::default();
        let requests = Requests {
            receiver,
            context: Arc::clone(&context),
            waiting: None,
        };
        (Self { sender, context }, requests)
    }

    pub fn layers(&self) -> Result<Vec<LayerKey>> {
        self.ask(|workspace, _| Poll::Ready(Ok(keys(workspace))))
    }

    /// Makes a layer, and waits until it is in the scene.
    pub fn open(&self, name: String, dataset: Dataset) -> Result<LayerKey> {
        let mut action = Some(Action::OpenDataset(name.clone(), dataset));
        let (mut earlier, mut last_notice) = (Vec::new(), None);
        self.ask(move |workspace, _| {
            if let Some(action) = action.take() {
                earlier = keys(workspace);
                last_notice = workspace.notices.numbered().map(|it| it.0).max();
                workspace.try_apply(action)?;
            }
            let is_new = |key: &LayerKey| key.1 == name && !earlier.contains(key);
            if let Some(key) = keys(workspace).into_iter().find(is_new) {
                return Poll::Ready(Ok(key));
            }
            if is_running(workspace, |task| matches!(task, Task::Open(_))) {
                return Poll::Pending;
            }
            let mut notices = workspace.notices.numbered();
            let failure = notices.rfind(|it| it.1.is_error && Some(it.0) > last_notice);
            let cause = failure.map_or("Opening was cancelled.", |(_, notice)| &notice.text);
            Poll::Ready(Err(RemoteError::Job(cause.into())))
        })
    }

    /// With all that was edited or computed, as the window would export it.
    pub fn dataset(&self, key: LayerKey) -> Result<Dataset> {
        let layer = self.ask(move |workspace, _| Poll::Ready(layer(workspace, &key).cloned()))?;
        Ok(layer.exported())
    }

    pub fn selection(&self, key: LayerKey) -> Result<Vec<u32>> {
        let (scene, id) = self.ask(move |workspace, _| {
            let id = layer(workspace, &key)?.id();
            if workspace.is_running(&Task::Region) {
                return Poll::Pending;
            }
            Poll::Ready(Ok((workspace.scene.clone(), id)))
        })?;
        Ok(scene.selected_rows(id))
    }

    pub fn select(&self, key: LayerKey, rows: Vec<u32>) -> Result<()> {
        self.apply(key, |id| Action::SelectRows(id, rows))
    }

    pub fn set_attributes(&self, key: LayerKey, attributes: Vec<Attribute>) -> Result<()> {
        self.apply(key, |id| Action::SetAttributes(id, attributes))
    }

    /// The view as a PNG, at its own size unless one is given. The calling thread draws it.
    pub fn picture(&self, size: Option<[u32; 2]>) -> Result<Vec<u8>> {
        let start = Instant::now();
        let (mut shot, still) = self.ask(move |workspace, shot| {
            let changes_picture = |task: &Task| {
                use Task::{Check, DistanceColours, Filter, Layout, Neighbours, Region};
                matches!(
                    task,
                    Layout(_) | Filter(_) | Region | Neighbours | Check(_) | DistanceColours
                )
            };
            let is_unplaced = |layer: &Layer| {
                layer.positions().is_none() && workspace.is_running(&Task::Layout(layer.id()))
            };
            let is_moving = is_running(workspace, changes_picture) || workspace.is_flying();
            if workspace.scene.visible_layers().any(is_unplaced)
                || is_moving && start.elapsed() < PICTURE_PATIENCE
            {
                return Poll::Pending;
            }
            Poll::Ready(Ok((shot.clone(), workspace.still())))
        })?;
        shot.size = size.unwrap_or(shot.size);
        shot.png(still, &Progress::default())
            .map_err(RemoteError::Job)
    }

    /// Closes the window without asking about unsaved work, once any file is written.
    pub fn close(&self) -> Result<()> {
        self.ask(|workspace, _| {
            if is_running(workspace, |task| {
                matches!(task, Task::Save | Task::Export(_))
            }) {
                return Poll::Pending;
            }
            for step in [DocumentStep::Leave(Leaving::Quit), DocumentStep::Discard] {
                workspace.try_apply(Action::Document(step))?;
            }
            Poll::Ready(Ok(()))
        })
    }

    fn apply(
        &self,
        key: LayerKey,
        action: impl FnOnce(LayerId) -> Action + Send + 'static,
    ) -> Result<()> {
        let mut action = Some(action);
        self.ask(move |workspace, _| {
            let id = layer(workspace, &key)?.id();
            if let Some(action) = action.take() {
                workspace.try_apply(action(id))?;
            }
            Poll::Ready(Ok(()))
        })
    }

    fn ask<T: Send + 'static>(
        &self,
        mut attempt: impl FnMut(&mut Workspace, &Shot) -> Poll<Result<T>> + Send + 'static,
    ) -> Result<T> {
        let (sender, answer) = channel();
        let request: Request = Box::new(move |workspace, shot| {
            let outcome = attempt(workspace, shot);
            outcome.map(|outcome| _ = sender.send(outcome)).is_ready()
        });
        self.sender.send(request).or(Err(RemoteError::Closed))?;
        // Without a context the window has not yet looked for requests, and soon will.
        if let Some(context) = self.context.get() {
            context.request_repaint();
        }
        answer.recv().unwrap_or(Err(RemoteError::Closed))
    }
}

fn key_of(layer: &Layer) -> LayerKey {
    (layer.id().number(), layer.name.clone())
}

fn keys(workspace: &Workspace) -> Vec<LayerKey> {
    workspace.scene.layers.iter().map(key_of).collect()
}

fn layer<'a>(workspace: &'a Workspace, key: &LayerKey) -> Result<&'a Layer> {
    let mut layers = workspace.scene.layers.iter();
    let found = layers.find(|layer| key_of(layer) == *key);
    Ok(found.ok_or(ActionError::LayerGone)?)
}

fn is_running(workspace: &Workspace, is_meant: impl Fn(&Task) -> bool) -> bool {
    workspace.activities().any(|it| is_meant(it.task))
}
