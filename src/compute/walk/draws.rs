//! The random numbers of a walk.

const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// SplitMix64's finaliser.
#[inline(always)]
pub fn mix(bits: u64) -> u64 {
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// The random numbers of one step: a function of the seed, the walk, the step and a counter.
#[derive(Clone, Copy)]
pub struct Draws(u64);

impl Draws {
    #[inline(always)]
    pub fn new(walk_key: u64, step: usize) -> Self {
        Self(walk_key).after((step as u64) << 32)
    }

    pub fn walk_key(seed: u64, walk: u64) -> u64 {
        mix(mix(seed).wrapping_add(walk.wrapping_mul(GOLDEN)))
    }

    /// The draws that follow the next `count`.
    #[inline(always)]
    pub fn after(self, count: u64) -> Self {
        Self(self.0.wrapping_add(count.wrapping_mul(GOLDEN)))
    }

    #[inline(always)]
    pub fn bits(&mut self) -> u64 {
        *self = self.after(1);
        mix(self.0)
    }

    /// In [0, 1).
    #[inline(always)]
    pub fn unit(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// A number below `count`, and a coin of 32 further bits.
    #[inline(always)]
    pub fn below(&mut self, count: usize) -> (usize, u64) {
        let product = u128::from(self.bits()) * count as u128;
        ((product >> 64) as usize, product as u64 >> 32)
    }
}
