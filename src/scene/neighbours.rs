//! Selecting a row, and finding its neighbours.

use super::{
    Ball, Details, Devices, Layer, LayerId, Measurement, Searcher, Selection, Settings, Space, Task, Workspace,
};
use crate::compute::search::{Index, Metric, Queries, Search};
use crate::compute::{self, Backend, Device, Run, Timed};
use crate::data::{Graph, Neighbours, Progress};

/// Surroundings reach about twice as far as the neighbours on a surface, unless that takes more points than this.
const MOST_SURROUNDINGS: usize = 600;

/// What the settings ask about a point, for the selection and for an export alike.
#[derive(Clone, Copy)]
pub(super) struct Question {
    metric: Metric,
    reach: Reach,
}

#[derive(Clone, Copy)]
enum Reach {
    Nearest(usize),
    Within { radius: f64, cap: Option<usize> },
}

impl Question {
    pub fn of(settings: &Settings, details: &Details, searcher: &Searcher) -> Self {
        let within = Reach::Within { radius: searcher.radius, cap: settings.active_cap() };
        let by_radius = settings.by_radius && settings.allows_radius(details);
        Self {
            metric: settings.metric_in(searcher),
            reach: if by_radius { within } else { Reach::Nearest(settings.k) },
        }
    }

    fn title(self, searcher: &Searcher) -> String {
        let space = if searcher.is_of_features() { " by features" } else { "" };
        match self.reach {
            Reach::Nearest(k) => format!("{k} nearest{space}"),
            Reach::Within { .. } => format!("Radius search{space}"),
        }
    }

    /// The neighbours, and how many more a cap dropped.
    pub fn ask(self, index: &Index, queries: Queries, run: &Run) -> compute::Result<Timed<(Neighbours, u64)>> {
        let search = Search { queries, metric: self.metric, batches: None };
        Ok(match self.reach {
            Reach::Nearest(k) => index.knn(search, k, run)?.map(|found| (found, 0)),
            Reach::Within { radius, cap } => {
                index.radius(search, radius, cap, run)?.map(|found| (found.neighbours, found.dropped))
            }
        })
    }
}

impl Workspace {
    /// The selection and its layer.
    pub fn selected(&self) -> Option<(&Selection, &Layer)> {
        let selection = self.scene.selection.as_ref()?;
        Some((selection, self.scene.layer(selection.layer)?))
    }

    /// Whether a row's neighbours are just the ends of its edges.
    pub fn lists_edges(&self, layer: &Layer) -> bool {
        layer.is_graph() && self.details(layer).space == Space::Positions
    }

    pub(super) fn select(&mut self, id: LayerId, row: u32) {
        let Some(layer) = self.scene.layer(id).filter(|layer| (row as usize) < layer.dataset.len()) else { return };
        if !layer.visible {
            self.bring_forward(id);
        }
        self.activate(id);
        if self.selection_at(id, row).is_none() {
            self.scene.selection = Some(Selection::new(id, row));
            self.surroundings.clear();
            self.scene.pair = None;
        }
        self.request_neighbours();
        self.refresh_distances();
        self.refresh_walks();
    }

    pub(super) fn go_to(&mut self, id: LayerId, row: u32) {
        self.select(id, row);
        self.bring_into_view(id, row);
    }

    pub(super) fn clear_selection(&mut self) {
        self.stop_walks();
        self.jobs.cancel(|task| *task == Task::Find);
        self.scene.selection = None;
        self.scene.pair = None;
        self.refresh_distances();
        self.surroundings.clear();
    }

    /// The selection, if it is still the one that a job was started for.
    pub(super) fn selection_at(&mut self, layer: LayerId, row: u32) -> Option<&mut Selection> {
        self.scene.selection.as_mut().filter(|selection| (selection.layer, selection.row) == (layer, row))
    }

    pub(super) fn request_neighbours(&mut self) {
        let Some((&Selection { layer: id, row, .. }, layer)) = self.selected() else { return };
        let (details, devices) = (self.details(layer), self.settings.devices);
        let asking = |searcher: &Searcher| (Question::of(&self.settings, details, searcher), searcher.clone());
        let graph = layer.graph.clone().filter(|_| layer.is_graph() && details.space != Space::Features);
        let first = if details.space == Space::Features { details.features() } else { details.positions() };
        let first = first.filter(|_| graph.is_none()).map(asking);
        let beside = details.features().filter(|_| details.space == Space::Both).map(asking);
        let search = move |progress: &Progress| {
            let mut found = Found { selection: Selection::new(id, row), surroundings: Vec::new(), measurement: None };
            if let Some(graph) = graph {
                found.selection.neighbours = heaviest_first(&graph, row);
            }
            if let Some((question, searcher)) = first {
                found.search(question, &searcher, devices, progress)?;
            }
            if let Some((question, searcher)) = beside {
                let index = searcher.index()?;
                let ask = |run: &Run| question.ask(index, Queries::Rows(&[row]), run);
                let ((nearest, _), measurement) = devices.measure(question.title(&searcher), progress, ask)?;
                (found.selection.by_features, found.measurement) = (nearest.of(0).collect(), Some(measurement));
            }
            Ok(found)
        };
        self.request(Task::Neighbours, "Finding neighbours", search, move |this, found| {
            if let Some(selection) = this.selection_at(id, row) {
                *selection = found.selection;
                this.surroundings = found.surroundings;
            }
            found.measurement.into_iter().for_each(|measurement| this.record(Task::Neighbours, measurement));
        });
    }
}

/// What a job learns about the selection.
struct Found {
    selection: Selection,
    surroundings: Vec<u32>,
    measurement: Option<Measurement>,
}

impl Found {
    fn search(
        &mut self,
        question: Question,
        searcher: &Searcher,
        devices: Devices,
        progress: &Progress,
    ) -> compute::Result<()> {
        let (index, queries) = (searcher.index()?, Queries::Rows(&[self.selection.row]));
        let ((found, dropped), measurement) =
            devices.measure(question.title(searcher), progress, |run| question.ask(index, queries, run))?;
        self.selection.neighbours = found.of(0).collect();
        // The device that just answered has its index built.
        let device = if measurement.timings.backend == Backend::Cuda { Device::Cuda } else { Device::Cpu };
        // Next in order come those that the cap dropped, and then the surroundings.
        let kept = self.selection.neighbours.len();
        let inside = kept + dropped as usize;
        let wider = Question { reach: Reach::Nearest(inside + (3 * inside).clamp(16, MOST_SURROUNDINGS)), ..question };
        let (wider, _) = wider.ask(index, queries, &Run { device, progress: progress.clone() })?.value;
        self.selection.dropped = wider.of(0).take(inside).skip(kept).collect();
        self.surroundings = wider.of(0).skip(inside).map(|(row, _)| row).collect();
        // A ball among features has no shape in the view.
        if let (Reach::Within { radius, .. }, false) = (question.reach, searcher.is_of_features()) {
            self.selection.ball = Some(Ball { radius, metric: question.metric });
        }
        self.measurement = Some(measurement);
        Ok(())
    }
}

/// The nodes that a node's edges lead to, with their weights.
fn heaviest_first(graph: &Graph, node: u32) -> Vec<(u32, f64)> {
    let weight = |arc: usize| graph.weights().map_or(1.0, |weights| weights[arc]);
    let mut neighbours: Vec<_> = graph.arcs_of(node).map(|arc| (graph.targets()[arc], weight(arc))).collect();
    neighbours.sort_by(|a, b| b.1.total_cmp(&a.1));
    neighbours
}
