//! A cloud that stays in its files, because it does not fit in memory.
//!
//! `open` reads the headers and a sample, which is merged as whole tiles would be and so gives every
//! chunk its columns. `bounds` knows where the chunks lie, `kept` holds what has been decoded, and
//! `searched` is the survey as searches see it. An `extract` is some of its rows, in memory, and
//! `skim` makes a first one of the whole.

mod bounds;
mod extract;
mod kept;
mod open;
mod searched;
mod skim;
mod tile;

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use bounds::Boxes;
pub use extract::{Extract, Thinning};
use kept::{Kept, lock};
pub use open::{Opening, Origin, Weight};
pub use searched::SearchedSurvey;
use tile::{Reader, Tile};

use super::formats::las::Steps;
use super::shared::binary::check_exact;
use super::tiles::conform;
use super::{Error, ErrorKind, ReadOptions};
use crate::data::memory::Budget;
use crate::data::{
    Bounds, Chunking, Dataset, Matrix, Progress, Scratch, concatenate_alike, parallel,
};
use crate::with_rows;

/// A folder of tiles or one large file, with the rows that [`read`](super::read) would give.
pub struct Survey {
    path: PathBuf,
    options: ReadOptions,
    budget: Budget,
    tiles: Vec<Tile>,
    /// The names in the attribute `file`. A single file has none.
    files: Option<Vec<String>>,
    chunking: Chunking,
    sample: Extract,
    row_bytes: usize,
    boxes: Boxes,
    cache: Option<PathBuf>,
    kept: Kept,
    allows_gaps: bool,
    gaps: Mutex<Vec<Gap>>,
    /// By chunk, for those that have been read.
    withheld: Mutex<HashMap<usize, usize>>,
}

/// A tile that cannot be read.
#[derive(Clone, Debug, PartialEq)]
pub struct Gap {
    pub path: PathBuf,
    pub cause: String,
    /// Where its header says that it lies.
    pub bounds: Option<Bounds>,
    /// None if even its header is lost, and later rows are then numbered without it.
    pub chunks: Range<usize>,
}

impl Gap {
    fn of(tile: &Tile, cause: String) -> Self {
        let bounds = tile.declared.iter().copied().reduce(Bounds::union);
        Self {
            path: tile.path.clone(),
            cause,
            bounds: bounds.filter(|bounds| bounds.diagonal().is_finite()),
            chunks: tile.chunks.clone(),
        }
    }
}

enum Coordinates {
    Packed(Arc<Steps>),
    Cloud(Box<Dataset>),
}

