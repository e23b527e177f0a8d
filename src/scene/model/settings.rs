//! What the searches, graphs and walks are set to.

use super::{Layer, Searcher, Space};
use crate::compute::Device;
use crate::compute::distance::Op;
use crate::compute::search::Metric;
use crate::compute::walk::Plan;
use crate::io::ReadOptions;
use crate::scene::jobs::Devices;

/// Settings that depend on a layer's scale or attributes are in its [`Searcher`](super::Searcher).
#[derive(Clone, Debug)]
pub struct Settings {
    /// Whether the selection's neighbours are those within a radius, and not the `k` nearest.
    pub by_radius: bool,
    pub k: usize,
    /// The most neighbours that a point keeps of those within a radius, if `is_capped`.
    pub cap: usize,
    pub is_capped: bool,
    pub metric: Metric,
    /// Of neighbours and graphs by features, and of a UMAP that has not been given one.
    pub feature_metric: Metric,
    /// Whether the active layer is coloured by each row's distance or similarity to the selection.
    pub colours_by_distance: bool,
    /// The distance whose gradient is drawn at a pair of points.
    pub gradient_of: Op,
    pub graph_kind: GraphKind,
    pub graph_k: usize,
    /// Points that farthest-point sampling takes from each batch.
    pub sample_size: usize,
    pub walks: WalkSettings,
    pub devices: Devices,
    pub read: ReadOptions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GraphKind {
    Nearest,
    Mutual,
    Radius,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WalkSettings {
    pub p: f64,
    pub q: f64,
    pub length: usize,
    pub count: u64,
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            by_radius: false,
            k: 16,
            cap: 32,
            is_capped: false,
            metric: Metric::L2,
            feature_metric: Metric::L2,
            colours_by_distance: false,
            gradient_of: Op::HalfSquaredL2,
            graph_kind: GraphKind::Nearest,
            graph_k: 8,
            sample_size: 1024,
            walks: WalkSettings::default(),
            devices: Devices::One(Device::Auto),
            read: ReadOptions::default(),
        }
    }
}

impl Settings {
    pub fn active_cap(&self) -> Option<usize> {
        self.is_capped.then_some(self.cap)
    }

    /// The metric of the selection's neighbours in a space.
    pub fn metric_in(&self, searcher: &Searcher) -> Metric {
        if searcher.is_of_features() {
            self.feature_metric
        } else {
            self.metric
        }
    }

    /// A radius is a length in one space, so it suits neither two at once nor a similarity.
    pub fn allows_radius(&self, layer: &Layer) -> bool {
        let is_length = |searcher| self.metric_in(searcher).is_length();
        layer.spaces.active != Space::Both && layer.spaces.measured().is_some_and(is_length)
    }
}

impl GraphKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Nearest => "kNN graph",
            Self::Mutual => "mutual kNN graph",
            Self::Radius => "radius graph",
        }
    }
}

impl Default for WalkSettings {
    /// Few enough walks to tell apart.
    fn default() -> Self {
        Self {
            p: 1.0,
            q: 1.0,
            length: 80,
            count: 10,
            seed: 0,
        }
    }
}

impl WalkSettings {
    pub(crate) fn plan(self, starts: Vec<u32>) -> Plan {
        let Self {
            p,
            q,
            length,
            count,
            seed,
        } = self;
        Plan {
            p,
            q,
            length,
            seed,
            starts,
            walks_per_start: count,
            with_edges: false,
        }
    }
}
