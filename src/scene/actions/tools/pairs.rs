//! Pairs of matching points, picked on a scan and on its reference in turn.

use super::Tools;
use crate::data::Bounds;
use crate::scene::actions::{layers, selection, view};
use crate::scene::context::Context;
use crate::scene::error::{ActionError, Result};
use crate::scene::model::{Camera, Layer, LayerId, Scene};
use crate::tools::align::PickedPairs;

#[derive(Clone, Debug)]
pub struct Pairs {
    /// The scan and the reference.
    pub layers: [LayerId; 2],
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

    /// How far apart each pair lies under the pose that they give together, if they give one.
    pub fn residuals(&self, scene: &Scene) -> Option<Vec<f64>> {
        let [scan, reference] = self
            .layers
            .map(|id| Some(scene.layer(id)?.searcher().ok()?.whole().points()));
        let picked = PickedPairs::new(scan?, reference?, self.whole()).ok()?;
        Some(picked.residuals(picked.best_fit().ok()?))
    }

    fn keep_camera(&mut self, camera: Camera) {
        self.cameras[self.rows.len() % 2] = Some(camera);
    }
}

impl Tools {
    /// The pairs that were picked between this layer and its reference.
    pub fn pairs_of(&self, scene: &Scene, layer: &Layer) -> Option<&Pairs> {
        let reference = self.reference_of(scene, layer)?.id();
        self.pairs
            .as_ref()
            .filter(|pairs| pairs.layers == [layer.id(), reference])
    }

    /// The pairs, while they are being picked. Undo then takes those back, and no edit.
    pub fn picking(&self) -> Option<&Pairs> {
        self.pairs.as_ref().filter(|pairs| pairs.is_picking)
    }

    pub(super) fn pick_pairs(&mut self, cx: &mut Context, id: LayerId) -> Result {
        let layer = cx.scene.get(id)?;
        let reference = self
            .reference_of(cx.scene, layer)
            .ok_or(ActionError::NoReference)?
            .id();
        let rows = self
            .pairs_of(cx.scene, layer)
            .map_or(Vec::new(), |pairs| pairs.rows.clone());
        self.pairs = Some(Pairs {
            layers: [id, reference],
            rows,
            is_picking: true,
            cameras: [None; 2],
        });
        self.setup_mut(id).reference = Some(reference);
        self.show_awaited(cx)
    }

    pub(in crate::scene) fn stop_picking(&mut self, cx: &mut Context) -> Result {
        let Some(pairs) = self.pairs.as_mut().filter(|pairs| pairs.is_picking) else {
            return Ok(());
        };
        pairs.is_picking = false;
        pairs.rows.truncate(pairs.rows.len() / 2 * 2);
        pairs
            .layers
            .into_iter()
            .try_for_each(|id| layers::set_visible(cx, id, true))
    }

    pub(super) fn remove_last_pair(&mut self, cx: &mut Context) -> Result {
        if let Some(pairs) = &mut self.pairs {
            pairs.keep_camera(cx.scene.camera);
            pairs
                .rows
                .truncate(pairs.rows.len().saturating_sub(1) / 2 * 2);
        }
        self.show_awaited(cx)
    }

    pub(super) fn remove_pair(&mut self, place: usize) -> Result {
        if let Some(pairs) = self
            .pairs
            .as_mut()
            .filter(|pairs| place < pairs.whole().len())
        {
            pairs.rows.drain(2 * place..2 * place + 2);
        }
        Ok(())
    }

    /// Turns a click on the awaited layer from a selection into one end of a pair.
    pub(super) fn take_pick(&mut self, cx: &mut Context) -> Result {
        let Some(pairs) = self.pairs.as_mut().filter(|pairs| pairs.is_picking) else {
            return Ok(());
        };
        let Some(pick) = cx
            .scene
            .selection
            .as_ref()
            .filter(|pick| pick.layer == pairs.awaited())
        else {
            return Ok(());
        };
        pairs.keep_camera(cx.scene.camera);
        pairs.rows.push(pick.row);
        self.show_awaited(cx)
    }

    /// Hides the other layer of the two, so that a click cannot land on it.
    fn show_awaited(&self, cx: &mut Context) -> Result {
        let Some(pairs) = self.picking() else {
            return Ok(());
        };
        selection::clear(cx);
        layers::activate(cx, pairs.layers[0])?;
        for id in pairs.layers {
            layers::set_visible(cx, id, id == pairs.awaited())?;
        }
        if !lie_together(cx.scene, pairs.layers) {
            match pairs.cameras[pairs.rows.len() % 2] {
                Some(camera) => cx.view.jump_to(cx.scene, camera),
                None => view::fit_layer(cx, pairs.awaited())?,
            }
        }
        Ok(())
    }
}

/// Whether one view can show the same place on both.
pub(super) fn lie_together(scene: &Scene, layers: [LayerId; 2]) -> bool {
    let [first, second] = layers.map(|id| scene.layer(id)?.bounds());
    let is_snug =
        |(a, b): (Bounds, Bounds)| a.union(b).diagonal() < 1.5 * a.diagonal().max(b.diagonal());
    first.zip(second).is_some_and(is_snug)
}
