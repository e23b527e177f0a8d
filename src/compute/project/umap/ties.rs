//! Turns neighbour lists into ties: UMAP's fuzzy memberships. `kernels/project/ties.cu` gives the
//! same bits.
//!
//! A row's nearest neighbour that is not its copy has strength 1, and the rest fall off at a rate
//! chosen so that all add up to log₂ (k + 1). That makes dense and sparse regions alike. A tie then
//! holds if either of its ends holds it.

use bytemuck::{Pod, Zeroable};

use super::powers::{exp2, log2};
use crate::data::{NONE, memory, parallel};

/// A strength of 1.
pub const FULL: u32 = 1 << 16;
/// Of the rate's logarithm, which starts at 0.
pub const BISECTIONS: usize = 16;
const FIRST_STEP: f32 = 8.0;
const TASK_ROWS: usize = 1024;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Tie {
    pub other: u32,
    /// From 0, for a list's padding, to [`FULL`].
    pub strength: u32,
}

/// Each row has the ties of its own list, and then those that only others list, in their order.
pub struct Ties {
    pub offsets: Vec<u64>,
    pub ties: Vec<Tie>,
}

impl Ties {
    /// Each row has `k` entries, nearest first.
    pub fn new(indices: &[u32], distance: &(dyn Fn(usize) -> f64 + Sync), k: usize) -> Self {
        let mut strengths = memory::zeroed::<f32>(indices.len());
        let tasks = strengths.chunks_mut(TASK_ROWS * k).enumerate();
        parallel::for_each(tasks, |(task, strengths)| {
            for (row, strengths) in (task * TASK_ROWS..).zip(strengths.chunks_mut(k)) {
                let found = indices[row * k..][..k].partition_point(|&other| other != NONE);
                weigh(&|rank| distance(row * k + rank), &mut strengths[..found]);
            }
        });
        let joined = parallel::collect(indices.len(), |entry| join(indices, &strengths, k, entry));

        let unreturned = || (0..indices.len()).filter(|&entry| joined[entry].1);
        let mut ends = vec![k as u64; indices.len() / k];
        for entry in unreturned() {
            ends[indices[entry] as usize] += 1;
        }
        let mut offsets = vec![0];
        for end in &mut ends {
            let start = offsets[offsets.len() - 1];
            offsets.push(start + *end);
            *end = start + k as u64;
        }
        let mut ties = memory::zeroed(offsets[ends.len()] as usize);
        for (entry, &(strength, _)) in joined.iter().enumerate() {
            let other = indices[entry];
            ties[offsets[entry / k] as usize + entry % k] = Tie { other, strength };
        }
        for entry in unreturned() {
            let end = &mut ends[indices[entry] as usize];
            ties[*end as usize] = Tie {
                other: (entry / k) as u32,
                strength: joined[entry].0,
            };
            *end += 1;
        }
        Self { offsets, ties }
    }

    #[inline(always)]
    pub fn of(&self, row: usize) -> &[Tie] {
        &self.ties[self.offsets[row] as usize..self.offsets[row + 1] as usize]
    }
}

/// Gives each of a row's neighbours its strength. Only the ratios of the distances count.
fn weigh(distance: &dyn Fn(usize) -> f64, strengths: &mut [f32]) {
    let count = strengths.len();
    let Some(nearest) = (0..count).map(distance).find(|&distance| distance > 0.0) else {
        return strengths.fill(1.0);
    };
    let span = (distance(count - 1) - nearest).max(f64::MIN_POSITIVE);
    let gaps = strengths;
    for (rank, gap) in gaps.iter_mut().enumerate() {
        *gap = ((distance(rank) - nearest).max(0.0) / span) as f32;
    }
    let wanted = log2(count as f32 + 1.0);
    let mut log_rate = 0.0;
    let mut step = FIRST_STEP;
    for _ in 0..BISECTIONS {
        let rate = exp2(log_rate);
        let sum = gaps.iter().fold(0.0, |sum, gap| sum + exp2(-gap * rate));
        log_rate += if sum > wanted { step } else { -step };
        step /= 2.0;
    }
    let rate = exp2(log_rate);
    for gap in gaps {
        *gap = exp2(-*gap * rate);
    }
}

/// An entry's strength from both of its ends, and whether the other end's list lacks it.
fn join(indices: &[u32], strengths: &[f32], k: usize, entry: usize) -> (u32, bool) {
    if indices[entry] == NONE {
        return (0, false);
    }
    let first = indices[entry] as usize * k;
    let back = (first..first + k).find(|&back| indices[back] as usize == entry / k);
    let own = strengths[entry];
    let returned = back.map_or(0.0, |back| strengths[back]);
    let strength = (own + returned - own * returned) * FULL as f32;
    (strength as u32, back.is_none())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strengths_fall_exponentially_from_the_nearest_that_is_no_copy() {
        let distances = [0.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];
        let mut strengths = [0.0; 7];
        weigh(&|rank| distances[rank], &mut strengths);
        assert_eq!(strengths[..2], [1.0; 2]);
        assert!((strengths.iter().sum::<f32>() - 3.0).abs() < 1e-3);
        assert!((strengths[2].powi(3) - strengths[4]).abs() < 1e-3);
    }

    #[test]
    fn a_tie_is_listed_once_at_each_end() {
        let ties = Ties::new(&[1, 0, 1, NONE], &|_| 1.0, 1);
        let others = |row| Vec::from_iter(ties.of(row).iter().map(|tie| (tie.other, tie.strength)));
        assert_eq!(others(0), [(1, FULL)]);
        assert_eq!(others(1), [(0, FULL), (2, FULL)]);
        assert_eq!(others(2), [(1, FULL)]);
        assert_eq!(others(3), [(NONE, 0)]);
    }
}
