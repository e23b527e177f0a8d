//! `nearwalk radius`

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};

use super::report::counted;
use super::search::{self, SearchOptions};
use super::{Context, Result};
use crate::compute::search::Neighbourhood;
use crate::data::Within;

/// Find all the points closer to each query than a radius, exactly
///
/// Indices count the file's rows from 0. Neighbours are ordered by distance, then by index.
#[derive(Args)]
#[command(
    after_help = "Examples:\n  nearwalk radius scan.ply -r 0.05 -o neighbours.npz\n  \
    nearwalk radius scan.ply -r 0.2 --max 32 --queries centres.ply -o neighbours.csv"
)]
pub struct Arguments {
    /// A point at exactly this distance is outside. Under --metric dot, -5 finds the products above
    /// 5
    #[arg(short, long, value_name = "R", allow_hyphen_values = true)]
    radius: f64,
    /// Keep only the nearest N for each query, and say how many that dropped
    #[arg(long, value_name = "N", value_parser = search::count)]
    max: Option<usize>,
    /// Where to write: .npz (offsets, indices and distances), .csv or .txt (a line for each pair),
    /// .ply or .graphml (edges)
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    options: SearchOptions,
}

pub fn run(
    Arguments {
        radius,
        max,
        output,
        options,
    }: &Arguments,
    context: &Context,
) -> Result<()> {
    options.points.check_radius(*radius)?;
    let (radius, cap) = (*radius, *max);
    let neighbourhood = Neighbourhood::Radius { radius, cap };
    if let Some(answered) = options.streamed(output, neighbourhood, false, context)? {
        let (summary, capped, facts) = describe(&answered.found, radius, cap);
        return answered.report(summary, capped.as_slice(), facts, context);
    }
    let mut pipeline = options.open(output, context)?;
    let found = pipeline.compute(|index, search, run| index.radius(search, radius, cap, run))?;
    pipeline.write_neighbours(&found.value.neighbours, false)?;
    let (summary, capped, facts) = describe(&found.value, radius, cap);
    pipeline.report(summary, capped.as_slice(), facts, found.timings)
}

/// What was found, what the cap dropped, and both as JSON.
fn describe(found: &Within, radius: f64, max: Option<usize>) -> (String, Option<String>, Value) {
    let Within {
        neighbours,
        dropped,
    } = found;
    let kept = neighbours.indices.len() as u64;
    let asked = neighbours.query_count() as u64;
    let summary = format!(
        "{} within {radius} for {}",
        counted(kept, "neighbour"),
        counted(asked, "point")
    );
    let capped = max.map(|max| format!("--max {max} dropped {}", counted(*dropped, "neighbour")));
    let facts = json!({ "queries": asked, "radius": radius, "max": max, "neighbours": kept, "dropped": dropped });
    (summary, capped, facts)
}