impl Survey {
    /// The folder, or the one file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn chunking(&self) -> &Chunking {
        &self.chunking
    }

    pub fn budget(&self) -> Budget {
        self.budget
    }

    /// Each file, with its chunks.
    pub fn tiles(&self) -> impl ExactSizeIterator<Item = (&Path, Range<usize>)> {
        self.tiles.iter().map(|it| (&*it.path, it.chunks.clone()))
    }

    /// The first row of every chunk, under the header of the whole.
    pub fn sample(&self) -> &Extract {
        &self.sample
    }

    pub fn is_f32(&self) -> bool {
        matches!(self.sample.cloud.positions.as_deref(), Some(Matrix::F32(_)))
    }

    pub fn weight(&self) -> Weight {
        Weight {
            rows: self.chunking.len(),
            row_bytes: self.row_bytes,
        }
    }

    /// The tiles that have failed so far.
    pub fn gaps(&self) -> Vec<Gap> {
        lock(&self.gaps).clone()
    }

    /// How many withheld rows have been read, and whether all rows have been.
    pub fn withheld_count(&self) -> (u64, bool) {
        let counts = lock(&self.withheld);
        let sum = counts.values().map(|&count| count as u64).sum();
        (sum, counts.len() == self.chunking.chunk_count())
    }

    fn count_withheld(&self, chunk: usize, count: impl FnOnce() -> usize) {
        // The lock is not held while it counts.
        let is_known = lock(&self.withheld).contains_key(&chunk);
        if !is_known {
            let count = count();
            lock(&self.withheld).insert(chunk, count);
        }
    }

    /// Adds all that its rows and parts depend on.
    pub fn identify(&self, hasher: &mut impl Hasher) {
        for tile in &self.tiles {
            (&tile.label, tile.stamp).hash(hasher);
            // Its stamp tells nothing of the options that it was read with, or of a folder's files.
            if let Reader::Loaded(cloud) = &tile.reader {
                let points = cloud.positions.as_deref().expect("it is a cloud");
                with_rows!(points, it => hasher.write(bytemuck::cast_slice(it.values())));
            }
        }
        (&self.chunking, &self.options.crs).hash(hasher);
    }

    /// From now on, coordinates that are decompressed wait in a scratch file in `folder`, so that
    /// none is decompressed twice.
    pub fn spill_to(&mut self, folder: &Path) -> Result<(), Error> {
        let scratch = Scratch::new(folder).map_err(|it| ErrorKind::from(it).in_file(folder))?;
        self.kept.disk = Some((scratch, Mutex::default()));
        Ok(())
    }

    /// Frees that file.
    pub fn end_spill(&mut self) {
        self.kept.disk = None;
    }

    /// These chunks, in runs that suit [`Self::read`].
    pub fn batches(&self, chunks: impl IntoIterator<Item = usize>) -> Vec<Range<usize>> {
        let most = self.budget.batch_rows(self.row_bytes);
        self.chunking.runs(chunks, most)
    }

    /// The rows of a run of chunks, with all of their attributes.
    pub fn read(&self, chunks: Range<usize>, progress: &Progress) -> Result<Dataset, Error> {
        let each = parallel::try_map(chunks, |chunk| self.read_chunk(chunk, progress))?;
        Ok(concatenate_alike(&Vec::from_iter(&each)))
    }

    /// How many rows [`Self::read_and_keep`] keeps.
    pub fn most_kept_rows(&self) -> u64 {
        Kept::room_for_clouds(self.budget) / self.row_bytes.max(1) as u64
    }

    fn is_kept(&self, chunk: usize) -> bool {
        self.kept.clouds.get(chunk).is_some()
    }

    /// As [`Self::read`], for a chunk that may soon be wanted again.
    pub fn read_and_keep(&self, chunk: usize, progress: &Progress) -> Result<Arc<Dataset>, Error> {
        if let Some(cloud) = self.kept.clouds.get(chunk) {
            return Ok(cloud);
        }
        let cloud = Arc::new(self.read_chunk(chunk, progress)?);
        let bytes = cloud.len() * self.row_bytes;
        self.kept.clouds.insert(chunk, Arc::clone(&cloud), bytes);
        Ok(cloud)
    }

    fn read_chunk(&self, chunk: usize, progress: &Progress) -> Result<Dataset, Error> {
        Ok(self.conformed(chunk, self.read_as_stored(chunk, progress)?))
    }

    /// Rows of a chunk, with the columns and the header of the whole.
    fn conformed(&self, chunk: usize, cloud: Dataset) -> Dataset {
        let tile = &self.tiles[self.place_of(chunk).0];
        let positions = cloud.positions.clone().map(|it| self.in_precision(it));
        Dataset {
            positions,
            attributes: match &self.files {
                Some(files) => conform(&tile.label, cloud, &self.sample.cloud, files),
                None => cloud.attributes,
            },
            provenance: self.sample.cloud.provenance.clone(),
            ..Dataset::default()
        }
    }

    fn read_as_stored(&self, chunk: usize, progress: &Progress) -> Result<Dataset, Error> {
        self.in_tile(chunk, |tile, own| {
            progress.check()?;
            let cloud = tile.read(own, &progress.part())?;
            check_exact(&cloud, &self.options)?;
            self.count_withheld(chunk, || cloud.withheld_count());
            if !self.is_measured(chunk) {
                let bounds = cloud.positions.as_ref().and_then(|it| it.bounds());
                self.record(chunk, bounds.unwrap_or(Bounds::EMPTY));
            }
            Ok(cloud)
        })
    }

    fn in_precision(&self, points: Arc<Matrix>) -> Arc<Matrix> {
        match &*points {
            Matrix::F32(_) if !self.is_f32() => Arc::new(Matrix::F64(points.to_rows())),
            _ => points,
        }
    }

    /// A chunk's coordinates, with NaN for withheld rows.
    fn points(&self, chunk: usize, progress: &Progress) -> Result<Matrix, Error> {
        let (number, own) = self.place_of(chunk);
        let tile = &self.tiles[number];
        Ok(
            match (self.read_coordinates(chunk, progress)?, &tile.reader) {
                (Coordinates::Packed(steps), Reader::Las(file)) => {
                    let points = file.unpack(&steps, tile.lengths[own]);
                    self.count_withheld(chunk, || points.len() - points.finite_rows());
                    points
                }
                (Coordinates::Packed(_), _) => unreachable!("only LAS has steps"),
                (Coordinates::Cloud(cloud), _) => {
                    let points = cloud.searchable(cloud.positions.clone().expect("it is a cloud"));
                    drop(cloud);
                    Arc::unwrap_or_clone(self.in_precision(points))
                }
            },
        )
    }

    fn read_coordinates(&self, chunk: usize, progress: &Progress) -> Result<Coordinates, Error> {
        let Reader::Las(file) = &self.tiles[self.place_of(chunk).0].reader else {
            let cloud = self.read_as_stored(chunk, progress)?;
            return Ok(Coordinates::Cloud(cloud.into()));
        };
        let of_scratch = |error| {
            let folder = self
                .kept
                .disk
                .as_ref()
                .map_or(self.path(), |it| it.0.folder());
            let cause = format!("a scratch file in this folder failed: {error}");
            ErrorKind::invalid(cause).in_file(folder)
        };
        if let Some(steps) = self.kept.steps(chunk).map_err(of_scratch)? {
            return Ok(Coordinates::Packed(steps));
        }
        let (steps, bounds) = self.in_tile(chunk, |tile, own| {
            progress.check()?;
            file.steps(&tile.file()?, own, progress)
        })?;
        self.record(chunk, bounds);
        let steps = Arc::new(steps);
        if file.is_compressed() {
            self.kept.keep_steps(chunk, &steps).map_err(of_scratch)?;
        }
        Ok(Coordinates::Packed(steps))
    }

    /// A chunk's tile, and its number within that.
    fn place_of(&self, chunk: usize) -> (usize, usize) {
        let tile = self.tiles.partition_point(|tile| tile.chunks.end <= chunk);
        (tile, chunk - self.tiles[tile].chunks.start)
    }

    /// An error names the tile, and makes it a gap.
    fn in_tile<T>(
        &self,
        chunk: usize,
        read: impl FnOnce(&Tile, usize) -> Result<T, ErrorKind>,
    ) -> Result<T, Error> {
        let (number, own) = self.place_of(chunk);
        let tile = &self.tiles[number];
        read(tile, own).map_err(|cause| {
            let mut gaps = lock(&self.gaps);
            let is_known = gaps.iter().any(|gap| gap.path == tile.path);
            if !is_known && !matches!(cause, ErrorKind::Cancelled(_)) {
                gaps.push(Gap::of(tile, cause.to_string()));
            }
            cause.in_file(&tile.path)
        })
    }
}
