//! Refinement: splits each community into connected pieces, which the next level can move apart.
//!
//! Communities do not depend on each other here, so each thread takes whole ones.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::groups::Groups;
use super::level::Level;
use super::ties::Ties;
use crate::compute::Result;
use crate::compute::graph::tasks::TASK_SIZE;
use crate::data::{Cancelled, Progress, parallel};

/// Each node starts alone. If it still is at its turn, it joins the neighbouring piece of its
/// community that raises modularity most, to within `margin`.
/// Gives each node's piece, as the place of one of its
/// members in `communities`.
pub fn refine(
    level: &Level,
    communities: &Groups,
    margin: f64,
    progress: &Progress,
) -> Result<Vec<u32>> {
    let members = &communities.members;
    // A thread may read another community's pieces as they change, but they are never its own.
    let pieces = parallel::collect(members.len(), |_| AtomicU32::new(0));
    parallel::for_each(parallel::blocks(members.len(), parallel::BLOCK), |places| {
        for place in places {
            pieces[members[place] as usize].store(place as u32, Relaxed);
        }
    });
    parallel::try_for_each(level.group_tasks(communities, TASK_SIZE), |run| {
        let mut ties = Ties::default();
        let (mut volumes, mut is_joined) = (Vec::new(), Vec::new());
        for community in run {
            let places = communities.places_of(community..community + 1);
            let (first, size) = (places.start as u32, places.len() as u32);
            volumes.clear();
            volumes.extend(
                members[places.clone()]
                    .iter()
                    .map(|&node| level.volumes[node as usize]),
            );
            is_joined.clear();
            is_joined.resize(places.len(), false);
            // Pieces are counted from the community's first, and all others stand as one.
            let piece_of = |node: u32| {
                pieces[node as usize]
                    .load(Relaxed)
                    .wrapping_sub(first)
                    .min(size)
            };
            for (own, place) in places.enumerate() {
                level.prefetch(&members[place..], &pieces);
                if is_joined[own] || size == 1 {
                    continue;
                }
                let node = members[place];
                let volume = volumes[own];
                ties.prepare(level.arcs_of(node).len(), size as usize + 1);
                level.add_ties(node, &mut ties, piece_of);
                let (mut best, mut most) = (None, 0.0);
                for (piece, weight) in ties.drain() {
                    let Some(&other) = volumes.get(piece as usize) else {
                        continue;
                    };
                    let gain = f64::from(weight) - level.chance * volume.times(other);
                    if gain > most * margin {
                        (best, most) = (Some(piece), gain);
                    }
                }
                if let Some(piece) = best {
                    pieces[node as usize].store(first + piece, Relaxed);
                    volumes[piece as usize] += volume;
                    is_joined[piece as usize] = true;
                }
                progress.check()?;
            }
        }
        Ok::<_, Cancelled>(())
    })?;
    Ok(pieces.into_iter().map(AtomicU32::into_inner).collect())
}
