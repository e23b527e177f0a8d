//! All of a scene that lasts: no selection, no colours that only follow it, and no index on either device.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::edit::same;
use crate::compute::walk::Walker;
use crate::scene::derived::live_roles;
use crate::scene::region::Region;
use crate::scene::tools::{Findings, ToolChange};
use crate::scene::{
    Appearance, Assignment, Camera, ColourBy, Details, GraphKind, Layer, LayerId, Task, ViewChange, Workspace,
};

#[derive(Clone, Default)]
pub struct Snapshot {
    pub layers: Vec<Kept>,
    pub assignment: Option<Assignment>,
    pub region: Region,
    pub findings: Findings,
    pub active: Option<LayerId>,
    pub camera: Camera,
}

#[derive(Clone)]
pub struct Kept {
    pub layer: Layer,
    pub details: Details,
    /// Whether a layout was still moving its rows.
    pub is_settling: bool,
    /// The kind, k and radius that its graph was built with, for the sliders to go back to.
    pub graph_settings: Option<(GraphKind, usize, f64)>,
}

impl Snapshot {
    pub fn layer(&self, id: LayerId) -> Option<&Kept> {
        self.layers.iter().find(|kept| kept.layer.id() == id)
    }

    /// The frames of reference and the layouts in view. A camera suits only one such set.
    fn stage(&self) -> HashSet<(Option<LayerId>, Option<*const ()>)> {
        let place =
            |Kept { details, .. }: &Kept| (details.frame, details.layout_dim.map(|_| Arc::as_ptr(&details.placement)));
        self.layers.iter().filter(|kept| kept.layer.visible).map(place).collect()
    }
}

impl Kept {
    /// Whether both are placed by one run of a layout, however far it had come, or by one file.
    pub fn has_place_of(&self, other: &Details) -> bool {
        Arc::ptr_eq(&self.details.placement, &other.placement)
    }

    /// Takes over what is not an edit, and what would be slow to make again, from the layer as it is now.
    fn carry_over(&mut self, layer: &Layer, mut details: Details) {
        if self.has_place_of(&details) {
            self.layer.copy_positions_from(layer);
            self.details.pause = std::mem::take(&mut details.pause);
            if layer.is_projected() {
                self.details.second_searcher.clone_from(&details.second_searcher);
            }
        }
        if same(&self.layer.dataset.features, &layer.dataset.features) {
            (self.details.space, self.details.training) = (details.space, details.training.take());
        }
        for own in self.details.searchers_mut() {
            let mut searchers = details.searchers_mut();
            let Some(warm) = searchers.find(|warm| Arc::ptr_eq(warm.whole().points(), own.whole().points())) else {
                continue;
            };
            *own = warm.clone();
            let [was, is] = [layer, &self.layer].map(|layer| layer.dataset.attribute(warm.batch()?));
            if was.map(|batch| Arc::as_ptr(&batch.values)) != is.map(|batch| Arc::as_ptr(&batch.values)) {
                own.set_batch(is);
            }
        }
        for own in self.details.edges_mut() {
            if let Some(warm) = details.edges_mut().find(|warm| Arc::ptr_eq(warm.walker.graph(), own.walker.graph())) {
                own.walker = Arc::clone(&warm.walker);
            }
        }
    }
}

impl Details {
    /// A copy whose indexes and tables are its own, and not yet built.
    fn cold(&self) -> Self {
        let mut details = self.clone();
        details.searchers_mut().for_each(|searcher| *searcher = searcher.cold());
        details.edges_mut().for_each(|edges| edges.walker = Arc::new(Walker::new(Arc::clone(edges.walker.graph()))));
        details
    }
}

impl Appearance {
    pub(in crate::scene) fn take_colours_of(&mut self, other: &Self) {
        (self.colour_by, self.map, self.range) = (other.colour_by.clone(), other.map, other.range);
    }
}

impl Workspace {
    pub(in crate::scene) fn snapshot(&self) -> Snapshot {
        Snapshot {
            layers: self.scene.layers.iter().map(|layer| self.keep(layer.clone())).collect(),
            assignment: self.scene.assignment.clone(),
            region: self.scene.region.clone(),
            findings: self.scene.findings.clone(),
            active: self.active,
            camera: self.scene.camera,
        }
    }

