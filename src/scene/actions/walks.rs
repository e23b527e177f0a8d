//! Walks from the selection, and their playback. While they show, they follow the selection and the
//! settings.

use std::sync::Arc;

use nalgebra::Vector3;

use super::graph::{self, Edges};
use crate::compute::Error;
use crate::compute::walk::Plan;
use crate::data::{Graph, Progress, Walks};
use crate::scene::context::{Context, JobQueue};
use crate::scene::error::{ActionError, Result};
use crate::scene::jobs::{Identity, Task, Tracked};
use crate::scene::model::{Camera, LayerId, Playback, Scene, Settings, View, WalkSettings};

/// The camera closes all but a third of its distance to a walk in this time, which smooths the
/// turns.
const RIDE_SECONDS: f64 = 0.35;

#[derive(Clone, Copy, Debug)]
pub enum Transport {
    /// Plays or pauses. At the end it plays from the start, and without walks it starts some.
    Toggle,
    /// Pauses at a step.
    Seek(f64),
    /// Pauses at the next whole step.
    Forward,
    /// Pauses at the previous whole step.
    Back,
    /// Steps a second.
    SetSpeed(f64),
}

#[derive(Default)]
pub struct WalkPlayer {
    /// The settings that made the walks, while those are held still so that one step can be seen
    /// under other p and q.
    pub held: Option<WalkSettings>,
    /// Whether one step is being inspected. New walks then pause, and p and q leave the walks as
    /// they are.
    pub(super) inspects_step: bool,
    /// The layer whose graph is being built for the walks.
    awaited_graph: Option<LayerId>,
    /// Where the camera was last sent after a paused walk.
    ridden_to: Option<[f64; 3]>,
    inputs: Tracked<Option<Inputs>>,
}

/// All that the walks depend on.
#[derive(PartialEq)]
struct Inputs {
    selections_made: u64,
    graph: Identity<Graph>,
    settings: WalkSettings,
}

/// Whether walks are showing or on their way.
pub(crate) fn is_walking(scene: &Scene, jobs: &JobQueue) -> bool {
    scene.playback.is_some() || jobs.is_running(&Task::Walks)
}

pub fn stop(cx: &mut Context) {
    cx.jobs.cancel_task(&Task::Walks);
    cx.scene.playback = None;
}

impl WalkPlayer {
    /// Builds a graph first if the selection's layer has no edges.
    pub(super) fn start(&mut self, cx: &mut Context) -> Result {
        let (_, layer) = cx.scene.selected().ok_or(ActionError::NoSelection)?;
        let id = layer.id();
        if layer.graph.is_some() {
            stop(cx);
            return self.request(cx);
        }
        if !cx.jobs.is_running(&Task::Graph(id)) {
            graph::build(cx, id, Edges::AsTheyAre)?;
        }
        self.awaited_graph = Some(id);
        Ok(())
    }

    pub(super) fn set_settings(&mut self, cx: &mut Context, settings: WalkSettings) {
        let before = std::mem::replace(&mut cx.settings.walks, settings);
        let is_bias_alone = WalkSettings {
            p: before.p,
            q: before.q,
            ..settings
        } == before;
        // New walks would carry the step inspector off to another node.
        let holds = is_bias_alone && self.inspects_step && cx.scene.playback.is_some();
        self.held = Some(self.held.unwrap_or(before)).filter(|&held| holds && held != settings);
    }

    pub(super) fn repeat(&mut self) {
        self.inputs.forget();
    }

    pub(super) fn sync(&mut self, cx: &mut Context) -> Result {
        if let Some(id) = self.awaited_graph {
            let has_graph = cx
                .scene
                .selected()
                .is_some_and(|(_, layer)| layer.id() == id && layer.graph.is_some());
            if has_graph || !cx.jobs.is_running(&Task::Graph(id)) {
                self.awaited_graph = None;
            }
            if has_graph {
                return self.request(cx);
            }
        }
        let is_stale = self.inputs.update(self.present_inputs(cx));
        if is_stale && is_walking(cx.scene, cx.jobs) {
            self.request(cx)
        } else {
            Ok(())
        }
    }

    fn present_inputs(&self, cx: &Context) -> Option<Inputs> {
        let (_, layer) = cx.scene.selected()?;
        Some(Inputs {
            selections_made: cx.scene.selections_made,
            graph: Identity::of(layer.graph.as_ref()?),
            settings: self.settings(cx.settings),
        })
    }

    /// Those that made the walks that show.
    pub(crate) fn settings(&self, settings: &Settings) -> WalkSettings {
        self.held.unwrap_or(settings.walks)
    }

    pub(super) fn plan(&self, cx: &Context) -> Result<Plan> {
        let selection = cx
            .scene
            .selection
            .as_ref()
            .ok_or(ActionError::NoSelection)?;
        Ok(self.settings(cx.settings).plan(vec![selection.row]))
    }

