//! Where search may use a tree or brute force, both give the same bits.

use std::collections::HashMap;
use std::fmt::Debug;
use std::sync::Arc;

use nearwalk::checks::inputs::{Shape, batched_index, gaussian, sheet};
use nearwalk::checks::oracle::Oracle;
use nearwalk::compute::search::{Batches, Index, Links, Method, Metric, Queries, Search};
use nearwalk::compute::{Device, Run};
use nearwalk::data::{Float, Matrix, NONE};
use proptest::prelude::*;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::search::{assert_exact, grid_cloud, index, knn, seeded};
use crate::support::on_every_device;

/// A sheet with all that breaks a careless bound: zero rows, copies, rows that are not finite, a
/// wild value, and rows that differ in the last column alone.
fn awkward<T: Float>(count: usize, dim: usize, seed: u64) -> Matrix {
    let mut values = sheet::<T>(count, dim, 2, seed)
        .to_rows::<T>()
        .values()
        .to_vec();
    let first = values[..dim].to_vec();
    let mut random = SmallRng::seed_from_u64(seed);
    for row in values.chunks_mut(dim) {
        match random.random_range(0..100) {
            0..8 => row.fill(T::ZERO),
            8..16 => row.copy_from_slice(&first),
            16..24 => row[..dim - 1].copy_from_slice(&first[..dim - 1]),
            24 => row[random.random_range(0..dim)] = T::from_f64(f64::NAN),
            25 => row[random.random_range(0..dim)] = T::from_f64(-99999.0),
            _ => {}
        }
    }
    Matrix::new(values, dim)
}

fn agree<R: PartialEq + Debug>(index: &dyn Fn() -> Index, ask: impl Fn(Index, &Run) -> R) -> R {
    let by_tree = on_every_device(|run| ask(index().using(Method::Tree), run));
    let by_brute_force = ask(index().using(Method::BruteForce), &Run::on(Device::Cpu));
    assert!(by_tree == by_brute_force);
    by_tree
}

fn assert_methods_agree<T: Float>(dim: usize, metric: Metric, batch_size: Option<usize>) {
    let points = Arc::new(awkward::<T>(2100, dim, 1));
    let queries = awkward::<T>(300, dim, 2);
    let batches = Batches::from_ids(&Vec::from_iter((0..300).map(|query| query % 5)));
    let index = || match batch_size {
        Some(size) => batched_index(&points, size),
        None => Index::new(points.clone()),
    };
    let own = Search {
        metric,
        ..Queries::All.into()
    };
    let separate = Search {
        queries: Queries::Points(&queries),
        batches: batch_size.map(|_| &batches),
        metric,
    };
    let nearest = agree(&index, |index, run| index.knn(own, 7, run).unwrap().value);
    for k in [1, 90] {
        agree(&index, |index, run| {
            index.knn(separate, k, run).unwrap().value
        });
    }
    // A neighbour's own distance puts it exactly on the boundary, as 1 does zero rows under cosine.
    let usual = (100..).find_map(|row| nearest.of(row).last().filter(|last| last.1 > 0.0));
    for (search, radius, cap) in [
        (own, usual.unwrap().1, None),
        (own, 1.0, Some(5)),
        (separate, 1.0001, Some(100)),
        (separate, 1e9, Some(3)),
    ] {
        agree(&index, |index, run| {
            index.radius(search, radius, cap, run).unwrap().value
        });
    }
    let links = Links::Within {
        radius: 1.5,
        cap: Some(4),
    };
    agree(&index, |index, run| {
        let graph = index.graph(links, metric, run).unwrap().value;
        (graph.offsets().to_vec(), graph.targets().to_vec())
    });
    if metric.is_length() {
        agree(&index, |index, run| {
            index.farthest(400, metric, run).unwrap().value
        });
    }
}

#[test]
fn cosine_in_few_dimensions() {
    assert_methods_agree::<f32>(3, Metric::Cosine, None);
    assert_methods_agree::<f64>(1, Metric::Cosine, Some(700));
}

#[test]
fn rows_that_a_lane_holds() {
    assert_methods_agree::<f32>(9, Metric::L2, None);
    assert_methods_agree::<f64>(12, Metric::L1, Some(700));
}

