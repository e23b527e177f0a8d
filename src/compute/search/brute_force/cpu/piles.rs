//! Piles of equal rows, which need only one distance from a query.

use std::collections::HashMap;

use super::rows::{Kind, Rows};
use crate::data::{Float, parallel};

/// Each pile's rows, ascending, in the order of their first.
#[derive(Default)]
pub struct Piles(Vec<Vec<u32>>);

/// About `size` places below `count`, ascending, and out of step with any period in the data.
pub fn sample(count: usize, size: usize) -> impl Iterator<Item = usize> {
    parallel::blocks(count, count.div_ceil(size.max(1)).max(1))
        .map(|block| block.start + (scramble(block.start as u64) >> 32) as usize % block.len())
}

fn scramble(bits: u64) -> u64 {
    let bits = bits.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (bits ^ bits >> 32).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}

/// Adding zero gives both zeros one sign.
fn hash<T: Float>(row: &[T]) -> u64 {
    let term = |(&value, axis): (&T, u64)| {
        scramble((value.into() + 0.0).to_bits().rotate_left(32) ^ scramble(axis))
    };
    row.iter().zip(1..).map(term).fold(0, u64::wrapping_add)
}

impl Piles {
    /// The piles among `rows` that are large enough to show in a sample, and the rows less the
    /// later ones of each pile.
    pub fn find<T: Float>(points: Rows<T>, rows: &[u32]) -> (Self, Vec<u32>) {
        let hash_of = |row| (points.kind(row) != Kind::NotFinite).then(|| hash(points.row(row)));
        let size = (8 * rows.len().isqrt()).min(rows.len() / 16);
        let mut sampled =
            Vec::from_iter(sample(rows.len(), size).filter_map(|place| hash_of(rows[place])));
        sampled.sort_unstable();
        let repeated = sampled.chunk_by(|a, b| a == b).filter(|run| run.len() > 2);
        let mut piles: HashMap<_, Vec<u32>> = repeated.map(|run| (run[0], Vec::new())).collect();
        if piles.is_empty() {
            return (Self::default(), rows.to_vec());
        }

        let hashes = parallel::collect(rows.len(), |place| hash_of(rows[place]));
        let mut distinct = Vec::new();
        for (&row, hash) in rows.iter().zip(hashes) {
            match hash.and_then(|hash| piles.get_mut(&hash)) {
                Some(pile) if pile.is_empty() => {
                    pile.push(row);
                    distinct.push(row);
                }
                Some(pile) if points.row(pile[0]) == points.row(row) => pile.push(row),
                _ => distinct.push(row),
            }
        }
        let mut piles = Vec::from_iter(piles.into_values());
        piles.sort_unstable_by_key(|pile| pile[0]);
        (Self(piles), distinct)
    }

    /// The pile that starts with this row.
    #[inline(always)]
    pub fn of(&self, row: u32) -> Option<&[u32]> {
        let index = self.0.binary_search_by_key(&row, |pile| pile[0]).ok()?;
        Some(&self.0[index])
    }
}
