//! Farthest-point sampling on the CPU, a thread per batch.
//!
//! Every point keeps its gap to the samples so far, and every node its farthest point. A new sample
//! can only change the nodes that are nearer to it than their farthest point's gap, so it skips the
//! rest.

use super::tree::{KdTree, LEAF, Span};
use crate::compute::host::with_simd;
use crate::compute::search::Quota;
use crate::compute::search::tree::geometry::Geometry;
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

pub fn farthest<T: Float>(
    tree: &KdTree<T>,
    quotas: &[Quota],
    geometry: Geometry,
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
            geometry,
            gaps,
            of_nodes,
            sample_place: None,
            sample: vec![T::ZERO; tree.dim],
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

struct Sampler<'a, T> {
    tree: &'a KdTree<T>,
    root: Span,
    quota: Quota,
    geometry: Geometry,
    /// By place and by node, both counted from the root's.
    gaps: Vec<T>,
    of_nodes: Vec<Farthest<T>>,
    /// The latest sample's place and coordinates.
    sample_place: Option<u32>,
    sample: Vec<T>,
}

impl<T: Float> Sampler<'_, T> {
    fn choose(&mut self) -> u32 {
        let chosen = self.update(self.root);
        let offset = chosen.place - self.root.start;
        let lane = offset % LEAF as u32;
        let len = (self.root.len - (offset - lane)).min(LEAF as u32);
        let leaf = self.tree.leaf(chosen.place - lane, len);
        for (axis, value) in self.sample.iter_mut().enumerate() {
            *value = leaf.column(axis)[lane as usize];
        }
        self.sample_place = Some(chosen.place);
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
        let Some(place) = self.sample_place else {
            return true;
        };
        let bounds = self.tree.bounding_box(span);
        let [gap] = self.geometry.specialised(
            #[inline(always)]
            |geometry| geometry.gaps(|axis, _| self.sample[axis], bounds),
        );
        gap < farthest.gap || farthest.place == place
    }

    #[inline(always)]
    fn update_leaf(&mut self, span: Span) -> Farthest<T> {
        let leaf = self.tree.leaf(span.start, span.len);
        let gaps = &mut self.gaps[(span.start - self.root.start) as usize..][..span.len as usize];
        if let Some(place) = self.sample_place {
            let distances: [T; LEAF] = self.geometry.distances(
                |axis, _| self.sample[axis],
                |axis, point| leaf.column(axis)[point],
            );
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
