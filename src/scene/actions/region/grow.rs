//! Grows the selection along a graph's edges.

use crate::data::{Graph, Progress};
use crate::scene::context::Context;
use crate::scene::error::{ActionError, Result};
use crate::scene::jobs::Task;
use crate::scene::model::region::{Combine, Gesture, RegionSelection, VisibilityFilter};
use crate::scene::model::{Layer, Notice, Scene};

const TITLE: &str = "Growing the selection";

/// The edges that are followed from a selected node. An undirected graph has only one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hop {
    Either,
    In,
    Out,
}

pub(super) fn check(scene: &Scene, layer: &Layer) -> Result {
    layer.graph.as_ref().ok_or(ActionError::NoGraph)?;
    if scene.selected_count(layer.id()) == 0 {
        return Err(ActionError::NoSelection);
    }
    Ok(())
}

/// Adds the neighbours that are in sight, and says if there are others.
pub(super) fn grow(cx: &mut Context, layer: Layer, hop: Hop) {
    let Some(graph) = layer.graph.clone() else {
        return;
    };
    let mut rows = cx.scene.selected_rows(layer.id());
    let start = cx.scene.region.selection.clone();
    let filter = VisibilityFilter::of(cx.scene, &layer);
    let work = move |progress: &Progress| {
        let filter = filter.among(layer.passing(&layer.appearance.conditions, progress)?.rows);
        let in_sight = filter.test();
        let (shown, hidden): (Vec<_>, Vec<_>) =
            next_to(&graph, &rows, hop).partition(|&row| in_sight(row as usize).is_some());
        if shown.is_empty() {
            return Ok((None, hidden.len()));
        }
        rows.extend(shown);
        let gesture = Gesture::of_rows(Combine::Replace, rows.into_iter().collect());
        Ok((
            RegionSelection::after(None, gesture, &layer, progress)?,
            hidden.len(),
        ))
    };
    cx.request(Task::Region, TITLE, work, move |cx, (grown, hidden)| {
        // It was cleared or undone meanwhile.
        if cx.scene.region.selection != start {
            return Ok(());
        }
        if hidden > 0 {
            let text = format!("Neighbours that are out of sight were left out: {hidden}. Remove the filter or the clip to reach them.");
            cx.notices.post(Notice::note(TITLE, text));
        } else if grown.is_none() {
            cx.notices.post(Notice::note(TITLE, "No further node is a hop away."));
        }
        cx.scene.region.selection = grown.or(start);
        Ok(())
    });
}

/// The other nodes that are one hop from any of `rows`.
fn next_to(graph: &Graph, rows: &[u32], hop: Hop) -> impl Iterator<Item = u32> + use<> {
    let mut is_selected = vec![false; graph.node_count()];
    for &row in rows {
        is_selected[row as usize] = true;
    }
    let mut is_reached = vec![false; graph.node_count()];
    for arc in graph.arcs() {
        let (source, target) = (arc.source as usize, arc.target as usize);
        is_reached[target] |= is_selected[source] && hop != Hop::In;
        is_reached[source] |= is_selected[target] && hop != Hop::Out;
    }
    let nodes = 0..graph.node_count() as u32;
    nodes.filter(move |&node| is_reached[node as usize] && !is_selected[node as usize])
}
