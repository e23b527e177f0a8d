//! Compares 32 lanes into a bit mask, which compilers vectorise badly. It has an AVX2 form and a
//! plain one.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::{__m256i, _CMP_LE_OQ};

#[cfg(target_arch = "x86_64")]
use pulp::{cast, x86::V3};

use super::rank::Rank;
use super::tree::LEAF;
use crate::data::Float;

/// Whether the processor has AVX2.
#[derive(Clone, Copy)]
pub struct Simd(#[cfg(target_arch = "x86_64")] pub Option<V3>);

impl Simd {
    pub const PLAIN: Self = Self(
        #[cfg(target_arch = "x86_64")]
        None,
    );

    #[inline(always)]
    pub fn detect() -> Self {
        Self(
            #[cfg(target_arch = "x86_64")]
            V3::try_new(),
        )
    }

    /// Calls `work`, which must be inlined, with the answer as a constant.
    #[inline(always)]
    pub fn dispatch<R>(work: impl FnOnce(Self) -> R) -> R {
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = V3::try_new() {
            return simd.vectorize(
                #[inline(always)]
                || work(Self(Some(simd))),
            );
        }
        work(Self::PLAIN)
    }
}

/// A precision that the tree searches in.
pub trait Ranked: Float {
    type Rank: Rank<Self>;
    /// The quickest rank, for lists whose rows are not wanted.
    type Nameless: Rank<Self>;

    /// A bit for each lane in which `a` is at most `b`.
    fn at_most(simd: Simd, a: &[Self; LEAF], b: &[Self; LEAF]) -> u32;
}

#[inline(always)]
fn at_most_plainly<T: Float>(a: &[T; LEAF], b: &[T; LEAF]) -> u32 {
    (0..LEAF).fold(0, |mask, lane| mask | u32::from(a[lane] <= b[lane]) << lane)
}

/// Narrows four registers of masks to one, in which each half comes from their like halves.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn narrowed(V3 { avx2, .. }: V3, [a, b, c, d]: [__m256i; 4]) -> __m256i {
    avx2._mm256_packs_epi16(avx2._mm256_packs_epi32(a, b), avx2._mm256_packs_epi32(c, d))
}

impl Ranked for f32 {
    type Rank = f64;
    type Nameless = f64;

    #[inline(always)]
    fn at_most(_simd: Simd, a: &[Self; LEAF], b: &[Self; LEAF]) -> u32 {
        #[cfg(target_arch = "x86_64")]
        if let Some(simd @ V3 { avx, avx2, .. }) = _simd.0 {
            let [a, b]: [[_; 4]; 2] = [cast(*a), cast(*b)];
            let mut flags = [avx._mm256_setzero_si256(); 4];
            for part in 0..4 {
                flags[part] = cast(avx._mm256_cmp_ps::<_CMP_LE_OQ>(a[part], b[part]));
            }
            let order = cast([0, 4, 1, 5, 2, 6, 3, 7]);
            let bytes = avx2._mm256_permutevar8x32_epi32(narrowed(simd, flags), order);
            return avx2._mm256_movemask_epi8(bytes) as u32;
        }
        at_most_plainly(a, b)
    }
}

impl Ranked for f64 {
    type Rank = u128;
    type Nameless = f64;

    #[inline(always)]
    fn at_most(_simd: Simd, a: &[Self; LEAF], b: &[Self; LEAF]) -> u32 {
        #[cfg(target_arch = "x86_64")]
        if let Some(simd @ V3 { avx, avx2, .. }) = _simd.0 {
            let [a, b]: [[_; 8]; 2] = [cast(*a), cast(*b)];
            let mut flags = [avx._mm256_setzero_si256(); 8];
            for part in 0..8 {
                flags[part] = cast(avx._mm256_cmp_pd::<_CMP_LE_OQ>(a[part], b[part]));
            }
            let [first, second] = cast(flags);
            let bytes = avx2._mm256_packs_epi16(narrowed(simd, first), narrowed(simd, second));
            // Each half has two lanes of every register.
            let halves = avx2._mm256_permute4x64_epi64::<0b11_01_10_00>(bytes);
            let order = cast([[0_u8, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15]; 2]);
            return avx2._mm256_movemask_epi8(avx2._mm256_shuffle_epi8(halves, order)) as u32;
        }
        at_most_plainly(a, b)
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::SmallRng;
    use rand::{Rng, SeedableRng};

    use super::*;

    fn assert_forms_agree<T: Ranked>() {
        let mut random = SmallRng::seed_from_u64(1);
        for _ in 0..50 {
            let mut value = |_| T::from_f64(random.random_range(0..4).into());
            let [a, b] = [(); 2].map(|()| std::array::from_fn(&mut value));
            assert_eq!(T::at_most(Simd::detect(), &a, &b), at_most_plainly(&a, &b));
        }
    }

    #[test]
    fn both_forms_give_each_lane_its_own_bit() {
        assert_forms_agree::<f32>();
        assert_forms_agree::<f64>();
    }
}
