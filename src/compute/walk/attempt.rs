//! One attempt at a biased step. [`super::step`] describes the method.

use std::ops::Range;

use super::bias::{Bias, COMMON, OUTWARD, RETURN};
use super::draws::Draws;
use super::scan::count_below;
use super::step::{SHORT_ROW, Stepper};
use crate::data::NONE;

/// What the attempts of one step aim at. Areas are masses times the envelope's height.
pub struct Dartboard {
    previous: u32,
    node: u32,
    pub arcs: Range<usize>,
    /// The previous node's arcs.
    back: Range<usize>,
    is_lowered: bool,
    envelope: f64,
    heaviest: f64,
    return_strip: f64,
    /// The return strip and the common one.
    pub strips: f64,
}

impl Dartboard {
    #[inline(always)]
    pub fn most_attempts(&self, bias: &Bias) -> usize {
        self.arcs.len().min(self.back.len()) + bias.spare_attempts as usize
    }
}

impl Stepper<'_> {
    #[inline(always)]
    pub(super) fn dartboard(&self, bias: &Bias, previous: u32, node: u32) -> Dartboard {
        let arcs = self.graph.arcs_of(node);
        let back = self.graph.arcs_of(previous);
        let envelope = match self.tables.weighting {
            Some(_) => 1.0,
            None => f64::from(arcs.len() as u32),
        };
        let may_lower = arcs.len() > bias.lowering_degree as usize;
        let heaviest = if may_lower || bias.return_excess > 0.0 {
            self.tables.heaviest_of(node)
        } else {
            0.0
        };
        let common_width = f64::from(back.len() as u32) * heaviest;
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
    pub(super) fn attempt(&self, bias: &Bias, board: &Dartboard, draws: &mut Draws) -> Option<u32> {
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
        if self.tables.heaviest.is_none() {
            // Every arc fills its strip.
            let place = self.graph.targets()[board.arcs.clone()].binary_search(&target);
            return Some((board.arcs.start + place.ok()?) as u32);
        }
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
    pub(super) fn leaves_out_return(&self, bias: &Bias, board: &Dartboard) -> bool {
        bias.return_height < 0.25
            && board.arcs.len() > SHORT_ROW
            && self.tables.heaviest_of(board.node) > 0.75 * board.envelope
    }

    /// An attempt whose envelope covers the arcs before and after those that return. They get their
    /// exact area.
    #[inline(always)]
    pub(super) fn attempt_around_return(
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
            return (return_area > 0.0)
                .then(|| self.tables.pick(returns, draws.unit() * return_mass));
        };
        let target = self.graph.targets()[arc as usize];
        self.accepts(bias, board, target, coin).then_some(arc)
    }
}
