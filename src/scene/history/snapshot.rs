//! All of a scene that lasts: no selection, no colours that only follow it, and no index on either
//! device.

use std::collections::HashSet;
use std::sync::Arc;

use super::edit::same;
use crate::compute::walk::Walker;
use crate::scene::Workspace;
use crate::scene::jobs::Task;
use crate::scene::model::region::Region;
use crate::scene::model::roles::LIVE_ROLES;
use crate::scene::model::{Assignment, Camera, ColourBy, GraphKind, Layer, LayerId};

#[derive(Clone, Default)]
pub struct Snapshot {
    pub layers: Vec<LayerSnapshot>,
    pub assignment: Option<Assignment>,
    pub region: Region,
    pub active: Option<LayerId>,
    pub camera: Camera,
}

#[derive(Clone)]
pub struct LayerSnapshot {
    pub layer: Layer,
    /// Whether a layout was still moving its rows.
    pub is_moving: bool,
    /// The kind, k and radius that its graph was built with, for the sliders to go back to.
    pub graph_settings: Option<(GraphKind, usize, f64)>,
}

impl Snapshot {
    pub fn of(workspace: &Workspace) -> Self {
        let scene = &workspace.scene;
        Self {
            layers: scene
                .layers
                .iter()
                .map(|layer| LayerSnapshot::of(workspace, layer))
                .collect(),
            assignment: scene.assignment.clone(),
            region: scene.region.clone(),
            active: scene.active,
            camera: scene.camera,
        }
    }

    pub fn layer(&self, id: LayerId) -> Option<&LayerSnapshot> {
        self.layers.iter().find(|kept| kept.layer.id() == id)
    }

    /// The frames of reference and the layouts in view. A camera suits only one such set.
    pub(super) fn stage(&self) -> HashSet<(Option<LayerId>, Option<*const ()>)> {
        let placements = self
            .layers
            .iter()
            .filter(|kept| kept.layer.visible)
            .map(|kept| &kept.layer.placement);
        placements
            .map(|place| {
                (
                    place.frame,
                    place.layout_dim.map(|_| Arc::as_ptr(&place.epoch)),
                )
            })
            .collect()
    }
}

impl LayerSnapshot {
    fn of(workspace: &Workspace, present: &Layer) -> Self {
        let id = present.id();
        let earlier = workspace.history.present().layer(id);
        let mut layer = present.clone();
        layer.forget_shown_rows();
        let mut layer = without_indexes(layer);

        let mut has_live_colours = workspace.controllers.studies.colours(present);
        for name in LIVE_ROLES
            .into_iter()
            .filter_map(|role| layer.roles.remove(role))
        {
            layer
                .dataset
                .attributes
                .retain(|attribute| attribute.name != name);
            has_live_colours |= layer.appearance.colour_by == ColourBy::Attribute(name);
        }
        if let Some(earlier) = earlier.filter(|_| has_live_colours) {
            layer.appearance.take_colours_of(&earlier.layer.appearance);
        }
        layer.edge_heat = None;
        // Picking hides each of the two in turn.
        layer.visible |= workspace
            .controllers
            .tools
            .picking()
            .is_some_and(|pairs| pairs.layers.contains(&id));

        let with_same_graph = earlier.filter(|earlier| same(&earlier.layer.graph, &layer.graph));
        let graph_settings = with_same_graph
            .and_then(|earlier| earlier.graph_settings)
            .or_else(|| {
                let radius = layer.spaces.main.as_ref()?.graph_radius;
                Some((
                    layer.graphs.built.as_ref()?.kind,
                    workspace.settings.graph_k,
                    radius,
                ))
            });
        Self {
            layer,
            is_moving: workspace.is_running(&Task::Layout(id)),
            graph_settings,
        }
    }
}

/// The layer with indexes and walk tables of its own, which are not yet built.
pub(super) fn without_indexes(mut layer: Layer) -> Layer {
    for searcher in layer.spaces.iter_mut() {
        *searcher = searcher.cold();
    }
    for walker in layer.graphs.walkers_mut() {
        *walker = Arc::new(Walker::new(Arc::clone(walker.graph())));
    }
    layer
}
