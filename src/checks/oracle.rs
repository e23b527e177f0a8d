//! Search by brute force in 64 bits, plain enough to be checked by reading.

use crate::compute::search::Metric;
use crate::data::{Matrix, parallel};

/// What 32-bit arithmetic may add to a distance in up to 64 dimensions, relative to it.
const NARROW_TOLERANCE: f64 = 1e-6;
const WIDE_TOLERANCE: f64 = 1e-14;

/// One query, held against all of the points.
pub struct Oracle<'a> {
    points: &'a Matrix,
    query: Vec<f64>,
    metric: Metric,
    tolerance: f64,
}

impl<'a> Oracle<'a> {
    pub fn new(points: &'a Matrix, queries: &Matrix, query: usize, metric: Metric) -> Self {
        let is_narrow = matches!((points, queries), (Matrix::F32(_), Matrix::F32(_)));
        let query = (0..queries.dim())
            .map(|axis| queries.get(query, axis))
            .collect();
        let longer_sums = (points.dim() as f64 / 64.0).sqrt().max(1.0);
        Self {
            points,
            query,
            metric,
            tolerance: longer_sums
                * if is_narrow {
                    NARROW_TOLERANCE
                } else {
                    WIDE_TOLERANCE
                },
        }
    }

    fn pairs(&self, row: u32) -> impl Iterator<Item = (f64, f64)> {
        self.query
            .iter()
            .enumerate()
            .map(move |(axis, &x)| (x, self.points.get(row as usize, axis)))
    }

    fn norms(&self, row: u32) -> (f64, f64) {
        let (a, b) = self
            .pairs(row)
            .fold((0.0, 0.0), |sums, (a, b)| (sums.0 + a * a, sums.1 + b * b));
        (f64::sqrt(a), f64::sqrt(b))
    }

    /// The size that a distance's rounding error is relative to, where that is not the distance
    /// itself.
    fn error_scale(&self, row: u32) -> f64 {
        match self.metric {
            Metric::L2 | Metric::L1 => 0.0,
            Metric::Cosine => self.distance(row).sqrt().max(self.tolerance),
            Metric::Dot => self.pairs(row).map(|(a, b)| (a * b).abs()).sum(),
        }
    }

    pub fn distance(&self, row: u32) -> f64 {
        let differences = self.pairs(row).map(|(a, b)| a - b);
        match self.metric {
            Metric::L2 => differences
                .map(|difference| difference * difference)
                .sum::<f64>()
                .sqrt(),
            Metric::L1 => differences.map(f64::abs).sum(),
            Metric::Dot => 0.0 - self.pairs(row).map(|(a, b)| a * b).sum::<f64>(),
            Metric::Cosine => {
                let (a_norm, b_norm) = self.norms(row);
                let is_zero = a_norm.min(b_norm) == 0.0 && (a_norm + b_norm).is_finite();
                if is_zero {
                    1.0
                } else {
                    self.pairs(row)
                        .map(|(a, b)| (a / a_norm - b / b_norm).powi(2))
                        .sum::<f64>()
                        / 2.0
                }
            }
        }
    }

    /// Whether two distances differ by rounding alone.
    pub fn agrees(&self, a: f64, b: f64) -> bool {
        a == b || (a - b).abs() <= self.tolerance * a.abs().min(b.abs())
    }

    /// The `k` nearest of the rows that `may_list` admits, by distance and then by row.
    pub fn nearest(&self, k: usize, may_list: impl Fn(u32) -> bool + Sync) -> Vec<(u32, f64)> {
        let best_of = |mut found: Vec<(u32, f64)>| {
            found.sort_unstable_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
            Vec::from_iter(found.into_iter().take(k))
        };
        let by_block = parallel::map(
            parallel::blocks(self.points.len(), parallel::BLOCK),
            |rows| {
                let rows = rows.map(|row| row as u32).filter(|&row| may_list(row));
                best_of(
                    rows.map(|row| (row, self.distance(row)))
                        .filter(|found| found.1.is_finite())
                        .collect(),
                )
            },
        );
        best_of(by_block.concat())
    }

    /// Says what is wrong with a list of the `k` nearest. Rows whose distances differ by rounding
    /// alone may swap.
    pub fn check(
        &self,
        found: &[(u32, f64)],
        k: usize,
        may_list: impl Fn(u32) -> bool + Sync,
    ) -> Result<(), String> {
        let expected = self.nearest(k, &may_list);
        if found.len() != expected.len() {
            return Err(format!(
                "{} neighbours instead of {}",
                found.len(),
                expected.len()
            ));
        }
        let mut seen = std::collections::HashSet::new();
        for (rank, (&(row, distance), &(best_row, best))) in found.iter().zip(&expected).enumerate()
        {
            let slack = self.tolerance * self.error_scale(row).max(self.error_scale(best_row));
            let is_best =
                |distance: f64| self.agrees(distance, best) || (distance - best).abs() <= slack;
            if !(may_list(row)
                && seen.insert(row)
                && is_best(distance)
                && is_best(self.distance(row)))
            {
                return Err(format!(
                    "rank {rank} is row {row} at {distance}, but should be row {best_row} at {best}"
                ));
            }
        }
        Ok(())
    }
}

/// Farthest-point sampling of the rows that `may_choose` admits.
pub fn farthest(
    points: &Matrix,
    n: usize,
    metric: Metric,
    may_choose: impl Fn(u32) -> bool,
) -> Vec<u32> {
    let is_finite =
        |row: u32| (0..points.dim()).all(|axis| points.get(row as usize, axis).is_finite());
    let rows = (0..points.len() as u32).filter(|&row| may_choose(row) && is_finite(row));
    let mut gaps = Vec::from_iter(rows.map(|row| (row, f64::INFINITY)));
    let mut chosen = Vec::new();
    while chosen.len() < n && !gaps.is_empty() {
        let best = (0..gaps.len()).fold(0, |best, place| {
            if gaps[place].1 > gaps[best].1 {
                place
            } else {
                best
            }
        });
        let (row, _) = gaps.remove(best);
        let sample = Oracle::new(points, points, row as usize, metric);
        gaps.iter_mut()
            .for_each(|(row, gap)| *gap = gap.min(sample.distance(*row)));
        chosen.push(row);
    }
    chosen
}
