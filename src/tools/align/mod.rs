//! Aligns a scan with a reference.

mod change;
mod consensus;
mod faces;
mod features;
mod fine;
mod global;
mod icp;
mod matches;
mod matrix;
mod pairs;
mod pose;
mod step;
mod thin;
mod transform;
mod verdict;

pub use pairs::PickedPairs;
pub use pose::{Alignment, align, fit_of};
use serde_json::json;
pub use transform::{RigidTransform, moved};

use crate::compute::search::Index;
use crate::compute::{Run, Timed};
use crate::data::Matrix;
use crate::tools::error::{check_filled, check_three_coordinates};
use crate::tools::support::field::Totals;
use crate::tools::support::no_data::{self, Used};
use crate::tools::support::patch::distance;
use crate::tools::support::work::Work;
use crate::tools::{
    Cloud, Error, Input, Inputs, NeedsReference, Outcome, Output, Param, Product, Result,
    Statistic, Tool, Unit,
};

#[doc(hidden)]
pub const PAIRS: Param<Option<Vec<[u32; 2]>>> = Param::pairs("pairs", "Pairs").help(
    "A rough start: three or more places, each as its row in the scan and its row in the reference",
);

#[doc(hidden)]
pub const MATRIX: Param<Option<[[f64; 4]; 4]>> = Param::matrix("matrix", "Matrix")
    .help("A rigid transform to apply as it is, 4 × 4 by rows. No pose is then sought");

#[doc(hidden)]
pub static TOOL: Tool = Tool {
    name: "align",
    label: "Align",
    summary: "Lay a scan on a reference, from any pose",
    details: "The clouds need only overlap in part. If the shape repeats, or no pose is found, start from three or more \
        pairs, well spread and not in a line.",
    examples: &[
        "align after.laz before.laz -o aligned.laz",
        "align site.e57 survey.laz --pairs 120:8811,5302:40,977:21650 -o aligned.ply",
        "align trees.laz --matrix 0,-1,0,5,1,0,0,0,0,0,1,2 -o moved.laz",
    ],
    button: "Align into a new layer",
    activity: "Aligning",
    inputs: Inputs::TwoClouds,
    needs_reference: NeedsReference::Unless(MATRIX.spec.name),
    params: &[PAIRS.spec, MATRIX.spec],
    output: Output::Transform {
        layer_prefix: "Aligned",
    },
    statistics: &[
        Statistic::new(
            "shift",
            Unit::Length,
            "How far the scan's points moved, on average",
        )
        .shown_as("Moved by"),
        Statistic::new("degrees", Unit::Degrees, "The angle of the rotation").shown_as("Turned by"),
        Statistic::new(
            "overlap",
            Unit::Share,
            "The share of the scan that lies on the reference",
        )
        .shown_as("Overlap"),
        Statistic::new(
            "rms",
            Unit::Length,
            "Of those points' distances to the reference's surface",
        )
        .shown_as("RMS"),
        Statistic::new(
            "residuals",
            Unit::Lengths,
            "How far apart each of the pairs ends",
        )
        .shown_as("Pair"),
        Statistic::new("iterations", Unit::Count, "How many steps the fit took"),
        Statistic::new(
            "transform",
            Unit::Matrix,
            "4 × 4 by rows, from the scan's coordinates to the reference's",
        )
        .shown_as("Transform"),
    ],
    run,
    ..Tool::BLANK
};

fn run(input: &Input, run: &Run) -> Result<Timed<Outcome>> {
    let scan = &no_data::left_out("the scan", input.cloud.index, run)?;
    let reference = input
        .reference
        .map(|it| no_data::left_out("the reference", it.index, run));
    let reference = reference.transpose()?;
    let reference = reference.as_deref();
    let pairs = input.params.get(&PAIRS).unwrap_or_default();
    let given = input
        .params
        .get(&MATRIX)
        .map(RigidTransform::checked)
        .transpose()?;
    if input.has_own_frame && given.is_some_and(|transform| transform.degrees() != 0.0) {
        let cause =
            "a matrix that turns a scan in degrees needs the reference that it was found for";
        return Err(Error::Params(cause.to_owned()));
    }
    let picked = reference
        .filter(|_| !pairs.is_empty())
        .map(|reference| PickedPairs::new(scan.points(), reference.points(), &pairs))
        .transpose()?;
    let surfaces = input.reference.zip(reference).map(|(cloud, reference)| {
        [
            surface(input.cloud, scan, reference),
            surface(cloud, reference, scan),
        ]
    });
    let found = match (&surfaces, given) {
        (Some([scan, reference]), None) => align(scan, reference, &pairs, run)?,
        (Some([scan, reference]), Some(transform)) => fit_of(scan, reference, transform, run)?,
        (None, Some(transform)) if pairs.is_empty() => {
            check_filled("the scan", scan.points())?;
            check_three_coordinates("the scan", scan.points())?;
            Work::new(run).finish(Alignment::unmeasured(transform))?
        }
        (None, _) => {
            return Err(Error::Params(
                "give a reference, or only a matrix".to_owned(),
            ));
        }
    };
    Ok(found.map(
        |Alignment {
             transform,
             rms,
             overlap,
             iterations,
         }| {
            let statistics = json!({
                "shift": mean_motion(scan.points(), transform),
                "degrees": transform.degrees(),
                "overlap": overlap,
                "rms": rms,
                "residuals": picked.map(|picked| picked.residuals(transform)),
                "iterations": iterations,
                "transform": transform.0,
            });
            Outcome::new(Product::Transform(transform), statistics)
        },
    ))
}

/// The points that stand for a cloud's surface. They start with those `given`.
fn surface<'a>(cloud: Cloud, given: &'a Index, other: &Index) -> Used<'a> {
    let sampled =
        |triangles: Vec<_>| faces::sampled(given.points(), &triangles, other.points().len());
    let instead = cloud.triangles().and_then(sampled);
    Used { given, instead }
}

/// Of the finite points.
fn mean_motion(points: &Matrix, transform: RigidTransform) -> f64 {
    let motion = |row| {
        let point = points.position(row);
        Some(distance(transform.point(point), point)).filter(|motion| motion.is_finite())
    };
    Totals::of(points.len(), |row| motion(row).unwrap_or(f64::NAN)).mean()
}
