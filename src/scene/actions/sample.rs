//! Farthest-point sampling of a layer, into a new one that lies over it.

use std::sync::Arc;

use super::layers;
use crate::data::Progress;
use crate::scene::context::Context;
use crate::scene::error::Result;
use crate::scene::jobs::Task;
use crate::scene::model::{ColourBy, Layer, LayerId, Settings};

/// Hues that scans and the colour maps seldom have. Successive samples take turns.
const TINTS: [[u8; 3]; 3] = [[255, 84, 160], [255, 138, 48], [178, 132, 255]];

/// The source stays active and the camera stays put, so that another size is one click away.
pub fn sample(cx: &mut Context, id: LayerId) -> Result {
    let source = cx.scene.get(id)?.clone();
    let searcher = source.searcher()?.clone();
    let Settings {
        sample_size,
        metric,
        devices,
        ..
    } = *cx.settings;
    let work = move |progress: &Progress| {
        let index = searcher.index()?;
        let title = format!("{sample_size} farthest");
        let size = sample_size.min(source.dataset.len());
        let (rows, measurement) =
            devices.measure(&title, progress, |run| index.farthest(size, metric, run))?;
        let mut layer = Layer::prepare(
            format!("{title} of {}", source.name),
            source.dataset.select(&rows),
            source.frame.clone(),
            progress,
        )?;
        // The sample's own projection would not lie over its source.
        if let Some(shown) = source.positions().filter(|_| source.is_projected()) {
            layer.set_searchable_positions(Arc::new(shown.select(&rows)));
        }
        layer.set_batch(searcher.batch());
        Ok((layer.derived_from(&source, &rows), measurement))
    };
    cx.request(
        Task::Sample(id),
        "Sampling",
        work,
        move |cx, (mut layer, measurement)| {
            let earlier = cx
                .scene
                .layers
                .iter()
                .filter(|layer| layer.is_overlay)
                .count();
            layer.appearance.colour_by = ColourBy::Uniform(TINTS[earlier % TINTS.len()]);
            layer.is_overlay = true;
            layers::add_beside(cx, id, layer);
            cx.measurements.record(Task::Sample(id), measurement);
            Ok(())
        },
    );
    Ok(())
}
