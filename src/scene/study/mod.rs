//! Ways to see what p and q do: in one step, in a million walks, and beside another setting.
//!
//! After every change the workspace works out what the chosen study should be showing, and starts a job if that is
//! not what it last asked for. So a study follows the sliders, the selection, the graph and playback alike.

mod compare;
mod heat;

use std::sync::Arc;

pub use compare::Contrast;
pub(super) use heat::HEAT_ROLES;
pub use heat::{HeatSettings, VISITS};

use super::{Appearance, ColourBy, Devices, LayerId, Task, Transport, WalkSettings, Workspace};
use crate::analysis::Fork;
use crate::compute::embed;
use crate::compute::walk::Walker;
use crate::data::Progress;

const MUTED: ColourBy = ColourBy::Uniform([104, 114, 134]);
const RIVAL_Q: f64 = 4.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Study {
    /// The walks alone.
    #[default]
    Play,
    /// The candidates of the followed walk's next step.
    Step,
    /// Visit counts on nodes and edges.
    Heat,
    /// The walks beside those of another p and q.
    Compare,
    /// Training, with the view left to the neighbours that it finds.
    Learn,
}

#[derive(Clone, Copy, Debug)]
pub enum StudyChange {
    Choose(Study),
    Heat(HeatSettings),
    Embedding(embed::Settings),
    /// The p and q to compare with.
    Rival([f64; 2]),
    /// Singles out a walk.
    Follow(usize),
    /// Whether the camera goes along with the followed walk.
    Ride(bool),
    /// Makes the walks again, with the present p and q.
    Release,
}

pub struct Studies {
    pub chosen: Study,
    pub heat: HeatSettings,
    pub embedding: embed::Settings,
    pub rival: [f64; 2],
    pub contrast: Option<Contrast>,
    /// The settings that made the walks, while those are held still so that one step can be seen under other p and q.
    pub held: Option<WalkSettings>,
    /// Where the camera was last sent after a paused walk.
    pub(super) ridden_to: Option<[f64; 3]>,
    asked: Option<Inquiry>,
    /// How the layer looked before the study coloured it.
    own_look: Option<Appearance>,
}

impl Default for Studies {
    fn default() -> Self {
        let (chosen, heat, embedding) = Default::default();
        Self {
            chosen,
            heat,
            embedding,
            rival: [1.0, RIVAL_Q],
            contrast: None,
            held: None,
            ridden_to: None,
            asked: None,
            own_look: None,
        }
    }
}

impl Studies {
    /// Whether a layer's colours are a study's, and not its own.
    pub(super) fn colours(&self, layer: LayerId) -> bool {
        self.own_look.is_some() && self.asked.as_ref().is_some_and(|asked| asked.layer == layer)
    }
}

/// All that decides what a study shows.
#[derive(Clone)]
struct Inquiry {
    layer: LayerId,
    walker: Arc<Walker>,
    devices: Devices,
    walks: WalkSettings,
    topic: Topic,
}

#[derive(Clone, Copy, PartialEq)]
enum Topic {
    Fork { previous: Option<u32>, node: u32 },
    Heat { start: Option<u32>, settings: HeatSettings },
    Contrast { start: u32, rival: [f64; 2] },
}

impl PartialEq for Inquiry {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.walker, &other.walker)
            && (self.devices, self.walks, self.topic) == (other.devices, other.walks, other.topic)
    }
}

impl Workspace {
    pub(super) fn change_study(&mut self, change: StudyChange) {
        match (change, &mut self.scene.playback) {
            (StudyChange::Choose(study), _) => self.choose_study(study),
            (StudyChange::Heat(settings), _) => self.studies.heat = settings,
            (StudyChange::Embedding(settings), _) => self.studies.embedding = settings,
            (StudyChange::Rival(bias), _) => self.studies.rival = bias,
            (StudyChange::Release, _) => self.refresh_walks(),
            (StudyChange::Follow(walk), Some(playback)) => playback.follow(walk),
            (StudyChange::Ride(rides), Some(playback)) => playback.rides = rides,
            (_, None) => {}
        }
    }

