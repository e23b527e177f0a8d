//! One dataset in the scene, with all that belongs to it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{
    Appearance, Frame, Graphs, Labels, LayerId, Passing, Placement, Positions, Roles, Source,
    Spaces, ToolResult, Training,
};
use crate::data::{Bounds, Dataset, Graph, Kind, Matrix, faces_of};
use crate::render::CategoryOrder;

/// A dataset with a place and a look. Clones share the large parts.
#[derive(Clone)]
pub struct Layer {
    id: LayerId,
    pub name: String,
    pub visible: bool,
    /// Whether its points are some of another layer's, and so are drawn as marks in front of those.
    pub is_overlay: bool,
    pub dataset: Dataset,
    /// The graph shown and walked on: the file's own, or one built from the points.
    pub graph: Option<Arc<Graph>>,
    /// A value from 0 to 1 for each arc of `graph`, which then decides the edges' colours and
    /// widths.
    pub edge_heat: Option<Arc<Vec<f32>>>,
    pub appearance: Appearance,
    pub source: Source,
    pub frame: Frame,
    /// The dataset's positions in that frame.
    pub(crate) framed: Option<Arc<Matrix>>,
    pub placement: Placement,
    pub spaces: Spaces,
    pub graphs: Graphs,
    pub labels: Labels,
    /// The latest training of an embedding.
    pub training: Option<Training>,
    /// By the tool's name.
    pub results: BTreeMap<&'static str, ToolResult>,
    pub(crate) roles: Roles,
    /// By attribute, for those that were edited or came from another layer.
    pub(crate) category_orders: BTreeMap<String, CategoryOrder>,
    pub(crate) passing: Option<Passing>,
    /// A streamed layer as it was opened, once it shows other rows.
    pub(crate) as_opened: Option<Arc<Self>>,
}

impl Layer {
    /// A layer that can be drawn. To be searched too, it needs [`Self::prepare`]. Both read every
    /// position, so a large layer is best made off the window's thread.
    pub fn new(name: impl Into<String>, dataset: Dataset) -> Self {
        Self::in_frame(name, dataset, Frame::default())
    }

    pub fn in_frame(name: impl Into<String>, dataset: Dataset, frame: Frame) -> Self {
        let framed = frame.positions_of(&dataset);
        let placement = Placement {
            positions: framed.clone().map(Positions::new),
            frame: frame.apart,
            ..Placement::default()
        };
        Self {
            id: LayerId::fresh(),
            name: name.into(),
            visible: true,
            is_overlay: false,
            graph: dataset.graph.clone(),
            edge_heat: None,
            appearance: Appearance::suited_to(&dataset),
            dataset,
            source: Source::default(),
            frame,
            framed,
            placement,
            spaces: Spaces::default(),
            graphs: Graphs::default(),
            labels: Labels::default(),
            training: None,
            results: BTreeMap::new(),
            roles: Roles::default(),
            category_orders: BTreeMap::new(),
            passing: None,
            as_opened: None,
        }
    }

    pub fn id(&self) -> LayerId {
        self.id
    }

    /// The same layer under a number that was given out earlier, perhaps by another run of the
    /// program.
    pub(crate) fn with_id(self, id: LayerId) -> Self {
        Self { id, ..self }
    }

    /// Whether the rows are a graph's nodes, rather than points that may have gained edges.
    pub fn is_graph(&self) -> bool {
        self.dataset.kind() == Kind::Graph
    }

    /// Whether the rows have only features, and are shown by a projection of those.
    pub fn is_projected(&self) -> bool {
        self.dataset.kind() == Kind::Features
    }

    /// The positions shown: the dataset's own or a layout's. A graph has none until it is laid out.
    pub fn positions(&self) -> Option<&Arc<Matrix>> {
        self.placement.positions.as_ref().map(Positions::matrix)
    }

    /// Shows the rows at other positions, one for each row of the dataset.
    pub fn set_positions(&mut self, positions: Arc<Matrix>) {
        self.placement.positions = Some(Positions::new(positions));
    }

    /// The same for one step of a layout, which the renderer follows with less work.
    pub fn set_moving_positions(&mut self, positions: Arc<Matrix>) {
        self.placement.positions = Some(Positions::new(positions).moving(true));
    }

    /// Where a row is shown, if it exists and is finite.
    pub fn position(&self, row: u32) -> Option<[f64; 3]> {
        let positions = self
            .positions()
            .filter(|positions| (row as usize) < positions.len())?;
        Some(positions.position(row as usize))
            .filter(|point| point.iter().all(|value| value.is_finite()))
    }

    /// The box around the positions shown, far outliers left out.
    pub fn bounds(&self) -> Option<Bounds> {
        Some(self.placement.positions.as_ref()?.extent()?.bounds)
    }

    /// A sample of a cloud's dense middle, if it thins out far beyond that, as a scan from one
    /// place does.
    pub fn bulk(&self) -> Option<&[[f64; 3]]> {
        let is_scan = self.dataset.kind() == Kind::Cloud && faces_of(&self.dataset).is_none();
        let extent = self.placement.positions.as_ref()?.extent()?;
        // A streamed layer is dense wherever the camera has been.
        extent
            .bulk
            .as_deref()
            .filter(|_| is_scan && self.survey().is_none())
    }

    /// A few thousand of the positions, the outermost among them, for
    /// [`Camera::fit_points`](super::Camera).
    pub fn outline(&self) -> &[[f64; 3]] {
        self.placement
            .positions
            .as_ref()
            .and_then(Positions::extent)
            .map_or(&[], |extent| &extent.outline)
    }
}
