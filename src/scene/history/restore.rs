//! Puts a snapshot in place of the scene.

use std::sync::Arc;

use super::edit::same;
use super::snapshot::{LayerSnapshot, Snapshot, without_indexes};
use crate::scene::context::Context;
use crate::scene::error::Result;
use crate::scene::jobs::Task;
use crate::scene::model::Layer;
use crate::scene::{Workspace, actions};

pub fn restore(workspace: &mut Workspace, snapshot: Snapshot) -> Result {
    let changes_stage = snapshot.stage() != Snapshot::of(workspace).stage();
    let (controllers, mut cx) = workspace.split();
    let cx = &mut cx;
    controllers.release(cx)?;
    drop_stale_selection(cx, &snapshot);

    let mut outgoing = std::mem::take(&mut cx.scene.layers);
    let mut unfinished = Vec::new();
    for LayerSnapshot {
        layer,
        is_moving,
        graph_settings,
    } in snapshot.layers
    {
        // The snapshot stays in the history, and must not come to hold what is built from now on.
        let mut layer = without_indexes(layer);
        let id = layer.id();
        let present = outgoing.extract_if(.., |present| present.id() == id).next();
        if !present
            .as_ref()
            .is_some_and(|present| present.placement.has_epoch_of(&layer.placement))
        {
            cx.jobs.cancel_task(&Task::Layout(id));
            unfinished.extend(
                layer
                    .placement
                    .layout_dim
                    .filter(|_| is_moving)
                    .map(|dim| (id, dim)),
            );
        }
        if let Some(present) = present {
            let has_other_graph = !same(&present.graph, &layer.graph);
            carry_over(&mut layer, present);
            if let (Some((kind, k, radius)), Some(searcher), true) =
                (graph_settings, &mut layer.spaces.main, has_other_graph)
            {
                cx.settings.graph_kind = kind;
                cx.settings.graph_k = k;
                searcher.graph_radius = radius;
            }
        }
        cx.scene.add(layer);
    }
    cx.scene.assignment = snapshot.assignment;
    cx.scene.region = snapshot.region;
    if (changes_stage || cx.scene.active_layer().is_none()) && cx.scene.active != snapshot.active {
        actions::clear_selection(cx);
        cx.scene.active = snapshot.active;
    }
    if changes_stage {
        cx.view.jump_to(cx.scene, snapshot.camera);
    }
    for (id, dim) in unfinished {
        // Running it again is no new edit.
        let epoch = Arc::clone(&cx.scene.get(id)?.placement.epoch);
        actions::lay_out(cx, id, dim)?;
        cx.scene.get_mut(id)?.placement.epoch = epoch;
    }
    Ok(())
}

/// Drops the selection if its rows are about to go, and the walks if their graph is.
fn drop_stale_selection(cx: &mut Context, snapshot: &Snapshot) {
    let Some((_, layer)) = cx.scene.selected() else {
        return;
    };
    let incoming = snapshot.layer(layer.id()).map(|kept| &kept.layer);
    match incoming.filter(|incoming| incoming.visible && incoming.row_count() == layer.row_count())
    {
        None => actions::clear_selection(cx),
        Some(incoming) if !same(&incoming.graph, &layer.graph) => actions::stop_walks(cx),
        Some(_) => {}
    }
}

/// Takes over what is not an edit, and what would be slow to make again, from the layer as it is
/// now.
fn carry_over(layer: &mut Layer, mut present: Layer) {
    if present.as_opened.is_some() {
        layer.show_rows_of(&present);
    }
    if layer.placement.has_epoch_of(&present.placement) {
        layer.follow_positions_of(&present);
        if layer.is_projected() {
            layer.spaces.second.clone_from(&present.spaces.second);
        }
    }
    if same(&layer.dataset.features, &present.dataset.features) {
        layer.spaces.active = present.spaces.active;
        layer.training = present.training.take();
    }
    for own in layer.spaces.iter_mut() {
        let Some(built) = present
            .spaces
            .iter()
            .find(|built| Arc::ptr_eq(built.given(), own.given()))
        else {
            continue;
        };
        *own = built.clone();
        let [was, is] =
            [&present.dataset, &layer.dataset].map(|dataset| dataset.attribute(built.batch()?));
        if was.map(|batch| Arc::as_ptr(&batch.values)) != is.map(|batch| Arc::as_ptr(&batch.values))
        {
            own.set_batch(is);
        }
    }
    for own in layer.graphs.walkers_mut() {
        if let Some(built) = present
            .graphs
            .walkers_mut()
            .find(|built| Arc::ptr_eq(built.graph(), own.graph()))
        {
            *own = Arc::clone(built);
        }
    }
}
