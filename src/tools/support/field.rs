//! A float for each point, and sums over such columns.

use std::convert::Infallible;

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
        let is_f32 = clouds.iter().all(|cloud| matches!(cloud, Matrix::F32(_)));
        Self(in_precision(values, is_f32))
    }

    #[inline]
    /// The value of one row.
    pub fn get(&self, row: usize) -> f64 {
        self.0.number(row)
    }
}

pub(crate) fn in_precision(values: Vec<f64>, is_f32: bool) -> Values {
    if is_f32 {
        parallel::collect(values.len(), |row| values[row] as f32).into()
    } else {
        values.into()
    }
}

/// What [`in_precision`] would hold.
pub(crate) fn rounded(mut values: Vec<f64>, is_f32: bool) -> Vec<f64> {
    if is_f32 {
        values
            .iter_mut()
            .for_each(|value| *value = f64::from(*value as f32));
    }
    values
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
        Self::default().continued(len, value)
    }

    /// With further values. If the earlier ones filled whole blocks, that is the same as all at once.
    pub fn continued(self, len: usize, value: impl Fn(usize) -> f64 + Sync) -> Self {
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
        parts.into_iter().fold(self, Self::and)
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
        let again = |largest: f64| Ok::<_, Infallible>(Self::of(len, |row| value(row) / largest));
        let Ok(rms) = self.rms_or(again);
        rms
    }

    /// The same, where `in_units_of` sums the values again.
    pub fn rms_or<E>(self, in_units_of: impl FnOnce(f64) -> Result<Self, E>) -> Result<f64, E> {
        let mean_square = self.squares / self.count as f64;
        if mean_square.is_normal() || !self.largest.is_normal() {
            return Ok(mean_square.sqrt());
        }
        let scaled = in_units_of(self.largest)?;
        Ok((scaled.squares / scaled.count as f64).sqrt() * self.largest)
    }
}
