//! Benchmarks of whole jobs on a survey in 64 bits, from host memory to host memory.

use std::sync::Arc;
use std::time::Instant;

use serde_json::{Value, json};

use super::{Bench, Benchmark, MILLION, Measurement, SAMPLE};
use crate::checks::inputs;
use crate::checks::oracle::Oracle;
use crate::checks::verify::{Searched, Verdict, spread, unrefused};
use crate::compute::search::surface::patch::{Patch, dot};
use crate::compute::search::{Index, Links, Metric, Queries, typical_spacing};
use crate::compute::{Device, Result, Run};
use crate::data::{Dataset, Matrix};
use crate::tools::compare::{Cylinder, scales_used, to_faces};
use crate::tools::{self, Cloud, Input, Outcome, Params};

const K: usize = 16;
const GRAPH_K: usize = 8;
const GAP: f64 = 0.5;
/// Vertices along a side of the mesh, which makes a million triangles.
const MESH_SIDE: usize = 708;

type Job = fn(&Bench, &Arc<Matrix>) -> Result<Measurement>;

pub fn benchmarks() -> Vec<Benchmark> {
    let jobs: [(&str, Job); 8] = [
        ("outliers", outliers),
        ("normals", normals),
        ("cluster", cluster),
        ("graph", graph),
        ("audit", audit),
        ("compare", compare),
        ("m3c2", m3c2),
        ("mesh", mesh),
    ];
    let at_size = |millions: usize| {
        jobs.map(|(name, job)| {
            let count = millions * MILLION;
            Benchmark::new(format!("job/{millions}M/{name}"), count, move |bench| {
                job(bench, &inputs::survey(count, 1).into())
            })
        })
    };
    [1, 20].into_iter().flat_map(at_size).collect()
}

/// A tool's inputs.
struct Call<'a> {
    tool: &'static str,
    params: Value,
    points: &'a Arc<Matrix>,
    reference: Option<&'a Arc<Matrix>>,
    edges: &'a [[u32; 2]],
}

impl<'a> Call<'a> {
    fn new(tool: &'static str, params: Value, points: &'a Arc<Matrix>) -> Self {
        Self {
            tool,
            params,
            points,
            reference: None,
            edges: &[],
        }
    }

    /// Runs the tool as the front ends do, on fresh indexes, and has `check` look at a sample of the rows.
    fn time(
        self,
        bench: &Bench,
        check: impl Fn(&Outcome, &Params, usize) -> bool,
    ) -> Result<Measurement> {
        let tool = tools::named(self.tool).expect("the benchmarks name tools");
        let given = Params(self.params.as_object().cloned().unwrap_or_default());
        let spacing = || typical_spacing(&Index::new(self.points.clone()));
        let params = given.with_defaults(tool, spacing);
        let dataset = &Dataset::default();
        let call = |run: &Run| {
            let start = Instant::now();
            let index = &Index::new(self.points.clone());
            let reference = self.reference.cloned().map(Index::new);
            let input = Input {
                reference: reference.as_ref().map(|index| Cloud { dataset, index }),
                edges: self.edges,
                ..Input::new(Cloud { dataset, index }, &params)
            };
            Ok(unrefused((tool.run)(&input, run))?.since(start))
        };
        let count = self.points.len();
        bench.time(call, |outcome| {
            (
                count,
                check_rows(count, |row| check(&outcome, &params, row)),
            )
        })
    }
}

fn check_rows(count: usize, is_right: impl Fn(usize) -> bool) -> Verdict {
    let wrong = spread(count, SAMPLE).find(|&row| !is_right(row));
    wrong.map_or(Ok(()), |row| Err(format!("row {row} differs")))
}

fn nearest_others(points: &Matrix, row: usize) -> Vec<(u32, f64)> {
    Oracle::new(points, points, row, Metric::L2).nearest(K, |other| other as usize != row)
}

fn agree(a: f64, b: f64) -> bool {
    (a - b).abs() < 1e-6 || (a.is_nan() && b.is_nan())
}

fn outliers(bench: &Bench, points: &Arc<Matrix>) -> Result<Measurement> {
    Call::new("outliers", json!({ "k": K }), points).time(bench, |found, _, row| {
        let sum: f64 = nearest_others(points, row).iter().map(|near| near.1).sum();
        agree(found.columns()[1].number(row), sum / K as f64)
    })
}

fn normals(bench: &Bench, points: &Arc<Matrix>) -> Result<Measurement> {
    Call::new("normals", json!({ "k": K }), points).time(bench, |found, _, row| {
        let (neighbours, _): (Vec<_>, Vec<_>) = nearest_others(points, row).into_iter().unzip();
        let normal = [0, 1, 2].map(|axis| found.columns()[axis].number(row));
        let patch = Patch::fit(points, row, &neighbours);
        normal[2] > 0.0 && patch.is_some_and(|patch| dot(patch.normal, normal).abs() > 0.999)
    })
}

