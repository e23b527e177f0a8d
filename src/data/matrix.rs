//! Dense rows of floats: positions, features and distances.

use super::Float;
use super::parallel::{self, BLOCK};
use super::storage::Storage;

/// A row-major matrix of one precision.
#[derive(Clone, Debug, PartialEq)]
pub struct Rows<T> {
    values: Storage<T>,
    dim: usize,
    /// An integer that was rounded on its way into `values`, if any was.
    rounded: Option<i128>,
}

impl<T: Float> Rows<T> {
    /// Rows of `dim` values each, end to end.
    ///
    /// # Panics
    /// If `dim` is 0 or does not divide the number of values.
    pub fn new(values: Vec<T>, dim: usize) -> Self {
        Self::stored(Storage::Owned(values), dim)
    }

    fn stored(values: Storage<T>, dim: usize) -> Self {
        assert!(
            dim > 0 && values.len().is_multiple_of(dim),
            "{} values do not make rows of {dim}",
            values.len()
        );
        Self {
            values,
            dim,
            rounded: None,
        }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.values.len() / self.dim
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The number of columns.
    pub fn dim(&self) -> usize {
        self.dim
    }

    /// One row's values.
    #[inline]
    pub fn row(&self, index: usize) -> &[T] {
        &self.values[index * self.dim..][..self.dim]
    }

    /// The first three values of a row, padded with zeros.
    #[inline(always)]
    pub fn position(&self, index: usize) -> [T; 3] {
        first_three(self.row(index))
    }

    /// All rows, end to end.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// As [`Self::values`], owned. Borrowed values are copied.
    pub fn into_values(self) -> Vec<T> {
        self.values.into_vec()
    }

    /// The given rows, in the given order.
    pub fn select(&self, rows: &[u32]) -> Self {
        let mut values = super::memory::zeroed(rows.len() * self.dim);
        let task_rows = BLOCK.div_ceil(self.dim);
        let parts = values
            .chunks_mut(task_rows * self.dim)
            .zip(rows.chunks(task_rows));
        parallel::for_each(parts, |(values, rows)| {
            for (values, &row) in values.chunks_exact_mut(self.dim).zip(rows) {
                // A length that is known spares a call, behind which each cache miss would wait.
                match <&mut [T; 3]>::try_from(&mut *values) {
                    Ok(point) => point.copy_from_slice(&self.values[3 * row as usize..][..3]),
                    Err(_) => values.copy_from_slice(self.row(row as usize)),
                }
            }
        });
        Self::new(values, self.dim)
    }

    fn finite_rows(&self) -> usize {
        let count = |block: &[T]| {
            block
                .chunks_exact(self.dim)
                .filter(|row| row.iter().all(|value| value.is_finite()))
                .count()
        };
        parallel::map(self.values.chunks(self.dim * BLOCK), count)
            .into_iter()
            .sum()
    }

    fn bounds(&self) -> Option<Bounds> {
        let block_bounds = |block: &[T]| {
            let mut bounds = Bounds::EMPTY;
            for row in block
                .chunks_exact(self.dim)
                .filter(|row| row.iter().all(|value| value.is_finite()))
            {
                bounds.include(position_of(row));
            }
            bounds
        };
        let bounds = parallel::map(self.values.chunks(self.dim * BLOCK), block_bounds)
            .into_iter()
            .fold(Bounds::EMPTY, Bounds::union);
        (bounds.min[0] <= bounds.max[0]).then_some(bounds)
    }
}

#[inline(always)]
fn first_three<T: Float>(row: &[T]) -> [T; 3] {
    match *row {
        [x, y, z, ..] => [x, y, z],
        [x, y] => [x, y, T::ZERO],
        [x] => [x, T::ZERO, T::ZERO],
        [] => [T::ZERO; 3],
    }
}

#[inline(always)]
fn position_of<T: Float>(row: &[T]) -> [f64; 3] {
    let [x, y, z] = first_three(row);
    [x.into(), y.into(), z.into()]
}

/// A row-major matrix of either precision.
#[derive(Clone, Debug, PartialEq)]
pub enum Matrix {
    /// 32-bit floats.
    F32(Rows<f32>),
    /// 64-bit floats.
    F64(Rows<f64>),
}

/// Evaluates one expression for whichever [`Rows`] a [`Matrix`] holds.
#[macro_export]
#[doc(hidden)]
macro_rules! with_rows {
    ($matrix:expr, $rows:pat => $body:expr) => {
        match $matrix {
            $crate::data::Matrix::F32($rows) => $body,
            $crate::data::Matrix::F64($rows) => $body,
        }
    };
}

impl Matrix {
    /// Rows of `dim` values each, end to end.
    ///
    /// # Panics
    /// If `dim` is 0 or does not divide the number of values.
    pub fn new<T: Float>(values: Vec<T>, dim: usize) -> Self {
        T::wrap(Rows::new(values, dim))
    }

