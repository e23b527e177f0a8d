//! A bronze trefoil knot, carved with twisting flutes.
//!
//! Points come from a golden-ratio lattice, stretched so that equal shares of it cover equal areas
//! of the surface. That spreads them far more evenly than chance would, with no rows to see.

use std::f64::consts::TAU;

use nalgebra::Vector3;
use rayon::prelude::*;

use super::{Vector, coloured_cloud, rgb};
use crate::data::{Attribute, Dataset};

pub const VIEWPOINT: ([f64; 3], [f64; 3]) = ([0.9, -2.9, 0.7], [0.0, 0.0, -0.1]);
pub const SHOWCASE: [f64; 3] = [0.1, -0.7, 0.1];

/// The cells in which area is measured, along the knot and around it.
const CELLS: [usize; 2] = [1024, 96];
const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;

/// The sculpture, two metres wide, with `count` points.
pub fn sculpture(count: usize) -> Dataset {
    let ring_areas = |ring| {
        let middle = |cell, axis: usize| (cell as f64 + 0.5) / CELLS[axis] as f64;
        running_sums((0..CELLS[1]).map(|cell| patch(middle(ring, 0), middle(cell, 1)).1.norm()))
    };
    let rings: Vec<_> = (0..CELLS[0]).into_par_iter().map(ring_areas).collect();
    let whole = running_sums(rings.iter().map(|ring| ring[CELLS[1]]));

    let point = |index| {
        let along = invert(&whole, (index as f64 + 0.5) / count as f64);
        let around = invert(
            &rings[(along * CELLS[0] as f64) as usize],
            (index as f64 * GOLDEN_RATIO).fract(),
        );
        let (position, normal) = patch(along, around);
        let normal = normal.normalize().cast();
        (position.cast(), normal, colour(along, around, normal))
    };
    let points: Vec<(Vector, Vector, Vector)> = (0..count).into_par_iter().map(point).collect();
    let mut cloud = coloured_cloud(&points, |point| point.0, |point| point.2);
    for (axis, name) in ["nx", "ny", "nz"].into_iter().enumerate() {
        cloud.attributes.push(Attribute::new(
            name,
            points.iter().map(|point| point.1[axis]).collect::<Vec<_>>(),
        ));
    }
    cloud
}

fn running_sums(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut sums = vec![0.0];
    for value in values {
        sums.push(sums[sums.len() - 1] + value);
    }
    sums
}

/// Where, from 0 to 1, running sums reach a share of their total.
fn invert(sums: &[f64], share: f64) -> f64 {
    let cells = sums.len() - 1;
    let goal = share * sums[cells];
    let cell = sums.partition_point(|&sum| sum <= goal) - 1;
    (cell as f64 + (goal - sums[cell]) / (sums[cell + 1] - sums[cell])) / cells as f64
}

/// A place on the surface, and its outward normal with a length in proportion to the area there.
fn patch(along: f64, around: f64) -> (Vector3<f64>, Vector3<f64>) {
    const STEP: f64 = 1e-6;
    let here = surface(along, around);
    (
        here,
        (surface(along, around + STEP) - here).cross(&(surface(along + STEP, around) - here)),
    )
}

/// Both arguments are in turns.
fn surface(along: f64, around: f64) -> Vector3<f64> {
    let [(sin1, cos1), (sin2, cos2), (sin3, cos3)] =
        [1.0, 2.0, 3.0].map(|turns| (turns * TAU * along).sin_cos());
    let centre = Vector3::new(sin1 + 2.0 * sin2, -1.25 * sin3, cos1 - 2.0 * cos2);
    let tangent = Vector3::new(cos1 + 4.0 * cos2, -3.75 * cos3, 4.0 * sin2 - sin1).normalize();
    let side = tangent.cross(&Vector3::y()).normalize();
    // Slim where the strands cross, and full in the three lobes.
    let radius = (0.56 - 0.13 * cos3) * (0.8 + 0.3 * relief(along, around));
    let (sin, cos) = (TAU * around).sin_cos();
    (centre + (side * cos + tangent.cross(&side) * sin) * radius) * 0.3
}

/// 0 in a flute and 1 on a ridge.
fn relief(along: f64, around: f64) -> f64 {
    (0.5 + 0.5 * (TAU * (7.0 * around + 24.0 * along)).cos()).powi(2)
}

/// Polished ridges over a patina that shifts from green to blue, lit from above.
fn colour(along: f64, around: f64, normal: Vector) -> Vector {
    let patina = rgb(0x2fa596).lerp(&rgb(0x2f6fb0), 0.5 + 0.5 * (3.0 * TAU * along).cos() as f32);
    let polish = (relief(along, around) as f32 * 1.8 - 0.5).clamp(0.0, 1.0);
    patina.lerp(&rgb(0xf7c873), polish)
        * (0.74 + 0.26 * normal.dot(&Vector::new(-0.36, -0.48, 0.8)))
}
