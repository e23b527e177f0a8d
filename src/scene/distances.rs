//! Distances from the selection: to a second row under every measure, and to all rows as the layer's colours.

use super::{ColourBy, ColourMap, LayerId, Searcher, Selection, Task, Workspace, robust_range};
use crate::compute::Run;
use crate::compute::distance::{self, Op};
use crate::compute::search::Metric;
use crate::data::{Matrix, Progress, parallel};

/// The role of the attribute that holds each row's distance to the selection, under L2 or L1.
pub const DISTANCE: &str = "distance";
/// The role of the attribute that holds its cosine similarity or its dot product.
pub const SIMILARITY: &str = "similarity";

/// A second row of the selection's layer, held against the selection.
#[derive(Clone, Debug, PartialEq)]
pub struct Pair {
    pub row: u32,
    /// Under each of [`Op::ALL`], once a job has answered.
    pub values: Option<[f64; 4]>,
    /// Of the chosen distance, at the selection and at this row, if the space is that of the positions.
    pub gradients: Option<[[f64; 3]; 2]>,
}

impl Workspace {
    /// With no selection in this layer to compare it with, the row is selected instead.
    pub(super) fn select_second(&mut self, id: LayerId, row: u32) {
        match self.selected().filter(|(selection, _)| selection.layer == id) {
            Some((selection, layer)) => {
                let is_other = row != selection.row && (row as usize) < layer.dataset.len();
                self.scene.pair = is_other.then_some(Pair { row, values: None, gradients: None });
                self.refresh_pair();
            }
            None => self.select(id, row),
        }
    }

    pub(super) fn refresh_distances(&mut self) {
        self.refresh_pair();
        self.refresh_shading();
    }

    /// The selection and the space that it is measured in.
    fn origin(&self) -> Option<(LayerId, u32, Searcher)> {
        let (&Selection { layer: id, row, .. }, layer) = self.selected()?;
        Some((id, row, self.details(layer).measured()?.clone()))
    }

    pub(super) fn refresh_pair(&mut self) {
        self.jobs.cancel(|task| *task == Task::Pair);
        let (origin, chosen) = (self.origin(), self.settings.gradient_of);
        let Some(pair) = &mut self.scene.pair else { return };
        let second = pair.row;
        let Some((_, first, searcher)) = origin else {
            return *pair = Pair { row: second, values: None, gradients: None };
        };
        let device = self.settings.devices.leading();
        let compare = move |progress: &Progress| {
            let [a, b] = [first, second].map(|row| searcher.whole().points().select(&[row]));
            let (run, ones) = (Run { device, progress: progress.clone() }, Matrix::new(vec![1.0_f32], 1));
            let (mut values, mut gradients) = ([0.0; 4], None);
            for (value, op) in values.iter_mut().zip(Op::ALL) {
                let upstream = (op == chosen && !searcher.is_of_features()).then_some(&ones);
                let found = distance::rows(&a, &b, op, upstream, &run)?.value;
                *value = found.values.get(0, 0);
                gradients = gradients.or(found.gradients.map(|both| both.map(|gradient| gradient.position(0))));
            }
            // Remarks on the device belong to the timings.
            progress.take_notes();
            Ok(Pair { row: second, values: Some(values), gradients })
        };
        self.request(Task::Pair, "Comparing two rows", compare, |this, pair| this.scene.pair = Some(pair));
    }

    pub(super) fn refresh_shading(&mut self) {
        let Some((id, row, searcher)) = self.origin().filter(|_| self.settings.colours_by_distance) else {
            self.jobs.cancel(|task| *task == Task::Shade);
            let Some(id) = self.active else { return };
            return [DISTANCE, SIMILARITY].into_iter().for_each(|role| self.forget(id, role));
        };
        let (op, role, stale) = match self.settings.metric_in(&searcher) {
            Metric::L2 => (Op::HalfSquaredL2, DISTANCE, SIMILARITY),
            Metric::L1 => (Op::L1, DISTANCE, SIMILARITY),
            Metric::Cosine => (Op::CosineSimilarity, SIMILARITY, DISTANCE),
            Metric::Dot => (Op::Dot, SIMILARITY, DISTANCE),
        };
        let device = self.settings.devices.leading();
        let measure = move |progress: &Progress| {
            let (points, run) = (searcher.whole().points(), Run { device, progress: progress.clone() });
            let found = distance::rows(points, &points.select(&[row]), op, None, &run)?.value.values;
            progress.take_notes();
            let shown = |value: f64| if op == Op::HalfSquaredL2 { (2.0 * value).sqrt() } else { value };
            let values = parallel::collect(points.len(), |row| shown(found.get(row, 0)));
            let [low, high] = robust_range(values.len(), |row| values[row]);
            // The rows most like the selection are the brightest, whichever way the measure runs.
            Ok((values, if role == DISTANCE { [high, low] } else { [low, high] }))
        };
        self.request(Task::Shade, "Colouring by distance", measure, move |this, (values, range)| {
            let Some(is_new) = this.details.get(&id).map(|details| !details.derived.contains_key(role)) else { return };
            this.forget(id, stale);
            this.derive(id, role, Some(values.into()));
            let colour_by = ColourBy::Attribute(this.details[&id].derived[role].clone());
            let Some(look) = this.scene.layer_mut(id).map(|layer| &mut layer.appearance) else { return };
            if is_new {
                (look.colour_by, look.map) = (colour_by.clone(), ColourMap::Viridis);
            }
            if look.colour_by == colour_by {
                look.range = Some(range);
            }
        });
    }

    /// Takes the attribute away, and gives the layer back the colours that it had before.
    fn forget(&mut self, id: LayerId, role: &'static str) {
        let Some(live) = self.scene.layer(id).and_then(|layer| self.derived_colouring(layer, role)) else { return };
        let coloured = self.scene.layer_mut(id).filter(|layer| layer.appearance.colour_by == live);
        if let Some((layer, before)) = coloured.zip(self.edits.present().layer(id)) {
            layer.appearance.take_colours_of(&before.layer.appearance);
        }
        self.derive(id, role, None);
    }
}
