//! Radius search, sampling and whole graphs.

use std::collections::BTreeSet;
use std::sync::Arc;

use nearwalk::checks::inputs::{Shape, gaussian};
use nearwalk::checks::oracle::{self, Oracle};
use nearwalk::compute::search::{Batches, Index, Links, Metric, Queries, Quota, Search};
use nearwalk::compute::{Error, Run, components};
use nearwalk::data::{Edge, Graph, Matrix, Within};
use proptest::prelude::*;

use super::search::{grid_cloud, index, line, seeded};
use crate::support::{has_cuda, on_every_device};

fn within(points: &Matrix, queries: Queries, radius: f64, cap: Option<usize>) -> Within {
    on_every_device(|run| {
        index(points)
            .radius(queries, radius, cap, run)
            .unwrap()
            .value
    })
}

#[test]
fn the_radius_is_strict_in_the_reported_distance() {
    let (points, origin) = (line(&[0.0, 0.1, 3.0]), line(&[0.0]));
    let found = |radius| {
        within(&points, Queries::Points(&origin), radius, None)
            .neighbours
            .indices
    };
    assert_eq!(found(0.0), [0; 0]);
    assert_eq!(found(f64::MIN_POSITIVE), [0]);
    assert_eq!(found(0.1f32.into()), [0]);
    assert_eq!(found(f64::from(0.1f32).next_up()), [0, 1]);
    assert_eq!(found(3.0), [0, 1]);
    assert_eq!(found(f64::INFINITY), [0, 1, 2]);
}

#[test]
fn a_cap_keeps_the_nearest_and_counts_the_rest() {
    let found = within(
        &line(&[0.9, 0.5, 0.1, 7.0]),
        Queries::Points(&line(&[0.0, 50.0])),
        1.0,
        Some(1),
    );
    assert_eq!(
        (
            found.neighbours.indices,
            found.neighbours.offsets,
            found.dropped
        ),
        (vec![2], Some(vec![0, 1, 1]), 2)
    );
}

#[test]
fn a_radius_search_of_nothing_is_empty() {
    assert_eq!(
        within(&line(&[]), Queries::Points(&line(&[0.0])), 1.0, None)
            .neighbours
            .offsets,
        Some(vec![0, 0])
    );
    assert_eq!(
        within(&line(&[0.0]), Queries::Points(&line(&[])), 1.0, None)
            .neighbours
            .offsets,
        Some(vec![0])
    );
    assert_eq!(
        within(&line(&[0.0, 5.0]), Queries::All, 1.0, None)
            .neighbours
            .offsets,
        Some(vec![0; 3])
    );
}

#[test]
fn bad_radii_caps_and_batches_are_refused() {
    let (points, run) = (index(&line(&[0.0, 1.0])), Run::default());
    for (radius, cap, named) in [
        (-1.0, None, "-1"),
        (f64::NAN, None, "NaN"),
        (1.0, Some(0), "cap"),
    ] {
        assert!(
            points
                .radius(Queries::All, radius, cap, &run)
                .unwrap_err()
                .to_string()
                .contains(named)
        );
    }
    assert!(points.farthest(0, Metric::L2, &run).is_err());
    let short = Index::batched(points.points().clone(), Batches::from_ids(&[0]))
        .err()
        .unwrap();
    assert_eq!(
        short.to_string(),
        "the points have 2 rows, but their batch ids have 1"
    );
    let batched = Index::batched(points.points().clone(), Batches::from_ids(&[0, 1])).unwrap();
    assert!(matches!(
        batched.nearest(&line(&[0.0]), &run),
        Err(Error::Parameter { .. })
    ));
    assert!(
        [&[][..], &[1, 2], &[0, 2, 1]]
            .iter()
            .all(|splits| Batches::from_splits(splits).is_err())
    );
}

#[test]
fn row_splits_may_hold_empty_batches() {
    assert_eq!(
        Batches::from_splits(&[0, 0, 2, 2, 3, 3]).unwrap(),
        Batches::from_ids(&[1, 1, 3])
    );
}

#[test]
fn samples_are_distinct_and_start_at_the_first_finite_row() {
    let sample = |xs: &[f32], n| {
        on_every_device(|run| index(&line(xs)).farthest(n, Metric::L2, run).unwrap().value)
    };
    assert_eq!(sample(&[0.0, 0.0, 1.0], 3), [0, 2, 1]);
    assert_eq!(sample(&[f32::NAN, 4.0, 0.0, 9.0], 10), [1, 3, 2]);
    assert_eq!(sample(&[2.0; 5000], 4200), Vec::from_iter(0..4200));
    assert_eq!(sample(&[], 1), [0; 0]);
}

