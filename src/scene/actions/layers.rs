//! Adds, shows, hides and removes layers.

use super::selection;
use crate::scene::context::Context;
use crate::scene::error::Result;
use crate::scene::model::roles::LIVE_ROLES;
use crate::scene::model::{ColourBy, Layer, LayerId};

/// Adds a layer that was opened, and turns to it.
pub fn add(cx: &mut Context, layer: Layer) -> Result<LayerId> {
    let needs_layout = layer.positions().is_none();
    let id = cx.scene.add(layer);
    bring_forward(cx, id)?;
    cx.view.frame_new_layer(cx.scene);
    if needs_layout {
        super::layout::lay_out(cx, id, 2)?;
    }
    Ok(id)
}

/// Adds a layer that was made from `source`, in its frame of reference. The camera and the active
/// layer stay.
pub fn add_beside(cx: &mut Context, source: LayerId, mut layer: Layer) -> LayerId {
    if let Some(source) = cx.scene.layer(source) {
        layer.placement.frame = source.placement.frame;
        // A tool that runs here then renews the attribute that came along, and leaves no stale one
        // under its name.
        layer.roles = source.roles.clone();
        layer.roles.retain(|role, name| {
            !LIVE_ROLES.contains(&role.as_str()) && layer.dataset.attribute(name).is_some()
        });
    }
    layer.visible = cx
        .scene
        .visible_layers()
        .all(|other| other.placement.frame == layer.placement.frame);
    cx.scene.add(layer)
}

/// Shows a layer in place of the one that it was made from, with that one's look and batches.
pub fn add_instead(cx: &mut Context, source: LayerId, mut layer: Layer) -> Result<LayerId> {
    let earlier = cx.scene.get(source)?;
    layer.set_batch(earlier.spaces.batch());
    let keeps_look = match &earlier.appearance.colour_by {
        ColourBy::Attribute(name) => layer.dataset.attribute(name).is_some(),
        other => *other != ColourBy::Degree,
    };
    if keeps_look {
        layer.appearance = earlier.appearance.clone();
    }
    let id = add_beside(cx, source, layer);
    set_visible(cx, source, false)?;
    bring_forward(cx, id)?;
    Ok(id)
}

/// Shows and activates a layer, and hides those in other frames of reference, which would only lie
/// across it.
pub fn bring_forward(cx: &mut Context, id: LayerId) -> Result {
    let frame = cx.scene.get(id)?.placement.frame;
    let clashing: Vec<_> = cx
        .scene
        .layers
        .iter()
        .filter(|other| other.placement.frame != frame)
        .map(Layer::id)
        .collect();
    for other in clashing {
        set_visible(cx, other, false)?;
    }
    set_visible(cx, id, true)?;
    activate(cx, id)
}

pub fn activate(cx: &mut Context, id: LayerId) -> Result {
    cx.scene.get(id)?;
    if cx.scene.active != Some(id) {
        selection::clear(cx);
        cx.scene.active = Some(id);
    }
    Ok(())
}

pub fn set_visible(cx: &mut Context, id: LayerId, visible: bool) -> Result {
    cx.scene.get_mut(id)?.visible = visible;
    if !visible && cx.scene.active == Some(id) {
        selection::clear(cx);
    }
    Ok(())
}

pub fn remove(cx: &mut Context, id: LayerId) {
    let scene = &mut *cx.scene;
    scene
        .assignment
        .take_if(|assignment| assignment.from == id || assignment.to == id);
    scene.layers.retain(|layer| layer.id() != id);
    if scene.active == Some(id) {
        scene.active = scene
            .visible_layers()
            .last()
            .or(scene.layers.last())
            .map(Layer::id);
        selection::clear(cx);
    }
}
