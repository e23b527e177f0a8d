//! Turns a [`Scene`] into the renderer's draw data.

mod cylinder;
mod highlights;
mod layer;
mod palette;
mod path;
mod region;
mod selection;
mod spotlights;
mod walks;

use std::sync::Arc;

pub use palette::{
    CONTRAST_COLOURS, CYLINDER_COLOURS, DROPPED_COLOUR, FEATURE_COLOUR, GRADIENT_COLOUR,
    INCOMING_COLOUR, NEIGHBOUR_COLOUR, OVERLAP_COLOUR, REGION_COLOUR, SELECTION_COLOUR,
    turn_colour, walk_colour,
};
pub use walks::FEW_WALKS;

use self::highlights::SceneHighlights;
use self::layer::layer_data;
use super::{Layer, Scene};
use crate::render::{Clip, DrawData, LayerData};

impl Scene {
    /// What a [`Renderer`](crate::render::Renderer) needs to draw the scene. It copies nothing
    /// large, so it can be called for every frame.
    pub fn draw_data(&self) -> DrawData {
        self.draw_data_with(true)
    }

    /// What would be drawn for a layer, if it were in the scene.
    pub(crate) fn layer_data(&self, layer: &Layer) -> Option<LayerData> {
        layer_data(self, layer)
    }

    /// Without `dimming`, the layers keep their brightness behind a neighbourhood, a path or walks.
    pub fn draw_data_with(&self, dimming: bool) -> DrawData {
        let mut layers = Vec::new();
        let mut hidden = Vec::new();
        for layer in &self.layers {
            match layer_data(self, layer) {
                Some(data) => layers.push(data),
                None => hidden.push(layer.id()),
            }
        }
        DrawData {
            camera: self.camera,
            clip: self.region.shown().unwrap_or(Clip::EVERYTHING),
            layers,
            hidden,
            highlights: Arc::new(SceneHighlights::of(self, dimming)),
        }
    }
}
