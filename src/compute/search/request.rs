//! What a caller asks for, and the checked form of it that both devices take.

use std::borrow::Cow;
use std::ops::Range;

use super::method::Task;
use super::{Batches, Method, Metric, Neighbourhood, check_room_for};
use crate::compute::{Error, Result};
use crate::data::{Float, MAX_ROWS, Matrix, NONE, Rows};

/// The points whose neighbours are found.
#[derive(Clone, Copy, Debug)]
pub enum Queries<'a> {
    /// Every point, none listing itself.
    All,
    /// Some of the points, none listing itself.
    Rows(&'a [u32]),
    /// Other points, of the same dimension.
    Points(&'a Matrix),
}

impl<'a> Queries<'a> {
    pub(super) fn points(self) -> Option<&'a Matrix> {
        if let Self::Points(points) = self {
            Some(points)
        } else {
            None
        }
    }
}

/// Queries with their options. Plain [`Queries`] convert to a search under L2.
#[derive(Clone, Copy, Debug)]
pub struct Search<'a> {
    /// The points whose neighbours are found.
    pub queries: Queries<'a>,
    /// How distance is measured.
    pub metric: Metric,
    /// The batches of [`Queries::Points`], needed exactly when the index has batches.
    pub batches: Option<&'a Batches>,
}

impl<'a> From<Queries<'a>> for Search<'a> {
    fn from(queries: Queries<'a>) -> Self {
        Self {
            queries,
            metric: Metric::default(),
            batches: None,
        }
    }
}

/// Rows, and the batch of each if there are batches.
#[derive(Clone, Copy)]
pub struct Cloud<'a, T> {
    pub values: &'a [T],
    pub dim: usize,
    /// Counted as the points count them. [`NONE`] is a batch that has no points.
    pub batches: Option<&'a [u32]>,
    pub batch_count: usize,
}

impl<'a, T> Cloud<'a, T> {
    /// Rows of three coordinates, in one batch.
    pub fn spatial(values: &'a [T]) -> Self {
        Self {
            values,
            dim: 3,
            batches: None,
            batch_count: 1,
        }
    }

    pub fn len(&self) -> usize {
        self.values.len() / self.dim
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &'a [T] {
        &self.values[row * self.dim..][..self.dim]
    }

    /// Where each batch starts and the last one ends, if the rows are in the order of their batches.
    pub fn splits(&self) -> Option<Vec<u32>> {
        let Some(batches) = self.batches else {
            return Some(vec![0, self.len() as u32]);
        };
        let start = |batch| batches.partition_point(|&other| other < batch) as u32;
        (batches.is_sorted()).then(|| (0..=self.batch_count as u32).map(start).collect())
    }

    pub fn slice(&self, rows: Range<usize>) -> Self {
        let values = &self.values[rows.start * self.dim..rows.end * self.dim];
        Self {
            values,
            batches: self.batches.map(|batches| &batches[rows]),
            ..*self
        }
    }
}

pub struct Request<'a, T: Float> {
    pub points: Cloud<'a, T>,
    pub metric: Metric,
    pub neighbourhood: Neighbourhood,
    /// Whether the result must say how many neighbours its cap dropped.
    pub counts_dropped: bool,
    /// If not, the result's distances may be left at zero.
    pub reads_distances: bool,
    pub method: Method,
    /// By query: the row that it must not list.
    own_rows: Option<&'a [u32]>,
    queries: Option<Cow<'a, Rows<T>>>,
    query_batches: Option<Vec<u32>>,
}

impl<'a, T: Float> Request<'a, T> {
    pub fn new(
        points: &'a Rows<T>,
        batches: Option<&'a Batches>,
        search: Search<'a>,
        neighbourhood: Neighbourhood,
    ) -> Result<Self> {
        Error::check_limit("the number of points", MAX_ROWS, points.len())?;

        let cloud = Cloud {
            values: points.values(),
            dim: points.dim(),
            batches: batches.map(Batches::of_row),
            batch_count: batches.map_or(1, Batches::count),
        };
        let mut request = Self {
            points: cloud,
            metric: search.metric,
            neighbourhood,
            counts_dropped: true,
            reads_distances: true,
            method: Method::Fastest,
            own_rows: None,
            queries: None,
            query_batches: None,
        };
        match (search.queries, batches, search.batches) {
            (Queries::All, _, None) => {}
            (Queries::Rows(rows), _, None) => {
                if let Some(row) = rows.iter().find(|&&row| row as usize >= points.len()) {
                    let found = format!("{row}, of {} points", points.len());
                    return Err(Error::parameter(
                        "a point's index",
                        "below the number of points",
                        found,
                    ));
                }
                request.own_rows = Some(rows);
                request.queries = Some(Cow::Owned(points.select(rows)));
                request.query_batches = cloud
                    .batches
                    .map(|of_row| rows.iter().map(|&row| of_row[row as usize]).collect());
            }
            (Queries::Points(queries), None, None)
            | (Queries::Points(queries), Some(_), Some(_)) => {
                Error::check_equal(
                    "dimensions",
                    ("the points", points.dim()),
                    ("the queries", queries.dim()),
                )?;
                if let Some((batches, query_batches)) = batches.zip(search.batches) {
                    Error::check_equal(
                        "rows",
                        ("the queries", queries.len()),
                        ("their batch ids", query_batches.len()),
                    )?;
                    request.query_batches = Some(query_batches.counted_as(batches));
                }
                request.queries = Some(
                    T::rows_of(queries)
                        .map_or_else(|| Cow::Owned(queries.to_rows()), Cow::Borrowed),
                );
            }
            (.., query_batches) => {
                let found = if query_batches.is_some() {
                    "given"
                } else {
                    "missing"
                };
                let expected =
                    "given exactly when there are separate queries and the points have batches";
                return Err(Error::parameter(
                    "the list of the queries' batch ids",
                    expected,
                    found,
                ));
            }
        }
        Error::check_limit("the number of queries", MAX_ROWS, request.query_count())?;
        if let Neighbourhood::Knn(k) = neighbourhood {
            check_room_for::<T>(request.query_count() as u128 * k as u128)?;
        }
        Ok(request)
    }

    /// The queries, unless they are all of the points.
    pub fn queries(&self) -> Option<Cloud<'_, T>> {
        let rows = self.queries.as_ref()?;
        Some(Cloud {
            values: rows.values(),
            batches: self.query_batches.as_deref(),
            ..self.points
        })
    }

    pub fn query_count(&self) -> usize {
        self.queries().unwrap_or(self.points).len()
    }

    /// The row that a query must not list, or [`NONE`].
    pub fn own_row(&self, query: u32) -> u32 {
        match self.own_rows {
            Some(own_rows) => own_rows[query as usize],
            None if self.queries.is_none() => query,
            None => NONE,
        }
    }

    /// The same for a slice of the queries, if they have such rows.
    pub fn own_rows_of(&self, slice: Range<usize>) -> Option<Vec<u32>> {
        (self.own_rows.is_some() || self.queries.is_none())
            .then(|| slice.map(|query| self.own_row(query as u32)).collect())
    }

    pub fn task(&self) -> Task {
        Task::Search {
            queries: self.query_count(),
            neighbourhood: self.neighbourhood,
        }
    }

    pub fn limit(&self) -> T {
        self.neighbourhood.limit(self.metric)
    }
}
