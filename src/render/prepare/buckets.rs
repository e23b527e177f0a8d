//! Sorts a layer's finite rows into buckets of neighbouring points, each small enough for a core's
//! cache.
//!
//! The buckets are the leaves of a kd-tree over a sample. So all threads share the top levels, in one
//! pass, where splits at exact medians would read every point at each level.

use std::cmp::Ordering;
use std::ops::Range;

use nalgebra::Vector3;

use crate::data::{Bounds, Float, Rows, memory, parallel, spread_rows};

/// A usual bucket has from this many points to twice as many.
const BUCKET: usize = 1 << 17;
const SAMPLES_PER_BUCKET: usize = 64;
const ROWS_PER_TASK: usize = 1 << 18;
/// Points that go down the tree side by side, so that none waits for its own last step.
const LANES: usize = 16;
/// Points from which the longest axis is judged.
const AXIS_SAMPLES: usize = 32;

#[derive(Clone, Copy)]
pub struct Entry<T> {
    pub position: [T; 3],
    pub row: u32,
}

pub struct Buckets<'a, T> {
    positions: &'a Rows<T>,
    pub count: usize,
    /// Each task's rows, by bucket.
    sorted: Vec<u32>,
    /// For each task: where in its rows each bucket starts.
    starts: Vec<Vec<usize>>,
}

/// An axis, and the least value on it that lies in the second child.
type Cut<T> = (usize, T);

impl<T: Float> Entry<T> {
    #[inline(always)]
    fn of(positions: &Rows<T>, row: usize) -> Self {
        Self {
            position: positions.position(row),
            row: row as u32,
        }
    }

    #[inline(always)]
    fn is_finite(&self) -> bool {
        let [x, y, z] = self.position;
        x.is_finite() & y.is_finite() & z.is_finite()
    }
}

impl<'a, T: Float> Buckets<'a, T> {
    pub fn of(positions: &'a Rows<T>) -> Self {
        let len = positions.len();
        let count = 1 << (len / BUCKET).max(1).ilog2();
        let sample = spread_rows(len, count * SAMPLES_PER_BUCKET);
        let sample = sample.map(|row| Entry::of(positions, row));
        let mut sample = Vec::from_iter(sample.filter(Entry::is_finite));
        let mut cuts = vec![(0, T::INFINITY); count];
        choose_cuts(&mut sample, 1, &mut cuts);
        let mut sorted = memory::zeroed(len);
        let tasks = parallel::blocks(len, ROWS_PER_TASK).zip(sorted.chunks_mut(ROWS_PER_TASK));
        let starts = parallel::map(tasks, |(rows, sorted)| {
            sort_by_bucket(positions, rows, &cuts, sorted)
        });
        Self {
            positions,
            count,
            sorted,
            starts,
        }
    }

    pub fn entries(&self, bucket: usize) -> Vec<Entry<T>> {
        let shares = || {
            let blocks = self.sorted.chunks(ROWS_PER_TASK).zip(&self.starts);
            blocks.map(|(rows, starts)| &rows[starts[bucket]..starts[bucket + 1]])
        };
        let mut entries = Vec::with_capacity(shares().map(<[u32]>::len).sum());
        for rows in shares() {
            for &row in rows {
                entries.push(Entry::of(self.positions, row as usize));
            }
        }
        entries
    }
}

/// Puts the `count` lowest along the longest axis first, and gives that axis.
pub fn partition<T: Float>(entries: &mut [Entry<T>], count: usize) -> usize {
    /// With a constant axis, a comparison is one instruction.
    fn along<T: Float, const AXIS: usize>(entries: &mut [Entry<T>], count: usize) {
        entries.select_nth_unstable_by(count, |a, b| compare(a.position[AXIS], b.position[AXIS]));
    }
    let axis = longest_axis(entries);
    [along::<T, 0>, along::<T, 1>, along::<T, 2>][axis](entries, count);
    axis
}

/// Only for values that are not NaN.
#[inline(always)]
pub fn compare<T: Float>(a: T, b: T) -> Ordering {
    if a < b {
        Ordering::Less
    } else if a > b {
        Ordering::Greater
    } else {
        Ordering::Equal
    }
}

/// Judged from a sample: a near miss costs little, and reading every point would double the time.
fn longest_axis<T: Float>(entries: &[Entry<T>]) -> usize {
    let mut bounds = Bounds::EMPTY;
    for entry in entries.iter().step_by(entries.len().div_ceil(AXIS_SAMPLES)) {
        bounds.include(entry.position.map(T::into));
    }
    (Vector3::from(bounds.max) - Vector3::from(bounds.min)).imax()
}

/// The root is node 1, and the children of a node are at twice its number and after that.
fn choose_cuts<T: Float>(sample: &mut [Entry<T>], node: usize, cuts: &mut [Cut<T>]) {
    if node >= cuts.len() || sample.is_empty() {
        return;
    }
    let middle = sample.len() / 2;
    let axis = partition(sample, middle);
    cuts[node] = (axis, sample[middle].position[axis]);
    let (low, high) = sample.split_at_mut(middle);
    choose_cuts(low, 2 * node, cuts);
    choose_cuts(high, 2 * node + 1, cuts);
}

/// A counting sort, which gives where each bucket starts. Rows that are not finite come
/// after the last.
fn sort_by_bucket<T: Float>(
    positions: &Rows<T>,
    rows: Range<usize>,
    cuts: &[Cut<T>],
    sorted: &mut [u32],
) -> Vec<usize> {
    let count = cuts.len();
    let mut buckets = Vec::with_capacity(rows.len());
    let mut entries = [Entry::of(positions, rows.start); LANES];
    for first in rows.clone().step_by(LANES) {
        let len = LANES.min(rows.end - first);
        for (lane, entry) in entries[..len].iter_mut().enumerate() {
            *entry = Entry::of(positions, first + lane);
        }
        let mut nodes = [1; LANES];
        for _ in 0..count.ilog2() {
            for (node, entry) in nodes.iter_mut().zip(&entries) {
                let (axis, value) = cuts[*node];
                *node = 2 * *node + usize::from(entry.position[axis] >= value);
            }
        }
        for (node, entry) in nodes[..len].iter().zip(&entries) {
            let bucket = if entry.is_finite() {
                node - count
            } else {
                count
            };
            buckets.push(bucket as u32);
        }
    }

    let mut starts = vec![0; count + 2];
    for &bucket in &buckets {
        starts[bucket as usize + 1] += 1;
    }
    for bucket in 0..=count {
        starts[bucket + 1] += starts[bucket];
    }
    let mut next = starts.clone();
    for (row, bucket) in rows.zip(buckets) {
        sorted[next[bucket as usize]] = row as u32;
        next[bucket as usize] += 1;
    }
    starts
}
