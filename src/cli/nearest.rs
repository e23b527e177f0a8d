//! `nearwalk nearest`

use std::path::PathBuf;

use clap::Args;

use super::{Context, Result, knn};

/// Find the nearest point to each query, exactly
///
/// Indices count the file's rows from 0. Of two points equally near, the lower index wins.
#[derive(Args)]
#[command(after_help = "Example:\n  nearwalk nearest reference.ply --queries scan.ply -o nearest.npz")]
pub struct Arguments {
    /// The points or features to search among
    file: PathBuf,
    /// The points to search for
    #[arg(long, value_name = "FILE")]
    queries: PathBuf,
    /// Where to write: .npz (indices and distances, one for each query), .csv or .txt (a line for each query)
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

pub fn run(Arguments { file, queries, output }: &Arguments, context: &Context) -> Result<()> {
    knn::search(file, Some(queries), None, output, context)
}
