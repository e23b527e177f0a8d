//! Projections, judged by what they keep of the data.

use nearwalk::compute::project::{Umap, UmapSettings, pca};
use nearwalk::compute::search::{Index, Metric};
use nearwalk::compute::{Device, Error, Run};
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

/// Every device must give the same bits.
fn umap(features: &Matrix, settings: UmapSettings) -> Matrix {
    let on = |device| {
        let run = Run::on(device);
        let index = Index::new(features.clone().into());
        let mut umap = Umap::new(&index, &settings, &run).unwrap().value;
        umap.run_to_rest(&run).unwrap();
        assert!(umap.is_at_rest());
        umap.positions()
    };
    let positions = on(Device::Cpu);
    if crate::support::has_cuda() {
        let on_gpu = on(Device::Cuda);
        for row in 0..positions.len() {
            let bits = |positions: &Matrix| positions.position(row).map(f64::to_bits);
            assert_eq!(bits(&positions), bits(&on_gpu), "row {row} of {settings:?}");
        }
    }
    positions
}

fn embedded(features: &Matrix, dim: usize, seed: u64) -> Matrix {
    let settings = UmapSettings {
        dim,
        seed,
        k: 10,
        epochs: Some(200),
        ..UmapSettings::default()
    };
    umap(features, settings)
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

/// The share of the rings' rows, which come first, whose nearest among them is of their own ring.
fn purity(positions: &Matrix) -> f64 {
    let after = nearest(&positions.select(&Vec::from_iter(0..320)), 1);
    let is_home = |&row: &usize| row % 8 == after.indices[row] as usize % 8;
    (0..320).filter(is_home).count() as f64 / 320.0
}

#[test]
fn umap_bears_copies_gaps_and_wild_rows() {
    let mut values = rings().to_rows::<f32>().values().to_vec();
    values.extend([9.0; 400 * 12]);
    values.extend([f32::NAN; 2000 * 12]);
    values.extend([-1e9; 12]);
    let features = Matrix::new(values, 12);
    for metric in [Metric::L2, Metric::L1, Metric::Cosine] {
        let settings = UmapSettings {
            metric,
            k: 8,
            epochs: Some(100),
            ..UmapSettings::default()
        };
        let positions = umap(&features, settings);
        assert_eq!(positions.finite_rows(), 721);
        assert!((720..2720).all(|row| positions.get(row, 1).is_nan()));
        assert!(
            purity(&positions) > 0.9,
            "{metric:?}: {}",
            purity(&positions)
        );
        let pile = nearest(&positions.select(&Vec::from_iter(0..720)), 1);
        let together = pile.indices[320..]
            .iter()
            .filter(|&&other| other >= 320)
            .count();
        assert!(
            together > 390,
            "{metric:?}: {together} of the copies lie by another"
        );
    }
}

#[test]
fn umap_places_tiny_inputs_apart_and_in_view() {
    for rows in 1..5 {
        let features = Matrix::new(Vec::from_iter((0..4 * rows).map(|value| value as f32)), 4);
        let positions = umap(&features, UmapSettings::default());
        assert_eq!(positions.finite_rows(), rows);
        for row in 1..rows {
            let gap = distance(&positions, 0, row);
            assert!((0.01..20.0).contains(&gap), "{rows} rows: {gap}");
        }
    }
}

#[test]
fn umap_follows_its_least_distance_and_spread_at_any_scale_of_the_data() {
    let median_gap = |min_dist, spread, scale: f64| {
        let values = rings().to_rows::<f64>().values().to_vec();
        let features = Matrix::new(values.iter().map(|value| value * scale).collect(), 12);
        let settings = UmapSettings {
            min_dist,
            spread,
            epochs: Some(100),
            ..UmapSettings::default()
        };
        let after = nearest(&umap(&features, settings), 1);
        let mut gaps = Vec::from_iter((0..320).map(|row| after.distance(row)));
        gaps.sort_by(f64::total_cmp);
        gaps[160]
    };
    let usual = median_gap(0.1, 1.0, 1.0);
    assert!(median_gap(0.8, 1.0, 1.0) > 2.0 * usual);
    assert!((median_gap(0.4, 4.0, 1.0) / usual - 4.0).abs() < 1e-3);
    for scale in [1e-200, 1e200] {
        assert!((median_gap(0.1, 1.0, scale) / usual - 1.0).abs() < 0.3);
    }
}

#[test]
fn umap_in_turns_and_after_a_cancel_ends_as_in_one_run() {
    let settings = UmapSettings {
        epochs: Some(30),
        ..UmapSettings::default()
    };
    let (cancelled, run) = (Run::default(), Run::default());
    let index = Index::new(rings().into());
    let mut in_turns = Umap::new(&index, &settings, &run).unwrap().value;
    in_turns.step_while(&run, &|steps| steps < 7).unwrap();
    assert_eq!(in_turns.steps(), 7);
    let cancel = |_| {
        cancelled.progress.cancel();
        true
    };
    let stopped = in_turns.step_while(&cancelled, &cancel);
    assert!(matches!(stopped, Err(Error::Cancelled(_))));
    in_turns.run_to_rest(&run).unwrap();
    assert!(in_turns.positions() == umap(&rings(), settings));
}

#[test]
fn umap_refuses_settings_out_of_range() {
    let usual = UmapSettings::default();
    for settings in [
        UmapSettings { dim: 4, ..usual },
        UmapSettings { k: 0, ..usual },
        UmapSettings {
            min_dist: 2.0,
            ..usual
        },
        UmapSettings {
            spread: f64::NAN,
            ..usual
        },
        UmapSettings {
            metric: Metric::Dot,
            ..usual
        },
        UmapSettings {
            epochs: Some(0),
            ..usual
        },
    ] {
        let refused = Umap::new(&Index::new(rings().into()), &settings, &Run::default());
        assert!(
            matches!(refused, Err(Error::Parameter { .. })),
            "{settings:?}"
        );
    }
}
