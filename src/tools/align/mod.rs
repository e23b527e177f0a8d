//! Aligns a scan with a reference.

mod icp;
mod matches;
mod step;
mod transform;

pub use icp::{Alignment, align};
use nalgebra::Vector3;
use serde_json::json;
pub use transform::{RigidTransform, moved};

use crate::compute::{Run, Timed};
use crate::data::Matrix;
use crate::tools::support::work::spread_sample;
use crate::tools::{Input, Inputs, Outcome, Output, Param, Product, Result, Statistic, Tool, Unit};

#[doc(hidden)]
pub const PAIRS: Param<Option<Vec<[u32; 2]>>> = Param::pairs("pairs", "Pairs").help(
    "A rough start: three or more places, each as its row in the scan and its row in the reference",
);

#[doc(hidden)]
pub static TOOL: Tool = Tool {
    name: "align",
    label: "Align",
    summary: "Lay a scan on a reference, by point-to-plane ICP",
    details: "The clouds need only overlap in part. If they lie far apart or turned, start from three or more pairs, \
        well spread and not in a line.",
    examples: &[
        "align after.laz before.laz -o aligned.laz",
        "align site.e57 survey.laz --pairs 120:8811,5302:40,977:21650 -o aligned.ply",
    ],
    button: "Align into a new layer",
    activity: "Aligning",
    inputs: Inputs::TwoClouds,
    params: &[PAIRS.spec],
    output: Output::Transform {
        layer_prefix: "Aligned",
    },
    statistics: &[
        Statistic::new(
            "shift",
            Unit::Length,
            "How far the middle of the scan moved",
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

/// The middle of the scan is the median of this many points.
const MIDDLE_SAMPLES: usize = 1001;

fn run(input: &Input, run: &Run) -> Result<Timed<Outcome>> {
    let pairs = input.params.get(&PAIRS).unwrap_or_default();
    let found = align(input.cloud.index, input.reference().index, &pairs, run)?;
    Ok(found.map(
        |Alignment {
             transform,
             rms,
             overlap,
             iterations,
         }| {
            let middle = median_point(input.cloud.index.points());
            let statistics = json!({
                "shift": (Vector3::from(transform.point(middle)) - Vector3::from(middle)).norm(),
                "degrees": transform.degrees(),
                "overlap": overlap,
                "rms": rms,
                "iterations": iterations,
                "transform": transform.0,
            });
            Outcome::new(Product::Transform(transform), statistics)
        },
    ))
}

fn median_point(points: &Matrix) -> [f64; 3] {
    let rows = spread_sample(points, MIDDLE_SAMPLES);
    std::array::from_fn(|axis| {
        let mut values: Vec<_> = rows
            .iter()
            .map(|&row| points.get(row as usize, axis))
            .collect();
        *values
            .select_nth_unstable_by(rows.len() / 2, f64::total_cmp)
            .1
    })
}
