//! Finds the row distances that overflowed or vanished.

use super::Op;
use crate::data::{Float, Matrix, Rows, parallel};

/// Whether a pair of finite rows has a value that `T` cannot hold.
pub fn is_out_of_range<T: Float>(values: &Rows<T>, a: &Matrix, b: &Matrix, op: Op) -> bool {
    let least_normal = if size_of::<T>() == 4 {
        f32::MIN_POSITIVE.into()
    } else {
        f64::MIN_POSITIVE
    };
    let is_lost = |row: usize| {
        let value: f64 = values.values()[row].into();
        if value.is_finite() && value.abs() >= least_normal {
            return false;
        }
        let pairs =
            || (0..a.dim()).map(|axis| (a.get(row, axis), b.get(row.min(b.len() - 1), axis)));
        match op {
            _ if !value.is_finite() => pairs().all(|(a, b)| a.is_finite() && b.is_finite()),
            Op::HalfSquaredL2 => pairs().any(|(a, b)| a != b),
            // Between longer rows, a product this small is within the rounding of zero.
            Op::Dot => {
                let (a, b) = pairs().fold((0f64, 0f64), |most, (a, b)| {
                    (most.0.max(a.abs()), most.1.max(b.abs()))
                });
                a * b < least_normal && pairs().any(|(a, b)| a != 0.0 && b != 0.0)
            }
            Op::L1 | Op::CosineSimilarity => false,
        }
    };
    parallel::position(values.len(), is_lost).is_some()
}
