//! Rows made ready for exact distances.

use crate::compute::host::with_simd;
use crate::compute::search::brute_force::by_batch;
use crate::compute::search::request::Cloud;
use crate::compute::search::{Metric, Norm, Sum};
use crate::compute::sums::sum_over;
use crate::data::{Float, memory, parallel};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Ordinary,
    /// Only cosine tells these apart.
    Zero,
    NotFinite,
}

/// What is kept about a matrix under one metric.
pub struct Prepared<T> {
    /// Under cosine: the rows at unit length.
    directions: Option<Vec<T>>,
    pub kinds: Vec<Kind>,
    /// The rows by batch, and where each batch starts.
    pub order: Vec<u32>,
    pub starts: Vec<usize>,
}

/// A matrix together with what is kept about it.
#[derive(Clone, Copy)]
pub struct Rows<'a, T> {
    values: &'a [T],
    pub dim: usize,
    pub prepared: &'a Prepared<T>,
}

impl<T: Float> Prepared<T> {
    pub fn new(cloud: Cloud<T>, metric: Metric) -> Self {
        let block = cloud.dim * parallel::BLOCK.div_ceil(cloud.dim);
        let mut directions = metric
            .normalises_rows()
            .then(|| memory::zeroed(cloud.values.len()));
        let mut targets = directions
            .iter_mut()
            .flat_map(|directions| directions.chunks_mut(block));
        let kinds = parallel::map(
            cloud
                .values
                .chunks(block)
                .map(|values| (values, targets.next())),
            |(values, targets)| {
                let mut targets = targets
                    .into_iter()
                    .flat_map(|targets| targets.chunks_exact_mut(cloud.dim));
                Vec::from_iter(values.chunks_exact(cloud.dim).map(|row| {
                    with_simd(
                        #[inline(always)]
                        || classify(row, targets.next()),
                    )
                }))
            },
        );
        let (order, starts) = by_batch(cloud.batches, cloud.len(), cloud.batch_count);
        Self {
            directions,
            kinds: kinds.concat(),
            order,
            starts,
        }
    }

    pub fn of<'a>(&'a self, cloud: Cloud<'a, T>) -> Rows<'a, T> {
        Rows {
            values: self.directions.as_deref().unwrap_or(cloud.values),
            dim: cloud.dim,
            prepared: self,
        }
    }
}

/// Also writes the row's `direction`, dividing by the largest value first so that no square
/// overflows.
#[inline(always)]
fn classify<T: Float>(row: &[T], direction: Option<&mut [T]>) -> Kind {
    if !row.iter().fold(true, |all, value| all & value.is_finite()) {
        return Kind::NotFinite;
    }
    let Some(direction) = direction else {
        return Kind::Ordinary;
    };
    let largest = row.iter().fold(T::ZERO, |largest, value| {
        if value.abs() > largest {
            value.abs()
        } else {
            largest
        }
    });
    if largest == T::ZERO {
        return Kind::Zero;
    }
    direction
        .iter_mut()
        .zip(row)
        .for_each(|(scaled, &value)| *scaled = value / largest);
    let length = sum_over(direction, direction, |sum, a, b| a.mul_add(b, sum)).sqrt();
    direction
        .iter_mut()
        .for_each(|scaled| *scaled = *scaled / length);
    Kind::Ordinary
}

impl<'a, T: Float> Rows<'a, T> {
    #[inline(always)]
    pub fn row(&self, row: u32) -> &'a [T] {
        &self.values[row as usize * self.dim..][..self.dim]
    }

    #[inline(always)]
    pub fn kind(&self, row: u32) -> Kind {
        self.prepared.kinds[row as usize]
    }

    /// As [`Metric::reported`] takes it, and NaN where either row takes no part.
    #[inline(always)]
    pub fn distance(&self, row: u32, others: &Self, other: u32, metric: Metric) -> T {
        let a = self.row(row);
        let b = others.row(other);
        match (self.kind(row), others.kind(other), metric.sum()) {
            (Kind::NotFinite, ..) | (_, Kind::NotFinite, _) => T::from_f64(f64::NAN),
            (Kind::Zero, ..) | (_, Kind::Zero, _) => T::from_f64(2.0),
            (.., Sum::Products) => T::ZERO - sum_over(a, b, |sum, a, b| a.mul_add(b, sum)),
            // A constant norm keeps its branch out of the loop.
            (.., Sum::Differences(Norm::L1)) => {
                sum_over(a, b, |sum, a, b| Norm::L1.accumulate(sum, a - b))
            }
            (.., Sum::Differences(Norm::SquaredL2)) => {
                sum_over(a, b, |sum, a, b| Norm::SquaredL2.accumulate(sum, a - b))
            }
        }
    }
}

/// The rows at unit length, for a tree. A zero row lies at `zero_at` on the first axis, and one that
/// is not finite at infinity.
pub fn directions<T: Float>(cloud: Cloud<T>, zero_at: T) -> Vec<T> {
    let prepared = Prepared::new(cloud, Metric::Cosine);
    let mut directions = prepared.directions.expect("cosine normalises its rows");
    for (row, kind) in directions.chunks_mut(cloud.dim).zip(prepared.kinds) {
        match kind {
            Kind::Ordinary => {}
            Kind::Zero => row[0] = zero_at,
            Kind::NotFinite => row[0] = T::INFINITY,
        }
    }
    directions
}
