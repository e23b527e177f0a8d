//! Voronoi cells, by which many queries pass over most of clustered data.
//!
//! Each point joins the nearest of some leaders, which k-means places. Along the line from one leader to another, a query
//! and the nearest point of the second leader's cell lie some gap apart, and no point of that cell
//! is closer than this. In many dimensions a cell is thin along any one line, so the bound is far
//! tighter than a ball's. The choice of leaders decides only the speed.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::filter::Filter;
use super::piles::sample;
use super::rows::{Kind, Rows};
use crate::compute::Result;
use crate::compute::host::with_simd;
use crate::compute::search::brute_force::balls::rounding_slack;
use crate::compute::search::{FilterKind, Metric};
use crate::compute::sums::sum_over;
use crate::data::{Float, Progress, parallel};

const FEWEST_POINTS: usize = 8192;
const MOST_LEADERS: usize = 1024;
/// Making the cells costs about a quarter of what this many queries for each leader cost without them.
const QUERIES_PER_LEADER: usize = 32;
/// A few rows tell whether cells would help: most leaders must be this many times as far as the
/// row's neighbour of this rank, in squares.
const PROBES: usize = 8;
const PROBED_RANK: usize = 16;
const CLEAR_RATIO: f64 = 4.0;
/// A leader that is one of the points lies far from its cell's middle, which loosens every bound.
/// So each moves to the mean of a sample of its cell.
const ROWS_PER_MEAN: usize = 32;
const LLOYD_ROUNDS: usize = 2;
const TASK_ROWS: usize = 256;

pub struct Cells<T> {
    leaders: Leaders<T>,
    /// By place: the point's row, cell by cell. A last cell has the rows without a position.
    pub order: Vec<u32>,
    starts: Vec<usize>,
    pub filter: Filter<T>,
    /// At `[b][a]`: at most the least, over the points of cell b, of the square of the distance to
    /// leader a less that to leader b.
    fronts: Vec<Vec<f64>>,
    /// At `[a][b]`: at least twice the distance between the two leaders.
    spans: Vec<Vec<f64>>,
}

/// Their values lie side by side, so that they stay in the cache.
struct Leaders<T> {
    values: Vec<T>,
    dim: usize,
}

/// Whether this many queries repay the cells of this many points, if those help.
pub fn may_pay(points: usize, queries: usize) -> bool {
    points >= FEWEST_POINTS && queries >= QUERIES_PER_LEADER * leader_count(points)
}

fn leader_count(points: usize) -> usize {
    points.isqrt().min(MOST_LEADERS)
}

impl<T: Float> Cells<T> {
    /// `None` if the points among `rows` lie too evenly for cells to help.
    pub fn new(points: Rows<T>, rows: &[u32], progress: &Progress) -> Result<Option<Self>> {
        let chosen = sample(rows.len(), leader_count(rows.len())).map(|place| rows[place]);
        let chosen = Vec::from_iter(chosen.filter(|&row| points.kind(row) == Kind::Ordinary));
        let mut leaders = Leaders {
            values: Vec::from_iter(chosen.iter().flat_map(|&row| points.row(row)).copied()),
            dim: points.dim,
        };
        if !leaders.would_help(points, rows, &chosen) {
            return Ok(None);
        }
        let taught = sample(rows.len(), ROWS_PER_MEAN * chosen.len()).map(|place| rows[place]);
        let taught = Vec::from_iter(taught);
        for _ in 0..LLOYD_ROUNDS {
            progress.check()?;
            leaders.move_to_means(points, &taught);
        }
        let count = chosen.len();
        let fronts = Vec::from_iter((0..count).map(|_| Mutex::new(vec![f64::INFINITY; count])));
        let join = |&row: &u32| {
            let Some((home, squares)) = leaders.home(points, row) else {
                return count;
            };
            let own = leaders.above(squares[home]);
            let mut fronts = fronts[home].lock().unwrap_or_else(PoisonError::into_inner);
            for (front, &square) in fronts.iter_mut().zip(&squares) {
                *front = front.min(leaders.below(square) - own);
            }
            home
        };
        let homes = parallel::try_map(rows.chunks(TASK_ROWS), |rows| {
            progress
                .check()
                .map(|()| Vec::from_iter(rows.iter().map(join)))
        })?;
        let mut members = vec![Vec::new(); count + 1];
        for (&row, &home) in rows.iter().zip(homes.iter().flatten()) {
            members[home].push(row);
        }
        let mut starts = vec![0];
        for cell in &members {
            starts.push(starts[starts.len() - 1] + cell.len());
        }
        let order = members.concat();
        let span = |square| 2.0 * leaders.above(square).sqrt();
        let spans = parallel::map(leaders.values.chunks(points.dim), |leader| {
            Vec::from_iter(leaders.squares(leader).into_iter().map(span))
        });
        let unlock = |fronts: Mutex<_>| fronts.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok(
            Filter::new(points, &order, FilterKind::Euclidean).map(|filter| Self {
                leaders,
                order,
                starts,
                filter,
                fronts: fronts.into_iter().map(unlock).collect(),
                spans,
            }),
        )
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn places(&self, cell: usize) -> Range<usize> {
        self.starts[cell]..self.starts[cell + 1]
    }

    /// A query's cell, which is the last one if it has no position.
    pub fn home(&self, queries: Rows<T>, query: u32) -> usize {
        let home = self.leaders.home(queries, query);
        home.map_or(self.len() - 1, |(home, _)| home)
    }

    /// By cell, a number that is at most the computed square of the distance to any of its points.
    pub fn bounds(&self, queries: Rows<T>, query: u32) -> Vec<f64> {
        let leaders = &self.leaders;
        let mut bounds = vec![0.0; self.len()];
        if let Some((home, squares)) = leaders.home(queries, query) {
            let own = leaders.above(squares[home]);
            for (cell, square) in squares.into_iter().enumerate() {
                let ahead = self.fronts[cell][home] - (own - leaders.below(square));
                let gap = ahead.max(0.0) / self.spans[home][cell];
                bounds[cell] = leaders.below(gap * gap);
            }
        }
        bounds
    }
}

impl<T: Float> Leaders<T> {
    fn squares(&self, row: &[T]) -> Vec<f64> {
        let mut squares = vec![0.0; self.values.len() / self.dim];
        with_simd(
            #[inline(always)]
            || {
                for (square, leader) in squares.iter_mut().zip(self.values.chunks(self.dim)) {
                    *square = sum_over(row, leader, |sum, a, b| (a - b).mul_add(a - b, sum)).into();
                }
            },
        );
        squares
    }

