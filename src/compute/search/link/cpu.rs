//! Turns each point's list of neighbours into an undirected graph.
//!
//! Distances are symmetric to the bit and lists are sorted, so a list includes a point exactly if
//! that point is nearer than its last entry. Only a tie with the last entry needs a look at the
//! indices.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::{Linked, Linking};
use crate::compute::Result;
use crate::compute::graph::DisjointSets;
use crate::compute::host::{Scatter, check_room, prefetch, with_simd};
use crate::compute::search::{Components, Neighbourhood};
use crate::data::parallel::{self, BLOCK, blocks};
use crate::data::{Graph, GraphError, NONE, Neighbours, Progress, memory};

/// A list or a row this short is read whole, without a branch to mispredict.
const SHORT: usize = 16;
/// A list is fetched this many nodes before its turn, which is before most neighbours ask for it.
const AHEAD: usize = 96;
/// The lists of its neighbours are fetched this many before, since some lie in another leaf.
const NEARLY_DUE: usize = 8;

/// Whether [`link`] does, for such lists.
pub fn reads_distances(neighbourhood: Neighbourhood) -> bool {
    neighbourhood.most().is_none_or(|most| most > SHORT)
}

/// Whether the other end of one of `node`'s entries lists it too.
#[inline(always)]
fn is_returned(lists: &Neighbours, node: u32, entry: usize) -> bool {
    let entries = lists.entries(lists.indices[entry] as usize);
    if entries.len() <= SHORT {
        // Steps of one length become SIMD.
        let (steps, rest) = lists.indices[entries].as_chunks::<4>();
        let has = |listed: &[u32]| listed.iter().fold(false, |has, &it| has | (it == node));
        return steps
            .iter()
            .fold(has(rest), |found, step| found | has(step));
    }
    let distance = lists.distance(entry);
    let farthest = lists.distance(entries.end - 1);
    let mut tied = entries
        .rev()
        .take_while(|&entry| lists.distance(entry) == distance);
    distance < farthest || tied.any(|entry| lists.indices[entry] == node)
}

/// Keeps the arcs that both ends list, and unless they must be mutual the others too, with their
/// reverses. `order` has every node with a list, and keeps neighbours close, for the cache's sake.
pub fn link(
    lists: &Neighbours,
    order: Option<&[u32]>,
    linking: Linking,
    progress: &Progress,
) -> Result<Linked> {
    let count = lists.query_count();
    let sets = linking.with_components.then(|| DisjointSets::new(count));
    let loose = loose_arcs(lists, order, linking.mutual, sets.as_ref(), progress)?;
    let own = |node| match linking.mutual {
        true => &[],
        false => lists.indices_of(node),
    };
    let degrees = parallel::collect(count, |node| AtomicU32::new(own(node).len() as u32));
    let add_one = |node: u32| degrees[node as usize].fetch_add(1, Relaxed) as usize;
    parallel::for_each(&loose, |arcs| {
        for &[source, _] in arcs {
            add_one(source);
        }
    });

    let arcs: usize = degrees
        .iter()
        .map(|degree| degree.load(Relaxed) as usize)
        .sum();
    if arcs >= NONE as usize {
        return Err(GraphError::TooManyEdges(arcs).into());
    }
    check_room(4 * arcs as u128)?;
    // From here on, a node's degree is the cursor in its row.
    let mut offsets = memory::zeroed(count + 1);
    for (node, degree) in degrees.iter().enumerate() {
        offsets[node + 1] = offsets[node] + degree.load(Relaxed);
        degree.store(offsets[node], Relaxed);
    }
    let mut targets = memory::zeroed(arcs);
    let scatter = Scatter::new(&mut targets);
    parallel::for_each(loose, |arcs| {
        // An atomic waits for all earlier stores, so the stores that miss the cache come apart.
        let slots = Vec::from_iter(arcs.iter().map(|&[source, _]| add_one(source)));
        for (slot, [_, target]) in slots.into_iter().zip(arcs) {
            // SAFETY: the cursor gives each arc its own slot.
            let slot = unsafe { scatter.part(slot..slot + 1) };
            slot[0] = target;
        }
    });
    progress.check()?;
    parallel::for_each(blocks(count, BLOCK), |nodes| {
        with_simd(
            #[inline(always)]
            || {
                for node in nodes {
                    let (start, end) = (offsets[node] as usize, offsets[node + 1] as usize);
                    // SAFETY: rows do not overlap.
                    let row = unsafe { scatter.part(start..end) };
                    let own = own(node);
                    row[end - start - own.len()..].copy_from_slice(own);
                    sort_distinct(row);
                }
            },
        )
    });
    let components = sets.map(|sets| Components::of_groups(sets.into_roots(), 1));
    Ok((Graph::from_sorted_rows(offsets, targets, false), components))
}

/// The arcs that no copy of a whole list gives, in blocks: the mutual ones if only those count, and
/// else the reverses of the others. The ends of every edge are joined in `sets`.
fn loose_arcs(
    lists: &Neighbours,
    order: Option<&[u32]>,
    mutual: bool,
    sets: Option<&DisjointSets>,
    progress: &Progress,
) -> Result<Vec<Vec<[u32; 2]>>> {
    let count = order.map_or(lists.query_count(), <[u32]>::len);
    let node_at = |place: usize| order.map_or(place as u32, |order| order[place]);
    let fetch = |node: u32| {
        let entries = lists.entries(node as usize);
        for entry in [entries.start, entries.end.wrapping_sub(1)] {
            prefetch(lists.indices.as_ptr().wrapping_add(entry));
        }
        if let Some(sets) = sets {
            sets.prefetch(node);
        }
    };
    progress.begin("Linking neighbours", count as u64);
    parallel::try_map(blocks(count, BLOCK), |places| {
        let (mut arcs, mut filled) = (Vec::new(), 0);
        for place in places.clone() {
            fetch(node_at((place + AHEAD).min(count - 1)));
            let soon = node_at((place + NEARLY_DUE).min(count - 1));
            for &other in lists.indices_of(soon as usize) {
                fetch(other);
            }
            let node = node_at(place);
            let mut member = node;
            let entries = lists.entries(node as usize);
            arcs.resize(arcs.len().max(filled + entries.len()), [0; 2]);
            for (entry, &other) in entries.zip(lists.indices_of(node as usize)) {
                let is_returned = is_returned(lists, node, entry);
                // A branch on that would often be mispredicted.
                arcs[filled] = if mutual { [node, other] } else { [other, node] };
                filled += usize::from(is_returned == mutual);
                if let Some(sets) = sets.filter(|_| is_returned || !mutual) {
                    member = sets.join(member, other);
                }
            }
        }
        arcs.truncate(filled);
        progress.advance(places.len() as u64)?;
        Ok(arcs)
    })
}

/// In a short row, a value's place is the number of those below it.
#[inline(always)]
fn sort_distinct(row: &mut [u32]) {
    if row.len() > SHORT {
        return row.sort_unstable();
    }
    // Every loop has the same length, so that it becomes SIMD and has no branch to mispredict.
    let mut padded = [NONE; SHORT];
    padded[..row.len()].copy_from_slice(row);
    let mut places = [0u32; SHORT];
    for other in padded {
        for slot in 0..SHORT {
            places[slot] += u32::from(other < padded[slot]);
        }
    }
    let mut sorted = [NONE; SHORT];
    for slot in 0..SHORT {
        sorted[places[slot] as usize % SHORT] = padded[slot];
    }
    row.copy_from_slice(&sorted[..row.len()]);
}
