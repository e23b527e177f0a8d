//! Where a layer's rows are shown, and what put them there.

use std::sync::Arc;

use super::LayerId;
use super::extent::Extent;
use crate::data::Matrix;

#[derive(Clone, Default)]
pub struct Placement {
    /// 2 or 3, if the positions come from a layout or a projection.
    pub layout_dim: Option<usize>,
    /// Present if the layer is placed by its features.
    pub projection: Option<Projection>,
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
    /// The UMAP-style layout of each row's nearest neighbours.
    Umap,
}

/// Positions with their extent, which takes a pass over them to find.
#[derive(Clone)]
pub(crate) struct Positions {
    matrix: Arc<Matrix>,
    extent: Option<Arc<Extent>>,
}

/// How a graph was placed before its embedding took over.
#[derive(Clone)]
pub(crate) struct SavedLayout {
    pub positions: Option<Positions>,
    pub layout_dim: Option<usize>,
    pub is_at_rest: bool,
}

impl Placement {
    pub(crate) fn restart(&mut self, layout_dim: Option<usize>) {
        self.layout_dim = layout_dim;
        self.epoch = Arc::default();
    }

    /// Whether both come from one run of a layout, however far it had come, or from one file.
    pub(crate) fn has_epoch_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.epoch, &other.epoch)
    }
}

impl Positions {
    pub fn new(matrix: Arc<Matrix>) -> Self {
        Self {
            extent: Extent::of(&matrix).map(Arc::new),
            matrix,
        }
    }

    pub fn matrix(&self) -> &Arc<Matrix> {
        &self.matrix
    }

    /// Absent if no position is finite.
    pub(super) fn extent(&self) -> Option<&Extent> {
        self.extent.as_deref()
    }
}
