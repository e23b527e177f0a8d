//! Runs the operators on both devices, and holds them against the oracle and against each other.

use std::sync::Arc;

use super::inputs::{self, Shape};
use super::oracle::Oracle;
use crate::compute::search::{Index, Metric, Queries, Search};
use crate::compute::walk::{Plan, Walker};
use crate::compute::{self, Device, Run};
use crate::data::{Graph, Matrix, NONE, Neighbours, Walks};

/// Enough points for three levels of boxes on the card.
const POINTS: usize = 40_003;
/// Queries that the oracle checks in each result.
const SAMPLE: usize = 24;

/// What is wrong, if anything is.
pub type Verdict = Result<(), String>;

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
            let on = |device| operator(&Run::on(device)).map_err(|fault| fault.to_string());
            let on_cpu = on(Device::Cpu)?;
            check(&on_cpu)?;
            if with_cuda && on(Device::Cuda)? != on_cpu { Err("the CPU and CUDA disagree".into()) } else { Ok(()) }
        };
        Self { name, run: Box::new(run) }
    }

    pub fn run(&self, with_cuda: bool) -> Verdict {
        (self.run)(with_cuda)
    }
}

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for shape in Shape::STANDARD.into_iter().chain(Shape::HARD) {
        cases.push(knn(shape.name(), shape.cloud::<f32>(POINTS, 1), None, 16, Metric::L2));
    }
    let lidar_queries = Shape::Lidar.cloud::<f32>(POINTS / 4, 2);
    cases.extend([
        knn("lidar, 64-bit", Shape::Lidar.cloud::<f64>(POINTS, 1), None, 16, Metric::L2),
        knn("surface", Shape::Surface.cloud::<f32>(POINTS / 8, 1), None, 300, Metric::L2),
        knn("surface from lidar", Shape::Surface.cloud::<f32>(POINTS, 1), Some(lidar_queries), 1, Metric::L2),
        knn("6 dimensions, L1", inputs::gaussian::<f32>(POINTS / 8, 6, 1), None, 8, Metric::L1),
    ]);
    for (kind, directed, weighted) in [("plain", false, false), ("weighted and directed", true, true)] {
        let graph = Arc::new(inputs::rmat(11, directed, weighted, 1));
        cases.extend([(1.0, 1.0), (0.25, 4.0), (2.0, 0.5)].map(|(p, q)| walks(kind, graph.clone(), p, q)));
    }
    cases
}

fn knn(data: &str, points: Matrix, queries: Option<Matrix>, k: usize, metric: Metric) -> Case {
    let (points, queries) = (Arc::new(points), queries.map(Arc::new));
    let (index, asked) = (Index::new(points.clone()), queries.clone());
    Case::new(
        format!("kNN, k = {k}, {data}"),
        move |run| {
            let queries = asked.as_deref().map_or(Queries::All, Queries::Points);
            Ok(index.knn(Search { metric, ..queries.into() }, k, run)?.value)
        },
        move |found| check_neighbours(&points, queries.as_deref(), metric, found, SAMPLE),
    )
}

/// Holds `sample` evenly spaced queries against the oracle. Without `queries`, the points query each other.
pub fn check_neighbours(
    points: &Matrix,
    queries: Option<&Matrix>,
    metric: Metric,
    found: &Neighbours,
    sample: usize,
) -> Verdict {
    let count = found.query_count();
    (0..count).step_by(count.div_ceil(sample).max(1)).try_for_each(|query| {
        let oracle = Oracle::new(points, queries.unwrap_or(points), query, metric);
        let may_list = |row: u32| queries.is_some() || row as usize != query;
        oracle
            .check(&Vec::from_iter(found.of(query)), found.k(), may_list)
            .map_err(|fault| format!("query {query}: {fault}"))
    })
}

fn walks(kind: &str, graph: Arc<Graph>, p: f64, q: f64) -> Case {
    let starts = (0..graph.node_count() as u32).collect();
    let plan = Plan { p, q, length: 40, seed: 1, starts, walks_per_start: 2, with_edges: true };
    let walker = Walker::new(graph.clone());
    Case::new(
        format!("walks, p = {p}, q = {q}, {kind}"),
        move |run| Ok(walker.walks(&plan, 0..plan.count(), run)?.value),
        move |walks| check_walks(&graph, walks, usize::MAX),
    )
}

/// Checks that `sample` evenly spaced walks follow arcs, and stop only at dead ends.
pub fn check_walks(graph: &Graph, walks: &Walks, sample: usize) -> Verdict {
    for walk in (0..walks.count()).step_by(walks.count().div_ceil(sample).max(1)) {
        for step in walks.nodes[walk * (walks.length + 1)..][..=walks.length].windows(2) {
            let onward = if step[0] == NONE { &[] } else { graph.neighbours(step[0]) };
            if if step[1] == NONE { !onward.is_empty() } else { onward.binary_search(&step[1]).is_err() } {
                return Err(format!("walk {walk} does not follow an edge from node {}", step[0]));
            }
        }
    }
    Ok(())
}
