//! Search in many dimensions, with data built to break its filter.

use std::sync::Arc;

use nearwalk::checks::inputs::gaussian;
use nearwalk::checks::oracle::Oracle;
use nearwalk::checks::verify::Searched;
use nearwalk::compute::search::{Batches, Index, Links, Metric, Queries, Search};
use nearwalk::data::{Matrix, NONE};
use proptest::prelude::*;

use super::search::{assert_exact, index, knn, seeded};
use crate::support::on_every_device;

/// Gaussian rows, each value changed by `change(row, axis, value)`.
pub fn rows(
    count: usize,
    dim: usize,
    seed: u64,
    change: impl Fn(usize, usize, f32) -> f32,
) -> Matrix {
    let values = gaussian::<f32>(count, dim, seed)
        .to_rows::<f32>()
        .into_values();
    Matrix::new(
        values
            .into_iter()
            .enumerate()
            .map(|(at, value)| change(at / dim, at % dim, value))
            .collect(),
        dim,
    )
}

fn assert_exact_under_every_metric(points: &Matrix, queries: Option<&Matrix>, k: usize) {
    Metric::ALL
        .into_iter()
        .for_each(|metric| assert_exact(points, queries, k, metric));
}

#[test]
fn dimensions_around_every_chunk_size() {
    for dim in [1, 3, 9, 31, 33, 64, 65, 192, 193, 4096] {
        let count = if dim < 1000 { 700 } else { 150 };
        assert_exact_under_every_metric(
            &gaussian::<f32>(count, dim, 1),
            Some(&gaussian::<f32>(20, dim, 2)),
            7,
        );
    }
    assert_exact_under_every_metric(&gaussian::<f64>(300, 77, 1), None, 7);
}

#[test]
fn any_k_and_sizes_around_tiles() {
    for (count, k) in [(1, 1), (127, 200), (129, 128), (257, 1), (513, 40)] {
        assert_exact(&gaussian::<f32>(count, 16, 1), None, k, Metric::L2);
    }
    for k in [1, 101, 2049] {
        assert_exact(
            &gaussian::<f32>(12_000, 12, 1),
            Some(&gaussian::<f32>(9, 12, 2)),
            k,
            Metric::L2,
        );
    }
}

#[test]
fn few_queries_among_points_that_threads_share() {
    // Rounded, so that ties span the parts.
    let points = rows(2500, 1024, 1, |row, axis, value| match (row, axis) {
        (1500, 0) => f32::NAN,
        (_, 0..3) => value.round(),
        _ => 0.0,
    });
    assert_exact_under_every_metric(&points, Some(&points.select(&[7, 2400])), 300);
}

#[test]
fn near_ties_closer_than_half_precision() {
    // Points on a sphere around the queries, at radii that differ in the fifth digit.
    let directions = gaussian::<f64>(3000, 48, 1).to_rows::<f64>().into_values();
    let on_sphere = |(row, values): (usize, &[f64])| {
        let scale = (1.0 + 1e-5 * (row * 7919 % 3000) as f64)
            / values.iter().map(|x| x * x).sum::<f64>().sqrt();
        Vec::from_iter(values.iter().map(|x| (x * scale) as f32))
    };
    let points = Matrix::new(
        directions
            .chunks(48)
            .enumerate()
            .flat_map(on_sphere)
            .collect(),
        48,
    );
    let found = knn(
        &points,
        Some(&rows(10, 48, 2, |_, _, _| 0.0)),
        20,
        Metric::L2,
    );
    assert!(
        found
            .indices_of(9)
            .iter()
            .map(|&row| row as usize * 7919 % 3000)
            .eq(0..20)
    );
}

#[test]
fn rounding_errors_that_all_point_one_way() {
    // Every value lies just short of the middle between two halves, or two whole numbers.
    let skewed =
        |_, _, value: f32| (1.0 + value.abs().floor() / 1024.0 + 0.499 / 1024.0).copysign(value);
    assert_exact_under_every_metric(
        &rows(2000, 256, 1, skewed),
        Some(&rows(16, 256, 2, skewed)),
        10,
    );
}

#[test]
fn tight_clusters_far_from_the_origin() {
    let clustered = |row: usize, axis: usize, value: f32| {
        1000.0 * ((row % 4 * 31 + axis) as f32).sin() + 0.05 * value
    };
    assert_exact_under_every_metric(
        &rows(4000, 96, 1, clustered),
        Some(&rows(16, 96, 2, clustered)),
        10,
    );
    let pair = rows(2, 40, 1, |row, axis, _| {
        if axis == 0 {
            10_000.5 + 0.25 * row as f32
        } else {
            10_000.0
        }
    });
    assert_eq!(knn(&pair, None, 1, Metric::L2).distances.get(0, 0), 0.25);
}

