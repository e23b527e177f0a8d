//! A candidate as one number, which orders by distance and then by row.

use std::cmp::Ordering;

#[cfg(target_arch = "x86_64")]
use pulp::{cast, x86::V3};

use super::lanes::Simd;

/// Numbers in a SIMD register.
pub const WIDTH: usize = 4;

/// A number that is compared [`WIDTH`] at a time.
pub trait Key: Copy + PartialOrd + Send {
    /// As registers hold them.
    type Packet: Copy + Default + Send;
    /// The longest list that is kept sorted. Past it, selecting now and then costs less.
    const SORTED_LIMIT: usize;

    fn order(a: &Self, b: &Self) -> Ordering;
    fn pack(keys: [Self; WIDTH]) -> Self::Packet;
    fn unpack(packet: &Self::Packet, lane: usize) -> Self;
    /// The lower key in each lane, and the higher.
    fn ordered(simd: Simd, a: Self::Packet, b: Self::Packet) -> (Self::Packet, Self::Packet);
}

pub trait Rank<T>: Key {
    /// `distance` must not be negative.
    fn new(distance: T, row: u32) -> Self;
    fn parts(self) -> (T, u32);
}

/// Keeps ranks from being subnormal, which a host program may have told the processor to treat as
/// zero.
const NORMAL: u64 = f64::MIN_POSITIVE.to_bits();

/// It is the bits of a double, since AVX2 has a minimum of those and none of 64-bit integers.
impl Rank<f32> for f64 {
    #[inline(always)]
    fn new(distance: f32, row: u32) -> Self {
        Self::from_bits((u64::from(distance.to_bits()) << 32 | u64::from(row)) + NORMAL)
    }

    #[inline(always)]
    fn parts(self) -> (f32, u32) {
        let bits = self.to_bits() - NORMAL;
        (f32::from_bits((bits >> 32) as u32), bits as u32)
    }
}

impl Rank<f64> for u128 {
    #[inline(always)]
    fn new(distance: f64, row: u32) -> Self {
        Self::from(distance.to_bits()) << 64 | Self::from(row)
    }

    #[inline(always)]
    fn parts(self) -> (f64, u32) {
        (f64::from_bits((self >> 64) as u64), self as u32)
    }
}

/// The distance alone. It passes for the lowest row, so a search does not go after its ties.
impl Rank<f64> for f64 {
    #[inline(always)]
    fn new(distance: f64, _: u32) -> Self {
        distance
    }

    #[inline(always)]
    fn parts(self) -> (f64, u32) {
        (self, 0)
    }
}

/// A register's worth, which never straddles two cache lines.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub struct Lanes<T>([T; WIDTH]);

#[inline(always)]
fn ordered_plainly<K: Key>(a: K::Packet, b: K::Packet) -> (K::Packet, K::Packet) {
    let pick = |first: &K::Packet, second: &K::Packet| {
        K::pack(std::array::from_fn(|lane| {
            let is_ordered = K::unpack(&a, lane) < K::unpack(&b, lane);
            K::unpack(if is_ordered { first } else { second }, lane)
        }))
    };
    (pick(&a, &b), pick(&b, &a))
}

impl Key for f64 {
    type Packet = Lanes<f64>;
    const SORTED_LIMIT: usize = 224;

    #[inline(always)]
    fn order(a: &Self, b: &Self) -> Ordering {
        a.to_bits().cmp(&b.to_bits())
    }

    #[inline(always)]
    fn pack(keys: [Self; WIDTH]) -> Self::Packet {
        Lanes(keys)
    }

    #[inline(always)]
    fn unpack(packet: &Self::Packet, lane: usize) -> Self {
        packet.0[lane]
    }

    #[inline(always)]
    fn ordered(_simd: Simd, a: Self::Packet, b: Self::Packet) -> (Self::Packet, Self::Packet) {
        #[cfg(target_arch = "x86_64")]
        if let Some(V3 { avx, .. }) = _simd.0 {
            let (a, b) = (cast(a.0), cast(b.0));
            let (lower, higher) = (avx._mm256_min_pd(a, b), avx._mm256_max_pd(a, b));
            return (Lanes(cast(lower)), Lanes(cast(higher)));
        }
        ordered_plainly::<Self>(a, b)
    }
}

impl Key for u128 {
    /// The distances' bits, and the rows.
    type Packet = [Lanes<u64>; 2];
    const SORTED_LIMIT: usize = 96;

    #[inline(always)]
    fn order(a: &Self, b: &Self) -> Ordering {
        a.cmp(b)
    }

    #[inline(always)]
    fn pack([a, b, c, d]: [Self; WIDTH]) -> Self::Packet {
        let high = |key: Self| (key >> 64) as u64;
        [
            Lanes([high(a), high(b), high(c), high(d)]),
            Lanes([a as u64, b as u64, c as u64, d as u64]),
        ]
    }

    #[inline(always)]
    fn unpack([distances, rows]: &Self::Packet, lane: usize) -> Self {
        Self::from(distances.0[lane]) << 64 | Self::from(rows.0[lane])
    }

    #[inline(always)]
    fn ordered(_simd: Simd, a: Self::Packet, b: Self::Packet) -> (Self::Packet, Self::Packet) {
        #[cfg(target_arch = "x86_64")]
        if let Some(V3 { avx2, .. }) = _simd.0 {
            let [a, b] = [[cast(a[0].0), cast(a[1].0)], [cast(b[0].0), cast(b[1].0)]];
            // A lower row's mask is −1, which wins it a tie.
            let has_lower_row = avx2._mm256_cmpgt_epi64(b[1], a[1]);
            let is_ordered =
                avx2._mm256_cmpgt_epi64(b[0], avx2._mm256_add_epi64(a[0], has_lower_row));
            let (mut lower, mut higher) = <(Self::Packet, Self::Packet)>::default();
            for half in 0..2 {
                lower[half].0 = cast(avx2._mm256_blendv_epi8(b[half], a[half], is_ordered));
                higher[half].0 = cast(avx2._mm256_blendv_epi8(a[half], b[half], is_ordered));
            }
            return (lower, higher);
        }
        ordered_plainly::<Self>(a, b)
    }
}
