//! `nearwalk convert`

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::input::{self, Input};
use super::report::counted;
use super::{Context, Error, Result, streamed};
use crate::data::{Dataset, Kind};
use crate::geo::{self, System};
use crate::io::{self, Output, Subject};

/// Write a file in another format, with all that the format can hold
///
/// A note names whatever is left out.
#[derive(Args)]
#[command(after_help = "Examples:\n  nearwalk convert scan.e57 scan.laz\n  \
    nearwalk convert gps.csv gps.laz --to-crs EPSG:32632\n  nearwalk convert network.gexf network.npz")]
pub struct Arguments {
    /// A point cloud, a folder of scans, a graph, an array of features, or a scene for its active layer
    #[arg(value_name = "IN")]
    input: PathBuf,
    #[arg(value_name = "OUT", help = format!("Where to write: .{}", Subject::Dataset.extensions().join(", .")))]
    output: PathBuf,
    /// A table of labels or other values to add, keyed by node name or by row
    #[arg(long, value_name = "FILE")]
    attributes: Option<PathBuf>,
    /// The column of that table which names the rows, by its title or its number. `none` takes them
    /// in order
    #[arg(long, value_name = "COLUMN", requires = "attributes")]
    key: Option<String>,
    /// Reproject a cloud into this system, on the same datum: a code such as EPSG:32633, or WKT
    #[arg(long, value_name = "CRS")]
    to_crs: Option<System>,
}

pub fn run(
    Arguments {
        input,
        output,
        attributes,
        key,
        to_crs,
    }: &Arguments,
    context: &Context,
) -> Result<()> {
    let output = Output::new(
        output,
        Subject::Dataset,
        attributes.as_deref().into_iter().chain([input.as_path()]),
    )?;
    let reprojected = |cloud: Dataset| match to_crs {
        Some(system) => geo::reproject(&cloud, system).map_err(|it| Error::of_system(&it, input)),
        None => Ok(cloud),
    };
    if attributes.is_none() && context.should_stream(&[input]) {
        let survey = context.open_survey(input, &[input])?;
        let rows = streamed::convert(&survey, &output, reprojected, context)?;
        context.note_withheld(&survey);
        return report(rows, "point", &output, context);
    }
    let Input {
        mut dataset,
        sources,
        ..
    } = input::read(input, context)?;
    Output::check_place(output.path(), sources.iter().map(PathBuf::as_path))?;
    if let Some(path) = attributes {
        dataset
            .attributes
            .extend(context.read_attributes(path, &dataset, key.as_deref())?);
    }
    let dataset = reprojected(dataset)?;
    context.watch(|run| io::write_dataset(&output, &dataset, &run.progress))?;
    let noun = match dataset.kind() {
        Kind::Cloud => "point",
        Kind::Graph => "node",
        Kind::Features => "row",
    };
    report(dataset.len() as u64, noun, &output, context)
}

fn report(rows: u64, noun: &str, output: &Output, context: &Context) -> Result<()> {
    context.note_if_among_tiles(output);
    let path = output.path().display().to_string();
    let summary = format!("Wrote {} to {path}", counted(rows, noun));
    context.print(&json!({ "rows": rows, "output": path }), &summary)
}
