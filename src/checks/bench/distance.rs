//! Benchmarks of row distances with both gradients.

use super::{Benchmark, MILLION};
use crate::checks::{distances, inputs};
use crate::compute::distance::{self, Op};

const SAMPLE: usize = 1000;

pub fn benchmarks() -> impl Iterator<Item = Benchmark> {
    [(4, 128), (100, 3)]
        .into_iter()
        .flat_map(|(millions, dim)| Op::ALL.map(|op| benchmark(millions, dim, op)))
}

fn benchmark(millions: usize, dim: usize, op: Op) -> Benchmark {
    // One pass over the rows is little work for a GPU, but they take gigabytes.
    Benchmark::new(
        format!("distance/{millions}M/d{dim}/{}", op.name()),
        10 * MILLION,
        move |bench| {
            let count = millions * MILLION;
            let [a, b, upstream] = [(dim, 1), (dim, 2), (1, 3)]
                .map(|(dim, seed)| inputs::gaussian::<f32>(count, dim, seed));
            bench.time(
                |run| distance::rows(&a, &b, op, Some(&upstream), run),
                |found| {
                    (
                        count,
                        distances::check([&a, &b], op, Some(&upstream), &found, SAMPLE),
                    )
                },
            )
        },
    )
}
