//! The GPU prunes short 64-bit rows in 32 bits. These inputs lie within its margin, or beyond what
//! 32 bits hold, and must give the CPU's bits.

use nearwalk::checks::inputs::Shape;
use nearwalk::compute::search::{Metric, Queries, Search};
use nearwalk::data::Matrix;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::search::{assert_exact, index};
use crate::support::on_every_device;

const ROWS: usize = 2500;

/// Every way to search: heaps, networks, counts and the union-find.
fn assert_every_search_agrees(values: Vec<f64>, dim: usize, radius: f64) {
    let queries = Matrix::new(values[values.len() / 2..].to_vec(), dim);
    let points = Matrix::new(values, dim);
    let index = index(&points);
    for metric in [Metric::L2, Metric::L1] {
        for k in [1, 7, 16] {
            assert_exact(&points, None, k, metric);
        }
        assert_exact(&points, Some(&queries), 6, metric);
        let search = Search {
            metric,
            ..Queries::All.into()
        };
        for cap in [None, Some(5)] {
            on_every_device(|run| index.radius(search, radius, cap, run).unwrap().value);
        }
    }
    on_every_device(|run| index.components(radius, 1, run).unwrap().unwrap().value);
}

/// A lattice of unit spacing, with each coordinate moved by up to `jitter`.
fn lattice(dim: usize, jitter: f64) -> impl Iterator<Item = f64> {
    let side = (ROWS as f64).powf(1.0 / dim as f64).ceil() as usize;
    let mut random = SmallRng::seed_from_u64(1);
    (0..ROWS * dim).map(move |value| {
        let cell = value / dim / side.pow((value % dim) as u32) % side;
        cell as f64 + jitter * random.random::<f64>()
    })
}

#[test]
fn distances_that_differ_only_beyond_32_bits() {
    for (dim, jitter) in [(3, 1e-9), (3, 1e-6), (2, 1e-4), (4, 1e-3)] {
        let values = lattice(dim, jitter).map(|x| 5e5 + x);
        assert_every_search_agrees(values.collect(), dim, 1.0);
    }
}

#[test]
fn warps_that_span_groups_far_apart() {
    for gap in [1e2, 1e4, 1e9] {
        let values = lattice(3, 0.5).enumerate();
        let values = values.map(|(value, x)| x + gap * (value / 3 / 45) as f64);
        assert_every_search_agrees(values.collect(), 3, 1.1);
    }
}

#[test]
fn values_whose_squares_overflow_or_vanish_in_32_bits() {
    let cloud = Shape::Uniform.cloud::<f64>(ROWS, 1);
    let cloud = cloud.to_rows::<f64>();
    for scale in [1e-100, 1e-39, 1e-20, 1e20, 1e39, 1e100] {
        let values = cloud.values().iter().map(|x| x * scale);
        assert_every_search_agrees(values.collect(), 3, 0.07 * scale);
    }
    let mut values = cloud.values().to_vec();
    for (row, wild) in [(5, 1e50), (900, -1e50), (901, 1e25), (1500, f64::NAN)] {
        values[3 * row] = wild;
    }
    assert_every_search_agrees(values, 3, 0.07);
}
