//! Sorting networks that work on several queries' candidates at once, one query in each SIMD lane.
//!
//! A network has no branch to mispredict, and no step of it waits for a store.

use super::lanes::Simd;
use super::rank::Key;

/// Candidates that are sorted together, and the entries in a block of a list.
pub const BATCH: usize = 8;

pub type Block<K> = [<K as Key>::Packet; BATCH];

/// Merges a batch of candidates into a sorted list, and drops as many from its end.
#[inline(always)]
pub fn merge<K: Key>(simd: Simd, list: &mut [Block<K>], mut batch: Block<K>) {
    macro_rules! exchange {
        ($keys:ident: $($low:literal $high:literal),+) => {
            $(($keys[$low], $keys[$high]) = K::ordered(simd, $keys[$low], $keys[$high]);)+
        };
    }
    let Some((last, earlier)) = list.split_last_mut() else {
        return;
    };
    // Batcher's odd-even merge sort, and then his merge with each block.
    exchange!(batch: 0 1, 2 3, 4 5, 6 7, 0 2, 1 3, 4 6, 5 7, 1 2, 5 6);
    exchange!(batch: 0 4, 1 5, 2 6, 3 7, 2 4, 3 5, 1 2, 3 4, 5 6);
    for block in earlier {
        let mut both = [batch[0]; 2 * BATCH];
        both[..BATCH].copy_from_slice(block);
        both[BATCH..].copy_from_slice(&batch);
        exchange!(both: 0 8, 4 12, 4 8, 2 10, 6 14, 6 10, 2 4, 6 8, 10 12);
        exchange!(both: 1 9, 5 13, 5 9, 3 11, 7 15, 7 11, 3 5, 7 9, 11 13);
        exchange!(both: 1 2, 3 4, 5 6, 7 8, 9 10, 11 12, 13 14);
        block.copy_from_slice(&both[..BATCH]);
        batch.copy_from_slice(&both[BATCH..]);
    }
    // The lower of each entry and its mirror image rise and then fall, which fewer steps sort.
    let mut lower = *last;
    for slot in 0..BATCH {
        lower[slot] = K::ordered(simd, last[slot], batch[BATCH - 1 - slot]).0;
    }
    exchange!(lower: 0 4, 1 5, 2 6, 3 7, 0 2, 1 3, 4 6, 5 7, 0 1, 2 3, 4 5, 6 7);
    *last = lower;
}

#[cfg(test)]
mod tests {
    use rand::rngs::SmallRng;
    use rand::{Rng, SeedableRng};

    use super::super::rank::{Rank, WIDTH};
    use super::*;
    use crate::data::Float;

    fn assert_keeps_the_lowest<T: Float, R: Rank<T>>(simd: Simd) {
        let mut random = SmallRng::seed_from_u64(1);
        for blocks in (1..4).cycle().take(60) {
            let none = R::new(T::INFINITY, u32::MAX);
            let mut list = vec![[R::pack([none; WIDTH]); BATCH]; blocks];
            let mut offered: [Vec<R>; WIDTH] = Default::default();
            for _ in 0..6 {
                let mut packet = |_| {
                    R::pack(std::array::from_fn(|lane| {
                        let distance = T::from_f64(random.random_range(0..9).into());
                        offered[lane].push(R::new(distance, random.random()));
                        offered[lane][offered[lane].len() - 1]
                    }))
                };
                merge::<R>(simd, &mut list, std::array::from_fn(&mut packet));
            }
            for (lane, offered) in offered.iter_mut().enumerate() {
                offered.sort_by(R::order);
                let kept = list.as_flattened().iter().map(|it| R::unpack(it, lane));
                assert!(kept.eq(offered[..blocks * BATCH].iter().copied()));
            }
        }
    }

    #[test]
    fn both_forms_keep_the_lowest_and_break_ties_by_row() {
        for simd in [Simd::detect(), Simd::PLAIN] {
            assert_keeps_the_lowest::<f32, f64>(simd);
            assert_keeps_the_lowest::<f64, u128>(simd);
            assert_keeps_the_lowest::<f64, f64>(simd);
        }
    }
}
