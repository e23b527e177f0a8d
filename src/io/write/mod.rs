//! Datasets and results as files, written whole or not at all.
//!
//! An [`Output`] is checked before any work starts. Each writer notes what its format could not
//! hold.

mod atomic;
mod datasets;
mod distances;
pub(super) mod edges;
mod embedding;
pub(super) mod names;
mod neighbours;
mod parts;
mod row_arrays;
mod table;
pub(super) mod text;
mod walks;

use std::path::{Path, PathBuf};

use atomic::Draft;
pub use atomic::write_atomically;
pub(super) use datasets::{note_left_out, parts_beside_rows};
pub use datasets::{write_dataset, write_part, write_sample};
pub use distances::write_distances;
pub use edges::listed_edges;
pub use embedding::write_embedding;
pub use neighbours::{Searched, SurveyRows, write_lists, write_neighbours};
pub use parts::{Part, PartSink, write_in_parts};
pub use row_arrays::{RowArray, write_row_arrays};
pub use table::{TableColumn, write_table};
pub use walks::WalkWriter;

use super::shared::source::extension_of;
use super::{Error, ErrorKind, ReadOptions, Tiles};
use crate::data::Progress;

/// What is to be written, which decides the formats on offer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// For [`write_dataset`].
    Dataset,
    /// For [`write_neighbours`].
    Neighbours,
    /// For a [`WalkWriter`].
    Walks,
    /// For [`write_embedding`].
    Embedding,
}

impl Subject {
    /// In lower case, without the dot.
    pub fn extensions(self) -> Vec<&'static str> {
        match self {
            Self::Dataset => datasets::extensions(),
            Self::Neighbours => vec!["npz", "csv", "txt", "ply", "graphml"],
            Self::Walks => vec!["txt", "csv", "npz"],
            Self::Embedding => vec!["emb", "npz"],
        }
    }
}

/// A place that a result can go to.
#[derive(Clone, Debug)]
pub struct Output {
    path: PathBuf,
    extension: &'static str,
    /// Whether a graph's CSV lists its nodes, and not its edges.
    is_by_rows: bool,
}

impl Output {
    /// Refuses an extension that does not suit the subject, a place that cannot be written, and any
    /// of `inputs`.
    pub fn new<'a>(
        path: &Path,
        subject: Subject,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Self, Error> {
        Self::check_place(path, inputs)?;
        Self::among(path, &subject.extensions())
    }

    /// As [`Self::new`], for [`write_sample`], which needs a format that
    /// holds rows.
    pub fn for_sample<'a>(
        path: &Path,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Self, Error> {
        Self::check_place(path, inputs)?;
        Self::among(path, &datasets::row_extensions()).map(Self::by_rows)
    }

    /// For a result that belongs to the rows, which a graph's CSV would otherwise leave out for its
    /// edges.
    #[doc(hidden)]
    pub fn by_rows(self) -> Self {
        Self {
            is_by_rows: true,
            ..self
        }
    }

    /// As [`Self::new`], for [`write_distances`].
    pub fn for_distances<'a>(
        path: &Path,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Self, Error> {
        Self::check_place(path, inputs)?;
        Self::among(path, &["npz", "csv"])
    }

    /// As [`Self::new`], for a CSV file that the caller writes.
    #[doc(hidden)]
    pub fn for_table<'a>(
        path: &Path,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Self, Error> {
        Self::check_place(path, inputs)?;
        Self::among(path, &["csv"])
    }

    fn among(path: &Path, known: &[&'static str]) -> Result<Self, Error> {
        let given = extension_of(path);
        match known
            .iter()
            .find(|&&extension| given.as_deref() == Some(extension))
        {
            Some(extension) => Ok(Self {
                path: path.to_owned(),
                extension,
                is_by_rows: false,
            }),
            None => Err(ErrorKind::invalid(format!(
                "the extension picks the format, and must be one of .{}",
                known.join(", .")
            ))
            .in_file(path)),
        }
    }

    /// Refuses a place that cannot be written, and any of `inputs`, whatever the format.
    #[doc(hidden)]
    pub fn check_place<'a>(
        path: &Path,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<(), Error> {
        if inputs.into_iter().any(|input| Self::is_among(path, input)) {
            return Err(ErrorKind::invalid(
                "this is an input, and is never overwritten. Choose another name",
            )
            .in_file(path));
        }
        Draft::create(path)
            .map(drop)
            .map_err(|error| error.in_file(path))
    }

    /// Whether a file is this input, or one of its tiles.
    #[doc(hidden)]
    pub fn is_among(path: &Path, input: &Path) -> bool {
        path.canonicalize().is_ok_and(|real| {
            let mut files = files_of(input).into_iter();
            files.any(|file| file.canonicalize().is_ok_and(|file| file == real))
        })
    }

    /// Removes the files that are being written, and blocks new ones for good: the process must end
    /// next.
    ///
    /// On Unix, a signal handler or an allocator may call this.
    #[doc(hidden)]
    pub fn abandon_all() {
        atomic::remove_unfinished_files();
    }

    /// Whether the format is NPZ, in which a tool's arrays go without their points.
    #[doc(hidden)]
    pub fn is_archive(&self) -> bool {
        self.extension == "npz"
    }

    /// Whether neighbours go without their points, as [`write_lists`] writes them.
    #[doc(hidden)]
    pub fn holds_lists(&self) -> bool {
        matches!(self.extension, "npz" | "csv" | "txt")
    }

    /// Where the file goes.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

/// A folder's tiles, or else the file itself.
fn files_of(input: &Path) -> Vec<PathBuf> {
    match Tiles::in_folder(input, &ReadOptions::default(), &Progress::default()) {
        Ok(tiles) => tiles.paths().collect(),
        Err(_) => vec![input.to_owned()],
    }
}
