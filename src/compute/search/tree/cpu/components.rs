//! The components of a radius graph, by union-find during the traversal, with no lists.
//!
//! Sets hold places. First each leaf is joined within itself, and a box so small that all its
//! points are neighbours, a clique, is joined whole. Then each leaf meets the places before it. A
//! clique that a query's set already holds is passed over, so dense parts cost no more than others.

use super::for_each_group;
use super::lanes::{Ranked, Simd};
use super::traverse::{Bounds, Collector, Group};
use super::tree::{KdTree, LEAF, Leaf, Span};
use crate::compute::Result;
use crate::compute::graph::DisjointSets;
use crate::compute::host::{Scatter, set_bits};
use crate::compute::search::tree::geometry::Geometry;
use crate::data::{NONE, Progress, parallel};

/// For each of `count` rows, the lowest row that a chain of steps within `limit` leads to. A row
/// that is not finite has [`NONE`].
pub fn components<T: Ranked>(
    tree: &KdTree<T>,
    count: usize,
    geometry: Geometry,
    limit: T,
    progress: &Progress,
) -> Result<Vec<u32>> {
    progress.begin("Joining neighbours", 2 * tree.len() as u64);
    let sets = DisjointSets::new(tree.len());
    for_each_group(tree, tree, geometry, progress, |(), group| {
        Simd::dispatch(
            #[inline(always)]
            |simd| seed(&Group { simd, ..group }, limit, &sets),
        );
        Ok(())
    })?;
    for_each_group(tree, tree, geometry, progress, |(), group| {
        let mut joiner = Joiner {
            sets: &sets,
            limit,
            start: group.queries.start,
            own: [0; LEAF],
            theirs: [0; LEAF],
        };
        for lane in 0..group.queries.len {
            joiner.own[lane] = sets.root_of(joiner.start + lane as u32);
        }
        group.traverse(group.queries.lanes(), limit, &mut joiner);
        Ok(())
    })?;

    let roots = sets.into_roots();
    let mut lowest = tree.rows.clone();
    for (&root, &row) in roots.iter().zip(&tree.rows) {
        lowest[root as usize] = lowest[root as usize].min(row);
    }
    let mut by_row = parallel::collect(count, |_| NONE);
    let scatter = Scatter::new(&mut by_row);
    parallel::for_each(parallel::blocks(roots.len(), parallel::BLOCK), |places| {
        for place in places {
            let row = tree.rows[place] as usize;
            // SAFETY: a row has one place.
            let slot = unsafe { scatter.part(row..row + 1) };
            slot[0] = lowest[roots[place] as usize];
        }
    });
    Ok(by_row)
}

#[inline(always)]
fn is_clique<T: Ranked>(group: &Group<T>, span: Span, limit: T) -> bool {
    group.geometry.diameter(group.tree.bounding_box(span)) <= limit
}

/// Gives each of a leaf's points the first place of its largest clique, or else of its component
/// within the leaf.
#[inline(always)]
fn seed<T: Ranked>(group: &Group<T>, limit: T, sets: &DisjointSets) {
    let leaf = &group.queries;
    let mut span = group.root;
    while !span.is_leaf() && !is_clique(group, span, limit) {
        let [left, right] = span.children();
        span = if leaf.start < right.start {
            left
        } else {
            right
        };
    }
    if is_clique(group, span, limit) {
        return (0..leaf.len).for_each(|lane| sets.adopt(span.start, leaf.start + lane as u32));
    }
    let mut unseen = leaf.lanes();
    while unseen != 0 {
        let first = unseen.trailing_zeros();
        let mut waiting = 1u32 << first;
        unseen ^= waiting;
        while waiting != 0 {
            let lane = waiting.trailing_zeros();
            waiting ^= 1 << lane;
            sets.adopt(leaf.start + first, leaf.start + lane);
            if unseen != 0 {
                let distances = group.distances(lane as usize, leaf);
                let near = unseen & group.at_most(&distances, &[limit; LEAF]);
                waiting |= near;
                unseen ^= near;
            }
        }
    }
}

struct Joiner<'a, T> {
    sets: &'a DisjointSets,
    limit: T,
    /// The queries' first place.
    start: u32,
    /// A member of each query's set, and of each point's in the leaf at hand: lately its root.
    own: [u32; LEAF],
    theirs: [u32; LEAF],
}

#[inline(always)]
fn lanes_equal(members: &[u32; LEAF], member: u32) -> u32 {
    (0..LEAF).fold(0, |mask, lane| {
        mask | u32::from(members[lane] == member) << lane
    })
}

impl<T: Ranked> Collector<T> for Joiner<'_, T> {
    #[inline(always)]
    fn settle(&mut self, group: &Group<T>, span: Span, mut lanes: u32) -> u32 {
        if span.start >= self.start {
            return 0;
        }
        if is_clique(group, span, self.limit) {
            lanes &= !lanes_equal(&self.own, self.sets.root_of(span.start));
        }
        lanes
    }

    #[inline(always)]
    fn scan(&mut self, group: &Group<T>, lanes: u32, leaf: &Leaf<T>, bounds: &mut Bounds<T>) {
        (self.sets).parents_from(leaf.start, &mut self.theirs[..leaf.len]);
        for lane in set_bits(lanes) {
            self.join(lane, group.hits(lane, leaf, bounds).0);
        }
    }
}

impl<T> Joiner<'_, T> {
    #[inline(always)]
    fn join(&mut self, lane: usize, mut hits: u32) {
        while hits != 0 {
            let (own, other) = (self.own[lane], self.theirs[hits.trailing_zeros() as usize]);
            hits &= !lanes_equal(&self.theirs, other);
            if own == other {
                continue;
            }
            let root = self.sets.join(own, other);
            for member in self.own.iter_mut().chain(&mut self.theirs) {
                *member = if *member == own || *member == other {
                    root
                } else {
                    *member
                };
            }
        }
    }
}
