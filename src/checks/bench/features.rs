//! Benchmarks of search in many dimensions, on Gaussian rows.

use std::sync::Arc;

use super::{Benchmark, MILLION, SAMPLE};
use crate::checks::inputs::{batched_index, gaussian};
use crate::checks::verify::Searched;
use crate::compute::search::{Index, Metric, Queries, Search};

const QUERIES: Option<usize> = Some(10_000);

#[derive(Clone, Copy)]
struct Work {
    rows: usize,
    dim: usize,
    /// Without them, the rows query each other.
    queries: Option<usize>,
    batch_size: Option<usize>,
    metric: Metric,
    k: usize,
}

pub fn benchmarks() -> [Benchmark; 7] {
    let main = Work {
        rows: MILLION,
        dim: 128,
        queries: QUERIES,
        batch_size: None,
        metric: Metric::L2,
        k: 10,
    };
    [
        knn("1M/d128/k10", main),
        knn("1M/d128/k100", Work { k: 100, ..main }),
        knn(
            "1M/d768/one",
            Work {
                dim: 768,
                queries: Some(1),
                ..main
            },
        ),
        knn(
            "100k/d768/cosine/k10",
            Work {
                rows: 100_000,
                dim: 768,
                queries: None,
                metric: Metric::Cosine,
                ..main
            },
        ),
        knn(
            "32x4096/d64/k20",
            Work {
                rows: 32 * 4096,
                dim: 64,
                queries: None,
                batch_size: Some(4096),
                k: 20,
                ..main
            },
        ),
        knn(
            "100k/d128/k10",
            Work {
                rows: 100_000,
                ..main
            },
        ),
        knn(
            "100k/d128/l1/k10",
            Work {
                rows: 100_000,
                metric: Metric::L1,
                ..main
            },
        ),
    ]
}

fn knn(
    name: &str,
    Work {
        rows,
        dim,
        queries,
        batch_size,
        metric,
        k,
    }: Work,
) -> Benchmark {
    let count = queries.unwrap_or(rows);
    // As many points in a tree would take as long on the CPU.
    let size = count * batch_size.unwrap_or(rows) * dim / 150_000;
    Benchmark::new(
        format!("features/{name}"),
        size.min(10 * MILLION),
        move |bench| {
            let points = Arc::new(gaussian::<f32>(rows, dim, 1));
            let queries = queries.map(|count| gaussian::<f32>(count, dim, 2));
            let search = Search {
                metric,
                ..queries
                    .as_ref()
                    .map_or(Queries::All, Queries::Points)
                    .into()
            };
            let index = || {
                batch_size.map_or_else(
                    || Index::new(points.clone()),
                    |size| batched_index(&points, size),
                )
            };
            let searched = Searched {
                points: &points,
                queries: queries.as_ref(),
                metric,
                batch_size,
            };
            bench.time(
                |run| index().knn(search, k, run),
                |found| (count, searched.check_nearest(&found, SAMPLE)),
            )
        },
    )
}
