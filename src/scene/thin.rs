//! Farthest-point sampling of a layer, into a new one that lies over it.

use std::sync::Arc;

use super::open::prepare;
use super::{ColourBy, LayerId, Searcher, Task, Workspace};
use crate::data::Progress;

/// Hues that scans and the colour maps seldom have. Successive samples take turns.
const TINTS: [[u8; 3]; 3] = [[255, 84, 160], [255, 138, 48], [178, 132, 255]];

impl Workspace {
    /// The source stays active and the camera stays put, so that another size is one click away.
    pub(super) fn thin(&mut self, id: LayerId) {
        let (Some(layer), Some(searcher)) = (self.scene.layer(id), self.searcher(id)) else { return };
        let (dataset, source) = (layer.dataset.clone(), layer.name.clone());
        let (size, metric, devices) = (self.settings.sample_size, self.settings.metric, self.settings.devices);
        let projection = layer.positions().filter(|_| layer.is_projected()).cloned();
        let sample = move |progress: &Progress| {
            let (index, title) = (searcher.index()?, format!("{size} farthest"));
            let size = size.min(dataset.len());
            let (rows, measurement) = devices.measure(&title, progress, |run| index.farthest(size, metric, run))?;
            let (mut layer, mut details) = prepare(format!("{title} of {source}"), dataset.select(&rows), progress)?;
            // The sample's own projection would not lie over its source.
            if let Some(positions) = projection.map(|shown| Arc::new(shown.select(&rows))) {
                details.set_second_searcher(Searcher::new(Arc::clone(&positions), &layer.dataset));
                layer.set_positions(positions);
            }
            for own in details.searchers_mut() {
                own.set_batch(searcher.batch().and_then(|name| layer.dataset.attribute(name)));
            }
            Ok((layer, details, measurement))
        };
        self.request(Task::Thin(id), "Sampling", sample, move |this, (mut layer, details, measurement)| {
            let earlier = this.scene.layers.iter().filter(|layer| layer.is_overlay).count();
            layer.appearance.colour_by = ColourBy::Uniform(TINTS[earlier % TINTS.len()]);
            layer.is_overlay = true;
            this.add_beside(id, layer, details);
            this.record(Task::Thin(id), measurement);
        });
    }
}
