//! Selects a row, and a second one to compare with it. Neighbours, distances and walks then follow
//! by themselves.

use super::layers;
use super::region::{RegionChange, Regions};
use crate::scene::context::Context;
use crate::scene::error::{ActionError, Result};
use crate::scene::jobs::Task;
use crate::scene::model::region::Combine;
use crate::scene::model::{Layer, LayerId, Pair, Selection};

pub fn select(cx: &mut Context, id: LayerId, row: u32) -> Result {
    let layer = cx.scene.get(id)?;
    check_row(layer, row)?;
    if !layer.visible {
        layers::bring_forward(cx, id)?;
    }
    layers::activate(cx, id)?;
    if cx.scene.selection_at(id, row).is_none() {
        cx.scene.selection = Some(Selection::new(id, row));
        cx.scene.pair = None;
    }
    cx.scene.selections_made += 1;
    Ok(())
}

pub fn select_rows(cx: &mut Context, regions: &mut Regions, id: LayerId, rows: Vec<u32>) -> Result {
    let layer = cx.scene.get(id)?;
    rows.iter().try_for_each(|&row| check_row(layer, row))?;
    if !layer.visible {
        layers::bring_forward(cx, id)?;
    }
    layers::activate(cx, id)?;
    clear(cx);
    cx.jobs.cancel_task(&Task::Region);
    regions.change(cx, RegionChange::Deselect)?;
    match rows[..] {
        [] => Ok(()),
        [row] => select(cx, id, row),
        _ => regions.change(
            cx,
            RegionChange::SelectRows(Combine::Replace, rows.into_iter().collect()),
        ),
    }
}

/// With no selection in this layer to compare it with, the row is selected instead.
pub fn select_second(cx: &mut Context, id: LayerId, row: u32) -> Result {
    let Some((selection, layer)) = cx
        .scene
        .selected()
        .filter(|(selection, _)| selection.layer == id)
    else {
        return select(cx, id, row);
    };
    check_row(layer, row)?;
    if row == selection.row {
        cx.scene.pair = None;
    } else if cx.scene.pair.as_ref().is_none_or(|pair| pair.row != row) {
        cx.scene.pair = Some(Pair::new(row));
    }
    Ok(())
}

pub fn go_to(cx: &mut Context, id: LayerId, row: u32) -> Result {
    select(cx, id, row)?;
    cx.view.bring_into_view(cx.scene, id, row);
    Ok(())
}

/// Drops the selection and its walks.
pub fn clear(cx: &mut Context) {
    super::walks::stop(cx);
    cx.jobs.cancel_task(&Task::Find);
    cx.scene.selection = None;
    cx.scene.pair = None;
}

pub fn check_row(layer: &Layer, row: u32) -> Result {
    let rows = layer.dataset.len();
    if (row as usize) < rows {
        Ok(())
    } else {
        Err(ActionError::NoSuchRow { row, rows })
    }
}
