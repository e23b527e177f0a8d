//! The benchmarks behind `docs/performance.md`. Each goes through the functions that users call,
//! and checks a sample of its own result.

mod distance;
mod embed;
mod features;
mod graphs;
mod jobs;
mod maps;
mod spatial;
mod sweep;

use std::time::Duration;

pub use spatial::against_uniform;
pub use sweep::{of_features, series_of};

use super::inputs::{self, Shape};
use super::verify::{Verdict, check_walks};
use crate::compute::search::{Index, Links, Metric};
use crate::compute::walk::{Plan, Walker};
use crate::compute::{Phase, Result, Run, Timed, Timings};
use crate::data::Graph;

const MILLION: usize = 1_000_000;
/// Queries that the oracle checks in each result. Each costs a pass over all of the points.
const SAMPLE: usize = 12;

type Measure = dyn Fn(&Bench) -> Result<Measurement>;

pub struct Benchmark {
    /// Words between slashes, such as `knn/10M/k16/lidar`.
    pub name: String,
    /// Points or nodes in the input, or in a cloud that asks as much of a machine.
    pub size: usize,
    measure: Box<Measure>,
}

/// How to run benchmarks.
pub struct Bench {
    pub run: Run,
    /// Timed runs after the warm-up.
    pub repeats: usize,
}

pub struct Measurement {
    /// Those of the run with the median [`on_device`] time.
    pub timings: Timings,
    /// Queries or steps in one run.
    pub items: u64,
    pub verdict: Verdict,
}

/// The time with input and output on the device, index build included.
pub fn on_device(timings: &Timings) -> Duration {
    timings.get(Phase::Build) + timings.get(Phase::Query)
}

impl Benchmark {
    fn new(
        name: String,
        size: usize,
        measure: impl Fn(&Bench) -> Result<Measurement> + 'static,
    ) -> Self {
        Self {
            name,
            size,
            measure: Box::new(measure),
        }
    }

    pub fn measure(&self, bench: &Bench) -> Result<Measurement> {
        (self.measure)(bench)
    }
}

impl Bench {
    /// `inspect` gives the warm-up's items and verdict.
    fn time<T>(
        &self,
        operator: impl Fn(&Run) -> Result<Timed<T>>,
        inspect: impl FnOnce(T) -> (usize, Verdict),
    ) -> Result<Measurement> {
        let (items, verdict) = inspect(operator(&self.run)?.value);
        let mut runs: Vec<Timings> = (0..self.repeats.max(1))
            .map(|_| Ok(operator(&self.run)?.timings))
            .collect::<Result<_>>()?;
        runs.sort_by_key(on_device);
        Ok(Measurement {
            timings: runs[runs.len() / 2],
            items: items as u64,
            verdict,
        })
    }
}

pub fn benchmarks() -> Vec<Benchmark> {
    let mut all = spatial::benchmarks();
    all.extend(features::benchmarks());
    all.extend(jobs::benchmarks());
    all.extend(maps::benchmarks());
    for (p, q) in [(1.0, 1.0), (0.5, 2.0), (2.0, 0.5)] {
        all.push(walks("rmat20", p, q, |_| {
            Ok(inputs::rmat(20, false, false, 1))
        }));
        all.push(walks("surface16", p, q, |run| {
            Ok(Index::new(Shape::Surface.cloud::<f32>(MILLION, 1).into())
                .graph(Links::Nearest(16), Metric::L2, run)?
                .value)
        }));
    }
    for (p, q) in [(0.5, 2.0), (1.0, 16.0)] {
        all.push(walks("power-law", p, q, |_| {
            Ok(inputs::power_law(MILLION, 1))
        }));
    }
    all.push(embed::benchmark());
    all.extend(graphs::benchmarks());
    all.extend(distance::benchmarks());
    all.extend(sweep::benchmarks());
    all
}

/// One walk of 80 steps from every node. Only steps that are taken count.
fn walks(graph_name: &str, p: f64, q: f64, make_graph: fn(&Run) -> Result<Graph>) -> Benchmark {
    Benchmark::new(
        format!("walk/{graph_name}/p{p}/q{q}"),
        MILLION,
        move |bench| {
            let walker = Walker::new(make_graph(&bench.run)?.into());
            let starts = (0..walker.graph().node_count() as u32).collect();
            let plan = Plan {
                p,
                q,
                length: 80,
                seed: 1,
                starts,
                walks_per_start: 1,
                with_edges: false,
            };
            bench.time(
                |run| walker.walks(&plan, 0..plan.count(), run),
                |walks| {
                    let steps = (0..walks.count())
                        .map(|walk| walks.path(walk).len() - 1)
                        .sum();
                    (steps, check_walks(walker.graph(), &walks, 1000))
                },
            )
        },
    )
}
