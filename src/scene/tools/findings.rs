//! The figures of the tools' results. They are undone and saved with the scene.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{AuditDials, ClusterDials, CompareDials, OutlierDials, Tool};
use crate::analysis::{Alignment, Gaps, Spread, Tally};
use crate::scene::LayerId;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Findings {
    pub(super) layers: BTreeMap<LayerId, LayerFindings>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LayerFindings {
    /// A crop changes this, and outdates the rest.
    rows: usize,
    pub outliers: Option<Found<OutlierDials, Outliers>>,
    /// From k, how many points have a normal.
    pub normals: Option<Found<usize, usize>>,
    pub clusters: Option<Found<ClusterDials, Tally>>,
    pub compared: Option<Found<CompareDials, Compared>>,
    /// How this layer was made.
    pub aligned: Option<Aligned>,
    /// How many faults there are. The list is made again when it is needed.
    pub audit: Option<Found<AuditDials, usize>>,
}

/// A result, and what it came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Found<D, R> {
    pub dials: D,
    pub batch: Option<String>,
    pub result: R,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outliers {
    pub spread: Spread,
    pub count: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compared {
    pub reference: LayerId,
    pub(super) reference_rows: usize,
    pub gaps: Gaps,
    /// The share of the points within the tolerance.
    pub within: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Aligned {
    pub scan: LayerId,
    pub reference: LayerId,
    pub pairs: Vec<[u32; 2]>,
    pub alignment: Alignment,
    /// How far the middle of the scan moved.
    pub shift: f64,
}

impl Findings {
    pub fn of(&self, layer: LayerId) -> &LayerFindings {
        static NOTHING: LayerFindings = LayerFindings::new(0);
        self.layers.get(&layer).unwrap_or(&NOTHING)
    }

    pub(super) fn retain_current(&mut self, rows_of: impl Fn(LayerId) -> Option<usize>) {
        self.layers.retain(|&id, found| {
            found.compared.take_if(|found| rows_of(found.result.reference) != Some(found.result.reference_rows));
            rows_of(id) == Some(found.rows) && *found != LayerFindings::new(found.rows)
        });
    }
}

impl LayerFindings {
    pub(super) const fn new(rows: usize) -> Self {
        Self { rows, outliers: None, normals: None, clusters: None, compared: None, aligned: None, audit: None }
    }

    /// Whether the layer has this tool's attributes.
    pub fn has(&self, tool: Tool) -> bool {
        match tool {
            Tool::Outliers => self.outliers.is_some(),
            Tool::Normals => self.normals.is_some(),
            Tool::Clusters => self.clusters.is_some(),
            Tool::Compare => self.compared.is_some(),
            Tool::Audit => self.audit.is_some(),
            Tool::Voxels | Tool::Align => false,
        }
    }

    pub(super) fn remove(&mut self, tool: Tool) {
        match tool {
            Tool::Outliers => self.outliers = None,
            Tool::Normals => self.normals = None,
            Tool::Clusters => self.clusters = None,
            Tool::Compare => self.compared = None,
            Tool::Audit => self.audit = None,
            Tool::Voxels | Tool::Align => {}
        }
    }
}
