//! The two steps that compilers vectorise badly, for each precision: comparing into a bit mask, and
//! inserting into a sorted list. Each has an AVX2 form and a plain one.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::__m256i;
use std::cmp::Ordering;

#[cfg(target_arch = "x86_64")]
use pulp::x86::V3;

use super::tree::LEAF;
use crate::data::Float;

/// Ranks in a SIMD register.
pub const WIDTH: usize = 4;

/// A float that joins a row in one number, which orders by distance and then by row.
pub trait Ranked: Float {
    type Rank: Copy + Default + PartialOrd + Send;
    /// Up to this length a list stays sorted; past it, an insertion costs more than selecting now
    /// and then.
    const SORTED_LIMIT: usize;

    /// `self` must not be negative. The default rank is below all of these.
    fn rank(self, row: u32) -> Self::Rank;
    fn unrank(rank: Self::Rank) -> (Self, u32);
    fn order(a: &Self::Rank, b: &Self::Rank) -> Ordering;

    /// A bit for each lane in which `a` is at most `b`.
    fn at_most(a: &[Self; LEAF], b: &[Self; LEAF]) -> u32;

    /// Puts a rank in its place and drops the highest, without a branch to mispredict. The list
    /// runs down the columns, so that moving it up by one is a move between registers, and only the
    /// first needs a shuffle.
    fn insert(registers: &mut [[Self::Rank; WIDTH]], rank: Self::Rank);
}

#[inline(always)]
fn at_most_plainly<T: Float>(a: &[T; LEAF], b: &[T; LEAF]) -> u32 {
    (0..LEAF).fold(0, |mask, lane| mask | u32::from(a[lane] <= b[lane]) << lane)
}

#[inline(always)]
fn insert_plainly<R: Copy + Default + PartialOrd>(registers: &mut [[R; WIDTH]], rank: R) {
    let [a, b, c, _] = registers[registers.len() - 1];
    let mut below = [R::default(), a, b, c];
    for register in registers {
        let old = *register;
        for column in 0..WIDTH {
            let lower = if old[column] < rank {
                old[column]
            } else {
                rank
            };
            register[column] = if lower > below[column] {
                lower
            } else {
                below[column]
            };
        }
        below = old;
    }
}

/// Compares `$width` lanes at a time, with the given intrinsics where the processor has them.
macro_rules! at_most {
    ($a:ident, $b:ident, $width:literal, $compare:ident, $mask:ident) => {{
        #[cfg(target_arch = "x86_64")]
        if let Some(V3 { avx, .. }) = V3::try_new() {
            let a = $a.as_chunks::<$width>().0;
            let b = $b.as_chunks::<$width>().0;
            let mut mask = 0;
            for part in 0..LEAF / $width {
                let flags = avx.$compare::<{ std::arch::x86_64::_CMP_LE_OQ }>(
                    pulp::cast(a[part]),
                    pulp::cast(b[part]),
                );
                mask |= (avx.$mask(flags) as u32) << (part * $width);
            }
            return mask;
        }
        at_most_plainly($a, $b)
    }};
}

/// Keeps ranks from being subnormal, which a host program may have told the processor to treat as
/// zero.
const NORMAL: u64 = f64::MIN_POSITIVE.to_bits();

/// A rank is the bits of a double, since AVX2 has a minimum of those and none of 64-bit integers.
impl Ranked for f32 {
    type Rank = f64;
    const SORTED_LIMIT: usize = 128;

    #[inline(always)]
    fn rank(self, row: u32) -> f64 {
        f64::from_bits((u64::from(self.to_bits()) << 32 | u64::from(row)) + NORMAL)
    }

    #[inline(always)]
    fn unrank(rank: f64) -> (Self, u32) {
        (
            Self::from_bits(((rank.to_bits() - NORMAL) >> 32) as u32),
            rank.to_bits() as u32,
        )
    }

    #[inline(always)]
    fn order(a: &f64, b: &f64) -> Ordering {
        a.to_bits().cmp(&b.to_bits())
    }

    #[inline(always)]
    fn at_most(a: &[Self; LEAF], b: &[Self; LEAF]) -> u32 {
        at_most!(a, b, 8, _mm256_cmp_ps, _mm256_movemask_ps)
    }

    #[inline(always)]
    fn insert(registers: &mut [[f64; WIDTH]], rank: f64) {
        #[cfg(target_arch = "x86_64")]
        if let Some(V3 { avx, avx2, .. }) = V3::try_new() {
            let shifted = avx2
                ._mm256_permute4x64_pd::<0b10_01_00_00>(pulp::cast(registers[registers.len() - 1]));
            let mut below = avx._mm256_blend_pd::<1>(shifted, avx._mm256_setzero_pd());
            let rank = avx._mm256_set1_pd(rank);
            for register in registers {
                let old = pulp::cast(*register);
                *register = pulp::cast(avx._mm256_max_pd(avx._mm256_min_pd(old, rank), below));
                below = old;
            }
            return;
        }
        insert_plainly(registers, rank);
    }
}

