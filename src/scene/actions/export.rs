//! Writes the active layer, or what was computed on it, to a file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::neighbours::Query;
use super::walks::WalkPlayer;
use crate::compute::Run;
use crate::compute::search::Queries;
use crate::compute::walk::Plan;
use crate::data::{Attribute, Dataset, Degree, Progress};
use crate::io::{self, Output, Searched, Subject, WalkWriter};
use crate::scene::context::Context;
use crate::scene::error::{ActionError, JobError, Result};
use crate::scene::jobs::Task;
use crate::scene::model::{Layer, Notice, Scene, file_name};

type Writer = Box<dyn FnOnce(&Output, &Progress) -> Result<(), JobError> + Send>;

impl Layer {
    /// The dataset with any layout as its positions, and with a graph that was built on it as its
    /// edges.
    pub(crate) fn exported(&self) -> Dataset {
        let mut dataset = self.dataset.clone();
        if let Some(method) = self.placement.projection.filter(|_| self.is_projected()) {
            dataset.positions = None;
            dataset.provenance.set_projection(Some(method.name()));
        }
        dataset.positions = dataset.positions.or_else(|| self.positions().cloned());
        if let Some(graph) = self.graph.clone().filter(|_| self.graphs.built.is_some()) {
            dataset.set_attribute(Attribute::new(
                dataset.free_name("degree"),
                Degree::Total.counts(&graph),
            ));
            dataset.replace_graph(graph);
        }
        dataset
    }
}

impl Scene {
    /// Whether the active layer has this to export.
    pub fn can_export(&self, subject: Subject) -> bool {
        self.active_layer().is_some_and(|layer| match subject {
            Subject::Dataset => true,
            Subject::Neighbours => layer.spaces.measured().is_some() && !layer.lists_edges(),
            Subject::Embedding => layer.graph.is_some() && layer.dataset.features.is_some(),
            Subject::Walks => self
                .playback
                .as_ref()
                .is_some_and(|playback| playback.layer == layer.id()),
        })
    }
}

pub fn export(cx: &mut Context, walks: &WalkPlayer, subject: Subject, path: PathBuf) -> Result {
    let layer = cx.scene.active_layer().ok_or(ActionError::NoLayer)?.clone();
    let write: Writer = match subject {
        Subject::Dataset => Box::new(move |output, progress| {
            Ok(io::write_dataset(output, &layer.exported(), progress)?)
        }),
        Subject::Neighbours => neighbours_writer(cx, layer)?,
        Subject::Embedding => {
            let vectors = layer.dataset.features.ok_or(ActionError::NoFeatures)?;
            let names = layer.dataset.names;
            Box::new(move |output, progress| {
                Ok(io::write_embedding(
                    output,
                    &vectors,
                    names.as_deref().map(Vec::as_slice),
                    progress,
                )?)
            })
        }
        Subject::Walks => walks_writer(cx, layer, walks.plan(cx)?)?,
    };
    write_file(cx, path, move |path, progress| {
        write(&Output::new(path, subject, [])?, progress)
    });
    Ok(())
}

/// Has `write` make a file in the background, unless that would replace one that was read.
pub fn write_file(
    cx: &mut Context,
    path: PathBuf,
    write: impl FnOnce(&Path, &Progress) -> Result<(), JobError> + Send + 'static,
) {
    let name = file_name(&path);
    let inputs = cx.files.inputs.clone();
    let task = Task::Export(path.clone());
    let work = move |progress: &Progress| {
        Output::check_place(&path, inputs.iter().map(PathBuf::as_path))?;
        write(&path, progress)?;
        let place = format!(
            "It is in {}.",
            path.parent().unwrap_or(Path::new("")).display()
        );
        Ok([vec![place], progress.take_notes()].concat().join("\n"))
    };
    cx.request(task, format!("Exporting {name}"), work, move |cx, text| {
        cx.notices
            .post(Notice::note(format!("Exported {name}"), text));
        Ok(())
    });
}

fn neighbours_writer(cx: &Context, layer: Layer) -> Result<Writer> {
    let searcher = layer
        .spaces
        .measured()
        .ok_or(ActionError::NoCoordinates)?
        .clone();
    let query = Query::of(cx.settings, &layer, &searcher);
    let device = cx.settings.devices.leading();
    Ok(Box::new(move |output, progress| {
        let run = Run {
            device,
            progress: progress.clone(),
        };
        let (found, dropped) = &query.run(searcher.index()?, Queries::All, &run)?.value;
        if *dropped > 0 {
            progress.note(format!(
                "The cap left out {dropped} of the pairs within the radius."
            ));
        }
        let searched = Searched {
            points: &layer.dataset,
            queries: None,
            found,
            is_flat: false,
        };
        Ok(io::write_neighbours(output, searched, progress)?)
    }))
}

/// They are made again, with the edges that playback has no use for. The seed makes them the same
/// walks.
fn walks_writer(cx: &Context, layer: Layer, plan: Plan) -> Result<Writer> {
    let walker = Arc::clone(layer.graphs.walker().ok_or(ActionError::NoGraph)?);
    let device = cx.settings.devices.leading();
    Ok(Box::new(move |output, progress| {
        let names = layer.dataset.names.as_deref().map(Vec::as_slice);
        let mut writer = WalkWriter::create(
            output,
            walker.graph(),
            names,
            plan.count(),
            plan.length,
            progress,
        )?;
        let plan = Plan {
            with_edges: writer.needs_edges(),
            ..plan
        };
        let run = Run {
            device,
            progress: progress.clone(),
        };
        writer.write(&walker.walks(&plan, 0..plan.count(), &run)?.value)?;
        Ok(writer.finish()?)
    }))
}
