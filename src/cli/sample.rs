//! `nearwalk sample`

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::report::counted;
use super::search::{self, PointOptions};
use super::{Context, Result};
use crate::io::{self, Output};

/// Thin a cloud evenly, by farthest-point sampling
///
/// The first sample is the first finite row. Each later one is the point farthest from all before
/// it.
#[derive(Args)]
#[command(
    after_help = "Examples:\n  nearwalk sample scan.laz -n 100000 -o thinned.laz\n  \
    nearwalk sample shapes.npy -n 1024 --batch batch.npy -o samples.npz"
)]
pub struct Arguments {
    /// How many points to keep of each batch. A smaller batch keeps all of its finite points
    #[arg(short, value_parser = search::count)]
    n: usize,
    /// Where to write the sampled points and their attributes: .ply, .csv, .las, .laz or .npz
    /// (which adds their indices)
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    options: PointOptions,
}

pub fn run(Arguments { n, output, options }: &Arguments, context: &Context) -> Result<()> {
    let mut pipeline = options.open(Output::for_sample(output, options.inputs())?, context)?;
    let chosen = pipeline.compute(|index, search, run| index.farthest(*n, search.metric, run))?;
    pipeline.write(|output, dataset, progress| {
        io::write_sample(output, dataset, &chosen.value, progress)
    })?;
    let samples = chosen.value.len() as u64;
    let summary = format!(
        "{} of {}",
        counted(samples, "sample"),
        counted(pipeline.dataset.len() as u64, "point")
    );
    pipeline.report(summary, &[], json!({ "samples": samples }), chosen.timings)
}
