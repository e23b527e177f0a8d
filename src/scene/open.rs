//! Files and samples become layers; layers are shown, hidden and removed.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::appearance::labels;
use super::derived::live_roles;
use super::extent::spread_rows;
use super::features::row_names;
use super::jobs::Fault;
use super::learn::{Parked, Training};
use super::origin::{Origin, Stamp};
use super::settle::Pause;
use super::{BuiltGraph, Edges, Layer, LayerId, Projection, Reading, Searcher, Space, Task, Up, Workspace};
use crate::compute::{self, project::pca};
use crate::data::{Attribute, Dataset, Progress};
use crate::io;
use crate::samples::Sample;

/// A projection has no order of importance, so this many rows, spread over it, may get their names drawn.
const MOST_NAMED: usize = 50_000;

/// What the explorer keeps about a layer, beyond what is drawn.
#[derive(Clone)]
pub struct Details {
    pub sample: Option<Sample>,
    /// Absent if a tool made the layer.
    pub(super) origin: Option<Arc<Origin>>,
    pub built: Option<BuiltGraph>,
    /// 2 or 3, if the layer's positions come from a layout.
    pub layout_dim: Option<usize>,
    /// New whenever the rows are placed afresh. It stays while a layout moves them, which is thus no edit.
    pub(super) placement: Arc<()>,
    /// Present if the layer is placed by its features.
    pub projection: Option<Projection>,
    pub space: Space,
    /// The classes of a feature matrix's rows.
    pub labels: Option<Attribute>,
    /// The order in which rows get their names drawn: in a graph, the best connected first.
    pub naming_order: Arc<Vec<u32>>,
    /// What the tools search: the file's positions, or the features of a feature matrix.
    pub searcher: Option<Searcher>,
    /// The other space: the features of a cloud or a graph, or the projection of a feature matrix.
    pub(super) second_searcher: Option<Searcher>,
    /// The sample or layout in whose frame of reference the layer lies. Files share the frame `None`.
    pub(super) frame: Option<LayerId>,
    /// The latest training of an embedding.
    pub training: Option<Training>,
    /// Present while a graph is placed by its features.
    pub(super) parked: Option<Parked>,
    /// The names of the attributes that tools added, by their roles.
    pub(super) derived: HashMap<String, String>,
    pub(super) pause: Pause,
    own_edges: Option<Edges>,
}

impl Details {
    /// How the layer was read, if from a text table.
    pub fn table(&self) -> Option<&Reading> {
        self.file().filter(|reading| io::is_table(&reading.path))
    }

    /// Of the graph that the layer shows.
    pub fn edges(&self) -> Option<&Edges> {
        self.built.as_ref().map(|built| &built.edges).or(self.own_edges.as_ref())
    }

    pub(super) fn edges_mut(&mut self) -> impl Iterator<Item = &mut Edges> {
        self.built.iter_mut().map(|built| &mut built.edges).chain(&mut self.own_edges)
    }
}

impl Workspace {
    pub(super) fn open(&mut self, path: PathBuf) {
        self.jobs.cancel(|task| *task == Task::OpenSample);
        self.read(Reading { path, options: self.settings.read.clone(), replaces: None });
    }

    /// A table that turns out to be in doubt goes to the preview instead.
    pub(super) fn read(&mut self, reading: Reading) {
        let (name, file) = (reading.name(), Reading { replaces: None, ..reading.clone() });
        let (task, title) = (Task::Open(file.path.clone()), format!("Opening {name}"));
        let load = move |progress: &Progress| match read_file(&file, progress) {
            Err(io::Error { fault: io::Fault::Ambiguous { cause, setting }, .. }) if file.path.is_file() => {
                progress.take_notes();
                Ok(Err((cause, setting)))
            }
            read => prepare_read(name, read?, progress).map(Ok),
        };
        self.request(task, title, load, |this, outcome| match outcome {
            Ok((layer, details)) => {
                reading.replaces.into_iter().for_each(|earlier| this.remove(earlier));
                this.add(layer, details);
                this.document.remember(&reading.path);
            }
            Err(doubt) => this.start_preview(reading, Some(doubt)),
        });
    }

