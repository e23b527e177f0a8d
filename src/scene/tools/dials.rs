//! The tools' settings. Each layer has its own, since lengths go by its units and its spacing.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Tool;
use crate::analysis::audit::{Reach, Rule};
use crate::compute::search::Metric;
use crate::scene::{Layer, LayerId, Searcher, Workspace};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dials {
    pub outliers: OutlierDials,
    pub marks_outliers: bool,
    pub normal_k: usize,
    pub clusters: ClusterDials,
    pub voxel_size: f64,
    /// The layer to align with and to compare with, if one was chosen.
    pub reference: Option<LayerId>,
    pub compare: CompareDials,
    pub audit: AuditDials,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutlierDials {
    pub k: usize,
    pub sigma: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClusterDials {
    pub radius: f64,
    pub least_size: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CompareDials {
    pub signed: bool,
    pub tolerance: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AuditDials {
    /// Without a file, the edges are the layer's own.
    pub edges: Option<PathBuf>,
    pub by_features: bool,
    pub metric: Metric,
    pub by_radius: bool,
    pub k: usize,
    pub radius: f64,
    pub is_capped: bool,
    pub cap: usize,
    pub loops: bool,
    pub centre_first: bool,
}

impl AuditDials {
    pub fn rule(&self) -> Rule {
        let within = Reach::Within { radius: self.radius, cap: self.is_capped.then_some(self.cap) };
        let reach = if self.by_radius { within } else { Reach::Nearest(self.k) };
        Rule { reach, metric: self.metric, loops: self.loops, centre_first: self.centre_first }
    }
}

impl Workspace {
    pub fn dials(&self, layer: &Layer) -> Dials {
        self.tools.settings.dials.get(&layer.id()).cloned().unwrap_or_else(|| {
            let spacing = self.details(layer).searcher.as_ref().map_or(1.0, Searcher::spacing);
            let arcs = layer.dataset.graph.as_ref().map(|graph| graph.targets().len() as f64);
            Dials {
                outliers: OutlierDials { k: 16, sigma: 2.0 },
                marks_outliers: true,
                normal_k: 16,
                clusters: ClusterDials { radius: spacing, least_size: 10 },
                voxel_size: spacing,
                reference: None,
                compare: CompareDials { signed: false, tolerance: spacing / 2.0 },
                audit: AuditDials {
                    edges: None,
                    by_features: layer.is_projected() || layer.dataset.positions.is_none(),
                    metric: Metric::L2,
                    by_radius: false,
                    k: arcs.map_or(16, |arcs| (arcs / layer.dataset.len() as f64).round().max(1.0) as usize),
                    radius: spacing,
                    is_capped: false,
                    cap: 32,
                    loops: false,
                    centre_first: false,
                },
            }
        })
    }

    /// The layer that this one is aligned with and compared with: the chosen one, or else the newest that shows.
    /// Among equals, one that is some layer's reference comes first, lest a crop be held against its own source.
    pub fn reference_of<'a>(&'a self, layer: &'a Layer) -> Option<&'a Layer> {
        let chosen = self.dials(layer).reference;
        let is_reference = |id| self.tools.settings.dials.values().any(|dials| dials.reference == Some(id));
        self.partners(layer).max_by_key(|other| (Some(other.id()) == chosen, other.visible, is_reference(other.id())))
    }

    pub(super) fn store_dials(&mut self, id: LayerId, change: impl FnOnce(&mut Dials)) -> Option<Dials> {
        let mut dials = self.dials(self.scene.layer(id)?);
        change(&mut dials);
        self.tools.settings.dials.insert(id, dials.clone());
        Some(dials)
    }

    pub(super) fn set_dials(&mut self, id: LayerId, dials: Dials) {
        let Some(before) = self.scene.layer(id).map(|layer| self.dials(layer)) else { return };
        self.tools.settings.dials.insert(id, dials.clone());
        for tool in Tool::LIVE {
            let is_running = self.is_running(&tool.task(id));
            let found = self.scene.findings.of(id);
            let (outliers, compared) = (found.outliers.as_ref(), found.compared.as_ref());
            let keeps_spacing = outliers.is_some_and(|found| found.dials.k == dials.outliers.k);
            let keeps_distances = compared.is_some_and(|found| {
                (found.dials.signed, Some(found.result.reference)) == (dials.compare.signed, dials.reference)
            });
            _ = match tool {
                _ if !is_running && !found.has(tool) => None,
                Tool::Outliers if before.outliers == dials.outliers => None,
                Tool::Outliers if keeps_spacing => self.move_threshold(id),
                Tool::Normals if before.normal_k == dials.normal_k => None,
                Tool::Clusters if before.clusters == dials.clusters => None,
                Tool::Compare if (before.compare, before.reference) == (dials.compare, dials.reference) => None,
                Tool::Compare if keeps_distances => self.move_tolerance(id),
                Tool::Audit if before.audit == dials.audit => None,
                _ => self.run_tool(tool, id),
            };
        }
    }

    /// Puts the settings back to those of the results that show, as after an undo or a failure.
    pub(super) fn recall_dials(&mut self) {
        let Some(id) = self.active.filter(|id| self.scene.findings.layers.contains_key(id)) else { return };
        if Tool::LIVE.iter().any(|tool| self.is_running(&tool.task(id))) {
            return;
        }
        let found = self.scene.findings.of(id).clone();
        self.store_dials(id, |dials| {
            found.outliers.into_iter().for_each(|found| dials.outliers = found.dials);
            found.normals.into_iter().for_each(|found| dials.normal_k = found.dials);
            found.clusters.into_iter().for_each(|found| dials.clusters = found.dials);
            found.audit.into_iter().for_each(|found| dials.audit = found.dials);
            if let Some(found) = found.compared {
                (dials.compare, dials.reference) = (found.dials, Some(found.result.reference));
            }
        });
    }
}
