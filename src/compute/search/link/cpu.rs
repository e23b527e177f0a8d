//! Turns each point's list of neighbours into an undirected graph.
//!
//! Distances are symmetric to the bit and lists are sorted, so a list includes a point exactly if
//! that point is nearer than its last entry. Only a tie with the last entry needs a look at the
//! indices.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::compute::Result;
use crate::compute::host::{Scatter, check_room};
use crate::data::parallel::{self, BLOCK, blocks};
use crate::data::{Graph, GraphError, NONE, Neighbours, Progress, memory};

fn includes(lists: &Neighbours, node: u32, other: usize, distance: f64) -> bool {
    let entries = lists.entries(node as usize);
    let farthest = lists.distance(entries.end - 1);
    let mut tied = entries
        .rev()
        .take_while(|&entry| lists.distance(entry) == distance);
    distance < farthest || tied.any(|entry| lists.indices[entry] as usize == other)
}

/// Keeps the arcs that both ends list, and unless `mutual` the others too, with their reverses.
pub fn link(lists: &Neighbours, mutual: bool, progress: &Progress) -> Result<Graph> {
    let count = lists.query_count();
    progress.begin("Linking neighbours", count as u64);
    let degrees = parallel::collect(count, |_| AtomicU32::new(0));
    let add = |node: usize, arcs: usize| degrees[node].fetch_add(arcs as u32, Relaxed);
    // By block of nodes: whether each entry's other end lists the node too.
    let returned = parallel::try_map(blocks(count, BLOCK), |nodes| {
        let mut returned = Vec::new();
        for node in nodes.clone() {
            let first = returned.len();
            returned.extend(
                lists
                    .of(node)
                    .map(|(other, distance)| includes(lists, other, node, distance)),
            );
            let own = returned[first..].iter().zip(lists.indices_of(node));
            add(
                node,
                own.clone()
                    .filter(|(is_returned, _)| **is_returned || !mutual)
                    .count(),
            );
            own.filter(|(is_returned, _)| !**is_returned && !mutual)
                .for_each(|(_, &other)| _ = add(other as usize, 1));
        }
        progress.advance(nodes.len() as u64).map(|()| returned)
    })?;

    let arcs: usize = degrees
        .iter()
        .map(|degree| degree.load(Relaxed) as usize)
        .sum();
    if arcs >= NONE as usize {
        return Err(GraphError::TooManyEdges(arcs).into());
    }
    check_room(4 * arcs as u128)?;
    // From here on, a node's degree is the cursor in its row.
    let mut offsets = vec![0];
    for degree in &degrees {
        let start = offsets[offsets.len() - 1];
        offsets.push(start + degree.swap(start, Relaxed));
    }
    let mut targets = memory::zeroed(arcs);
    let scatter = Scatter::new(&mut targets);
    let put = |source: usize, targets: &[u32]| {
        let first = add(source, targets.len()) as usize;
        // SAFETY: the cursor gives each call its own part of the source's row.
        unsafe { scatter.part(first..first + targets.len()) }.copy_from_slice(targets);
    };
    parallel::for_each(blocks(count, BLOCK).zip(returned), |(nodes, returned)| {
        let mut returned = returned.into_iter();
        let mut own = Vec::new();
        for node in nodes {
            own.clear();
            for (&other, is_returned) in lists.indices_of(node).iter().zip(&mut returned) {
                own.extend((is_returned || !mutual).then_some(other));
                if !is_returned && !mutual {
                    put(other as usize, &[node as u32]);
                }
            }
            put(node, &own);
        }
    });
    progress.check()?;
    parallel::for_each(blocks(count, BLOCK), |nodes| {
        // SAFETY: rows do not overlap.
        nodes.for_each(|node| {
            unsafe { scatter.part(offsets[node] as usize..offsets[node + 1] as usize) }
                .sort_unstable()
        });
    });
    Ok(Graph::from_sorted_rows(offsets, targets, false))
}
