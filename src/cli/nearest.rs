//! `nearwalk nearest`

use std::path::PathBuf;

use clap::Args;

use super::search::SearchOptions;
use super::{Context, Result, knn};

/// Find the nearest point to each query, exactly
///
/// Indices count the file's rows from 0. Of two points equally near, the lower index wins.
#[derive(Args)]
#[command(
    after_help = "Example:\n  nearwalk nearest reference.ply --queries scan.ply -o nearest.npz"
)]
#[command(mut_arg("queries", |queries| queries.required(true).help("The points to search for")))]
pub struct Arguments {
    /// Where to write: .npz (indices and distances, one for each query), .csv or .txt (a line for
    /// each query)
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    options: SearchOptions,
}

pub fn run(Arguments { output, options }: &Arguments, context: &Context) -> Result<()> {
    knn::find(options, output, None, context)
}
