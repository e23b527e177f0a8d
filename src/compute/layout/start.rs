//! Starting positions by pivot MDS (Brandes and Pich, 2006).
//!
//! Forces cannot undo a fold, so from a random start meshes and road networks stay tangled. Here
//! each connected part starts in the shape that its hop counts to a few far-flung pivots suggest.

use std::collections::VecDeque;

use nalgebra::{DMatrix, DVector};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::Vector;
use super::springs::Springs;

const PIVOTS: usize = 16;

pub fn positions(springs: &Springs, parts: &[Vec<u32>], dim: usize, seed: u64) -> Vec<Vector> {
    let mut random = SmallRng::seed_from_u64(seed);
    let mut scatter = |reach: f32| {
        Vector::from_fn(|axis, _| {
            if axis < dim {
                random.random_range(-reach..=reach)
            } else {
                0.0
            }
        })
    };
    // Springs balance repulsion at a length near the root of the mass that they hold together.
    let hop_length = |part: &[u32]| {
        part.iter()
            .map(|&node| f64::from(springs.mass(node)))
            .sum::<f64>()
            .sqrt() as f32
    };
    let room = parts
        .iter()
        .map(|part| hop_length(part))
        .fold(0.0, f32::hypot);

    let mut positions = vec![Vector::zeros(); springs.node_count()];
    let mut hops = vec![0.0; springs.node_count()];
    for part in parts {
        let hop = hop_length(part);
        // The heavier a part, the nearer the middle it starts.
        let centre = scatter(4.0 * (room - hop).abs());
        for (&node, place) in part.iter().zip(shape(springs, part, dim, &mut hops)) {
            // Nodes with the same neighbours get the same place, and would never part.
            positions[node as usize] = centre + (place + scatter(0.2)) * hop;
        }
    }
    positions
}

/// A place for each node of a part, in hops. `hops` is scratch space for the whole graph.
fn shape(springs: &Springs, part: &[u32], dim: usize, hops: &mut [f32]) -> Vec<Vector> {
    let mut places = vec![Vector::zeros(); part.len()];
    if part.len() <= PIVOTS {
        return places;
    }
    let mut squares = DMatrix::<f32>::zeros(part.len(), PIVOTS);
    let mut to_nearest_pivot = DVector::repeat(part.len(), f32::MAX);
    for mut column in squares.column_iter_mut() {
        count_hops(springs, part, part[to_nearest_pivot.imax()], hops);
        column
            .iter_mut()
            .zip(part)
            .for_each(|(square, &node)| *square = hops[node as usize].powi(2));
        to_nearest_pivot.zip_apply(&column, |nearest, square| *nearest = nearest.min(square));
    }
    let diameter = squares.max().sqrt();
    squares /= diameter * diameter;
    squares
        .column_iter_mut()
        .for_each(|mut column| column.add_scalar_mut(-column.mean()));
    squares
        .row_iter_mut()
        .for_each(|mut row| row.add_scalar_mut(-row.mean()));

    let mut principal = squares.tr_mul(&squares).symmetric_eigen();
    for axis in 0..dim {
        let strongest = principal.eigenvalues.imax();
        principal.eigenvalues[strongest] = f32::MIN;
        let coordinates = &squares * principal.eigenvectors.column(strongest);
        places
            .iter_mut()
            .zip(&coordinates)
            .for_each(|(place, &coordinate)| place[axis] = coordinate);
    }
    let reach = places.iter().map(Vector::norm).fold(f32::EPSILON, f32::max);
    places
        .iter()
        .map(|place| place * (diameter / 2.0 / reach))
        .collect()
}

fn count_hops(springs: &Springs, part: &[u32], pivot: u32, hops: &mut [f32]) {
    part.iter()
        .for_each(|&node| hops[node as usize] = f32::INFINITY);
    hops[pivot as usize] = 0.0;
    let mut pending = VecDeque::from([pivot]);
    while let Some(node) = pending.pop_front() {
        for &(far, _) in springs.of(node) {
            if hops[far as usize].is_infinite() {
                hops[far as usize] = hops[node as usize] + 1.0;
                pending.push_back(far);
            }
        }
    }
}
