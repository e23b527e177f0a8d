//! What the explorer shows and does. Nothing here knows of egui or wgpu.
//!
//! A [`Scene`] is plain state that can be drawn. A [`Workspace`] holds one and changes it in answer to [`Action`]s,
//! with a file for each tool.

mod action;
mod annotate;
mod appearance;
mod assign;
mod camera;
mod derived;
mod distances;
mod document;
mod export;
mod extent;
mod features;
mod file;
mod find;
mod graphs;
mod jobs;
mod layer;
mod learn;
mod measure;
mod neighbours;
mod notices;
mod open;
mod origin;
mod playback;
mod preview;
pub mod recovery;
pub mod region;
mod searcher;
mod selection;
mod settings;
mod settle;
mod spaces;
mod study;
mod thin;
pub mod tools;
mod undo;
mod view;
mod walks;
mod workspace;

pub use action::Action;
pub use annotate::Structure;
pub use appearance::{Appearance, ColourBy, ColourMap, SizeBy, robust_range};
pub use assign::{Assignment, NEAREST_DISTANCE, NEAREST_INDEX};
pub use camera::{Camera, Side, Up};
pub use distances::{DISTANCE, Pair, SIMILARITY};
pub use document::{Document, DocumentStep, Leaving, is_scene};
#[cfg(feature = "window")]
pub(crate) use extent::spread_rows;
pub use file::{FromScene, Missing, SCENE_EXTENSION, read_active_layer, read_scene};
pub use graphs::{BuiltGraph, COMPONENT, Edges};
pub use jobs::Fault;
pub(crate) use jobs::catch_panic;
pub use layer::{Layer, LayerId};
pub use learn::Training;
pub use measure::{Comparison, Devices, HISTORY_LENGTH, History, Measurement};
pub use notices::{Notice, Notices};
pub use open::Details;
pub use playback::Playback;
pub use preview::{PendingTable, PreviewStep, Reading};
pub use searcher::Searcher;
pub use selection::{Ball, Selection, Wire};
pub use settings::{GraphKind, Setting, Settings};
pub use settle::Projection;
pub use spaces::Space;
pub use study::{Contrast, HeatSettings, Studies, Study, StudyChange, VISITS};
pub use undo::Edits;
pub use view::ViewChange;
pub use walks::{Transport, WalkSettings};
pub use workspace::{Activity, Task, Workspace};

use crate::data::Bounds;

/// Layers in one frame of reference, and how they are being looked at.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub layers: Vec<Layer>,
    pub camera: Camera,
    pub selection: Option<Selection>,
    pub pair: Option<Pair>,
    pub assignment: Option<Assignment>,
    pub playback: Option<Playback>,
    pub region: region::Region,
    pub findings: tools::Findings,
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

    pub fn visible_layers(&self) -> impl Iterator<Item = &Layer> {
        self.layers.iter().filter(|layer| layer.visible)
    }

    /// The box around the visible layers, far outliers left out.
    pub fn bounds(&self) -> Option<Bounds> {
        self.visible_layers().filter_map(Layer::bounds).reduce(Bounds::union)
    }

    /// Frames the visible layers from the present direction. `aspect` is the view's width over its height.
    pub fn fit(&mut self, aspect: f64) {
        self.camera = self.fitted(self.camera, aspect);
    }

    fn fitted(&self, mut camera: Camera, aspect: f64) -> Camera {
        let outline: Vec<_> = self.visible_layers().flat_map(Layer::outline).copied().collect();
        camera.fit_points(&outline, aspect);
        camera
    }

    /// Frames the visible layers from a direction that suits them: from above if they are flat.
    pub fn reset_view(&mut self, aspect: f64) {
        self.camera = Camera { up: self.camera.up, orthographic: self.camera.orthographic, ..Camera::default() };
        if self.bounds().is_some_and(|bounds| bounds.min[2] == bounds.max[2]) {
            self.camera.top_view();
        }
        self.fit(aspect);
    }
}
