//! The listed edges, by centre.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::compute::search::reduce::List;
use crate::data::parallel::{self, BLOCK, blocks};

/// Each centre's edges lie between two offsets, by their other end and then by their place in the list.
pub struct Listed {
    pub offsets: Vec<u32>,
    pub neighbours: Vec<u32>,
    places: Vec<u32>,
}

impl Listed {
    /// `centre` says which end of an edge that is.
    pub fn new(edges: &[[u32; 2]], centre: usize, count: usize) -> Self {
        let cursors = degrees(edges, centre, count);
        let mut offsets = vec![0; count + 1];
        for (row, cursor) in cursors.iter().enumerate() {
            offsets[row + 1] = offsets[row] + cursor.load(Relaxed);
            cursor.store(offsets[row], Relaxed);
        }
        let places = parallel::collect(edges.len(), |_| AtomicU32::new(0));
        for_each_run(edges, centre, &|row, run| {
            let first = cursors[row].fetch_add(run.len() as u32, Relaxed) as usize;
            for (slot, place) in places[first..].iter().zip(run) {
                slot.store(place as u32, Relaxed);
            }
        });
        let mut places = Vec::from_iter(places.into_iter().map(AtomicU32::into_inner));
        let neighbour = |place: u32| edges[place as usize][1 - centre];
        let mut rest = &mut places[..];
        let parts = blocks(count, BLOCK).map(|rows| {
            let length = (offsets[rows.end] - offsets[rows.start]) as usize;
            (
                rows,
                rest.split_off_mut(..length)
                    .expect("the offsets count the edges"),
            )
        });
        parallel::for_each(parts, |(rows, mut part)| {
            let mut keys = Vec::new();
            for row in rows {
                let length = (offsets[row + 1] - offsets[row]) as usize;
                let own = part.split_off_mut(..length).expect("as above");
                keys.clear();
                keys.extend(
                    (own.iter()).map(|&place| u64::from(neighbour(place)) << 32 | u64::from(place)),
                );
                keys.sort_unstable();
                for (place, &key) in own.iter_mut().zip(&keys) {
                    *place = key as u32;
                }
            }
        });
        Self {
            offsets,
            neighbours: parallel::collect(edges.len(), |slot| neighbour(places[slot])),
            places,
        }
    }

    pub fn neighbours_of(&self, centre: usize) -> &[u32] {
        &self.neighbours[self.offsets[centre] as usize..self.offsets[centre + 1] as usize]
    }

    /// Each edge's other end, and its place in the list.
    pub fn edges_of(&self, centre: usize) -> Vec<(u32, u32)> {
        let places = &self.places[self.offsets[centre] as usize..];
        let neighbours = self.neighbours_of(centre).iter().copied();
        neighbours.zip(places.iter().copied()).collect()
    }

    pub fn has_loop(&self, centre: usize) -> bool {
        (self.neighbours_of(centre).binary_search(&(centre as u32))).is_ok()
    }

    /// Whether a centre's edges lead once to each point of its list, and to no other but itself.
    pub fn leads_to(&self, list: List) -> bool {
        let own = self.neighbours_of(list.row);
        own.len() == list.indices.len() + usize::from(self.has_loop(list.row))
            && (list.indices.iter()).all(|row| own.binary_search(row).is_ok())
    }
}

/// How many edges have each of `count` points at this `end`.
pub fn degrees(edges: &[[u32; 2]], end: usize, count: usize) -> Vec<AtomicU32> {
    let degrees = parallel::collect(count, |_| AtomicU32::new(0));
    for_each_run(edges, end, &|row, run| {
        degrees[row].fetch_add(run.len() as u32, Relaxed);
    });
    degrees
}

/// Visits the places of consecutive edges that share an end. A search lists a centre's together.
fn for_each_run(
    edges: &[[u32; 2]],
    end: usize,
    visit: &(dyn Fn(usize, std::ops::Range<usize>) + Sync),
) {
    parallel::for_each(blocks(edges.len(), BLOCK), |places| {
        let mut first = places.start;
        for run in edges[places].chunk_by(|a, b| a[end] == b[end]) {
            visit(run[0][end] as usize, first..first + run.len());
            first += run.len();
        }
    });
}
