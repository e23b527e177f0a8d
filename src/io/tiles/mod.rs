//! Many files as one cloud.
//!
//! `listing` finds the tiles in a folder, and `together` those among some files. Neither keeps any
//! points. `merge` puts clouds end to end, with `columns` for their attributes.

mod columns;
mod listing;
mod merge;
mod together;

use std::path::{Path, PathBuf};

pub(super) use columns::conform;
pub use merge::merge;

use super::shared::source::content_extension;
use super::{Error, ErrorKind, ReadOptions, read_file};
use crate::data::{Bounds, Dataset, Note, Progress, parallel};

/// Of the tiles' different notes, only so many are passed on.
const MOST_NOTES: usize = 6;

/// The files of one survey.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tiles {
    /// It holds all of them.
    pub folder: PathBuf,
    /// Their paths within it, in the order of their rows.
    pub names: Vec<PathBuf>,
}

impl Tiles {
    /// Where each is.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.names.iter().map(|name| self.folder.join(name))
    }

    /// Reads them as one cloud. An error names the first tile that has one.
    pub fn read(&self, options: &ReadOptions, progress: &Progress) -> Result<Dataset, Error> {
        self.merge(self.read_each(options, progress)?, progress)
    }

    /// Reads each by itself, in parallel.
    pub fn read_each(
        &self,
        options: &ReadOptions,
        progress: &Progress,
    ) -> Result<Vec<Dataset>, Error> {
        progress.begin(
            "Reading tiles",
            self.paths().map(|path| size_of_file(&path)).sum(),
        );
        let read = parallel::try_map(self.paths(), |path| {
            let own = progress.part_with_own_notes();
            let cloud = read_file(&path, options, &own)?;
            let counted = progress.advance(size_of_file(&path));
            counted.map_err(|cancelled| ErrorKind::from(cancelled).in_file(&path))?;
            Ok((cloud, own.take_typed_notes()))
        })?;
        let (clouds, notes) = read.into_iter().unzip();
        self.pass_on(notes, progress);
        Ok(clouds)
    }

    /// Makes one cloud of what [`Self::read_each`] gave.
    pub fn merge(&self, clouds: Vec<Dataset>, progress: &Progress) -> Result<Dataset, Error> {
        let copies = self.copies(|a, b| have_same_extent(&clouds[a], &clouds[b]), progress);
        self.merge_all_but(&copies, clouds, progress)
    }

    /// The tiles that are there in another format already, by their names and by `are_alike`.
    pub(super) fn copies(
        &self,
        are_alike: impl Fn(usize, usize) -> bool,
        progress: &Progress,
    ) -> Vec<usize> {
        let is_copy = |&tile: &usize| {
            let is_original = |other: usize| {
                are_namesakes(&self.names[other], &self.names[tile]) && are_alike(other, tile)
            };
            (0..tile).any(is_original)
        };
        let copies = Vec::from_iter((0..self.names.len()).filter(is_copy));
        if !copies.is_empty() {
            let copies = Vec::from_iter(copies.iter().map(|&tile| label(&self.names[tile])));
            progress.note(format!(
                "Left out the second copies of tiles that are there in two formats: {}.",
                listed(&copies)
            ));
        }
        copies
    }

    pub(super) fn merge_all_but(
        &self,
        left_out: &[usize],
        clouds: Vec<Dataset>,
        progress: &Progress,
    ) -> Result<Dataset, Error> {
        let named = self.names.iter().map(|name| label(name)).zip(clouds);
        let kept = named
            .enumerate()
            .filter(|(tile, _)| !left_out.contains(tile));
        merge(kept.map(|(_, named)| named).collect(), progress)
            .map_err(|error| error.kind.in_file(&self.folder.join(error.path)))
    }

    /// Says each note once, with the tiles that gave it.
    pub(super) fn pass_on(&self, notes: Vec<Vec<Note>>, progress: &Progress) {
        let mut distinct: Vec<(Note, Vec<String>)> = Vec::new();
        for (name, notes) in self.names.iter().zip(notes) {
            for note in notes {
                match distinct.iter_mut().find(|(known, _)| *known == note) {
                    Some((_, tiles)) => tiles.push(label(name)),
                    None => distinct.push((note, vec![label(name)])),
                }
            }
        }
        let unsaid = distinct.len().saturating_sub(MOST_NOTES);
        for (note, tiles) in distinct.into_iter().take(MOST_NOTES) {
            let text = format!("{}: {}", listed(&tiles), note.text);
            progress.note(Note { text, ..note });
        }
        if unsaid > 0 {
            progress.note(format!(
                "There are {unsaid} more such notes. Read a tile by itself to see its own."
            ));
        }
    }
}

fn size_of_file(path: &Path) -> u64 {
    path.metadata().map_or(0, |file| file.len())
}

/// With forward slashes, so that it is the same on every system.
pub(super) fn label(name: &Path) -> String {
    Vec::from_iter(name.iter().map(|step| step.to_string_lossy())).join("/")
}

/// Such as `a.las` and `a.laz`.
fn are_namesakes(one: &Path, other: &Path) -> bool {
    one.file_stem() == other.file_stem() && content_extension(one) != content_extension(other)
}

/// But for the rounding of another format.
fn have_same_extent(one: &Dataset, other: &Dataset) -> bool {
    let bounds = |cloud: &Dataset| cloud.positions.as_ref()?.bounds();
    let both = bounds(one).zip(bounds(other));
    one.len() == other.len() && both.is_some_and(|(a, b)| nearly_agree(a, b))
}

pub(super) fn nearly_agree(a: Bounds, b: Bounds) -> bool {
    a.union(b).diagonal() <= 1.001 * a.diagonal().min(b.diagonal())
}

/// "a.laz, b.laz, c.laz and 12 more".
fn listed(names: &[impl AsRef<str>]) -> String {
    const MOST: usize = 3;
    let first = Vec::from_iter(names.iter().take(MOST).map(AsRef::as_ref)).join(", ");
    match names.len().saturating_sub(MOST) {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}
