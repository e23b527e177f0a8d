//! Where a layer came from, and what it held when it was read, so that a scene file need only store
//! what was computed since.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::SystemTime;

use crc32fast::Hasher;

use super::Layer;
use crate::data::{Attribute, Dataset, Graph, Kind, Matrix, Progress, Values, parallel};
use crate::io::{self, ReadOptions, Tiles};
use crate::samples::Sample;
use crate::{with_numbers, with_rows};

/// Bytes that one thread sums at a time.
const PIECE: usize = 1 << 24;

#[derive(Clone, Default)]
pub struct Source {
    pub sample: Option<Sample>,
    /// Absent if a tool made the layer.
    pub(crate) origin: Option<Arc<Origin>>,
}

/// A file or a folder, and the options to read it with.
#[derive(Clone, Debug)]
pub struct Reading {
    pub path: PathBuf,
    /// The tiles that were chosen, by their paths within the folder. Without any, all of its scans.
    pub chosen: Vec<PathBuf>,
    pub options: ReadOptions,
}

/// The parts of a dataset as they were read. Weak pointers show whether a part has been replaced
/// since, without keeping it in memory.
pub(crate) struct Origin {
    /// Absent for a sample, or a dataset from memory.
    pub file: Option<(Reading, Stamp)>,
    pub fingerprint: Fingerprint,
    /// Of a folder: each tile's path within it, and what it held by itself.
    pub tiles: Vec<(PathBuf, Fingerprint)>,
    /// Present if the layer is streamed. The rest then describes its sample.
    pub survey: Option<Arc<io::Survey>>,
    pub matrices: [Weak<Matrix>; 2],
    pub names: Weak<Vec<String>>,
    pub graph: Weak<Graph>,
    pub attributes: Vec<(String, Weak<Values>)>,
    table_columns: Vec<Weak<Values>>,
}

/// The files that were read, each with its size and time of change if it is a regular one.
#[derive(Clone)]
pub(crate) struct Stamp(Vec<(PathBuf, Option<FileState>)>);

type FileState = (u64, Option<SystemTime>);

/// Checksums of what was read, which hold wherever the file goes and however it is packed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fingerprint {
    pub rows: usize,
    /// Of all that says which row is which: positions, features, names and a graph's edges.
    pub shape: u32,
    pub attributes: u32,
}

impl Origin {
    pub fn new(file: Option<(Reading, Stamp)>, dataset: &Dataset) -> Self {
        let named =
            |attribute: &Attribute| (attribute.name.clone(), Arc::downgrade(&attribute.values));
        Self {
            file,
            fingerprint: Fingerprint::of(dataset),
            tiles: Vec::new(),
            survey: None,
            matrices: [weak(&dataset.positions), weak(&dataset.features)],
            names: weak(&dataset.names),
            graph: weak(&dataset.graph),
            attributes: dataset.attributes.iter().map(named).collect(),
            table_columns: table_columns(dataset).map(Arc::downgrade).collect(),
        }
    }

    pub fn has_all_of(&self, dataset: &Dataset) -> bool {
        let mut matrices = self
            .matrices
            .iter()
            .zip([&dataset.positions, &dataset.features]);
        matrices.all(|(read, matrix)| matrix.as_ref().is_none_or(|matrix| is(read, matrix)))
            && dataset
                .attributes
                .iter()
                .all(|attribute| self.has_attribute(attribute))
    }

    pub fn has_attribute(&self, attribute: &Attribute) -> bool {
        self.attributes
            .iter()
            .any(|(name, values)| *name == attribute.name && is(values, &attribute.values))
    }

    pub fn has_tables_of(&self, dataset: &Dataset) -> bool {
        table_columns(dataset)
            .map(Arc::as_ptr)
            .eq(self.table_columns.iter().map(Weak::as_ptr))
    }
}

/// Whether `part` is the very one that was read.
pub(crate) fn is<T>(read: &Weak<T>, part: &Arc<T>) -> bool {
    read.as_ptr() == Arc::as_ptr(part)
}

fn weak<T>(part: &Option<Arc<T>>) -> Weak<T> {
    part.as_ref().map_or_else(Weak::new, Arc::downgrade)
}

pub(crate) fn table_columns(dataset: &Dataset) -> impl Iterator<Item = &Arc<Values>> {
    dataset
        .tables
        .iter()
        .flat_map(|table| &table.columns)
        .map(|column| &column.values)
}

impl Stamp {
    pub fn of(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        let stamped = |path: PathBuf| {
            let state = state_of(&path);
            (path, state)
        };
        Self(paths.into_iter().map(stamped).collect())
    }

    /// Whether reading the files again would give the same. A pipe never would.
    pub fn holds(&self) -> bool {
        self.0
            .iter()
            .all(|(path, state)| state.is_some() && *state == state_of(path))
    }
}

