//! Finds the corners that lie in one place, where a format repeats a vertex for each of its faces.

use std::hash::BuildHasher;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashMap;
use foldhash::fast::RandomState;

use crate::data::{Matrix, parallel};

/// For each row, the first row with the same coordinates. Each thread takes the places with one
/// hash.
pub fn first_in_place(positions: &Matrix) -> Vec<u32> {
    // Adding zero makes one place of 0 and −0.
    let place = |row: usize| {
        positions
            .position(row)
            .map(|coordinate| (coordinate + 0.0).to_bits())
    };
    let hasher = RandomState::default();
    let shard_count = rayon::current_num_threads().min(64) as u64;
    let shards = parallel::collect(positions.len(), |row| {
        (hasher.hash_one(place(row)) % shard_count) as u8
    });
    let firsts = parallel::collect(positions.len(), |_| AtomicU32::new(0));
    parallel::for_each(0..shard_count as u8, |shard| {
        let mut seen = HashMap::default();
        for row in memchr::memchr_iter(shard, &shards) {
            firsts[row].store(*seen.entry(place(row)).or_insert(row as u32), Relaxed);
        }
    });
    firsts.into_iter().map(AtomicU32::into_inner).collect()
}