    fn keep(&self, mut layer: Layer) -> Kept {
        let (mut details, earlier) = (self.details(&layer).cold(), self.edits.present().layer(layer.id()));
        let mut has_live_colours = self.studies.colours(layer.id());
        for name in live_roles().filter_map(|role| details.derived.remove(role)) {
            layer.dataset.attributes.retain(|attribute| attribute.name != name);
            has_live_colours |= layer.appearance.colour_by == ColourBy::Attribute(name);
        }
        if let Some(earlier) = earlier.filter(|_| has_live_colours) {
            layer.appearance.take_colours_of(&earlier.layer.appearance);
        }
        layer.edge_heat = None;
        // Picking hides each of the two in turn.
        layer.visible |= self.picking().is_some_and(|pairs| pairs.layers.contains(&layer.id()));
        let known = earlier.filter(|earlier| same(&earlier.layer.graph, &layer.graph)).and_then(|it| it.graph_settings);
        let graph_settings = known.or_else(|| {
            Some((details.built.as_ref()?.kind, self.settings.graph_k, details.searcher.as_ref()?.graph_radius))
        });
        Kept { is_settling: self.is_running(&Task::Layout(layer.id())), layer, details, graph_settings }
    }

    pub(super) fn restore(&mut self, snapshot: Snapshot) {
        let changes_stage = snapshot.stage() != self.snapshot().stage();
        self.end_study();
        self.change_tool(ToolChange::StopPicking);
        self.jobs.cancel(|task| *task == Task::Region);
        self.view.backlog = Default::default();
        self.let_go_of_what_is_not_in(&snapshot);
        let Snapshot { layers, assignment, region, findings, active, camera } = snapshot;
        let going = std::mem::take(&mut self.scene.layers);
        let mut going: HashMap<_, _> = going
            .into_iter()
            .filter_map(|layer| Some((layer.id(), (self.details.remove(&layer.id())?, layer))))
            .collect();
        let mut unsettled = Vec::new();
        for mut kept in layers {
            let id = kept.layer.id();
            // The snapshot stays in the history, and must not come to hold what is built from now on.
            kept.details = kept.details.cold();
            let present = going.remove(&id);
            if !present.as_ref().is_some_and(|(details, _)| kept.has_place_of(details)) {
                self.jobs.cancel(|task| *task == Task::Layout(id));
                unsettled.extend(kept.details.layout_dim.filter(|_| kept.is_settling).map(|dim| (id, dim)));
            }
            if let Some((details, layer)) = present {
                kept.carry_over(&layer, details);
                if let Some((kind, k, radius)) = kept.graph_settings.filter(|_| !same(&layer.graph, &kept.layer.graph))
                {
                    (self.settings.graph_kind, self.settings.graph_k) = (kind, k);
                    kept.details.searcher.iter_mut().for_each(|searcher| searcher.graph_radius = radius);
                }
            }
            self.details.insert(self.scene.add(kept.layer), kept.details);
        }
        self.jobs.cancel(|task| matches!(task, Task::Layout(id) if going.contains_key(id)));
        (self.scene.assignment, self.scene.region, self.scene.findings) = (assignment, region, findings);
        if changes_stage || self.active_layer().is_none() {
            active.into_iter().for_each(|id| self.activate(id));
            self.active = active;
        }
        if changes_stage {
            self.change_view(ViewChange::Set(camera));
        }
        for (id, dim) in unsettled {
            let placement = Arc::clone(&self.details[&id].placement);
            self.lay_out(id, dim);
            self.details.entry(id).and_modify(|details| details.placement = placement);
        }
        self.request_neighbours();
        self.refresh_distances();
    }

    /// Drops the selection if its rows are about to go, and the walks if their graph is.
    fn let_go_of_what_is_not_in(&mut self, snapshot: &Snapshot) {
        let Some((_, layer)) = self.selected() else { return };
        let coming = snapshot.layer(layer.id()).map(|kept| &kept.layer);
        match coming.filter(|coming| coming.visible && coming.dataset.len() == layer.dataset.len()) {
            None => self.clear_selection(),
            Some(coming) if !same(&coming.graph, &layer.graph) => self.stop_walks(),
            Some(_) => {}
        }
    }
}
