//! A transform that the user gives, as text or as numbers.

use std::str::FromStr;

use nalgebra::Matrix3;

use super::RigidTransform;
use crate::tools::{Error, Result};

/// A rotation may be off by this much, as one that was written to four decimals is.
const ROUNDING: f64 = 1e-3;
const LAST_ROW: [f64; 4] = [0.0, 0.0, 0.0, 1.0];

impl RigidTransform {
    /// These rows as they are, unless they do more than turn and shift.
    pub fn checked(rows: [[f64; 4]; 4]) -> Result<Self> {
        let rotation = Self(rows).rotation();
        let cause = if !rows.as_flattened().iter().all(|value| value.is_finite()) {
            "its numbers must be finite"
        } else if rows[3] != LAST_ROW {
            "its last row must be 0 0 0 1. It may have been written by columns"
        } else if (rotation * rotation.transpose() - Matrix3::identity()).amax() > ROUNDING {
            "it scales or shears"
        } else if rotation.determinant() < 0.0 {
            "it mirrors"
        } else {
            return Ok(Self(rows));
        };
        Err(Error::Matrix(cause.to_owned()))
    }
}

/// From 16 numbers by rows, or the first 12. Blanks, commas, semicolons and brackets may part them.
impl FromStr for RigidTransform {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let words =
            text.split(|letter: char| letter.is_whitespace() || ",;[]()\u{feff}".contains(letter));
        let number = |word: &str| {
            let start = || String::from_iter(word.chars().take(24));
            word.parse()
                .map_err(|_| Error::Matrix(format!("{:?} is not a number", start())))
        };
        let numbers: Vec<f64> = words
            .filter(|word| !word.is_empty())
            .map(number)
            .collect::<Result<_>>()?;
        match numbers.as_chunks() {
            (&[a, b, c], []) => Self::checked([a, b, c, LAST_ROW]),
            (&[a, b, c, d], []) => Self::checked([a, b, c, d]),
            _ => Err(Error::Matrix(format!(
                "it needs 16 numbers, and there are {}",
                numbers.len()
            ))),
        }
    }
}
