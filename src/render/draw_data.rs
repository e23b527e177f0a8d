//! All that the renderer is told about a frame.
//!
//! Draw data is cheap to build for every frame: the large parts are shared, and the renderer
//! compares them by address to tell what it must upload again.

use std::sync::Arc;

use super::colour::buffer::ColourSource;
use super::colour::mapping::ColourMapping;
use super::highlights::Highlights;
use super::prepare::node_sizes::NodeSizes;
use super::{Camera, Clip, LayerId, RowSet, VisibilityFilter};
use crate::data::{Graph, Matrix, Values};

/// What to draw, and from where.
pub struct DrawData {
    pub(crate) camera: Camera,
    pub(crate) clip: Clip,
    pub(crate) layers: Vec<LayerData>,
    /// Layers that are not drawn, but whose buffers stay on the GPU.
    pub(crate) hidden: Vec<LayerId>,
    pub(crate) highlights: Arc<dyn Highlights>,
}

pub struct LayerData {
    pub id: LayerId,
    pub positions: Arc<Matrix>,
    /// Whether a layout will soon replace the positions.
    pub is_moving: bool,
    /// Present if the points are drawn as a graph's nodes.
    pub node_sizes: Option<NodeSizes>,
    /// The corners of each face, if the points are a mesh's vertices.
    pub faces: Option<Arc<Values>>,
    pub show_faces: bool,
    pub colour_source: ColourSource,
    pub colour_mapping: ColourMapping,
    /// If present, no other rows are drawn.
    pub passing: Option<Arc<RowSet>>,
    pub selected: Option<SelectedRows>,
    pub edges: Option<EdgeData>,
    pub point_size: f32,
    /// Whether the points are too sparse to close a surface, and so stay small.
    pub is_sparse: bool,
    /// Whether the points are markers in front of another layer's.
    pub is_overlay: bool,
    /// Whether they are some of a larger cloud's: dense in places, and soon replaced by others.
    pub is_streamed: bool,
}

/// Rows whose own colours are blended with another.
pub struct SelectedRows {
    pub rows: Arc<RowSet>,
    /// Its alpha is its weight in the blend.
    pub colour: [u8; 4],
}

pub struct EdgeData {
    pub graph: Arc<Graph>,
    /// A value from 0 to 1 for each arc, which then decides the edges' colours and widths.
    pub heat: Option<Arc<Vec<f32>>>,
    /// An edge shows if both of its ends do.
    pub visibility: VisibilityFilter,
}

impl DrawData {
    pub(super) fn has_layer(&self, id: LayerId) -> bool {
        self.hidden.contains(&id) || self.layers.iter().any(|layer| layer.id == id)
    }
}
