//! Clusters by radius: the components of the radius graph, found without holding that graph.

use std::cmp::Reverse;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};

use super::Result;
use super::error::{check_filled, check_length, is_finite};
use super::work::Work;
use crate::compute::search::{Index, Queries};
use crate::compute::{Run, Timed};
use crate::data::parallel;

/// The attribute that holds the labels.
pub const CLUSTER: &str = "cluster";
const TASK_ROWS: usize = 1 << 10;

#[derive(Clone, Debug, PartialEq)]
pub struct Clusters {
    /// Each row's cluster, or −1. They are numbered from the largest, and equal ones by their first row.
    pub labels: Vec<i32>,
    pub sizes: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub clusters: usize,
    /// Points in the largest cluster, and in none.
    pub largest: usize,
    pub unclustered: usize,
}

impl Clusters {
    pub fn tally(&self) -> Tally {
        let sizes = || self.sizes.iter().map(|&size| size as usize);
        let unclustered = self.labels.len() - sizes().sum::<usize>();
        Tally { clusters: self.sizes.len(), largest: sizes().next().unwrap_or(0), unclustered }
    }
}

/// Joins points closer than `radius`. A group of fewer than `least_size` points is no cluster.
pub fn clusters(index: &Index, radius: f64, least_size: usize, run: &Run) -> Result<Timed<Clusters>> {
    let (points, mut work) = (index.points(), Work::new(run));
    check_length("the radius", radius)?;
    check_filled("the cloud", points)?;
    let parents = parallel::collect(points.len(), |row| AtomicU32::new(row as u32));
    let search = |queries: Queries, cap, run: &Run| {
        Ok(index.radius(queries, radius, Some(cap), run)?.map(|near| near.neighbours))
    };
    work.within(index, search, |whole, found| {
        parallel::for_each(whole.chunks(TASK_ROWS), |lists| {
            for &(place, row) in lists {
                // Each pair stands in both of its lists.
                let earlier = found.indices_of(place as usize).iter().filter(|&&other| other < row);
                earlier.for_each(|&other| join(&parents, row, other));
            }
        });
    })?;

    let clusters = work.measure(|| {
        let mut roots: Vec<u32> = parents.into_iter().map(AtomicU32::into_inner).collect();
        let mut counts = vec![0u32; roots.len()];
        // A parent comes before its children, so one pass in order reaches every root.
        for row in 0..roots.len() {
            roots[row] = roots[roots[row] as usize];
            counts[roots[row] as usize] += u32::from(is_finite(points, row));
        }
        let mut kept = Vec::from_iter((0..counts.len()).filter(|&root| counts[root] as usize >= least_size.max(1)));
        kept.sort_by_key(|&root| Reverse(counts[root]));
        let sizes = kept.iter().map(|&root| counts[root]).collect();
        let mut numbers = vec![-1; roots.len()];
        kept.into_iter().zip(0..).for_each(|(root, number)| numbers[root] = number);
        Clusters { labels: roots.into_iter().map(|root| numbers[root as usize]).collect(), sizes }
    });
    work.finish(clusters)
}

/// The higher root goes under the lower, so a group's root is its first row whatever the threads do.
fn join(parents: &[AtomicU32], mut a: u32, mut b: u32) {
    loop {
        (a, b) = (root_of(parents, a), root_of(parents, b));
        if a == b || parents[a.max(b) as usize].compare_exchange(a.max(b), a.min(b), Relaxed, Relaxed).is_ok() {
            return;
        }
    }
}

/// Halves the path on the way. Any ancestor is a sound parent, so a stale store does no harm.
fn root_of(parents: &[AtomicU32], mut node: u32) -> u32 {
    loop {
        let parent = parents[node as usize].load(Relaxed);
        let grandparent = parents[parent as usize].load(Relaxed);
        if parent == grandparent {
            return parent;
        }
        parents[node as usize].store(grandparent, Relaxed);
        node = grandparent;
    }
}
