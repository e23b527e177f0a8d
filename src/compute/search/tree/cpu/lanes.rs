//! The two steps that compilers vectorise badly, for each precision: comparing into a bit mask, and
//! inserting into a sorted list. Each has an AVX2 form and a plain one.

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
    #[inline(always)]
    fn insert(registers: &mut [[Self::Rank; WIDTH]], rank: Self::Rank) {
        insert_plainly(registers, rank);
    }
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
    const SORTED_LIMIT: usize = 24;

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
}
