//! Walks from the selection, and their playback. While they show, they follow the selection and the settings.

use std::sync::Arc;

use nalgebra::Vector3;

use super::{Camera, LayerId, Playback, Selection, Study, Task, ViewChange, Workspace};
use crate::compute::Error;
use crate::compute::walk::Plan;
use crate::data::{Progress, Walks};

/// The camera closes all but a third of its distance to a walk in this time, which smooths the turns.
const RIDE_SECONDS: f64 = 0.35;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct WalkSettings {
    pub p: f64,
    pub q: f64,
    pub length: usize,
    pub count: u64,
    pub seed: u64,
}

impl Default for WalkSettings {
    /// Few enough walks to tell apart.
    fn default() -> Self {
        Self { p: 1.0, q: 1.0, length: 80, count: 10, seed: 0 }
    }
}

impl WalkSettings {
    pub(super) fn plan(self, starts: Vec<u32>) -> Plan {
        let Self { p, q, length, count, seed } = self;
        Plan { p, q, length, seed, starts, walks_per_start: count, with_edges: false }
    }
}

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

impl Workspace {
    /// Whether walks are showing or on their way.
    pub fn is_walking(&self) -> bool {
        self.scene.playback.is_some() || self.is_running(&Task::Walks)
    }

    pub(super) fn start_walks(&mut self) {
        let Some((_, layer)) = self.selected() else { return };
        let id = layer.id();
        if layer.graph.is_some() {
            self.stop_walks();
            self.request_walks();
        } else if !self.is_running(&Task::Graph(id)) {
            self.build_graph(id, |this, id| {
                if this.active == Some(id) {
                    this.request_walks();
                }
            });
        }
    }

    pub(super) fn stop_walks(&mut self) {
        self.jobs.cancel(|task| *task == Task::Walks);
        self.scene.playback = None;
    }

    /// New walks would carry the step inspector off to another node, so under it p and q leave the walks as they are.
    pub(super) fn set_walk_settings(&mut self, settings: WalkSettings) {
        let before = std::mem::replace(&mut self.settings.walks, settings);
        let is_bias_alone = WalkSettings { p: before.p, q: before.q, ..settings } == before;
        if is_bias_alone && self.studies.chosen == Study::Step && self.scene.playback.is_some() {
            self.studies.held = Some(self.studies.held.unwrap_or(before)).filter(|&held| held != settings);
        } else {
            self.refresh_walks();
        }
    }

    pub(super) fn refresh_walks(&mut self) {
        if self.is_walking() {
            self.request_walks();
        }
    }

    /// The walks that the settings ask of the selection, or those that are held.
    pub(super) fn walk_plan(&self) -> Option<Plan> {
        Some(self.studies.held.unwrap_or(self.settings.walks).plan(vec![self.scene.selection.as_ref()?.row]))
    }

    fn request_walks(&mut self) {
        self.studies.held = None;
        let Some((&Selection { layer: id, row, .. }, layer)) = self.selected() else { return };
        let Some(walker) = self.details(layer).edges().map(|edges| Arc::clone(&edges.walker)) else { return };
        let Some(plan) = self.walk_plan() else { return };
        let (count, length, devices) = (plan.count(), plan.length, self.settings.devices);
        let dataset = layer.dataset.clone();
        let walk = move |progress: &Progress| {
            let title = format!("Walks, {count} × {length} steps");
            devices.measure(title, progress, |run| walker.walks(&plan, 0..count, run)).map_err(|error| match error {
                Error::Weight { ends, .. } => {
                    let [source, target] = ends.map(|node| dataset.name_of(node as usize));
                    format!("Between {source} and {target}, {error}.").into()
                }
                other => other.into(),
            })
        };
        self.request(Task::Walks, "Walking", walk, move |this, (walks, measurement)| {
            this.record(Task::Walks, measurement);
            if this.selection_at(id, row).is_some() {
                this.show_walks(id, Arc::new(walks));
            }
        });
    }

    fn show_walks(&mut self, id: LayerId, walks: Arc<Walks>) {
        match &mut self.scene.playback {
            // Only the settings changed: stay at this step, where their effect can be seen.
            Some(playback) if playback.walks.nodes.first() == walks.nodes.first() => {
                playback.step = playback.step.min(walks.length as f64);
                playback.walks = walks;
                return playback.follow(playback.followed);
            }
            Some(playback) => {
                *playback = Playback { speed: playback.speed, rides: playback.rides, ..Playback::new(id, walks) }
            }
            None => {
                self.scene.playback = Some(Playback::new(id, walks));
                // On a dense scan, whole walks fit in a few pixels.
                if self.scene.layer(id).is_some_and(|layer| !layer.is_graph()) {
                    self.fit_selection();
                }
            }
        }
        self.pause_at_fork();
    }

    pub(super) fn transport(&mut self, transport: Transport) {
        let Some(playback) = &mut self.scene.playback else {
            if matches!(transport, Transport::Toggle) {
                self.start_walks();
            }
            return;
        };
        let end = playback.walks.length as f64;
        let (step, playing) = match transport {
            Transport::Toggle if playback.step >= end => (0.0, true),
            Transport::Toggle => (playback.step, !playback.playing),
            Transport::Seek(step) => (step, false),
            Transport::Forward => (playback.step.floor() + 1.0, false),
            Transport::Back => (playback.step.ceil() - 1.0, false),
            Transport::SetSpeed(speed) => return playback.speed = speed,
        };
        playback.step = step.clamp(0.0, end);
        playback.playing = playing;
    }

    /// Part of [`Self::update`], for a [still](Self::still) that is being filmed.
    pub fn advance_playback(&mut self, seconds: f64) {
        if let Some(playback) = self.scene.playback.as_mut().filter(|playback| playback.playing) {
            let end = playback.walks.length as f64;
            playback.step = (playback.step + seconds * playback.speed).min(end);
            playback.playing = playback.step < end;
        }
        self.ride(seconds);
    }

    /// Trails the followed walk while it plays. While it is paused, flies to it once and then leaves the camera free.
    fn ride(&mut self, seconds: f64) {
        let ridden_to = self.studies.ridden_to.take();
        let Some(playback) = self.scene.playback.as_ref().filter(|playback| playback.rides) else { return };
        let Some(head) = self.scene.layer(playback.layer).and_then(|layer| playback.head(layer)) else { return };
        if playback.playing {
            let camera = self.scene.camera;
            let target = Vector3::from(head).lerp(&camera.target.into(), (-seconds / RIDE_SECONDS).exp()).into();
            return self.change_view(ViewChange::Set(Camera { target, ..camera }));
        }
        self.studies.ridden_to = Some(head);
        if ridden_to != Some(head) {
            self.change_view(ViewChange::Pivot(head));
        }
    }
}
