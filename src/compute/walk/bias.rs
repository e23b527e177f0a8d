//! p and q as the heights and thresholds that a step uses; see [`super::step`].

use crate::compute::Result;
pub use crate::compute::cuda::abi::Bias;

/// Indices into the arrays of [`Bias`].
pub const RETURN: usize = 0;
pub const COMMON: usize = 1;
pub const OUTWARD: usize = 2;

/// Above this q it pays to learn whether the graph is bipartite, which takes a pass over its arcs.
const HIGH_Q: f64 = 8.0;
/// A strip's height is cut here. That keeps its arithmetic finite, far beyond what a random number
/// resolves.
const TALLEST_STRIP: f64 = 1e300;
/// The common strip is used up to this q, so that a return strip that was cut still dwarfs it.
const TALLEST_COMMON_STRIP: f64 = 1e100;
/// The envelope is lowered where the degree times q − 1 exceeds this. Below it rejections are few
/// or fall in cached rows, and cost less than searches in the longer row would.
const LOWERING_GAIN: f64 = 256.0;
/// A bias is mild if outward arcs are accepted at least this often.
const MILD_ACCEPTANCE: f64 = 1.0 / 16.0;
/// Attempts beyond the length of the shorter row before a scan. Under a mild bias they make scans
/// rare, and under any other most would be wasted.
const MILD_SPARE_ATTEMPTS: u32 = 24;
const STRONG_SPARE_ATTEMPTS: u32 = 2;

impl Bias {
    /// `None` where the walk has no bias. `is_bipartite` is asked only if the answer is of use.
    pub fn new(
        p: f64,
        q: f64,
        is_bipartite: impl FnOnce() -> Result<bool>,
    ) -> Result<Option<Self>> {
        // A bipartite graph has no common neighbours, so they may as well count as outward ones.
        let common = if q > HIGH_Q && is_bipartite()? {
            q
        } else {
            1.0
        };
        Ok((p != common || q != common).then(|| Self::with_divisors([p, common, q])))
    }

    fn with_divisors(divisors: [f64; 3]) -> Self {
        let heights_under = |envelope: f64| divisors.map(|divisor| envelope / divisor);
        let heights = heights_under(divisors[COMMON].min(divisors[OUTWARD]));
        let lowered = heights_under(divisors[OUTWARD]);
        let threshold = |height: f64| (height.min(1.0) * 2f64.powi(32)) as u64;
        let excess = |height: f64| height.clamp(1.0, TALLEST_STRIP) - 1.0;
        let may_lower = lowered[COMMON] > 1.0 && lowered[COMMON] <= TALLEST_COMMON_STRIP;
        let is_mild = heights[OUTWARD] >= MILD_ACCEPTANCE;
        Self {
            divisors,
            thresholds: heights.map(threshold),
            return_height: heights[RETURN],
            return_excess: excess(heights[RETURN]),
            lowered_return_threshold: threshold(lowered[RETURN]),
            lowered_return_excess: excess(lowered[RETURN]),
            common_excess: excess(lowered[COMMON]),
            lowering_degree: if may_lower {
                (LOWERING_GAIN / excess(lowered[COMMON])) as u32
            } else {
                u32::MAX
            },
            spare_attempts: if is_mild {
                MILD_SPARE_ATTEMPTS
            } else {
                STRONG_SPARE_ATTEMPTS
            },
        }
    }
}
