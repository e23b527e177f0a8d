//! Weighs a survey by its headers, and opens it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::bounds::Boxes;
use super::kept::Kept;
use super::tile::{Reader, Streamable, Tile, open_file};
use super::{Extract, Gap, Survey};
use crate::data::memory::Budget;
use crate::data::{Bounds, Chunking, Dataset, MAX_ROWS, Progress, parallel};
use crate::io::formats::{las, ply};
use crate::io::tiles::{label, nearly_agree};
use crate::io::{Error, ErrorKind, ReadOptions, Tiles, declare_system};

/// As LASzip has it.
const CHUNK_ROWS: usize = 50_000;
/// A chunk of up to this many rows is read whatever the budget.
const ALWAYS_READ: usize = 1 << 20;
/// Of an index and a tool's results, for each row.
const WORK_BYTES: u64 = 48;

/// The files of a survey.
#[derive(Clone, Debug)]
pub enum Origin {
    File(PathBuf),
    Tiles(Tiles),
}

/// The size of a cloud that could be streamed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Weight {
    pub rows: u64,
    /// Of the widest row, in memory.
    pub row_bytes: usize,
}

/// How a survey is opened.
#[derive(Clone)]
pub struct Opening {
    pub options: ReadOptions,
    pub budget: Budget,
    /// Whether a damaged tile becomes a [`Gap`], where it would be an error.
    pub allows_gaps: bool,
    /// Where the chunks' measured bounds are kept, in place of the user's cache folder.
    pub cache: Option<PathBuf>,
}

impl Weight {
    /// Reading holds each row twice.
    pub fn to_load(self) -> Budget {
        Budget(self.rows.saturating_mul(2 * self.row_bytes as u64))
    }

    pub fn can_load(self, budget: Budget) -> bool {
        self.rows <= MAX_ROWS as u64 && self.to_load().0 <= budget.0
    }

    /// How many such rows there is room to load and to search.
    pub fn most_rows(self, budget: Budget) -> u64 {
        (budget.0 / (2 * self.row_bytes as u64 + WORK_BYTES)).min(MAX_ROWS as u64)
    }

    pub fn fits(self, budget: Budget) -> bool {
        self.rows <= self.most_rows(budget)
    }
}

impl Origin {
    /// A file, or the tiles in a folder.
    pub fn of(path: &Path, options: &ReadOptions, progress: &Progress) -> Result<Self, Error> {
        Ok(if path.is_dir() {
            Self::Tiles(Tiles::in_folder(path, options, progress)?)
        } else {
            Self::File(path.to_owned())
        })
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::File(path) => path,
            Self::Tiles(tiles) => &tiles.folder,
        }
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        match self {
            Self::File(path) => vec![path.clone()],
            Self::Tiles(tiles) => tiles.paths().collect(),
        }
    }

    /// From the headers alone. `None` if some file has a format that cannot be streamed, or none
    /// is sound. A count that a file's size rules out weighs nothing.
    pub fn weigh(&self, options: &ReadOptions) -> Option<Weight> {
        /// No LAZ file packs more points into a byte.
        const MOST_ROWS_IN_A_BYTE: usize = 1 << 10;
        let of_file = |path: PathBuf| {
            let format = Streamable::of(&path, options)?;
            let Ok((file, _)) = open_file(&path) else {
                return Some((0, 0));
            };
            let (rows, row_bytes) = match format {
                Streamable::Las => las::Declared::of(&file).map(|it| (it.rows, it.row_bytes)),
                Streamable::Ply => match ply::Rows::open(&file) {
                    Ok(rows) => Ok(rows.map(|rows| (rows.count(), rows.row_bytes()))?),
                    Err(error) => Err(error),
                },
            }
            .unwrap_or_default();
            let is_possible = rows / MOST_ROWS_IN_A_BYTE <= file.size;
            Some((if is_possible { rows } else { 0 }, row_bytes))
        };
        let mut weight = Weight::default();
        for file in parallel::map(self.paths(), of_file) {
            let (rows, row_bytes) = file?;
            weight.rows += rows as u64;
            weight.row_bytes = weight.row_bytes.max(row_bytes);
        }
        (weight.rows > 0).then_some(weight)
    }
}

/// A tile, with the first rows of its chunks.
struct Sampled {
    tile: Tile,
    heads: Vec<(usize, usize)>,
    sample: Dataset,
}

