//! Builds the kd-tree.
//!
//! Median splits adapt to any distribution, and on a few cores they cost no more than sorting along
//! a curve.

use super::select::{compare, select};
use super::tree::{KdTree, LEAF, Node, Span};
use crate::compute::search::MAX_TREE_DIM;
use crate::compute::search::request::Cloud;
use crate::compute::search::tree::geometry::{larger, smaller};
use crate::data::{Cancelled, Float, NONE, Progress, memory, parallel};

/// Smaller subtrees are not worth handing to another thread.
const PARALLEL_POINTS: usize = 1 << 13;
/// Rows that choose the axis of a split: where rows are long, and where they are short.
const AXIS_SAMPLES: [usize; 2] = [32, 256];

impl<T: Float> KdTree<T> {
    /// Leaves out the rows that are not finite or have no batch.
    pub fn build(cloud: Cloud<T>, progress: &Progress) -> Result<Self, Cancelled> {
        progress.begin("Indexing", cloud.len() as u64);
        match cloud.dim {
            ..=3 => Builder::<T, 3> { cloud, progress }.build(),
            4..=MAX_TREE_DIM => Builder::<T, MAX_TREE_DIM> { cloud, progress }.build(),
            _ => Builder::<T, 1> { cloud, progress }.build(),
        }
    }
}

/// What a split moves. A short row travels whole, padded with zeros. A long one stays where it is,
/// and only its value on the splitting axis travels.
#[derive(Clone, Copy)]
struct Item<T, const D: usize> {
    x: [T; D],
    row: u32,
}

/// A subtree's parts of the tree's arrays.
struct Subtree<'a, T, const D: usize> {
    items: &'a mut [Item<T, D>],
    values: &'a mut [T],
    nodes: &'a mut [Node<T>],
    corners: &'a mut [T],
}

impl<T, const D: usize> Subtree<'_, T, D> {
    /// Takes the parts for so many points and nodes off the front.
    fn split_off(&mut self, points: usize, nodes: usize, dim: usize) -> Self {
        let present = "the arrays were sized for every subtree";
        Self {
            items: self.items.split_off_mut(..points).expect(present),
            values: self.values.split_off_mut(..points * dim).expect(present),
            nodes: self.nodes.split_off_mut(..nodes).expect(present),
            corners: self
                .corners
                .split_off_mut(..2 * nodes * dim)
                .expect(present),
        }
    }

    fn reborrow(&mut self) -> Subtree<'_, T, D> {
        Subtree {
            items: self.items,
            values: self.values,
            nodes: self.nodes,
            corners: self.corners,
        }
    }
}

struct Builder<'a, T, const D: usize> {
    cloud: Cloud<'a, T>,
    progress: &'a Progress,
}

