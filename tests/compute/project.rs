//! Projections, judged by what they keep of the data.

use nearwalk::compute::project::{Embedding, pca};
use nearwalk::data::{Matrix, NONE, Neighbours, Progress};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

fn projected(features: &Matrix, dim: usize) -> Matrix {
    pca(features, dim, 0, &Progress::default()).unwrap()
}

fn distance(points: &Matrix, a: usize, b: usize) -> f64 {
    (0..points.dim())
        .map(|axis| (points.get(a, axis) - points.get(b, axis)).powi(2))
        .sum::<f64>()
        .sqrt()
}

fn nearest(points: &Matrix, k: usize) -> Neighbours {
    let list = |row| {
        let others = (0..points.len()).filter(|&other| other != row);
        let mut all: Vec<_> = others
            .map(|other| (other as u32, distance(points, row, other)))
            .collect();
        all.retain(|entry| entry.1.is_finite());
        all.sort_by(|a, b| a.1.total_cmp(&b.1));
        all.resize(k, (NONE, f64::INFINITY));
        all
    };
    let (indices, distances): (_, Vec<f64>) = (0..points.len()).flat_map(list).unzip();
    Neighbours {
        indices,
        distances: Matrix::new(distances, k),
        offsets: None,
    }
}

fn embedded(features: &Matrix, dim: usize, seed: u64) -> Matrix {
    let mut embedding =
        Embedding::new(&nearest(features, 10), &projected(features, dim), dim, seed);
    while !embedding.is_at_rest() {
        embedding.step();
    }
    embedding.positions()
}

/// Eight rings of 40 rows, each around its own axis of 12 dimensions, which no plane keeps apart.
fn rings() -> Matrix {
    let mut rng = SmallRng::seed_from_u64(1);
    let value = |place: usize| {
        let (row, column) = (place / 12, place % 12);
        let (sin, cos) = ((row / 8) as f64 * std::f64::consts::TAU / 40.0).sin_cos();
        rng.random_range(-0.02..0.02)
            + [(row % 8, 3.0), (10, 2.0 * sin), (11, 2.0 * cos)]
                .iter()
                .find(|entry| entry.0 == column)
                .map_or(0.0, |entry| entry.1)
    };
    Matrix::new((0..320 * 12).map(value).collect(), 12)
}

#[test]
fn pca_recovers_a_known_basis_at_any_scale() {
    // Walsh functions are orthogonal, both as the axes and as the scores along them.
    let walsh = |a: usize, b: usize| {
        if (a & b).count_ones().is_multiple_of(2) {
            1.0
        } else {
            -1.0
        }
    };
    let score = |row, axis: usize| walsh(row, axis + 1) * [9.0, 5.0, 3.0, 1.0][axis];
    for scale in [1.0, 1e-200, 1e200] {
        let value = |row, column| {
            (0..4)
                .map(|axis| score(row, axis) * walsh(column, axis + 3) / 4.0)
                .sum::<f64>()
        };
        let values = (0..64 * 16).map(|place| (1e3 + value(place / 16, place % 16)) * scale);
        let positions = projected(&Matrix::new(values.collect(), 16), 3);
        for (row, axis) in (0..64).flat_map(|row| [0, 1, 2].map(|axis| (row, axis))) {
            let found = positions.get(row, axis) * positions.get(0, axis).signum() / scale;
            assert!(
                (found - score(row, axis)).abs() < 1e-8,
                "row {row}, axis {axis}: {found}"
            );
        }
    }
}

#[test]
fn pca_of_a_sample_places_every_row() {
    let line = (0..50_000).flat_map(|row| [0.6 * f64::from(row), 0.8 * f64::from(row)]);
    let positions = projected(&Matrix::new(line.collect(), 2), 2);
    assert!(
        (0..50_000)
            .all(|row| (positions.get(row, 0) - positions.get(0, 0) - row as f64).abs() < 1e-6)
    );
}

#[test]
fn small_and_broken_matrices_are_placed() {
    let column = Matrix::new(vec![1.0_f32, f32::NAN, 3.0, f32::INFINITY], 1);
    let positions = projected(&column, 3);
    assert_eq!(
        [positions.position(0), positions.position(2)],
        [[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]]
    );
    for positions in [positions, embedded(&column, 2, 0)] {
        assert_eq!(
            [0, 1, 2, 3].map(|row| positions.get(row, 0).is_nan()),
            [false, true, false, true]
        );
    }
    assert_eq!(
        projected(&Matrix::new(vec![7.0; 5], 5), 3).position(0),
        [0.0; 3]
    );
    assert_eq!(
        embedded(&Matrix::new(vec![7.0; 60], 5), 3, 0).finite_rows(),
        12
    );
    assert!(embedded(&Matrix::new(Vec::<f32>::new(), 5), 2, 0).is_empty());
}

#[test]
fn the_layout_separates_classes_that_pca_mixes_and_keeps_neighbours() {
    let features = rings();
    let before = nearest(&features, 10);
    let share = |positions: &Matrix, test: &dyn Fn(usize, u32) -> bool| {
        let after = nearest(positions, 5);
        (0..320)
            .map(|row| after.of(row).filter(|&(other, _)| test(row, other)).count())
            .sum::<usize>() as f64
            / 1600.0
    };
    let same_class = |row: usize, other: u32| row % 8 == other as usize % 8;
    assert!(share(&projected(&features, 2), &same_class) < 0.5);
    for dim in [2, 3] {
        let positions = embedded(&features, dim, 0);
        let (pure, kept) = (
            share(&positions, &same_class),
            share(&positions, &|row, other| {
                before.indices_of(row).contains(&other)
            }),
        );
        assert!(
            pure > 0.9 && kept > 0.85,
            "in {dim}-D, {pure} share a class and {kept} were neighbours"
        );
        assert_eq!((0..320).all(|row| positions.get(row, 2) == 0.0), dim == 2);
    }
}

#[test]
fn the_layout_depends_on_the_seed_and_not_on_the_threads() {
    let on = |threads, seed| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| embedded(&rings(), 2, seed))
    };
    let first = on(1, 5);
    assert!(first == on(3, 5) && first != on(3, 6));
}
