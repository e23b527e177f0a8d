//! A balanced kd-tree per batch, with leaves stored by column for SIMD.
//!
//! Median splits adapt to any distribution, and on a few cores they cost no more than sorting along
//! a curve.

use crate::compute::search::request::Cloud;
use crate::data::{Cancelled, Float, NONE, Progress, parallel};

/// Points in a leaf, and queries in a group: one bit each in a `u32`.
pub const LEAF: usize = 32;
/// Smaller subtrees are not worth handing to another thread.
const PARALLEL_POINTS: usize = 1 << 13;

#[derive(Clone, Copy)]
pub struct Node<T, const D: usize> {
    pub low: [T; D],
    pub high: [T; D],
    /// The left child ends, and the right one starts, at `split` on `axis`.
    pub split: T,
    pub axis: u32,
    pub lowest_row: u32,
}

impl<T: Float, const D: usize> Node<T, D> {
    /// How far `x` lies outside the box along one axis.
    #[inline(always)]
    pub fn offset(&self, axis: usize, x: T) -> T {
        let larger = |a: T, b: T| if a > b { a } else { b };
        larger(larger(self.low[axis] - x, x - self.high[axis]), T::ZERO)
    }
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

/// Dimensions past the data's own hold zeros, which change no distance.
pub struct KdTree<T, const D: usize> {
    /// Each runs a leaf past its last point, so that any leaf can be loaded whole. So does `rows`.
    columns: [Vec<T>; D],
    rows: Vec<u32>,
    pub nodes: Vec<Node<T, D>>,
    /// By batch.
    pub roots: Vec<Span>,
}

#[derive(Clone, Copy)]
struct Item<T, const D: usize> {
    x: [T; D],
    row: u32,
}

impl<T: Float, const D: usize> KdTree<T, D> {
    /// Leaves out the rows that are not finite or have no batch.
    pub fn build(cloud: Cloud<T>, progress: &Progress) -> Result<Self, Cancelled> {
        progress.begin("Indexing", cloud.len() as u64);
        let batch_of = |item: &Item<T, D>| {
            cloud
                .batches
                .map_or(0, |batches| batches[item.row as usize])
        };
        let mut items = parallel::collect(cloud.len(), |row| {
            let x = &cloud.values[row * cloud.dim..][..cloud.dim];
            Item {
                x: std::array::from_fn(|axis| *x.get(axis).unwrap_or(&T::ZERO)),
                row: row as u32,
            }
        });
        items.retain(|item| item.x.iter().all(|x| x.is_finite()) && batch_of(item) != NONE);
        if !items.is_sorted_by_key(batch_of) {
            let mut order = parallel::collect(items.len(), |place| {
                u64::from(batch_of(&items[place])) << 32 | place as u64
            });
            order.sort_unstable();
            items = parallel::collect(items.len(), |place| items[order[place] as u32 as usize]);
        }

        let mut roots = Vec::with_capacity(cloud.batch_count);
        let mut node = 0;
        let mut start = 0;
        for batch in 0..cloud.batch_count as u32 {
            let len = items[start..].partition_point(|item| batch_of(item) == batch);
            let root = Span {
                node: node as u32,
                start: start as u32,
                len: len as u32,
            };
            node += root.node_count();
            start += len;
            roots.push(root);
        }
        let blank = Node {
            low: [T::ZERO; D],
            high: [T::ZERO; D],
            split: T::ZERO,
            axis: 0,
            lowest_row: NONE,
        };
        let mut nodes = vec![blank; node];
        let mut other_items = &mut items[..];
        let mut other_nodes = &mut nodes[..];
        let parts: Vec<_> = roots
            .iter()
            .filter_map(|root| {
                let items = other_items
                    .split_off_mut(..root.len as usize)
                    .filter(|items| !items.is_empty())?;
                Some((items, other_nodes.split_off_mut(..root.node_count())?))
            })
            .collect();
        parallel::try_for_each(parts, |(items, nodes)| split(items, nodes, progress))?;

        let padded = items.len() + LEAF;
        let columns = std::array::from_fn(|axis| {
            parallel::collect(padded, |place| {
                items.get(place).map_or(T::ZERO, |item| item.x[axis])
            })
        });
        let rows = parallel::collect(padded, |place| {
            items.get(place).map_or(NONE, |item| item.row)
        });
        Ok(Self {
            columns,
            rows,
            nodes,
            roots,
        })
    }

