//! Searches whose squared distances would overflow or vanish in the data's own precision.

use std::sync::Arc;

use cudarc::driver::{CudaContext, DevicePtr};
use nearwalk::checks::inputs::gaussian;
use nearwalk::checks::oracle;
use nearwalk::compute::Error;
use nearwalk::compute::interop::{DevicePoints, DeviceQueries, DeviceSlice, StreamGuard};
use nearwalk::compute::search::{
    Batches, Index, Links, Metric, Neighbourhood, Queries, Quota, Search,
};
use nearwalk::data::{Float, Matrix, Neighbours};
use nearwalk::tools::outliers::spacing;
use proptest::prelude::*;

use super::search::{assert_exact, grid_cloud, index, knn, line, seeded};
use crate::support::{has_cuda, on_every_device};

fn changed<T: Float>(matrix: &Matrix, change: impl Fn(usize, f64) -> f64) -> Matrix {
    let values = matrix
        .to_rows::<f64>()
        .into_values()
        .into_iter()
        .enumerate();
    Matrix::new(
        values
            .map(|(place, value)| T::from_f64(change(place, value)))
            .collect(),
        matrix.dim(),
    )
}

/// Every kind of search, as its indices, and as its distances over `unit`.
fn answers(
    points: &Matrix,
    queries: &Matrix,
    ids: [&[i64]; 2],
    metric: Metric,
    unit: f64,
) -> Vec<(Vec<u32>, Vec<f32>)> {
    let query_batches = Batches::from_ids(ids[1]);
    let own = Search {
        metric,
        ..Queries::All.into()
    };
    let separate = Search {
        queries: Queries::Points(queries),
        metric,
        batches: Some(&query_batches),
    };
    let radius = unit * if metric == Metric::Cosine { 0.3 } else { 4.5 };
    let (lists, graphs, samples) = on_every_device(|run| {
        let index = Index::batched(Arc::new(points.clone()), Batches::from_ids(ids[0])).unwrap();
        let nearest = [own, separate].map(|search| index.knn(search, 5, run).unwrap().value);
        let within = [own, separate].map(|search| {
            index
                .radius(search, radius, Some(9), run)
                .unwrap()
                .value
                .neighbours
        });
        let links = [Links::Mutual(4), Links::Within { radius, cap: None }];
        let graphs = links.map(|links| {
            index
                .graph(links, metric, run)
                .unwrap()
                .value
                .targets()
                .to_vec()
        });
        let can_sample = matches!(metric, Metric::L2 | Metric::L1);
        (
            [nearest, within].concat(),
            graphs,
            can_sample.then(|| index.farthest(7, metric, run).unwrap().value),
        )
    });
    let in_units = |found: Neighbours| {
        let distances = (0..found.indices.len())
            .map(|entry| (found.distance(entry) / unit) as f32)
            .collect();
        (found.indices, distances)
    };
    lists
        .into_iter()
        .map(in_units)
        .chain(
            graphs
                .into_iter()
                .chain(samples)
                .map(|rows| (rows, Vec::new())),
        )
        .collect()
}

fn assert_scale_free<T: Float>(clouds: [&Matrix; 2], ids: [&[i64]; 2], metric: Metric, power: i32) {
    let at = |factor: f64| {
        let [points, queries] = clouds.map(|cloud| changed::<T>(cloud, |_, value| value * factor));
        let unit = match metric {
            Metric::L2 | Metric::L1 => factor,
            Metric::Cosine => 1.0,
            Metric::Dot => factor * factor,
        };
        answers(&points, &queries, ids, metric, unit)
    };
    assert!(
        at(2f64.powi(power)) == at(1.0),
        "{metric:?} at 2^{power}, in {} dimensions",
        clouds[0].dim()
    );
}

proptest! {
    #![proptest_config(seeded(3))]

    #[test]
    fn a_power_of_two_changes_no_answer((points, ids) in grid_cloud(120), (queries, query_ids) in grid_cloud(40)) {
        for (metric, copies) in Metric::ALL.into_iter().flat_map(|metric| [(metric, 1), (metric, 4)]) {
            let [points, queries] = [&points, &queries].map(|cloud| {
                let rows = cloud.to_rows::<f64>();
                Matrix::new(rows.values().chunks(3).flat_map(|row| row.repeat(copies)).collect(), 3 * copies)
            });
            for power in [-120, -70, 64, 125] {
                assert_scale_free::<f32>([&points, &queries], [&ids, &query_ids], metric, power);
            }
            let reach = if metric == Metric::Dot { 500 } else { 1000 };
            for power in [-reach, reach] {
                assert_scale_free::<f64>([&points, &queries], [&ids, &query_ids], metric, power);
            }
        }
    }
}

