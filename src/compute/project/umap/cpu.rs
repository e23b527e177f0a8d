//! UMAP's epochs on the CPU. `kernels/project/epoch.cu` gives the same bits.
//!
//! In an epoch a row is drawn toward the ties that are due, the strong ones more often, and after
//! each is pushed from a few rows picked at random. It sees the others where they stood before the
//! epoch and has its own random numbers, so threads share nothing. One row's moves depend on each
//! other, so SIMD lanes hold different rows.

use std::array::from_fn;
use std::cmp::Reverse;
use std::ops::Range;

use super::PUSHES;
use super::powers::{clip, exp2, log2};
use super::ties::{FULL, Ties};
use crate::compute::cuda::abi::{Curve, Epoch};
use crate::compute::host::with_simd;
use crate::compute::walk::draws::mix;
use crate::data::parallel;

/// Rows that move together.
const LANES: usize = 256;
/// Lanes in a SIMD register.
const VECTOR: usize = 8;
/// The longest move along an axis, before the learning rate.
const LONGEST_MOVE: f32 = 4.0;
/// Added to a squared distance, so that rows which touch meet finite forces.
const PULL_SOFTENING: f32 = 1e-12;
const PUSH_SOFTENING: f32 = 1e-3;

pub struct Optimiser {
    pub ties: Ties,
    /// The finite rows.
    pub placed: Vec<u32>,
}

/// Some rows, with those that have the most to do first.
struct Lanes<const DIM: usize> {
    rows: [u32; LANES],
    at: [[f32; LANES]; DIM],
    /// The rows that they are about to move by.
    others: [u32; LANES],
    from: [[f32; DIM]; LANES],
}

impl Optimiser {
    /// The positions after the epoch. A row has `dim` of the values.
    pub fn run(&self, epoch: &Epoch, positions: &[f32], dim: usize) -> Vec<f32> {
        let mut moved = vec![0.0; positions.len()];
        parallel::for_each(
            moved.chunks_mut(LANES * dim).enumerate(),
            |(task, moved)| {
                let first = task * LANES;
                with_simd(
                    #[inline(always)]
                    || match dim {
                        2 => self.move_rows::<2>(epoch, positions, first, moved),
                        _ => self.move_rows::<3>(epoch, positions, first, moved),
                    },
                );
            },
        );
        moved
    }

    #[inline(always)]
    fn move_rows<const DIM: usize>(
        &self,
        epoch: &Epoch,
        positions: &[f32],
        first: usize,
        moved: &mut [f32],
    ) {
        let positions = positions.as_chunks::<DIM>().0;
        let moved = moved.as_chunks_mut::<DIM>().0;
        let mut due = Vec::new();
        let mut rows = Vec::with_capacity(moved.len());
        for row in first..first + moved.len() {
            rows.push((row, self.add_due(epoch, row, &mut due)));
        }
        rows.sort_unstable_by_key(|(_, list)| Reverse(list.len()));

        let mut lanes = Lanes::<DIM> {
            rows: [0; LANES],
            at: [[0.0; LANES]; DIM],
            others: [0; LANES],
            from: [[0.0; DIM]; LANES],
        };
        let mut states = [0; LANES];
        for (lane, &(row, _)) in rows.iter().enumerate() {
            lanes.rows[lane] = row as u32;
            for (column, value) in lanes.at.iter_mut().zip(positions[row]) {
                column[lane] = value;
            }
            states[lane] = mix(epoch.key.wrapping_add(row as u64)) as u32;
        }
        for round in 0..rows[0].1.len() {
            let busy = rows.partition_point(|(_, list)| list.len() > round);
            for (other, (_, list)) in lanes.others.iter_mut().zip(&rows[..busy]) {
                *other = due[list.start + round];
            }
            lanes.shift(busy, positions, epoch.rate, |square| {
                pull(epoch.curve, square)
            });
            for _ in 0..PUSHES {
                self.draw(&mut states[..busy], &mut lanes.others[..busy]);
                lanes.shift(busy, positions, epoch.rate, |square| {
                    push(epoch.curve, square)
                });
            }
        }
        for (lane, &(row, _)) in rows.iter().enumerate() {
            moved[row - first] = from_fn(|axis| lanes.at[axis][lane]);
        }
    }

