//! A batch or a ball on the CPU: its points, their filter, and the balls inside it.

use std::sync::Arc;

use super::cells::{self, Cells};
use super::filter::Filter;
use super::piles::sample;
use super::rows::{Kind, Rows};
use crate::compute::Result;
use crate::compute::host::{Cached, with_simd};
use crate::compute::search::brute_force::balls::{
    Clearance, JOINED_MARGINS, Link, MOST_LEVELS, crowds,
};
use crate::compute::search::{FilterKind, Metric};
use crate::data::{Float, Progress, parallel};

/// A smaller crowd than this sample shows costs the scan only a few percent.
const LARGEST_SAMPLE: usize = 256;
/// With fewer queries or points, no ball makes up for its own filter.
const FEWEST_QUERIES: usize = 16;
const FEWEST_POINTS: usize = 256;
/// What the filter spends on a pair, beside an exact distance.
const FILTER_COST: f64 = 0.1;
/// Places in a task that finds their leaders.
const TASK_PLACES: usize = 1 << 9;

pub struct Region<T> {
    /// By place: the point's row.
    pub order: Vec<u32>,
    pub filter: Filter<T>,
    /// In a ball: its leader's row.
    leader: Option<u32>,
    clearance: Clearance,
    level: usize,
    /// The place of each crowd's leader, and the share of the points that it has.
    crowds: Cached<Vec<(usize, f64)>>,
    balls: Cached<Vec<Self>>,
    cells: Cached<Option<Cells<T>>>,
}

/// The squared distance, which is also that between directions under cosine.
#[inline(always)]
fn square<T: Float>(rows: Rows<T>, row: u32, points: Rows<T>, point: u32) -> T {
    rows.distance(row, &points, point, Metric::L2)
}

/// The position of the nearest of `others`, and its squared distance. `each` sees all of those.
fn nearest<T: Float>(
    (rows, row): (Rows<T>, u32),
    points: Rows<T>,
    others: impl Iterator<Item = u32>,
    mut each: impl FnMut(T),
) -> Option<(usize, T)> {
    with_simd(
        #[inline(always)]
        || {
            let mut best = None;
            for (position, other) in others.enumerate() {
                let square = square(rows, row, points, other);
                each(square);
                if best.is_none_or(|(_, lowest)| square < lowest) {
                    best = Some((position, square));
                }
            }
            best
        },
    )
}

impl<T: Float> Region<T> {
    pub fn of_batch(
        points: Rows<T>,
        order: Vec<u32>,
        kind: FilterKind,
        metric: Metric,
    ) -> Option<Self> {
        Some(Self {
            filter: Filter::new(points, &order, kind)?,
            order,
            leader: None,
            clearance: Clearance::widest(metric),
            level: 0,
            crowds: Cached::default(),
            balls: Cached::default(),
            cells: Cached::default(),
        })
    }

    /// The balls inside it, if it has crowds and this many queries pay for them.
    pub fn balls(
        &self,
        points: Rows<T>,
        queries: usize,
        progress: &Progress,
    ) -> Result<Option<Arc<Vec<Self>>>> {
        let is_large = queries >= FEWEST_QUERIES && self.order.len() >= FEWEST_POINTS;
        if !is_large || self.level == MOST_LEVELS || !self.filter.scaling.may_have_balls() {
            return Ok(self.balls.get());
        }
        let crowds = self.crowds.get_or_make(|| Ok(self.find_crowds(points)))?;
        // Both are exact distances for each point. A query in a crowd measures all of it.
        let saved = crowds
            .iter()
            .map(|&(_, share)| queries as f64 * share * (share + FILTER_COST * (1.0 - share)));
        if saved.sum::<f64>() <= 2.0 * crowds.len() as f64 {
            return Ok(self.balls.get());
        }
        let leaders = Vec::from_iter(crowds.iter().map(|crowd| crowd.0));
        self.balls
            .get_or_make(|| self.make_balls(points, &leaders, progress))
            .map(Some)
    }

    /// Its cells, if they help and this many queries pay for them.
    pub fn cells(
        &self,
        points: Rows<T>,
        queries: usize,
        progress: &Progress,
    ) -> Result<Arc<Option<Cells<T>>>> {
        let is_euclidean = matches!(self.filter.scaling.kind, FilterKind::Euclidean);
        if !is_euclidean || !cells::may_pay(self.order.len(), queries) {
            return Ok(Arc::new(None));
        }
        self.cells
            .get_or_make(|| Cells::new(points, &self.order, progress))
    }

