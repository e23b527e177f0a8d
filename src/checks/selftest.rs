//! Runs the operators on both devices, and holds them against the oracle and against each other.

use std::sync::Arc;

use super::distances;
use super::inputs::{self, Shape};
use super::verify::{Searched, Verdict, check_walks, unrefused};
use crate::compute::distance::{self, Op};
use crate::compute::search::{Index, Links, Metric, Queries, Search};
use crate::compute::walk::{Plan, Walker};
use crate::compute::{self, Device, Run, Timed};
use crate::data::{Graph, Matrix};
use crate::tools::compare::{Axes, Scales, m3c2};
use crate::tools::normals::surface;

/// Enough points for three levels of boxes on the GPU.
const POINTS: usize = 40_003;
/// Queries that the oracle checks in each result.
const SAMPLE: usize = 24;

pub struct Case {
    pub name: String,
    run: Box<dyn Fn(bool) -> Verdict>,
}

impl Case {
    /// A case that checks the CPU's result with `check`, and wants the same bits from CUDA.
    fn new<T: PartialEq>(
        name: String,
        operator: impl Fn(&Run) -> compute::Result<T> + 'static,
        check: impl Fn(&T) -> Verdict + 'static,
    ) -> Self {
        let run = move |with_cuda| {
            let on = |device| operator(&Run::on(device)).map_err(|error| error.to_string());
            let on_cpu = on(Device::Cpu)?;
            check(&on_cpu)?;
            if with_cuda && on(Device::Cuda)? != on_cpu {
                Err("the CPU and CUDA disagree".into())
            } else {
                Ok(())
            }
        };
        Self {
            name,
            run: Box::new(run),
        }
    }

    pub fn run(&self, with_cuda: bool) -> Verdict {
        (self.run)(with_cuda)
    }
}

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for shape in Shape::STANDARD.into_iter().chain(Shape::HARD) {
        cases.push(knn(
            shape.name(),
            shape.cloud::<f32>(POINTS, 1),
            None,
            16,
            Metric::L2,
        ));
    }
    let lidar_queries = Shape::Lidar.cloud::<f32>(POINTS / 4, 2);
    cases.extend([
        knn(
            "lidar, 64-bit",
            Shape::Lidar.cloud::<f64>(POINTS, 1),
            None,
            16,
            Metric::L2,
        ),
        knn(
            "surface",
            Shape::Surface.cloud::<f32>(POINTS / 8, 1),
            None,
            300,
            Metric::L2,
        ),
        knn(
            "surface from lidar",
            Shape::Surface.cloud::<f32>(POINTS, 1),
            Some(lidar_queries),
            1,
            Metric::L2,
        ),
        knn(
            "6 dimensions, L1",
            inputs::gaussian::<f32>(POINTS / 8, 6, 1),
            None,
            8,
            Metric::L1,
        ),
        knn(
            "128 dimensions",
            inputs::gaussian::<f32>(POINTS / 8, 128, 1),
            Some(inputs::gaussian::<f32>(300, 128, 2)),
            10,
            Metric::L2,
        ),
        knn(
            "300 dimensions, cosine",
            inputs::gaussian::<f32>(600, 300, 1),
            None,
            10,
            Metric::Cosine,
        ),
        knn(
            "20 dimensions, dot, 64-bit",
            inputs::gaussian::<f64>(1000, 20, 1),
            None,
            30,
            Metric::Dot,
        ),
        knn(
            "70 dimensions, L1",
            inputs::gaussian::<f32>(1000, 70, 1),
            None,
            5,
            Metric::L1,
        ),
        batched(
            "radius",
            |index, run| index.radius(Queries::All, 1.0, None, run),
            |searched, found| searched.check_within(&found.neighbours, 1.0, None, SAMPLE),
        ),
        batched(
            "farthest points",
            |index, run| index.farthest(200, Metric::L2, run),
            |searched, rows| searched.check_farthest(&rows[..200]),
        ),
        batched(
            "kNN graph",
            |index, run| index.graph(Links::Nearest(8), Metric::L2, run),
            |searched, graph| searched.check_graph(graph, 8, SAMPLE),
        ),
    ]);
    cases.extend([normals(), change()]);
    for (kind, directed, weighted) in [
        ("plain", false, false),
        ("weighted and directed", true, true),
    ] {
        let graph = Arc::new(inputs::rmat(11, directed, weighted, 1));
        cases.extend(
            [(1.0, 1.0), (0.25, 4.0), (2.0, 0.5)].map(|(p, q)| walks(kind, graph.clone(), p, q)),
        );
    }
    cases.extend(
        [3, 131]
            .into_iter()
            .flat_map(|dim| Op::ALL.map(|op| row_distances(op, dim))),
    );
    cases
}

