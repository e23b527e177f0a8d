//! Files in and out.
//!
//! [`read`] finds a file's row in [`FORMATS`] and hands the file to that format's reader. A
//! folder is read as its [`Tiles`].
//! [`write_dataset`] and the other writers take an [`Output`], whose extension picks the format.

mod edition;
mod encoding;
mod error;
mod formats;
mod shared;
mod side_files;
#[doc(hidden)]
mod survey;
mod table;
mod tiles;
mod write;

use std::path::Path;
use std::sync::Arc;

pub use encoding::Encoding;
pub use error::{Error, ErrorKind, Place};
pub use formats::{FORMATS, Format};
pub use shared::contain::is_panic_contained;
#[cfg(feature = "window")]
pub(crate) use shared::escapes::to_xml;
pub use table::{DecimalMark, Role, Separator, read_attributes};
pub use tiles::{Tiles, merge};
pub use write::{
    Output, Searched, Subject, WalkWriter, write_dataset, write_distances, write_embedding,
    write_neighbours, write_sample,
};

// For Nearwalk's own layers, the Python package and the tests. These may change in any release.
#[doc(hidden)]
pub use edition::Edition;
#[doc(hidden)]
pub use formats::npz::{Npz, triple_names};
#[doc(hidden)]
pub use formats::readable_extensions;
#[doc(hidden)]
pub use shared::edges::edge_table;
#[doc(hidden)]
pub use side_files::{
    attribute_integers, may_hold_edge_index, node_finder, read_edge_index, read_integers,
    read_nodes, read_numbers,
};
#[doc(hidden)]
pub use survey::{Extract, Gap, Opening, Origin, SearchedSurvey, Survey, Thinning, Weight};
#[doc(hidden)]
pub use table::{
    Content, Excerpt, Grid, MATRIX_FORMAT, Preview, declare_degrees, is_table, roles_by_name,
    with_names,
};
#[doc(hidden)]
pub use write::{
    Part, PartSink, RowArray, SurveyRows, TableColumn, listed_edges, write_atomically,
    write_in_parts, write_lists, write_part, write_row_arrays, write_table,
};

use shared::source::Source;
use shared::{binary, points};

use crate::data::{Dataset, Kind, Progress};
use crate::geo::System;

/// What the user knows of a file and the file does not say.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ReadOptions {
    /// The reader, whatever the file is called.
    pub format: Option<&'static Format>,
    /// Of text that has no byte order mark. Without it, UTF-8.
    pub encoding: Option<Encoding>,
    /// What the rows are. Without it, the extension, header and values decide.
    pub kind: Option<Kind>,
    /// Whether edges have a direction. Either value implies a graph.
    pub directed: Option<bool>,
    /// Whether the first row of a text table names its columns.
    pub header: Option<bool>,
    /// What divides a text table's fields. Without it, the first rows decide.
    pub separator: Option<Separator>,
    /// The decimal mark of a text table. Without it, the first rows decide.
    pub decimal: Option<DecimalMark>,
    /// The roles of a text table's first columns. They imply a kind.
    pub columns: Vec<Role>,
    /// A cloud's coordinate system, whatever the file says: WKT, a code such as `EPSG:32632`, or
    /// [`Self::NO_CRS`].
    pub crs: Option<String>,
    #[doc(hidden)]
    pub edition: Edition,
    /// The window streams a cloud that needs more. Without it, what is free decides.
    #[doc(hidden)]
    pub memory: Option<crate::data::memory::Budget>,
}

impl ReadOptions {
    /// As [`Self::crs`], this has coordinates taken as bare numbers.
    pub const NO_CRS: &str = "none";

    /// The options for `path`, where these were given once for all of `files`. See
    /// `Format::is_meant_for`.
    #[doc(hidden)]
    pub fn for_one_of(&self, path: &Path, files: &[&Path]) -> Self {
        Self {
            format: self
                .format
                .filter(|format| format.is_meant_for(path, files)),
            ..self.clone()
        }
    }

    /// For a file that goes with another, such as a list of nodes. Of the other's options, only the
    /// encoding suits it.
    fn of_side_file(encoding: Option<Encoding>) -> Self {
        Self {
            encoding,
            ..Self::default()
        }
    }

    fn wanted_kind(&self) -> Option<Kind> {
        self.kind
            .or(self.directed.map(|_| Kind::Graph))
            .or_else(|| self.columns.iter().find_map(|role| role.kind()))
    }
}

/// Reads a file of any known format, or a folder of scans as one cloud. Whatever was merged,
/// guessed or left out is noted in `progress`.
pub fn read(path: &Path, options: &ReadOptions, progress: &Progress) -> Result<Dataset, Error> {
    if path.is_dir() {
        return Tiles::in_folder(path, options, progress)?.read(options, progress);
    }
    read_file(path, options, progress).inspect(|dataset| note_withheld(dataset, progress))
}

fn read_file(path: &Path, options: &ReadOptions, progress: &Progress) -> Result<Dataset, Error> {
    Source::open(path, options, progress)
        .and_then(|source| read_source(&source))
        .map_err(|error| error.in_file(path))
}

fn read_source(source: &Source) -> Result<Dataset, ErrorKind> {
    let dataset = (Format::of(source)?.read)(source)?;
    source.progress.check()?;
    let mut dataset = as_kind(dataset, source.options.wanted_kind())?;
    declare_system(&mut dataset, source.options)?;
    binary::check_exact(&dataset, source.options)?;
    Ok(dataset)
}

fn declare_system(dataset: &mut Dataset, options: &ReadOptions) -> Result<(), ErrorKind> {
    let text = options.crs.as_deref();
    if let Some(text) = text.filter(|_| dataset.kind() == Kind::Cloud) {
        let system = (text != ReadOptions::NO_CRS)
            .then(|| text.parse::<System>())
            .transpose();
        let system = system.map_err(|error| ErrorKind::invalid(error.to_string()))?;
        dataset
            .provenance
            .set_crs(system.map(|system| system.to_crs()).as_ref());
    }
    Ok(())
}

fn note_withheld(dataset: &Dataset, progress: &Progress) {
    if let withheld @ 1.. = dataset.withheld_count() {
        let points = error::counted(withheld, "point");
        progress.note(format!(
            "Searches and tools will leave out {points} marked as withheld."
        ));
    }
}

/// Recasts what a reader found as the kind that was asked for.
fn as_kind(mut dataset: Dataset, kind: Option<Kind>) -> Result<Dataset, ErrorKind> {
    if kind.is_some() {
        dataset.provenance.set_projection(None);
    }
    match kind {
        Some(Kind::Features) if dataset.features.is_some() || dataset.positions.is_some() => {
            let positions = dataset.positions.take();
            dataset = Dataset {
                features: dataset.features.or(positions),
                graph: None,
                ..dataset
            };
        }
        Some(Kind::Graph) if dataset.graph.is_none() => {
            return Err(ErrorKind::invalid(
                "it has no edges or faces, so it cannot be read as a graph",
            ));
        }
        Some(Kind::Graph) if dataset.names.is_none() => {
            dataset.names = Some(Arc::new(
                (0..dataset.len()).map(|row| row.to_string()).collect(),
            ));
        }
        _ => {}
    }
    if kind.is_some_and(|kind| kind != dataset.kind()) {
        return Err(ErrorKind::invalid(
            "it holds a graph, and no coordinates or features",
        ));
    }
    if dataset.kind() == Kind::Features {
        points::name_rows(&mut dataset);
    }
    Ok(dataset)
}
