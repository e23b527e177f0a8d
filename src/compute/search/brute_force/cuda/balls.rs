//! Makes balls on the GPU, and sends queries to them; see `kernels/search/brute_force/balls.cuh`.

use std::ops::Range;

use bytemuck::Zeroable;

use super::BruteForceSearcher;
use super::cascade::Scope;
use super::filter::{Frames, Level, Rounded, Selection};
use super::pending::Pending;
use super::plan::{busy_splits, tiles};
use super::programs::FILTER;
use crate::compute::Result;
use crate::compute::cuda::abi::{Arg, Halves, Pass, Tile};
use crate::compute::cuda::primitives::{Pairs, bits_for};
use crate::compute::cuda::{Buffer, Grid};
use crate::compute::host::Cached;
use crate::compute::search::FilterKind;
use crate::compute::search::brute_force::balls::{
    Clearance, JOINED_MARGINS, LINKED_MARGINS, Link, crowds,
};
use crate::compute::sums::PARTS;
use crate::data::{Float, NONE};

/// Fewer points are as quickly measured.
const FEWEST_POINTS: usize = 1024;
/// A sample of this many times the root of the points' number costs what its square in queries
/// would. It has several rows of any crowd that overflows.
const SAMPLE_ROOTS: usize = 8;

/// All balls of one level. Those of one batch or outer ball are consecutive.
pub struct Balls {
    pub level: Level,
    /// The rows by ball, and shuffled within each.
    pub order: Buffer<u32>,
    /// Where each ball starts in `order`.
    pub starts: Vec<usize>,
    clearances: Vec<Clearance>,
    leaders: Leaders,
}

struct Leaders {
    rows: Buffer<u32>,
    /// In the outer level's frames.
    rounded: Rounded,
    /// By leader: its batch or outer ball.
    outer: Vec<u64>,
}

impl Leaders {
    /// Those of one batch or outer ball.
    fn of(&self, outer: usize) -> Range<usize> {
        let start = |outer| self.outer.partition_point(|&own| own < outer as u64);
        start(outer)..start(outer + 1)
    }
}

impl<T: Float> BruteForceSearcher<T> {
    /// The balls around the crowds in `scope`, if it has any.
    pub(super) fn make_balls(&self, scope: Scope<T>) -> Result<Option<Balls>> {
        let (gpu, table) = (self.gpu, &*self.table);
        let Some(leaders) = self.find_leaders(scope)? else {
            return Ok(None);
        };
        let points = &scope.level.points;
        let (count, ball_count) = (points.terms.len(), leaders.outer.len());
        let groups = || {
            scope
                .groups()
                .enumerate()
                .map(|(group, places)| (places, leaders.of(group)))
        };
        let nearest = self.find_leader(scope, points, &leaders, groups())?;

        let pairs = Pairs::allocate(gpu, count)?;
        // SAFETY: each of the scope's places has a nearest leader, a row and a pair.
        unsafe {
            table.kernels.ball_keys(
                Grid::covering(count),
                &nearest,
                scope.order,
                count,
                ball_count,
                &pairs.keys,
                &pairs.values,
            )
        }?;
        let sorted = table.primitives.sort(pairs, bits_for(ball_count + 1))?;
        let starts = gpu.allocate::<u32>(ball_count + 1)?;
        // SAFETY: each ball has a start, as has the end.
        unsafe {
            table.kernels.find_ball_starts(
                Grid::covering(starts.len()),
                &sorted.keys,
                count,
                ball_count,
                &starts,
            )
        }?;
        let starts = Vec::from_iter(
            gpu.download(&starts)?
                .into_iter()
                .map(|start| start as usize),
        );

        let members = Selection {
            count: starts[ball_count],
            ..Selection::new(&sorted.values, Some(&sorted.keys))
        };
        let rows = gpu.download(&leaders.rows)?;
        let centres = Vec::from_iter(rows.iter().map(|&row| table.rows.address_of(row)));
        let Some(frames) = Frames::fit(gpu, table, FilterKind::Euclidean, &centres, members, None)?
        else {
            return Ok(None);
        };
        let points = frames.round(gpu, &scope.filter.kernels, &table.rows, members)?;
        Ok(Some(Balls {
            level: Level {
                frames,
                points,
                inner: Cached::default(),
            },
            order: sorted.values,
            starts,
            clearances: self.find_clearances(scope, &leaders, &nearest)?,
            leaders,
        }))
    }

