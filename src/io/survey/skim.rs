//! A first look at all of a survey, from the start of some of its chunks.
//!
//! The chunks' first points cost nothing, but may all lie where scan lines start. A short run of
//! points crosses the scan.

use foldhash::HashSet;

use super::{Extract, Survey};
use crate::data::{Bounds, Matrix, Progress, spread_rows};
use crate::io::Error;

/// A run is one of this many parts of its chunk. That is a scan line or so.
const RUNS_IN_A_CHUNK: usize = 20;
/// From a grid to one twice as fine, a surface takes four times the cells, and lines take twice.
const GROWTH_OF_SURFACE: usize = 3;
/// Fewer cells are mostly on the rim, and grow more slowly.
const FEWEST_CELLS: usize = 64;
const FINEST_GRID: usize = 40;

impl Survey {
    /// Up to `most` rows, spread over the run that starts a chunk.
    pub fn skimmed(
        &self,
        chunk: usize,
        most: usize,
        progress: &Progress,
    ) -> Result<Extract, Error> {
        let rows = self.chunking.len_of(chunk).div_ceil(RUNS_IN_A_CHUNK);
        let run = self.in_tile(chunk, |tile, own| {
            progress.check()?;
            tile.heads(&[(own, rows)], &progress.part())
        })?;
        let seen = run.positions.as_ref().and_then(|it| it.bounds());
        self.check_declared(chunk, seen.unwrap_or(Bounds::EMPTY));
        let places = Vec::from_iter(spread_rows(rows, most).map(|place| place as u32));
        let first = self.chunking.rows_of(chunk).start;
        Ok(Extract {
            cloud: self.conformed(chunk, run.select(&places)),
            rows: Vec::from_iter(places.iter().map(|&place| first + u64::from(place))).into(),
        })
    }
}

impl Extract {
    /// One point for each cell of a grid, so that splats which close the gaps along its lines or in
    /// its clumps also close those between them. The grid is the first, of those with over `fewest`
    /// cells, on which the points no longer fill a surface.
    pub fn evened(&self, fewest: usize) -> Self {
        let points = self.cloud.positions.as_deref().expect("it is a cloud");
        let mut side = points.bounds().map_or(1.0, |it| it.diagonal());
        let mut taken = Vec::new();
        for _ in 0..FINEST_GRID {
            side /= 2.0;
            let coarser = std::mem::replace(&mut taken, first_in_each_cell(points, side)).len();
            if coarser > fewest.max(FEWEST_CELLS) && taken.len() < GROWTH_OF_SURFACE * coarser {
                break;
            }
        }
        self.select(&taken)
    }
}

fn first_in_each_cell(points: &Matrix, side: f64) -> Vec<u32> {
    let mut seen = HashSet::default();
    let cell = |row: u32| {
        let point = points.position(row as usize);
        point.map(|value| (value / side).floor() as i64)
    };
    let rows = 0..points.len() as u32;
    rows.filter(|&row| seen.insert(cell(row))).collect()
}
