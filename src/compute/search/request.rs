//! What a caller asks for, and the checked form of it that both devices take.

use std::borrow::Cow;
use std::ops::Range;

use super::{Batches, MAX_TREE_DIM, check_room_for};
use crate::compute::{Error, Result};
use crate::data::{Float, MAX_ROWS, Matrix, Neighbours, Rows, Within};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Metric {
    /// The straight-line distance.
    #[default]
    L2,
    /// The sum of the absolute differences.
    L1,
}

/// Who asks for neighbours.
#[derive(Clone, Copy, Debug)]
pub enum Queries<'a> {
    /// Every point, none listing itself.
    All,
    /// Some of the points, none listing itself.
    Rows(&'a [u32]),
    Points(&'a Matrix),
}

/// Queries with their options. Plain [`Queries`] convert to a search under L2.
#[derive(Clone, Copy, Debug)]
pub struct Search<'a> {
    pub queries: Queries<'a>,
    pub metric: Metric,
    /// The batches of [`Queries::Points`], needed exactly when the index has batches.
    pub batches: Option<&'a Batches>,
}

impl<'a> From<Queries<'a>> for Search<'a> {
    fn from(queries: Queries<'a>) -> Self {
        Self { queries, metric: Metric::default(), batches: None }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Want {
    Nearest(usize),
    /// The nearest `cap` of the points closer than `radius`.
    Within {
        radius: f64,
        cap: u32,
    },
}

impl Want {
    pub fn nearest(k: usize) -> Result<Self> {
        if k == 0 {
            return Err(Error::parameter("k", "at least 1", k));
        }
        Error::check_limit("k", MAX_ROWS, k).map(|()| Self::Nearest(k))
    }

    pub fn within(radius: f64, cap: Option<usize>) -> Result<Self> {
        match cap.unwrap_or(MAX_ROWS) {
            _ if radius < 0.0 || radius.is_nan() => {
                Err(Error::parameter("the radius", "a number that is not negative", radius))
            }
            0 => Err(Error::parameter("the cap", "at least 1", 0)),
            cap => Ok(Self::Within { radius, cap: cap.min(MAX_ROWS) as u32 }),
        }
    }

    /// The result, from every query's list end to end. Only a radius search has `offsets` and drops neighbours.
    pub fn result<T: Float>(self, indices: Vec<u32>, distances: Vec<T>, offsets: Vec<u64>, dropped: u64) -> Within {
        let (dim, offsets) = if let Self::Nearest(k) = self { (k, None) } else { (1, Some(offsets)) };
        Within { neighbours: Neighbours { indices, distances: Matrix::new(distances, dim), offsets }, dropped }
    }
}

/// Rows, and the batch of each if there are batches.
#[derive(Clone, Copy)]
pub(super) struct Cloud<'a, T> {
    pub values: &'a [T],
    pub dim: usize,
    /// Counted as the points count them. [`NONE`](crate::data::NONE) is a batch that has no points.
    pub batches: Option<&'a [u32]>,
    pub batch_count: usize,
}

impl<T> Cloud<'_, T> {
    pub fn len(&self) -> usize {
        self.values.len() / self.dim
    }

    pub fn slice(&self, rows: Range<usize>) -> Self {
        let values = &self.values[rows.start * self.dim..rows.end * self.dim];
        Self { values, batches: self.batches.map(|batches| &batches[rows]), ..*self }
    }
}

pub(super) struct Request<'a, T: Float> {
    pub points: Cloud<'a, T>,
    pub metric: Metric,
    pub want: Want,
    /// By query: the row that it must not list.
    pub own_rows: Option<&'a [u32]>,
    queries: Option<Cow<'a, Rows<T>>>,
    query_batches: Option<Vec<u32>>,
}

