//! Joins every point of a layer to its neighbours, and keeps that graph in step with the settings.

use std::sync::Arc;

use super::tools::clear_graph_results;
use crate::compute::Run;
use crate::compute::search::{Links, Metric};
use crate::data::{Progress, Values};
use crate::scene::context::Context;
use crate::scene::error::Result;
use crate::scene::jobs::{Task, Tracked};
use crate::scene::model::roles::{COMPONENT, DEAD_END};
use crate::scene::model::{BuiltGraph, ColourBy, GraphKind, GraphStats, Layer, LayerId, Settings};

#[derive(Default)]
pub struct GraphBuilder {
    inputs: Tracked<Option<Inputs>>,
}

/// All that a built graph depends on.
#[derive(Clone, PartialEq)]
struct Inputs {
    layer: LayerId,
    links: Links,
    metric: Metric,
    batch: Option<String>,
}

impl Inputs {
    fn of(settings: &Settings, layer: &Layer) -> Result<Self> {
        let searcher = layer.searcher()?;
        let links = match settings.graph_kind {
            GraphKind::Nearest => Links::Nearest(settings.graph_k),
            GraphKind::Mutual => Links::Mutual(settings.graph_k),
            GraphKind::Radius => Links::Within {
                radius: searcher.graph_radius,
                cap: settings.active_cap(),
            },
        };
        Ok(Self {
            layer: layer.id(),
            links,
            metric: settings.metric_in(searcher),
            batch: searcher.batch().map(str::to_owned),
        })
    }
}

impl GraphBuilder {
    /// Builds the active layer's graph again when a setting changes, but not when another layer
    /// becomes active.
    pub(super) fn sync(&mut self, cx: &mut Context) -> Result {
        let Some(layer) = cx.scene.active_layer() else {
            return Ok(());
        };
        let id = layer.id();
        let earlier = self
            .inputs
            .replace(Inputs::of(cx.settings, layer).ok())
            .flatten();
        let has_graph = layer.graphs.built.is_some() || cx.jobs.is_running(&Task::Graph(id));
        if has_graph && earlier.is_some_and(|earlier| earlier.layer == id) {
            build(cx, id, Edges::AsTheyAre)?;
        }
        Ok(())
    }
}

/// Whether a new graph's edges are drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum Edges {
    Shown,
    /// Hidden, if the layer had no graph before.
    AsTheyAre,
}

pub fn build(cx: &mut Context, id: LayerId, edges: Edges) -> Result {
    let layer = cx.scene.get(id)?;
    let searcher = layer.searcher()?.clone();
    let Inputs { links, metric, .. } = Inputs::of(cx.settings, layer)?;
    let Settings {
        graph_kind: kind,
        graph_k: k,
        devices,
        ..
    } = *cx.settings;
    let title = match kind {
        GraphKind::Nearest => format!("kNN graph, k = {k}"),
        GraphKind::Mutual => format!("Mutual kNN graph, k = {k}"),
        GraphKind::Radius => "Radius graph".to_owned(),
    };
    let work = move |progress: &Progress| {
        let index = searcher.index()?;
        let link = |run: &Run| index.graph_with_components(links, metric, run);
        let ((graph, components), measurement) = devices.measure(title, progress, link)?;
        let components = components.labels;
        let graph = Arc::new(graph);
        let built = BuiltGraph {
            kind,
            stats: GraphStats::of(&graph, &components),
        };
        Ok((built, graph, components, measurement))
    };
    cx.request(
        Task::Graph(id),
        "Building the graph",
        work,
        move |cx, (built, graph, components, measurement)| {
            clear_graph_results(cx, id)?;
            let layer = cx.scene.get_mut(id)?;
            let had_graph = layer.graph.replace(graph).is_some();
            layer.appearance.show_edges =
                edges == Edges::Shown || had_graph && layer.appearance.show_edges;
            layer.graphs.built = Some(built);
            layer.remove_role(DEAD_END);
            layer.set_role(COMPONENT, Values::from(components));
            cx.measurements.record(Task::Graph(id), measurement);
            Ok(())
        },
    );
    Ok(())
}

/// Goes back to the file's own edges, if it has any.
pub fn remove(cx: &mut Context, id: LayerId) -> Result {
    cx.jobs.cancel_task(&Task::Graph(id));
    clear_graph_results(cx, id)?;
    let layer = cx.scene.get_mut(id)?;
    layer.remove_role(COMPONENT);
    layer.graph = layer.dataset.graph.clone();
    layer.graphs.built = None;
    if layer.graph.is_none() {
        layer.stop_colouring_by(&ColourBy::Degree);
    }
    if cx.scene.active == Some(id) {
        super::walks::stop(cx);
    }
    Ok(())
}
