//! One step of a walk, by rejection sampling. `kernels/walk/step.cuh` draws the same numbers in the
//! same order.
//!
//! An attempt throws a dart at an envelope over the node's arcs, and at strips beside it. In the
//! envelope it proposes an arc by weight alone, and accepts it with its bias over the envelope's
//! height, the larger of 1 and 1/q. A coin below both of those thresholds needs no search for a
//! common neighbour. Three things keep rejections few:
//!
//! - If 1/p rises above the envelope, the excess is a strip as wide as the node's heaviest target.
//! - If q is above 1 and the previous node has far fewer arcs, the envelope is lowered to 1/q. The
//!   excess of the common neighbours is then a strip too, with such a width for each of those arcs.
//! - If one target has most of the weight and a return is unlikely, the envelope leaves out the
//!   return.
//!
//! After about as many attempts as a [scan](super::scan) would cost, that decides.

use std::ops::Range;
use std::sync::Arc;

use super::bias::Bias;
use super::bloom::BloomFilter;
use super::draws::Draws;
use super::tables::Tables;
use crate::compute::host::prefetch;
use crate::data::{Graph, NONE};

/// A binary search of a row up to this long stays within a few cache lines.
pub const SHORT_ROW: usize = 32;
/// Each attempt after so many has [`ATTEMPT_DRAWS`] numbers set aside, so that a warp can make 32
/// at once.
pub const SERIAL_ATTEMPTS: usize = 64;
/// No attempt takes more.
pub const ATTEMPT_DRAWS: u64 = 3;
/// Leaving out the return takes sums over the row, so it waits for this many rejections.
pub const QUICK_ATTEMPTS: usize = 2;

pub struct Stepper<'a> {
    pub graph: &'a Graph,
    pub tables: Arc<Tables>,
    pub bias: Option<Bias>,
    pub filter: Option<Arc<BloomFilter>>,
}

impl Stepper<'_> {
    /// The arc that leaves `node`, or [`NONE`] at a dead end. `previous` is [`NONE`] at the start.
    /// Each attempt at a biased step adds 1 to `work`.
    #[inline(always)]
    pub fn step(&self, previous: u32, node: u32, mut draws: Draws, work: &mut usize) -> u32 {
        let arcs = self.graph.arcs_of(node);
        match &self.bias {
            _ if arcs.is_empty() => NONE,
            Some(bias) if previous != NONE && arcs.len() > 1 => {
                self.biased(bias, previous, node, draws, work)
            }
            _ => self.propose(&arcs, &mut draws).0,
        }
    }

    /// Starts to fetch what the first attempt of a biased step will most likely read.
    #[inline(always)]
    pub fn prefetch(&self, bias: &Bias, previous: u32, node: u32, draws: Draws) {
        let board = self.dartboard(bias, previous, node);
        let mut draws = draws.after(u64::from(board.strips > 0.0));
        let arc = board.arcs.start + draws.below(board.arcs.len()).0;
        prefetch(self.graph.targets().as_ptr().wrapping_add(arc));
        if let Some(weighting) = &self.tables.weighting {
            prefetch(weighting.aliases.as_ptr().wrapping_add(arc));
        }
    }

    /// An arc by weight alone, or [`NONE`] if all weights are 0, and a coin of 32 further bits.
    #[inline(always)]
    pub(super) fn propose(&self, arcs: &Range<usize>, draws: &mut Draws) -> (u32, u64) {
        let (column, coin) = draws.below(arcs.len());
        let arc = arcs.start + column;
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
        let board = self.dartboard(bias, previous, node);
        let early = if self.leaves_out_return(bias, &board) {
            QUICK_ATTEMPTS
        } else {
            board.most_attempts(bias).min(SERIAL_ATTEMPTS)
        };
        // Most steps end here, and the rest of the method stays out of their way.
        for _ in 0..early {
            *work += 1;
            if let Some(arc) = self.attempt(bias, &board, &mut draws) {
                return arc;
            }
        }
        self.finish(bias, previous, node, draws, early, work)
    }

    /// Goes on after `early` attempts.
    #[cold]
    fn finish(
        &self,
        bias: &Bias,
        previous: u32,
        node: u32,
        mut draws: Draws,
        early: usize,
        work: &mut usize,
    ) -> u32 {
        let board = self.dartboard(bias, previous, node);
        let leaves_out_return = self.leaves_out_return(bias, &board);
        for tried in early..board.most_attempts(bias) {
            *work += 1;
            let before = draws;
            let hit = if leaves_out_return {
                self.attempt_around_return(bias, &board, &mut draws)
            } else {
                self.attempt(bias, &board, &mut draws)
            };
            if let Some(arc) = hit {
                return arc;
            }
            if tried >= SERIAL_ATTEMPTS {
                draws = before.after(ATTEMPT_DRAWS);
            }
        }
        self.scan_exactly(bias, previous, node, draws.unit())
    }
}
