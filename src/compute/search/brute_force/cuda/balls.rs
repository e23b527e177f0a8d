//! Makes balls on the GPU, and sends queries to them; see `kernels/search/brute_force/balls.cuh`.

use super::BruteForceSearcher;
use super::cascade::Scope;
use super::filter::Level;
use super::frames::{Frames, Selection};
use super::leaders::Leaders;
use super::pending::Pending;
use super::plan::tiles;
use super::programs::FILTER;
use crate::compute::Result;
use crate::compute::cuda::primitives::{Pairs, bits_for};
use crate::compute::cuda::{Buffer, Grid};
use crate::compute::host::Cached;
use crate::compute::search::brute_force::Side;
use crate::compute::search::brute_force::balls::Clearance;
use crate::data::Float;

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
        let Some(frames) = Frames::fit(gpu, table, &centres, members)? else {
            return Ok(None);
        };
        let points = frames.round(
            gpu,
            &scope.filter.kernels,
            &table.rows,
            members,
            Side::Points,
        )?;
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
            let offsets = self.table.offsets(
                gpu,
                points,
                &outer.level.frames.on_device,
                Selection::new(&leaders.rows, Some(&balls)),
            )?;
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
        let offsets = self.table.offsets(
            gpu,
            queries,
            &balls.level.frames.on_device,
            Selection::new(&rows, Some(&nearest)),
        )?;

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
}