    /// As [`Self::new`], but reads the values where `owner` keeps them, such as in an `Arc<[T]>` or
    /// another library's array. The matrix and its clones keep the owner alive.
    pub fn borrowing<T: Float>(owner: impl AsRef<[T]> + Send + Sync + 'static, dim: usize) -> Self {
        T::wrap(Rows::stored(Storage::borrowing(owner), dim))
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        with_rows!(self, rows => rows.len())
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of columns.
    pub fn dim(&self) -> usize {
        with_rows!(self, rows => rows.dim())
    }

    /// One value, as an `f64`.
    #[inline]
    pub fn get(&self, row: usize, column: usize) -> f64 {
        match self {
            Self::F32(rows) => rows.row(row)[column].into(),
            Self::F64(rows) => rows.row(row)[column],
        }
    }

    /// The first three values of a row, padded with zeros.
    #[inline]
    pub fn position(&self, row: usize) -> [f64; 3] {
        with_rows!(self, rows => position_of(rows.row(row)))
    }

    /// How many rows hold neither a NaN nor an infinity.
    pub fn finite_rows(&self) -> usize {
        with_rows!(self, rows => rows.finite_rows())
    }

    /// The box around the positions of the finite rows, if there are any.
    pub fn bounds(&self) -> Option<Bounds> {
        with_rows!(self, rows => rows.bounds())
    }

    /// The given rows, in the given order.
    pub fn select(&self, selected: &[u32]) -> Self {
        with_rows!(self, rows => Float::wrap(rows.select(selected)))
    }

    /// An integer from the matrix's source that floats could not hold, if there was one.
    #[doc(hidden)]
    pub fn rounded_integer(&self) -> Option<i128> {
        with_rows!(self, rows => rows.rounded)
    }

    #[doc(hidden)]
    pub fn with_rounded_integer(mut self, integer: Option<i128>) -> Self {
        with_rows!(&mut self, rows => rows.rounded = integer);
        self
    }

    /// A copy in the precision `T`.
    pub fn to_rows<T: Float>(&self) -> Rows<T> {
        fn convert<S: Float, T: Float>(rows: &Rows<S>) -> Rows<T> {
            Rows::new(
                parallel::collect(rows.values.len(), |index| {
                    T::from_f64(rows.values[index].into())
                }),
                rows.dim,
            )
        }
        with_rows!(self, rows => convert(rows))
    }
}

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest x, y and z.
    pub min: [f64; 3],
    /// The highest x, y and z.
    pub max: [f64; 3],
}

impl Bounds {
    /// The box that holds nothing, from which others grow.
    pub const EMPTY: Self = Self {
        min: [f64::INFINITY; 3],
        max: [f64::NEG_INFINITY; 3],
    };

    /// The box that holds every point.
    pub const EVERYTHING: Self = Self {
        min: [f64::NEG_INFINITY; 3],
        max: [f64::INFINITY; 3],
    };

    /// Whether a point lies inside or on a face.
    #[inline]
    pub fn contains(&self, point: [f64; 3]) -> bool {
        (0..3).all(|axis| self.min[axis] <= point[axis] && point[axis] <= self.max[axis])
    }

    /// Whether the two share a point.
    #[inline]
    pub fn touches(&self, other: &Self) -> bool {
        (0..3)
            .all(|axis| self.min[axis].max(other.min[axis]) <= self.max[axis].min(other.max[axis]))
    }

    /// The square of the distance to a point, which is 0 inside.
    #[inline]
    pub fn squared_gap(&self, point: [f64; 3]) -> f64 {
        let gap = |axis: usize| (self.min[axis] - point[axis]).max(point[axis] - self.max[axis]);
        (0..3).map(|axis| gap(axis).max(0.0).powi(2)).sum()
    }

    /// Grows to hold `point`.
    #[inline]
    pub fn include(&mut self, point: [f64; 3]) {
        *self = self.union(Self {
            min: point,
            max: point,
        });
    }

    /// The smallest box that holds both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self {
            min: std::array::from_fn(|axis| self.min[axis].min(other.min[axis])),
            max: std::array::from_fn(|axis| self.max[axis].max(other.max[axis])),
        }
    }

    /// The point halfway between the corners.
    pub fn centre(&self) -> [f64; 3] {
        std::array::from_fn(|axis| self.min[axis].midpoint(self.max[axis]))
    }

    /// The distance between the corners.
    pub fn diagonal(&self) -> f64 {
        (0..3)
            .map(|axis| self.max[axis] - self.min[axis])
            .fold(0.0, f64::hypot)
    }
}
