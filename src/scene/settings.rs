//! What the tools are set to, and what has to be computed again when a setting changes.

use super::{Devices, Space, WalkSettings, Workspace};
use crate::compute::Device;
use crate::compute::distance::Op;
use crate::compute::search::Metric;
use crate::io::ReadOptions;

/// Settings that depend on a layer's scale or attributes are in its [`Searcher`](super::Searcher).
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Settings {
    /// Whether the selection's neighbours are those within a radius, and not the `k` nearest.
    pub by_radius: bool,
    pub k: usize,
    /// The most neighbours that a point keeps of those within a radius, if `is_capped`.
    pub cap: usize,
    pub is_capped: bool,
    pub metric: Metric,
    /// Of the selection's neighbours by features, and of the UMAP-style layout.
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
    #[serde(skip)]
    pub devices: Devices,
    #[serde(skip)]
    pub read: ReadOptions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GraphKind {
    Nearest,
    Mutual,
    Radius,
}

/// A new value for one setting. Radii, the space and the batch are the active layer's.
#[derive(Clone, Debug)]
pub enum Setting {
    ByRadius(bool),
    K(usize),
    Radius(f64),
    Cap(Option<usize>),
    Metric(Metric),
    FeatureMetric(Metric),
    Space(Space),
    ColourByDistance(bool),
    GradientOf(Op),
    Batch(Option<String>),
    GraphKind(GraphKind),
    GraphK(usize),
    GraphRadius(f64),
    SampleSize(usize),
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

impl Workspace {
    pub(super) fn set(&mut self, setting: Setting) {
        let is_shared = matches!(setting, Setting::Metric(_) | Setting::Batch(_));
        let moves_distances = matches!(
            setting,
            Setting::Metric(_)
                | Setting::FeatureMetric(_)
                | Setting::Space(_)
                | Setting::ColourByDistance(_)
                | Setting::GradientOf(_)
        );
        let (moves_neighbours, moves_graph) = match setting {
            Setting::ByRadius(_)
            | Setting::K(_)
            | Setting::Radius(_)
            | Setting::FeatureMetric(_)
            | Setting::Space(_) => (true, false),
            Setting::GraphKind(_) | Setting::GraphK(_) | Setting::GraphRadius(_) => (false, true),
            Setting::Cap(_) => (self.settings.by_radius, self.settings.graph_kind == GraphKind::Radius),
            _ => (is_shared, is_shared),
        };
        self.store(setting);
        if moves_neighbours {
            self.request_neighbours();
        }
        if moves_distances {
            self.refresh_distances();
        }
        if moves_graph {
            self.refresh_graph();
        }
        if is_shared {
            self.refresh_assignment();
        }
    }

    fn store(&mut self, setting: Setting) {
        let settings = &mut self.settings;
        let layer = self.active.and_then(|id| self.scene.layer(id));
        let details = self.active.and_then(|id| self.details.get_mut(&id));
        match (setting, details) {
            (Setting::ByRadius(by_radius), _) => settings.by_radius = by_radius,
            (Setting::K(k), _) => settings.k = k,
            (Setting::Cap(cap), _) => (settings.is_capped, settings.cap) = (cap.is_some(), cap.unwrap_or(settings.cap)),
            (Setting::Metric(metric), _) => settings.metric = metric,
            (Setting::FeatureMetric(metric), _) => settings.feature_metric = metric,
            (Setting::ColourByDistance(is_on), _) => settings.colours_by_distance = is_on,
            (Setting::GradientOf(op), _) => settings.gradient_of = op,
            (Setting::GraphKind(kind), _) => settings.graph_kind = kind,
            (Setting::GraphK(k), _) => settings.graph_k = k,
            (Setting::SampleSize(size), _) => settings.sample_size = size,
            (Setting::Space(space), Some(details)) => {
                details.space = if details.features().is_some() { space } else { Space::Positions }
            }
            (Setting::Radius(radius), Some(details)) => {
                details.measured_mut().into_iter().for_each(|searcher| searcher.radius = radius)
            }
            (Setting::GraphRadius(radius), Some(details)) => {
                details.searcher.iter_mut().for_each(|searcher| searcher.graph_radius = radius)
            }
            (Setting::Batch(name), Some(details)) => {
                let batch = name.and_then(|name| layer?.dataset.attribute(&name));
                details.searchers_mut().for_each(|searcher| searcher.set_batch(batch));
            }
            (_, None) => {}
        }
    }
}
