//! Writes the active layer, or what was computed on it, to a file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::document::file_name;
use super::graphs::degrees;
use super::jobs::Fault;
use super::neighbours::Question;
use super::{Layer, Notice, Task, Workspace};
use crate::compute::Run;
use crate::compute::search::Queries;
use crate::compute::walk::Plan;
use crate::data::{Attribute, Dataset, Progress};
use crate::io::{self, Output, Searched, Subject, WalkWriter};

type Writer = Box<dyn FnOnce(&Output, &Progress) -> Result<(), Fault> + Send>;

impl Layer {
    /// The dataset with any layout as its positions, and with a graph that was built on it as its edges.
    pub(super) fn exported(&self, has_built_graph: bool) -> Dataset {
        let mut dataset = self.dataset.clone();
        dataset.positions = dataset.positions.or_else(|| self.positions().cloned());
        if let Some(graph) = self.graph.clone().filter(|_| has_built_graph) {
            dataset.set_attribute(Attribute::new(dataset.free_name("degree"), Vec::from_iter(degrees(&graph))));
            dataset.replace_graph(graph);
        }
        dataset
    }
}

impl Workspace {
    /// Whether the active layer has this to export.
    pub fn can_export(&self, subject: Subject) -> bool {
        self.active_layer().is_some_and(|layer| match subject {
            Subject::Dataset => true,
            Subject::Neighbours => self.details(layer).measured().is_some() && !self.lists_edges(layer),
            Subject::Embedding => layer.graph.is_some() && layer.dataset.features.is_some(),
            Subject::Walks => self.scene.playback.as_ref().is_some_and(|playback| playback.layer == layer.id()),
        })
    }

    pub(super) fn export(&mut self, subject: Subject, path: PathBuf) {
        let Some(write) = self.active_layer().and_then(|layer| self.writer(subject, layer)) else { return };
        self.export_with(path, move |path, progress| write(&Output::new(path, subject, [])?, progress));
    }

    /// Has `write` make a file in the background, unless that would replace a source.
    pub fn export_with(
        &mut self,
        path: PathBuf,
        write: impl FnOnce(&Path, &Progress) -> Result<(), Fault> + Send + 'static,
    ) {
        let (name, sources) = (file_name(&path), self.sources.clone());
        let (task, title) = (Task::Export(path.clone()), format!("Exporting {name}"));
        let work = move |progress: &Progress| {
            Output::check_place(&path, sources.iter().map(PathBuf::as_path))?;
            write(&path, progress)?;
            Ok((path, progress.take_notes()))
        };
        self.request(task, title, work, move |this, (path, notes): (PathBuf, Vec<String>)| {
            let folder = path.parent().unwrap_or(Path::new("")).display().to_string();
            let text = std::iter::once(format!("It is in {folder}.")).chain(notes).collect::<Vec<_>>().join("\n");
            this.notices.post(Notice::note(format!("Exported {name}"), text));
        });
    }

    fn writer(&self, subject: Subject, layer: &Layer) -> Option<Writer> {
        let dataset = layer.dataset.clone();
        Some(match subject {
            Subject::Dataset => {
                let (layer, has_built_graph) = (layer.clone(), self.details(layer).built.is_some());
                Box::new(move |output, progress| {
                    Ok(io::write_dataset(output, &layer.exported(has_built_graph), progress)?)
                })
            }
            Subject::Neighbours => {
                let (searcher, device) = (self.details(layer).measured()?.clone(), self.settings.devices.leading());
                let question = Question::of(&self.settings, self.details(layer), &searcher);
                Box::new(move |output, progress| {
                    let run = Run { device, progress: progress.clone() };
                    let (found, dropped) = &question.ask(searcher.index()?, Queries::All, &run)?.value;
                    if *dropped > 0 {
                        progress.note(format!("The cap left out {dropped} of the pairs within the radius."));
                    }
                    let searched = Searched { points: &dataset, queries: None, found, is_flat: false };
                    Ok(io::write_neighbours(output, searched, progress)?)
                })
            }
            Subject::Embedding => {
                let vectors = dataset.features?;
                Box::new(move |output, progress| {
                    Ok(io::write_embedding(output, &vectors, dataset.names.as_deref().map(Vec::as_slice), progress)?)
                })
            }
            Subject::Walks => {
                let (walker, plan) = (Arc::clone(&self.details(layer).edges()?.walker), self.walk_plan()?);
                let device = self.settings.devices.leading();
                // Made again, with the edges that playback has no use for. The seed makes them the same walks.
                Box::new(move |output, progress| {
                    let names = dataset.names.as_deref().map(Vec::as_slice);
                    let mut writer =
                        WalkWriter::create(output, walker.graph(), names, plan.count(), plan.length, progress)?;
                    let plan = Plan { with_edges: writer.needs_edges(), ..plan };
                    writer.write(
                        &walker.walks(&plan, 0..plan.count(), &Run { device, progress: progress.clone() })?.value,
                    )?;
                    Ok(writer.finish()?)
                })
            }
        })
    }
}
