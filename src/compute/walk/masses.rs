//! The weight of a range of one node's arcs, and a choice among them, in logarithmic time.
//!
//! Sums come from a segment tree and are never subtracted, so light arcs keep their precision beside
//! heavy ones. Without weights an arc's mass is 1.

use std::ops::Range;

use super::tables::{Tables, Weighting};
use crate::data::parallel;

/// The fewest arcs whose sum is kept.
pub const LEAST_BLOCK: usize = 16;

/// The sum of each aligned block of shares whose length is a power of two, listed by its middle.
pub fn block_sums(shares: &[f64]) -> Vec<f64> {
    let halves = shares.len() / (LEAST_BLOCK / 2);
    let mut sums = parallel::collect(halves, |middle| {
        let block = shares.get(middle / 2 * LEAST_BLOCK..(middle / 2 + 1) * LEAST_BLOCK);
        block
            .filter(|_| middle % 2 == 1)
            .map_or(0.0, |block| block.iter().sum())
    });
    let mut half = 2;
    while 2 * half <= halves {
        for middle in (half..=halves - half).step_by(2 * half) {
            sums[middle] = sums[middle - half / 2] + sums[middle + half / 2];
        }
        half *= 2;
    }
    sums
}

impl Weighting {
    /// Covers `arcs` with the longest blocks of up to `most` arcs, and gives the mass of each.
    fn blocks(
        &self,
        mut arcs: Range<usize>,
        most: usize,
    ) -> impl Iterator<Item = (Range<usize>, f64)> {
        std::iter::from_fn(move || {
            let first = arcs.start;
            let fitting = 1 << arcs.len().min(most).checked_ilog2()?;
            let size = 1 << (first | fitting).trailing_zeros();
            let (size, mass) = if size < LEAST_BLOCK {
                (1, self.shares[first])
            } else {
                (size, self.sums[(first + size / 2) / (LEAST_BLOCK / 2)])
            };
            arcs.start += size;
            Some((first..arcs.start, mass))
        })
    }
}

impl Tables {
    #[inline]
    pub fn mass(&self, arcs: Range<usize>) -> f64 {
        match &self.weighting {
            Some(weighting) if arcs.len() == 1 => weighting.shares[arcs.start],
            Some(weighting) => weighting
                .blocks(arcs, usize::MAX)
                .fold(0.0, |sum, (_, mass)| sum + mass),
            None => arcs.len() as f64,
        }
    }

    /// The arc that lies `left` along `arcs`, whose mass must be above 0. Whatever the rounding, so
    /// is that arc's.
    #[inline]
    pub fn pick(&self, mut arcs: Range<usize>, mut left: f64) -> u32 {
        let Some(weighting) = &self.weighting else {
            return (arcs.start + (left as usize).min(arcs.len() - 1)) as u32;
        };
        while arcs.len() > 1 {
            let blocks = weighting.blocks(arcs.clone(), arcs.len() - 1);
            for (block, mass) in blocks.filter(|&(_, mass)| mass > 0.0) {
                arcs = block;
                if left < mass {
                    break;
                }
                left -= mass;
            }
        }
        arcs.start as u32
    }
}
