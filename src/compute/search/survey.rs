//! What a sample of the rows says about their shape. It guides the choice of method, and so decides
//! speed and never a result.

use foldhash::HashSet;

use super::brute_force::cpu::directions;
use super::request::Cloud;
use super::tree::geometry::Geometry;
use crate::compute::host::with_simd;
use crate::compute::sums::sum_over;
use crate::data::Float;

/// The columns by which the GPU puts long rows in order.
pub const KEY_COLUMNS: usize = 8;

const SAMPLE_ROWS: usize = 1024;
/// Rows whose nearest are looked up in the sample, and how many of those count.
const PROBES: usize = 32;
const NEAREST: usize = 16;
/// Enough rows to tell which columns repeat each other.
const COLUMN_ROWS: usize = 128;

/// Many simple classes fill many dimensions between them, and a tree's boxes then span several
/// classes. It costs about as much as in this share of the dimensions that show from afar.
const FAR_WEIGHT: f64 = 0.6;

/// A probe is a stray if it seems to lie in this many times the usual dimensions, and in this many.
const STRAY_FACTOR: f64 = 4.0;
const LEAST_STRAY_DIM: f64 = 16.0;

/// What a tree's cost depends on.
#[derive(Clone, Copy)]
pub struct Difficulty {
    /// The degrees of freedom of the points around the usual query.
    pub intrinsic_dim: f64,
    /// Of the queries that lie far off the points, so that most of those are about equally far.
    pub stray_share: f64,
}

impl Difficulty {
    pub fn of_dim(intrinsic_dim: f64) -> Self {
        Self {
            intrinsic_dim,
            stray_share: 0.0,
        }
    }
}

/// Distinct finite rows from all over a cloud.
pub struct Sample<T> {
    values: Vec<T>,
    dim: usize,
}

/// The rows that make a sample of `count`.
pub fn sampled_rows(count: usize) -> Vec<u32> {
    let sampled = count.min(SAMPLE_ROWS);
    let pick = |step: usize| {
        let (start, end) = (step * count / sampled, (step + 1) * count / sampled);
        // The wobble keeps the sample from falling in step with a pattern in the rows.
        (start + step * 7919 % (end - start)) as u32
    };
    (0..sampled).map(pick).collect()
}

impl<T: Float> Sample<T> {
    pub fn of(cloud: Cloud<T>, geometry: Geometry) -> Self {
        let rows = sampled_rows(cloud.len()).into_iter();
        let values = rows.flat_map(|row| cloud.row(row as usize)).copied();
        Self::new(values.collect(), geometry)
    }

    /// From the values of the [`sampled_rows`].
    pub fn new(mut values: Vec<T>, geometry: Geometry) -> Self {
        let dim = geometry.dim;
        if geometry.is_angular {
            let cloud = Cloud {
                values: &values,
                dim,
                batches: None,
                batch_count: 1,
            };
            values = directions(cloud, T::INFINITY);
        }
        let mut seen = HashSet::<&[u8]>::default();
        let kept = values.chunks(dim).filter(|row| {
            row.iter().all(|value| value.is_finite()) && seen.insert(bytemuck::cast_slice(row))
        });
        Self {
            values: Vec::from_iter(kept).concat(),
            dim,
        }
    }

    fn rows(&self, most: usize) -> impl Iterator<Item = &[T]> {
        let count = self.values.len() / self.dim;
        self.values
            .chunks(self.dim)
            .step_by(count.div_ceil(most).max(1))
    }

