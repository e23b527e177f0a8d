//! Selecting a row, and finding its neighbours.

use super::{Ball, Layer, LayerId, Searcher, Selection, Settings, Task, Workspace};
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
    pub fn of(settings: &Settings, searcher: &Searcher) -> Self {
        let within = Reach::Within { radius: searcher.radius, cap: settings.active_cap() };
        Self { metric: settings.metric, reach: if settings.by_radius { within } else { Reach::Nearest(settings.k) } }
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

    pub(super) fn select(&mut self, id: LayerId, row: u32) {
        let Some(layer) = self.scene.layer(id).filter(|layer| (row as usize) < layer.dataset.len()) else { return };
        if !layer.visible {
            self.bring_forward(id);
        }
        self.activate(id);
        if self.selection_at(id, row).is_none() {
            self.scene.selection = Some(Selection::new(id, row));
            self.surroundings.clear();
        }
        self.request_neighbours();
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
        self.surroundings.clear();
    }

    /// The selection, if it is still the one that a job was started for.
    pub(super) fn selection_at(&mut self, layer: LayerId, row: u32) -> Option<&mut Selection> {
        self.scene.selection.as_mut().filter(|selection| (selection.layer, selection.row) == (layer, row))
    }

    pub(super) fn request_neighbours(&mut self) {
        let Some((&Selection { layer: id, row, .. }, layer)) = self.selected() else { return };
        let title = "Finding neighbours";
        let show = move |this: &mut Self, found: Selection, surroundings| {
            if let Some(selection) = this.selection_at(id, row) {
                *selection = found;
                this.surroundings = surroundings;
            }
        };
        if let Some(graph) = layer.graph.clone().filter(|_| layer.is_graph()) {
            let list = move |_: &Progress| {
                Ok(Selection { neighbours: heaviest_first(&graph, row), ..Selection::new(id, row) })
            };
            return self.request(Task::Neighbours, title, list, move |this, found| show(this, found, Vec::new()));
        }
        let Some(searcher) = self.searcher(id) else { return };
        let (question, devices) = (Question::of(&self.settings, &searcher), self.settings.devices);
        let (name, ball) = match question.reach {
            Reach::Nearest(k) => (format!("{k} nearest"), None),
            Reach::Within { radius, .. } => {
                ("Radius search".to_owned(), Some(Ball { radius, metric: question.metric }))
            }
        };
        let search = move |progress: &Progress| {
            let (index, queries) = (searcher.index()?, Queries::Rows(&[row]));
            let ((found, dropped), measurement) =
                devices.measure(name, progress, |run| question.ask(index, queries, run))?;
            let neighbours: Vec<_> = found.of(0).collect();
            // The device that just answered has its index built.
            let device = if measurement.timings.backend == Backend::Cuda { Device::Cuda } else { Device::Cpu };
            // Next in order come those that the cap dropped, and then the surroundings.
            let inside = neighbours.len() + dropped as usize;
            let wider =
                Question { reach: Reach::Nearest(inside + (3 * inside).clamp(16, MOST_SURROUNDINGS)), ..question };
            let (wider, _) = wider.ask(index, queries, &Run { device, progress: progress.clone() })?.value;
            let dropped = wider.of(0).take(inside).skip(neighbours.len()).collect();
            let surroundings = wider.of(0).skip(inside).map(|(row, _)| row).collect();
            Ok((Selection { layer: id, row, neighbours, dropped, ball }, surroundings, measurement))
        };
        self.request(Task::Neighbours, title, search, move |this, (found, surroundings, measurement)| {
            show(this, found, surroundings);
            this.record(Task::Neighbours, measurement);
        });
    }
}

/// The nodes that a node's edges lead to, with their weights.
fn heaviest_first(graph: &Graph, node: u32) -> Vec<(u32, f64)> {
    let weight = |arc: usize| graph.weights().map_or(1.0, |weights| weights[arc]);
    let mut neighbours: Vec<_> = graph.arcs_of(node).map(|arc| (graph.targets()[arc], weight(arc))).collect();
    neighbours.sort_by(|a, b| b.1.total_cmp(&a.1));
    neighbours
}