impl<T: Float, const D: usize> Builder<'_, T, D> {
    const CARRIES_ROWS: bool = D > 1;

    fn build(&self) -> Result<KdTree<T>, Cancelled> {
        let dim = self.cloud.dim;
        let mut items = self.items();
        let mut roots = Vec::with_capacity(self.cloud.batch_count);
        let mut node = 0;
        let mut start = 0;
        for batch in 0..self.cloud.batch_count as u32 {
            let len = items[start..].partition_point(|item| self.batch_of(item) == batch);
            let root = Span {
                node: node as u32,
                start: start as u32,
                len: len as u32,
            };
            node += root.node_count();
            start += len;
            roots.push(root);
        }

        let mut values = memory::zeroed(items.len() * dim + LEAF);
        let mut nodes = vec![Node::default(); node];
        let mut corners = memory::zeroed(2 * node * dim);
        let mut rest = Subtree {
            items: &mut items,
            values: &mut values,
            nodes: &mut nodes,
            corners: &mut corners,
        };
        let subtrees = roots
            .iter()
            .filter(|root| root.len > 0)
            .map(|root| rest.split_off(root.len as usize, root.node_count(), dim));
        parallel::try_for_each(subtrees, |subtree| self.fill(subtree))?;
        let rows = parallel::collect(items.len() + LEAF, |place| {
            items.get(place).map_or(NONE, |item| item.row)
        });
        Ok(KdTree {
            dim,
            values,
            rows,
            nodes,
            corners,
            roots,
        })
    }

    /// The rows that take part, by batch.
    fn items(&self) -> Vec<Item<T, D>> {
        let mut items = parallel::collect(self.cloud.len(), |row| {
            let x = self.cloud.row(row);
            let is_finite = x.iter().fold(true, |all, x| all & x.is_finite());
            Item {
                x: std::array::from_fn(|axis| *x.get(axis).unwrap_or(&T::ZERO)),
                row: if is_finite { row as u32 } else { NONE },
            }
        });
        items.retain(|item| item.row != NONE && self.batch_of(item) != NONE);
        if items.is_sorted_by_key(|item| self.batch_of(item)) {
            return items;
        }
        let mut order = parallel::collect(items.len(), |place| {
            u64::from(self.batch_of(&items[place])) << 32 | place as u64
        });
        order.sort_unstable();
        parallel::collect(items.len(), |place| items[order[place] as u32 as usize])
    }

    fn batch_of(&self, item: &Item<T, D>) -> u32 {
        self.cloud
            .batches
            .map_or(0, |batches| batches[item.row as usize])
    }

    fn fill(&self, mut subtree: Subtree<T, D>) -> Result<(), Cancelled> {
        let dim = self.cloud.dim;
        let span = Span {
            len: subtree.items.len() as u32,
            ..Span::default()
        };
        if span.is_leaf() {
            self.fill_leaf(subtree);
            return Ok(());
        }
        let [left, _] = span.children();
        let (axis, split) = self.split(subtree.items, left.len as usize);
        let root = subtree.split_off(0, 1, dim);
        let mut left = subtree.split_off(left.len as usize, left.node_count(), dim);
        let mut right = subtree;
        if span.len as usize > PARALLEL_POINTS {
            let fill = |child: Subtree<T, D>| {
                let len = child.items.len();
                self.fill(child)?;
                self.progress
                    .advance(if len > PARALLEL_POINTS { 0 } else { len as u64 })
            };
            self.progress.check()?;
            let (left, right) = parallel::join(|| fill(left.reborrow()), || fill(right.reborrow()));
            left.and(right)?;
        } else {
            self.fill(left.reborrow())?;
            self.fill(right.reborrow())?;
        }
        for low in 0..dim {
            let high = dim + low;
            root.corners[low] = smaller(left.corners[low], right.corners[low]);
            root.corners[high] = larger(left.corners[high], right.corners[high]);
        }
        root.nodes[0] = Node {
            split,
            axis: axis as u32,
            lowest_row: left.nodes[0].lowest_row.min(right.nodes[0].lowest_row),
        };
        Ok(())
    }

    fn fill_leaf(&self, leaf: Subtree<T, D>) {
        let (dim, len) = (self.cloud.dim, leaf.items.len());
        let (low, high) = leaf.corners.split_at_mut(dim);
        low.fill(T::INFINITY);
        high.fill(-T::INFINITY);
        let mut lowest_row = NONE;
        for (lane, item) in leaf.items.iter().enumerate() {
            let x = if Self::CARRIES_ROWS {
                &item.x[..dim]
            } else {
                self.cloud.row(item.row as usize)
            };
            include(low, high, x);
            for (axis, &value) in x.iter().enumerate() {
                leaf.values[axis * len + lane] = value;
            }
            lowest_row = lowest_row.min(item.row);
        }
        leaf.nodes[0].lowest_row = lowest_row;
    }

    /// Puts the `left` lowest items on the widest axis first. Gives that axis, and where they end.
    fn split(&self, items: &mut [Item<T, D>], left: usize) -> (usize, T) {
        let count = AXIS_SAMPLES[usize::from(Self::CARRIES_ROWS)];
        let widest = self.widest_in_sample(items, (items.len() / count).max(1));
        let widest = widest.or_else(|| self.widest_in_sample(items, 1));
        let axis = widest.unwrap_or(0);
        let slot = if Self::CARRIES_ROWS { axis } else { 0 };
        if !Self::CARRIES_ROWS {
            for item in items.iter_mut() {
                item.x[slot] = self.cloud.row(item.row as usize)[axis];
            }
        }
        if widest.is_none() {
            // Copies of one point go in row order, so that a search meets the lowest rows first and
            // prunes the rest.
            items.select_nth_unstable_by_key(left, |item| item.row);
        } else if Self::CARRIES_ROWS {
            select(items, left, move |item| item.x[slot.min(D - 1)]);
        } else {
            // In sparse rows the median is one of many zeros, and the other columns must part those.
            let row = |item: &Item<T, D>| self.cloud.row(item.row as usize);
            items.select_nth_unstable_by(left, |a, b| {
                compare(a.x[slot], b.x[slot]).then_with(|| {
                    let differing = row(a).iter().zip(row(b)).find(|(x, y)| x != y);
                    differing.map_or(a.row.cmp(&b.row), |(&x, &y)| compare(x, y))
                })
            });
        }
        (axis, items[left].x[slot])
    }

    fn widest_in_sample(&self, items: &[Item<T, D>], step: usize) -> Option<usize> {
        if Self::CARRIES_ROWS {
            let (mut low, mut high) = (items[0].x, items[0].x);
            for item in items.iter().step_by(step) {
                include(&mut low, &mut high, &item.x);
            }
            return widest_axis(&low, &high);
        }
        let mut low = self.cloud.row(items[0].row as usize).to_vec();
        let mut high = low.clone();
        for item in items.iter().step_by(step) {
            include(&mut low, &mut high, self.cloud.row(item.row as usize));
        }
        widest_axis(&low, &high)
    }
}

#[inline(always)]
fn include<T: Float>(low: &mut [T], high: &mut [T], x: &[T]) {
    for ((low, high), &x) in low.iter_mut().zip(high).zip(x) {
        *low = smaller(x, *low);
        *high = larger(x, *high);
    }
}

/// `None` for a box that is a point.
fn widest_axis<T: Float>(low: &[T], high: &[T]) -> Option<usize> {
    let mut widest = None;
    let mut extent = T::ZERO;
    for (axis, (&low, &high)) in low.iter().zip(high).enumerate() {
        if high - low > extent {
            widest = Some(axis);
            extent = high - low;
        }
    }
    widest
}
