//! Where a layer's rows are shown, and what put them there.

use std::sync::Arc;

use super::extent::Extent;
use super::{Layer, LayerId, Pins, Plot, Settings};
use crate::compute::layout::LayoutSettings;
use crate::compute::search::Metric;
use crate::data::Matrix;
use crate::tools::{Params, project};

#[derive(Clone, Default)]
pub struct Placement {
    /// 2 or 3, if the positions come from a layout or a projection.
    pub layout_dim: Option<usize>,
    /// Present if the layer is placed by its features.
    pub projection: Option<Projection>,
    /// Those of the projection's parameters that the user has set for UMAP.
    pub umap: Params,
    /// Of a graph's layout.
    pub forces: LayoutSettings,
    pub pins: Pins,
    /// Present if two values place a graph's nodes, or did before its features took over.
    pub(crate) plot: Option<Plot>,
    pub(crate) positions: Option<Positions>,
    /// The sample or layout in whose frame of reference the layer lies. Files share the frame
    /// `None`, unless their coordinate systems keep them apart.
    pub(crate) frame: Option<LayerId>,
    /// New whenever the rows are placed afresh. It stays while a layout moves them, so that moving
    /// is no edit.
    pub(crate) epoch: Arc<()>,
    /// Present while a graph is placed by its features.
    pub(crate) saved: Option<SavedLayout>,
}

/// How a feature matrix gets its positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Projection {
    Pca,
    Umap,
}

/// Positions with their extent, which takes a pass over them to find.
#[derive(Clone)]
pub(crate) struct Positions {
    matrix: Arc<Matrix>,
    extent: Option<Arc<Extent>>,
    is_moving: bool,
}

/// How a graph was placed before its embedding took over.
#[derive(Clone)]
pub(crate) struct SavedLayout {
    pub positions: Option<Positions>,
    pub layout_dim: Option<usize>,
    pub is_at_rest: bool,
}

impl Projection {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pca => "PCA",
            Self::Umap => "UMAP",
        }
    }
}

impl Placement {
    pub(crate) fn restart(&mut self, layout_dim: Option<usize>) {
        self.layout_dim = layout_dim;
        self.epoch = Arc::default();
    }

    /// Whether the positions are a step of a layout that had not come to rest.
    pub fn is_moving(&self) -> bool {
        self.positions
            .as_ref()
            .is_some_and(|positions| positions.is_moving)
    }

    /// Whether both come from one run of a layout, however far it had come, or from one file.
    pub(crate) fn has_epoch_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.epoch, &other.epoch)
    }
}

impl Layer {
    /// The parameters with which the tool `project` places the rows as they are shown. Until UMAP is
    /// given a metric, it takes that of the search by features.
    pub fn projection_params(&self, settings: &Settings) -> Params {
        let placement = &self.placement;
        let mut params = Params::default();
        if placement.projection == Some(Projection::Pca) {
            params.set(&project::METHOD, "pca".to_owned());
        } else {
            let metric = match settings.feature_metric {
                // Under the dot product, the longest rows would be everyone's neighbours.
                Metric::Dot => Metric::Cosine,
                metric => metric,
            };
            params.set(&project::METRIC, metric.name().to_owned());
            params.0.extend(placement.umap.0.clone());
        }
        params.set(&project::DIM, placement.layout_dim.unwrap_or(2));
        params.with_defaults(&project::TOOL, || 1.0)
    }
}

impl Positions {
    pub fn new(matrix: Arc<Matrix>) -> Self {
        Self {
            extent: Extent::of(&matrix).map(Arc::new),
            matrix,
            is_moving: false,
        }
    }

    /// With the extent of other points, so that none counts as an outlier.
    pub fn framed_as(matrix: Arc<Matrix>, frame: &Matrix) -> Self {
        Self {
            extent: Extent::of(frame).map(Arc::new),
            matrix,
            is_moving: false,
        }
    }

    pub fn moving(self, is_moving: bool) -> Self {
        Self { is_moving, ..self }
    }

    pub fn matrix(&self) -> &Arc<Matrix> {
        &self.matrix
    }

    /// Absent if no position is finite.
    pub(super) fn extent(&self) -> Option<&Extent> {
        self.extent.as_deref()
    }
}