impl Sampled {
    fn of(tile: Tile, options: &ReadOptions, progress: &Progress) -> Result<Self, ErrorKind> {
        let (heads, mut sample) = tile.sample(progress)?;
        declare_system(&mut sample, options)?;
        Ok(Self {
            tile,
            heads,
            sample,
        })
    }

    fn open(
        path: &Path,
        chunk_rows: usize,
        opening: &Opening,
        progress: &Progress,
    ) -> Result<Self, ErrorKind> {
        let format = Streamable::of(path, &opening.options);
        let cause = "only LAS, LAZ and binary PLY can be streamed";
        let format = format.ok_or_else(|| ErrorKind::invalid(cause))?;
        let tile = Tile::open(path, format, chunk_rows, progress)?;
        let longest = tile.lengths.iter().copied().max().unwrap_or(0);
        if longest > opening.budget.part_rows().max(ALWAYS_READ) {
            return Err(ErrorKind::invalid(format!(
                "it has {longest} points in one compressed chunk, which is too many to stream"
            )));
        }
        Self::of(tile, &opening.options, progress)
    }

    fn is_damaged(&self) -> bool {
        matches!(self.tile.reader, Reader::Damaged(_))
    }

    /// Whether it may be the other in a second format, which rounds differently. PLY declares no
    /// bounds, and goes by its first point.
    fn is_like(&self, other: &Self) -> bool {
        let all = |it: &Self| {
            it.tile
                .declared
                .iter()
                .fold(Bounds::EMPTY, |a, &b| a.union(b))
        };
        let first = |it: &Self| Some(it.sample.select(&[0]).positions?.bounds()?.min);
        let (a, b) = (all(self), all(other));
        let rows = self.tile.row_count();
        if self.is_damaged() || other.is_damaged() || rows == 0 || rows != other.tile.row_count() {
            return false;
        }
        let diagonal = a.diagonal().min(b.diagonal());
        if a.union(b).diagonal().is_finite() {
            return nearly_agree(a, b);
        }
        let gap = |(min, point)| Bounds { min, max: min }.squared_gap(point).sqrt();
        let gap = first(self).zip(first(other)).map(gap);
        gap.is_some_and(|gap| gap <= 1e-3 * diagonal.min(10.0))
    }
}

impl Survey {
    /// Reads the headers, the tables of chunks, and the first row of each chunk.
    pub fn open(origin: &Origin, opening: &Opening, progress: &Progress) -> Result<Self, Error> {
        let row_bytes = origin.weigh(&opening.options).unwrap_or_default().row_bytes;
        let chunk_rows = opening.budget.batch_rows(row_bytes).min(CHUNK_ROWS);
        let paths = origin.paths();
        progress.begin("Reading headers", paths.len() as u64);
        let allows_gaps = opening.allows_gaps && matches!(origin, Origin::Tiles(_));
        let opened = parallel::try_map(&paths, |path| {
            let own = progress.part_with_own_notes();
            let opened = Sampled::open(path, chunk_rows, opening, &own);
            let counted = progress.advance(1).map_err(ErrorKind::from);
            counted.map_err(|cancelled| cancelled.in_file(path))?;
            let sampled = match opened {
                Ok(sampled) => sampled,
                Err(cause) if allows_gaps => Sampled {
                    tile: Tile::damaged(path, &cause),
                    heads: Vec::new(),
                    sample: Dataset::default(),
                },
                Err(cause) => return Err(cause.in_file(path)),
            };
            Ok((sampled, own.take_typed_notes()))
        })?;
        let (mut tiles, notes): (Vec<_>, Vec<_>) = opened.into_iter().unzip();
        let sample = match origin {
            Origin::File(_) => {
                notes.into_iter().flatten().for_each(|it| progress.note(it));
                tiles[0].sample.clone()
            }
            Origin::Tiles(names) => {
                names.pass_on(notes, progress);
                merge_samples(names, &mut tiles, progress)?
            }
        };
        let mut survey = Self::assemble(origin.path(), tiles, sample, row_bytes, opening);
        if matches!(origin, Origin::Tiles(_)) {
            survey.files = Some(survey.sample.cloud.provenance.file_names());
        }
        survey.load_bounds();
        Ok(survey)
    }

