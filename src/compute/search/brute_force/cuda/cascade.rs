//! The order of the passes. Easy data needs only the first, and pays for nothing else.
//!
//! If many queries overflow the filter, or its minima foretell that, the index finds its piles and
//! balls, and keeps them. From then on a query tries the smallest ball around it first, and works
//! its way out. Those that still overflow are scored exactly.

use std::ops::Range;

use super::BruteForceSearcher;
use super::balls::Balls;
use super::filter::{Filter, Level, Rounded};
use super::frames::Selection;
use super::pass::{Answers, Scorer};
use super::pending::Pending;
use super::piles::LARGE_PILE;
use super::programs::STREAM;
use super::table::DeviceRows;
use crate::compute::Result;
use crate::compute::cuda::{Buffer, Gpu};
use crate::compute::search::brute_force::balls::MOST_LEVELS;
use crate::compute::search::brute_force::{Scaling, Side, distance_from_zeros};
use crate::compute::search::lists::Lists;
use crate::data::Float;

/// Up to this many queries in a group, reading its points for every few beats the direct scan.
const MOST_STREAMED: usize = 3 * STREAM.queries;
/// Exact scores for fewer pairs times dimensions take less time than finding piles and balls.
const CHEAP_WORK: usize = 1 << 30;

/// The points of the batches, or of one level of balls.
#[derive(Clone, Copy)]
pub struct Scope<'a, T> {
    pub filter: &'a Filter<T>,
    pub level: &'a Level,
    /// `None` for the batches.
    pub balls: Option<&'a Balls>,
    pub order: &'a Buffer<u32>,
    starts: &'a [usize],
    depth: usize,
}

impl<'a, T> Scope<'a, T> {
    /// The places of each batch or ball.
    pub fn groups(self) -> impl Iterator<Item = Range<usize>> + use<'a, T> {
        self.starts.windows(2).map(|ends| ends[0]..ends[1])
    }

    pub fn scaling(self, group: usize) -> Scaling {
        self.level.frames.scalings[self.balls.map_or(0, |_| group)]
    }

    /// Rounds rows that are to meet these points.
    pub fn round(self, gpu: &Gpu, rows: &DeviceRows<T>, selection: Selection) -> Result<Rounded> {
        self.level
            .frames
            .round(gpu, &self.filter.kernels, rows, selection, Side::Queries)
    }
}

impl<T: Float> BruteForceSearcher<T> {
    /// Answers every query: into `lists`, or for `k` = 0 into the counts that it returns.
    pub(super) fn search(&self, k: usize, lists: &Lists<T>) -> Result<Vec<u32>> {
        let mut answers = Answers {
            k,
            lists,
            counts: vec![0; if k == 0 { self.count } else { 0 }],
            unproven: Vec::new(),
        };
        let table = &*self.table;
        match &*self.filter {
            Some(filter) => {
                if filter.zero_rows >= LARGE_PILE && self.is_costly(&self.all) {
                    filter.piles.get_or_make(|| table.find_piles(self.gpu))?;
                }
                let scope = Scope {
                    filter,
                    level: &filter.top,
                    balls: None,
                    order: &table.order,
                    starts: &table.starts,
                    depth: 0,
                };
                self.search_scope(scope, &self.all, &mut answers)?;
            }
            None => self.score_exactly(&table.order, &self.all, &mut answers)?,
        }
        Ok(answers.counts)
    }

    /// Answers each query, or adds it to the unproven.
    fn search_scope(
        &self,
        scope: Scope<T>,
        pending: &Pending<T>,
        answers: &mut Answers<T>,
    ) -> Result<()> {
        let overflowed;
        let mut pending = pending;
        if scope.level.inner.get().is_none() {
            let may_abandon = self.is_costly(pending);
            overflowed = self.score_filtered(scope, may_abandon, pending, answers)?;
            pending = &overflowed;
            if !self.is_costly(pending) {
                return self.score_exactly(scope.order, pending, answers);
            }
            scope
                .filter
                .piles
                .get_or_make(|| self.table.find_piles(self.gpu))?;
        }
        let may_nest = scope.depth < MOST_LEVELS;
        let make = || {
            if may_nest {
                self.make_balls(scope)
            } else {
                Ok(None)
            }
        };
        let outside;
        if let Some(balls) = &*scope.level.inner.get_or_make(make)? {
            outside = self.search_balls(scope, balls, pending, answers)?;
            pending = &outside;
        }
        let overflowed = self.score_filtered(scope, false, pending, answers)?;
        self.score_exactly(scope.order, &overflowed, answers)
    }