#[test]
fn sampling_skips_nothing_that_matters() {
    for (points, metric) in [
        (Shape::Lidar.cloud::<f64>(40_000, 1), Metric::L2),
        (gaussian::<f64>(3000, 5, 1), Metric::L1),
        (gaussian::<f64>(7000, 21, 1), Metric::L2),
        (gaussian::<f64>(129, 9, 1), Metric::L1),
    ] {
        let sampled =
            on_every_device(|run| index(&points).farthest(150, metric, run).unwrap().value);
        assert_eq!(sampled, oracle::farthest(&points, 150, metric, |_| true));
    }
}

#[test]
fn each_batch_has_its_own_quota_and_first_sample() {
    for dim in [2, 12] {
        let xs = [0.0, 1.0, 5.0, 9.0, f32::NAN, 3.0, 3.0, 7.0, f32::NAN];
        let points = Matrix::new(
            Vec::from_iter(xs.into_iter().flat_map(|x| vec![x; dim])),
            dim,
        );
        let index = Index::batched(
            Arc::new(points),
            Batches::from_ids(&[0, 0, 0, 0, 1, 1, 1, 2, 3]),
        )
        .unwrap();
        let quotas = [(3, Some(2)), (9, Some(4)), (0, None), (1, None)]
            .map(|(count, first)| Quota { count, first });
        assert_eq!(
            on_every_device(|run| index.farthest_each(&quotas, Metric::L2, run).unwrap().value),
            [2, 0, 3, 5, 6]
        );
        assert!(
            index
                .farthest_each(&quotas[1..], Metric::L2, &Run::default())
                .is_err()
        );
    }
}

#[test]
fn components_are_numbered_from_the_largest() {
    let edges = [(5, 1), (2, 4), (6, 4), (3, 3)].map(|(source, target)| Edge::new(source, target));
    assert_eq!(
        components(&Graph::new(7, &edges, true, false).unwrap()),
        [2, 1, 0, 3, 0, 1, 0]
    );
}

#[test]
fn results_larger_than_the_gpu_are_made_in_slices() {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_nearwalk"));
    let device = if has_cuda() { "cuda" } else { "cpu" };
    let done = command
        .args(["selftest", "--device", device])
        .env("NEARWALK_CARD_MB", "4")
        .output()
        .unwrap();
    assert!(
        done.status.success(),
        "{}",
        String::from_utf8_lossy(&done.stdout)
    );
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn radius_search_finds_all_in_its_batch((points, ids) in grid_cloud(1500), radius in 0..14u8, cap in prop::option::of(1..200usize)) {
        let index = Index::batched(Arc::new(points.clone()), Batches::from_ids(&ids)).unwrap();
        let search = Search { metric: Metric::L1, ..Queries::All.into() };
        let found = on_every_device(|run| index.radius(search, radius.into(), cap, run).unwrap().value);
        let mut dropped = 0;
        for (query, id) in ids.iter().enumerate() {
            let mut expected = Oracle::new(&points, &points, query, Metric::L1).nearest(usize::MAX, |row| row as usize != query && ids[row as usize] == *id);
            expected.retain(|found| found.1 < radius.into());
            dropped += expected.drain(cap.unwrap_or(usize::MAX).min(expected.len())..).count() as u64;
            prop_assert_eq!(Vec::from_iter(found.neighbours.of(query)), expected);
        }
        prop_assert_eq!(found.dropped, dropped);
    }

    #[test]
    fn each_batch_is_sampled_by_itself((points, ids) in grid_cloud(2500), n in 1..60usize) {
        let index = Index::batched(Arc::new(points.clone()), Batches::from_ids(&ids)).unwrap();
        let sampled = on_every_device(|run| index.farthest(n, Metric::L2, run).unwrap().value);
        let of_batch = |id: &i64| oracle::farthest(&points, n, Metric::L2, |row| ids[row as usize] == *id);
        prop_assert_eq!(sampled, Vec::from_iter(BTreeSet::from_iter(&ids).into_iter().flat_map(of_batch)));
    }

    #[test]
    fn graphs_join_what_the_lists_say((points, _) in grid_cloud(700), k in 1..20usize) {
        let (index, cpu) = (index(&points), Run::on(nearwalk::compute::Device::Cpu));
        let nearest = index.knn(Queries::All, k, &cpu).unwrap().value;
        let capped = index.radius(Queries::All, 2.5, Some(k), &cpu).unwrap().value.neighbours;
        for (links, lists) in [(Links::Nearest(k), &nearest), (Links::Mutual(k), &nearest), (Links::Within { radius: 2.5, cap: Some(k) }, &capped)] {
            let graph = on_every_device(|run| index.graph(links, Metric::L2, run).unwrap().value);
            let listed = BTreeSet::from_iter((0..points.len()).flat_map(|node| lists.of(node).map(move |found| (node as u32, found.0))));
            let reversed = BTreeSet::from_iter(listed.iter().map(|&(source, target)| (target, source)));
            let expected = if links == Links::Mutual(k) { &listed & &reversed } else { &listed | &reversed };
            prop_assert!(graph.arcs().map(|arc| (arc.source, arc.target)).eq(expected));
        }
    }
}