    /// Adds the rows that pull `row` in this epoch, and tells where they are. A hub takes its ties
    /// in turns, which leaves its forces in proportion.
    #[inline(always)]
    fn add_due(&self, epoch: &Epoch, row: usize, due: &mut Vec<u32>) -> Range<usize> {
        let ties = self.ties.of(row);
        let stride = (ties.len() as u32).div_ceil(epoch.most_ties);
        let visit = epoch.number / stride;
        let start = due.len();
        let mut end = start;
        due.resize(start + ties.len().div_ceil(stride as usize), 0);
        for tie in ties[(epoch.number % stride) as usize..]
            .iter()
            .step_by(stride as usize)
        {
            let phase = (row as u32 ^ tie.other).wrapping_mul(0x9e37_79b9) >> 16;
            let clock = tie.strength.wrapping_mul(visit).wrapping_add(phase) % FULL;
            // A branch here would be mispredicted half of the time.
            due[end] = tie.other;
            end += usize::from(clock < tie.strength);
        }
        due.truncate(end);
        start..end
    }

    /// Picks a finite row for each state, by the high bits of a linear congruential generator.
    #[inline(always)]
    fn draw(&self, states: &mut [u32], others: &mut [u32]) {
        let count = u64::from(self.placed.len() as u32);
        for (state, other) in states.iter_mut().zip(&mut *others) {
            *state = state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
            *other = ((u64::from(*state) * count) >> 32) as u32;
        }
        if self.placed.len() + 1 < self.ties.offsets.len() {
            for other in others {
                *other = self.placed[*other as usize];
            }
        }
    }
}

impl<const DIM: usize> Lanes<DIM> {
    /// Moves the first `count` rows away from their others, by a share of their distance that
    /// depends on its square. A row does not move itself.
    #[inline(always)]
    fn shift(
        &mut self,
        count: usize,
        positions: &[[f32; DIM]],
        rate: f32,
        share: impl Fn(f32) -> f32,
    ) {
        // In a loop of their own, many of these reads are under way at once.
        for (from, &other) in self.from.iter_mut().zip(&self.others[..count]) {
            *from = positions[other as usize];
        }
        // Whole vectors are quicker than a tail.
        let padded = count.next_multiple_of(VECTOR).min(LANES);
        self.others[count..padded].copy_from_slice(&self.rows[count..padded]);
        for lane in 0..padded {
            let offset: [f32; DIM] = from_fn(|axis| self.at[axis][lane] - self.from[lane][axis]);
            let share = share(offset.iter().fold(0.0, |sum, value| sum + value * value));
            let is_itself = self.others[lane] == self.rows[lane];
            let rate = if is_itself { 0.0 } else { rate };
            for (at, offset) in self.at.iter_mut().zip(offset) {
                at[lane] += rate * clip(share * offset, LONGEST_MOVE);
            }
        }
    }
}

/// a d²ᵇ.
#[inline(always)]
fn remoteness(curve: Curve, square: f32) -> f32 {
    exp2(curve.log2_a + curve.b * log2(square + PULL_SOFTENING))
}

#[inline(always)]
fn pull(curve: Curve, square: f32) -> f32 {
    let remoteness = remoteness(curve, square);
    -2.0 * curve.b * remoteness / ((square + PULL_SOFTENING) * (1.0 + remoteness))
}

#[inline(always)]
fn push(curve: Curve, square: f32) -> f32 {
    2.0 * curve.b / ((square + PUSH_SOFTENING) * (1.0 + remoteness(curve, square)))
}
