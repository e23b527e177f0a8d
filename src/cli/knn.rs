//! `nearwalk knn`

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::{Value, json};

use super::report::counted;
use super::search::{self, SearchOptions};
use super::{Context, Result};
use crate::compute::search::Neighbourhood;
use crate::data::Neighbours;

/// Find each point's k nearest neighbours, exactly
///
/// Indices count the file's rows from 0. Neighbours are ordered by distance, then by index.
#[derive(Args)]
#[command(
    after_help = "Examples:\n  nearwalk knn scan.ply -k 16 -o neighbours.npz\n  \
    nearwalk knn scan.ply -k 8 --queries targets.npy -o neighbours.csv\n  \
    nearwalk knn survey.laz -k 8 --batch classification -o neighbours.npz"
)]
pub struct Arguments {
    /// How many neighbours to find for each query
    #[arg(short, value_parser = search::count)]
    k: usize,
    /// Where to write: .npz (indices and distances, queries × k), .csv or .txt (a line for each
    /// pair), .ply or .graphml (edges)
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    options: SearchOptions,
}

pub fn run(Arguments { k, output, options }: &Arguments, context: &Context) -> Result<()> {
    find(options, output, Some(*k), context)
}

/// Finds and writes `k` neighbours a query. Without `k` it finds one, and writes flat arrays.
pub fn find(
    options: &SearchOptions,
    output: &Path,
    k: Option<usize>,
    context: &Context,
) -> Result<()> {
    let (k, is_flat) = (k.unwrap_or(1), k.is_none());
    if let Some(answered) = options.streamed(output, Neighbourhood::Knn(k), is_flat, context)? {
        let (summary, facts) = describe(&answered.found.neighbours);
        return answered.report(summary, &[], facts, context);
    }
    let mut pipeline = options.open(output, context)?;
    let found = pipeline.compute(|index, search, run| index.knn(search, k, run))?;
    pipeline.write_neighbours(&found.value, is_flat)?;
    let (summary, facts) = describe(&found.value);
    pipeline.report(summary, &[], facts, found.timings)
}

fn describe(found: &Neighbours) -> (String, Value) {
    let (k, asked) = (found.k(), found.query_count());
    let summary = format!(
        "{} for {}",
        counted(k as u64, "nearest neighbour"),
        counted(asked as u64, "point")
    );
    (summary, json!({ "queries": asked, "k": k }))
}