    fn choose_study(&mut self, study: Study) {
        self.end_study();
        self.studies.chosen = study;
        let WalkSettings { p, q, .. } = self.settings.walks;
        if study == Study::Compare && self.studies.rival == [p, q] {
            // A setting beside itself would show nothing.
            self.studies.rival[1] = if q == 1.0 { RIVAL_Q } else { 1.0 / q };
        }
        let has_graph = self.active_layer().is_some_and(|layer| layer.graph.is_some());
        match study {
            Study::Heat | Study::Learn => self.stop_walks(),
            Study::Step | Study::Compare if has_graph && !self.is_walking() => self.start_walks(),
            Study::Step => self.pause_at_fork(),
            Study::Compare if self.scene.playback.is_some() => {
                [Transport::Seek(0.0), Transport::Toggle].into_iter().for_each(|change| self.transport(change))
            }
            Study::Play | Study::Compare => {}
        }
        if self.studies.held.is_some() {
            self.refresh_walks();
        }
    }

    /// At a whole step, and not the first, which p and q have no part in.
    pub(super) fn pause_at_fork(&mut self) {
        if let Some(playback) = self.scene.playback.as_ref().filter(|_| self.studies.chosen == Study::Step) {
            self.transport(Transport::Seek(playback.step.floor().max(1.0)));
        }
    }

    pub(super) fn refresh_study(&mut self) {
        let wanted = self.inquiry();
        if wanted == self.studies.asked {
            return;
        }
        if wanted.as_ref().map(|wanted| wanted.layer) != self.studies.asked.as_ref().map(|asked| asked.layer) {
            self.end_study();
        }
        self.studies.asked.clone_from(&wanted);
        let Some(inquiry) = wanted else { return };
        if self.studies.chosen != Study::Heat {
            self.mute(inquiry.layer);
        }
        match inquiry.topic {
            Topic::Fork { previous, node } => self.request_fork(inquiry, previous, node),
            Topic::Heat { start, settings } => self.request_heat(inquiry, start, settings),
            Topic::Contrast { start, rival } => self.request_contrast(inquiry, start, rival),
        }
    }

    fn inquiry(&self) -> Option<Inquiry> {
        let (layer, playback) = (self.active_layer()?, self.scene.playback.as_ref());
        let topic = match self.studies.chosen {
            Study::Step => playback?.place().map(|(previous, node)| Topic::Fork { previous, node })?,
            Study::Heat => {
                let settings = self.studies.heat;
                let start = self.scene.selection.as_ref().filter(|_| !settings.from_every_node);
                Topic::Heat { start: start.map(|selection| selection.row), settings }
            }
            Study::Compare => Topic::Contrast { start: *playback?.walks.nodes.first()?, rival: self.studies.rival },
            _ => return None,
        };
        let walker = Arc::clone(&self.details(layer).edges()?.walker);
        Some(Inquiry { layer: layer.id(), walker, devices: self.settings.devices, walks: self.settings.walks, topic })
    }

    /// Takes away all that the study put in the scene.
    pub(super) fn end_study(&mut self) {
        self.jobs.cancel(|task| *task == Task::Study);
        self.studies.contrast = None;
        if let Some(playback) = &mut self.scene.playback {
            (playback.fork, playback.rivals) = (None, None);
        }
        if let Some(asked) = self.studies.asked.take() {
            self.restore_look(asked.layer);
        }
    }

    /// Turns a graph's nodes grey, so that the only colours are those of the walks.
    fn mute(&mut self, id: LayerId) {
        if let Some(layer) =
            self.scene.layer_mut(id).filter(|layer| layer.is_graph() && self.studies.own_look.is_none())
        {
            self.studies.own_look = Some(layer.appearance.clone());
            layer.appearance.colour_by = MUTED;
        }
    }

    fn restore_look(&mut self, id: LayerId) {
        let Some(own) = self.studies.own_look.take() else { return };
        let Some(layer) = self.scene.layer_mut(id) else { return };
        layer.appearance.take_colours_of(&own);
        self.remove_heat(id);
    }

    fn request_fork(&mut self, Inquiry { walker, walks, .. }: Inquiry, previous: Option<u32>, node: u32) {
        let weigh = move |_: &Progress| Ok(Fork::at(&walker, previous, node, [walks.p, walks.q], walks.seed)?);
        self.request(Task::Study, "Weighing the step", weigh, |this, fork| {
            if let Some(playback) = &mut this.scene.playback {
                playback.fork = Some(Arc::new(fork));
            }
        });
    }
}
