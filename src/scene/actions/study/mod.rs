//! Ways to see what p and q do: in one step, in a million walks, and beside another setting.
//!
//! After every change, the chosen study works out what it should be showing, and starts a job if
//! that is not what it last asked for. So it follows the sliders, the selection, the graph and
//! playback alike.

mod compare;
mod heat;

use std::sync::Arc;

pub use compare::Contrast;
pub use heat::HeatSettings;

use super::walks::{self, Transport, WalkPlayer};
use crate::compute::embed;
use crate::compute::walk::{TransitionDistribution, Walker};
use crate::data::Progress;
use crate::scene::context::Context;
use crate::scene::error::{ActionError, Result};
use crate::scene::jobs::{Devices, Task};
use crate::scene::model::{Appearance, ColourBy, Layer, LayerId, WalkSettings};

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
    inputs: Option<Inputs>,
    /// How the layer looked before the study coloured it.
    own_look: Option<Appearance>,
}

/// All that decides what a study shows.
#[derive(Clone)]
struct Inputs {
    layer: LayerId,
    walker: Arc<Walker>,
    devices: Devices,
    walks: WalkSettings,
    topic: Topic,
}

#[derive(Clone, Copy, PartialEq)]
enum Topic {
    Step {
        previous: Option<u32>,
        node: u32,
    },
    Heat {
        start: Option<u32>,
        settings: HeatSettings,
    },
    Contrast {
        start: u32,
        rival: [f64; 2],
    },
}

impl PartialEq for Inputs {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.walker, &other.walker)
            && (self.devices, self.walks, self.topic) == (other.devices, other.walks, other.topic)
    }
}

impl Default for Studies {
    fn default() -> Self {
        Self {
            chosen: Study::default(),
            heat: HeatSettings::default(),
            embedding: embed::Settings::default(),
            rival: [1.0, RIVAL_Q],
            contrast: None,
            inputs: None,
            own_look: None,
        }
    }
}

impl Studies {
    /// Whether a layer's colours are a study's, and not its own.
    pub(crate) fn colours(&self, layer: &Layer) -> bool {
        self.own_look.is_some()
            && is_coloured_by_study(layer)
            && self
                .inputs
                .as_ref()
                .is_some_and(|inputs| inputs.layer == layer.id())
    }

    pub(super) fn change(
        &mut self,
        cx: &mut Context,
        player: &mut WalkPlayer,
        change: StudyChange,
    ) -> Result {
        match change {
            StudyChange::Choose(study) => self.choose(cx, player, study)?,
            StudyChange::Heat(settings) => self.heat = settings,
            StudyChange::Embedding(settings) => self.embedding = settings,
            StudyChange::Rival(bias) => self.rival = bias,
            StudyChange::Release => player.held = None,
            StudyChange::Follow(walk) => cx
                .scene
                .playback
                .as_mut()
                .ok_or(ActionError::NoWalks)?
                .follow(walk),
            StudyChange::Ride(rides) => {
                cx.scene
                    .playback
                    .as_mut()
                    .ok_or(ActionError::NoWalks)?
                    .rides = rides
            }
        }
        Ok(())
    }

    fn choose(&mut self, cx: &mut Context, player: &mut WalkPlayer, study: Study) -> Result {
        self.end(cx);
        self.chosen = study;
        player.inspects_step = study == Study::Step;
        player.held = None;
        let WalkSettings { p, q, .. } = cx.settings.walks;
        if study == Study::Compare && self.rival == [p, q] {
            // A setting beside itself would show nothing.
            self.rival[1] = if q == 1.0 { RIVAL_Q } else { 1.0 / q };
        }
        let can_walk = cx
            .scene
            .selected()
            .is_some_and(|(_, layer)| layer.graph.is_some());
        match study {
            Study::Heat | Study::Learn => walks::stop(cx),
            Study::Step | Study::Compare if can_walk && !walks::is_walking(cx.scene, cx.jobs) => {
                player.start(cx)?
            }
            Study::Step => walks::pause_at_biased_step(cx.scene),
            Study::Compare => {
                if let Some(playback) = &mut cx.scene.playback {
                    walks::control(playback, Transport::Seek(0.0));
                    walks::control(playback, Transport::Toggle);
                }
            }
            Study::Play => {}
        }
        Ok(())
    }

