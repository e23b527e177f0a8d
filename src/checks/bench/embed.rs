//! The benchmark of walks and training together.

use super::{Benchmark, MILLION};
use crate::checks::embeddings::{communities, purity};
use crate::compute::embed::{self, Settings};
use crate::compute::walk::{Plan, Walker};

const GROUPS: u32 = 40;

/// The defaults, on a graph of BlogCatalog's size and with the p and q that the node2vec paper
/// gives it.
pub fn benchmark() -> Benchmark {
    // Each run takes two cores many seconds.
    Benchmark::new("embed/communities10k".to_owned(), 10 * MILLION, |bench| {
        let walker = Walker::new(communities(GROUPS, 258, 440_000, 1).into());
        let starts = (0..walker.graph().node_count() as u32).collect();
        let plan = Plan {
            p: 0.25,
            q: 0.25,
            length: 80,
            seed: 1,
            starts,
            walks_per_start: 10,
            with_edges: false,
        };
        let settings = Settings::default();
        bench.time(
            |run| embed::train(&walker, &plan, &settings, run, &|_| ()),
            |vectors| {
                let share = purity(&vectors, GROUPS);
                let error = || {
                    format!(
                        "only {:.0}% of nodes lie next to their own community",
                        100.0 * share
                    )
                };
                (
                    plan.count() as usize * plan.length * settings.epochs,
                    (share >= 0.95).then_some(()).ok_or_else(error),
                )
            },
        )
    })
}
