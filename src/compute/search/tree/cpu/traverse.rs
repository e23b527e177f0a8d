//! One walk of the tree for a group of neighbouring queries, generic over what is collected.
//!
//! A box is held against all the group's queries at once, and a query against all of a leaf's
//! points at once. Both are plain loops over 32 lanes that the compiler turns into SIMD.

use super::lanes::{Ranked, Simd};
use super::tree::{KdTree, LEAF, Leaf, Span};
use crate::compute::host::set_bits;
use crate::compute::search::MAX_TREE_DIM;
use crate::compute::search::tree::geometry::{BoundingBox, Geometry, larger, smaller};
use crate::data::NONE;

/// For each query, the (distance, row) that a candidate must rank before.
pub struct Bounds<T> {
    pub distances: [T; LEAF],
    pub rows: [u32; LEAF],
}

impl<T: Copy> Bounds<T> {
    #[inline(always)]
    pub fn within(limit: T) -> Self {
        Self {
            distances: [limit; LEAF],
            rows: [NONE; LEAF],
        }
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, bound: (T, u32)) {
        (self.distances[lane], self.rows[lane]) = bound;
    }
}

pub trait Collector<T> {
    /// May deal with a subtree at once for some of the `lanes` that reach it. Gives the others.
    #[inline(always)]
    fn settle(&mut self, _group: &Group<T>, _span: Span, lanes: u32) -> u32 {
        lanes
    }

    /// Offers a leaf to the `lanes` whose bounds reach its box.
    fn scan(&mut self, group: &Group<T>, lanes: u32, leaf: &Leaf<T>, bounds: &mut Bounds<T>);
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
    pub simd: Simd,
}

impl<T: Ranked> Group<'_, T> {
    /// Offers the collector every point within `limit` that may rank before the bound of one of the
    /// `lanes`.
    pub fn traverse(&self, lanes: u32, limit: T, collector: &mut impl Collector<T>) {
        Simd::dispatch(
            #[inline(always)]
            |simd| {
                self.geometry.specialised(
                    #[inline(always)]
                    |geometry| {
                        Self {
                            geometry,
                            simd,
                            ..*self
                        }
                        .walk(lanes, limit, collector)
                    },
                )
            },
        )
    }

    /// A bit for each lane in which `a` is at most `b`.
    #[inline(always)]
    pub fn at_most(&self, a: &[T; LEAF], b: &[T; LEAF]) -> u32 {
        T::at_most(self.simd, a, b)
    }

    /// The leaf's points that lie within the distance of a query's bound, and the distances of all.
    #[inline(always)]
    pub fn hits(&self, lane: usize, leaf: &Leaf<T>, bounds: &Bounds<T>) -> (u32, [T; LEAF]) {
        let distances = self.distances(lane, leaf);
        let near = self.at_most(&distances, &[bounds.distances[lane]; LEAF]);
        (leaf.lanes() & near, distances)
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
        self.at_most(&reaches, &[limit; LEAF])
    }

    /// From each query to a subtree's box.
    #[inline(always)]
    fn gaps(&self, span: Span) -> [T; LEAF] {
        let bounds = self.tree.bounding_box(span);
        self.geometry
            .gaps(|axis, lane| self.coordinate(axis, lane), bounds)
    }

    /// The low and the high corner of the queries' box, on the first [`MAX_TREE_DIM`] axes.
    #[inline(always)]
    fn corners(&self) -> [[T; MAX_TREE_DIM]; 2] {
        let (mut low, mut high) = ([T::INFINITY; MAX_TREE_DIM], [-T::INFINITY; MAX_TREE_DIM]);
        for lane in 0..self.queries.len {
            for axis in 0..self.geometry.dim.min(MAX_TREE_DIM) {
                low[axis] = smaller(low[axis], self.coordinate(axis, lane));
                high[axis] = larger(high[axis], self.coordinate(axis, lane));
            }
        }
        [low, high]
    }

    /// Goes down from the top of the stack for as long as a box lies on one side of the splits. The
    /// subtrees on the other sides wait below. Gives their number.
    #[inline(always)]
    fn descend(&self, own: BoundingBox<T>, stack: &mut [(Span, u32); STACK]) -> usize {
        let mut depth = 0;
        while !stack[depth].0.is_leaf() {
            let node = &self.tree.nodes[stack[depth].0.node as usize];
            let [left, right] = stack[depth].0.children();
            (stack[depth].0, stack[depth + 1].0) = match node.axis as usize {
                axis if own.high[axis] <= node.split => (right, left),
                axis if own.low[axis] >= node.split => (left, right),
                _ => break,
            };
            depth += 1;
        }
        depth
    }

    #[inline(always)]
    fn walk(&self, lanes: u32, limit: T, collector: &mut impl Collector<T>) {
        if self.root.len == 0 {
            return;
        }
        let mut bounds = Bounds::within(limit);
        let mut stack = [(self.root, lanes); STACK];
        let [low, high] = &self.corners();
        let own = BoundingBox { low, high };
        let mut passed = match self.geometry.dim {
            ..=MAX_TREE_DIM => self.descend(own, &mut stack),
            _ => 0,
        };
        let mut depth = passed + 1;
        while depth > 0 {
            // Most subtrees beside the way down are far from the whole group, which one test shows.
            if depth == passed {
                let bound = |reach, lane: usize| larger(reach, bounds.distances[lane]);
                let reach = set_bits(lanes).fold(T::ZERO, bound);
                depth = 0;
                for place in 0..std::mem::take(&mut passed) {
                    let gap = self
                        .geometry
                        .between(own, self.tree.bounding_box(stack[place].0));
                    stack[depth] = stack[place];
                    depth += usize::from(gap <= reach);
                }
                continue;
            }
            depth -= 1;
            let (span, lanes) = stack[depth];
            let node = &self.tree.nodes[span.node as usize];
            let gaps = self.gaps(span);
            let mut lanes = lanes & self.at_most(&gaps, &bounds.distances);
            // The row settles ties, or a pile of duplicates would be scanned once for each of them.
            for lane in set_bits(lanes & self.at_most(&bounds.distances, &gaps)) {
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
                collector.scan(self, lanes, &leaf, &mut bounds);
                continue;
            }
            // Every query meets its nearer child first, even where the group disagrees on which
            // that is.
            let [left, right] = span.children();
            let values = self.queries.column(node.axis as usize);
            let mut left_first = self.at_most(values, &[node.split; LEAF]);
            let on_split = lanes & left_first & self.at_most(&[node.split; LEAF], values);
            // Sparse rows lie on the split in both children, so only the boxes can tell.
            if self.geometry.dim > MAX_TREE_DIM && on_split.count_ones() > 1 {
                left_first &= !on_split | self.at_most(&self.gaps(left), &self.gaps(right));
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
