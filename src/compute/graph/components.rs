//! Connected components: weak ones by union-find, and strong ones by Tarjan's search.

use std::cmp::Reverse;

use super::DisjointSets;
use super::tasks::row_tasks;
use crate::compute::Result;
use crate::data::{Graph, NONE, Progress, parallel};

/// Each node's component, whatever the edges' directions. They are numbered from the largest, and
/// equal ones by their first node.
pub fn components(graph: &Graph) -> Vec<u32> {
    let sets = DisjointSets::new(graph.node_count());
    parallel::for_each(row_tasks(graph.offsets()), |run| {
        for node in run.start as u32..run.end as u32 {
            let row = graph.neighbours(node).iter();
            // An undirected edge stands in both of its rows.
            let once = row.take_while(|&&other| graph.is_directed() || other < node);
            once.fold(node, |root, &other| sets.join(root, other));
        }
    });
    numbered_by_size(sets.into_roots())
}

/// As [`components`], where each node of one can reach every other along the arcs.
pub fn strong_components(graph: &Graph, progress: &Progress) -> Result<Vec<u32>> {
    if !graph.is_directed() {
        return Ok(components(graph));
    }
    progress.begin("Finding components", graph.node_count() as u64);
    let mut roots = vec![0; graph.node_count()];
    each_strong_component(graph, progress, |members| {
        for &member in members.iter() {
            roots[member as usize] = members[0];
        }
        Ok(())
    })?;
    Ok(numbered_by_size(roots))
}

/// Gives `take` the members of each strong component, after those of all that it leads to.
pub(super) fn each_strong_component(
    graph: &Graph,
    progress: &Progress,
    mut take: impl FnMut(&mut [u32]) -> Result<()>,
) -> Result<()> {
    let nodes = graph.node_count();
    // 0 before the search meets a node, then its place in `open` from 1, and `NONE` once it has
    // its component.
    let mut places = vec![0; nodes];
    let mut open = Vec::new();
    // For each node on the way down: its arcs that are left, and the lowest place that it reaches.
    let mut visits = Vec::new();
    for start in 0..nodes as u32 {
        let mut unseen = (places[start as usize] == 0).then_some(start);
        loop {
            if let Some(node) = unseen.take() {
                open.push(node);
                places[node as usize] = open.len() as u32;
                visits.push((node, graph.neighbours(node).iter(), open.len() as u32));
                progress.advance(1)?;
            }
            let Some((node, arcs, lowest)) = visits.last_mut() else {
                break;
            };
            if let Some(&next) = arcs.next() {
                match places[next as usize] {
                    0 => unseen = Some(next),
                    place => *lowest = place.min(*lowest),
                }
                continue;
            }
            let (node, lowest) = (*node, *lowest);
            visits.pop();
            if lowest == places[node as usize] {
                let first = lowest as usize - 1;
                take(&mut open[first..])?;
                for member in open.drain(first..) {
                    places[member as usize] = NONE;
                }
            } else if let Some((_, _, above)) = visits.last_mut() {
                *above = lowest.min(*above);
            }
        }
    }
    Ok(())
}

/// How many nodes each group has, from group 0 to the highest.
pub fn group_sizes(groups: &[u32]) -> Vec<u32> {
    let mut sizes = vec![0; groups.iter().max().map_or(0, |&last| last as usize + 1)];
    for &group in groups {
        sizes[group as usize] += 1;
    }
    sizes
}

/// Renumbers groups from the largest, and equal ones by their first node.
pub(super) fn numbered_by_size(groups: Vec<u32>) -> Vec<u32> {
    Components::of_groups(groups, 1).labels
}

/// Rows in groups. Those are numbered from the largest, and equal ones by their first row.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Components {
    /// Each row's group, or [`NONE`].
    pub labels: Vec<u32>,
    /// How many rows each group has.
    pub sizes: Vec<u32>,
}

impl Components {
    /// From any numbering of the groups, in which a row may have [`NONE`]. A group needs `min_size` rows.
    #[doc(hidden)]
    pub fn of_groups(mut groups: Vec<u32>, min_size: usize) -> Self {
        let members = || groups.iter().filter(|&&group| group != NONE);
        let mut sizes = vec![0u32; members().max().map_or(0, |&last| last as usize + 1)];
        let mut used = Vec::new();
        for &group in members() {
            if sizes[group as usize] == 0 {
                used.push(group);
            }
            sizes[group as usize] += 1;
        }
        let mut used = Vec::from_iter(used.into_iter().map(|group| (sizes[group as usize], group)));
        used.retain(|&(size, _)| size as usize >= min_size);
        used.sort_by_key(|&(size, _)| Reverse(size));
        let mut numbers = sizes;
        numbers.fill(NONE);
        for (&(_, group), number) in used.iter().zip(0..) {
            numbers[group as usize] = number;
        }
        parallel::for_each(groups.chunks_mut(parallel::BLOCK), |block| {
            for group in block.iter_mut().filter(|group| **group != NONE) {
                *group = numbers[*group as usize];
            }
        });
        Self {
            labels: groups,
            sizes: used.into_iter().map(|(size, _)| size).collect(),
        }
    }
}
