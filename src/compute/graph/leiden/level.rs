//! The graph that one level of the method works on: the given one, or one whose nodes are groups.

use std::borrow::Cow;
use std::ops::{AddAssign, Range, SubAssign};

use super::groups::Groups;
use super::ties::Ties;
use crate::compute::Result;
use crate::compute::graph::tasks::{TASK_SIZE, balanced, with_parts};
use crate::compute::host::prefetch;
use crate::data::{Cancelled, Graph, Progress, memory, parallel};

/// How many nodes ahead a row is fetched.
const PREFETCH_NODES: usize = 4;

/// The weight of the arcs that leave some nodes, and of those that reach them. An undirected edge
/// gives each of its ends half of both.
#[derive(Clone, Copy, Default)]
pub struct Volume {
    pub out: f64,
    pub into: f64,
}

impl Volume {
    /// In proportion to the weight that chance would put between two sets of nodes.
    #[inline]
    pub fn times(self, other: Self) -> f64 {
        self.out * other.into + self.into * other.out
    }
}

impl AddAssign for Volume {
    fn add_assign(&mut self, other: Self) {
        self.out += other.out;
        self.into += other.into;
    }
}

impl SubAssign for Volume {
    fn sub_assign(&mut self, other: Self) {
        self.out -= other.out;
        self.into -= other.into;
    }
}

/// An undirected graph. Its self-loops count only through the volumes.
pub struct Level<'a> {
    /// Where each node's arcs start and end. There may be gaps between the rows.
    rows: Vec<[u32; 2]>,
    arc_count: usize,
    targets: Cow<'a, [u32]>,
    weights: Option<Vec<f32>>,
    pub volumes: Vec<Volume>,
    /// Turns [`Volume::times`] into the weight that an edge must beat.
    pub chance: f64,
}

impl<'a> Level<'a> {
    /// `weigh` gives what each of the graph's weights counts for.
    pub fn of(
        graph: &'a Graph,
        weigh: impl Fn(f64) -> f64 + Sync,
        volumes: Vec<Volume>,
        chance: f64,
    ) -> Self {
        let narrow =
            |weights: &[f64]| parallel::collect(weights.len(), |arc| weigh(weights[arc]) as f32);
        Self {
            rows: parallel::collect(volumes.len(), |node| {
                [node, node + 1].map(|end| graph.offsets()[end])
            }),
            arc_count: graph.targets().len(),
            targets: graph.targets().into(),
            weights: graph.weights().map(narrow),
            volumes,
            chance,
        }
    }

    pub fn node_count(&self) -> usize {
        self.volumes.len()
    }

    pub fn arc_count(&self) -> usize {
        self.arc_count
    }

    #[inline]
    pub fn arcs_of(&self, node: u32) -> Range<usize> {
        let [start, end] = self.rows[node as usize];
        start as usize..end as usize
    }

    #[inline]
    pub fn neighbours(&self, node: u32) -> &[u32] {
        &self.targets[self.arcs_of(node)]
    }

    /// Adds the weights of a node's edges to the groups of their other ends.
    #[inline(always)]
    pub fn add_ties(&self, node: u32, ties: &mut Ties, group_of: impl Fn(u32) -> u32) {
        let arcs = self.arcs_of(node);
        let row = self.targets[arcs.clone()].iter();
        let tie = |other: u32, weight: f32| (other != node).then(|| (group_of(other), weight));
        match &self.weights {
            None => ties.add_all(row.filter_map(|&other| tie(other, 1.0))),
            Some(weights) => {
                let weighted = row.zip(&weights[arcs]);
                ties.add_all(weighted.filter_map(|(&other, &weight)| tie(other, weight)));
            }
        }
    }

    /// Starts to fetch what the next of some scattered nodes will need: first where a row lies, then
    /// the row, and then its nodes' `labels`.
    #[inline(always)]
    pub fn prefetch<T>(&self, upcoming: &[u32], labels: &[T]) {
        if let Some(&node) = upcoming.get(2 * PREFETCH_NODES) {
            prefetch(&self.rows[node as usize]);
            prefetch(&self.volumes[node as usize]);
            prefetch(&labels[node as usize]);
        }
        if let Some(&node) = upcoming.get(PREFETCH_NODES) {
            let arcs = self.arcs_of(node);
            for arc in [arcs.start, arcs.end] {
                prefetch(self.targets.as_ptr().wrapping_add(arc));
                if let Some(weights) = &self.weights {
                    prefetch(weights.as_ptr().wrapping_add(arc));
                }
            }
        }
        if let Some(&node) = upcoming.get(1) {
            for &other in self.neighbours(node) {
                prefetch(labels.as_ptr().wrapping_add(other as usize));
            }
        }
    }

    /// Runs of whole groups that have about `size` arcs and nodes.
    pub fn group_tasks(&self, groups: &Groups, size: usize) -> Vec<Range<usize>> {
        let mean_degree = self.arc_count() / self.node_count().max(1);
        balanced(
            &groups.offsets,
            0..groups.count(),
            size.div_ceil(mean_degree + 1),
        )
    }

    /// The graph whose nodes are the groups. `labels` has each node's.
    pub fn aggregated(
        &self,
        labels: &[u32],
        groups: &Groups,
        progress: &Progress,
    ) -> Result<Level<'static>> {
        let count = groups.count();
        let runs = self.group_tasks(groups, 4 * TASK_SIZE);
        let degree_sum = |nodes: &[u32]| {
            nodes
                .iter()
                .map(|&node| self.arcs_of(node).len())
                .sum::<usize>()
        };
        // Each task gets room for the most arcs that it could make, so that none are copied.
        let room =
            |run: &Range<usize>| degree_sum(groups.members_of(run.clone())).min(run.len() * count);
        let mut end = 0;
        let spans = Vec::from_iter(parallel::map(&runs, room).into_iter().map(|room| {
            end += room;
            end - room..end
        }));
        let mut targets = memory::zeroed(end);
        let mut weights = memory::zeroed(end);
        let mut rows = memory::zeroed(count);
        let mut volumes = parallel::collect(count, |_| Volume::default());

        let nodes = with_parts(runs.clone(), &mut rows).zip(with_parts(runs, &mut volumes));
        let arcs = with_parts(spans.clone(), &mut targets).zip(with_parts(spans, &mut weights));
        let counts = parallel::try_map(nodes.zip(arcs), |(nodes, arcs)| {
            let (((run, rows), (_, volumes)), ((span, targets), (_, weights))) = (nodes, arcs);
            progress.check()?;
            let mut upcoming = groups.members_of(run.clone());
            let mut ties = Ties::default();
            let mut filled = 0;
            for (group, (row, volume)) in run.zip(rows.iter_mut().zip(volumes)) {
                let members = groups.members_of(group..group + 1);
                ties.prepare(degree_sum(members), count);
                for &node in members {
                    self.prefetch(upcoming, labels);
                    upcoming = &upcoming[1..];
                    self.add_ties(node, &mut ties, |other| labels[other as usize]);
                    *volume += self.volumes[node as usize];
                }
                let start = filled;
                for tie in ties.drain().filter(|&(other, _)| other as usize != group) {
                    (targets[filled], weights[filled]) = tie;
                    filled += 1;
                }
                *row = [start, filled].map(|arc| (span.start + arc) as u32);
            }
            Ok::<_, Cancelled>(filled)
        })?;
        Ok(Level {
            rows,
            arc_count: counts.into_iter().sum(),
            targets: targets.into(),
            weights: Some(weights),
            volumes,
            chance: self.chance,
        })
    }
}
