//! Keeps the selection's neighbours in step with the selection, the settings and the layer.

use std::sync::Arc;

use super::stream::Streams;
use crate::compute::search::{Index, Metric, Neighbourhood, Queries, Search};
use crate::compute::{self, Backend, Device, Run, Timed};
use crate::data::{Graph, Matrix, Neighbours, Progress};
use crate::scene::context::Context;
use crate::scene::jobs::{Devices, Identity, Measurement, Task, Tracked};
use crate::scene::model::{Ball, Layer, LayerId, Searcher, Selection, Settings, Space};

/// Surroundings reach about twice as far as the neighbours on a surface, unless that takes more
/// points than this.
const MOST_SURROUNDINGS: usize = 600;

#[derive(Default)]
pub struct NeighbourSearch {
    /// Points just beyond the selection's neighbours, which set those in context.
    pub surroundings: Vec<u32>,
    inputs: Tracked<Option<Inputs>>,
}

/// What the settings ask about a point, for the selection and for an export alike.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Query {
    pub metric: Metric,
    pub neighbourhood: Neighbourhood,
}

/// All that the neighbours depend on.
#[derive(PartialEq)]
struct Inputs {
    layer: LayerId,
    selections_made: u64,
    space: Space,
    graph: Option<Identity<Graph>>,
    searches: [Option<(Query, SpaceInputs)>; 2],
}

/// What a search in one space depends on.
#[derive(PartialEq)]
pub(super) struct SpaceInputs {
    /// Absent while a projection moves, so that it is searched once it is at rest and not at every
    /// frame.
    points: Option<Identity<Matrix>>,
    batch: Option<String>,
}

/// The searches that one selection needs.
struct SearchPlan {
    /// Present if the neighbours are the ends of a node's edges.
    graph: Option<Arc<Graph>>,
    first: Option<(Query, Searcher)>,
    /// By features, beside the first.
    second: Option<(Query, Searcher)>,
}

/// What a job learns about the selection.
struct Found {
    selection: Selection,
    surroundings: Vec<u32>,
    measurement: Option<Measurement>,
}

impl NeighbourSearch {
    pub(super) fn repeat(&mut self) {
        self.inputs.forget();
    }

    pub(super) fn sync(&mut self, cx: &mut Context, streams: &Streams) {
        let Some((selection, layer)) = cx.scene.selected() else {
            self.inputs.update(None);
            self.surroundings.clear();
            return;
        };
        if layer.survey().is_some() {
            self.inputs.update(None);
            self.surroundings = streams.surroundings(layer).unwrap_or_default();
            return;
        }
        // A search now would build the same index a second time.
        if cx.jobs.is_running(&Task::Index(layer.id())) {
            return;
        }
        let plan = SearchPlan::new(cx.settings, layer);
        let of_search =
            |(query, searcher): &(Query, Searcher)| (*query, SpaceInputs::of(cx, layer, searcher));
        let inputs = Inputs {
            layer: layer.id(),
            selections_made: cx.scene.selections_made,
            space: layer.spaces.active,
            graph: plan.graph.as_ref().map(Identity::of),
            searches: [
                plan.first.as_ref().map(of_search),
                plan.second.as_ref().map(of_search),
            ],
        };
        if !self.inputs.update(Some(inputs)) {
            return;
        }
        if selection.neighbours.is_empty() {
            self.surroundings.clear();
        }
        let (id, row) = (layer.id(), selection.row);
        let devices = cx.settings.devices;
        let search =
            move |progress: &Progress| Ok(plan.run(Selection::new(id, row), devices, progress)?);
        cx.request_for(
            Task::Neighbours,
            "Finding neighbours",
            search,
            move |this: &mut Self, cx, found| {
                if let Some(selection) = cx.scene.selection_at(id, row) {
                    *selection = found.selection;
                    this.surroundings = found.surroundings;
                }
                if let Some(measurement) = found.measurement {
                    cx.measurements.record(Task::Neighbours, measurement);
                }
                Ok(())
            },
        );
    }
}

impl SpaceInputs {
    pub fn of(cx: &Context, layer: &Layer, searcher: &Searcher) -> Self {
        let is_projection = layer.is_projected() && !searcher.is_of_features();
        let is_moving = is_projection && cx.jobs.is_running(&Task::Layout(layer.id()));
        Self {
            points: (!is_moving).then(|| Identity::of(searcher.whole().points())),
            batch: searcher.batch().map(str::to_owned),
        }
    }
}

impl Query {
    pub fn of(settings: &Settings, layer: &Layer, searcher: &Searcher) -> Self {
        let neighbourhood = if settings.by_radius && settings.allows_radius(layer) {
            Neighbourhood::Radius {
                radius: searcher.radius,
                cap: settings.active_cap(),
            }
        } else {
            Neighbourhood::Knn(settings.k)
        };
        Self {
            metric: settings.metric_in(searcher),
            neighbourhood,
        }
    }