#[test]
fn rows_of_very_different_scale() {
    let scaled = |row: usize, _, value: f32| value * 10f32.powi(row as i32 % 18 - 7);
    assert_exact_under_every_metric(
        &rows(1500, 40, 1, scaled),
        Some(&rows(36, 40, 2, scaled)),
        10,
    );
    for scale in [1e-15, 1e17] {
        assert_exact(
            &rows(400, 20, 1, |_, _, value| value * scale),
            None,
            3,
            Metric::L2,
        );
    }
    assert_exact_under_every_metric(
        &gaussian::<f32>(900, 20, 1),
        Some(&rows(12, 20, 2, |_, _, value| value * 1e6)),
        5,
    );
}

#[test]
fn a_pile_of_duplicates_goes_by_index() {
    let points = rows(
        5000,
        24,
        1,
        |row, _, value| if row < 10 { value } else { 1.0 },
    );
    let search = Search::from(Queries::Rows(&[11, 4999, 20, 21, 22, 23, 24, 25, 26]));
    let found = on_every_device(|run| index(&points).knn(search, 3, run).unwrap().value);
    assert_eq!(found.indices[..6], [10, 12, 13, 10, 11, 12]);
}

#[test]
fn cosine_ignores_scale_and_zero_vectors_are_at_one() {
    let points = Matrix::new(
        vec![
            1e-30f32,
            1e-30,
            1e30,
            1e29,
            0.0,
            0.0,
            -1.0,
            0.0,
            f32::NAN,
            1.0,
        ],
        2,
    );
    let queries = Matrix::new([1f32, 0.0, 0.0, 0.0, f32::INFINITY, 0.0].repeat(4), 2);
    let found = knn(&points, Some(&queries), 5, Metric::Cosine);
    assert_eq!(
        found.indices[..15],
        [
            1, 0, 2, 3, NONE, 0, 1, 2, 3, NONE, NONE, NONE, NONE, NONE, NONE
        ]
    );
    assert_eq!(
        [2, 3, 5, 8].map(|entry| found.distance(entry)),
        [1.0, 2.0, 1.0, 1.0]
    );
}

#[test]
fn empty_matrices_give_empty_results() {
    let (none, some) = (gaussian::<f32>(0, 20, 1), gaussian::<f32>(9, 20, 1));
    assert_eq!(knn(&none, Some(&some), 1, Metric::Dot).indices, [NONE; 9]);
    assert_eq!(knn(&some, Some(&none), 1, Metric::Cosine).query_count(), 0);
}

#[test]
fn radius_search_and_graphs_under_every_metric() {
    let points = gaussian::<f32>(1300, 10, 1);
    for (metric, radius) in Metric::ALL.into_iter().zip([3.0, 8.0, 1.5, -6.0]) {
        let (search, searched) = (
            Search {
                metric,
                ..Queries::All.into()
            },
            Searched {
                metric,
                ..(&points).into()
            },
        );
        let [capped, all] = [Some(5), None].map(|cap| {
            let found = on_every_device(|run| {
                index(&points)
                    .radius(search, radius, cap, run)
                    .unwrap()
                    .value
            });
            assert_eq!(
                searched.check_within(&found.neighbours, radius, cap, 50),
                Ok(()),
                "{metric:?}"
            );
            found
        });
        assert!(capped.dropped > 0);
        assert_eq!(
            capped.neighbours.indices.len() + capped.dropped as usize,
            all.neighbours.indices.len()
        );
        let graph = on_every_device(|run| {
            index(&points)
                .graph(Links::Nearest(4), metric, run)
                .unwrap()
                .value
        });
        assert_eq!(searched.check_graph(&graph, 4, 50), Ok(()));
    }
}

/// Rows of small whole numbers, some not finite, each with a batch id: every distance is exact and
/// most are tied.
fn whole_rows(most: usize) -> impl Strategy<Value = (Matrix, Vec<i64>)> {
    let value = prop_oneof![500 => (-1..2).prop_map(|x| x as f32), 1 => Just(f32::NAN)];
    let row = (
        prop::collection::vec(value, 11),
        prop_oneof![20 => 0..2i64, 1 => 2..6i64],
    );
    prop::collection::vec(row, 0..most).prop_map(|rows| {
        (
            Matrix::new(rows.iter().flat_map(|row| row.0.clone()).collect(), 11),
            rows.iter().map(|row| row.1).collect(),
        )
    })
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn ties_and_batches((points, ids) in whole_rows(1500), (queries, query_ids) in whole_rows(300), k in 1..60usize, metric in prop::sample::select(&[Metric::L1, Metric::L2, Metric::Dot][..])) {
        let (index, batches) = (Index::batched(Arc::new(points.clone()), Batches::from_ids(&ids)).unwrap(), Batches::from_ids(&query_ids));
        let search = Search { queries: Queries::Points(&queries), metric, batches: Some(&batches) };
        let found = on_every_device(|run| index.knn(search, k, run).unwrap().value);
        for (query, id) in query_ids.iter().enumerate() {
            let expected = Oracle::new(&points, &queries, query, metric).nearest(k, |row| ids[row as usize] == *id);
            prop_assert_eq!(found.indices_of(query), Vec::from_iter(expected.iter().map(|found| found.0)));
        }
    }
}
