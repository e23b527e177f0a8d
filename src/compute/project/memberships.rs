//! Turns neighbour lists into ties of a strength from 0 to 1.
//!
//! Each row's nearest neighbour has strength 1, and the rest fall off at a rate chosen so that all
//! add up to log₂ k. That makes dense and sparse regions alike. A tie then holds if either of its
//! ends holds it.

use crate::data::{Neighbours, parallel};

const BISECTIONS: usize = 24;

/// For each row, the rows tied to it and how strongly. Every tie is listed at both ends.
pub fn ties(neighbours: &Neighbours) -> Vec<Vec<(u32, f32)>> {
    let own = parallel::collect(neighbours.query_count(), |row| strengths(neighbours, row));
    let mut ties = vec![Vec::new(); own.len()];
    for (row, list) in (0..).zip(&own) {
        for &(other, strength) in list {
            let back = own[other as usize]
                .iter()
                .find(|tie| tie.0 == row)
                .map(|tie| tie.1);
            ties[row as usize].push((
                other,
                back.map_or(strength, |back| strength + back - strength * back),
            ));
            if back.is_none() {
                ties[other as usize].push((row, strength));
            }
        }
    }
    ties
}

fn strengths(neighbours: &Neighbours, row: usize) -> Vec<(u32, f32)> {
    let found: Vec<_> = neighbours
        .of(row)
        .filter(|(_, distance)| distance.is_finite())
        .collect();
    let (Some(&(_, nearest)), Some(&(_, furthest))) = (found.first(), found.last()) else {
        return Vec::new();
    };
    let span = (furthest - nearest).max(f64::MIN_POSITIVE);
    let strength = |distance: f64, width: f64| ((nearest - distance) / span / width).exp();
    let wanted = (found.len() as f64 + 1.0).log2();
    let mut low = 1e-3;
    let mut high = 1e3_f64;
    for _ in 0..BISECTIONS {
        let width = (low * high).sqrt();
        let sum: f64 = found
            .iter()
            .map(|&(_, distance)| strength(distance, width))
            .sum();
        if sum > wanted {
            high = width;
        } else {
            low = width;
        }
    }
    found
        .iter()
        .map(|&(other, distance)| (other, strength(distance, high) as f32))
        .collect()
}
