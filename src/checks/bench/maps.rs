//! The benchmarks of whole layouts and projections.

use std::sync::Arc;

use super::{Benchmark, MILLION};
use crate::checks::embeddings::communities;
use crate::checks::inputs::Features;
use crate::checks::verify::Verdict;
use crate::compute::layout::Layout;
use crate::compute::project::{Umap, UmapSettings};
use crate::compute::search::{Index, Queries};
use crate::compute::{Device, Run, Timed};
use crate::data::{Matrix, spread_rows};

/// Even the smaller inputs take two cores many seconds.
const SIZE: usize = 10 * MILLION;
const GROUP_NODES: usize = 1000;
const CLASSES: usize = 100;
const COLUMNS: usize = 128;
/// Rows whose nearest in the picture is looked at.
const SAMPLE: usize = 200;

pub fn benchmarks() -> Vec<Benchmark> {
    let mut all = Vec::new();
    for (label, rows) in [("100k", MILLION / 10), ("1M", MILLION)] {
        all.extend([2, 3].map(|dim| layout(label, rows, dim)));
        all.push(umap(label, rows));
    }
    all
}

/// From the graph to rest, with ten edges for each node.
fn layout(label: &str, nodes: usize, dim: usize) -> Benchmark {
    Benchmark::new(format!("layout/{label}/{dim}d"), SIZE, move |bench| {
        let groups = nodes / GROUP_NODES;
        let graph = Arc::new(communities(
            groups as u32,
            GROUP_NODES as u32,
            10 * nodes,
            1,
        ));
        bench.time(
            |run| {
                let mut layout = Layout::new(Arc::clone(&graph), dim, 0);
                let timings = layout.run_to_rest(run)?;
                let value = layout.positions();
                Ok(Timed { value, timings })
            },
            |positions| {
                (
                    nodes,
                    check_nearest(positions, |a, b| a % groups == b % groups),
                )
            },
        )
    })
}

/// From the rows to rest, with the search for their neighbours.
fn umap(label: &str, rows: usize) -> Benchmark {
    Benchmark::new(format!("umap/{label}x{COLUMNS}"), SIZE, move |bench| {
        let features = Arc::new(Features::Classes(CLASSES).table::<f32>(rows, COLUMNS, 1));
        // Within a class the columns differ by hundredths, and between classes by about 1.
        let share_class = |a, b| {
            (0..COLUMNS)
                .all(|column| (features.get(a, column) - features.get(b, column)).abs() < 0.5)
        };
        bench.time(
            |run| {
                let index = Index::new(Arc::clone(&features));
                let mut umap = Umap::new(&index, &UmapSettings::default(), run)?;
                umap.timings.add(&umap.value.run_to_rest(run)?);
                Ok(umap.map(|umap| umap.positions()))
            },
            |positions| (rows, check_nearest(positions, share_class)),
        )
    })
}

/// Most rows must lie next to one of their own kind.
fn check_nearest(positions: Matrix, are_alike: impl Fn(usize, usize) -> bool) -> Verdict {
    let rows = Vec::from_iter(spread_rows(positions.len(), SAMPLE).map(|row| row as u32));
    let found = Index::new(positions.into()).knn(Queries::Rows(&rows), 1, &Run::on(Device::Cpu));
    let nearest = found.map_err(|error| error.to_string())?.value.indices;
    let pairs = rows.iter().zip(nearest);
    let alike = pairs
        .filter(|&(&row, other)| are_alike(row as usize, other as usize))
        .count();
    if 10 * alike >= 8 * rows.len() {
        Ok(())
    } else {
        Err(format!(
            "only {alike} of {} rows lie next to their own kind",
            rows.len()
        ))
    }
}
