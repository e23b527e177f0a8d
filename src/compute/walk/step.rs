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

use super::bias::{Bias, COMMON, OUTWARD, RETURN};
use super::bloom::BloomFilter;
use super::draws::Draws;
use super::scan::count_below;
use super::tables::Tables;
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

/// What the attempts of one step aim at. Areas are masses times the envelope's height.
struct Dartboard {
    previous: u32,
    node: u32,
    arcs: Range<usize>,
    /// The previous node's arcs.
    back: Range<usize>,
    is_lowered: bool,
    envelope: f64,
    heaviest: f64,
    return_strip: f64,
    /// The return strip and the common one.
    strips: f64,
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

    /// An arc by weight alone, or [`NONE`] if all weights are 0, and a coin of 32 further bits.
    #[inline(always)]
    fn propose(&self, arcs: &Range<usize>, draws: &mut Draws) -> (u32, u64) {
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
        let attempts = board.arcs.len().min(board.back.len()) + bias.spare_attempts as usize;
        for tried in 0..attempts {
            *work += 1;
            let before = draws;
            let hit = if tried >= QUICK_ATTEMPTS && self.leaves_out_return(bias, &board) {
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

    #[inline(always)]
    fn dartboard(&self, bias: &Bias, previous: u32, node: u32) -> Dartboard {
        let arcs = self.graph.arcs_of(node);
        let back = self.graph.arcs_of(previous);
        let envelope = match self.tables.weighting {
            Some(_) => 1.0,
            None => arcs.len() as f64,
        };
        let may_lower = arcs.len() > bias.lowering_degree as usize;
        let heaviest = if may_lower || bias.return_excess > 0.0 {
            self.tables.heaviest_of(node)
        } else {
            0.0
        };
        let common_width = back.len() as f64 * heaviest;
        let is_lowered = may_lower && 2.0 * common_width <= envelope;
        let (return_excess, common_strip) = if is_lowered {
            (
                bias.lowered_return_excess,
                bias.common_excess * common_width,
            )
        } else {
            (bias.return_excess, 0.0)
        };
        let return_strip = return_excess * heaviest;
        Dartboard {
            previous,
            node,
            arcs,
            back,
            is_lowered,
            envelope,
            heaviest,
            return_strip,
            strips: return_strip + common_strip,
        }
    }

    /// The arc that one dart hits, if any. That is [`NONE`] if all weights are 0.
    #[inline(always)]
    fn attempt(&self, bias: &Bias, board: &Dartboard, draws: &mut Draws) -> Option<u32> {
        if board.strips > 0.0 {
            let dart = draws.unit() * (board.envelope + board.strips);
            if dart < board.return_strip {
                return self.hit_target(board, board.previous, draws.unit());
            }
            if dart < board.strips {
                return self.hit_common(board, draws);
            }
        }
        let (arc, coin) = self.propose(&board.arcs, draws);
        if arc == NONE {
            return Some(NONE);
        }
        let target = self.graph.targets()[arc as usize];
        let is_accepted = match (target == board.previous, board.is_lowered) {
            (true, true) => coin < bias.lowered_return_threshold,
            (true, false) => coin < bias.thresholds[RETURN],
            (false, true) => true,
            (false, false) => self.accepts(bias, board, target, coin),
        };
        is_accepted.then_some(arc)
    }

    /// For a target other than the previous node, under the envelope at its full height.
    #[inline(always)]
    fn accepts(&self, bias: &Bias, board: &Dartboard, target: u32, coin: u64) -> bool {
        if coin < bias.thresholds[COMMON].min(bias.thresholds[OUTWARD]) {
            return true;
        }
        let back = &self.graph.targets()[board.back.clone()];
        let is_common = !self.rules_out(&board.back, target) && back.binary_search(&target).is_ok();
        coin < bias.thresholds[if is_common { COMMON } else { OUTWARD }]
    }

    #[inline(always)]
    fn hit_common(&self, board: &Dartboard, draws: &mut Draws) -> Option<u32> {
        let back = &self.graph.targets()[board.back.clone()];
        let (place, _) = draws.below(back.len());
        let unit = draws.unit();
        let target = back[place];
        // A neighbour counts once, however many arcs lead there.
        let is_repeat = place > 0 && back[place - 1] == target;
        if is_repeat || target == board.previous || self.rules_out(&board.arcs, target) {
            return None;
        }
        self.hit_target(board, target, unit)
    }

    /// The arc to `target` that lies `unit` of the way across a strip, if one does.
    #[inline(always)]
    fn hit_target(&self, board: &Dartboard, target: u32, unit: f64) -> Option<u32> {
        let arcs = self.arcs_to(board, target);
        let left = unit * board.heaviest;
        (left < self.tables.mass(arcs.clone())).then(|| self.tables.pick(arcs, left))
    }

    #[inline(always)]
    fn rules_out(&self, arcs: &Range<usize>, target: u32) -> bool {
        self.filter
            .as_ref()
            .is_some_and(|filter| filter.rules_out(arcs, target))
    }

    #[inline(always)]
    fn arcs_to(&self, board: &Dartboard, target: u32) -> Range<usize> {
        let row = &self.graph.targets()[board.arcs.clone()];
        let before = row.partition_point(|&other| other < target);
        let first = board.arcs.start + before;
        first..first + count_below(&row[before..], target + 1)
    }

    #[inline(always)]
    fn leaves_out_return(&self, bias: &Bias, board: &Dartboard) -> bool {
        bias.return_height < 0.25
            && board.arcs.len() > SHORT_ROW
            && self.tables.heaviest_of(board.node) > 0.75 * board.envelope
    }

    /// An attempt whose envelope covers the arcs before and after those that return. They get their
    /// exact area.
    #[cold]
    fn attempt_around_return(
        &self,
        bias: &Bias,
        board: &Dartboard,
        draws: &mut Draws,
    ) -> Option<u32> {
        let returns = self.arcs_to(board, board.previous);
        let before = board.arcs.start..returns.start;
        let after = returns.end..board.arcs.end;
        let [before_mass, after_mass, return_mass] =
            [&before, &after, &returns].map(|arcs| self.tables.mass(arcs.clone()));
        let return_area = return_mass * bias.return_height;
        let dart = draws.unit() * (before_mass + after_mass + return_area);
        let coin = draws.bits() >> 32;
        let arc = if dart < before_mass {
            self.tables.pick(before, dart)
        } else if dart - before_mass < after_mass {
            self.tables.pick(after, dart - before_mass)
        } else {
            let left = draws.unit() * return_mass;
            return (return_area > 0.0).then(|| self.tables.pick(returns, left));
        };
        let target = self.graph.targets()[arc as usize];
        self.accepts(bias, board, target, coin).then_some(arc)
    }
}