    pub(super) fn open_dataset(&mut self, name: String, dataset: Dataset) {
        self.jobs.cancel(|task| *task == Task::OpenSample);
        // Of one task only the newest request runs, so namesakes take numbers.
        let mut tasks = (0..).map(|number| Task::Open(format!("{name} {number}").into()));
        let task = tasks.find(|task| !self.is_running(task)).expect("the numbers never run out");
        let title = format!("Opening {name}");
        let load = move |progress: &Progress| prepare_read(name, with_origin(None, dataset), progress);
        self.request(task, title, load, |this, (layer, details)| this.add(layer, details));
    }

    pub(super) fn open_sample(&mut self, sample: Sample) {
        let load = move |progress: &Progress| {
            let (layer, details) = prepare_read(sample.title().to_owned(), read_sample(sample), progress)?;
            let details = Details { sample: Some(sample), frame: Some(layer.id()), ..details };
            Ok((sample.showcase_row(&layer.dataset), layer, details))
        };
        self.request(
            Task::OpenSample,
            format!("Opening {}", sample.title()),
            load,
            move |this, (row, layer, details)| {
                if let Some((&earlier, _)) = this.details.iter().find(|(_, details)| details.sample == Some(sample)) {
                    this.remove(earlier);
                }
                let id = layer.id();
                this.add(layer, details);
                if let Some((eye, target)) = sample.viewpoint() {
                    this.scene.camera.up = Up::Z;
                    this.scene.camera.look_at(eye, target);
                }
                this.settings.k = sample.showcase_k().unwrap_or(this.settings.k);
                this.select(id, row);
            },
        );
    }

    fn add(&mut self, layer: Layer, details: Details) {
        let needs_layout = layer.positions().is_none();
        let id = self.scene.add(layer);
        self.details.insert(id, details);
        self.bring_forward(id);
        self.frame_new_layer();
        if needs_layout {
            self.lay_out(id, 2);
        }
    }

    /// Adds a layer that was made from `source`, in its frame of reference. The camera and the active layer stay.
    pub(super) fn add_beside(&mut self, source: LayerId, mut layer: Layer, mut details: Details) -> LayerId {
        if let Some(source) = self.details.get(&source) {
            // A tool that runs here then renews the attribute that came along, and leaves no stale one under its name.
            (details.frame, details.derived) = (source.frame, source.derived.clone());
            live_roles().for_each(|role| _ = details.derived.remove(role));
            details.derived.retain(|_, name| layer.dataset.attribute(name).is_some());
        }
        layer.visible = self.scene.visible_layers().all(|other| self.details(other).frame == details.frame);
        let id = self.scene.add(layer);
        self.details.insert(id, details);
        id
    }

    /// Shows and activates a layer, and hides those that would only lie across it: files share one frame of
    /// reference, but a sample or a layout has its own.
    pub(super) fn bring_forward(&mut self, id: LayerId) {
        let Some(layer) = self.scene.layer(id) else { return };
        let others = self.scene.layers.iter().filter(|other| self.details(other).frame != self.details(layer).frame);
        let clashing: Vec<_> = others.map(Layer::id).collect();
        clashing.into_iter().for_each(|other| self.set_visible(other, false));
        self.set_visible(id, true);
        self.activate(id);
    }

    pub(super) fn activate(&mut self, id: LayerId) {
        if self.active != Some(id) && self.scene.layer(id).is_some() {
            self.clear_selection();
            self.active = Some(id);
        }
    }

    pub(super) fn set_visible(&mut self, id: LayerId, visible: bool) {
        if let Some(layer) = self.scene.layer_mut(id) {
            layer.visible = visible;
        }
        if !visible && self.active == Some(id) {
            self.clear_selection();
        }
    }

