use std::sync::Arc;

use nearwalk::checks::inputs::{Shape, gaussian};
use nearwalk::checks::oracle::Oracle;
use nearwalk::checks::verify::Searched;
use nearwalk::compute::search::{Batches, Index, Links, Metric, Queries, Search};
use nearwalk::compute::{Device, Error, Run};
use nearwalk::data::{Matrix, NONE, Neighbours};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::on_every_device;

pub fn line(xs: &[f32]) -> Matrix {
    Matrix::new(xs.iter().flat_map(|&x| [x, 0.0, 0.0]).collect(), 3)
}

pub fn index(points: &Matrix) -> Index {
    Index::new(Arc::new(points.clone()))
}

pub fn knn(points: &Matrix, queries: Option<&Matrix>, k: usize, metric: Metric) -> Neighbours {
    let search = Search {
        metric,
        ..queries.map_or(Queries::All, Queries::Points).into()
    };
    on_every_device(|run| index(points).knn(search, k, run).unwrap().value)
}

pub fn assert_exact(points: &Matrix, queries: Option<&Matrix>, k: usize, metric: Metric) {
    let found = knn(points, queries, k, metric);
    assert_eq!(
        Searched {
            queries,
            metric,
            ..points.into()
        }
        .check_nearest(&found, 100),
        Ok(()),
        "{} points, k = {k}",
        points.len()
    );
}

#[test]
fn sizes_around_leaves_levels_and_sort_tiles() {
    for count in [
        1, 2, 31, 32, 33, 64, 65, 1023, 1024, 1025, 3071, 3072, 3073, 32_769,
    ] {
        assert_exact(&Shape::Uniform.cloud::<f32>(count, 1), None, 5, Metric::L2);
    }
}

#[test]
fn any_k() {
    let (points, queries) = (
        Shape::Lidar.cloud::<f32>(7000, 1),
        Shape::Lidar.cloud::<f32>(40, 2),
    );
    for k in [1, 2, 31, 32, 33, 48, 49, 80, 81, 101, 2049, 6000, 7001] {
        assert_exact(&points, Some(&queries), k, Metric::L2);
    }
    for k in [1, 33, 80, 81, 700] {
        assert_exact(&Shape::Surface.cloud::<f64>(600, 1), None, k, Metric::L2);
    }
}

#[test]
fn every_dimension_metric_and_precision() {
    for dim in 1..=8 {
        for metric in [Metric::L2, Metric::L1] {
            assert_exact(&gaussian::<f32>(1100, dim, 1), None, 7, metric);
            assert_exact(
                &gaussian::<f64>(1100, dim, 1),
                Some(&gaussian::<f64>(200, dim, 2)),
                7,
                metric,
            );
        }
    }
}

#[test]
fn duplicates_never_list_themselves() {
    assert_eq!(
        knn(&line(&[5.0; 3]), None, 1, Metric::L2).indices,
        [1, 0, 0]
    );
    let pile = knn(&line(&[0.0; 5000]), None, 3, Metric::L2);
    assert_eq!(pile.indices[3..6], [0, 2, 3]);
    assert!(pile.indices[9..].chunks(3).all(|list| list == [0, 1, 2]));
}

#[test]
fn lists_pad_and_no_distance_stands_for_far() {
    let found = knn(&line(&[0.0, 200_000.0]), Some(&line(&[1.0])), 3, Metric::L2);
    assert_eq!(found.indices, [0, 1, NONE]);
    assert_eq!(
        found.distances,
        Matrix::new(vec![1.0, 199_999.0, f32::INFINITY], 3)
    );
}

#[test]
fn non_finite_rows_keep_their_index() {
    let points = line(&[0.0, f32::NAN, 1.0, f32::INFINITY, 3.0]);
    assert_eq!(
        knn(&points, None, 1, Metric::L2).indices,
        [2, NONE, 0, NONE, 2]
    );
    assert_eq!(
        knn(&points, Some(&points), 1, Metric::L2).indices,
        [0, NONE, 2, NONE, 4]
    );
    assert!(
        knn(&line(&[f32::NAN; 200]), None, 90, Metric::L2)
            .indices
            .iter()
            .all(|&index| index == NONE)
    );
}

#[test]
fn no_points_or_no_queries() {
    assert_eq!(
        knn(&line(&[]), Some(&line(&[0.0])), 2, Metric::L2).indices,
        [NONE; 2]
    );
    assert_eq!(
        knn(&line(&[0.0]), Some(&line(&[])), 2, Metric::L2).query_count(),
        0
    );
    assert_eq!(knn(&line(&[]), None, 2, Metric::L2).query_count(), 0);
}

#[test]
fn close_points_far_from_the_origin_stay_apart() {
    assert_eq!(
        knn(&line(&[10_000.5, 10_000.75]), None, 1, Metric::L2)
            .distances
            .get(0, 0),
        0.25
    );
    let survey = Matrix::new(
        vec![5_000_000.01, 0.0, 5_000_000.02, 0.0, 5_000_000.04, 0.0],
        2,
    );
    let found = knn(&survey, None, 1, Metric::L2);
    assert_eq!(found.indices, [1, 0, 1]);
    assert!((found.distances.get(2, 0) - 0.02).abs() < 1e-8);
}

#[test]
fn f64_queries_are_not_rounded_to_f32_points() {
    let query = Matrix::new(vec![16_777_217.25, 0.0, 0.0], 3);
    let found = knn(
        &line(&[16_777_216.0, 16_777_218.0]),
        Some(&query),
        2,
        Metric::L2,
    );
    assert_eq!(
        (found.indices, found.distances),
        (vec![1, 0], Matrix::new(vec![0.75, 1.25], 2))
    );
}

