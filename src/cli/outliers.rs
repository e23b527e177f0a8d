//! `nearwalk outliers`

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::report::{counted, figure};
use super::search::{self, CloudOptions};
use super::{Context, Error, Result};
use crate::analysis::{self, OUTLIER, SPACING, Spacing};
use crate::data::subset;
use crate::io::{self, Outcome};

/// Find the points whose neighbours are unusually far away
///
/// A point's spacing is its mean distance to its K nearest. An outlier's exceeds the cloud's mean by S standard deviations.
#[derive(Args)]
#[command(after_help = "Examples:\n  nearwalk outliers scan.laz -k 16 --sigma 2 --remove -o clean.laz\n  \
    nearwalk outliers scan.ply -o outliers.npz")]
pub struct Arguments {
    /// How many neighbours each point measures
    #[arg(short, default_value_t = 16, value_parser = search::count)]
    k: usize,
    /// The threshold, in standard deviations above the mean
    #[arg(long, value_name = "S", default_value_t = 2.0, value_parser = search::not_negative)]
    sigma: f64,
    /// Write the cloud without its outliers, instead of marking them
    #[arg(long)]
    remove: bool,
    /// Where to write outlier and spacing: .npz (as arrays), or .ply, .csv, .las or .laz (as the cloud's attributes)
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    cloud: CloudOptions,
}

pub fn run(&Arguments { k, sigma, remove, ref output, ref cloud }: &Arguments, context: &Context) -> Result<()> {
    let mut job = cloud.open_for(output, context)?;
    let found = job.analyse(|index, run| {
        Ok(analysis::spacing(index, k, run)?.map(|found| (found.spread.flags(&found.of_point.0, sigma), found)))
    })?;
    let (flags, Spacing { of_point, spread }) = found.value;
    let (rows, outliers) = (flags.len() as u64, flags.iter().filter(|&&flag| flag == 1).count() as u64);
    if remove {
        let kept = Vec::from_iter((0..rows as u32).filter(|&row| flags[row as usize] == 0));
        let clean = subset(&job.dataset, &kept).map_err(|error| Error::unsuitable(&job.path, error.to_string()))?;
        job.write(|output, _, progress| io::write_part(output, clean, &kept, progress))?;
    } else {
        job.write_outcomes(&[
            Outcome { is_mask: true, ..Outcome::new(OUTLIER, flags) },
            Outcome::new(SPACING, of_point.0),
        ])?;
    }

    let (threshold, found_count) = (spread.threshold(sigma), counted(outliers, "outlier"));
    let summary = if remove { counted(rows - outliers, "clean point") } else { counted(rows, "marked point") };
    let detail =
        format!("{found_count}, with a spacing above {}; the mean is {}", figure(threshold), figure(spread.mean));
    let facts = json!({
        "outliers": outliers, "k": k, "sigma": sigma, "threshold": threshold, "mean": spread.mean,
        "deviation": spread.deviation,
    });
    job.report(summary, &[detail], facts, found.timings)
}
