//! Lists that are reduced where they are found, against those that a search brings back.

use std::sync::Arc;

use nearwalk::checks::inputs::{Shape, batched_index, gaussian, sheet};
use nearwalk::compute::search::reduce::{Kernel, List, Neighbourhoods, Reduction};
use nearwalk::compute::search::{Index, Links, Method, Metric, Neighbourhood, Queries, Search};
use nearwalk::compute::{self, Run};
use nearwalk::data::{Matrix, NONE};

use super::search::index;
use crate::support::on_every_device;

fn with_gaps(points: Matrix) -> Matrix {
    let mut values = points.to_rows::<f32>().values().to_vec();
    values[7] = f32::NAN;
    values[100] = f32::INFINITY;
    Matrix::new(values, points.dim())
}

fn assert_reduces(index: &Index, lists: Neighbourhoods) {
    let search = Search {
        queries: (lists.queries).map_or(Queries::All, |index| Queries::Points(index.points())),
        metric: lists.metric,
        batches: lists.queries.and_then(Index::batches),
    };
    let found = index.find(search, lists.neighbourhood, &Run::default());
    let found = found.unwrap().value.neighbours;
    let first = |indices: &[u32]| indices.first().map_or(NONE, |&row| row);
    let mean = |distances: &[f64]| match distances.len() {
        0 => f64::NAN,
        count => distances.iter().sum::<f64>() / count as f64,
    };
    let (rows, means, lengths) = on_every_device(|run| {
        let reduce = |on_cpu: &(dyn Fn(List) -> [f64; 1] + Sync), file: Option<&'static str>| {
            let on_cuda = file.map(Kernel::new);
            let reduced = index.reduce::<f64, 1>(
                lists,
                Reduction {
                    on_cpu: &on_cpu,
                    on_cuda,
                },
                run,
            );
            let [column] = reduced.unwrap().value;
            Vec::from_iter(column.into_iter().map(f64::to_bits))
        };
        (
            reduce(
                &|list| [first(list.indices).into()],
                Some("tools/nearest_row.cu"),
            ),
            reduce(
                &|list| [mean(list.distances)],
                Some("tools/mean_distance.cu"),
            ),
            reduce(&|list| [list.indices.len() as f64], None),
        )
    });
    for query in 0..found.query_count() {
        let (indices, distances): (Vec<_>, Vec<_>) = found.of(query).unzip();
        let wanted = [
            first(&indices).into(),
            mean(&distances),
            indices.len() as f64,
        ];
        let reduced = [rows[query], means[query], lengths[query]];
        assert_eq!(reduced, wanted.map(f64::to_bits), "{query}");
    }
}

#[test]
fn reductions_see_the_lists_of_a_search() {
    let points = Arc::new(with_gaps(Shape::Duplicates.cloud::<f32>(1100, 1)));
    let within = |cap| Neighbourhood::Radius { radius: 0.1, cap };
    let in_f64 = index(&gaussian::<f64>(200, 3, 1));
    for index in [
        Index::new(points.clone()),
        batched_index(&points, 500),
        in_f64,
    ] {
        let knn = [1, 16, 130].map(Neighbourhood::Knn);
        for neighbourhood in knn.into_iter().chain([Some(9), Some(70), None].map(within)) {
            assert_reduces(&index, Neighbourhoods::own(neighbourhood));
        }
    }
    let few = index(&gaussian::<f32>(5, 2, 1));
    assert_reduces(&few, Neighbourhoods::own(Neighbourhood::Knn(9)));
}

#[test]
fn features_are_reduced_by_either_method_under_any_metric() {
    let points = with_gaps(sheet::<f32>(300, 20, 2, 1));
    for method in [Method::Tree, Method::BruteForce] {
        for metric in Metric::ALL {
            let own = Neighbourhoods::own(Neighbourhood::Knn(5));
            assert_reduces(
                &index(&points).using(method),
                Neighbourhoods { metric, ..own },
            );
        }
    }
}

#[test]
fn another_index_may_ask() {
    let in_f32 = Arc::new(with_gaps(gaussian::<f32>(2700, 3, 1)));
    let in_f64 = Arc::new(gaussian::<f64>(900, 3, 2));
    for pair in [
        [index(&in_f32), index(&in_f32.select(&[5, 1, 5]))],
        [index(&in_f32), index(&in_f64)],
        [batched_index(&in_f32, 1000), batched_index(&in_f64, 200)],
    ] {
        assert_reduces(&pair[0], Neighbourhoods::nearest_to(&pair[1]));
        assert_reduces(&pair[1], Neighbourhoods::nearest_to(&pair[0]));
    }
}

#[test]
fn a_graph_comes_with_its_components() {
    let index = index(&with_gaps(Shape::Lidar.cloud::<f32>(3000, 1)));
    let within = |cap| Links::Within { radius: 0.5, cap };
    for links in [
        Links::Nearest(2),
        Links::Mutual(3),
        within(Some(20)),
        within(None),
    ] {
        let (graph, found) = on_every_device(|run| {
            let linked = index.graph_with_components(links, Metric::L2, run);
            linked.unwrap().value
        });
        assert_eq!(found.labels, compute::components(&graph));
        let size = |label| found.labels.iter().filter(|&&other| other == label).count() as u32;
        assert!(
            found.sizes.len() > 3
                && (0..)
                    .zip(&found.sizes)
                    .all(|(label, &own)| own == size(label))
        );
    }
}
