//! Small pictures of the ten digits, as a shaky hand might write them. Each pixel is a feature.
//!
//! A digit is one line through a few corners. Every picture slants, turns, scales and shifts it a
//! little, moves each corner, and has its own pen width.

use nalgebra::{Matrix2, Vector2};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::data::{Attribute, Dataset, Matrix};

type Corner = Vector2<f32>;

const PICTURES: usize = 2000;
/// Pixels along each side.
const SIDE: usize = 8;

/// Each digit's corners, on a grid from (0, 0) at the top left to (4, 8).
const DIGITS: [&[[u8; 2]]; 10] = [
    &[[2, 0], [0, 2], [0, 6], [2, 8], [4, 6], [4, 2], [2, 0]],
    &[[1, 2], [2, 0], [2, 8]],
    &[[0, 1], [2, 0], [4, 2], [0, 8], [4, 8]],
    &[[0, 0], [4, 1], [2, 4], [4, 6], [2, 8], [0, 7]],
    &[[3, 8], [3, 0], [0, 5], [4, 5]],
    &[[4, 0], [0, 0], [0, 3], [4, 5], [3, 8], [0, 8]],
    &[[3, 0], [0, 4], [1, 8], [4, 7], [3, 4], [0, 5]],
    &[[0, 0], [4, 0], [1, 8]],
    &[[2, 0], [0, 2], [4, 6], [2, 8], [0, 6], [4, 2], [2, 0]],
    &[[4, 3], [1, 4], [0, 1], [3, 0], [4, 3], [2, 8]],
];

pub fn digits() -> Dataset {
    let mut rng = SmallRng::seed_from_u64(0);
    let labels: Vec<_> = (0..PICTURES)
        .map(|row| (row % DIGITS.len()) as u8)
        .collect();
    let pixels = labels
        .iter()
        .flat_map(|&digit| picture(DIGITS[usize::from(digit)], &mut rng))
        .collect();
    let features = Some(Matrix::new::<f32>(pixels, SIDE * SIDE).into());
    Dataset {
        features,
        attributes: vec![Attribute::new("label", labels)],
        ..Dataset::default()
    }
}

/// The ink in each pixel, from 0 to 1, row by row.
fn picture(corners: &[[u8; 2]], rng: &mut SmallRng) -> Vec<f32> {
    let mut shake = |most: f32| rng.random_range(-most..most);
    let hand = Matrix2::new(
        1.05 + shake(0.2),
        shake(0.2),
        shake(0.12),
        0.75 + shake(0.07),
    );
    let centre = Corner::new(shake(0.45), shake(0.3)).add_scalar(SIDE as f32 / 2.0);
    let pen = 1.2 + shake(0.25);
    let place = |&[x, y]: &[u8; 2]| {
        centre
            + hand
                * Corner::new(
                    f32::from(x) - 2.0 + shake(0.5),
                    f32::from(y) - 4.0 + shake(0.5),
                )
    };
    let line: Vec<_> = corners.iter().map(place).collect();
    let ink = |pixel: usize| {
        let at = [(pixel % SIDE) as f32 + 0.5, (pixel / SIDE) as f32 + 0.5];
        let gaps = line
            .windows(2)
            .map(|ends| gap(at, ends[0].into(), ends[1].into()));
        (pen - gaps.fold(f32::INFINITY, f32::min)).clamp(0.0, 1.0)
    };
    (0..SIDE * SIDE).map(ink).collect()
}

/// The distance from a point to a segment.
fn gap(at: [f32; 2], start: [f32; 2], end: [f32; 2]) -> f32 {
    let [x, y] = [at[0] - start[0], at[1] - start[1]];
    let [across, down] = [end[0] - start[0], end[1] - start[1]];
    let along = ((x * across + y * down) / (across * across + down * down)).clamp(0.0, 1.0);
    (x - along * across).hypot(y - along * down)
}
