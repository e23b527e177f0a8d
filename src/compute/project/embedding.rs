//! A layout that keeps neighbours together, after UMAP (McInnes, Healy and Melville, 2018).
//!
//! In each step a row is drawn toward some of its ties, the strong ones more often, and pushed from
//! a few rows picked at random. It sees the others where they stood before the step and has its own
//! random numbers, so threads share nothing. Closeness in the layout is 1 / (1 + d²).

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::memberships;
use crate::data::{Matrix, Neighbours, parallel};

type Point = [f32; 3];

/// The root mean square distance from the origin at the start.
const START_RADIUS: f64 = 5.0;
/// Parts equal rows, which no force would.
const JITTER: f32 = 1e-2;
const PUSHES_PER_PULL: usize = 3;
const FIRST_RATE: f32 = 0.5;
/// Caps the push between two rows that nearly touch.
const STRONGEST_PUSH: f32 = 4.0;
const ROWS_PER_TASK: usize = 256;

/// A layout in the making. Each step moves it less, until it is at rest.
pub struct Embedding {
    ties: Vec<Vec<(u32, f32)>>,
    positions: Vec<Point>,
    seed: u64,
    steps: u32,
}

impl Embedding {
    /// Enough neighbours to hold a class together, and few enough to keep classes apart.
    pub const USUAL_K: usize = 15;
    /// The layout is at rest after this many steps.
    pub const STEPS: u32 = 400;

    /// Starts from `start`, which [`pca`](super::pca) gives, with every row's `neighbours` among
    /// the others.
    ///
    /// # Panics
    /// If `dim` is neither 2 nor 3, or the two differ in their number of rows.
    pub fn new(neighbours: &Neighbours, start: &Matrix, dim: usize, seed: u64) -> Self {
        assert!(
            matches!(dim, 2 | 3),
            "a layout has 2 or 3 dimensions, not {dim}"
        );
        assert_eq!(
            neighbours.query_count(),
            start.len(),
            "each row needs a list of neighbours"
        );
        let values = (0..start.len()).flat_map(|row| start.position(row).into_iter().take(dim));
        let norm = values
            .filter(|value| value.is_finite())
            .fold(0.0, f64::hypot);
        let radius = (norm / (start.finite_rows() as f64).sqrt()).max(f64::MIN_POSITIVE);
        let mut rng = SmallRng::seed_from_u64(seed);
        let place = |row| {
            let mut point = start
                .position(row)
                .map(|value| (value / radius * START_RADIUS) as f32);
            point[..dim]
                .iter_mut()
                .for_each(|value| *value += rng.random_range(-JITTER..JITTER));
            point[dim..].fill(0.0);
            if point.iter().all(|value| value.is_finite()) {
                point
            } else {
                [f32::NAN; 3]
            }
        };
        let positions = (0..start.len()).map(place).collect();
        Self {
            ties: memberships::ties(neighbours),
            positions,
            seed: rng.random(),
            steps: 0,
        }
    }

    /// Moves every row once, unless the layout is at rest.
    pub fn step(&mut self) {
        if self.is_at_rest() {
            return;
        }
        let rate = FIRST_RATE * (1.0 - self.steps as f32 / Self::STEPS as f32);
        let moved = parallel::map(
            parallel::blocks(self.positions.len(), ROWS_PER_TASK),
            |rows| {
                let mut rng = SmallRng::seed_from_u64(
                    self.seed ^ (u64::from(self.steps) << 32) ^ rows.start as u64,
                );
                rows.map(|row| self.moved(row, rate, &mut rng))
                    .collect::<Vec<_>>()
            },
        );
        self.positions = moved.concat();
        self.steps += 1;
    }

    /// Whether further steps would move nothing.
    pub fn is_at_rest(&self) -> bool {
        self.steps == Self::STEPS
    }

    /// Three columns, with a row for each row of the input.
    pub fn positions(&self) -> Matrix {
        Matrix::new(self.positions.as_flattened().to_vec(), 3)
    }

    fn moved(&self, row: usize, rate: f32, rng: &mut SmallRng) -> Point {
        let mut at = self.positions[row];
        let pull = |square: f32| -2.0 * rate / (1.0 + square);
        let push = |square: f32| {
            rate * (2.0 / ((1e-3 + square) * (1.0 + square))).min(STRONGEST_PUSH / square.sqrt())
        };
        for &(tied, strength) in &self.ties[row] {
            if rng.random::<f32>() >= strength {
                continue;
            }
            at = away(at, self.positions[tied as usize], pull);
            for _ in 0..PUSHES_PER_PULL {
                let other = rng.random_range(0..self.positions.len());
                if other != row {
                    at = away(at, self.positions[other], push);
                }
            }
        }
        at
    }
}

/// Moves `at` away from `from` by a share of their distance, which depends on its square.
fn away(at: Point, from: Point, share: impl Fn(f32) -> f32) -> Point {
    let [x, y, z] = [at[0] - from[0], at[1] - from[1], at[2] - from[2]];
    let square = x * x + y * y + z * z;
    if !square.is_finite() {
        return at;
    }
    let share = share(square);
    [at[0] + share * x, at[1] + share * y, at[2] + share * z]
}
