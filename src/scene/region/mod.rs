//! Parts of the scene that users mark out: a clipping box, a slice, chosen points and measurements.

mod choice;
mod clip;
mod cut;
mod field;
mod outline;
mod row_set;
mod sieve;

use std::collections::VecDeque;
use std::sync::Arc;

pub use choice::{Choice, Combine};
pub use clip::{Axis, Clip, Slice, round_below};
pub use cut::Cut;
pub use field::Field;
pub use outline::Outline;
pub use row_set::RowSet;
use serde::{Deserialize, Serialize};
pub use sieve::{Filter, Sieve};

use self::choice::Gesture;
use super::{LayerId, Notice, Task, Workspace};

/// Undone and saved with the scene.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Region {
    /// It cuts every layer, as the slice does.
    pub clip: Option<Clip>,
    pub slice: Option<Slice>,
    pub choice: Option<Choice>,
    pub rulers: Vec<Ruler>,
}

/// A measurement from one position to another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ruler {
    pub from: [f64; 3],
    pub to: [f64; 3],
}

#[derive(Clone, Debug)]
pub enum RegionChange {
    SetClip(Option<Clip>),
    SetSlice(Option<Slice>),
    /// Combines the chosen points with those of the active layer that are in sight inside an outline, or anywhere.
    Choose(Combine, Option<Outline>),
    ClearChoice,
    Cut(Cut),
    Measure(Ruler),
    RemoveRuler(usize),
}

/// Work on chosen points. Each piece builds on the one before, so none may replace another.
#[derive(Default)]
pub(super) struct Backlog {
    waiting: VecDeque<(LayerId, Work)>,
    /// The choice whose rows were last asked for, so that a cancelled job is not started again.
    replayed: Option<Choice>,
}

enum Work {
    Choose(Box<Gesture>),
    Cut(Cut),
}

impl Region {
    /// What the box and the slice leave in sight, if there is either.
    pub fn shown(&self) -> Option<Clip> {
        self.clip.into_iter().chain(self.slice.map(Slice::slab)).reduce(Clip::intersection)
    }

    pub fn chosen_in(&self, layer: LayerId) -> Option<&Arc<RowSet>> {
        self.choice.as_ref().filter(|choice| choice.layer == layer)?.rows()
    }
}

impl Ruler {
    pub fn offset(&self) -> [f64; 3] {
        std::array::from_fn(|axis| self.to[axis] - self.from[axis])
    }

    pub fn length(&self) -> f64 {
        self.offset().into_iter().fold(0.0, f64::hypot)
    }
}

impl Workspace {
    pub(super) fn change_region(&mut self, change: RegionChange) {
        let region = &mut self.scene.region;
        match change {
            RegionChange::SetClip(Some(clip)) if clip.is_empty() => {}
            RegionChange::SetClip(clip) => region.clip = clip,
            RegionChange::SetSlice(Some(slice)) if slice.slab().is_empty() => {}
            RegionChange::SetSlice(slice) => region.slice = slice,
            RegionChange::ClearChoice => {
                region.choice = None;
                self.view.backlog.waiting.clear();
            }
            RegionChange::Measure(ruler) => region.rulers.push(ruler),
            RegionChange::RemoveRuler(place) if place < region.rulers.len() => _ = region.rulers.remove(place),
            RegionChange::RemoveRuler(_) => {}
            RegionChange::Choose(combine, outline) => {
                let gesture = self.active_layer().map(|layer| self.gesture(layer, combine, outline));
                self.queue(gesture.map(Box::new).map(Work::Choose));
            }
            RegionChange::Cut(cut) => self.queue(Some(Work::Cut(cut))),
        }
    }

    fn queue(&mut self, work: Option<Work>) {
        match self.active_layer().filter(|layer| layer.visible).map(|layer| layer.id()).zip(work) {
            Some(work) => self.view.backlog.waiting.push_back(work),
            None => self.notices.post(Notice::fault("Choosing points", "Show a layer and click its name first.")),
        }
    }

    /// Drops what belongs to layers or rows that are gone, and starts the next piece of work.
    pub(super) fn refresh_region(&mut self) {
        if self.scene.layers.is_empty() {
            self.scene.region = Region::default();
        }
        let fits = |choice: &Choice| {
            let layer = self.scene.layer(choice.layer);
            layer.is_some_and(|layer| choice.rows().is_none_or(|rows| rows.among() == layer.dataset.len()))
        };
        if !self.scene.region.choice.as_ref().is_none_or(fits) {
            self.scene.region.choice = None;
        }
        if self.is_running(&Task::Region) {
            return;
        }
        let tried = self.view.backlog.replayed.take();
        self.scene.region.choice.take_if(|choice| choice.rows().is_none() && tried.as_ref() == Some(choice));
        if let Some(choice) = self.scene.region.choice.clone().filter(|choice| choice.rows().is_none()) {
            if let Some(layer) = self.scene.layer(choice.layer).filter(|layer| layer.positions().is_some()).cloned() {
                self.view.backlog.replayed = Some(choice.clone());
                self.replay_choice(layer, choice);
            }
        } else if let Some((id, work)) = self.view.backlog.waiting.pop_front() {
            match (self.scene.layer(id).cloned(), work) {
                (Some(layer), Work::Choose(gesture)) => self.choose(layer, *gesture),
                (Some(layer), Work::Cut(cut)) => self.cut(layer, cut),
                (None, _) => self.refresh_region(),
            }
        }
    }
}
