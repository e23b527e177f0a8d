//! Makes a dataset a layer that can be searched, walked on and labelled.

use std::cmp::Reverse;
use std::sync::Arc;

use super::appearance::labels;
use super::spread_rows;
use super::{Frame, GraphStats, Layer, Projection, Searcher, Space, Spaces};
use crate::compute::{self, project::pca};
use crate::data::{Dataset, Degree, Kind, Progress};
use crate::scene::error::JobError;

/// Points have no order of importance, so this many rows, spread over them, may get their names
/// drawn.
const MOST_NAMED: usize = 50_000;
/// A table's column under one of these names says which row is which.
const NAMING_COLUMNS: [&str; 4] = ["name", "node", "id", "word"];

/// The text that the view may show beside rows.
#[derive(Clone, Default)]
pub struct Labels {
    /// The attribute with the classes of a feature matrix's rows.
    pub classes: Option<String>,
    /// The order in which rows get their names drawn: in a graph, the best connected first.
    pub naming_order: Arc<Vec<u32>>,
}

impl Layer {
    /// Does all that takes time in making a layer, so it belongs in a job.
    pub(crate) fn prepare(
        name: String,
        mut dataset: Dataset,
        frame: Frame,
        progress: &Progress,
    ) -> Result<Self, JobError> {
        if dataset.is_empty() {
            return Err(format!("{name} holds no points or nodes.").into());
        }
        dataset.names = row_names(&dataset);
        let mut layer = Self::in_frame(name, dataset, frame);
        if let Some(features) = layer
            .dataset
            .features
            .clone()
            .filter(|_| layer.is_projected())
        {
            if layer.positions().is_none() {
                layer.set_positions(Arc::new(pca(&features, 2, 0, progress)?));
            }
            let is_umap = layer.dataset.projection() == Some(Projection::Umap.name());
            let has_depth = layer.bounds().is_some_and(|it| it.min[2] < it.max[2]);
            layer.placement.layout_dim = Some(if has_depth { 3 } else { 2 });
            layer.placement.projection = Some(if is_umap {
                Projection::Umap
            } else {
                Projection::Pca
            });
        }
        if layer.positions().is_some() && layer.bounds().is_none() {
            return Err(format!("{} has no point with finite coordinates.", layer.name).into());
        }
        if layer.dataset.positions.is_none() || layer.is_projected() {
            layer.placement.frame = Some(layer.id());
        }
        layer.spaces = spaces_of(&layer);
        layer.labels = labels_of(&layer);
        layer.graphs.own = layer
            .graph
            .as_ref()
            .map(|graph| GraphStats::of(graph, &compute::components(graph)));
        Ok(layer)
    }
}

fn spaces_of(layer: &Layer) -> Spaces {
    let positions = layer
        .positions()
        .map(|points| Searcher::new(Arc::clone(points), &layer.dataset));
    let features = Searcher::of_features(&layer.dataset);
    if layer.is_projected() {
        Spaces {
            active: Space::Features,
            main: features,
            second: positions,
        }
    } else {
        Spaces {
            active: Space::Positions,
            main: positions,
            second: features,
        }
    }
}

pub(crate) fn labels_of(layer: &Layer) -> Labels {
    if let Some(graph) = layer.graph.as_ref().filter(|_| layer.is_graph()) {
        let degrees = Degree::Total.counts(graph);
        let mut order: Vec<_> = (0..graph.node_count() as u32).collect();
        order.sort_by_key(|&node| Reverse(degrees[node as usize]));
        Labels {
            classes: None,
            naming_order: Arc::new(order),
        }
    } else {
        let order = spread_rows(layer.dataset.len(), MOST_NAMED).map(|row| row as u32);
        let classes = layer.is_projected().then(|| labels(&layer.dataset));
        Labels {
            classes: classes.flatten().map(|classes| classes.name.clone()),
            naming_order: Arc::new(order.collect()),
        }
    }
}

/// The names of a dataset's rows, which a table of features keeps in a column.
pub(crate) fn row_names(dataset: &Dataset) -> Option<Arc<Vec<String>>> {
    dataset.names.clone().or_else(|| {
        let named = NAMING_COLUMNS
            .iter()
            .find_map(|name| dataset.attribute(name));
        let column = named.filter(|_| dataset.kind() == Kind::Features)?;
        Some(Arc::new(
            (0..dataset.len())
                .map(|row| column.values.text(row))
                .collect(),
        ))
    })
}
