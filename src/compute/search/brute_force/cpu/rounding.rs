//! Rounds a row to 16-bit integers, and measures what that costs. `docs/exactness.md` derives the
//! margins.

use crate::compute::search::FilterKind;
use crate::compute::search::brute_force::{LARGEST_L1_VALUE, Scaling, Side};
use crate::compute::sums::sum_over;
use crate::data::Float;

/// A row's part of every distance in the filter, and of every error.
#[derive(Clone, Copy, Default)]
pub struct Terms {
    pub half_square: f64,
    pub margin: f64,
}

/// A row on its way to whole numbers.
pub struct Values<'a, T> {
    pub row: &'a [T],
    pub centre: &'a [T],
    pub scale: f64,
    pub wholes: &'a mut [i16],
}

impl<T: Float> Values<'_, T> {
    /// Centres, scales, clamps to `largest` and rounds each value, and adds up what
    /// `terms(scaled, clamped, rounded)` gives.
    #[inline(always)]
    fn round<const N: usize>(
        self,
        largest: f64,
        terms: impl Fn(f64, f64, f64) -> [f64; N],
    ) -> [f64; N] {
        // Adding this leaves the nearest whole number in the low bits, and unlike a cast it
        // vectorises.
        const SHIFT: f64 = (3u64 << 51) as f64;
        // Each value of a block has sums of its own, so that no addition waits for another.
        const BLOCK: usize = 32;
        let mut sums = [[0.0; BLOCK]; N];
        let blocks = self.row.chunks(BLOCK).zip(self.centre.chunks(BLOCK));
        for ((row, centre), wholes) in blocks.zip(self.wholes.chunks_mut(BLOCK)) {
            let mut shifted = [0.0; BLOCK];
            for (lane, (&value, &centre)) in (0..BLOCK).zip(row.iter().zip(centre)) {
                let scaled = (value - centre).into() * self.scale;
                let clamped = if scaled < largest { scaled } else { largest };
                let clamped = if clamped > -largest {
                    clamped
                } else {
                    -largest
                };
                shifted[lane] = clamped + SHIFT;
                let terms = terms(scaled, clamped, shifted[lane] - SHIFT);
                for sum in 0..N {
                    sums[sum][lane] += terms[sum];
                }
            }
            // The padding of an odd row gets the bits of 0.
            for (whole, shifted) in wholes.iter_mut().zip(shifted) {
                *whole = shifted.to_bits() as i16;
            }
        }
        let mut totals = [0.0; N];
        for (total, lanes) in totals.iter_mut().zip(&sums) {
            *total = sum_over(lanes, lanes, |sum, lane, _| sum + lane);
        }
        totals
    }
}

/// Rounds for a product. `None` if that might overflow.
#[inline(always)]
pub fn for_products<T: Float>(values: Values<T>, scaling: Scaling, side: Side) -> Option<Terms> {
    let [square, residual_square] = values.round(i16::MAX.into(), |scaled, _, rounded| {
        [scaled * scaled, (scaled - rounded).powi(2)]
    });
    let residual = f64::sqrt(residual_square) + square.sqrt() * 2f64.powi(-22);
    let norm = square.sqrt() + residual;
    let longest = match side {
        Side::Points => f64::from(i32::MAX) / scaling.longest,
        Side::Queries => scaling.longest,
    };
    let is_centred = matches!(scaling.kind, FilterKind::Euclidean);
    (norm <= longest).then(|| Terms {
        half_square: if is_centred { square / 2.0 } else { 0.0 },
        margin: scaling.residual_weight * residual.powi(2)
            + scaling.norm_weight * norm.powi(2)
            + scaling.floor,
    })
}

/// Clamps and rounds scaled values for a sum of maxima. What is clamped off a point adds to all of
/// its distances, but what is clamped off a query may add to them or take from them.
#[inline(always)]
pub fn for_maxima<T: Float>(values: Values<T>, scaling: Scaling, side: Side) -> Option<Terms> {
    let [sum, residual, excess, norm] =
        values.round(LARGEST_L1_VALUE, |scaled, clamped, rounded| {
            [
                rounded,
                (clamped - rounded).abs(),
                (scaled - clamped).abs(),
                scaled.abs(),
            ]
        });
    let (added, uncertain) = match side {
        Side::Points => (excess, 0.0),
        Side::Queries => (0.0, excess),
    };
    (norm <= scaling.longest).then_some(Terms {
        half_square: added - sum,
        margin: uncertain
            + scaling.residual_weight * residual
            + scaling.norm_weight * norm
            + scaling.floor,
    })
}