    /// The `LEAF` points from `start` on.
    #[inline(always)]
    pub fn leaf(&self, start: u32) -> Leaf<'_, T, D> {
        #[inline(always)]
        fn at<V>(column: &[V], start: u32) -> &[V; LEAF] {
            column[start as usize..]
                .first_chunk()
                .expect("columns run a leaf past their last point")
        }
        let mut columns = [at(&self.columns[0], start); D];
        for (column, all) in columns.iter_mut().zip(&self.columns) {
            *column = at(all, start);
        }
        Leaf {
            columns,
            rows: at(&self.rows, start),
        }
    }
}

pub struct Leaf<'a, T, const D: usize> {
    pub columns: [&'a [T; LEAF]; D],
    pub rows: &'a [u32; LEAF],
}

/// Orders `items` into the subtree whose nodes are `nodes`.
fn split<T: Float, const D: usize>(
    items: &mut [Item<T, D>],
    nodes: &mut [Node<T, D>],
    progress: &Progress,
) -> Result<(), Cancelled> {
    let (node, below) = nodes
        .split_first_mut()
        .expect("a subtree with points has a root");
    let mut low = items[0].x;
    let mut high = items[0].x;
    let mut lowest_row = NONE;
    for item in items.iter() {
        for axis in 0..D {
            low[axis] = if item.x[axis] < low[axis] {
                item.x[axis]
            } else {
                low[axis]
            };
            high[axis] = if item.x[axis] > high[axis] {
                item.x[axis]
            } else {
                high[axis]
            };
        }
        lowest_row = lowest_row.min(item.row);
    }
    *node = Node {
        low,
        high,
        lowest_row,
        ..*node
    };
    let span = Span {
        node: 0,
        start: 0,
        len: items.len() as u32,
    };
    if span.is_leaf() {
        return Ok(());
    }

    let extent = |axis: usize| high[axis] - low[axis];
    let axis = (0..D).fold(0, |widest, axis| {
        if extent(axis) > extent(widest) {
            axis
        } else {
            widest
        }
    });
    let [left, _] = span.children();
    if extent(axis) > T::ZERO {
        items.select_nth_unstable_by(left.len as usize, |a, b| {
            if a.x[axis] < b.x[axis] {
                std::cmp::Ordering::Less
            } else {
                (a.x[axis] > b.x[axis]).cmp(&false)
            }
        });
    } else {
        // Copies of one point go in row order, so that a search meets the lowest rows first and
        // prunes the rest.
        items.select_nth_unstable_by_key(left.len as usize, |item| item.row);
    }
    node.axis = axis as u32;
    node.split = items[left.len as usize].x[axis];

    let is_large = items.len() > PARALLEL_POINTS;
    let (left_items, right_items) = items.split_at_mut(left.len as usize);
    let (left_nodes, right_nodes) = below.split_at_mut(left.node_count());
    if !is_large {
        return split(left_items, left_nodes, progress).and(split(
            right_items,
            right_nodes,
            progress,
        ));
    }
    let build = |items: &mut [Item<T, D>], nodes| {
        split(items, nodes, progress)?;
        progress.advance(if items.len() > PARALLEL_POINTS {
            0
        } else {
            items.len() as u64
        })
    };
    progress.check()?;
    let (left, right) = parallel::join(
        || build(left_items, left_nodes),
        || build(right_items, right_nodes),
    );
    left.and(right)
}