    /// Gives the queries that the scope's `balls` do not answer.
    fn search_balls(
        &self,
        scope: Scope<T>,
        balls: &Balls,
        pending: &Pending<T>,
        answers: &mut Answers<T>,
    ) -> Result<Pending<T>> {
        // A count needs all that lies within the limit, and a list only its nearest.
        let least_room = if answers.k == 0 { self.limit } else { 0.0 };
        let sent = self.send_to_balls(scope, balls, pending, least_room)?;
        let inner = Scope {
            level: &balls.level,
            balls: Some(balls),
            order: &balls.order,
            starts: &balls.starts,
            depth: scope.depth + 1,
            ..scope
        };
        let unproven_before = answers.unproven.len();
        self.search_scope(inner, &sent, answers)?;
        let mut is_answered = vec![false; self.count];
        for &row in &sent.rows {
            is_answered[row as usize] = true;
        }
        for row in answers.unproven.drain(unproven_before..) {
            is_answered[row as usize] = false;
        }
        Ok(pending.select(|query| !is_answered[pending.rows[query] as usize]))
    }

    fn is_costly(&self, pending: &Pending<T>) -> bool {
        pending.most_queries() > MOST_STREAMED && pending.pairs() > CHEAP_WORK / self.table.rows.dim
    }

    /// Gives the queries that overflow.
    fn score_filtered(
        &self,
        scope: Scope<T>,
        may_abandon: bool,
        pending: &Pending<T>,
        answers: &mut Answers<T>,
    ) -> Result<Pending<T>> {
        // A list has no room for more rows of a pile, and a count needs only the first.
        let shown = self.shown_terms(scope, answers.k.max(1))?;
        let scorer = Scorer::Filter {
            scope,
            shown: shown.as_ref(),
            may_abandon,
        };
        let overflowed = self.sweep(scorer, scope.order, pending, 1, answers)?;
        match distance_from_zeros::<T>(self.table.form.metric) {
            Some(distance) if scope.balls.is_none() && self.is_costly(&overflowed) => {
                self.answer_zeros(distance, overflowed, answers)
            }
            _ => Ok(overflowed),
        }
    }

    /// The terms of the scope's points with only the first `shown` rows of each pile, if piles are
    /// known.
    pub(super) fn shown_terms(
        &self,
        scope: Scope<T>,
        shown: usize,
    ) -> Result<Option<Buffer<[f32; 2]>>> {
        let piles = scope.filter.piles.get();
        let hide = |piles| {
            self.table
                .hide_copies(self.gpu, piles, scope.order, &scope.level.points, shown)
        };
        piles
            .as_deref()
            .and_then(Option::as_ref)
            .map(hide)
            .transpose()
    }

    /// Answers the queries of zeros, which are at one `distance` from all points, and gives the
    /// others.
    fn answer_zeros(
        &self,
        distance: T,
        pending: Pending<T>,
        answers: &mut Answers<T>,
    ) -> Result<Pending<T>> {
        if answers.k == 0 && distance.into() <= self.limit {
            return Ok(pending);
        }
        let is_zero = self
            .table
            .are_zeros(self.gpu, self.queries(), &pending.rows)?;
        let mut zeros = pending.select(|query| is_zero[query]);
        if answers.k > 0 && !zeros.rows.is_empty() {
            for group in &mut zeros.groups {
                group.places.end = group.places.end.min(group.places.start + answers.k);
            }
            self.score_exactly(&self.table.ascending_order(self.gpu)?, &zeros, answers)?;
        }
        Ok(pending.select(|query| !is_zero[query]))
    }

    /// Gives those that overflow more and more room, until none does.
    fn score_exactly(
        &self,
        order: &Buffer<u32>,
        pending: &Pending<T>,
        answers: &mut Answers<T>,
    ) -> Result<()> {
        let mut overflowed;
        let (mut pending, mut growth) = (pending, 1);
        while !pending.rows.is_empty() {
            let scorer = if pending.most_queries() > MOST_STREAMED {
                Scorer::Direct
            } else {
                Scorer::Stream
            };
            overflowed = self.sweep(scorer, order, pending, growth, answers)?;
            pending = &overflowed;
            growth *= 4;
        }
        Ok(())
    }
}
