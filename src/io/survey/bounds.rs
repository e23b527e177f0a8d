//! Where each chunk lies: on its file's word until it has been read, and as measured after that.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::tile::Tile;
use super::{Opening, Survey};
use crate::data::{Bounds, Chunking, Dataset, Progress, cache, parallel};
use crate::io::{Error, ErrorKind};

const MOST_CACHED_BYTES: u64 = 64 << 20;
/// A smaller survey is measured in a moment.
const FEWEST_CACHED_ROWS: u64 = 1 << 22;

pub struct Boxes {
    measured: Vec<OnceLock<Bounds>>,
    /// By tile: whether a point was seen outside the box that its file declares.
    is_wrong: Vec<AtomicBool>,
    /// Where a file that declares no bounds is likely to lie.
    pub of_sample: Bounds,
}

impl Boxes {
    pub fn new(chunks: usize, tiles: usize, sample: &Dataset) -> Self {
        let of_sample = sample.positions.as_ref().and_then(|it| it.bounds());
        let mut of_sample = of_sample.unwrap_or(Bounds::EMPTY);
        // The first points may all lie on one side.
        let (centre, half) = (of_sample.centre(), of_sample.diagonal() / 2.0);
        for reach in [-half, half] {
            of_sample.include(centre.map(|value| value + reach));
        }
        Self {
            of_sample,
            measured: vec![OnceLock::new(); chunks],
            is_wrong: (0..tiles).map(|_| AtomicBool::new(false)).collect(),
        }
    }
}

fn cache_key(tile: &Tile) -> u64 {
    let mut hasher = DefaultHasher::new();
    (tile.path.file_name(), tile.stamp, &tile.lengths).hash(&mut hasher);
    hasher.finish()
}

impl Survey {
    /// The box around a chunk's finite points, in the files' coordinates. Until the chunk is
    /// [measured](Self::is_measured), that is only its file's word.
    pub fn bounds(&self, chunk: usize) -> Bounds {
        if let Some(&measured) = self.boxes.measured[chunk].get() {
            return measured;
        }
        let (number, own) = self.place_of(chunk);
        if self.boxes.is_wrong[number].load(Relaxed) {
            Bounds::EVERYTHING
        } else {
            self.tiles[number].declared[own]
        }
    }

    pub fn is_measured(&self, chunk: usize) -> bool {
        self.boxes.measured[chunk].get().is_some()
    }

    /// Puts first the chunks that are likely to be nearest to a point.
    pub fn sort_by_nearness(&self, chunks: &mut [usize], point: [f64; 3]) {
        // The bits of floats that are not negative are in their order.
        chunks.sort_by_cached_key(|&chunk| self.likely_squared_gap(chunk, point).to_bits());
    }

    /// A chunk that has not been read is taken to lie between its first point and the next chunk's,
    /// as seen from above.
    fn likely_squared_gap(&self, chunk: usize, point: [f64; 3]) -> f64 {
        let least = self.bounds(chunk).squared_gap(point);
        if self.is_measured(chunk) {
            return least;
        }
        let positions = self.sample.cloud.positions.as_deref();
        let last = (chunk + 1).min(self.tiles[self.place_of(chunk).0].chunks.end - 1);
        let mut between = Bounds::EMPTY;
        for row in [chunk, last].map(|it| self.chunking.rows_of(it).start) {
            if let Some((positions, place)) =
                positions.zip(self.sample.rows.binary_search(&row).ok())
            {
                let [x, y, _] = positions.position(place);
                between.include([x, y, point[2]]);
            }
        }
        between.squared_gap(point).max(least)
    }

    /// The files whose declared bounds have turned out not to hold their points.
    pub fn wrong_headers(&self) -> Vec<PathBuf> {
        let tiles = self.tiles.iter().zip(&self.boxes.is_wrong);
        let wrong = tiles.filter(|(_, is_wrong)| is_wrong.load(Relaxed));
        wrong.map(|(tile, _)| tile.path.clone()).collect()
    }

    /// Reads the coordinates of those of the `chunks` that have not been measured.
    pub fn measure(
        &self,
        chunks: impl IntoIterator<Item = usize>,
        progress: &Progress,
    ) -> Result<(), Error> {
        let waiting = Vec::from_iter(chunks.into_iter().filter(|&chunk| !self.is_measured(chunk)));
        progress.begin("Measuring tiles", waiting.len() as u64);
        // In order, so that the disk reads on and the first damaged tile ends the work.
        let measure = |chunk: usize| {
            self.read_coordinates(chunk, &progress.part())?;
            let counted = progress.advance(1);
            counted.map_err(|cancelled| ErrorKind::from(cancelled).in_file(&self.path))
        };
        parallel::stream(waiting, measure, Ok)
    }

    /// Takes the box around all of a chunk's finite points.
    pub(super) fn record(&self, chunk: usize, bounds: Bounds) {
        if self.boxes.measured[chunk].set(bounds).is_err() {
            return;
        }
        self.check_declared(chunk, bounds);
        let tile = &self.tiles[self.place_of(chunk).0];
        let boxes = self.boxes.measured[tile.chunks.clone()].iter().rev();
        let corners = boxes.map(|it| it.get().map(|it| [it.min, it.max]));
        if let Some(folder) = &self.cache
            && let Some(mut corners) = corners.collect::<Option<Vec<_>>>()
        {
            corners.reverse();
            // A cache that cannot be written only costs the next command a pass.
            _ = cache::write(folder, cache_key(tile), bytemuck::cast_slice(&corners));
        }
    }

    pub(super) fn check_declared(&self, chunk: usize, seen: Bounds) {
        let (number, own) = self.place_of(chunk);
        let declared = self.tiles[number].declared[own];
        if seen != Bounds::EMPTY && !(declared.contains(seen.min) && declared.contains(seen.max)) {
            self.boxes.is_wrong[number].store(true, Relaxed);
        }
    }

    /// Most wrong headers show in the first rows of their chunks.
    pub(super) fn check_sample(&self) {
        let positions = self
            .sample
            .cloud
            .positions
            .as_deref()
            .expect("it is a cloud");
        for (place, &row) in self.sample.rows.iter().enumerate() {
            let point = positions.position(place);
            if point.iter().all(|value| value.is_finite()) {
                let (min, max) = (point, point);
                self.check_declared(self.chunking.chunk_of(row), Bounds { min, max });
            }
        }
    }

    pub(super) fn cache_for(chunking: &Chunking, opening: &Opening) -> Option<PathBuf> {
        opening.cache.clone().or_else(|| {
            let folder =
                cache::folder("bounds").filter(|_| chunking.len() >= FEWEST_CACHED_ROWS)?;
            cache::trim(&folder, MOST_CACHED_BYTES);
            Some(folder)
        })
    }

    /// Takes what earlier runs measured, of the files that have not changed since.
    pub(super) fn load_bounds(&self) {
        let Some(folder) = &self.cache else { return };
        for tile in &self.tiles {
            let bytes = cache::read(folder, cache_key(tile)).unwrap_or_default();
            let corners: Vec<[[f64; 3]; 2]> = bytemuck::pod_collect_to_vec(&bytes);
            for (chunk, [min, max]) in tile.chunks.clone().zip(corners) {
                _ = self.boxes.measured[chunk].set(Bounds { min, max });
                self.check_declared(chunk, Bounds { min, max });
            }
        }
    }
}
