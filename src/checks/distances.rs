//! Row distances by their formulas in 64 bits, and results held against them.

use super::verify::{Verdict, spread};
use crate::compute::distance::{Distances, Op};
use crate::data::Matrix;

/// One pair's value, and its gradient for `a`. Every operator is symmetric, so swapping gives the
/// one for `b`.
pub fn formula(op: Op, a: &[f64], b: &[f64]) -> (f64, Vec<f64>) {
    let each =
        |term: &dyn Fn(f64, f64) -> f64| Vec::from_iter(a.iter().zip(b).map(|(&a, &b)| term(a, b)));
    let sum = |term: &dyn Fn(f64, f64) -> f64| each(term).iter().sum::<f64>();
    match op {
        Op::HalfSquaredL2 => (sum(&|a, b| (a - b).powi(2)) / 2.0, each(&|a, b| a - b)),
        Op::L1 => (
            sum(&|a, b| (a - b).abs()),
            each(&|a, b| if a == b { 0.0 } else { (a - b).signum() }),
        ),
        Op::Dot => (sum(&|a, b| a * b), b.to_vec()),
        Op::CosineSimilarity => {
            let norm_a = sum(&|a, _| a * a).sqrt();
            let norm_b = sum(&|_, b| b * b).sqrt();
            if norm_a == 0.0 || norm_b == 0.0 {
                return (0.0, vec![0.0; a.len()]);
            }
            let cosine = sum(&|a, b| a * b) / norm_a / norm_b;
            (
                cosine,
                each(&|a, b| (b / norm_b - cosine * a / norm_a) / norm_a),
            )
        }
    }
}

/// Checks `sample` rows of a result, for inputs whose values are of the order of 1.
pub fn check(
    [a, b]: [&Matrix; 2],
    op: Op,
    upstream: Option<&Matrix>,
    found: &Distances,
    sample: usize,
) -> Verdict {
    let precision = if matches!(found.values, Matrix::F32(_)) {
        1e-5
    } else {
        1e-13
    };
    let tolerance = precision * (a.dim() as f64).sqrt();
    let row_of =
        |matrix: &Matrix, row| Vec::from_iter((0..matrix.dim()).map(|axis| matrix.get(row, axis)));
    let compare = |what: &str, row: usize, found: f64, expected: f64| {
        let agrees = (found - expected).abs() <= tolerance * expected.abs().max(1.0);
        if agrees {
            Ok(())
        } else {
            Err(format!(
                "row {row}: {what} is {found}, but should be {expected}"
            ))
        }
    };
    if found.values.len() != a.len() || found.gradients.is_some() != upstream.is_some() {
        return Err("the result has the wrong shape".into());
    }
    for row in spread(a.len(), sample) {
        let a = row_of(a, row);
        let b = row_of(b, row.min(b.len() - 1));
        let (value, for_a) = formula(op, &a, &b);
        let (_, for_b) = formula(op, &b, &a);
        compare("the value", row, found.values.get(row, 0), value)?;
        let Some((upstream, gradients)) = upstream.zip(found.gradients.as_ref()) else {
            continue;
        };
        for (gradient, slopes) in gradients.iter().zip([for_a, for_b]) {
            for (axis, slope) in slopes.into_iter().enumerate() {
                compare(
                    "a gradient",
                    row,
                    gradient.get(row, axis),
                    slope * upstream.get(row, 0),
                )?;
            }
        }
    }
    Ok(())
}
