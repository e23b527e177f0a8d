//! `nearwalk knn`

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::pipeline::Pipeline;
use super::report::counted;
use super::search::{self, SearchOptions};
use super::{Context, Result};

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
    find(options.open(output, context)?, Some(*k))
}

/// Finds and writes `k` neighbours a query. Without `k` it finds one, and writes flat arrays.
pub fn find(mut pipeline: Pipeline, k: Option<usize>) -> Result<()> {
    let found = pipeline.compute(|index, search, run| index.knn(search, k.unwrap_or(1), run))?;
    pipeline.write_neighbours(&found.value, k.is_none())?;
    let k = found.value.k();
    let asked = found.value.query_count();
    let summary = format!(
        "{} for {}",
        counted(k as u64, "nearest neighbour"),
        counted(asked as u64, "point")
    );
    pipeline.report(
        summary,
        &[],
        json!({ "queries": asked, "k": k }),
        found.timings,
    )
}