#[test]
fn rows_in_shared_memory() {
    assert_methods_agree::<f32>(13, Metric::L1, Some(700));
    assert_methods_agree::<f32>(32, Metric::L2, None);
}

#[test]
fn long_rows_under_cosine() {
    assert_methods_agree::<f32>(35, Metric::Cosine, Some(700));
}

#[test]
fn the_longest_rows_in_shared_memory() {
    assert_methods_agree::<f64>(64, Metric::L2, None);
}

#[test]
fn rows_that_stay_in_global_memory() {
    assert_methods_agree::<f32>(130, Metric::L2, None);
    assert_methods_agree::<f64>(96, Metric::Cosine, Some(700));
}

#[test]
fn rows_too_long_for_the_gpu_s_tree() {
    let points = awkward::<f64>(200, 1025, 1);
    agree(&|| index(&points), |index, run| {
        index.knn(Queries::All, 5, run).unwrap().value
    });
}

#[test]
fn a_tree_of_three_levels_over_long_rows() {
    let points = awkward::<f32>(40_000, 32, 1);
    let rows = Vec::from_iter((0..40_000).step_by(97));
    agree(&|| index(&points), |index, run| {
        let within = index.radius(Queries::Rows(&rows), 3.0, Some(9), run);
        within.unwrap().value
    });
}

#[test]
fn sparse_rows_that_tie_on_every_split() {
    let pulse = |at: usize| {
        (1.0 - ((at % 32) as f32 - (at / 32 * 7919 % 3000) as f32 / 97.0).abs()).max(0.0)
    };
    let points = Matrix::new(Vec::from_iter((0..3000 * 32).map(pulse)), 32);
    agree(&|| index(&points), |index, run| {
        index.knn(Queries::All, 5, run).unwrap().value
    });
}

#[test]
fn the_method_that_the_data_chooses_is_exact() {
    assert_exact(&sheet::<f32>(60_000, 9, 3, 1), None, 5, Metric::L2);
    assert_exact(&gaussian::<f32>(40_000, 3, 1), None, 5, Metric::Cosine);
}

#[test]
fn a_zero_row_is_at_1_from_everything_under_cosine() {
    let points = Matrix::new(vec![0f32, 0.0, 1.0, 0.0, -1.0, 0.0, 0.0, 0.0], 2);
    let search = Search {
        metric: Metric::Cosine,
        ..Queries::All.into()
    };
    let found = agree(&|| index(&points), |index, run| {
        index.knn(search, 3, run).unwrap().value
    });
    assert_eq!(found.indices, [1, 2, 3, 0, 3, 2, 0, 3, 1, 0, 1, 2]);
    assert_eq!(found, knn(&points, None, 3, Metric::Cosine));
    assert_eq!(Vec::from_iter(found.of(1)), [(0, 1.0), (3, 1.0), (2, 2.0)]);
}

/// Each row's lowest connected row, from whole lists.
fn components_by_lists(index: &Index, radius: f64) -> Vec<u32> {
    let run = Run::on(Device::Cpu);
    let lists = index.radius(Queries::All, radius, None, &run).unwrap();
    let mut lowest = vec![NONE; index.points().len()];
    for first in 0..lowest.len() as u32 {
        let mut waiting = vec![first];
        while let Some(row) = waiting.pop() {
            if lowest[row as usize] == NONE {
                lowest[row as usize] = first;
                waiting.extend(lists.value.neighbours.indices_of(row as usize));
            }
        }
    }
    lowest
}

/// Each row's lowest connected row.
fn components(index: &Index, radius: f64) -> Vec<u32> {
    let found = on_every_device(|run| index.components(radius, 1, run).unwrap().unwrap().value);
    let mut first_rows = HashMap::new();
    let lowest = |(row, label)| match label {
        NONE => row,
        _ => *first_rows.entry(label).or_insert(row),
    };
    (0..).zip(found.labels).map(lowest).collect()
}

#[test]
fn components_match_the_lists_from_sparse_to_dense() {
    let lidar = index(&Shape::Lidar.cloud::<f32>(35_000, 1));
    for radius in [0.02, 0.1, 0.5] {
        assert!(components(&lidar, radius) == components_by_lists(&lidar, radius));
    }
    let piles = batched_index(&Arc::new(Shape::Duplicates.cloud::<f64>(7000, 1)), 2500);
    for radius in [1e-9, 0.07, 0.3] {
        assert!(components(&piles, radius) == components_by_lists(&piles, radius));
    }
}