    fn find_crowds(&self, points: Rows<T>) -> Vec<(usize, f64)> {
        let count = self.order.len();
        let places = sample(count, count.isqrt().min(LARGEST_SAMPLE));
        let places = Vec::from_iter(
            places.filter(|&place| points.kind(self.order[place]) == Kind::Ordinary),
        );
        let link = |(index, &place): (usize, &usize)| {
            let others = places[..index].iter().map(|&other| self.order[other]);
            let (earlier, distance) = nearest((points, self.order[place]), points, others, drop)?;
            let margins = self.filter.in_margins(distance, [place, places[earlier]]);
            Some(Link { earlier, margins })
        };
        let crowds = crowds(places.iter().enumerate().map(link)).into_iter();
        crowds
            .map(|crowd| {
                (
                    places[crowd.leader],
                    (crowd.size - 1) as f64 / places.len() as f64,
                )
            })
            .collect()
    }

    fn make_balls(
        &self,
        points: Rows<T>,
        leaders: &[usize],
        progress: &Progress,
    ) -> Result<Vec<Self>> {
        let tasks = parallel::try_map(parallel::blocks(self.order.len(), TASK_PLACES), |places| {
            progress
                .check()
                .map(|()| self.join(points, leaders, places))
        })?;
        let ball = |(ball, &place): (usize, &usize)| {
            let leader = self.order[place];
            let inherited = self.leader.map_or(self.clearance, |own| {
                self.clearance
                    .moved(square(points, leader, points, own), points.dim)
            });
            let outside = tasks.iter().map(|task| task[ball].1);
            let order = Vec::from_iter(tasks.iter().flat_map(|task| &task[ball].0).copied());
            Some(Self {
                filter: Filter::new(points, &order, FilterKind::Euclidean)?,
                order,
                leader: Some(leader),
                clearance: outside.fold(inherited, Clearance::within),
                level: self.level + 1,
                crowds: Cached::default(),
                balls: Cached::default(),
                cells: Cached::default(),
            })
        };
        let balls = parallel::map(leaders.iter().enumerate(), ball);
        Ok(balls.into_iter().flatten().collect())
    }

    /// By leader: the rows at these places that join it, and the squared distance of the nearest
    /// that does not.
    fn join(
        &self,
        points: Rows<T>,
        leaders: &[usize],
        places: std::ops::Range<usize>,
    ) -> Vec<(Vec<u32>, f64)> {
        let mut balls = vec![(Vec::new(), f64::INFINITY); leaders.len()];
        let mut squares = Vec::new();
        for place in places {
            let row = self.order[place];
            if points.kind(row) != Kind::Ordinary {
                continue;
            }
            squares.clear();
            let others = leaders.iter().map(|&leader| self.order[leader]);
            let joined = nearest((points, row), points, others, |square| squares.push(square))
                .filter(|&(ball, square)| {
                    self.filter.in_margins(square, [place, leaders[ball]]) <= JOINED_MARGINS
                });
            for (ball, ((rows, outside), &square)) in balls.iter_mut().zip(&squares).enumerate() {
                if joined.is_some_and(|joined| joined.0 == ball) {
                    rows.push(row);
                } else {
                    *outside = outside.min(square.into());
                }
            }
        }
        balls
    }

    /// Which of the balls a query belongs to, and its room there.
    pub fn home(
        balls: &[Self],
        points: Rows<T>,
        queries: Rows<T>,
        query: u32,
    ) -> Option<(usize, T)> {
        if queries.kind(query) != Kind::Ordinary {
            return None;
        }
        let leaders = balls
            .iter()
            .map(|ball| ball.leader.expect("each ball has a leader"));
        let (index, offset) = nearest((queries, query), points, leaders, drop)?;
        let ball = &balls[index];
        // From further out, the ball's filter could not judge the query.
        let is_near = offset.into().sqrt() <= 4.0 * ball.filter.reach;
        let room = ball.clearance.room(offset, points.dim)?;
        is_near.then_some((index, room))
    }
}
