//! Clips, slices, measures, selects regions, and makes layers of them.

mod cut;
mod grow;

use std::collections::VecDeque;

pub use cut::Cut;
pub use grow::Hop;

use crate::data::Progress;
use crate::scene::context::Context;
use crate::scene::error::{ActionError, Result};
use crate::scene::jobs::Task;
use crate::scene::model::region::{
    Clip, Combine, Gesture, Outline, Region, RegionSelection, RowRuns, Ruler, SectionLine, Slice,
};
use crate::scene::model::{Appearance, Layer, LayerId, Notice, Scene};

const TITLE: &str = "Selecting points";

#[derive(Clone, Debug)]
pub enum RegionChange {
    SetClip(Option<Clip>),
    SetSlice(Option<Slice>),
    SetSection(Option<SectionLine>),
    /// Combines the selected points with those of the active layer that are in sight inside an
    /// outline, or anywhere.
    Select(Combine, Option<Outline>),
    /// The same with these rows.
    SelectRows(Combine, RowRuns),
    /// The same with those that would be in sight if the layer had this appearance's filters.
    SelectFiltered(Combine, Box<Appearance>),
    /// Adds the nodes that are one hop from the selected ones, or else from the clicked one.
    Grow(Hop),
    Deselect,
    Cut(Cut),
    Measure(Ruler),
    RemoveRuler(usize),
}

/// Work on selected points. Each piece builds on the one before, so none may replace another.
#[derive(Default)]
pub struct Regions {
    waiting: VecDeque<(LayerId, Work)>,
    /// The selection whose rows were last asked for, so that a cancelled job is not started again.
    replayed: Option<RegionSelection>,
}

enum Work {
    Select(Box<Gesture>),
    Grow(Hop),
    Cut(Cut),
}

impl Regions {
    pub(super) fn change(&mut self, cx: &mut Context, change: RegionChange) -> Result {
        let region = &mut cx.scene.region;
        match change {
            // A handle that is dragged past its partner stops there.
            RegionChange::SetClip(Some(clip)) if clip.is_empty() => {}
            RegionChange::SetSlice(Some(slice)) if slice.slab().is_empty() => {}
            RegionChange::SetClip(clip) => region.clip = clip,
            RegionChange::SetSlice(slice) => region.slice = slice,
            RegionChange::SetSection(line) => region.section = line,
            RegionChange::Deselect => {
                region.selection = None;
                self.waiting.clear();
            }
            RegionChange::Measure(ruler) => region.rulers.push(ruler),
            RegionChange::RemoveRuler(place) if place < region.rulers.len() => {
                _ = region.rulers.remove(place)
            }
            RegionChange::RemoveRuler(_) => {}
            RegionChange::Select(combine, outline) => {
                let layer = visible_active_layer(cx.scene)?;
                let gesture = Gesture::new(cx.scene, layer, combine, outline);
                self.waiting
                    .push_back((layer.id(), Work::Select(gesture.into())));
            }
            RegionChange::SelectRows(combine, rows) => {
                let id = cx.scene.active.ok_or(ActionError::NoLayer)?;
                let gesture = Gesture::of_rows(combine, rows);
                self.waiting.push_back((id, Work::Select(gesture.into())));
            }
            RegionChange::SelectFiltered(combine, appearance) => {
                let layer = visible_active_layer(cx.scene)?;
                let mut gesture = Gesture::new(cx.scene, layer, combine, None);
                gesture.appearance = Some(*appearance);
                self.waiting
                    .push_back((layer.id(), Work::Select(gesture.into())));
            }
            RegionChange::Grow(hop) => {
                let layer = visible_active_layer(cx.scene)?;
                grow::check(cx.scene, layer)?;
                self.waiting.push_back((layer.id(), Work::Grow(hop)));
            }
            RegionChange::Cut(cut) => self
                .waiting
                .push_back((visible_active_layer(cx.scene)?.id(), Work::Cut(cut))),
        }
        Ok(())
    }

    /// Drops what belongs to layers or rows that are gone, and starts the next piece of work.
    pub(super) fn sync(&mut self, cx: &mut Context) {
        let scene = &mut *cx.scene;
        if scene.layers.is_empty() {
            scene.region = Region::default();
        }
        let fits = |selection: &RegionSelection| {
            let layer = scene.layer(selection.layer);
            layer.is_some_and(|layer| {
                selection
                    .rows()
                    .is_none_or(|rows| rows.among() == layer.dataset.len())
            })
        };
        if !scene.region.selection.as_ref().is_none_or(fits) {
            scene.region.selection = None;
        }
        self.waiting.retain(|&(id, _)| scene.layer(id).is_some());
        if cx.jobs.is_running(&Task::Region) {
            return;
        }
        let tried = self.replayed.take();
        scene
            .region
            .selection
            .take_if(|selection| selection.rows().is_none() && tried.as_ref() == Some(selection));
        if let Some(selection) = scene
            .region
            .selection
            .clone()
            .filter(|selection| selection.rows().is_none())
        {
            if let Some(layer) = scene
                .layer(selection.layer)
                .filter(|layer| layer.positions().is_some())
                .cloned()
            {
                self.replayed = Some(selection.clone());
                replay(cx, layer, selection);
            }
        } else if let Some((id, work)) = self.waiting.pop_front() {
            let layer = scene
                .layer(id)
                .expect("work for removed layers was dropped")
                .clone();
            match work {
                Work::Select(gesture) => select(cx, layer, *gesture),
                Work::Grow(hop) => grow::grow(cx, layer, hop),
                Work::Cut(kind) => cut::cut(cx, layer, kind),
            }
        }
    }
}

fn visible_active_layer(scene: &Scene) -> Result<&Layer> {
    scene
        .active_layer()
        .filter(|layer| layer.visible)
        .ok_or(ActionError::NoVisibleLayer)
}

fn select(cx: &mut Context, layer: Layer, gesture: Gesture) {
    let start = cx.scene.region.selection.clone();
    let which = match gesture.combine {
        Combine::Add if start.is_some() => "further point",
        Combine::Subtract => "selected point",
        _ => "point",
    };
    let refusal = format!("No {which} of {} is in sight there.", layer.name);
    let before = start.clone();
    let work =
        move |progress: &Progress| Ok(RegionSelection::after(before, gesture, &layer, progress)?);
    cx.request(Task::Region, TITLE, work, move |cx, changed| {
        match changed {
            // It was cleared or undone meanwhile.
            _ if cx.scene.region.selection != start => {}
            Some(selection) => {
                cx.scene.region.selection = Some(selection).filter(|selection| selection.count > 0)
            }
            None => cx.notices.post(Notice::error(TITLE, refusal)),
        }
        Ok(())
    });
}

/// Works the rows out again for a selection that came from a file.
fn replay(cx: &mut Context, layer: Layer, selection: RegionSelection) {
    let saved = selection.clone();
    let work = move |progress: &Progress| Ok(saved.replayed(&layer, progress)?);
    cx.request(Task::Region, TITLE, work, move |cx, replayed| {
        if let Some(present) = cx
            .scene
            .region
            .selection
            .as_mut()
            .filter(|present| **present == selection)
        {
            match replayed {
                Some(replayed) => *present = replayed,
                None => cx.notices.post(Notice::error(
                    TITLE,
                    "The layer has changed since its points were selected.",
                )),
            }
        }
        Ok(())
    });
}