fn cluster(bench: &Bench, points: &Arc<Matrix>) -> Result<Measurement> {
    Call::new("cluster", json!({ "radius": GAP }), points).time(bench, |found, _, row| {
        let label = |row: usize| found.columns()[0].number(row);
        let mut near = nearest_others(points, row).into_iter();
        near.all(|(other, distance)| distance >= GAP || label(other as usize) == label(row))
    })
}

fn graph(bench: &Bench, points: &Arc<Matrix>) -> Result<Measurement> {
    let links = Links::Nearest(GRAPH_K);
    bench.time(
        |run| Index::new(points.clone()).graph_with_components(links, Metric::L2, run),
        |(graph, components)| {
            let labels = components.labels;
            let is_joined = |node: usize| {
                let mut others = graph.neighbours(node as u32).iter();
                others.all(|&other| labels[other as usize] == labels[node])
            };
            let edges = Searched::from(&**points).check_graph(&graph, GRAPH_K, SAMPLE);
            (points.len(), edges.and(check_rows(points.len(), is_joined)))
        },
    )
}

/// Of a kNN graph with one wrong edge, in the place of one that is then missing.
fn audit(bench: &Bench, points: &Arc<Matrix>) -> Result<Measurement> {
    let lists = Index::new(points.clone()).knn(Queries::All, GRAPH_K, &bench.run)?;
    let edge = |(entry, neighbour): (usize, u32)| [neighbour, (entry / GRAPH_K) as u32];
    let mut edges = Vec::from_iter(lists.value.indices.into_iter().enumerate().map(edge));
    edges[0][0] = nearest_others(points, 0)[K - 1].0;
    let call = Call {
        edges: &edges,
        ..Call::new("audit", json!({ "k": GRAPH_K }), points)
    };
    call.time(bench, |found, _, _| {
        found.statistics.number("faults") == 2.0
    })
}

fn compare(bench: &Bench, points: &Arc<Matrix>) -> Result<Measurement> {
    let reference = inputs::survey(points.len(), 2).into();
    let call = Call {
        reference: Some(&reference),
        ..Call::new("compare", json!({}), points)
    };
    call.time(bench, |found, _, row| {
        let nearest = Oracle::new(&reference, points, row, Metric::L2).nearest(1, |_| true);
        agree(found.columns()[0].number(row), nearest[0].1)
    })
}

fn m3c2(bench: &Bench, points: &Arc<Matrix>) -> Result<Measurement> {
    let reference: Arc<Matrix> = inputs::survey(points.len(), 2).into();
    let [after, before] = [points, &reference].map(|cloud| Index::new(cloud.clone()));
    let call = Call {
        reference: Some(&reference),
        ..Call::new("compare", json!({ "signed": true }), points)
    };
    call.time(bench, |found, params, row| {
        let around = |scales| {
            Cylinder::around(points.position(row), &after, &before, scales, &bench.run).ok()?
        };
        let cylinder = scales_used(params, &found.statistics).and_then(around);
        cylinder.is_some_and(|Cylinder { axis, means, .. }| {
            let rise = (means[0] - means[1]) * axis[2].signum();
            agree(found.columns()[0].number(row), rise)
        })
    })
}

/// Signed distances to a mesh of the same ground. The CPU measures each row of the sample again.
fn mesh(bench: &Bench, points: &Arc<Matrix>) -> Result<Measurement> {
    let vertices = inputs::survey_grid(points.len(), MESH_SIDE);
    let side = MESH_SIDE as u32;
    let corners = (0..side * (side - 1)).filter(|corner| corner % side < side - 1);
    let faces = Vec::from_iter(
        corners.flat_map(|at| [[at, at + 1, at + side + 1], [at, at + side + 1, at + side]]),
    );
    let measure = |points: Arc<Matrix>, run: &Run| {
        unrefused(to_faces(&Index::new(points), &vertices, &faces, true, run))
    };
    let count = points.len();
    let rows = Vec::from_iter(spread(count, SAMPLE).map(|row| row as u32));
    let sample = measure(points.select(&rows).into(), &Run::on(Device::Cpu))?.value;
    bench.time(
        |run| measure(points.clone(), run),
        |found| {
            let is_right = |row: usize| {
                let place = rows.partition_point(|&other| (other as usize) < row);
                found.distances.get(row) == sample.distances.get(place)
            };
            (count, check_rows(count, is_right))
        },
    )
}
