//! Principal components, by subspace iteration on a sample of the rows.
//!
//! No covariance matrix is formed, so finding the axes costs about the same at any size. Only the
//! last pass, which projects every row, grows with the data.

use nalgebra::{DMatrix, DVector};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::data::{Cancelled, Float, Matrix, Progress, Rows, parallel};
use crate::with_rows;

/// The sample holds about this many values, in a number of rows between the two limits.
const SAMPLED_VALUES: usize = 1 << 21;
const FEWEST_ROWS: usize = 1024;
const MOST_ROWS: usize = 32_768;
/// Spare directions make the leading three converge quickly even where their variances are close.
const DIRECTIONS: usize = 10;
const ITERATIONS: usize = 12;

/// Each row's coordinates along the `dim` directions of greatest variance, in the data's own units.
/// Directions that the data lacks get 0.
///
/// # Panics
/// If `dim` is neither 2 nor 3.
pub fn pca(
    features: &Matrix,
    dim: usize,
    seed: u64,
    progress: &Progress,
) -> Result<Matrix, Cancelled> {
    assert!(
        matches!(dim, 2 | 3),
        "a projection has 2 or 3 dimensions, not {dim}"
    );
    progress.begin("Projecting", features.len() as u64);
    with_rows!(features, rows => project(rows, dim, &mut SmallRng::seed_from_u64(seed), progress))
}

fn project<T: Float>(
    rows: &Rows<T>,
    dim: usize,
    rng: &mut SmallRng,
    progress: &Progress,
) -> Result<Matrix, Cancelled> {
    let is_finite = parallel::collect(rows.len(), |row| {
        rows.row(row).iter().all(|value| value.is_finite())
    });
    let finite: Vec<_> = (0..rows.len() as u32)
        .filter(|&row| is_finite[row as usize])
        .collect();
    let mut positions = vec![f64::NAN; 3 * rows.len()];
    if finite.is_empty() {
        return Ok(Matrix::new(positions, 3));
    }
    let size = (SAMPLED_VALUES / rows.dim())
        .clamp(FEWEST_ROWS, MOST_ROWS)
        .min(finite.len());
    let values = finite
        .choose_multiple(rng, size)
        .flat_map(|&row| rows.row(row as usize))
        .map(|&value| value.into());
    let mut sample = DMatrix::<f64>::from_iterator(rows.dim(), size, values);
    let mean = sample.column_mean();
    sample
        .column_iter_mut()
        .for_each(|mut point| point -= &mean);
    let axes = leading_axes(sample, dim, rng);

    let block = parallel::BLOCK.div_ceil(rows.dim());
    parallel::try_for_each(
        positions
            .chunks_mut(3 * block)
            .zip(parallel::blocks(rows.len(), block)),
        |(out, block)| {
            let count = block.len() as u64;
            for (position, row) in out
                .chunks_mut(3)
                .zip(block)
                .filter(|&(_, row)| is_finite[row])
            {
                position.fill(0.0);
                for (coordinate, axis) in position.iter_mut().zip(&axes) {
                    let terms = rows
                        .row(row)
                        .iter()
                        .zip(mean.as_slice())
                        .zip(axis.as_slice());
                    *coordinate = terms
                        .map(|((&value, mean), weight)| (value.into() - mean) * weight)
                        .sum();
                }
            }
            progress.advance(count)
        },
    )?;
    Ok(Matrix::new(positions, 3))
}

/// Up to `count` unit vectors, by falling variance. Each column of `sample` is a centred point.
fn leading_axes(mut sample: DMatrix<f64>, count: usize, rng: &mut SmallRng) -> Vec<DVector<f64>> {
    let largest = sample.amax();
    if !largest.is_normal() || sample.iter().any(|value| value.is_nan()) {
        return Vec::new();
    }
    // Squares of very large or very small values would leave the range of a float.
    sample /= largest;
    let dim = sample.nrows();
    let transposed = sample.transpose();
    let mut basis = DMatrix::from_fn(dim, DIRECTIONS.min(dim), |_, _| rng.random_range(-1.0..1.0));
    for _ in 0..ITERATIONS {
        basis = (&sample * (&transposed * basis)).qr().q();
    }
    let scores = transposed * &basis;
    let eigen = (scores.transpose() * scores).symmetric_eigen();
    let mut order: Vec<_> = (0..basis.ncols()).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    let axis = |&place: &usize| {
        let axis = &basis * eigen.eigenvectors.column(place);
        // An axis has no sign of its own. This one keeps the picture from flipping with the seed.
        &axis * axis[axis.iamax()].signum()
    };
    order.iter().take(count).map(axis).collect()
}
