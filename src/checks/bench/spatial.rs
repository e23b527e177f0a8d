//! Benchmarks of search in few dimensions.

use std::cell::Cell;
use std::sync::Arc;

use super::{Benchmark, MILLION, SAMPLE};
use crate::checks::inputs::{self, Shape};
use crate::checks::verify::Searched;
use crate::compute::search::{Index, Links, Metric, Queries};
use crate::data::Matrix;

/// The batches of a PointNet-style training step.
const CLOUDS: usize = 32;
const CLOUD_POINTS: usize = 4096;

pub fn benchmarks() -> Vec<Benchmark> {
    let standard = |shape: Shape, millions: usize, k: usize| {
        let name = format!("knn/{millions}M/k{k}/{}", shape.name());
        knn(name, millions * MILLION, k, move || {
            shape.cloud::<f32>(millions * MILLION, 1).into()
        })
    };
    let mut all = Vec::new();
    for (millions, k) in [(1, 16), (10, 16), (10, 64)] {
        all.extend(Shape::STANDARD.map(|shape| standard(shape, millions, k)));
    }
    for millions in [1, 10] {
        all.extend(Shape::HARD.map(|shape| standard(shape, millions, 16)));
        all.extend(Shape::STANDARD.map(|shape| nearest(shape.name(), shape, shape, millions)));
        all.push(nearest("far", Shape::Uniform, Shape::Shell, millions));
        all.push(graph(millions));
    }
    all.push(knn("knn/10M/k16/survey".into(), 10 * MILLION, 16, || {
        inputs::survey(10 * MILLION, 1).into()
    }));
    all.push(standard(Shape::Uniform, 100, 16));
    all.push(knn("knn/100k/k1024/uniform".into(), 100_000, 1024, || {
        Shape::Uniform.cloud::<f32>(100_000, 1).into()
    }));
    all.extend(Shape::STANDARD.map(click));
    all.extend([
        batched_knn(),
        batched_radius(),
        farthest("32x4096", CLOUDS, CLOUD_POINTS, 1024),
        farthest("100k", 1, 100_000, 4096),
        farthest("1M", 1, MILLION, 250_000),
    ]);
    all
}

/// kNN of a user's own points, and of as many uniform ones in the same precision.
pub fn against_uniform(name: &str, points: Arc<Matrix>) -> [Benchmark; 2] {
    let count = points.len();
    let is_f64 = matches!(*points, Matrix::F64(_));
    let uniform = move || {
        if is_f64 {
            Shape::Uniform.cloud::<f64>(count, 1)
        } else {
            Shape::Uniform.cloud::<f32>(count, 1)
        }
    };
    [
        knn(format!("knn/k16/{name}"), count, 16, move || points.clone()),
        knn(format!("knn/k16/{count} uniform"), count, 16, move || {
            uniform().into()
        }),
    ]
}

fn knn(
    name: String,
    count: usize,
    k: usize,
    points: impl Fn() -> Arc<Matrix> + 'static,
) -> Benchmark {
    Benchmark::new(name, count, move |bench| {
        let points = points();
        bench.time(
            |run| Index::new(points.clone()).knn(Queries::All, k, run),
            |found| {
                (
                    count,
                    Searched::from(&*points).check_nearest(&found, SAMPLE),
                )
            },
        )
    })
}

fn nearest(name: &str, points: Shape, queries: Shape, millions: usize) -> Benchmark {
    let count = millions * MILLION;
    Benchmark::new(format!("nearest/{millions}M/{name}"), count, move |bench| {
        let points = Arc::new(points.cloud::<f32>(count, 1));
        let queries = queries.cloud::<f32>(count, 2);
        bench.time(
            |run| Index::new(points.clone()).nearest(&queries, run),
            |found| {
                (
                    count,
                    Searched {
                        queries: Some(&queries),
                        ..(&*points).into()
                    }
                    .check_nearest(&found, SAMPLE),
                )
            },
        )
    })
}

fn graph(millions: usize) -> Benchmark {
    let count = millions * MILLION;
    Benchmark::new(
        format!("graph/{millions}M/k16/surface"),
        count,
        move |bench| {
            let points = Arc::new(Shape::Surface.cloud::<f32>(count, 1));
            bench.time(
                |run| Index::new(points.clone()).graph(Links::Nearest(16), Metric::L2, run),
                |graph| {
                    (
                        count,
                        Searched::from(&*points).check_graph(&graph, 16, SAMPLE),
                    )
                },
            )
        },
    )
}

/// One point's 16 neighbours, from an index that the warm-up built.
fn click(shape: Shape) -> Benchmark {
    Benchmark::new(
        format!("click/10M/{}", shape.name()),
        10 * MILLION,
        move |bench| {
            let index = Index::new(shape.cloud::<f32>(10 * MILLION, 1).into());
            // Another point each time, so that no run finds its leaves in a cache.
            let row = Cell::new(0);
            bench.time(
                |run| index.knn(Queries::Rows(&[row.replace(row.get() + 1)]), 16, run),
                |found| {
                    (
                        1,
                        Searched::from(&**index.points()).check_nearest(&found, 1),
                    )
                },
            )
        },
    )
}

fn in_batches(points: &Matrix, size: usize) -> Searched<'_> {
    Searched {
        batch_size: Some(size),
        ..points.into()
    }
}

fn batched_knn() -> Benchmark {
    Benchmark::new("knn/32x4096/k16".into(), CLOUDS * CLOUD_POINTS, |bench| {
        let points = Arc::new(Shape::Uniform.cloud::<f32>(CLOUDS * CLOUD_POINTS, 1));
        bench.time(
            |run| inputs::batched_index(&points, CLOUD_POINTS).knn(Queries::All, 16, run),
            |found| {
                (
                    points.len(),
                    in_batches(&points, CLOUD_POINTS).check_nearest(&found, SAMPLE),
                )
            },
        )
    })
}

fn batched_radius() -> Benchmark {
    Benchmark::new(
        "radius/32x4096/r0.1/cap32".into(),
        CLOUDS * CLOUD_POINTS,
        |bench| {
            let points = Arc::new(Shape::Uniform.cloud::<f32>(CLOUDS * CLOUD_POINTS, 1));
            bench.time(
                |run| {
                    inputs::batched_index(&points, CLOUD_POINTS).radius(
                        Queries::All,
                        0.1,
                        Some(32),
                        run,
                    )
                },
                |found| {
                    (
                        points.len(),
                        in_batches(&points, CLOUD_POINTS).check_within(
                            &found.neighbours,
                            0.1,
                            Some(32),
                            SAMPLE,
                        ),
                    )
                },
            )
        },
    )
}

fn farthest(name: &str, clouds: usize, size: usize, n: usize) -> Benchmark {
    // Each sample that is checked costs a pass over its cloud.
    let checked = n.min(100 * MILLION / size);
    Benchmark::new(format!("sample/{name}/n{n}"), clouds * size, move |bench| {
        let points = Arc::new(Shape::Uniform.cloud::<f32>(clouds * size, 1));
        bench.time(
            |run| inputs::batched_index(&points, size).farthest(n, Metric::L2, run),
            |rows| {
                (
                    rows.len(),
                    in_batches(&points, size).check_farthest(&rows[..checked]),
                )
            },
        )
    })
}
