//! Eight floats at a time, with AVX2 or plainly, and memory that threads share without locks.

use std::array::from_fn;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

pub const LANES: usize = 8;
pub type Eight = [f32; LANES];

/// Floats that any thread may read or replace. Of two changes made at once, one may be lost, which
/// training bears.
#[repr(C, align(32))]
pub struct Shared([AtomicU32; LANES]);

// SAFETY: zero bits are a valid atomic integer.
unsafe impl bytemuck::Zeroable for Shared {}

pub trait Lanes: Copy {
    type Vector: bytemuck::Pod;

    fn load(self, from: &Shared) -> Self::Vector;
    fn store(self, to: &Shared, values: Self::Vector);
    fn mul_add(self, a: Self::Vector, b: Self::Vector, addend: Self::Vector) -> Self::Vector;
    /// The sum of each vector's lanes.
    fn sums(self, vectors: [Self::Vector; LANES]) -> Eight;

    #[inline(always)]
    fn splat(self, value: f32) -> Self::Vector {
        bytemuck::cast([value; LANES])
    }
}

#[derive(Clone, Copy)]
pub struct Plain;

impl Lanes for Plain {
    type Vector = Eight;

    #[inline(always)]
    fn load(self, from: &Shared) -> Eight {
        from_fn(|lane| f32::from_bits(from.0[lane].load(Relaxed)))
    }

    #[inline(always)]
    fn store(self, to: &Shared, values: Eight) {
        to.0.iter()
            .zip(values)
            .for_each(|(to, value)| to.store(value.to_bits(), Relaxed));
    }

    #[inline(always)]
    fn mul_add(self, a: Eight, b: Eight, addend: Eight) -> Eight {
        from_fn(|lane| a[lane] * b[lane] + addend[lane])
    }

    #[inline(always)]
    fn sums(self, vectors: [Eight; LANES]) -> Eight {
        vectors.map(|vector| vector.iter().sum())
    }
}

/// Rust has no atomic vectors, and a race on a plain one is undefined, so the two moves are written
/// in assembly.
#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::asm;
    use std::arch::x86_64::__m256;

    use super::{Eight, LANES, Lanes, Shared};

    #[inline]
    #[target_feature(enable = "avx")]
    fn load(from: &Shared) -> __m256 {
        let values;
        // SAFETY: `from` is 32 aligned bytes. The move tears no float, so it acts as eight relaxed
        // atomic loads.
        unsafe {
            asm!("vmovaps {}, [{}]", out(ymm_reg) values, in(reg) from, options(nostack, preserves_flags, readonly))
        };
        values
    }

    #[inline]
    #[target_feature(enable = "avx")]
    fn store(to: &Shared, values: __m256) {
        // SAFETY: as in `load`, this acts as eight relaxed atomic stores, which a shared reference
        // allows.
        unsafe {
            asm!("vmovaps [{}], {}", in(reg) to, in(ymm_reg) values, options(nostack, preserves_flags))
        };
    }

    impl Lanes for pulp::x86::V3 {
        type Vector = __m256;

        #[inline(always)]
        fn load(self, from: &Shared) -> __m256 {
            // SAFETY: `self` proves that the processor has AVX.
            unsafe { load(from) }
        }

        #[inline(always)]
        fn store(self, to: &Shared, values: __m256) {
            // SAFETY: `self` proves that the processor has AVX.
            unsafe { store(to, values) }
        }

        #[inline(always)]
        fn mul_add(self, a: __m256, b: __m256, addend: __m256) -> __m256 {
            self.fma._mm256_fmadd_ps(a, b, addend)
        }

        #[inline(always)]
        fn sums(self, [a, b, c, d, e, f, g, h]: [__m256; LANES]) -> Eight {
            let avx = self.avx;
            let first = avx._mm256_hadd_ps(avx._mm256_hadd_ps(a, b), avx._mm256_hadd_ps(c, d));
            let second = avx._mm256_hadd_ps(avx._mm256_hadd_ps(e, f), avx._mm256_hadd_ps(g, h));
            let crossed = avx._mm256_permute2f128_ps::<0x21>(first, second);
            pulp::cast(avx._mm256_add_ps(avx._mm256_blend_ps::<0xf0>(first, second), crossed))
        }
    }
}
