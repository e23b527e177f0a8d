//! `nearwalk section`

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::report::{counted, figure};
use super::search::{Side, positive};
use super::{Context, Error, Result};
use crate::compute;
use crate::compute::search::{Index, typical_spacing};
use crate::data::{Kind, face_lists};
use crate::io::{self, Output};
use crate::tools::section::{Profile, Section};

/// Cut a vertical section through clouds and meshes, along a line
///
/// Each point within the strip gets its distance along the line, its height, and its offset, which
/// is positive on the right. A mesh is cut exactly, into segments of two rows each.
#[derive(Args)]
#[command(
    after_help = "Example:\n  nearwalk section after.laz before.laz design.obj \
    --line 500010,5400020,500060,5400045 --width 0.5 -o section.csv"
)]
pub struct Arguments {
    /// Clouds, folders of scans, or meshes
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Two or more corners, in the first file's own coordinates
    #[arg(long, value_name = "X,Y,X,Y,...", allow_hyphen_values = true, value_parser = corners)]
    line: Corners,
    /// Of the whole strip, in the cloud's units [default: the sparsest cloud's spacing]
    #[arg(short, long, value_name = "LENGTH", value_parser = positive)]
    width: Option<f64>,
    /// Where to write: .csv
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

#[derive(Clone)]
struct Corners(Vec<[f64; 2]>);

fn corners(text: &str) -> std::result::Result<Corners, String> {
    let numbers = text.split(',').map(|word| word.trim().parse().ok());
    let numbers: Vec<f64> = numbers.collect::<Option<_>>().unwrap_or_default();
    let (corners @ [_, _, ..], []) = numbers.as_chunks() else {
        return Err("it must be the x and y of two or more corners".to_owned());
    };
    Section::new(corners, 1.0).map_err(|error| error.to_string())?;
    Ok(Corners(corners.to_vec()))
}

pub fn run(arguments: &Arguments, context: &Context) -> Result<()> {
    let paths = Vec::from_iter(arguments.files.iter().map(|path| (path.as_path(), None)));
    let output = Output::for_table(
        &arguments.output,
        arguments.files.iter().map(PathBuf::as_path),
    )?;
    let sides = Side::read_all(&paths, crate::geo::measure, context)?;
    let width = arguments.width.unwrap_or_else(|| widest_spacing(&sides));
    let section = section_in_frame(arguments, &sides[0], width)?;
    let profiles = context.watch(|run| {
        let cut = |side: &Side| {
            section.cut(
                &side.rows,
                face_lists(&side.dataset),
                &|_| true,
                &run.progress,
            )
        };
        sides
            .iter()
            .map(cut)
            .collect::<std::result::Result<Vec<_>, _>>()
    });
    let profiles = profiles.map_err(compute::Error::from)?;
    if profiles.iter().all(Profile::is_empty) {
        let cause = "no point lies along the line. `nearwalk info` gives the bounds";
        return Err(Error::unsuitable(&arguments.files[0], cause));
    }

    let names = Vec::from_iter(
        arguments
            .files
            .iter()
            .map(|path| path.display().to_string()),
    );
    let named = Vec::from_iter(names.iter().map(String::as_str).zip(&profiles));
    let unit = sides
        .iter()
        .find_map(|side| side.measured.unit())
        .map(|unit| unit.to_string());
    let table = section.table(&named, unit.clone());
    // The table is new, so there is nothing of the user's for CSV to note as lost.
    context.watch(|run| io::write_dataset(&output, &table, &run.progress.part_with_own_notes()))?;

    let path = output.path().display().to_string();
    let length = |value| {
        [figure(value)]
            .into_iter()
            .chain(unit.clone())
            .collect::<Vec<_>>()
            .join(" ")
    };
    let mut text = format!(
        "Wrote a section, {} long and {} wide, to {path}",
        length(section.length()),
        length(width)
    );
    let mut clouds = Vec::new();
    for (name, Profile { points, segments }) in named {
        let count = match segments.len() {
            0 => counted(points.len() as u64, "point"),
            segments => counted(segments as u64, "segment"),
        };
        text += &format!("\n  {name}: {count}");
        clouds.push(json!({ "file": name, "points": points.len(), "segments": segments.len() }));
    }
    let facts = json!({ "length": section.length(), "width": width, "unit": unit, "clouds": clouds, "output": path });
    context.print(&facts, &text)
}

/// A mesh needs no width, so alone it gets any.
fn widest_spacing(sides: &[Side]) -> f64 {
    let clouds = sides
        .iter()
        .filter(|side| face_lists(&side.dataset).is_none());
    let spacings = clouds.map(|side| typical_spacing(&Index::new(side.rows.clone())));
    spacings.reduce(f64::max).unwrap_or(1.0)
}

fn section_in_frame(arguments: &Arguments, first: &Side, width: f64) -> Result<Section> {
    let path = &arguments.files[0];
    let conversion = first.measured.conversion.as_ref();
    if first.dataset.kind() != Kind::Cloud || first.rows.dim() != 3 {
        return Err(Error::unsuitable(
            path,
            "a section needs points with 3 coordinates",
        ));
    }
    if conversion.is_some_and(|conversion| conversion.to().is_geocentric()) {
        let cause = "it is measured on geocentric axes, where z is not up. Crop it, or reproject it with convert --to-crs";
        return Err(Error::unsuitable(path, cause));
    }
    let in_frame = |&[x, y]: &[f64; 2]| conversion.map_or([x, y, 0.0], |it| it.point([x, y, 0.0]));
    let corners = Vec::from_iter(arguments.line.0.iter().map(in_frame));
    Section::across(&corners, width, 2).map_err(|error| Error::of_tool(error, path))
}
