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
    at: [[f32; LANES]; DIM],
    /// The positions that they are about to move by.
    from: [[f32; LANES]; DIM],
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
        let list = |row| (row, self.add_due(epoch, row, &mut due));
        let mut rows = Vec::from_iter((first..first + moved.len()).map(list));
        rows.sort_unstable_by_key(|(_, list)| Reverse(list.len()));

        let mut lanes = Lanes::<DIM> {
            at: [[0.0; LANES]; DIM],
            from: [[0.0; LANES]; DIM],
        };
        let mut states = [0; LANES];
        for (lane, &(row, _)) in rows.iter().enumerate() {
            set(&mut lanes.at, lane, positions[row]);
            states[lane] = mix(epoch.key.wrapping_add(row as u64)) as u32;
        }
        for round in 0..rows[0].1.len() {
            let busy = &rows[..rows.partition_point(|(_, list)| list.len() > round)];
            for (lane, (_, list)) in busy.iter().enumerate() {
                set(
                    &mut lanes.from,
                    lane,
                    positions[due[list.start + round] as usize],
                );
            }
            lanes.shift(busy.len(), epoch.rate, |square| pull(epoch.curve, square));
            for _ in 0..PUSHES {
                for (lane, (&(row, _), state)) in busy.iter().zip(&mut states).enumerate() {
                    let other = self.draw(state);
                    // A row does not push itself.
                    let from = if other == row {
                        get(&lanes.at, lane)
                    } else {
                        positions[other]
                    };
                    set(&mut lanes.from, lane, from);
                }
                lanes.shift(busy.len(), epoch.rate, |square| push(epoch.curve, square));
            }
        }
        for (lane, &(row, _)) in rows.iter().enumerate() {
            moved[row - first] = get(&lanes.at, lane);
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

    /// A finite row, from the high bits of a linear congruential generator.
    #[inline(always)]
    fn draw(&self, state: &mut u32) -> usize {
        *state = state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        let place = (u64::from(*state) * self.placed.len() as u64) >> 32;
        // Where every row is placed, this saves a read from far away.
        if self.placed.len() + 1 == self.ties.offsets.len() {
            return place as usize;
        }
        self.placed[place as usize] as usize
    }
}

impl<const DIM: usize> Lanes<DIM> {
    /// Moves the first `count` rows away from the others, by a share of their distance that depends
    /// on its square.
    #[inline(always)]
    fn shift(&mut self, count: usize, rate: f32, share: impl Fn(f32) -> f32) {
        // Whole vectors are quicker than a tail, and a row at no distance stays where it is.
        let padded = count.next_multiple_of(VECTOR).min(LANES);
        for lane in count..padded {
            set(&mut self.from, lane, get(&self.at, lane));
        }
        for lane in 0..padded {
            let offset: [f32; DIM] = from_fn(|axis| self.at[axis][lane] - self.from[axis][lane]);
            let share = share(offset.iter().fold(0.0, |sum, value| sum + value * value));
            for (at, offset) in self.at.iter_mut().zip(offset) {
                at[lane] += rate * clip(share * offset, LONGEST_MOVE);
            }
        }
    }
}

#[inline(always)]
fn get<const DIM: usize>(columns: &[[f32; LANES]; DIM], lane: usize) -> [f32; DIM] {
    from_fn(|axis| columns[axis][lane])
}

#[inline(always)]
fn set<const DIM: usize>(columns: &mut [[f32; LANES]; DIM], lane: usize, point: [f32; DIM]) {
    for (column, value) in columns.iter_mut().zip(point) {
        column[lane] = value;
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