    /// The least that needs the same index.
    pub fn nearest(settings: &Settings, searcher: &Searcher) -> Self {
        Self {
            metric: settings.metric_in(searcher),
            neighbourhood: Neighbourhood::Knn(1),
        }
    }

    fn title(self, searcher: &Searcher) -> String {
        let space = if searcher.is_of_features() {
            " by features"
        } else {
            ""
        };
        match self.neighbourhood {
            Neighbourhood::Knn(k) => format!("{k} nearest{space}"),
            Neighbourhood::Radius { .. } => format!("Radius search{space}"),
        }
    }

    /// The neighbours, and how many more a cap dropped.
    pub fn run(
        self,
        index: &Index,
        queries: Queries,
        run: &Run,
    ) -> compute::Result<Timed<(Neighbours, u64)>> {
        let search = Search {
            queries,
            metric: self.metric,
            batches: None,
        };
        Ok(match self.neighbourhood {
            Neighbourhood::Knn(k) => index.knn(search, k, run)?.map(|found| (found, 0)),
            Neighbourhood::Radius { radius, cap } => index
                .radius(search, radius, cap, run)?
                .map(|found| (found.neighbours, found.dropped)),
        })
    }
}

impl SearchPlan {
    fn new(settings: &Settings, layer: &Layer) -> Self {
        let spaces = &layer.spaces;
        let with_query =
            |searcher: &Searcher| (Query::of(settings, layer, searcher), searcher.clone());
        let graph = layer
            .graph
            .clone()
            .filter(|_| layer.is_graph() && spaces.active != Space::Features);
        let first = if spaces.active == Space::Features {
            spaces.features()
        } else {
            spaces.positions()
        };
        Self {
            first: first.filter(|_| graph.is_none()).map(with_query),
            second: spaces
                .features()
                .filter(|_| spaces.active == Space::Both)
                .map(with_query),
            graph,
        }
    }

    fn run(
        self,
        selection: Selection,
        devices: Devices,
        progress: &Progress,
    ) -> compute::Result<Found> {
        let row = selection.row;
        let mut found = Found {
            selection,
            surroundings: Vec::new(),
            measurement: None,
        };
        if let Some(graph) = self.graph {
            found.selection.follow_edges(&graph);
            if self.second.is_some() {
                found.selection.ignore_directions();
            }
        }
        if let Some((query, searcher)) = self.first {
            found.search(query, &searcher, devices, progress)?;
        }
        if let Some((query, searcher)) = self.second {
            let index = searcher.index()?;
            let search = |run: &Run| query.run(index, Queries::Rows(&[row]), run);
            let ((nearest, _), measurement) =
                devices.measure(query.title(&searcher), progress, search)?;
            found.selection.by_features = nearest.of(0).collect();
            found.measurement = Some(measurement);
        }
        Ok(found)
    }
}

impl Found {
    fn search(
        &mut self,
        query: Query,
        searcher: &Searcher,
        devices: Devices,
        progress: &Progress,
    ) -> compute::Result<()> {
        let index = searcher.index()?;
        let queries = Queries::Rows(&[self.selection.row]);
        let ((found, dropped), measurement) =
            devices.measure(query.title(searcher), progress, |run| {
                query.run(index, queries, run)
            })?;
        self.selection.neighbours = found.of(0).collect();

        // The device that just answered has its index built.
        let device = if measurement.timings.backend == Backend::Cuda {
            Device::Cuda
        } else {
            Device::Cpu
        };
        // Next in order come those that the cap dropped, and then the surroundings.
        let kept = self.selection.neighbours.len();
        let inside = kept + dropped as usize;
        let neighbourhood = Neighbourhood::Knn(inside + surrounding_count(inside));
        let run = Run {
            device,
            progress: progress.clone(),
        };
        let (wider, _) = Query {
            neighbourhood,
            ..query
        }
        .run(index, queries, &run)?
        .value;
        self.selection.dropped = wider.of(0).take(inside).skip(kept).collect();
        self.surroundings = wider.of(0).skip(inside).map(|(row, _)| row).collect();

        // A ball among features has no shape in the view.
        if let Neighbourhood::Radius { radius, .. } = query.neighbourhood
            && !searcher.is_of_features()
        {
            self.selection.ball = Some(Ball {
                radius,
                metric: query.metric,
            });
        }
        self.measurement = Some(measurement);
        Ok(())
    }
}

pub(super) fn surrounding_count(neighbours: usize) -> usize {
    (3 * neighbours).clamp(16, MOST_SURROUNDINGS)
}