impl<'a, T: Float> Request<'a, T> {
    pub fn new(points: &'a Rows<T>, batches: Option<&'a Batches>, search: Search<'a>, want: Want) -> Result<Self> {
        Error::check_limit("the number of points", MAX_ROWS, points.len())?;
        Error::check_limit("the number of dimensions", MAX_TREE_DIM, points.dim())?;
        let cloud = Cloud {
            values: points.values(),
            dim: points.dim(),
            batches: batches.map(Batches::of_row),
            batch_count: batches.map_or(1, Batches::count),
        };
        let mut request =
            Self { points: cloud, metric: search.metric, want, own_rows: None, queries: None, query_batches: None };
        match (search.queries, batches, search.batches) {
            (Queries::All, _, None) => {}
            (Queries::Rows(rows), _, None) => {
                if let Some(row) = rows.iter().find(|&&row| row as usize >= points.len()) {
                    let found = format!("{row}, of {} points", points.len());
                    return Err(Error::parameter("a point's index", "below the number of points", found));
                }
                request.own_rows = Some(rows);
                request.queries = Some(Cow::Owned(points.select(rows)));
                request.query_batches =
                    cloud.batches.map(|of_row| rows.iter().map(|&row| of_row[row as usize]).collect());
            }
            (Queries::Points(queries), None, None) | (Queries::Points(queries), Some(_), Some(_)) => {
                Error::check_equal("dimensions", ("the points", points.dim()), ("the queries", queries.dim()))?;
                if let Some((batches, query_batches)) = batches.zip(search.batches) {
                    Error::check_equal(
                        "rows",
                        ("the queries", queries.len()),
                        ("their batch ids", query_batches.len()),
                    )?;
                    request.query_batches = Some(query_batches.counted_as(batches));
                }
                request.queries =
                    Some(T::rows_of(queries).map_or_else(|| Cow::Owned(queries.to_rows()), Cow::Borrowed));
            }
            (.., query_batches) => {
                let found = if query_batches.is_some() { "given" } else { "missing" };
                let expected = "given exactly when there are separate queries and the points have batches";
                return Err(Error::parameter("the list of the queries' batch ids", expected, found));
            }
        }
        Error::check_limit("the number of queries", MAX_ROWS, request.query_count())?;
        if let Want::Nearest(k) = want {
            check_room_for::<T>(request.query_count() as u128 * k as u128)?;
        }
        Ok(request)
    }

    /// The queries, unless they are all of the points.
    pub fn queries(&self) -> Option<Cloud<'_, T>> {
        let rows = self.queries.as_ref()?;
        Some(Cloud { values: rows.values(), batches: self.query_batches.as_deref(), ..self.points })
    }

    pub fn query_count(&self) -> usize {
        self.queries().unwrap_or(self.points).len()
    }

    /// The largest distance that counts, squared under L2. It is negative if none does.
    pub fn limit(&self) -> T {
        let Want::Within { radius, .. } = self.want else { return T::INFINITY };
        // Bisection holds the distance as it will be reported against the radius, with no rounding in between.
        let counts = |limit: f64| self.metric.reported(T::from_f64(limit)).into() < radius;
        if !counts(0.0) {
            return T::from_f64(-1.0);
        }
        let (mut inside, mut outside) = (0, f64::INFINITY.to_bits());
        while outside - inside > 1 {
            let middle = u64::midpoint(inside, outside);
            *if counts(f64::from_bits(middle)) { &mut inside } else { &mut outside } = middle;
        }
        T::from_f64(f64::from_bits(inside))
    }

    /// A guess at the time on one core, good to a factor of a few.
    pub fn core_seconds(&self, tree_is_built: bool) -> f64 {
        let k = match self.want {
            Want::Nearest(k) => k.min(self.points.len()),
            Want::Within { cap, .. } => cap.min(64) as usize,
        };
        let build = if tree_is_built { 0.0 } else { 150e-9 * self.points.len() as f64 };
        let harder_dimensions = 2f64.powi(self.points.dim as i32 - 3);
        build + self.query_count() as f64 * (200e-9 + 25e-9 * k as f64) * harder_dimensions
    }
}

impl Metric {
    /// Adds one term to a distance. Under L2 distances stay squared until they are reported.
    #[inline(always)]
    pub(super) fn accumulate<T: Float>(self, sum: T, difference: T) -> T {
        match self {
            Self::L2 => difference.mul_add(difference, sum),
            Self::L1 => sum + difference.abs(),
        }
    }

    #[inline(always)]
    pub(super) fn reported<T: Float>(self, distance: T) -> T {
        if self == Self::L2 { distance.sqrt() } else { distance }
    }
}
