//! Aligns a layer with its reference, from pairs of points that are picked on each in turn.

use nalgebra::Vector3;

use super::{Aligned, STALE_IF_MOVED, Tool};
use crate::analysis;
use crate::data::{Bounds, Progress};
use crate::scene::open::prepare;
use crate::scene::{Camera, LayerId, ViewChange, Workspace};

#[derive(Clone, Debug)]
pub struct Pairs {
    /// The scan and the reference.
    pub layers: [LayerId; 2],
    pub(super) sizes: [usize; 2],
    /// Rows of the two in turn, so that an odd one waits for its partner.
    pub rows: Vec<u32>,
    pub is_picking: bool,
    /// Layers that lie apart are each seen from where they were left.
    cameras: [Option<Camera>; 2],
}

impl Pairs {
    pub fn whole(&self) -> &[[u32; 2]] {
        self.rows.as_chunks().0
    }

    /// The layer that the next click should be on.
    pub fn awaited(&self) -> LayerId {
        self.layers[self.rows.len() % 2]
    }
}

impl Workspace {
    /// The pairs that were picked between this layer and its reference.
    pub fn pairs_of(&self, id: LayerId) -> Option<&Pairs> {
        let reference = self.reference_of(self.scene.layer(id)?)?.id();
        self.tools.pairs.as_ref().filter(|pairs| pairs.layers == [id, reference])
    }

    pub(super) fn align(&mut self, id: LayerId) -> Option<()> {
        self.stop_picking();
        let layer = self.scene.layer(id)?;
        let other = self.reference_of(layer)?;
        let (reference, target) = (other.id(), other.dataset.clone());
        let (searchers, devices) = ([self.searcher(id)?, self.searcher(reference)?], self.settings.devices);
        let pairs = self.pairs_of(id).map_or(Vec::new(), |pairs| pairs.whole().to_vec());
        let (dataset, name) = (self.dataset_without(layer, STALE_IF_MOVED), format!("Aligned {}", layer.name));
        let (middle, task) = (layer.bounds()?.centre(), Tool::Align.task(id));
        let work = move |progress: &Progress| {
            let align = |run: &_| analysis::align(searchers[0].whole(), searchers[1].whole(), &pairs, run);
            let (alignment, measurement) = devices.measure("Alignment", progress, align)?;
            let made = prepare(name, analysis::moved(&dataset, alignment.motion, &target), progress)?;
            let shift = (Vector3::from(alignment.motion.point(middle)) - Vector3::from(middle)).norm();
            Ok((made, Aligned { scan: id, reference, pairs, alignment, shift }, measurement))
        };
        self.request(task.clone(), "Aligning", work, move |this, (made, aligned, measurement)| {
            let (rows, is_far) = (made.0.dataset.len(), !this.lie_together([id, reference]));
            let Some(made) = this.succeed(id, made) else { return };
            this.findings_for(made, rows).into_iter().for_each(|found| found.aligned = Some(aligned.clone()));
            this.store_dials(made, |dials| dials.reference = Some(reference));
            this.set_visible(reference, true);
            if is_far {
                this.change_view(ViewChange::Fit);
            }
            this.record(task, measurement);
        });
        Some(())
    }

    pub(super) fn pick_pairs(&mut self, id: LayerId) -> Option<()> {
        let layer = self.scene.layer(id)?;
        let both = [layer, self.reference_of(layer)?];
        let (layers, sizes) = (both.map(|layer| layer.id()), both.map(|layer| layer.dataset.len()));
        let rows = self.pairs_of(id).map_or(Vec::new(), |pairs| pairs.rows.clone());
        self.tools.pairs = Some(Pairs { layers, sizes, rows, is_picking: true, cameras: [None; 2] });
        self.store_dials(id, |dials| dials.reference = Some(layers[1]));
        self.show_awaited();
        Some(())
    }

    pub(super) fn stop_picking(&mut self) {
        let Some(pairs) = self.tools.pairs.as_mut().filter(|pairs| pairs.is_picking) else { return };
        pairs.is_picking = false;
        pairs.rows.truncate(pairs.rows.len() / 2 * 2);
        pairs.layers.into_iter().for_each(|id| self.set_visible(id, true));
    }

    pub(super) fn remove_last_pair(&mut self) {
        if let Some(pairs) = &mut self.tools.pairs {
            pairs.cameras[pairs.rows.len() % 2] = Some(self.scene.camera);
            pairs.rows.truncate(pairs.rows.len().saturating_sub(1) / 2 * 2);
        }
        self.show_awaited();
    }

    /// Turns a click on the awaited layer from a selection into one end of a pair.
    pub(super) fn take_pick(&mut self) {
        let Some(pairs) = self.tools.pairs.as_mut().filter(|pairs| pairs.is_picking) else { return };
        if let Some(selection) = self.scene.selection.as_ref().filter(|selection| selection.layer == pairs.awaited()) {
            pairs.cameras[pairs.rows.len() % 2] = Some(self.scene.camera);
            pairs.rows.push(selection.row);
            self.show_awaited();
        }
    }

    /// Hides the other layer of the two, so that a click cannot land on it.
    fn show_awaited(&mut self) {
        let Some(pairs) = self.tools.pairs.clone().filter(|pairs| pairs.is_picking) else { return };
        self.clear_selection();
        self.activate(pairs.layers[0]);
        pairs.layers.into_iter().for_each(|id| self.set_visible(id, id == pairs.awaited()));
        if !self.lie_together(pairs.layers) {
            let camera = pairs.cameras[pairs.rows.len() % 2];
            self.change_view(camera.map_or(ViewChange::FitLayer(pairs.awaited()), ViewChange::Set));
        }
    }

    /// Whether one view can show the same place on both.
    fn lie_together(&self, layers: [LayerId; 2]) -> bool {
        let bounds = layers.map(|id| self.scene.layer(id)?.bounds());
        let is_snug = |(a, b): (Bounds, Bounds)| a.union(b).diagonal() < 1.5 * a.diagonal().max(b.diagonal());
        bounds[0].zip(bounds[1]).is_some_and(is_snug)
    }
}