fn knn(data: &str, points: Matrix, queries: Option<Matrix>, k: usize, metric: Metric) -> Case {
    let points = Arc::new(points);
    let queries = queries.map(Arc::new);
    let index = Index::new(points.clone());
    let asked = queries.clone();
    Case::new(
        format!("kNN, k = {k}, {data}"),
        move |run| {
            let queries = asked.as_deref().map_or(Queries::All, Queries::Points);
            Ok(index
                .knn(
                    Search {
                        metric,
                        ..queries.into()
                    },
                    k,
                    run,
                )?
                .value)
        },
        move |found| {
            Searched {
                queries: queries.as_deref(),
                metric,
                ..(&*points).into()
            }
            .check_nearest(found, SAMPLE)
        },
    )
}

/// A case on LiDAR clouds in batches of uneven density.
fn batched<T: PartialEq>(
    name: &str,
    operator: impl Fn(&Index, &Run) -> compute::Result<Timed<T>> + 'static,
    check: impl Fn(Searched, &T) -> Verdict + 'static,
) -> Case {
    const BATCH: usize = 3001;
    let points = Arc::new(Shape::Lidar.cloud::<f32>(4 * BATCH, 1));
    let index = inputs::batched_index(&points, BATCH);
    Case::new(
        format!("{name}, in batches"),
        move |run| Ok(operator(&index, run)?.value),
        move |result| {
            check(
                Searched {
                    batch_size: Some(BATCH),
                    ..(&*points).into()
                },
                result,
            )
        },
    )
}

fn normals() -> Case {
    let index = Index::new(inputs::survey(POINTS, 1).into());
    Case::new(
        "normals".to_owned(),
        move |run| Ok(unrefused(surface(&index, 16, run))?.value),
        |found| match (0..POINTS).find(|&row| !(0.8..).contains(&found.normals[2].get(row))) {
            Some(row) => Err(format!("the normal of row {row} does not point up")),
            None => Ok(()),
        },
    )
}

fn change() -> Case {
    let [scan, reference] = [1, 2].map(|seed| Index::new(inputs::survey(POINTS / 2, seed).into()));
    Case::new(
        "M3C2".to_owned(),
        move |run| {
            let scales = Scales::suited_to(&scan, &reference);
            let found = unrefused(m3c2(&scan, &reference, &scan, Axes::Fitted, scales, run))?.value;
            Ok((found.distances, found.lod95, found.stats.mean))
        },
        |&(.., mean)| match mean {
            ..0.02 => Ok(()),
            _ => Err(format!("two surveys of one ground differ by {mean}")),
        },
    )
}

fn row_distances(op: Op, dim: usize) -> Case {
    let given = Arc::new(
        [(dim, 1), (dim, 2), (1, 3)].map(|(dim, seed)| inputs::gaussian::<f32>(1001, dim, seed)),
    );
    let kept = given.clone();
    Case::new(
        format!("{} and its gradients, {dim} dimensions", op.name()),
        move |run| Ok(distance::rows(&given[0], &given[1], op, Some(&given[2]), run)?.value),
        move |found| distances::check([&kept[0], &kept[1]], op, Some(&kept[2]), found, SAMPLE),
    )
}

fn walks(kind: &str, graph: Arc<Graph>, p: f64, q: f64) -> Case {
    let starts = (0..graph.node_count() as u32).collect();
    let plan = Plan {
        p,
        q,
        length: 40,
        seed: 1,
        starts,
        walks_per_start: 2,
        with_edges: true,
    };
    let walker = Walker::new(graph.clone());
    Case::new(
        format!("walks, p = {p}, q = {q}, {kind}"),
        move |run| Ok(walker.walks(&plan, 0..plan.count(), run)?.value),
        move |walks| check_walks(&graph, walks, usize::MAX),
    )
}
