//! Balls around crowds: rows that lie too close together for the filter to tell them apart, as
//! tight classes do, and as all ordinary rows do beside one wild value.
//!
//! A sample shows the crowds, and each has a leader. A point joins the nearest leader if that is
//! near enough, and such a ball gets a filter with its own centre and scale. A ball's clearance is
//! the distance from its leader to the nearest point outside it. A query that finds its neighbours
//! within that needs no other point, and any other goes on to the points around the ball. Balls may
//! have balls in turn.
//!
//! Nearness is counted in margins: the filter's distance over the two rows' errors. Those choices
//! decide only the speed. The results rest on [`Clearance`] alone.

use super::{Scaling, safe_reaches};
use crate::compute::search::{FilterKind, Metric};
use crate::data::Float;

/// From about here on, the margins let many times more points through than are wanted.
const CROWDED_MARGINS: f32 = 64.0;
/// Leaders lie further apart than this, so that a crowd seldom has two.
pub const LINKED_MARGINS: f32 = 160.0;
/// A ball takes in more than its crowd, so that the crowd's neighbours lie inside it too.
pub const JOINED_MARGINS: f32 = 400.0;
/// Each level of balls holds one more rounded copy of its points.
pub const MOST_LEVELS: usize = 3;

impl Scaling {
    /// Whether a ball could tell its rows apart better, and prove its results.
    pub fn may_have_balls(&self) -> bool {
        // In thousands of dimensions the margins grow until any two rows seem near.
        let knows_far = self.norm_weight * f64::from(LINKED_MARGINS) < 0.25;
        match self.kind {
            FilterKind::Euclidean => knows_far && !self.is_finest,
            FilterKind::InnerProduct | FilterKind::Manhattan => false,
        }
    }
}

/// A sampled row's nearest among the earlier ones.
#[derive(Clone, Copy)]
pub struct Link {
    pub earlier: usize,
    pub margins: f32,
}

/// Both count rows of the sample.
pub struct Crowd {
    pub leader: usize,
    pub size: usize,
}

/// The crowds of a sample, given each of its rows' link.
pub fn crowds(links: impl Iterator<Item = Option<Link>>) -> Vec<Crowd> {
    let mut leaders: Vec<usize> = Vec::new();
    let mut crowds: Vec<Crowd> = Vec::new();
    for (leader, link) in links.enumerate() {
        crowds.push(Crowd { leader, size: 1 });
        let link = link.filter(|link| link.margins <= LINKED_MARGINS);
        let leader = link.map_or(leader, |link| leaders[link.earlier]);
        leaders.push(leader);
        crowds[leader].size +=
            usize::from(link.is_some_and(|link| link.margins <= CROWDED_MARGINS));
    }
    crowds.retain(|crowd| crowd.size > 1);
    crowds
}

/// Well above the relative rounding error of a distance, or of its square, in `dim` dimensions.
#[inline(always)]
pub fn rounding_slack(dim: usize) -> f64 {
    (512.0 + dim as f64) / f64::from(1 << 22)
}

/// A distance from some row within which no point lies outside a ball.
#[derive(Clone, Copy)]
pub struct Clearance(f64);

impl Clearance {
    /// Of a batch's balls, before their surroundings are measured.
    pub fn widest(metric: Metric) -> Self {
        match metric {
            // Zero rows join no ball, and are this far from everything.
            Metric::Cosine => Self(std::f64::consts::SQRT_2),
            Metric::L2 | Metric::L1 | Metric::Dot => Self(f64::INFINITY),
        }
    }

    /// Narrowed by an outside point at this squared distance.
    pub fn within(self, square: f64) -> Self {
        Self(self.0.min(square.sqrt()))
    }

    /// What the triangle inequality leaves to a row at the squared distance `offset`. The slack
    /// covers the rounding and underflow of both, and of the distances that will be held against
    /// the result.
    pub fn moved<T: Float>(self, offset: T, dim: usize) -> Self {
        let slack = rounding_slack(dim);
        let underflow = safe_reaches::<T>().start * 2f64.powi(-28);
        let left = self.0 * (1.0 - slack) - offset.into().sqrt() * (1.0 + slack) - underflow;
        Self(left.max(0.0))
    }

    /// The room of a query at the squared distance `offset`: every outside point's squared
    /// distance, as computed, is larger.
    pub fn room<T: Float>(self, offset: T, dim: usize) -> Option<T> {
        let Self(left) = self.moved(offset, dim);
        (left > 0.0).then(|| T::from_f64(left * left))
    }
}