    pub(super) fn remove(&mut self, id: LayerId) {
        let tasks = [Task::Layout, Task::Graph, Task::Thin, Task::Features, Task::Train, Task::Structure];
        self.jobs.cancel(|task| tasks.iter().any(|of| *task == of(id)));
        self.scene.assignment.take_if(|assignment| assignment.from == id || assignment.to == id);
        self.scene.layers.retain(|layer| layer.id() != id);
        self.details.remove(&id);
        if self.active == Some(id) {
            self.clear_selection();
            self.active = self.scene.visible_layers().last().or(self.scene.layers.last()).map(Layer::id);
        }
    }
}

pub(super) fn read_file(reading: &Reading, progress: &Progress) -> Result<(Dataset, Arc<Origin>), io::Error> {
    let stamp = Stamp::of(&reading.path);
    let dataset = io::read(&reading.path, &reading.options, progress)?;
    if io::is_table(&reading.path) {
        // The reader advises a command's options, which the window has in the table's preview.
        let for_window = |note: String, option| note.replace(option, " File > Reopen the table");
        for note in progress.take_notes() {
            progress.note([" --header", " --no-header", " --directed"].into_iter().fold(note, for_window));
        }
    }
    Ok(with_origin(Some((reading.clone(), stamp)), dataset))
}

pub(super) fn read_sample(sample: Sample) -> (Dataset, Arc<Origin>) {
    with_origin(None, sample.load())
}

fn with_origin(file: Option<(Reading, Stamp)>, mut dataset: Dataset) -> (Dataset, Arc<Origin>) {
    dataset.names = row_names(&dataset);
    let origin = Origin::new(file, &dataset);
    (dataset, Arc::new(origin))
}

fn prepare_read(name: String, read: (Dataset, Arc<Origin>), progress: &Progress) -> Result<(Layer, Details), Fault> {
    let (layer, details) = prepare(name, read.0, progress)?;
    Ok((layer, Details { origin: Some(read.1), ..details }))
}

/// Does all that takes time in making a layer, on the thread that loaded it.
pub(super) fn prepare(name: String, mut dataset: Dataset, progress: &Progress) -> Result<(Layer, Details), Fault> {
    if dataset.is_empty() {
        return Err(format!("{name} holds no points or nodes.").into());
    }
    dataset.names = row_names(&dataset);
    let mut layer = Layer::new(name, dataset);
    let mut naming_order = Vec::new();
    if let Some(graph) = layer.graph.as_ref().filter(|_| layer.is_graph()) {
        naming_order.extend(0..graph.node_count() as u32);
        naming_order.sort_by_key(|&node| Reverse(graph.neighbours(node).len()));
    }
    let is_projected = layer.is_projected();
    if let Some(features) = layer.dataset.features.as_ref().filter(|_| is_projected) {
        let names = layer.dataset.names.as_ref().map_or(0, |names| names.len());
        naming_order.extend(spread_rows(names, MOST_NAMED).map(|row| row as u32));
        layer.set_positions(Arc::new(pca(features, 2, 0, progress)?));
    }
    let positions = layer.positions().map(|points| Searcher::new(Arc::clone(points), &layer.dataset));
    let features = Searcher::of_features(&layer.dataset);
    let (searcher, second_searcher) = if is_projected { (features, positions) } else { (positions, features) };
    if layer.positions().is_some() && layer.bounds().is_none() {
        return Err(format!("{} has no point with finite coordinates.", layer.name).into());
    }
    let details = Details {
        sample: None,
        origin: None,
        built: None,
        training: None,
        parked: None,
        layout_dim: is_projected.then_some(2),
        projection: is_projected.then_some(Projection::Pca),
        space: if is_projected { Space::Features } else { Space::Positions },
        labels: is_projected.then(|| labels(&layer.dataset).cloned()).flatten(),
        naming_order: Arc::new(naming_order),
        placement: Arc::default(),
        searcher,
        second_searcher,
        frame: layer.dataset.positions.is_none().then(|| layer.id()),
        own_edges: layer.graph.as_ref().map(|graph| Edges::of(graph, &compute::components(graph))),
        pause: Pause::Off,
        derived: HashMap::new(),
    };
    Ok((layer, details))
}