#[test]
fn clusters_nested_over_many_scales() {
    let cluster = Shape::Uniform.cloud::<f64>(400, 1).to_rows::<f64>();
    let values = (0..6)
        .flat_map(|level| {
            cluster
                .values()
                .iter()
                .map(move |x| x * 1e-9f64.powi(level))
        })
        .collect();
    let points = Matrix::new(values, 3);
    assert_exact(&points, None, 4, Metric::L2);
    assert_exact(
        &points,
        Some(&Shape::Lidar.cloud::<f64>(500, 2)),
        4,
        Metric::L2,
    );
}

#[test]
fn chosen_rows_get_the_lists_of_the_whole_cloud() {
    let (points, rows) = (Shape::Duplicates.cloud::<f32>(3000, 1), [2999, 0, 17, 17]);
    let all = knn(&points, None, 9, Metric::L2);
    let some = on_every_device(|run| {
        index(&points)
            .knn(Queries::Rows(&rows), 9, run)
            .unwrap()
            .value
    });
    for (query, &row) in rows.iter().enumerate() {
        assert!(some.of(query).eq(all.of(row as usize)));
    }
}

#[test]
fn the_thread_count_changes_nothing() {
    let points = Shape::Duplicates.cloud::<f32>(40_000, 1);
    let [one, five] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| {
            index(&points)
                .knn(Queries::All, 6, &Run::on(Device::Cpu))
                .unwrap()
                .value
        })
    });
    assert!(one == five);
}

#[test]
fn the_graph_joins_points_that_either_end_lists() {
    let graph = on_every_device(|run| {
        index(&line(&[0.0, 1.0, 3.0, f32::NAN, 7.0]))
            .graph(Links::Nearest(1), Metric::L2, run)
            .unwrap()
            .value
    });
    let rows: Vec<_> = (0..5).map(|node| graph.neighbours(node)).collect();
    assert_eq!(rows, [&[1][..], &[0, 2], &[1, 4], &[], &[2]]);
    assert!(!graph.is_directed());
}

#[test]
fn bad_requests_say_what_is_wrong() {
    let points = index(&line(&[0.0, 1.0]));
    let refusal = |queries: Queries, k| {
        on_every_device(|run| points.knn(queries, k, run).unwrap_err().to_string())
    };
    assert_eq!(
        refusal(Queries::All, 0),
        "k must be at least 1, but it is 0"
    );
    assert!(refusal(Queries::Rows(&[2]), 1).contains("2, of 2 points"));
    let flat = Matrix::new(vec![0f32; 2], 2);
    assert_eq!(
        refusal(Queries::Points(&flat), 1),
        "the points have 3 dimensions, but the queries have 2"
    );
    let huge = index(&line(&[0.0; 100_000])).knn(Queries::All, 2_000_000_000, &Run::default());
    assert!(matches!(huge, Err(Error::TooLarge { .. })));
}

#[test]
fn a_cancelled_search_leaves_the_index_usable() {
    let points = index(&line(&[0.0, 1.0]));
    let found = on_every_device(|run| {
        let cancelled = Run::on(run.device);
        cancelled.progress.cancel();
        assert!(matches!(
            points.knn(Queries::All, 1, &cancelled),
            Err(Error::Cancelled(_))
        ));
        points.knn(Queries::All, 1, run).unwrap().value.indices
    });
    assert_eq!(found, [1, 0]);
}

/// Points on a small grid, some not finite, each with a batch id: every distance is exact and most
/// are tied.
pub fn grid_cloud(most: usize) -> impl Strategy<Value = (Matrix, Vec<i64>)> {
    let coordinate = prop_oneof![60 => (-6..6).prop_map(|x| x as f32), 1 => Just(f32::NAN)];
    let point = (
        prop::array::uniform3(coordinate),
        prop_oneof![8 => -1..2i64, 1 => 2..40i64],
    );
    prop::collection::vec(point, 0..most).prop_map(|points| {
        (
            Matrix::new(points.iter().flat_map(|point| point.0).collect(), 3),
            points.iter().map(|point| point.1).collect(),
        )
    })
}

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn ties_go_to_the_lowest_index((points, _) in grid_cloud(1500), k in 1..100usize) {
        let found = knn(&points, None, k, Metric::L2);
        for query in 0..points.len() {
            let expected = Oracle::new(&points, &points, query, Metric::L2).nearest(k, |row| row as usize != query);
            prop_assert!(found.of(query).map(|found| found.0).eq(expected.iter().map(|found| found.0)));
        }
    }

    #[test]
    fn a_query_sees_only_its_batch((points, ids) in grid_cloud(1500), (queries, query_ids) in grid_cloud(300), k in 1..100usize) {
        let index = Index::batched(Arc::new(points.clone()), Batches::from_ids(&ids)).unwrap();
        let batches = Batches::from_ids(&query_ids);
        let search = Search { queries: Queries::Points(&queries), metric: Metric::L1, batches: Some(&batches) };
        let found = on_every_device(|run| index.knn(search, k, run).unwrap().value);
        for (query, id) in query_ids.iter().enumerate() {
            let expected = Oracle::new(&points, &queries, query, Metric::L1).nearest(k, |row| ids[row as usize] == *id);
            prop_assert_eq!(Vec::from_iter(found.of(query)), expected);
        }
        let own = on_every_device(|run| index.knn(Search { metric: Metric::L1, ..Queries::All.into() }, k, run).unwrap().value);
        for (query, id) in ids.iter().enumerate() {
            let may_list = |row: u32| row as usize != query && ids[row as usize] == *id;
            prop_assert_eq!(Vec::from_iter(own.of(query)), Oracle::new(&points, &points, query, Metric::L1).nearest(k, may_list));
        }
    }
}
