//! `nearwalk cluster`

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::report::counted;
use super::search::{self, CloudOptions};
use super::{Context, Result};
use crate::analysis::{self, CLUSTER, Clusters};
use crate::io::Outcome;

/// Split a cloud into the groups that gaps of a given width keep apart
///
/// Cluster 0 is the largest. A point in no cluster gets -1.
#[derive(Args)]
#[command(after_help = "Example:\n  nearwalk cluster scan.laz -r 0.3 --min-size 50 -o objects.laz")]
pub struct Arguments {
    /// Points closer than this are in one group, in the cloud's units
    #[arg(short, long, value_name = "R", value_parser = search::positive)]
    radius: f64,
    /// A group of fewer points is no cluster
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = search::count)]
    min_size: usize,
    /// Where to write cluster: .npz (as an array), or .ply, .csv, .las or .laz (as the cloud's attribute)
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    cloud: CloudOptions,
}

pub fn run(&Arguments { radius, min_size, ref output, ref cloud }: &Arguments, context: &Context) -> Result<()> {
    let mut job = cloud.open_for(output, context)?;
    let found = job.analyse(|index, run| analysis::clusters(index, radius, min_size, run))?;
    let (tally, Clusters { labels, .. }) = (found.value.tally(), found.value);
    job.write_outcomes(&[Outcome::new(CLUSTER, labels)])?;
    let [largest, left] = [tally.largest, tally.unclustered].map(|count| counted(count as u64, "point"));
    let facts = json!({
        "radius": radius, "min_size": min_size, "clusters": tally.clusters, "largest": tally.largest,
        "unclustered": tally.unclustered,
    });
    let detail = format!("{largest} in the largest, and {left} in none");
    job.report(counted(tally.clusters as u64, "cluster"), &[detail], facts, found.timings)
}
