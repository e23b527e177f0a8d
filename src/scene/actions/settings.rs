//! Changes one setting. Whatever depends on it notices by itself.

use crate::compute::distance::Op;
use crate::compute::search::Metric;
use crate::scene::context::Context;
use crate::scene::error::{ActionError, Result};
use crate::scene::model::{GraphKind, Layer, Scene, Space};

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

pub fn set(cx: &mut Context, setting: Setting) -> Result {
    let settings = &mut *cx.settings;
    match setting {
        Setting::ByRadius(by_radius) => settings.by_radius = by_radius,
        Setting::K(k) => settings.k = k,
        Setting::Cap(cap) => {
            settings.is_capped = cap.is_some();
            settings.cap = cap.unwrap_or(settings.cap);
        }
        Setting::Metric(metric) => settings.metric = metric,
        Setting::FeatureMetric(metric) => settings.feature_metric = metric,
        Setting::ColourByDistance(is_on) => settings.colours_by_distance = is_on,
        Setting::GradientOf(op) => settings.gradient_of = op,
        Setting::GraphKind(kind) => settings.graph_kind = kind,
        Setting::GraphK(k) => settings.graph_k = k,
        Setting::SampleSize(size) => settings.sample_size = size,
        Setting::Space(space) => active(cx.scene)?.spaces.set_active(space),
        Setting::Radius(radius) => {
            active(cx.scene)?
                .spaces
                .measured_mut()
                .ok_or(ActionError::NoCoordinates)?
                .radius = radius;
        }
        Setting::GraphRadius(radius) => {
            active(cx.scene)?
                .spaces
                .main
                .as_mut()
                .ok_or(ActionError::NoCoordinates)?
                .graph_radius = radius;
        }
        Setting::Batch(name) => active(cx.scene)?.set_batch(name.as_deref()),
    }
    Ok(())
}

fn active(scene: &mut Scene) -> Result<&mut Layer> {
    scene.get_mut(scene.active.ok_or(ActionError::NoLayer)?)
}