    /// Each group's first places are a fair sample of it.
    fn find_leaders(&self, scope: Scope<T>) -> Result<Option<Leaders>> {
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
    fn find_leader(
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

    /// `nearest` has the ball of each of the scope's places.
    fn find_clearances(
        &self,
        scope: Scope<T>,
        leaders: &Leaders,
        nearest: &Buffer<u64>,
    ) -> Result<Vec<Clearance>> {
        let (gpu, points) = (self.gpu, &self.table.rows);
        let lowest = gpu.filled::<u32>(leaders.outer.len(), 0xff)?;
        let groups = scope
            .groups()
            .enumerate()
            .map(|(group, places)| (leaders.of(group), places));
        let (halves, terms) = (
            leaders.rounded.against(&scope.level.points),
            &leaders.rounded.terms,
        );
        self.over_tiles(scope, &tiles(FILTER, groups), |grid, pass, splits, _| {
            // SAFETY: the tiles name the leaders and the scope's places, and each leader has an
            // entry.
            unsafe {
                scope
                    .filter
                    .kernels
                    .find_clearances(grid, halves, terms, pass, splits, nearest, &lowest)
            }
        })?;

        let mut clearances = vec![Clearance::widest(self.table.form.metric); leaders.outer.len()];
        if let Some(outer) = scope.balls {
            let balls = gpu.upload(&leaders.outer)?;
            let offsets =
                self.offsets(outer, points, Selection::new(&leaders.rows, Some(&balls)))?;
            for ((own, &ball), offset) in clearances.iter_mut().zip(&leaders.outer).zip(offsets) {
                *own = outer.clearances[ball as usize].moved(offset, points.dim);
            }
        }
        for ((own, &group), bits) in clearances
            .iter_mut()
            .zip(&leaders.outer)
            .zip(gpu.download(&lowest)?)
        {
            let units = scope.scaling(group as usize).units();
            *own = own.within(f64::from(f32::from_bits(bits)) / units);
        }
        Ok(clearances)
    }

    /// Those of the scope's `pending` queries that have more than `least_room` in one of its
    /// `balls`.
    pub(super) fn send_to_balls(
        &self,
        scope: Scope<T>,
        balls: &Balls,
        pending: &Pending<T>,
        least_room: f64,
    ) -> Result<Pending<T>> {
        let (gpu, queries) = (self.gpu, self.queries());
        let rows = gpu.upload(&pending.rows)?;
        let outer = scope
            .balls
            .map(|_| gpu.upload(&pending.balls))
            .transpose()?;
        let rounded = scope.round(gpu, queries, Selection::new(&rows, outer.as_ref()))?;
        let groups = pending
            .groups
            .iter()
            .map(|group| (group.queries.clone(), balls.leaders.of(group.index)));
        let nearest = self.find_leader(scope, &rounded, &balls.leaders, groups)?;
        let offsets = self.offsets(balls, queries, Selection::new(&rows, Some(&nearest)))?;

        let mut of_balls = vec![Vec::new(); balls.clearances.len()];
        for ((&row, entry), offset) in pending
            .rows
            .iter()
            .zip(gpu.download(&nearest)?)
            .zip(offsets)
        {
            let ball = entry as u32 as usize;
            let room = balls
                .clearances
                .get(ball)
                .and_then(|clearance| clearance.room(offset, queries.dim));
            if let Some(room) = room.filter(|&room| room.into() >= least_room) {
                of_balls[ball].push((row, room));
            }
        }
        Ok(Pending::in_balls(&of_balls, &balls.starts))
    }

    /// The squared distance of each selected row from its ball's leader.
    fn offsets(
        &self,
        balls: &Balls,
        rows: &super::DeviceRows<T>,
        selection: Selection,
    ) -> Result<Vec<T>> {
        let offsets = self.gpu.allocate::<T>(selection.count)?;
        // SAFETY: the selection names rows, each with one of these balls or none, and an offset.
        unsafe {
            self.table.kernels.measure_offsets(
                Grid::covering(selection.count * PARTS),
                rows,
                selection.rows,
                selection.count,
                balls.level.frames.of(selection),
                &offsets,
                None::<&Buffer<T>>,
                None::<&Buffer<u32>>,
            )
        }?;
        self.gpu.download(&offsets)
    }

    /// Calls `launch(grid, pass, splits, first_tile)` for slices of the filter's tiles.
    fn over_tiles(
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