#[test]
fn piles_join_exactly_when_their_gap_is_under_the_radius() {
    let xs = (0..200_000).flat_map(|row| [(row % 2) as f32, 0.0, 0.0]);
    let piles = index(&Matrix::new(xs.collect(), 3));
    assert!(
        components(&piles, 1.0)
            .into_iter()
            .eq((0..200_000).map(|row| row % 2))
    );
    assert!(components(&piles, 1.0001).into_iter().all(|root| root == 0));
    let capped =
        on_every_device(|run| piles.radius(Queries::All, 1.0, Some(2), run).unwrap().value);
    assert_eq!(capped.dropped, 200_000 * (99_999 - 2));
    assert_eq!(capped.neighbours.indices_of(199_999), [1, 3]);
}

#[test]
fn sampling_in_rounds_takes_every_point_of_a_grid_and_its_copies() {
    let grid = (0..5000).flat_map(|row| [row % 50, row / 50 % 50].map(|x| x as f32));
    let points = Arc::new(Matrix::new(grid.collect(), 2));
    for index in [Index::new(points.clone()), batched_index(&points, 3000)] {
        let index = index.using(Method::Tree);
        let mut rows = on_every_device(|run| index.farthest(5000, Metric::L1, run).unwrap().value);
        rows.sort_unstable();
        assert!(rows.into_iter().eq(0..5000));
    }
}

/// Many close queries get sorting networks on the GPU, whose keys hold only a distance's first bits.
#[test]
fn many_short_lists_are_exact_however_nearly_they_tie() {
    let mut random = SmallRng::seed_from_u64(1);
    // From plain ties, through ties in a key's bits alone, to almost none.
    for jitter in [0.0, 1e-5, 3e-3, 0.3] {
        let grid = (0..3000).flat_map(|row| [row % 15, row / 15 % 15, row / 225]);
        let values = Vec::from_iter(grid.map(|x| f64::from(x) + jitter * random.random::<f64>()));
        let in_f32 = Matrix::new(Vec::from_iter(values.iter().map(|&x| x as f32)), 3);
        for k in [5, 16, 33] {
            assert_exact(&in_f32, None, k, Metric::L2);
        }
        assert_exact(
            &in_f32,
            Some(&Shape::Uniform.cloud::<f32>(1100, 1)),
            16,
            Metric::L2,
        );
        let batched = batched_index(&Arc::new(Matrix::new(values, 3)), 1490);
        on_every_device(|run| batched.knn(Queries::All, 24, run).unwrap().value);
        on_every_device(|run| {
            batched
                .radius(Queries::All, 2.0, Some(24), run)
                .unwrap()
                .value
        });
    }
    // Queries in a few far groups meet more leaves than a warp can number.
    let far = Shape::Shell.cloud::<f32>(1500, 2);
    assert_exact(
        &Shape::Uniform.cloud::<f32>(6000, 1),
        Some(&far),
        64,
        Metric::L2,
    );
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn components_stay_in_their_batch((points, ids) in grid_cloud(2500), radius in 1..8u8) {
        prop_assume!(!points.is_empty());
        let index = Index::batched(Arc::new(points), Batches::from_ids(&ids)).unwrap();
        let radius = f64::from(radius) / 2.0;
        prop_assert_eq!(components(&index, radius), components_by_lists(&index, radius));
    }

    #[test]
    fn ties_in_long_rows_go_to_the_lowest_index((points, _) in grid_cloud(900), k in 1..100usize) {
        // Whole numbers keep every distance exact.
        let value = |at: usize| points.get(at / 13, at % 13 % 3) as f32 * (at % 13 / 3) as f32;
        let long = Matrix::new(Vec::from_iter((0..13 * points.len()).map(value)), 13);
        let search = Search { metric: Metric::L1, ..Queries::All.into() };
        let found = on_every_device(|run| index(&long).using(Method::Tree).knn(search, k, run).unwrap().value);
        for query in 0..long.len() {
            let expected = Oracle::new(&long, &long, query, Metric::L1).nearest(k, |row| row as usize != query);
            prop_assert_eq!(Vec::from_iter(found.of(query)), expected);
        }
    }
}
