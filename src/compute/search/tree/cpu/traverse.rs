//! One walk of the tree for a group of neighbouring queries, generic over what is collected.
//!
//! A box is held against all the group's queries at once, and a query against all of a leaf's
//! points at once. Both are plain loops over 32 lanes that the compiler turns into SIMD.

use super::lanes::Ranked;
use super::tree::{KdTree, LEAF, Leaf, Span};
use crate::compute::host::{set_bits, with_simd};
use crate::compute::search::MAX_TREE_DIM;
use crate::compute::search::tree::geometry::Geometry;
use crate::data::NONE;

/// For each query, the (distance, row) that a candidate must rank before.
pub struct Bounds<T> {
    pub distances: [T; LEAF],
    pub rows: [u32; LEAF],
}

pub trait Collector<T> {
    /// May deal with a subtree at once for some of the `lanes` that reach it. Gives the others.
    #[inline(always)]
    fn settle(&mut self, _group: &Group<T>, _span: Span, lanes: u32) -> u32 {
        lanes
    }

    /// Offers query `lane` the leaf's points in `hits`, which lie within its bound's distance.
    fn take(
        &mut self,
        lane: usize,
        hits: u32,
        distances: &[T; LEAF],
        leaf: &Leaf<T>,
        bounds: &mut Bounds<T>,
    );
}

/// Each level of at most 27 leaves two subtrees waiting.
const STACK: usize = 64;

/// The queries of one leaf, and the tree of their batch.
#[derive(Clone, Copy)]
pub struct Group<'a, T> {
    pub tree: &'a KdTree<T>,
    pub root: Span,
    pub queries: Leaf<'a, T>,
    pub geometry: Geometry,
}

impl<T: Ranked> Group<'_, T> {
    /// Offers the collector every point within `limit` that may rank before the bound of one of the
    /// `lanes`.
    pub fn traverse(&self, lanes: u32, limit: T, collector: &mut impl Collector<T>) {
        with_simd(
            #[inline(always)]
            || {
                self.geometry.specialised(
                    #[inline(always)]
                    |geometry| Self { geometry, ..*self }.walk(lanes, limit, collector),
                )
            },
        )
    }

    /// From one query to each of a leaf's points.
    #[inline(always)]
    pub fn distances(&self, lane: usize, leaf: &Leaf<T>) -> [T; LEAF] {
        self.geometry.distances(
            |axis, _| self.queries.column(axis)[lane],
            |axis, point| leaf.column(axis)[point],
        )
    }

    #[inline(always)]
    pub fn coordinate(&self, axis: usize, lane: usize) -> T {
        self.queries.column(axis)[lane]
    }

    /// Lanes that have all of a subtree within `limit`.
    #[inline(always)]
    pub fn holding(&self, span: Span, limit: T) -> u32 {
        let bounds = self.tree.bounding_box(span);
        // A longer box lies within the limit of few queries, if of any.
        if self.geometry.diameter(bounds) > limit + limit {
            return 0;
        }
        let reaches = (self.geometry).reaches(|axis, lane| self.coordinate(axis, lane), bounds);
        T::at_most(&reaches, &[limit; LEAF])
    }

    /// From each query to a subtree's box.
    #[inline(always)]
    fn gaps(&self, span: Span) -> [T; LEAF] {
        let bounds = self.tree.bounding_box(span);
        self.geometry
            .gaps(|axis, lane| self.coordinate(axis, lane), bounds)
    }

    #[inline(always)]
    fn walk(&self, lanes: u32, limit: T, collector: &mut impl Collector<T>) {
        let mut bounds = Bounds {
            distances: [limit; LEAF],
            rows: [NONE; LEAF],
        };
        let mut stack = [(self.root, lanes); STACK];
        let mut depth = usize::from(self.root.len > 0);
        while depth > 0 {
            depth -= 1;
            let (span, lanes) = stack[depth];
            let node = &self.tree.nodes[span.node as usize];
            let gaps = self.gaps(span);
            let mut lanes = lanes & T::at_most(&gaps, &bounds.distances);
            // The row settles ties, or a pile of duplicates would be scanned once for each of them.
            for lane in set_bits(lanes & T::at_most(&bounds.distances, &gaps)) {
                lanes ^= u32::from(node.lowest_row >= bounds.rows[lane]) << lane;
            }
            if lanes != 0 {
                lanes = collector.settle(self, span, lanes);
            }
            if lanes == 0 {
                continue;
            }
            if span.is_leaf() {
                let leaf = self.tree.leaf(span.start, span.len);
                for lane in set_bits(lanes) {
                    let distances = self.distances(lane, &leaf);
                    let hits =
                        leaf.lanes() & T::at_most(&distances, &[bounds.distances[lane]; LEAF]);
                    collector.take(lane, hits, &distances, &leaf, &mut bounds);
                }
                continue;
            }
            // Every query meets its nearer child first, even where the group disagrees on which
            // that is.
            let [left, right] = span.children();
            let values = self.queries.column(node.axis as usize);
            let mut left_first = T::at_most(values, &[node.split; LEAF]);
            let on_split = lanes & left_first & T::at_most(&[node.split; LEAF], values);
            // Sparse rows lie on the split in both children, so only the boxes can tell.
            if self.geometry.dim > MAX_TREE_DIM && on_split.count_ones() > 1 {
                left_first &= !on_split | T::at_most(&self.gaps(left), &self.gaps(right));
            }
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
