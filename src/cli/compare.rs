//! `nearwalk compare`, and the two clouds that `align` also reads.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;

use super::report::{Clock, Report, counted, figure, timed};
use super::search::{self, check_widths, rows_of};
use super::{Context, Result};
use crate::analysis::{self, Comparison, Normals, Sign};
use crate::compute::Timed;
use crate::compute::search::Index;
use crate::data::Dataset;
use crate::io::{self, Outcome, Output};

/// Measure the distance from each point of a scan to the nearest of a reference
///
/// Hausdorff is the larger of the greatest distances in the two directions, and Chamfer the two means added.
#[derive(Args)]
#[command(after_help = "Examples:\n  nearwalk compare after.laz before.laz --tolerance 0.05\n  \
    nearwalk compare after.laz before.laz --signed -o change.laz")]
pub struct Arguments {
    #[command(flatten)]
    clouds: Clouds,
    /// Make a distance negative behind the reference's normals: its file's, or else estimated ones
    #[arg(long)]
    signed: bool,
    /// With --signed: how many neighbours an estimated normal is fitted to
    #[arg(short, default_value_t = 16, requires = "signed", value_parser = search::count)]
    k: usize,
    /// Also give the share of the points that lie within this distance, in the clouds' units
    #[arg(long, value_name = "DISTANCE", value_parser = search::not_negative)]
    tolerance: Option<f64>,
    /// Where to write: .npz (distances), or .ply, .csv, .las or .laz (the scan, with reference_distance)
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

#[derive(Args)]
pub struct Clouds {
    /// The cloud that is measured or moved
    scan: PathBuf,
    /// The cloud that it is held against
    reference: PathBuf,
}

impl Clouds {
    pub fn output(&self, path: Option<&Path>) -> Result<Option<Output>> {
        Ok(path.map(|path| Output::for_sample(path, [&*self.scan, &self.reference])).transpose()?)
    }

    /// The scan and then the reference.
    pub fn read(&self, context: &Context) -> Result<[(Dataset, Index); 2]> {
        let read = |path: &Path| -> Result<_> {
            let dataset = context.read_one_of(path, &[&self.scan, &self.reference])?;
            Ok((Index::new(rows_of(&dataset, path)?), dataset))
        };
        let ((scan_index, scan), (index, reference)) = (read(&self.scan)?, read(&self.reference)?);
        check_widths((scan_index.points(), &self.scan), (index.points(), &self.reference))?;
        Ok([(scan, scan_index), (reference, index)])
    }

    /// Names both files in a fault.
    pub fn blame(&self, error: analysis::Error) -> super::Error {
        super::Error::of_tool(error, format!("{} against {}", self.scan.display(), self.reference.display()).as_ref())
    }
}

pub fn run(&Arguments { ref clouds, signed, k, tolerance, ref output }: &Arguments, context: &Context) -> Result<()> {
    let (output, mut clock) = (clouds.output(output.as_deref())?, Clock::default());
    let [(scan, scan_index), (reference, index)] = timed(&mut clock.read, || clouds.read(context))?;
    let sign = if signed { Normals::of(&reference).map_or(Sign::Estimated(k), Sign::Given) } else { Sign::None };
    let compared = context.watch(|run| timed(&mut clock.compute, || analysis::compare(&scan_index, &index, sign, run)));
    let Timed { value: Comparison { distances, gaps }, timings } = compared.map_err(|error| clouds.blame(error))?;
    let within =
        timed(&mut clock.compute, || tolerance.map(|tolerance| analysis::share_within(&distances.0, tolerance)));
    if let Some(output) = &output {
        let outcomes = [Outcome { key: "distances", ..Outcome::new(analysis::REFERENCE_DISTANCE, distances.0) }];
        timed(&mut clock.write, || context.watch(|run| io::write_outcomes(output, &scan, &outcomes, &run.progress)))?;
    }

    let normals = if matches!(sign, Sign::Given(_)) { "file" } else { "estimated" };
    let [mean, rms, max, hausdorff, chamfer] =
        [gaps.mean, gaps.rms, gaps.max, gaps.hausdorff, gaps.chamfer].map(figure);
    let mut details = vec![
        format!("Scan to reference: mean {mean}, RMS {rms}, greatest {max}"),
        format!("Both ways: Hausdorff {hausdorff}, Chamfer {chamfer}"),
    ];
    details.extend(gaps.signed_mean.map(|mean| format!("Signed by {normals} normals: mean {}", figure(mean))));
    details
        .extend(tolerance.zip(within).map(|(tolerance, share)| format!("Within {tolerance}: {:.2}%", 100.0 * share)));
    let facts = json!({
        "points": scan.len(), "reference_points": reference.len(), "mean": gaps.mean, "rms": gaps.rms, "max": gaps.max,
        "hausdorff": gaps.hausdorff, "chamfer": gaps.chamfer, "signed_mean": gaps.signed_mean,
        "normals": signed.then_some(normals), "tolerance": tolerance, "within": within,
    });
    let summary = format!("the distances of {}", counted(scan.len() as u64, "point"));
    Report { summary, details: &details, facts, output: output.as_ref(), clock, timings }.print(context)
}
