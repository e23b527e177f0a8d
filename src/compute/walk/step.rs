//! One step of a walk, by rejection sampling. `kernels/walk/walk.cu` draws the same numbers in the
//! same order.
//!
//! An attempt proposes an arc by weight alone, and accepts it with its bias over the envelope, the
//! larger of 1 and 1/q. A coin below both of those thresholds needs no search for a common
//! neighbour. If 1/p rises above the envelope, the excess is a separate strip as wide as the node's
//! heaviest target, so that a low p does not make every other arc a likely rejection. After as many
//! attempts as a scan would cost, an exact scan decides.

use std::ops::Range;

use super::tables::Tables;
pub use crate::compute::cuda::abi::Bias;
use crate::data::{Graph, NONE};

/// Attempts beyond a node's degree before its arcs are scanned.
pub const SPARE_ATTEMPTS: usize = 24;

const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// SplitMix64's finaliser.
#[inline(always)]
pub fn mix(bits: u64) -> u64 {
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// The random numbers of one step: a function of the seed, the walk, the step and a counter.
pub struct Draws(u64);

impl Draws {
    #[inline(always)]
    pub fn new(walk_key: u64, step: usize) -> Self {
        Self(walk_key.wrapping_add(((step as u64) << 32).wrapping_mul(GOLDEN)))
    }

    pub fn walk_key(seed: u64, walk: u64) -> u64 {
        mix(mix(seed).wrapping_add(walk.wrapping_mul(GOLDEN)))
    }

    #[inline(always)]
    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(GOLDEN);
        mix(self.0)
    }

    /// In [0, 1).
    #[inline(always)]
    fn unit(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }
}

/// Indices into the arrays of [`Bias`].
const RETURN: usize = 0;
const COMMON: usize = 1;
const OUTWARD: usize = 2;

impl Bias {
    /// `None` where the walk has no bias.
    pub fn new(p: f64, q: f64) -> Option<Self> {
        let divisors = [p, 1.0, q];
        let heights = divisors.map(|divisor| q.min(1.0) / divisor);
        let thresholds = heights.map(|height| (height.min(1.0) * 2f64.powi(32)) as u64);
        // The cut keeps the strip's arithmetic finite, far beyond what a random number resolves.
        let return_excess = heights[RETURN].min(1e300) - 1.0;
        (p != 1.0 || q != 1.0).then_some(Self {
            divisors,
            thresholds,
            return_excess,
        })
    }
}

pub struct Stepper<'a> {
    pub graph: &'a Graph,
    pub tables: &'a Tables,
    pub bias: Option<Bias>,
}

impl Stepper<'_> {
    /// The arc that leaves `node`, or [`NONE`] at a dead end. `previous` is [`NONE`] at the start.
    /// Each attempt at a biased step adds 1 to `work`.
    #[inline(always)]
    pub fn step(&self, previous: u32, node: u32, mut draws: Draws, work: &mut usize) -> u32 {
        let arcs = self.graph.arcs_of(node);
        match &self.bias {
            _ if arcs.is_empty() => NONE,
            Some(bias) if previous != NONE => self.biased(bias, previous, node, draws, work),
            _ => self.propose(&arcs, &mut draws).0,
        }
    }

    /// An arc by weight alone, or [`NONE`] if all weights are 0, and a coin of 32 further bits.
    #[inline(always)]
    fn propose(&self, arcs: &Range<usize>, draws: &mut Draws) -> (u32, u64) {
        let product = u128::from(draws.bits()) * arcs.len() as u128;
        let arc = arcs.start + (product >> 64) as usize;
        let coin = product as u64 >> 32;
        let Some(weighting) = &self.tables.weighting else {
            return (arc as u32, coin);
        };
        let alias = weighting.aliases[arc];
        (
            if coin < alias.threshold.into() {
                arc as u32
            } else {
                alias.arc
            },
            draws.bits() >> 32,
        )
    }

    #[inline(always)]
    fn biased(
        &self,
        bias: &Bias,
        previous: u32,
        node: u32,
        mut draws: Draws,
        work: &mut usize,
    ) -> u32 {
        let arcs = self.graph.arcs_of(node);
        let sure = bias.thresholds[COMMON].min(bias.thresholds[OUTWARD]);
        let heaviest = match &self.tables.heaviest {
            _ if bias.return_excess <= 0.0 => 0.0,
            Some(heaviest) => heaviest[node as usize],
            None => 1.0 / arcs.len() as f64,
        };
        let excess = bias.return_excess * heaviest;
        for _ in 0..arcs.len() + SPARE_ATTEMPTS {
            *work += 1;
            if excess > 0.0 && draws.unit() * (1.0 + excess) < excess {
                match self.hit_return(previous, node, draws.unit() * heaviest) {
                    Some(arc) => return arc as u32,
                    None => continue,
                }
            }
            let (arc, coin) = self.propose(&arcs, &mut draws);
            if arc == NONE {
                return NONE;
            }
            let target = self.graph.targets()[arc as usize];
            if (target != previous && coin < sure)
                || coin < bias.thresholds[self.kind(previous, target)]
            {
                return arc;
            }
        }
        self.scan_exactly(bias, previous, arcs, draws.unit())
    }

    #[inline(always)]
    fn kind(&self, previous: u32, target: u32) -> usize {
        if target == previous {
            RETURN
        } else if self
            .graph
            .neighbours(previous)
            .binary_search(&target)
            .is_ok()
        {
            COMMON
        } else {
            OUTWARD
        }
    }

    fn share(&self, arcs: &Range<usize>, arc: usize) -> f64 {
        self.tables
            .weighting
            .as_ref()
            .map_or(1.0 / arcs.len() as f64, |weighting| weighting.shares[arc])
    }

    /// The arc back to `previous` that lies `left` along the strip, if one does.
    fn hit_return(&self, previous: u32, node: u32, mut left: f64) -> Option<usize> {
        let arcs = self.graph.arcs_of(node);
        let first = arcs.start
            + self
                .graph
                .neighbours(node)
                .partition_point(|&target| target < previous);
        (first..arcs.end)
            .take_while(|&arc| self.graph.targets()[arc] == previous)
            .find(|&arc| {
                left -= self.share(&arcs, arc);
                left < 0.0
            })
    }

    #[cold]
    fn scan_exactly(&self, bias: &Bias, previous: u32, arcs: Range<usize>, unit: f64) -> u32 {
        let kind_of = |arc: usize| self.kind(previous, self.graph.targets()[arc]);
        let mut totals = [0.0; 3];
        arcs.clone()
            .for_each(|arc| totals[kind_of(arc)] += self.share(&arcs, arc));
        let present = || (0..3).filter(|&kind| totals[kind] > 0.0);
        // Relative to the likeliest kind present, no bias overflows, however extreme p and q are.
        let least = present()
            .map(|kind| bias.divisors[kind])
            .fold(f64::MAX, f64::min);
        let total = present().fold(0.0, |total, kind| {
            total + totals[kind] * (least / bias.divisors[kind])
        });
        let mut left = unit * total;
        let mut chosen = NONE;
        for arc in arcs.clone() {
            let weight = self.share(&arcs, arc) * (least / bias.divisors[kind_of(arc)]);
            if weight > 0.0 {
                left -= weight;
                chosen = arc as u32;
            }
            if left < 0.0 {
                break;
            }
        }
        chosen
    }
}
