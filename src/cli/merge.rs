//! `nearwalk merge`

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::report::counted;
use super::{Context, Result};
use crate::io::{self, Output};

/// Put clouds end to end, in one file
///
/// All are brought into the coordinate system of the first that names one. The attribute `file`
/// tells where each point came from.
#[derive(Args)]
#[command(after_help = "Example:\n  nearwalk merge north.laz south.laz extra.ply -o site.laz")]
pub struct Arguments {
    /// Clouds, or folders of them, in the order of their rows
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Where to write: .ply, .npz, .csv, .las or .laz
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

pub fn run(Arguments { files, output }: &Arguments, context: &Context) -> Result<()> {
    let files = Vec::from_iter(files.iter().map(PathBuf::as_path));
    let output = Output::for_sample(output, files.iter().copied())?;
    let mut clouds = Vec::new();
    for path in &files {
        clouds.push((
            path.display().to_string(),
            context.read_one_of(path, &files)?,
        ));
    }
    let merged = context.watch(|run| io::merge(clouds, &run.progress))?;
    context.watch(|run| io::write_dataset(&output, &merged, &run.progress))?;
    let path = output.path().display().to_string();
    let summary = format!("Wrote {} to {path}", counted(merged.len() as u64, "point"));
    context.print(&json!({ "points": merged.len(), "output": path }), &summary)
}
