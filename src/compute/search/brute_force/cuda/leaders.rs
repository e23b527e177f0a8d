//! Finds the leaders of crowds, and each row's nearest; see
//! `kernels/search/brute_force/balls.cuh`.

use std::ops::Range;

use bytemuck::Zeroable;

use super::BruteForceSearcher;
use super::cascade::Scope;
use super::filter::Rounded;
use super::frames::Selection;
use super::plan::{busy_splits, tiles};
use super::programs::FILTER;
use crate::compute::Result;
use crate::compute::cuda::abi::{Arg, Halves, Pass, Tile};
use crate::compute::cuda::{Buffer, Grid};
use crate::compute::search::brute_force::balls::{JOINED_MARGINS, LINKED_MARGINS, Link, crowds};
use crate::data::{Float, NONE};

/// Fewer points are as quickly measured.
const FEWEST_POINTS: usize = 1024;
/// A sample of this many times the root of the points' number costs what its square in queries
/// would. It has several rows of any crowd that overflows.
const SAMPLE_ROOTS: usize = 8;

pub struct Leaders {
    pub rows: Buffer<u32>,
    /// In the outer level's frames.
    pub rounded: Rounded,
    /// By leader: its batch or outer ball.
    pub outer: Vec<u64>,
}

impl Leaders {
    /// Those of one batch or outer ball.
    pub fn of(&self, outer: usize) -> Range<usize> {
        let start = |outer| self.outer.partition_point(|&own| own < outer as u64);
        start(outer)..start(outer + 1)
    }
}

impl<T: Float> BruteForceSearcher<T> {
    /// Each group's first places are a fair sample of it.
    pub(super) fn find_leaders(&self, scope: Scope<T>) -> Result<Option<Leaders>> {
        let (gpu, table) = (self.gpu, &*self.table);
        let sample = |(group, places): (usize, Range<usize>)| {
            let size = (SAMPLE_ROOTS * places.len().isqrt()).min(places.len() / 8);
            (places.len() >= FEWEST_POINTS && scope.scaling(group).may_have_balls())
                .then_some((group, places.start..places.start + size))
        };
        let samples = Vec::from_iter(scope.groups().enumerate().filter_map(sample));
        let mut tiles = tiles(
            FILTER,
            samples
                .iter()
                .map(|(_, places)| (places.clone(), places.clone())),
        );
        let mut first_entries = Vec::new();
        let mut entries = 0;
        for tile in &mut tiles {
            tile.places = tile.first_query + tile.queries - tile.first_place;
            first_entries.push(entries);
            entries += tile.queries;
        }
        let first_entries = gpu.upload(&first_entries)?;
        let nearest = gpu.filled::<u64>(entries as usize, 0xff)?;
        // A pile is no crowd.
        let points = &scope.level.points;
        let shown = self.shown_terms(scope, 1)?;
        let terms = shown.as_ref().unwrap_or(&points.terms);
        let halves = Halves {
            point_terms: terms.arg(),
            ..points.against(points)
        };
        self.over_tiles(scope, &tiles, |grid, pass, splits, first| {
            // SAFETY: the tiles name the scope's places on both sides, and each sampled one has an
            // entry.
            unsafe {
                let first_entries = first_entries.at(first);
                scope.filter.kernels.find_nearest(
                    grid,
                    halves,
                    terms,
                    pass,
                    splits,
                    LINKED_MARGINS,
                    first_entries,
                    &nearest,
                )
            }
        })?;

        let mut nearest = gpu.download(&nearest)?.into_iter();
        let (mut places, mut outer) = (Vec::new(), Vec::new());
        for (group, sample) in samples {
            let link = |entry: u64| {
                (entry as u32 != NONE).then(|| Link {
                    earlier: entry as u32 as usize - sample.start,
                    margins: f32::from_bits((entry >> 32) as u32),
                })
            };
            let crowds = crowds(nearest.by_ref().take(sample.len()).map(link));
            places.extend(
                crowds
                    .iter()
                    .map(|crowd| (sample.start + crowd.leader) as u32),
            );
            outer.resize(places.len(), group as u64);
        }
        if places.is_empty() {
            return Ok(None);
        }
        let (count, places) = (places.len(), gpu.upload(&places)?);
        let rows = gpu.allocate(count)?;
        // SAFETY: these are places of the scope, and each has a row.
        unsafe {
            table
                .kernels
                .gather_rows(Grid::covering(count), scope.order, &places, count, &rows)
        }?;
        let balls = scope.balls.map(|_| gpu.upload(&outer)).transpose()?;
        let rounded = scope.round(gpu, &table.rows, Selection::new(&rows, balls.as_ref()))?;
        Ok(Some(Leaders {
            rows,
            rounded,
            outer,
        }))
    }

    /// The ball that each of the `rows` joins, or [`NONE`], in the low half of its entry. `groups`
    /// are ranges of them, each with a range of leaders.
    pub(super) fn find_leader(
        &self,
        scope: Scope<T>,
        rows: &Rounded,
        leaders: &Leaders,
        groups: impl Iterator<Item = (Range<usize>, Range<usize>)>,
    ) -> Result<Buffer<u64>> {
        let nearest = self.gpu.filled::<u64>(rows.terms.len(), 0xff)?;
        let tiles = tiles(FILTER, groups.filter(|(_, leaders)| !leaders.is_empty()));
        let halves = rows.against(&leaders.rounded);
        self.over_tiles(scope, &tiles, |grid, pass, splits, _| {
            // SAFETY: the tiles name the rows and the leaders, and each row has an entry.
            unsafe {
                scope.filter.kernels.find_nearest(
                    grid,
                    halves,
                    &rows.terms,
                    pass,
                    splits,
                    JOINED_MARGINS,
                    None::<&Buffer<u32>>,
                    &nearest,
                )
            }
        })?;
        Ok(nearest)
    }

    /// Calls `launch(grid, pass, splits, first_tile)` for slices of the filter's tiles.
    pub(super) fn over_tiles(
        &self,
        scope: Scope<T>,
        tiles: &[Tile],
        launch: impl Fn(Grid, Pass, usize, usize) -> Result<()>,
    ) -> Result<()> {
        let gpu = self.gpu;
        let steps = |tile: &Tile| (tile.places as usize).div_ceil(FILTER.points);
        let most_steps = tiles.iter().map(steps).max().unwrap_or(0);
        let step_work = FILTER.queries * FILTER.points * self.table.rows.dim;
        let work = tiles.iter().map(|tile| steps(tile) * step_work);
        let first_work = gpu.multiprocessors * FILTER.first_work[0];
        let on_device = gpu.upload(tiles)?;
        gpu.in_timed_slices(work, first_work, tiles.len(), &self.progress, |slice| {
            // A block's last atomics cost as much as a step, so each gets several.
            let splits = busy_splits(gpu, slice.len()).min(most_steps / 4).max(1);
            let pass = Pass {
                tiles: on_device.at(slice.start),
                ..Zeroable::zeroed()
            };
            launch(
                scope.filter.staging.grid(slice.len() * splits),
                pass,
                splits,
                slice.start,
            )
        })
    }
}
