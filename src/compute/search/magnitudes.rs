//! How large and how small a matrix's values are, and whether the small ones decide any distance.

use std::hash::{BuildHasher, Hasher};

use foldhash::HashMap;
use foldhash::quality::FixedState;

use crate::compute::host::with_simd;
use crate::data::parallel::{self, BLOCK, blocks};
use crate::data::{Float, Matrix};
use crate::with_rows;

/// Values in one task, and those that it takes side by side.
const TASK_VALUES: usize = 1 << 16;
const LANES: usize = 32;

/// The range of the absolute values that are finite and not zero.
#[derive(Clone, Copy)]
pub struct Magnitudes {
    pub smallest: f64,
    pub largest: f64,
}

impl Magnitudes {
    pub const NONE: Self = Self {
        smallest: f64::INFINITY,
        largest: 0.0,
    };

    pub fn of(matrix: &Matrix) -> Self {
        let parts = with_rows!(matrix, rows => parallel::map(rows.values().chunks(TASK_VALUES), Self::of_values));
        parts.into_iter().fold(Self::NONE, Self::union)
    }

    fn of_values<T: Float>(values: &[T]) -> Self {
        let mut smallest = [T::INFINITY; LANES];
        let mut largest = [T::ZERO; LANES];
        let (whole, rest) = values.as_chunks::<LANES>();
        let mut padded = [T::ZERO; LANES];
        padded[..rest.len()].copy_from_slice(rest);
        with_simd(
            #[inline(always)]
            || {
                for chunks in [whole, &[padded]] {
                    for chunk in chunks {
                        for lane in 0..LANES {
                            let size = chunk[lane].abs();
                            let nonzero = if size > T::ZERO { size } else { T::INFINITY };
                            let finite = if size < T::INFINITY { size } else { T::ZERO };
                            smallest[lane] = if nonzero < smallest[lane] {
                                nonzero
                            } else {
                                smallest[lane]
                            };
                            largest[lane] = if finite > largest[lane] {
                                finite
                            } else {
                                largest[lane]
                            };
                        }
                    }
                }
            },
        );
        let of_lane = |lane: usize| Self {
            smallest: smallest[lane].into(),
            largest: largest[lane].into(),
        };
        (0..LANES).map(of_lane).fold(Self::NONE, Self::union)
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            smallest: self.smallest.min(other.smallest),
            largest: self.largest.max(other.largest),
        }
    }

    /// The exponents of two at or below both ends, if there are any values.
    pub fn exponents(self) -> Option<(i32, i32)> {
        let exponent = |value: f64| match value.to_bits() >> 52 {
            0 => value.to_bits().ilog2() as i32 - 1074,
            biased => biased as i32 - 1023,
        };
        (self.largest > 0.0).then(|| (exponent(self.smallest), exponent(self.largest)))
    }
}

fn values(matrix: &Matrix, row: usize) -> impl Iterator<Item = f64> + Clone {
    (0..matrix.dim()).map(move |axis| matrix.get(row, axis))
}

/// Whether a row that is not zero has only values below `tiny`.
pub fn has_vanishing_row(rows: &Matrix, tiny: f64) -> bool {
    let vanishes =
        |row| values(rows, row).all(|x| x.abs() < tiny) && values(rows, row).any(|x| x != 0.0);
    parallel::position(rows.len(), vanishes).is_some()
}

/// Whether a query and another row differ, but only in values below `tiny`. Without `queries`, the
/// points ask.
pub fn has_near_copies(points: &Matrix, queries: Option<&Matrix>, tiny: f64) -> bool {
    let asking = queries.unwrap_or(points);
    // Of two such points, one has a tiny value that is not zero, and that one is enough to keep.
    let is_kept =
        |row| values(asking, row).any(|x| x.abs() < tiny && (x != 0.0 || queries.is_some()));
    let keyed = parallel::map(blocks(asking.len(), BLOCK), |rows| {
        let kept = rows.filter(|&row| is_kept(row));
        Vec::from_iter(kept.filter_map(|row| Some((key_without_tiny(asking, row, tiny)?, row))))
    });
    let by_key = HashMap::from_iter(keyed.into_iter().flatten());
    let has_near_copy = |rows: &Matrix, row| {
        let twin = key_without_tiny(rows, row, tiny).and_then(|key| by_key.get(&key));
        twin.is_some_and(|&twin| values(rows, row).ne(values(asking, twin)))
    };
    let mut sides = queries.into_iter().chain([points]);
    !by_key.is_empty()
        && sides
            .any(|rows| parallel::position(rows.len(), |row| has_near_copy(rows, row)).is_some())
}

/// A hash of a finite row with its values below `tiny` set to zero, if it has such values.
fn key_without_tiny(rows: &Matrix, row: usize, tiny: f64) -> Option<u64> {
    if !values(rows, row).any(|x| x.abs() < tiny) || !values(rows, row).all(f64::is_finite) {
        return None;
    }
    let mut hasher = FixedState::default().build_hasher();
    for value in values(rows, row) {
        hasher.write_u64(if value.abs() < tiny {
            0
        } else {
            value.to_bits()
        });
    }
    Some(hasher.finish())
}
