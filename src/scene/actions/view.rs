//! What the user asks of the camera.

use super::layers;
use crate::scene::context::Context;
use crate::scene::error::{ActionError, Result};
use crate::scene::model::{Camera, ColourBy, LayerId, Side, Up};

#[derive(Clone, Copy, Debug)]
pub enum ViewChange {
    /// The view now has this width over height.
    Resize(f64),
    Set(Camera),
    /// Centres a position, and orbits around it from now on.
    Pivot([f64; 3]),
    /// Frames the visible layers, as far as they are not clipped.
    Fit,
    /// Shows a layer and frames it.
    FitLayer(LayerId),
    /// Frames the walks if there are any, or else the selection and its neighbours.
    FitSelection,
    From(Side),
    SetOrthographic(bool),
    SetUp(Up),
}

pub fn change(cx: &mut Context, change: ViewChange) -> Result {
    match change {
        ViewChange::Resize(aspect) => cx.view.aspect = aspect,
        ViewChange::Set(camera) => cx.view.jump_to(cx.scene, camera),
        ViewChange::Pivot(point) => cx.view.fly_to_pivot(cx.scene, point),
        ViewChange::Fit => cx.view.fly_to_all(cx.scene),
        ViewChange::FitLayer(id) => fit_layer(cx, id)?,
        ViewChange::FitSelection if cx.scene.selection.is_none() => {
            return Err(ActionError::NoSelection);
        }
        ViewChange::FitSelection => cx.view.fly_to_selection(cx.scene),
        ViewChange::From(side) => {
            let mut goal = cx.scene.camera;
            if cx.scene.is_flat() {
                goal.top_view();
            } else {
                goal.look_from(side);
            }
            cx.view
                .fly_to(cx.scene, cx.scene.fitted_to_clip(goal, cx.view.aspect));
        }
        ViewChange::SetOrthographic(orthographic) => {
            cx.view.set_orthographic(cx.scene, orthographic)
        }
        ViewChange::SetUp(up) => set_up(cx, up),
    }
    Ok(())
}

pub fn fit_layer(cx: &mut Context, id: LayerId) -> Result {
    let layer = cx.scene.get(id)?;
    if layer.visible {
        cx.view.fly_to_points(cx.scene, layer.outline(), 1.0);
    } else {
        layers::bring_forward(cx, id)?;
        cx.view.frame_new_layer(cx.scene);
    }
    Ok(())
}

fn set_up(cx: &mut Context, up: Up) {
    cx.view.stop();
    if up != cx.scene.camera.up {
        // Heights are about to be those along another axis.
        let looks = cx
            .scene
            .layers
            .iter_mut()
            .map(|layer| &mut layer.appearance);
        for look in looks.filter(|look| look.colour_by == ColourBy::Height) {
            look.range = None;
            look.filter = None;
        }
    }
    cx.scene.camera.up = up;
    cx.scene.reset_view(cx.view.aspect);
}