#[test]
fn no_data_values_and_ordinary_points_all_get_their_neighbours() {
    for (dim, metric) in [3, 16]
        .into_iter()
        .flat_map(|dim| Metric::ALL.map(|metric| (dim, metric)))
    {
        let ordinary = gaussian::<f32>(100, dim, 1);
        let is_missing = |place: usize| place == 5 * dim + 2 || place / dim == 9;
        let points = changed::<f32>(&ordinary, |place, value| {
            if is_missing(place) {
                f32::MIN.into()
            } else {
                value
            }
        });
        assert_exact(&points, None, 4, metric);
        assert_exact(&points, Some(&ordinary), 100, metric);
        assert_exact(&ordinary, Some(&points), 4, metric);
        if metric == Metric::L2 {
            let samples =
                on_every_device(|run| index(&points).farthest(12, metric, run).unwrap().value);
            assert_eq!(samples, oracle::farthest(&points, 12, metric, |_| true));
        }
    }
}

#[test]
fn distances_keep_32_bits_unless_one_needs_more() {
    let found = knn(&line(&[0.0, 0.5, f32::MIN]), None, 1, Metric::L2);
    assert_eq!(found.distances, Matrix::new(vec![0.5, 0.5, f32::MAX], 1));
    let found = knn(&line(&[f32::MAX, f32::MIN]), None, 1, Metric::L2);
    assert_eq!(
        found.distances,
        Matrix::new(vec![2.0 * f64::from(f32::MAX); 2], 1)
    );
}

#[test]
fn tiny_gaps_count_beside_ordinary_ones() {
    let points = line(&[1.0, 0.0, 7e-35, 4e-35, 5e-35]);
    assert_eq!(knn(&points, None, 1, Metric::L2).indices, [1, 3, 4, 4, 3]);
    assert_eq!(
        knn(
            &line(&[1.0, 3e-35, 1e-35]),
            Some(&line(&[0.0])),
            2,
            Metric::L2
        )
        .indices,
        [2, 1]
    );
    let within = on_every_device(|run| {
        index(&points)
            .radius(Queries::All, 1.5e-35, None, run)
            .unwrap()
            .value
    });
    assert_eq!(within.neighbours.indices, [4, 3]);
}

#[test]
fn tiny_values_that_decide_nothing_change_no_bit() {
    fn check<T: Float>(tiny: f64) {
        for (dim, metric) in [3, 16]
            .into_iter()
            .flat_map(|dim| Metric::ALL.map(|metric| (dim, metric)))
        {
            let ordinary = gaussian::<f32>(100, dim, 1);
            let [with, without] = [tiny, 0.0].map(|factor| {
                let points = changed::<T>(&ordinary, |place, value| {
                    if place % 7 == 0 {
                        value * factor
                    } else {
                        value
                    }
                });
                knn(&points, None, 4, metric)
            });
            assert!(with == without, "{metric:?} in {dim} dimensions");
        }
    }
    check::<f32>(1e-40);
    check::<f64>(1e-310);
}

#[test]
fn arrays_on_the_gpu_get_the_same_answers() {
    let changes: [fn(usize, f64) -> f64; 5] = [
        |_, value| value * 1e30,
        |_, value| value * 1e-30,
        |place, value| if place == 17 { f32::MIN.into() } else { value },
        |place, value| if place < 160 { value * 1e-35 } else { value },
        |place, value| if place % 7 == 0 { value * 1e-35 } else { value },
    ];
    for (dim, change) in [3, 16]
        .into_iter()
        .flat_map(|dim| changes.map(|change| (dim, change)))
    {
        let points = changed::<f32>(&gaussian::<f32>(200, dim, 1), change);
        assert_exact(&points, None, 4, Metric::L2);
        if has_cuda() {
            let samples =
                on_every_device(|run| index(&points).farthest(20, Metric::L2, run).unwrap().value);
            let lists =
                [None, Some(&points)].map(|queries| knn(&points, queries, 4, Metric::L2).indices);
            assert_eq!(search_on_device(&points), [&lists[..], &[samples]].concat());
        }
    }
}

