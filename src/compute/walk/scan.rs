//! The exact scan, which decides a step after a run of rejections.
//!
//! It merges the node's row with the previous node's, skipping over stretches of one kind, so its
//! cost follows the shorter row. One pass adds up the mass of each kind, and a second finds the arc.

use std::ops::Range;

use super::bias::{Bias, COMMON, OUTWARD, RETURN};
use super::step::Stepper;
use crate::data::NONE;

/// So many targets are tried in turn before a binary search.
pub const NEAR_TARGETS: usize = 4;

/// How many of the sorted `targets` lie below `bound`. It is quick if few do, or all.
#[inline]
pub fn count_below(targets: &[u32], bound: u32) -> usize {
    let mut near = targets.iter().take(NEAR_TARGETS);
    match near.position(|&target| target >= bound) {
        Some(count) => count,
        None if targets.last().is_none_or(|&last| last < bound) => targets.len(),
        None => targets.partition_point(|&target| target < bound),
    }
}

impl Stepper<'_> {
    /// Cuts the node's arcs into stretches of one kind each.
    fn stretches(&self, previous: u32, node: u32) -> impl Iterator<Item = (Range<usize>, usize)> {
        let mut arcs = self.graph.arcs_of(node);
        let mut back = self.graph.neighbours(previous);
        std::iter::from_fn(move || {
            let targets = &self.graph.targets()[arcs.clone()];
            let target = *targets.first()?;
            back = &back[count_below(back, target)..];
            let next_common = back.first().copied().unwrap_or(NONE);
            let (kind, bound) = if target == previous {
                (RETURN, target + 1)
            } else if target == next_common {
                (COMMON, target + 1)
            } else if target < previous {
                (OUTWARD, next_common.min(previous))
            } else {
                (OUTWARD, next_common)
            };
            let first = arcs.start;
            arcs.start += 1 + count_below(&targets[1..], bound);
            Some((first..arcs.start, kind))
        })
    }

    #[cold]
    pub(super) fn scan_exactly(&self, bias: &Bias, previous: u32, node: u32, unit: f64) -> u32 {
        let mut totals = [0.0; 3];
        for (arcs, kind) in self.stretches(previous, node) {
            totals[kind] += self.tables.mass(arcs);
        }
        let present = || (0..3).filter(|&kind| totals[kind] > 0.0);
        // Relative to the likeliest kind present, no bias overflows, however extreme p and q are.
        let least = present()
            .map(|kind| bias.divisors[kind])
            .fold(f64::MAX, f64::min);
        let heights = bias.divisors.map(|divisor| least / divisor);
        let total = present().fold(0.0, |total, kind| total + totals[kind] * heights[kind]);
        let mut left = unit * total;
        let mut chosen = None;
        for (arcs, kind) in self.stretches(previous, node) {
            let weight = self.tables.mass(arcs.clone()) * heights[kind];
            if weight > 0.0 {
                chosen = Some((arcs, left / heights[kind]));
                left -= weight;
            }
            if left < 0.0 {
                break;
            }
        }
        chosen.map_or(NONE, |(arcs, left)| self.tables.pick(arcs, left))
    }
}
