//! Many files become one layer, and several layers become one.

use std::path::PathBuf;
use std::sync::Arc;

use super::{layers, open};
use crate::data::{Dataset, Kind, Progress, parallel};
use crate::geo::{Conversion, System};
use crate::io::{self, Tiles};
use crate::scene::context::Context;
use crate::scene::error::{ActionError, JobError, Result};
use crate::scene::jobs::Task;
use crate::scene::model::roles::LIVE_ROLES;
use crate::scene::model::{Fingerprint, Frame, Layer, LayerId, Origin, Reading, Scene, Stamp};

/// Reads a folder's tiles as one cloud, and remembers what each of them held.
pub fn read(reading: &Reading, progress: &Progress) -> Result<(Dataset, Arc<Origin>), io::Error> {
    let tiles = match &reading.chosen[..] {
        [] => Tiles::in_folder(&reading.path, &reading.options, progress)?,
        chosen => Tiles {
            folder: reading.path.clone(),
            names: chosen.to_vec(),
        },
    };
    let stamp = Stamp::of(tiles.paths());
    let clouds = tiles.read_each(&reading.options, progress)?;
    let fingerprints = parallel::map(&clouds, Fingerprint::of);
    let dataset = tiles.merge(clouds, progress)?;
    let mut origin = Origin::new(Some((reading.clone(), stamp)), &dataset);
    origin.tiles = tiles.names.into_iter().zip(fingerprints).collect();
    Ok((dataset, Arc::new(origin)))
}

/// Opens the tiles among some files as one layer, and each of the others as its own.
pub fn open_together(cx: &mut Context, paths: Vec<PathBuf>) {
    cx.jobs.cancel_task(&Task::OpenSample);
    cx.files.inputs.extend(paths.iter().cloned());
    let options = cx.settings.read.clone();
    let task = Task::Open(paths[0].clone());
    let title = format!("Opening {} files", paths.len());
    let sort = move |progress: &Progress| {
        let (tiles, others) = Tiles::among(&paths, &options, progress).unzip();
        let files = Vec::from_iter(paths.iter().map(PathBuf::as_path));
        let single = |path: &PathBuf| Reading::new(path.clone(), options.for_one_of(path, &files));
        let survey = tiles.map(|tiles| Reading::of_tiles(tiles, options.clone()));
        let others = others.as_ref().unwrap_or(&paths).iter().map(single);
        Ok(Vec::from_iter(survey.into_iter().chain(others)))
    };
    cx.request(task, title, sort, |cx, readings| {
        for reading in readings {
            open::read(cx, reading, None);
        }
        Ok(())
    });
}

/// Opens each of a layer's tiles as a layer, in its place.
pub fn open_apart(cx: &mut Context, id: LayerId) -> Result {
    let source = cx.scene.get(id)?.source.clone();
    let reading = source.file().filter(|_| source.tile_count() > 0);
    let options = &reading.ok_or(ActionError::NoTiles)?.options;
    layers::remove(cx, id);
    for path in source.paths() {
        open::read(cx, Reading::new(path.clone(), options.clone()), None);
    }
    Ok(())
}

impl Scene {
    /// The layers that [`Action::Merge`](crate::scene::Action::Merge) would merge.
    pub fn mergeable(&self) -> impl Iterator<Item = &Layer> {
        let is_cloud = |layer: &&Layer| layer.dataset.kind() == Kind::Cloud && !layer.is_overlay;
        self.visible_layers()
            .filter(is_cloud)
            .filter(|layer| layer.survey().is_none())
    }
}

/// Shows one layer in place of the visible clouds.
pub fn merge(cx: &mut Context) -> Result {
    let sources = Vec::from_iter(cx.scene.mergeable().cloned());
    let name = match &sources[..] {
        [] | [_] => return Err(ActionError::NothingToMerge),
        [first, second] => format!("{} and {}", first.name, second.name),
        [first, others @ ..] => format!("{} and {} more", first.name, others.len()),
    };
    let ids = Vec::from_iter(sources.iter().map(Layer::id));
    let work = move |progress: &Progress| merged(format!("Merge of {name}"), &sources, progress);
    cx.request(Task::Merge, "Merging", work, move |cx, layer| {
        layers::add_instead(cx, ids[0], layer)?;
        for id in ids {
            if cx.scene.layer(id).is_some() {
                layers::set_visible(cx, id, false)?;
            }
        }
        Ok(())
    });
    Ok(())
}

fn merged(name: String, sources: &[Layer], progress: &Progress) -> Result<Layer, JobError> {
    let conversions = || sources.iter().filter_map(|it| it.frame.conversion.as_ref());
    let frame = conversions().next().map(Conversion::to);
    let is_plain = conversions().all(Conversion::is_identity);
    let named = |layer: &Layer| {
        let mut cloud = layer.dataset_without(LIVE_ROLES);
        // A cloud with no system of its own must stay where the view shows it.
        let shown_in = layer
            .frame
            .conversion
            .as_ref()
            .map(Conversion::from)
            .or(frame);
        if !is_plain && System::of(&cloud).ok().flatten().is_none() {
            cloud
                .provenance
                .set_crs(shown_in.map(System::to_crs).as_ref());
        }
        (layer.name.clone(), cloud)
    };
    let dataset = io::merge(sources.iter().map(named).collect(), progress)?;
    let own = System::of(&dataset).ok().flatten();
    let conversion = own
        .zip(frame)
        .map(|(own, frame)| Conversion::restore(&own, frame));
    let frame = Frame {
        conversion: conversion.transpose()?,
        apart: sources[0].frame.apart,
    };
    Layer::prepare(name, dataset, frame, progress)
}
