//! Layers, and how they are being looked at.

use std::sync::Arc;

use super::region::{Clip, Profiles, Region};
use super::{Assignment, Camera, Layer, LayerId, Pair, Playback, Selection};
use crate::data::Bounds;
use crate::scene::error::{ActionError, Result};
use crate::tools::compare::Cylinder;
use crate::tools::graph::path;

/// In radians: steep enough that a scanner's rings lie apart.
const SWEEP_PITCH: f64 = 0.7;

/// Plain state that can be drawn.
#[derive(Clone, Default)]
pub struct Scene {
    pub layers: Vec<Layer>,
    /// The layer that the panels show and act on. A selection is always in it.
    pub active: Option<LayerId>,
    pub camera: Camera,
    pub selection: Option<Selection>,
    /// How often a row has been selected, so that selecting the same one again repeats its
    /// searches.
    pub selections_made: u64,
    pub pair: Option<Pair>,
    /// Around the selection, while its layer has M3C2's distances.
    pub cylinder: Option<Arc<Cylinder>>,
    pub assignment: Option<Assignment>,
    pub playback: Option<Playback>,
    pub region: Region,
    /// What the section's line cuts.
    pub profiles: Option<Arc<Profiles>>,
}

impl Scene {
    pub fn add(&mut self, layer: Layer) -> LayerId {
        let id = layer.id();
        self.layers.push(layer);
        id
    }

    pub fn layer(&self, id: LayerId) -> Option<&Layer> {
        self.layers.iter().find(|layer| layer.id() == id)
    }

    pub fn layer_mut(&mut self, id: LayerId) -> Option<&mut Layer> {
        self.layers.iter_mut().find(|layer| layer.id() == id)
    }

    /// As [`Self::layer`], for an action that cannot do without it.
    pub(crate) fn get(&self, id: LayerId) -> Result<&Layer> {
        self.layer(id).ok_or(ActionError::LayerGone)
    }

    pub(crate) fn get_mut(&mut self, id: LayerId) -> Result<&mut Layer> {
        self.layer_mut(id).ok_or(ActionError::LayerGone)
    }

    pub fn active_layer(&self) -> Option<&Layer> {
        self.layer(self.active?)
    }

    pub fn visible_layers(&self) -> impl Iterator<Item = &Layer> {
        self.layers.iter().filter(|layer| layer.visible)
    }

    /// The selection and its layer.
    pub fn selected(&self) -> Option<(&Selection, &Layer)> {
        let selection = self.selection.as_ref()?;
        Some((selection, self.layer(selection.layer)?))
    }

    /// The selection, if it is still the one that a job was started for.
    pub(crate) fn selection_at(&mut self, layer: LayerId, row: u32) -> Option<&mut Selection> {
        self.selection
            .as_mut()
            .filter(|selection| (selection.layer, selection.row) == (layer, row))
    }

    /// The active layer, and the rows of its shortest path. That makes way for walks, which it would
    /// pass for, and for the neighbours of a node off it.
    pub fn shown_path(&self) -> Option<(LayerId, Vec<u32>)> {
        let layer = self.active_layer().filter(|_| self.playback.is_none())?;
        let rows = path::rows(&layer.result(&path::TOOL)?.statistics);
        let is_on_it = |selection: &Selection| rows.contains(&selection.row);
        let is_shown = !rows.is_empty() && self.selection.as_ref().is_none_or(is_on_it);
        is_shown.then_some((layer.id(), rows))
    }

    /// Whether all that is visible is a graph or a projection in a plane. Such a view does not tilt.
    pub fn is_flat(&self) -> bool {
        let is_diagram = |layer: &Layer| layer.is_graph() || layer.is_projected();
        self.visible_layers().all(is_diagram) && self.has_no_depth()
    }

    fn has_no_depth(&self) -> bool {
        self.bounds()
            .is_some_and(|bounds| bounds.min[2] == bounds.max[2])
    }

    /// The other layers whose points lie in the same frame of reference.
    pub fn partners<'a>(&'a self, layer: &'a Layer) -> impl Iterator<Item = &'a Layer> {
        self.layers.iter().filter(move |other| {
            other.id() != layer.id()
                && other.spaces.main.is_some()
                && other.survey().is_none()
                && other.placement.frame == layer.placement.frame
        })
    }

    /// The box around the visible layers, far outliers left out.
    pub fn bounds(&self) -> Option<Bounds> {
        self.visible_layers()
            .filter_map(Layer::bounds)
            .reduce(Bounds::union)
    }

    /// Frames the visible layers from the present direction. `aspect` is the view's width over its
    /// height.
    pub fn fit(&mut self, aspect: f64) {
        self.camera = self.fitted(self.camera, aspect);
    }

    /// Moves in on the [bulk](Layer::bulk) of the visible layers, if each has one.
    pub fn fit_bulk(&mut self, aspect: f64) {
        let bulks: Option<Vec<_>> = self.visible_layers().map(Layer::bulk).collect();
        let points = bulks.unwrap_or_default().concat();
        self.camera.fit_points(&points, aspect);
    }

    fn fitted(&self, mut camera: Camera, aspect: f64) -> Camera {
        let outline: Vec<_> = self
            .visible_layers()
            .flat_map(Layer::outline)
            .copied()
            .collect();
        camera.fit_points(&outline, aspect);
        camera
    }

    /// Frames the visible layers from a direction that suits them: from above if they are flat.
    pub fn reset_view(&mut self, aspect: f64) {
        self.camera = Camera {
            up: self.camera.up,
            orthographic: self.camera.orthographic,
            ..Camera::default()
        };
        if self.has_no_depth() {
            self.camera.top_view();
        } else if self.visible_layers().any(|layer| layer.bulk().is_some()) {
            self.camera.pitch = SWEEP_PITCH;
        }
        self.fit(aspect);
    }

    /// Frames the visible layers from a camera's direction, as far as they are not clipped.
    pub fn fitted_to_clip(&self, mut camera: Camera, aspect: f64) -> Camera {
        if self.region.shown().is_none() {
            return self.fitted(camera, aspect);
        }
        camera.fit_points(&self.clipped_corners(), aspect);
        camera
    }

    /// The corners of what the clip leaves of each visible layer's box.
    pub fn clipped_corners(&self) -> Vec<[f64; 3]> {
        let clip = self.region.shown().unwrap_or(Clip::EVERYTHING);
        let parts = self
            .visible_layers()
            .filter_map(|layer| Some(clip.intersection(layer.bounds()?.into())));
        parts
            .filter(|part| !part.is_empty())
            .flat_map(|part| part.corners())
            .collect()
    }
}
