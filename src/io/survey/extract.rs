//! Some of a survey's rows, in memory: to be drawn, or to be worked on as any cloud.

use std::sync::Arc;

use super::Survey;
use crate::data::{Bounds, Dataset, Progress, concatenate_alike, parallel};
use crate::io::{Error, ErrorKind};

/// More than a screen has pixels.
const MOST_DRAWN: u64 = 2 << 20;
/// The rows that are drawn, with all of their copies, take this share of the budget.
const SHARE_OF_DRAWN: u64 = 32;

#[derive(Clone)]
pub struct Extract {
    pub cloud: Dataset,
    /// Their numbers in the survey. They ascend.
    pub rows: Arc<Vec<u64>>,
}

/// Which rows an extract takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Thinning {
    /// From 0, and all from 1 up. A larger share takes all that a smaller one does.
    pub share: f64,
    pub within: Bounds,
}

impl Thinning {
    /// By the row's number alone, and in no pattern that a scanner's could fall in with.
    pub fn takes(self, row: u64) -> bool {
        // The finaliser of SplitMix64.
        let mixed = (row ^ row >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed >> 11) as f64) < self.share * (1_u64 << 53) as f64
    }
}

impl Extract {
    /// All of their rows, each once. There must be an extract.
    pub fn union(extracts: &[&Self]) -> Self {
        let rows = Vec::from_iter(extracts.iter().flat_map(|it| it.rows.iter().copied()));
        let cloud = concatenate_alike(&Vec::from_iter(extracts.iter().map(|it| &it.cloud)));
        let all = Self {
            cloud,
            rows: Arc::new(rows),
        };
        if all.rows.is_sorted_by(|a, b| a < b) {
            return all;
        }
        let mut order = Vec::from_iter(0..all.rows.len() as u32);
        // This sort merges the runs that ascend already.
        order.sort_by_key(|&place| all.rows[place as usize]);
        order.dedup_by_key(|place| all.rows[*place as usize]);
        all.select(&order)
    }

    /// The rows that pass a test of their numbers and positions.
    pub fn filtered(&self, is_taken: impl Fn(u64, [f64; 3]) -> bool) -> Self {
        taken_of(&self.cloud, |place| self.rows[place], is_taken)
    }

    pub fn select(&self, places: &[u32]) -> Self {
        Self {
            cloud: self.cloud.select(places),
            rows: Arc::new(places.iter().map(|&it| self.rows[it as usize]).collect()),
        }
    }
}

fn taken_of(
    cloud: &Dataset,
    row_of: impl Fn(usize) -> u64,
    is_taken: impl Fn(u64, [f64; 3]) -> bool,
) -> Extract {
    let positions = cloud.positions.as_deref().expect("it is a cloud");
    let places =
        (0..cloud.len()).filter(|&place| is_taken(row_of(place), positions.position(place)));
    let places = Vec::from_iter(places.map(|place| place as u32));
    Extract {
        cloud: cloud.select(&places),
        rows: Arc::new(places.iter().map(|&place| row_of(place as usize)).collect()),
    }
}

impl Survey {
    /// How many rows a picture of it should have.
    pub fn most_drawn(&self) -> u64 {
        (self.budget.0 / SHARE_OF_DRAWN / self.row_bytes.max(1) as u64).clamp(1, MOST_DRAWN)
    }

    /// The chunks that may have points in a box, but for those in gaps.
    pub fn chunks_within(&self, within: Bounds) -> Vec<usize> {
        let mut chunks = Vec::from_iter(0..self.chunking.chunk_count());
        let gaps = self.gaps();
        chunks.retain(|chunk| {
            self.bounds(*chunk).touches(&within) && !gaps.iter().any(|it| it.chunks.contains(chunk))
        });
        chunks
    }

    /// About how many rows of a chunk lie in a box, if they are spread evenly as seen from above.
    pub fn rows_within(&self, chunk: usize, within: Bounds) -> f64 {
        let own = Some(self.bounds(chunk)).filter(|&own| own != Bounds::EVERYTHING);
        let own = own.unwrap_or(self.boxes.of_sample);
        let share = |axis: usize| {
            let shared = own.max[axis].min(within.max[axis]) - own.min[axis].max(within.min[axis]);
            let side = own.max[axis] - own.min[axis];
            if side.is_normal() {
                (shared / side).clamp(0.0, 1.0)
            } else {
                1.0
            }
        };
        self.chunking.len_of(chunk) as f64 * share(0) * share(1)
    }

    /// What a thinning takes of a chunk. With `keeps`, the whole chunk stays at hand.
    pub fn thinned(
        &self,
        chunk: usize,
        thinning: Thinning,
        keeps: bool,
        progress: &Progress,
    ) -> Result<Extract, Error> {
        let is_taken = |row, point| thinning.takes(row) && thinning.within.contains(point);
        self.filtered(chunk, keeps, progress, is_taken)
    }

    /// The same for any test of the rows' numbers and positions.
    pub fn filtered(
        &self,
        chunk: usize,
        keeps: bool,
        progress: &Progress,
        is_taken: impl Fn(u64, [f64; 3]) -> bool,
    ) -> Result<Extract, Error> {
        let cloud = if keeps || self.is_kept(chunk) {
            self.read_and_keep(chunk, progress)?
        } else {
            Arc::new(self.read_chunk(chunk, progress)?)
        };
        let first = self.chunking.rows_of(chunk).start;
        Ok(taken_of(&cloud, |place| first + place as u64, is_taken))
    }

    /// Joins what `of_chunk` gives, and fails if that is more than `most` rows. If the survey
    /// allows gaps, a chunk that fails is left out.
    pub fn extract(
        &self,
        chunks: &[usize],
        most: u64,
        progress: &Progress,
        of_chunk: impl Fn(usize) -> Result<Extract, Error> + Sync,
    ) -> Result<Extract, Error> {
        progress.begin("Reading tiles", chunks.len() as u64);
        let (mut extracts, mut rows) = (vec![self.sample().select(&[])], 0);
        let read = |&chunk: &usize| match of_chunk(chunk) {
            Err(error) if self.allows_gaps && !error.is_cancelled() => Ok(None),
            read => read.map(Some),
        };
        parallel::stream(chunks, read, |extract| {
            if let Some(mut extract) = extract {
                rows += extract.rows.len() as u64;
                // The first has the header, which would be most of a small extract.
                extract.cloud.provenance = Default::default();
                extracts.push(extract);
            }
            let outcome = match progress.advance(1) {
                Ok(()) if rows > most => Err(ErrorKind::invalid(format!(
                    "the region has more than the {most} points that fit in {} of memory. Take a smaller one",
                    self.budget
                ))),
                counted => counted.map_err(ErrorKind::from),
            };
            outcome.map_err(|cause| cause.in_file(&self.path))
        })?;
        Ok(Extract::union(&Vec::from_iter(&extracts)))
    }

    /// These rows, which ascend.
    pub fn rows(&self, rows: &[u64], progress: &Progress) -> Result<Extract, Error> {
        let mut chunks = Vec::from_iter(rows.iter().map(|&row| self.chunking.chunk_of(row)));
        chunks.dedup();
        self.extract(&chunks, u64::MAX, progress, |chunk| {
            let own = self.chunking.rows_of(chunk);
            let rows = Vec::from_iter(rows.iter().copied().filter(|row| own.contains(row)));
            let places = Vec::from_iter(rows.iter().map(|row| (row - own.start) as u32));
            Ok(Extract {
                cloud: self.read_and_keep(chunk, progress)?.select(&places),
                rows: Arc::new(rows),
            })
        })
    }
}
