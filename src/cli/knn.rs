//! `nearwalk knn`, and the search that `nearest` shares with it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, value_parser};
use serde_json::json;

use super::report::{Clock, Report, counted, timed};
use super::{Context, Error, Result};
use crate::compute::Run;
use crate::compute::search::{Index, Queries};
use crate::data::{Dataset, Matrix};
use crate::io::{self, Output, Searched, Subject};

/// Find each point's k nearest neighbours, exactly
///
/// Indices count the file's rows from 0. Neighbours are ordered by distance, then by index.
#[derive(Args)]
#[command(after_help = "Examples:\n  nearwalk knn scan.ply -k 16 -o neighbours.npz\n  \
    nearwalk knn scan.ply -k 8 --queries targets.npy -o neighbours.csv")]
pub struct Arguments {
    /// The points or features to search among
    file: PathBuf,
    /// How many neighbours to find for each query
    #[arg(short, value_parser = value_parser!(u32).range(1..))]
    k: u32,
    /// The points to search for. Without them, every point queries the rest and never lists itself
    #[arg(long, value_name = "FILE")]
    queries: Option<PathBuf>,
    /// Where to write: .npz (indices and distances, queries × k), .csv or .txt (a line for each pair), .ply or .graphml (edges)
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

pub fn run(Arguments { file, k, queries, output }: &Arguments, context: &Context) -> Result<()> {
    search(file, queries.as_deref(), Some(*k as usize), output, context)
}

/// Finds and writes `k` neighbours a query. Without `k` it finds one, and writes flat arrays.
pub fn search(file: &Path, queries: Option<&Path>, k: Option<usize>, output: &Path, context: &Context) -> Result<()> {
    let output = Output::new(output, Subject::Neighbours, queries.into_iter().chain([file]))?;
    let mut clock = Clock::default();
    let (dataset, points) = timed(&mut clock.read, || read_rows(file, context))?;
    let targets = timed(&mut clock.read, || queries.map(|path| read_rows(path, context)).transpose())?;
    let (query_dataset, targets) = targets.unzip();
    if let Some((path, targets)) = queries.zip(targets.as_ref()).filter(|(_, targets)| targets.dim() != points.dim()) {
        let cause =
            format!("its rows have {} values, but those of {} have {}", targets.dim(), file.display(), points.dim());
        return Err(Error::unsuitable(path, cause));
    }

    let (count, index) = (points.len(), Index::new(points));
    let targets = targets.as_deref().map_or(Queries::All, Queries::Points);
    let found = context.watch(|run| timed(&mut clock.compute, || index.knn(targets, k.unwrap_or(1), run)))?;
    let neighbours = &found.value;
    let searched =
        Searched { points: &dataset, queries: query_dataset.as_ref(), found: neighbours, is_flat: k.is_none() };
    let write = |run: &Run| io::write_neighbours(&output, searched, &run.progress);
    timed(&mut clock.write, || context.watch(write))?;

    let (k, asked) = (neighbours.k(), neighbours.query_count());
    let summary = format!("{} for {}", counted(k as u64, "nearest neighbour"), counted(asked as u64, "point"));
    let facts = json!({ "points": count, "queries": asked, "k": k });
    Report { summary, facts, output: &output, clock, timings: found.timings }.print(context)
}

fn read_rows(path: &Path, context: &Context) -> Result<(Dataset, Arc<Matrix>)> {
    let dataset = context.read(path)?;
    let rows = dataset.positions.clone().or_else(|| dataset.features.clone());
    let rows =
        rows.ok_or_else(|| Error::unsuitable(path, "it holds a graph, and a search needs points or features"))?;
    Ok((dataset, rows))
}
