//! Counts the points near each query in a group.

use super::lanes::Ranked;
use super::traverse::{Bounds, Collector, Group};
use super::tree::{LEAF, Leaf, Span};
use crate::compute::host::set_bits;

/// The number of points within `limit` of each query. A query stops counting once it has `enough`.
pub struct Counter<T> {
    pub counts: [u32; LEAF],
    pub limit: T,
    pub enough: u32,
}

impl<T: Ranked> Collector<T> for Counter<T> {
    /// A box that lies wholly within the limit is counted at once.
    #[inline(always)]
    fn settle(&mut self, group: &Group<T>, span: Span, mut lanes: u32) -> u32 {
        if self.enough < u32::MAX {
            for lane in set_bits(lanes) {
                lanes ^= u32::from(self.counts[lane] >= self.enough) << lane;
            }
        }
        let inside = lanes & group.holding(span, self.limit);
        if inside == 0 {
            return lanes;
        }
        for (lane, count) in self.counts.iter_mut().enumerate() {
            *count += if inside >> lane & 1 == 1 { span.len } else { 0 };
        }
        lanes & !inside
    }

    #[inline(always)]
    fn scan(&mut self, group: &Group<T>, lanes: u32, leaf: &Leaf<T>, bounds: &mut Bounds<T>) {
        for lane in set_bits(lanes) {
            self.counts[lane] += group.hits(lane, leaf, bounds).0.count_ones();
        }
    }
}