impl Ranked for f64 {
    type Rank = u128;
    const SORTED_LIMIT: usize = 48;

    #[inline(always)]
    fn rank(self, row: u32) -> u128 {
        u128::from(self.to_bits()) << 64 | u128::from(row)
    }

    #[inline(always)]
    fn unrank(rank: u128) -> (Self, u32) {
        (Self::from_bits((rank >> 64) as u64), rank as u32)
    }

    #[inline(always)]
    fn order(a: &u128, b: &u128) -> Ordering {
        a.cmp(b)
    }

    #[inline(always)]
    fn at_most(a: &[Self; LEAF], b: &[Self; LEAF]) -> u32 {
        at_most!(a, b, 4, _mm256_cmp_pd, _mm256_movemask_pd)
    }

    #[inline(always)]
    fn insert(registers: &mut [[u128; WIDTH]], rank: u128) {
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = V3::try_new() {
            let rank = Halves::load(simd, [rank; WIDTH]);
            let mut carried = Halves::load(simd, registers[registers.len() - 1]).shifted();
            carried = carried.select(carried.below(rank), rank);
            for register in registers {
                let old = Halves::load(simd, *register);
                let stays = old.below(rank);
                *register = carried.select(stays, old).ranks();
                carried = old.select(stays, rank);
            }
            return;
        }
        insert_plainly(registers, rank);
    }
}

/// Four 128-bit ranks as a register of each half. Unpacking leaves them in the order 0, 2, 1, 3.
#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy)]
struct Halves {
    simd: V3,
    rows: __m256i,
    distances: __m256i,
}

#[cfg(target_arch = "x86_64")]
impl Halves {
    #[inline(always)]
    fn load(simd: V3, ranks: [u128; WIDTH]) -> Self {
        let [a, b]: [__m256i; 2] = pulp::cast(ranks);
        Self {
            simd,
            rows: simd.avx2._mm256_unpacklo_epi64(a, b),
            distances: simd.avx2._mm256_unpackhi_epi64(a, b),
        }
    }

    #[inline(always)]
    fn ranks(self) -> [u128; WIDTH] {
        let avx2 = self.simd.avx2;
        pulp::cast([
            avx2._mm256_unpacklo_epi64(self.rows, self.distances),
            avx2._mm256_unpackhi_epi64(self.rows, self.distances),
        ])
    }

    /// Each moves up a column, and the first becomes the default rank.
    #[inline(always)]
    fn shifted(self) -> Self {
        const FROM: i32 = 0b01_00_10_00;
        let V3 { avx, avx2, .. } = self.simd;
        let zero = avx._mm256_setzero_si256();
        let rows = avx2._mm256_permute4x64_epi64::<FROM>(self.rows);
        let distances = avx2._mm256_permute4x64_epi64::<FROM>(self.distances);
        Self {
            rows: avx2._mm256_blend_epi32::<0b11>(rows, zero),
            distances: avx2._mm256_blend_epi32::<0b11>(distances, zero),
            ..self
        }
    }

    /// A mask of those that rank before `other`. A lower row's mask is −1, which wins it a tie.
    #[inline(always)]
    fn below(self, other: Self) -> __m256i {
        let avx2 = self.simd.avx2;
        let has_lower_row = avx2._mm256_cmpgt_epi64(other.rows, self.rows);
        let distances = avx2._mm256_add_epi64(self.distances, has_lower_row);
        avx2._mm256_cmpgt_epi64(other.distances, distances)
    }

    /// `other` where the mask is set.
    #[inline(always)]
    fn select(self, mask: __m256i, other: Self) -> Self {
        let avx2 = self.simd.avx2;
        Self {
            rows: avx2._mm256_blendv_epi8(self.rows, other.rows, mask),
            distances: avx2._mm256_blendv_epi8(self.distances, other.distances, mask),
            ..self
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::SmallRng;
    use rand::{Rng, SeedableRng};

    use super::*;

    fn assert_forms_agree<T: Ranked>() {
        let mut random = SmallRng::seed_from_u64(1);
        for registers in 1..6 {
            let mut list = vec![[T::INFINITY.rank(u32::MAX); WIDTH]; registers];
            let mut plain = list.clone();
            for _ in 0..200 {
                let rank = T::from_f64(random.random_range(0..9).into()).rank(random.random());
                T::insert(&mut list, rank);
                insert_plainly(&mut plain, rank);
                assert!(list == plain);
            }
        }
    }

    #[test]
    fn both_forms_of_insertion_break_ties_alike() {
        assert_forms_agree::<f32>();
        assert_forms_agree::<f64>();
    }
}
