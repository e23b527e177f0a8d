//! The one order in which long sums are added, which suits both a SIMD register and a team of lanes
//! in a warp.
//!
//! Term `i` goes to partial sum `i % PARTS`, and the parts are joined by halving, as in
//! `kernels/cuda/real.cuh`.

use crate::data::Float;

pub const PARTS: usize = 8;

/// Sums over two rows of one length, where `add(sum, a, b)` adds one term.
#[inline(always)]
pub fn sum_over<T: Float>(a: &[T], b: &[T], add: impl Fn(T, T, T) -> T) -> T {
    let mut parts = [T::ZERO; PARTS];
    let (a, a_rest) = a.as_chunks::<PARTS>();
    let (b, b_rest) = b.as_chunks::<PARTS>();
    for (a, b) in a.iter().zip(b) {
        for part in 0..PARTS {
            parts[part] = add(parts[part], a[part], b[part]);
        }
    }
    // Through memory, or the compiler gives up the register for the sake of the few terms that are
    // left.
    let parts = &mut std::hint::black_box(parts);
    for (part, (&a, &b)) in parts.iter_mut().zip(a_rest.iter().zip(b_rest)) {
        *part = add(*part, a, b);
    }
    ((parts[0] + parts[4]) + (parts[2] + parts[6]))
        + ((parts[1] + parts[5]) + (parts[3] + parts[7]))
}