    /// A row's nearest leader, and the squares of its distances to all of them.
    fn home(&self, rows: Rows<T>, row: u32) -> Option<(usize, Vec<f64>)> {
        let squares = (rows.kind(row) == Kind::Ordinary).then(|| self.squares(rows.row(row)))?;
        let home = (0..squares.len()).min_by(|&a, &b| squares[a].total_cmp(&squares[b]))?;
        Some((home, squares))
    }

    fn move_to_means(&mut self, points: Rows<T>, rows: &[u32]) {
        let homes = parallel::map(rows.chunks(TASK_ROWS), |rows| {
            Vec::from_iter(rows.iter().map(|&row| Some(self.home(points, row)?.0)))
        });
        let mut counts = vec![0.0; self.values.len() / self.dim];
        for (&row, &home) in rows.iter().zip(homes.iter().flatten()) {
            let Some(home) = home else { continue };
            counts[home] += 1.0;
            let weight = T::from_f64(1.0 / counts[home]);
            for (mean, &value) in self.values[home * self.dim..]
                .iter_mut()
                .zip(points.row(row))
            {
                *mean = *mean + (value - *mean) * weight;
            }
        }
    }

    /// A square less all that rounding and underflow can do to it, which leads from a computed one
    /// to the true one, and back.
    fn below(&self, square: f64) -> f64 {
        let [relative, absolute] = self.slack();
        square * (1.0 - relative) - absolute
    }

    fn above(&self, square: f64) -> f64 {
        let [relative, absolute] = self.slack();
        square * (1.0 + relative) + absolute
    }

    #[inline(always)]
    fn slack(&self) -> [f64; 2] {
        let least_normal = match size_of::<T>() {
            4 => f32::MIN_POSITIVE.into(),
            _ => f64::MIN_POSITIVE,
        };
        [rounding_slack(self.dim), self.dim as f64 * least_normal]
    }

    fn would_help(&self, points: Rows<T>, rows: &[u32], chosen: &[u32]) -> bool {
        let clear = parallel::map(sample(chosen.len(), PROBES), |leader| {
            let probe = chosen[leader];
            let mut squares = vec![0.0; rows.len()];
            with_simd(
                #[inline(always)]
                || {
                    for (square, &row) in squares.iter_mut().zip(rows) {
                        *square = points
                            .distance(probe, &points, row, Metric::L2)
                            .into()
                            .abs();
                    }
                },
            );
            let near = *squares
                .select_nth_unstable_by(PROBED_RANK, f64::total_cmp)
                .1;
            let squares = self.squares(points.row(probe)).into_iter();
            squares
                .filter(|&square| square > CLEAR_RATIO * near)
                .count()
        });
        2 * clear.iter().sum::<usize>() > clear.len() * chosen.len()
    }
}
