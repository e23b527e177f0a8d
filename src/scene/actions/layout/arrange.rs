//! The user's own say in where a graph's nodes are.

use std::sync::Arc;

use super::{lay_out, move_to_frame};
use crate::compute::layout::LayoutSettings;
use crate::scene::context::Context;
use crate::scene::error::{ActionError, Result};
use crate::scene::jobs::Task;
use crate::scene::model::{Layer, LayerId, PlotAxis};

#[derive(Clone, Debug)]
pub enum Arrangement {
    /// Moves a node to a position, and pins it. If it is among the selected ones, they all move.
    Drag(u32, [f64; 3]),
    /// Pins the selected nodes where they are, or frees them if all have pins.
    TogglePins,
    UnpinAll,
    /// Starts the layout afresh with these.
    SetForces(LayoutSettings),
    /// Places the nodes by two of their values.
    Plot([PlotAxis; 2]),
}

pub fn arrange(cx: &mut Context, id: LayerId, change: Arrangement) -> Result {
    match change {
        Arrangement::Drag(row, to) => drag(cx, id, row, to)?,
        Arrangement::TogglePins => toggle_pins(cx, id)?,
        Arrangement::UnpinAll => cx.scene.get_mut(id)?.placement.pins = Arc::default(),
        Arrangement::SetForces(forces) => {
            let placement = &mut cx.scene.get_mut(id)?.placement;
            placement.forces = forces;
            let dim = placement.layout_dim.unwrap_or(2);
            lay_out(cx, id, dim)?;
        }
        Arrangement::Plot(axes) => plot(cx, id, axes)?,
    }
    Ok(())
}

fn drag(cx: &mut Context, id: LayerId, row: u32, to: [f64; 3]) -> Result {
    let rows = match cx.scene.region.selected_in(id) {
        Some(selected) if selected.contains(row as usize) => selected.rows(),
        _ => vec![row],
    };
    let layer = pinnable(cx, id)?;
    let from = layer
        .position(row)
        .filter(|_| to.iter().all(|value| value.is_finite()));
    let from = from.ok_or(ActionError::NoCoordinates)?;
    let moved = |row| {
        let own = layer.position(row)?;
        Some((
            row,
            std::array::from_fn(|axis| own[axis] - from[axis] + to[axis]),
        ))
    };
    let moves = Vec::from_iter(rows.into_iter().filter_map(moved));
    layer.move_rows(&moves);
    Arc::make_mut(&mut layer.placement.pins).extend(moves);
    // A view that followed the layout would slide from under the pointer.
    cx.view.stop();
    Ok(())
}

fn toggle_pins(cx: &mut Context, id: LayerId) -> Result {
    let rows = cx.scene.selected_rows(id);
    let layer = pinnable(cx, id)?;
    if rows.is_empty() {
        return Err(ActionError::NoSelection);
    }
    let places = Vec::from_iter(
        rows.iter()
            .filter_map(|&row| Some((row, layer.position(row)?))),
    );
    let pins = Arc::make_mut(&mut layer.placement.pins);
    if places.iter().all(|(row, _)| pins.contains_key(row)) {
        pins.retain(|row, _| rows.binary_search(row).is_err());
    } else {
        pins.extend(places);
    }
    Ok(())
}

fn pinnable<'a>(cx: &'a mut Context, id: LayerId) -> Result<&'a mut Layer> {
    let layer = cx.scene.get_mut(id)?;
    layer
        .can_pin()
        .then_some(layer)
        .ok_or(ActionError::CannotPin)
}

fn plot(cx: &mut Context, id: LayerId, axes: [PlotAxis; 2]) -> Result {
    let layer = cx.scene.get_mut(id)?;
    if !layer.is_graph() {
        return Err(ActionError::NoGraph);
    }
    layer.place_by(axes)?;
    let placement = &mut layer.placement;
    placement.restart(Some(2));
    placement.projection = None;
    placement.saved = None;
    placement.pins = Arc::default();
    cx.jobs.cancel_task(&Task::Layout(id));
    move_to_frame(cx, id, Some(id))?;
    cx.view.frame_new_layer(cx.scene);
    Ok(())
}

/// Places a plot's nodes again once a tool or a label has changed their values.
pub(super) fn renew_plot(layer: &mut Layer) {
    if let Some(axes) = layer.outdated_axes()
        && layer.place_by(axes).is_ok()
    {
        layer.placement.restart(Some(2));
    }
}
