//! `nearwalk normals`

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::report::counted;
use super::search::{self, CloudOptions};
use super::{Context, Result};
use crate::analysis::{self, CURVATURE, DENSITY, NORMAL_NAMES, Surface};
use crate::data::Attribute;
use crate::io::Outcome;

/// Estimate each point's normal, curvature and density from its nearest neighbours
///
/// Normals point outward, or up on an open surface. A point whose neighbours fit no plane gets NaN.
#[derive(Args)]
#[command(after_help = "Example:\n  nearwalk normals scan.laz -k 16 -o normals.ply")]
pub struct Arguments {
    /// How many neighbours a plane is fitted to, beside the point itself
    #[arg(short, default_value_t = 16, value_parser = search::count)]
    k: usize,
    /// Where to write: .npz (normals, curvature, density), or .ply, .csv, .las or .laz (the cloud, with nx, ny, nz and the other two)
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    cloud: CloudOptions,
}

pub fn run(&Arguments { k, ref output, ref cloud }: &Arguments, context: &Context) -> Result<()> {
    let mut job = cloud.open_for(output, context)?;
    let found = job.analyse(|index, run| analysis::surface(index, k, run))?;
    let (fitted, Surface { normals, curvature, density }) = (found.value.fitted(), found.value);
    let columns = NORMAL_NAMES.into_iter().zip(normals).map(|(name, axis)| Attribute::new(name, axis.0)).collect();
    let normals = Outcome { key: "normals", columns, is_mask: false };
    job.write_outcomes(&[normals, Outcome::new(CURVATURE, curvature.0), Outcome::new(DENSITY, density.0)])?;
    let without = (job.dataset.len() - fitted) as u64;
    let detail = (without > 0).then(|| format!("NaN for {} with no plane", counted(without, "point")));
    job.report(counted(fitted as u64, "normal"), detail.as_slice(), json!({ "k": k, "normals": fitted }), found.timings)
}