fn state_of(path: &Path) -> Option<FileState> {
    let file = path.metadata().ok().filter(Metadata::is_file)?;
    Some((file.len(), file.modified().ok()))
}

impl Fingerprint {
    pub fn of(dataset: &Dataset) -> Self {
        let mut shape = Hasher::new();
        let mut attributes = Hasher::new();
        for matrix in dataset.positions.iter().chain(&dataset.features) {
            with_rows!(&**matrix, rows => add_bytes(&mut shape, bytemuck::cast_slice(rows.values())));
        }
        if let Some(names) = &dataset.names {
            add_texts(&mut shape, names);
        }
        let graph = dataset
            .graph
            .iter()
            .filter(|_| dataset.kind() == Kind::Graph);
        for arcs in graph.flat_map(|graph| [graph.offsets(), graph.targets()]) {
            add_bytes(&mut shape, bytemuck::cast_slice(arcs));
        }
        for attribute in &dataset.attributes {
            add_values(&mut attributes, &attribute.values);
        }
        Self {
            rows: dataset.len(),
            shape: shape.finalize(),
            attributes: attributes.finalize(),
        }
    }
}

fn add_values(sum: &mut Hasher, values: &Values) {
    with_numbers!(values,
        numbers => add_bytes(sum, bytemuck::cast_slice(numbers)),
        Values::Text(texts) => add_texts(sum, texts),
        Values::List(lists) => add_values(sum, &lists.items),
    );
}

fn add_texts(sum: &mut Hasher, texts: &[String]) {
    for bytes in texts.iter().flat_map(|text| [text.as_bytes(), b"\n"]) {
        sum.update(bytes);
    }
}

fn add_bytes(sum: &mut Hasher, bytes: &[u8]) {
    let of_piece = |piece: &[u8]| {
        let mut sum = Hasher::new();
        sum.update(piece);
        sum
    };
    for piece in parallel::map(bytes.chunks(PIECE), of_piece) {
        sum.combine(&piece);
    }
}

impl Reading {
    pub fn new(path: PathBuf, options: ReadOptions) -> Self {
        Self {
            path,
            chosen: Vec::new(),
            options,
        }
    }

    /// It lists their folder, to tell whether they are all of it, and so belongs in a job.
    pub(crate) fn of_tiles(tiles: Tiles, options: ReadOptions) -> Self {
        let all = Tiles::in_folder(&tiles.folder, &options, &Progress::default());
        let are_all = all.is_ok_and(|all| all == tiles);
        Self {
            path: tiles.folder,
            chosen: if are_all { Vec::new() } else { tiles.names },
            options,
        }
    }

    pub fn name(&self) -> String {
        match &self.chosen[..] {
            [] => file_name(&self.path),
            [first, others @ ..] => format!("{} and {} more", file_name(first), others.len()),
        }
    }

    /// It tells this from other readings that are under way.
    pub(crate) fn first_path(&self) -> PathBuf {
        let first = self.chosen.first();
        first.map_or(self.path.clone(), |name| self.path.join(name))
    }
}

pub(crate) fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or(path.as_os_str())
        .to_string_lossy()
        .into_owned()
}

impl Source {
    /// The file that the layer was read from, and how.
    pub fn file(&self) -> Option<&Reading> {
        self.origin
            .as_ref()?
            .file
            .as_ref()
            .map(|(reading, _)| reading)
    }

    /// The layer's file, or each of its tiles.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        let stamps = self.origin.iter().flat_map(|origin| &origin.file);
        stamps.flat_map(|(_, stamp)| &stamp.0).map(|(path, _)| path)
    }

    /// The number of tiles that the layer was read from, which is 0 for a single file.
    pub fn tile_count(&self) -> usize {
        self.origin.as_ref().map_or(0, |origin| origin.tiles.len())
    }

    /// How the layer was read, if from a text table.
    pub fn table(&self) -> Option<&Reading> {
        self.file()
            .filter(|reading| self.tile_count() == 0 && io::is_table(&reading.path))
    }
}

impl Layer {
    /// Whether its points are still those of its file: not moved, cropped or thinned.
    pub fn has_points_of_file(&self) -> bool {
        let origin = self
            .source
            .origin
            .as_ref()
            .filter(|origin| origin.file.is_some());
        // A graph's nodes stay its file's, whatever features they are given.
        let points = self.dataset.positions.as_ref().or(self
            .dataset
            .features
            .as_ref()
            .filter(|_| !self.is_graph()));
        origin.is_some_and(|origin| {
            origin.survey.is_some()
                || points.is_none_or(|points| origin.matrices.iter().any(|read| is(read, points)))
        })
    }
}
