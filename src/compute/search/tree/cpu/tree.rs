//! A balanced kd-tree per batch, with leaves stored by column for SIMD.

use crate::compute::search::tree::geometry::BoundingBox;

/// Points in a leaf, and queries in a group: one bit each in a `u32`.
pub const LEAF: usize = 32;

#[derive(Clone, Copy, Default)]
pub struct Node<T> {
    /// The left child ends, and the right one starts, at `split` on `axis`.
    pub split: T,
    pub axis: u32,
    pub lowest_row: u32,
}

/// A subtree: its root, and the places of its points. Nodes lie in preorder, so none stores a
/// pointer.
#[derive(Clone, Copy, Default)]
pub struct Span {
    pub node: u32,
    pub start: u32,
    pub len: u32,
}

impl Span {
    #[inline(always)]
    pub fn is_leaf(self) -> bool {
        self.len as usize <= LEAF
    }

    #[inline(always)]
    pub fn children(self) -> [Self; 2] {
        let left_leaves = self.len.div_ceil(LEAF as u32) / 2;
        let left_len = left_leaves * LEAF as u32;
        [
            Self {
                node: self.node + 1,
                start: self.start,
                len: left_len,
            },
            Self {
                node: self.node + 2 * left_leaves,
                start: self.start + left_len,
                len: self.len - left_len,
            },
        ]
    }

    pub fn node_count(self) -> usize {
        (2 * (self.len as usize).div_ceil(LEAF)).saturating_sub(1)
    }
}

pub struct KdTree<T> {
    pub dim: usize,
    /// Leaf after leaf, and in each a column for each axis. This runs a leaf's column past its last
    /// point, so that any column can be loaded whole. So does `rows`.
    pub values: Vec<T>,
    /// By place.
    pub rows: Vec<u32>,
    pub nodes: Vec<Node<T>>,
    /// By node: the low corner of its box, and then the high one.
    pub corners: Vec<T>,
    /// By batch.
    pub roots: Vec<Span>,
}

impl<T> KdTree<T> {
    /// The number of points that take part.
    pub fn len(&self) -> usize {
        self.rows.len() - LEAF
    }

    /// The leaf of `len` points from place `start` on.
    #[inline(always)]
    pub fn leaf(&self, start: u32, len: u32) -> Leaf<'_, T> {
        Leaf {
            values: &self.values[start as usize * self.dim..],
            rows: whole(&self.rows[start as usize..]),
            start,
            len: len as usize,
        }
    }

    #[inline(always)]
    pub fn bounding_box(&self, span: Span) -> BoundingBox<'_, T> {
        let corners = &self.corners[span.node as usize * 2 * self.dim..][..2 * self.dim];
        let (low, high) = corners.split_at(self.dim);
        BoundingBox { low, high }
    }
}

/// Lanes from `len` on hold other values of the tree, which mean nothing here.
#[derive(Clone, Copy)]
pub struct Leaf<'a, T> {
    values: &'a [T],
    pub rows: &'a [u32; LEAF],
    pub start: u32,
    pub len: usize,
}

impl<'a, T> Leaf<'a, T> {
    #[inline(always)]
    pub fn column(&self, axis: usize) -> &'a [T; LEAF] {
        whole(&self.values[axis * self.len..])
    }

    /// The mask of the lanes that hold a point.
    #[inline(always)]
    pub fn lanes(&self) -> u32 {
        ((1u64 << self.len) - 1) as u32
    }
}

#[inline(always)]
fn whole<V>(column: &[V]) -> &[V; LEAF] {
    column
        .first_chunk()
        .expect("columns run a leaf past their last point")
}