    /// How hard it is for a tree to find the neighbours of `queries`, which may be this sample.
    pub fn difficulty(&self, queries: &Self) -> Difficulty {
        let mut squares = Vec::from_iter(queries.rows(PROBES).map(|probe| self.squares(probe)));
        let mut far_steps =
            Vec::from_iter(squares.iter_mut().filter_map(|squares| far_step(squares)));
        let mut of_probes = Vec::from_iter(squares.into_iter().map(steps));
        let probes = of_probes.len().max(1) as f64;
        let most = self.dim as f64;
        let intrinsic_dim = dim_from(&mut of_probes.concat()).min(most);
        // One probe's few steps tell only whether it is far harder than the rest.
        let stray_dim = (STRAY_FACTOR * intrinsic_dim).max(LEAST_STRAY_DIM);
        let strays = of_probes.iter_mut().map(|steps| dim_from(steps));
        Difficulty {
            intrinsic_dim: intrinsic_dim.max(FAR_WEIGHT * dim_from(&mut far_steps).min(most)),
            stray_share: strays.filter(|&dim| dim > stray_dim).count() as f64 / probes,
        }
    }

    /// Of the distances from a probe to the other rows.
    fn squares(&self, probe: &[T]) -> Vec<f64> {
        let mut squares: Vec<f64> = Vec::with_capacity(SAMPLE_ROWS);
        with_simd(
            #[inline(always)]
            || {
                for row in self.values.chunks(self.dim) {
                    let square = sum_over(probe, row, |sum, a, b| (a - b).mul_add(a - b, sum));
                    squares.push(square.into());
                }
            },
        );
        // The probe may be one of the rows.
        squares.retain(|&square| square > 0.0 && square.is_finite());
        squares
    }

    /// Columns that tell the rows apart. Each in turn has the most variance that those before it
    /// leave unexplained, as in a QR factorisation with pivoting. There must be more to choose from.
    pub fn key_columns(&self) -> [u32; KEY_COLUMNS] {
        let centred = |axis: usize| {
            let column = Vec::from_iter(self.rows(COLUMN_ROWS).map(|row| row[axis].into()));
            let mean = column.iter().sum::<f64>() / column.len() as f64;
            (
                axis as u32,
                Vec::from_iter(column.iter().map(|value| value - mean)),
            )
        };
        let dot = |a: &[f64], b: &[f64]| sum_over(a, b, |sum, a, b| sum + a * b);
        let mut left = Vec::from_iter((0..self.dim).map(centred));
        std::array::from_fn(|_| {
            let squares = left.iter().map(|(_, column)| dot(column, column));
            let (best, square) = squares
                .enumerate()
                .max_by(|a, b| a.1.total_cmp(&b.1))
                .expect("long rows have columns to spare");
            let (axis, pivot) = left.swap_remove(best);
            for (_, column) in left.iter_mut().filter(|_| square > 0.0) {
                let share = dot(column, &pivot) / square;
                for (value, along) in column.iter_mut().zip(&pivot) {
                    *value -= share * along;
                }
            }
            axis
        })
    }
}

/// For the j-th nearest of the rows, j times the logarithm of the ratio of the next distance to its
/// own. Levina and Bickel show that in d dimensions this is exponential with mean 1 / d.
fn steps(mut squares: Vec<f64>) -> Vec<f64> {
    if squares.len() > NEAREST + 1 {
        squares.select_nth_unstable_by(NEAREST + 1, f64::total_cmp);
        squares.truncate(NEAREST + 1);
    }
    squares.sort_unstable_by(f64::total_cmp);
    let step = |(pair, j): (&[f64], u8)| f64::from(j) * (pair[1] / pair[0]).ln() / 2.0;
    squares.windows(2).zip(1..).map(step).collect()
}

/// As the median of the [`steps`], but from the distances that hold an eighth and a half of the rows.
fn far_step(squares: &mut [f64]) -> Option<f64> {
    let count = squares.len();
    let (nearer, &mut half, _) = (count >= SAMPLE_ROWS / 2)
        .then(|| squares.select_nth_unstable_by(count / 2, f64::total_cmp))?;
    let eighth = *nearer.select_nth_unstable_by(count / 8, f64::total_cmp).1;
    Some((half / eighth).ln() / 4.0)
}

/// The dimension in which `steps` would have this median. A median ignores the jumps between
/// clusters.
fn dim_from(steps: &mut [f64]) -> f64 {
    steps.sort_unstable_by(f64::total_cmp);
    let median = steps.get(steps.len() / 2);
    median.map_or(0.0, |median| std::f64::consts::LN_2 / median)
}
