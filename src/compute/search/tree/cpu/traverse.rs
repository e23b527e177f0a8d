//! One walk of the tree for a group of neighbouring queries, generic over what is collected.
//!
//! A box is held against all the group's queries at once, and a query against all of a leaf's
//! points at once. Both are plain loops over 32 lanes that the compiler turns into SIMD.

use super::lanes::Ranked;
use super::tree::{KdTree, LEAF, Leaf, Node, Span};
use crate::compute::host::set_bits;
use crate::compute::search::Norm;
use crate::data::Float;

/// For each query, the (distance, row) that a candidate must rank before.
pub struct Bounds<T> {
    pub distances: [T; LEAF],
    pub rows: [u32; LEAF],
}

pub trait Collector<T> {
    /// Offers query `lane` the leaf's points in `hits`, which lie within its bound's distance.
    fn take(
        &mut self,
        lane: usize,
        hits: u32,
        distances: &[T; LEAF],
        rows: &[u32; LEAF],
        bounds: &mut Bounds<T>,
    );
}

/// Each level of at most 27 leaves two subtrees waiting.
const STACK: usize = 64;

/// The mask of the first `count` lanes.
#[inline(always)]
pub fn first_lanes(count: usize) -> u32 {
    ((1u64 << count) - 1) as u32
}

impl<T: Ranked, const D: usize> KdTree<T, D> {
    /// Offers the collector every point under `root` that may rank before the bound of one of the
    /// `lanes`.
    #[inline(always)]
    pub fn traverse(
        &self,
        root: Span,
        queries: &Leaf<T, D>,
        lanes: u32,
        norm: Norm,
        bounds: &mut Bounds<T>,
        collector: &mut impl Collector<T>,
    ) {
        let mut stack = [(root, lanes); STACK];
        let mut depth = usize::from(root.len > 0);
        while depth > 0 {
            depth -= 1;
            let (span, lanes) = stack[depth];
            let node = &self.nodes[span.node as usize];
            let gaps = gaps(node, queries, norm);
            let mut lanes = lanes & T::at_most(&gaps, &bounds.distances);
            // The row settles ties, or a pile of duplicates would be scanned once for each of them.
            for lane in set_bits(lanes & T::at_most(&bounds.distances, &gaps)) {
                lanes ^= u32::from(node.lowest_row >= bounds.rows[lane]) << lane;
            }
            if lanes == 0 {
                continue;
            }
            if span.is_leaf() {
                let leaf = self.leaf(span.start);
                let present = first_lanes(span.len as usize);
                for lane in set_bits(lanes) {
                    let distances = distances(&leaf, queries, lane, norm);
                    let hits = present & T::at_most(&distances, &[bounds.distances[lane]; LEAF]);
                    collector.take(lane, hits, &distances, leaf.rows, bounds);
                }
                continue;
            }
            // Every query meets its nearer child first, even where the group disagrees on which
            // that is.
            let [left, right] = span.children();
            let left_first = T::at_most(queries.columns[node.axis as usize], &[node.split; LEAF]);
            for (child, lanes) in [
                (left, lanes & !left_first),
                (right, lanes),
                (left, lanes & left_first),
            ] {
                stack[depth] = (child, lanes);
                depth += usize::from(lanes != 0);
            }
        }
    }
}

/// Rounding is monotonic and the terms come in the order of [`distances`], so no point in the box
/// is closer.
#[inline(always)]
fn gaps<T: Float, const D: usize>(
    node: &Node<T, D>,
    queries: &Leaf<T, D>,
    norm: Norm,
) -> [T; LEAF] {
    sums::<T, D>(norm, |axis, lane| {
        node.offset(axis, queries.columns[axis][lane])
    })
}

#[inline(always)]
fn distances<T: Float, const D: usize>(
    leaf: &Leaf<T, D>,
    queries: &Leaf<T, D>,
    lane: usize,
    norm: Norm,
) -> [T; LEAF] {
    sums::<T, D>(norm, |axis, point| {
        queries.columns[axis][lane] - leaf.columns[axis][point]
    })
}

/// For each lane, the norm's sum over `difference(axis, lane)`.
#[inline(always)]
pub fn sums<T: Float, const D: usize>(
    norm: Norm,
    difference: impl Fn(usize, usize) -> T,
) -> [T; LEAF] {
    #[inline(always)]
    fn under<T: Float, const D: usize>(
        norm: Norm,
        difference: impl Fn(usize, usize) -> T,
    ) -> [T; LEAF] {
        let mut sums = [T::ZERO; LEAF];
        for axis in 0..D {
            for (lane, sum) in sums.iter_mut().enumerate() {
                *sum = norm.accumulate(*sum, difference(axis, lane));
            }
        }
        sums
    }
    // A constant norm keeps its branch out of the loops.
    match norm {
        Norm::L1 => under::<T, D>(Norm::L1, difference),
        Norm::SquaredL2 => under::<T, D>(Norm::SquaredL2, difference),
    }
}
