//! The description of `volume`.

use serde_json::json;

use super::{Gridding, Reference, Surface, Volumes, volume};
use crate::compute::search::Index;
use crate::compute::{Run, Timed};
use crate::data::robust_range;
use crate::tools::support::no_data;
use crate::tools::{
    Array, ArrayKind, Cloud, Error, Input, Inputs, NeedsReference, Outcome, Output, Param, Product,
    Result, Statistic, Tool, Unit,
};

const LEVEL: Param<Option<f64>> = Param::height("level", "Level")
    .help("The z of a level plane to measure against, as the scan's own coordinates have it");
const CELL: Param<Option<f64>> = Param::length("cell", "Cell", 0.5, [0.1, 20.0])
    .optional()
    .help("The side of the squares in which points are averaged. Without it, each cloud gets one to suit it");
const MAX_GAP: Param<Option<f64>> = Param::length("max_gap", "Max. gap", 5.0, [1.0, 200.0])
    .optional()
    .help("The widest gap between points that is measured across. Without it, about five times the spacing there");

#[doc(hidden)]
pub static TOOL: Tool = Tool {
    name: "volume",
    label: "Volume",
    summary: "Measure cut and fill between a scan and a cloud, a mesh or a level",
    details: "Fill is where the scan lies above, with z up. Only the area that both cover counts, so holes in either \
        are left out. Crop away trees and buildings first.",
    examples: &[
        "volume after.laz before.laz",
        "volume built.laz design.obj -o heights.laz",
        "volume stockpile.laz --level 102.5",
    ],
    button: "Measure cut and fill",
    activity: "Measuring volumes",
    inputs: Inputs::TwoClouds,
    needs_reference: NeedsReference::InPlaceOf(LEVEL.spec.name),
    takes_faces: true,
    params: &[LEVEL.spec, CELL.spec, MAX_GAP.spec],
    output: Output::Attributes(&[Array::new(
        "heights",
        ArrayKind::Floats,
        "Each point's height above the reference, or NaN where that has no surface",
    )
    .as_attributes(&["height_difference"])
    .colours("Height difference")]),
    statistics: &[
        Statistic::new("fill", Unit::Volume, "The volume where the scan lies above")
            .shown_as("Fill"),
        Statistic::new("cut", Unit::Volume, "The volume where the scan lies below").shown_as("Cut"),
        Statistic::new("net", Unit::Volume, "Fill less cut, in which noise cancels")
            .shown_as("Net"),
        Statistic::new("area", Unit::Area, "The area that both cover, from above").shown_as("Area"),
        Statistic::new(
            "coverage",
            Unit::Share,
            "The share of the scan's points that have a height",
        )
        .shown_as("Coverage"),
        Statistic::new(
            "cell_used",
            Unit::Length,
            "The first cloud's cell size, as given or as chosen",
        )
        .shown_as("Cell size"),
    ],
    uses_gpu: false,
    run,
    ..Tool::BLANK
};

fn run(input: &Input, run: &Run) -> Result<Timed<Outcome>> {
    let height_scale = input.height_scale.ok_or(Error::NoUp)?;
    let scan_faces = input.cloud.triangles();
    let faces = input.reference.and_then(Cloud::triangles);
    let scan = no_data::left_out("the scan", input.cloud.index, run)?;
    let other = input
        .reference
        .map(|it| no_data::left_out("the reference", it.index, run));
    let other = other.transpose()?;
    let reference = match (other.as_deref(), input.params.get(&LEVEL)) {
        (Some(cloud), None) => Reference::Surface(surface(cloud, faces.as_deref())),
        (None, Some(level)) => Reference::Level(level * height_scale),
        _ => {
            return Err(Error::Params(
                "give exactly one of a reference and a level".to_owned(),
            ));
        }
    };
    let gridding = Gridding {
        cell: input.params.get(&CELL),
        max_gap: input.params.get(&MAX_GAP),
    };
    let scan = surface(&scan, scan_faces.as_deref());
    Ok(volume(scan, reference, gridding, run)?.map(outcome))
}

fn surface<'a>(points: &'a Index, triangles: Option<&'a [[u32; 3]]>) -> Surface<'a> {
    let points = points.points();
    triangles.map_or(Surface::Cloud(points), |triangles| {
        Surface::Mesh(points, triangles)
    })
}

fn outcome(found: Volumes) -> Outcome {
    let statistics = json!({
        "fill": found.fill,
        "cut": found.cut,
        "net": found.fill - found.cut,
        "area": found.area,
        "coverage": found.coverage,
        "cell_used": found.cell,
    });
    let heights = found.heights;
    let [_, end] = robust_range(heights.0.len(), |row| heights.get(row).abs());
    Outcome {
        colour_range: (end > 0.0).then_some([-end, end]),
        ..Outcome::new(Product::attributes([heights.0]), statistics)
    }
}