/// The 4 nearest others, the 4 nearest as separate queries, and 20 samples.
fn search_on_device(points: &Matrix) -> Vec<Vec<u32>> {
    let stream = CudaContext::new(0).unwrap().default_stream();
    let values = stream.clone_htod(points.to_rows::<f32>().values()).unwrap();
    let lengths = [4 * points.len(), 4 * points.len(), 4 * points.len(), 20];
    let outputs = lengths.map(|len| stream.alloc_zeros::<i64>(len).unwrap());
    // SAFETY: the arrays outlive the turn, nothing else touches them, and 0 is the default stream.
    let (guard, slice, [centres, others, separate, samples]) = unsafe {
        (
            StreamGuard::enter(0, 0).unwrap(),
            DeviceSlice::<f32>::new(values.device_ptr(&stream).0, values.len()),
            outputs
                .each_ref()
                .map(|array| DeviceSlice::new(array.device_ptr(&stream).0, array.len())),
        )
    };
    let cloud = DevicePoints {
        values: slice,
        dim: points.dim(),
        splits: &[0, points.len() as u32],
    };
    for (queries, found) in [
        (DeviceQueries::All, others),
        (DeviceQueries::Points(cloud), separate),
    ] {
        guard
            .edges(cloud, queries, Metric::L2, Neighbourhood::Knn(4), |_| {
                Ok::<_, Error>([centres, found])
            })
            .unwrap();
    }
    guard
        .farthest(
            cloud,
            &[Quota {
                count: 20,
                first: None,
            }],
            Metric::L2,
            |_| Ok::<_, Error>(samples),
        )
        .unwrap();
    drop(guard);
    let download = |array| {
        stream
            .clone_dtoh(array)
            .unwrap()
            .into_iter()
            .map(|row: i64| row as u32)
            .collect()
    };
    outputs[1..].iter().map(download).collect()
}

#[test]
fn what_no_float_holds_is_refused() {
    let refusal = |values: &[f64], metric| {
        let (points, search) = (
            Matrix::new(values.to_vec(), 1),
            Search {
                metric,
                ..Queries::All.into()
            },
        );
        on_every_device(|run| index(&points).knn(search, 1, run).unwrap_err())
    };
    assert_eq!(
        refusal(&[1.0, 2.0, f64::MIN], Metric::L2),
        Error::ScalesApart {
            smallest: 1.0,
            largest: f64::MAX
        }
    );
    assert_eq!(
        refusal(&[f64::MAX, f64::MIN], Metric::L1),
        Error::DistanceOutOfRange
    );
    assert_eq!(
        refusal(&[1e200, 2e200], Metric::Dot),
        Error::DistanceOutOfRange
    );
    assert_eq!(
        refusal(&[1e-200, 2e-200], Metric::Dot),
        Error::DistanceOutOfRange
    );
    assert_eq!(
        knn(
            &Matrix::new(vec![1.0, 1e200, 4.0, 2.0], 1),
            None,
            1,
            Metric::L2
        )
        .indices,
        [3, 0, 3, 0]
    );
}

#[test]
fn a_no_data_height_is_an_outlier_and_hides_no_other() {
    let outliers = |points: &Matrix| {
        let found = on_every_device(|run| spacing(&index(points), 8, run).unwrap().value);
        found.stats.flags(&found.of_point.0, 2.0)
    };
    let cloud = gaussian::<f32>(500, 3, 1);
    let mut expected = outliers(&changed::<f32>(&cloud, |place, value| {
        if place == 17 { f64::NAN } else { value }
    }));
    assert!(expected.contains(&1));
    expected[5] = 1;
    for missing in [17..18, 15..18] {
        let height = |place, value| {
            if missing.contains(&place) {
                f32::MIN.into()
            } else {
                value
            }
        };
        assert_eq!(outliers(&changed::<f32>(&cloud, height)), expected);
    }
    for factor in [1e-200, 1e200] {
        assert_eq!(
            outliers(&changed::<f64>(&cloud, |_, value| value * factor)),
            outliers(&cloud)
        );
    }
}
