//! `nearwalk voxel`

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::report::counted;
use super::search::{self, CloudOptions};
use super::{Context, Result};
use crate::{analysis, io};

/// Thin a cloud to one point in each cube of a grid
///
/// Each cube keeps the point nearest to its centre, with its attributes. This needs no search, and runs on the CPU.
#[derive(Args)]
#[command(after_help = "Example:\n  nearwalk voxel scan.laz --size 0.05 -o thinned.laz")]
pub struct Arguments {
    /// The side of a cube, in the cloud's units
    #[arg(short, long, value_parser = search::positive)]
    size: f64,
    /// Where to write the points and their attributes: .ply, .csv, .las, .laz or .npz (which adds their indices)
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    cloud: CloudOptions,
}

pub fn run(&Arguments { size, ref output, ref cloud }: &Arguments, context: &Context) -> Result<()> {
    let mut job = cloud.open_for(output, context)?;
    let kept = job.analyse(|index, run| analysis::voxel_sample(index, size, run))?;
    job.write(|output, dataset, progress| io::write_sample(output, dataset, &kept.value, progress))?;
    let samples = kept.value.len() as u64;
    let summary = format!("{} of {}", counted(samples, "sample"), counted(job.dataset.len() as u64, "point"));
    job.report(summary, &[], json!({ "samples": samples, "size": size }), kept.timings)
}
