//! A scene on its way in. It changes nothing until each of its layers has been read or skipped.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::archive::Reader;
use super::plain::{IdRecord, PlainRecord};
use super::{Manifest, StateRecord, check};
use crate::data::Progress;
use crate::scene::Assignment;
use crate::scene::error::JobError;
use crate::scene::history::{LayerSnapshot, Snapshot};
use crate::scene::model::file_name;

/// A layer whose source is not where it was, or not what it was.
#[derive(Clone)]
pub struct Missing {
    pub layer: String,
    /// Where the source was when the scene was saved.
    pub path: String,
    /// Whether it is a folder of tiles.
    pub is_folder: bool,
    /// What is wrong with the file that was last tried, if there was any to try.
    pub cause: Option<String>,
    /// Among the manifest's layers.
    index: usize,
}

#[derive(Clone)]
pub struct Opening {
    pub path: PathBuf,
    pub missing: Vec<Missing>,
    /// The names of the layers that are left out.
    pub skipped: Vec<String>,
    /// Whether the user found a source, whose place the file does not know yet.
    pub has_new_places: bool,
    archive: Reader,
    manifest: Manifest,
    layers: Vec<Option<LayerSnapshot>>,
    assignment: Option<Assignment>,
    notes: Vec<String>,
}

impl Opening {
    pub fn start(path: PathBuf, progress: &Progress) -> Result<Self, JobError> {
        let mut archive = Reader::new(&path, progress)?;
        let manifest = Manifest::parse(&archive.manifest()?)?;
        let ids: HashSet<_> = manifest.layers.iter().map(|layer| layer.id).collect();
        let are_distinct =
            ids.len() == manifest.layers.len() && ids.iter().all(|&id| id < manifest.unused_id);
        check(
            are_distinct && manifest.unused_id.to_model().reserve(),
            "the layers' numbers are wrong",
        )?;
        let folder = super::source::real_place(&path)?
            .parent()
            .unwrap_or(&path)
            .to_owned();
        let mut opening = Self {
            path,
            missing: Vec::new(),
            skipped: Vec::new(),
            has_new_places: false,
            archive,
            manifest,
            layers: vec![None; ids.len()],
            assignment: None,
            notes: Vec::new(),
        };
        for (index, record) in opening.manifest.layers.clone().into_iter().enumerate() {
            match record.source {
                None => opening.layers[index] = Some(record.read(None, &mut opening.archive)?),
                Some(source) => {
                    let places = source.places(&folder);
                    let is_folder = source.is_folder();
                    let path = source.absolute;
                    opening.look_for(
                        Missing {
                            layer: record.name,
                            path,
                            is_folder,
                            cause: None,
                            index,
                        },
                        &places,
                    )?;
                }
            }
        }
        opening.finish_step()
    }

    /// Tries a file as the first missing source, and looks beside it for the others.
    pub fn locate(mut self, path: &Path, progress: &Progress) -> Result<Self, JobError> {
        self.archive.progress = progress.clone();
        self.has_new_places = true;
        for (turn, missing) in std::mem::take(&mut self.missing).into_iter().enumerate() {
            let source = self.manifest.layers[missing.index]
                .source
                .as_ref()
                .filter(|_| turn > 0);
            let place = source.map_or(path.to_owned(), |source| {
                path.with_file_name(source.file_name())
            });
            self.look_for(missing, &[place])?;
        }
        self.finish_step()
    }

    pub(super) fn missing_active(&self) -> Option<&Missing> {
        self.missing
            .iter()
            .find(|missing| Some(self.manifest.layers[missing.index].id) == self.manifest.active)
    }

    pub fn skip(&mut self) {
        if !self.missing.is_empty() {
            self.skipped.push(self.missing.remove(0).layer);
        }
    }

    pub fn finish(&mut self) -> (Snapshot, StateRecord) {
        let Manifest {
            active,
            state,
            region,
            ..
        } = self.manifest.clone();
        let layers: Vec<_> = self.layers.drain(..).flatten().collect();
        let ids = || layers.iter().map(|kept| kept.layer.id());
        let active = ids()
            .find(|&id| Some(id) == active.to_model())
            .or(ids().next_back());
        (
            Snapshot {
                layers,
                assignment: self.assignment.take(),
                region: region.to_model(),
                active,
                camera: state.camera.to_model(),
            },
            state,
        )
    }

    /// Reads the layer from the first place that has its source, or else lists it as missing.
    fn look_for(&mut self, mut missing: Missing, places: &[PathBuf]) -> Result<(), JobError> {
        let record = &self.manifest.layers[missing.index];
        let mut tried = HashSet::new();
        let Some(source) = &record.source else {
            return Ok(());
        };
        for path in places
            .iter()
            .filter(|path| source.may_be_at(path) && tried.insert(path.canonicalize().ok()))
        {
            let read = source.read(path, &self.archive.progress);
            let name = file_name(path);
            self.archive.progress.check()?;
            let read = read.and_then(|read| match record.dataset.lacking_in(&read.0) {
                Some(lacking) => Err(format!("{name} has lost the attribute “{lacking}”.").into()),
                None => Ok(read),
            });
            match read {
                Ok(read) => {
                    self.notes.extend(source.changes(path, &read.1));
                    self.layers[missing.index] = Some(record.read(Some(read), &mut self.archive)?);
                    return Ok(());
                }
                Err(cause) => missing.cause = Some(cause.to_string()),
            }
        }
        self.missing.push(missing);
        Ok(())
    }

    /// Reads the links as soon as both their layers are there, and passes on the notes.
    fn finish_step(mut self) -> Result<Self, JobError> {
        let rows = |id: IdRecord| {
            Some(
                self.layers
                    .iter()
                    .flatten()
                    .find(|kept| kept.layer.id() == id.to_model())?
                    .layer
                    .dataset
                    .len(),
            )
        };
        if let Some(links) = self
            .manifest
            .links
            .as_ref()
            .filter(|_| self.assignment.is_none())
            && let (Some(from), Some(to)) = (rows(links.from), rows(links.to))
        {
            self.assignment = Some(links.read(&mut self.archive, [from, to])?);
        }
        for note in self.notes.drain(..) {
            self.archive.progress.note(note);
        }
        Ok(self)
    }
}