    fn request(&mut self, cx: &mut Context) -> Result {
        self.held = None;
        self.inputs.update(self.present_inputs(cx));
        let (selection, layer) = cx.scene.selected().ok_or(ActionError::NoSelection)?;
        let (id, row) = (layer.id(), selection.row);
        let walker = Arc::clone(layer.graphs.walker().ok_or(ActionError::NoGraph)?);
        let plan = self.plan(cx)?;
        let devices = cx.settings.devices;
        let dataset = layer.dataset.clone();
        let walk = move |progress: &Progress| {
            let title = format!("Walks, {} × {} steps", plan.count(), plan.length);
            let walks = devices.measure(title, progress, |run| {
                walker.walks(&plan, 0..plan.count(), run)
            });
            walks.map_err(|error| match error {
                Error::Weight { ends, .. } => {
                    let [source, target] = ends.map(|node| dataset.name_of(node as usize));
                    format!("Between {source} and {target}, {error}.").into()
                }
                other => other.into(),
            })
        };
        cx.request_for(
            Task::Walks,
            "Walking",
            walk,
            move |this: &mut Self, cx, (walks, measurement)| {
                cx.measurements.record(Task::Walks, measurement);
                if cx.scene.selection_at(id, row).is_some() {
                    this.show(cx, id, Arc::new(walks));
                }
                Ok(())
            },
        );
        Ok(())
    }

    fn show(&self, cx: &mut Context, id: LayerId, walks: Arc<Walks>) {
        match &mut cx.scene.playback {
            // Only the settings changed: stay at this step, where their effect can be seen.
            Some(playback) if playback.walks.nodes.first() == walks.nodes.first() => {
                playback.step = playback.step.min(walks.length as f64);
                playback.walks = walks;
                return playback.follow(playback.followed);
            }
            Some(playback) => {
                *playback = Playback {
                    speed: playback.speed,
                    rides: playback.rides,
                    ..Playback::new(id, walks)
                }
            }
            None => {
                cx.scene.playback = Some(Playback::new(id, walks));
                // On a dense scan, whole walks fit in a few pixels.
                if cx.scene.layer(id).is_some_and(|layer| !layer.is_graph()) {
                    cx.view.fly_to_selection(cx.scene);
                }
            }
        }
        if self.inspects_step {
            pause_at_biased_step(cx.scene);
        }
    }

    pub(super) fn transport(&mut self, cx: &mut Context, transport: Transport) -> Result {
        match (&mut cx.scene.playback, transport) {
            (Some(playback), _) => control(playback, transport),
            (None, Transport::Toggle) => self.start(cx)?,
            (None, _) => return Err(ActionError::NoWalks),
        }
        Ok(())
    }

    pub(crate) fn advance(&mut self, scene: &mut Scene, view: &mut View, seconds: f64) {
        if let Some(playback) = scene.playback.as_mut().filter(|playback| playback.playing) {
            let end = playback.walks.length as f64;
            playback.step = (playback.step + seconds * playback.speed).min(end);
            playback.playing = playback.step < end;
        }
        self.ride(scene, view, seconds);
    }

    /// Trails the followed walk while it plays. While it is paused, flies to it once and then
    /// leaves the camera free.
    fn ride(&mut self, scene: &mut Scene, view: &mut View, seconds: f64) {
        let ridden_to = self.ridden_to.take();
        let Some(playback) = scene.playback.as_ref().filter(|playback| playback.rides) else {
            return;
        };
        let Some(head) = scene
            .layer(playback.layer)
            .and_then(|layer| playback.head(layer))
        else {
            return;
        };
        if playback.playing {
            let camera = scene.camera;
            let target = Vector3::from(head)
                .lerp(&camera.target.into(), (-seconds / RIDE_SECONDS).exp())
                .into();
            return view.jump_to(scene, Camera { target, ..camera });
        }
        self.ridden_to = Some(head);
        if ridden_to != Some(head) {
            view.fly_to_pivot(scene, head);
        }
    }
}

/// At a whole step, and not the first, which p and q have no part in.
pub(super) fn pause_at_biased_step(scene: &mut Scene) {
    if let Some(playback) = &mut scene.playback {
        control(playback, Transport::Seek(playback.step.floor().max(1.0)));
    }
}

pub(super) fn control(playback: &mut Playback, transport: Transport) {
    let end = playback.walks.length as f64;
    let (step, playing) = match transport {
        Transport::Toggle if playback.step >= end => (0.0, true),
        Transport::Toggle => (playback.step, !playback.playing),
        Transport::Seek(step) => (step, false),
        Transport::Forward => (playback.step.floor() + 1.0, false),
        Transport::Back => (playback.step.ceil() - 1.0, false),
        Transport::SetSpeed(speed) => {
            playback.speed = speed;
            (playback.step, playback.playing)
        }
    };
    playback.step = step.clamp(0.0, end);
    playback.playing = playing;
}
