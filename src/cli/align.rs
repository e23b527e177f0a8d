//! `nearwalk align`

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::compare::Clouds;
use super::report::{Clock, Report, counted, figure, timed};
use super::{Context, Result};
use crate::analysis::{self, Alignment};
use crate::compute::Timed;
use crate::io;

/// Lay a scan on a reference, by point-to-plane ICP
///
/// The clouds may overlap in part. Where no one pose fits, as on a plane, this fails and says why.
#[derive(Args)]
#[command(after_help = "Examples:\n  nearwalk align after.laz before.laz -o aligned.laz\n  \
    nearwalk align site.e57 survey.laz --pairs 120:8811,5302:40,977:21650 -o aligned.ply")]
pub struct Arguments {
    #[command(flatten)]
    clouds: Clouds,
    /// A rough start: three or more places, each as its row in the scan and its row in the reference
    #[arg(long, value_name = "ROW:ROW,...", value_delimiter = ',', value_parser = pair)]
    pairs: Vec<[u32; 2]>,
    /// Where to write the moved scan, with its attributes: .ply, .csv, .las, .laz or .npz
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

fn pair(text: &str) -> std::result::Result<[u32; 2], &'static str> {
    let rows = text.split_once(':').and_then(|(scan, reference)| Some([scan.parse().ok()?, reference.parse().ok()?]));
    rows.ok_or("a pair is two rows with a colon between them, as in 120:8811")
}

pub fn run(Arguments { clouds, pairs, output }: &Arguments, context: &Context) -> Result<()> {
    let (output, mut clock) = (clouds.output(output.as_deref())?, Clock::default());
    let [(scan, scan_index), (reference, index)] = timed(&mut clock.read, || clouds.read(context))?;
    let found = context.watch(|run| timed(&mut clock.compute, || analysis::align(&scan_index, &index, pairs, run)));
    let Timed { value: Alignment { motion, rms, overlap, iterations }, timings } =
        found.map_err(|error| clouds.blame(error))?;
    drop((scan_index, index));
    if let Some(output) = &output {
        let moved = timed(&mut clock.compute, || analysis::moved(&scan, motion, &reference));
        timed(&mut clock.write, || context.watch(|run| io::write_dataset(output, &moved, &run.progress)))?;
    }

    let (degrees, share) = (motion.degrees(), 100.0 * overlap);
    let fit =
        format!("Turned by {degrees:.3}°. {share:.0}% of the scan lies on the reference, at an RMS of {}", figure(rms));
    let details = Vec::from_iter([fit].into_iter().chain(motion.to_string().lines().map(String::from)));
    let facts = json!({
        "points": scan.len(), "transform": motion.0, "rms": rms, "overlap": overlap, "degrees": degrees,
        "iterations": iterations,
    });
    let summary = counted(scan.len() as u64, "aligned point");
    Report { summary, details: &details, facts, output: output.as_ref(), clock, timings }.print(context)
}
