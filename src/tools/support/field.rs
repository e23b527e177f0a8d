//! A float for each point, and sums over such columns.

use crate::data::parallel::{self, BLOCK, blocks};
use crate::data::{Matrix, Values};

/// A float for each point, NaN where it has none. Fields are equal if their bits are.
#[derive(Clone, Debug)]
pub struct Field(pub Values);

impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        let same = |row| self.get(row).to_bits() == other.get(row).to_bits();
        self.0.len() == other.0.len() && (0..self.0.len()).all(same)
    }
}

impl Field {
    /// Rounded to 32 bits if all of these clouds have no more.
    pub(crate) fn suited_to(values: Vec<f64>, clouds: &[&Matrix]) -> Self {
        if clouds.iter().any(|cloud| matches!(cloud, Matrix::F64(_))) {
            Self(values.into())
        } else {
            Self(parallel::collect(values.len(), |row| values[row] as f32).into())
        }
    }

    #[inline]
    /// The value of one row.
    pub fn get(&self, row: usize) -> f64 {
        self.0.number(row)
    }
}

/// The upper of the two middle values, if their number is even.
pub(crate) fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    let middle = (!values.is_empty()).then_some(values.len() / 2)?;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

/// Sums over the values that are not NaN.
#[derive(Clone, Copy, Default)]
pub(crate) struct Totals {
    pub count: usize,
    pub sum: f64,
    pub squares: f64,
    pub largest: f64,
}

impl Totals {
    pub fn of(len: usize, value: impl Fn(usize) -> f64 + Sync) -> Self {
        let one = |value: f64| Self {
            count: 1,
            sum: value,
            squares: value * value,
            largest: value,
        };
        let parts = parallel::map(blocks(len, BLOCK), |rows| {
            rows.map(&value)
                .filter(|value| !value.is_nan())
                .map(one)
                .fold(Self::default(), Self::and)
        });
        parts.into_iter().fold(Self::default(), Self::and)
    }

    #[inline]
    pub fn and(self, other: Self) -> Self {
        Self {
            count: self.count + other.count,
            sum: self.sum + other.sum,
            squares: self.squares + other.squares,
            largest: self.largest.max(other.largest),
        }
    }

    pub fn mean(self) -> f64 {
        self.sum / self.count as f64
    }

    /// These must be the totals of `value`, which is summed again in other units if its squares
    /// overflowed or vanished.
    pub fn rms(self, len: usize, value: impl Fn(usize) -> f64 + Sync) -> f64 {
        let mean_square = self.squares / self.count as f64;
        if mean_square.is_normal() || !self.largest.is_normal() {
            return mean_square.sqrt();
        }
        let scaled = Self::of(len, |row| value(row) / self.largest);
        (scaled.squares / scaled.count as f64).sqrt() * self.largest
    }
}
