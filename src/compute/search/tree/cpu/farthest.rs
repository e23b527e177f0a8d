//! Farthest-point sampling on the CPU, a thread per batch.
//!
//! Every point keeps its gap to the samples so far, and every node its farthest point. A new sample
//! can only change the nodes that are nearer to it than their farthest point's gap, so it skips the
//! rest.

use super::traverse::sums;
use super::tree::{KdTree, LEAF, Span};
use crate::compute::host::with_simd;
use crate::compute::search::{Norm, Quota};
use crate::data::{Cancelled, Float, NONE, Progress, parallel};

/// Samples between two reports of progress.
const STRETCH: usize = 64;

/// A chosen point's gap is negative, so that even a copy of a sample comes before it.
#[derive(Clone, Copy)]
struct Farthest<T> {
    gap: T,
    row: u32,
    place: u32,
}

impl<T: Float> Farthest<T> {
    #[inline(always)]
    fn or(self, other: Self) -> Self {
        if other.gap > self.gap || (other.gap == self.gap && other.row < self.row) {
            other
        } else {
            self
        }
    }
}

pub fn farthest<T: Float, const D: usize>(
    tree: &KdTree<T, D>,
    quotas: &[Quota],
    norm: Norm,
    progress: &Progress,
) -> Result<Vec<u32>, Cancelled> {
    let batches = || {
        tree.roots
            .iter()
            .zip(quotas)
            .map(|(&root, &quota)| (root, quota, quota.count.min(root.len as usize)))
    };
    progress.begin("Sampling", batches().map(|(.., count)| count as u64).sum());
    let by_batch = parallel::try_map(batches(), |(root, quota, count)| {
        let unseen = Farthest {
            gap: T::INFINITY,
            row: NONE,
            place: NONE,
        };
        let gaps = vec![T::INFINITY; root.len as usize + LEAF];
        let of_nodes = vec![unseen; root.node_count()];
        let mut sampler = Sampler {
            tree,
            root,
            quota,
            norm,
            gaps,
            of_nodes,
            sample: None,
        };
        let mut rows = Vec::with_capacity(count);
        for turns in parallel::blocks(count, STRETCH) {
            rows.extend(turns.clone().map(|_| sampler.choose()));
            progress.advance(turns.len() as u64)?;
        }
        Ok(rows)
    })?;
    Ok(by_batch.concat())
}

struct Sampler<'a, T, const D: usize> {
    tree: &'a KdTree<T, D>,
    root: Span,
    quota: Quota,
    norm: Norm,
    /// By place and by node, both counted from the root's.
    gaps: Vec<T>,
    of_nodes: Vec<Farthest<T>>,
    /// The latest sample's place and coordinates.
    sample: Option<(u32, [T; D])>,
}

impl<T: Float, const D: usize> Sampler<'_, T, D> {
    fn choose(&mut self) -> u32 {
        let chosen = self.update(self.root);
        self.sample = Some((
            chosen.place,
            self.tree.leaf(chosen.place).columns.map(|column| column[0]),
        ));
        chosen.row
    }

    fn update(&mut self, span: Span) -> Farthest<T> {
        let entry = (span.node - self.root.node) as usize;
        if !with_simd(
            #[inline(always)]
            || self.may_change(span, self.of_nodes[entry]),
        ) {
            return self.of_nodes[entry];
        }
        self.of_nodes[entry] = if span.is_leaf() {
            with_simd(
                #[inline(always)]
                || self.update_leaf(span),
            )
        } else {
            let [left, right] = span.children();
            self.update(left).or(self.update(right))
        };
        self.of_nodes[entry]
    }

    #[inline(always)]
    fn may_change(&self, span: Span, farthest: Farthest<T>) -> bool {
        let Some((place, x)) = self.sample else {
            return true;
        };
        let node = &self.tree.nodes[span.node as usize];
        let gap = (0..D).fold(T::ZERO, |sum, axis| {
            self.norm.accumulate(sum, node.offset(axis, x[axis]))
        });
        gap < farthest.gap || farthest.place == place
    }

    #[inline(always)]
    fn update_leaf(&mut self, span: Span) -> Farthest<T> {
        let leaf = self.tree.leaf(span.start);
        let gaps = &mut self.gaps[(span.start - self.root.start) as usize..][..span.len as usize];
        if let Some((place, x)) = self.sample {
            let distances =
                sums::<T, D>(self.norm, |axis, point| x[axis] - leaf.columns[axis][point]);
            gaps.iter_mut()
                .zip(distances)
                .for_each(|(gap, distance)| *gap = if distance < *gap { distance } else { *gap });
            if let Some(gap) = gaps.get_mut(place.wrapping_sub(span.start) as usize) {
                *gap = T::from_f64(-1.0);
            }
        } else {
            gaps.iter_mut()
                .zip(leaf.rows)
                .for_each(|(gap, &row)| *gap = self.quota.first_gap(row));
        }
        let points = gaps
            .iter()
            .zip(leaf.rows)
            .zip(span.start..)
            .map(|((&gap, &row), place)| Farthest { gap, row, place });
        points.reduce(Farthest::or).expect("a leaf has points")
    }
}