    /// A cloud in memory, to be searched beside a survey. It must have three coordinates.
    pub fn of_loaded(path: &Path, cloud: Dataset, opening: &Opening) -> Result<Self, Error> {
        let row_bytes = 24 + 8 * cloud.attributes.len();
        let chunk_rows = opening.budget.batch_rows(row_bytes).min(CHUNK_ROWS);
        let tile = Tile::loaded(path, cloud, chunk_rows);
        let sampled = Sampled::of(tile, &ReadOptions::default(), &Progress::default());
        let sampled = sampled.map_err(|cause| cause.in_file(path))?;
        let sample = sampled.sample.clone();
        let mut survey = Self::assemble(path, vec![sampled], sample, row_bytes, opening);
        survey.cache = None;
        Ok(survey)
    }

    fn assemble(
        path: &Path,
        sampled: Vec<Sampled>,
        sample: Dataset,
        row_bytes: usize,
        opening: &Opening,
    ) -> Self {
        let mut chunking = Chunking::default();
        let (mut tiles, mut sample_rows, mut gaps) = (Vec::new(), Vec::new(), Vec::new());
        for Sampled {
            mut tile, heads, ..
        } in sampled
        {
            tile.chunks = chunking.append(&tile.lengths, opening.budget.part_rows());
            for (chunk, rows) in heads {
                let first = chunking.rows_of(tile.chunks.start + chunk).start;
                sample_rows.extend(first..first + rows as u64);
            }
            if let Reader::Damaged(cause) = &tile.reader {
                gaps.push(Gap::of(&tile, cause.clone()));
            }
            tiles.push(tile);
        }
        let survey = Self {
            path: path.to_owned(),
            boxes: Boxes::new(chunking.chunk_count(), tiles.len(), &sample),
            cache: Self::cache_for(&chunking, opening),
            kept: Kept::in_memory(opening.budget),
            options: opening.options.clone(),
            budget: opening.budget,
            gaps: gaps.into(),
            withheld: Default::default(),
            files: None,
            tiles,
            chunking,
            sample: Extract {
                cloud: sample,
                rows: Arc::new(sample_rows),
            },
            allows_gaps: opening.allows_gaps,
            row_bytes,
        };
        survey.check_sample();
        survey
    }
}

/// Merges the tiles' samples as their whole clouds would be merged, and drops second copies.
fn merge_samples(
    names: &Tiles,
    tiles: &mut Vec<Sampled>,
    progress: &Progress,
) -> Result<Dataset, Error> {
    for (sampled, name) in tiles.iter_mut().zip(&names.names) {
        sampled.tile.label = label(name);
    }
    let copies = names.copies(|a, b| tiles[a].is_like(&tiles[b]), progress);
    let is_left_out = |tile: &usize| copies.contains(tile) || tiles[*tile].is_damaged();
    let left_out = Vec::from_iter((0..tiles.len()).filter(is_left_out));
    if let (true, Reader::Damaged(cause)) = (left_out.len() == tiles.len(), &tiles[0].tile.reader) {
        return Err(ErrorKind::invalid(cause).in_file(&tiles[0].tile.path));
    }
    let samples = tiles.iter().map(|it| it.sample.clone()).collect();
    let own = progress.part_with_own_notes();
    let merged = names.merge_all_but(&left_out, samples, &own)?;
    // A count of the sample's withheld points would mislead.
    let notes = own.take_typed_notes().into_iter();
    let count = usize::from(merged.withheld_count() > 0);
    notes
        .rev()
        .skip(count)
        .rev()
        .for_each(|it| progress.note(it));
    for &copy in copies.iter().rev() {
        tiles.remove(copy);
    }

    let mut first = 0;
    for Sampled { tile, sample, .. } in tiles.iter().filter(|it| !it.sample.is_empty()) {
        let bits = |cloud: &Dataset, row| {
            let position = cloud.positions.as_ref().map(|it| it.position(row));
            position.map(|point| point.map(f64::to_bits))
        };
        let depth = |cloud: &Dataset| cloud.attribute("red").map(|red| red.values.type_name());
        let difference = if (0..sample.len())
            .any(|row| bits(sample, row) != bits(&merged, first + row))
        {
            Some("coordinate system")
        } else {
            (sample.has_colours() && depth(sample) != depth(&merged)).then_some("depth of colour")
        };
        if let Some(what) = difference {
            let cause = format!(
                "its {what} is not that of the other tiles, and a survey that is streamed needs \
                 one for all. Convert this tile first"
            );
            return Err(ErrorKind::invalid(cause).in_file(&tile.path));
        }
        first += sample.len();
    }
    Ok(merged)
}