    pub(super) fn sync(&mut self, cx: &mut Context) {
        // Colours that the user chooses meanwhile outlast the study.
        let layer = self.inputs.as_ref().and_then(|it| cx.scene.layer(it.layer));
        if let Some((own_look, layer)) = self.own_look.as_mut().zip(layer)
            && !is_coloured_by_study(layer)
        {
            own_look.take_colours_of(&layer.appearance);
        }
        let wanted = self.present_inputs(cx);
        if wanted == self.inputs {
            return;
        }
        if wanted.as_ref().map(|wanted| wanted.layer)
            != self.inputs.as_ref().map(|asked| asked.layer)
        {
            self.end(cx);
        }
        self.inputs.clone_from(&wanted);
        let Some(inputs) = wanted else { return };
        if self.chosen != Study::Heat {
            self.mute(cx, inputs.layer);
        }
        match inputs.topic {
            Topic::Step { previous, node } => request_step(cx, inputs, previous, node),
            Topic::Heat { start, settings } => heat::request(cx, inputs, start, settings),
            Topic::Contrast { start, rival } => compare::request(cx, inputs, start, rival),
        }
    }

    fn present_inputs(&self, cx: &Context) -> Option<Inputs> {
        let layer = cx.scene.active_layer()?;
        let playback = cx.scene.playback.as_ref();
        let topic = match self.chosen {
            Study::Step => playback?
                .place()
                .map(|(previous, node)| Topic::Step { previous, node })?,
            Study::Heat => {
                let start = cx
                    .scene
                    .selection
                    .as_ref()
                    .filter(|_| !self.heat.from_every_node);
                Topic::Heat {
                    start: start.map(|selection| selection.row),
                    settings: self.heat,
                }
            }
            Study::Compare => Topic::Contrast {
                start: *playback?.walks.nodes.first()?,
                rival: self.rival,
            },
            Study::Play | Study::Learn => return None,
        };
        let walker = Arc::clone(layer.graphs.walker()?);
        Some(Inputs {
            layer: layer.id(),
            walker,
            devices: cx.settings.devices,
            walks: cx.settings.walks,
            topic,
        })
    }

    /// Takes away all that the study put in the scene.
    pub(super) fn end(&mut self, cx: &mut Context) {
        cx.jobs.cancel_task(&Task::Study);
        self.contrast = None;
        if let Some(playback) = &mut cx.scene.playback {
            playback.transitions = None;
            playback.rivals = None;
        }
        let layer = self
            .inputs
            .take()
            .and_then(|inputs| cx.scene.layer_mut(inputs.layer));
        if let Some((layer, own_look)) = layer.zip(self.own_look.take()) {
            layer.appearance.take_colours_of(&own_look);
            heat::remove(layer);
        }
    }

    /// Turns a graph's nodes grey, so that the only colours are those of the walks.
    fn mute(&mut self, cx: &mut Context, id: LayerId) {
        if let Some(layer) = cx
            .scene
            .layer_mut(id)
            .filter(|layer| layer.is_graph() && self.own_look.is_none())
        {
            self.own_look = Some(layer.appearance.clone());
            layer.appearance.colour_by = MUTED;
        }
    }
}

fn is_coloured_by_study(layer: &Layer) -> bool {
    let colour_by = &layer.appearance.colour_by;
    let is_shown = |role| layer.role_colouring(role).as_ref() == Some(colour_by);
    *colour_by == MUTED || heat::ROLES.into_iter().any(is_shown)
}

fn request_step(
    cx: &mut Context,
    Inputs { walker, walks, .. }: Inputs,
    previous: Option<u32>,
    node: u32,
) {
    let weigh = move |_: &Progress| {
        Ok(TransitionDistribution::at(
            &walker,
            previous,
            node,
            [walks.p, walks.q],
            walks.seed,
        )?)
    };
    cx.request(
        Task::Study,
        "Weighing the step",
        weigh,
        |cx, transitions| {
            if let Some(playback) = &mut cx.scene.playback {
                playback.transitions = Some(Arc::new(transitions));
            }
            Ok(())
        },
    );
}
