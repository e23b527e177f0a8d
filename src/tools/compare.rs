//! Distances between two clouds.

use serde_json::json;

use super::normals::{self, Normals};
use super::{Error, Field, Result};
use crate::compute::search::Index;
use crate::compute::{Run, Timed};
use crate::data::{Bounds, NONE, Neighbours, Values};
use crate::tools::error::check_filled;
use crate::tools::support::field::Totals;
use crate::tools::support::patch::{dot, minus};
use crate::tools::support::work::Work;
use crate::tools::{
    Array, ArrayKind, Input, Inputs, Outcome, Output, Param, Product, Sign, Statistic, Tool, Unit,
};

const SIGNED: Param<bool> = Param::flag("signed", "Distance", ["Plain", "Signed"]).help(
    "Make a distance negative behind the reference's normals: its own, or else estimated ones",
);
const K: Param<usize> = normals::K
    .needs(&SIGNED)
    .help("How many neighbours an estimated normal is fitted to");
const TOLERANCE: Param<f64> = Param::length("tolerance", "Tolerance", 0.5, [0.01, 20.0])
    .sign(Sign::NotNegative)
    .threshold()
    .help("The largest distance that counts as no change");

/// The colours end at this many tolerances, so that what is within stays pale and what is beyond
/// stands out.
const TOLERANCES_SHOWN: f64 = 3.0;

#[doc(hidden)]
pub static TOOL: Tool = Tool {
    name: "compare",
    label: "Compare",
    summary: "Measure the distance from each point of a scan to the nearest of a reference",
    details: "The clouds must overlap. The colour scale ends at three times the tolerance.",
    examples: &[
        "compare after.laz before.laz --tolerance 0.05",
        "compare after.laz before.laz --signed -o change.laz",
    ],
    button: "Measure the distances",
    activity: "Comparing",
    inputs: Inputs::TwoClouds,
    params: &[SIGNED.spec, K.spec, TOLERANCE.spec],
    output: Output::Attributes(&[Array::new(
        "distances",
        ArrayKind::Floats,
        "Each point's distance to the reference",
    )
    .as_attributes(&["reference_distance"])
    .colours("Distance")]),
    statistics: &[
        Statistic::new(
            "within",
            Unit::Share,
            "The share of the scan's points within the tolerance",
        )
        .shown_as("Within tolerance"),
        Statistic::new(
            "mean",
            Unit::Length,
            "From the scan to the reference, without signs",
        )
        .shown_as("Mean"),
        Statistic::new(
            "signed_mean",
            Unit::Length,
            "Above 0 if the scan lies mostly in front of the reference",
        )
        .shown_as("Signed mean"),
        Statistic::new("rms", Unit::Length, "The root of the mean squared distance")
            .shown_as("RMS"),
        Statistic::new(
            "max",
            Unit::Length,
            "The greatest distance from the scan to the reference",
        )
        .shown_as("Greatest"),
        Statistic::new(
            "hausdorff",
            Unit::Length,
            "The greatest distance in either direction",
        )
        .shown_as("Hausdorff"),
        Statistic::new(
            "chamfer",
            Unit::Length,
            "The means in the two directions, added",
        )
        .shown_as("Chamfer"),
        Statistic::new(
            "normals",
            Unit::Text,
            "Where the signs came from: the file's normals, or estimated ones",
        )
        .shown_as("Normals"),
    ],
    run,
    ..Tool::BLANK
};

fn run(input: &Input, run: &Run) -> Result<Timed<Outcome>> {
    let mut outcome = match input.previous {
        Some(previous) => Work::new(run).finish(previous.clone())?,
        None => measure(input, run)?,
    };
    let tolerance = input.params.get(&TOLERANCE);
    let within = share_within(&outcome.value.columns()[0], tolerance);
    outcome
        .value
        .statistics
        .0
        .insert("within".to_owned(), json!(within));
    let end = TOLERANCES_SHOWN * tolerance;
    let start = if input.params.get(&SIGNED) { -end } else { 0.0 };
    outcome.value.colour_range = Some([start, end]).filter(|_| end > 0.0);
    Ok(outcome)
}

/// All but what depends on the tolerance.
fn measure(input: &Input, run: &Run) -> Result<Timed<Outcome>> {
    let reference = input.reference();
    let given = input
        .params
        .get(&SIGNED)
        .then(|| Normals::of(reference.dataset));
    let (sides, normals) = match given {
        None => (Sides::None, None),
        Some(Some(normals)) => (Sides::Given(normals), Some("file")),
        Some(None) => (Sides::Estimated(input.params.get(&K)), Some("estimated")),
    };
    Ok(
        compare(input.cloud.index, reference.index, sides, run)?.map(
            |Comparison { distances, stats }| {
                let statistics = json!({
                    "mean": stats.mean,
                    "signed_mean": stats.signed_mean,
                    "rms": stats.rms,
                    "max": stats.max,
                    "hausdorff": stats.hausdorff,
                    "chamfer": stats.chamfer,
                    "normals": normals,
                });
                Outcome::new(Product::attributes([distances.0]), statistics)
            },
        ),
    )
}

/// Which side of the reference is the positive one.
#[derive(Clone, Copy)]
pub enum Sides<'a> {
    /// Distances have no sign.
    None,
    /// By these normals of the reference.
    Given(Normals<'a>),
    /// By normals from this many neighbours.
    Estimated(usize),
}

/// How far a scan lies from a reference.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// From each point of the scan to the nearest of the reference, negative behind that one's
    /// normal if signed.
    pub distances: Field,
    /// Over both clouds.
    pub stats: DistanceStats,
}

/// Figures over the finite points. The first three are of the scan's distances without their signs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DistanceStats {
    /// The mean distance.
    pub mean: f64,
    /// The root of the mean squared distance.
    pub rms: f64,
    /// The greatest distance.
    pub max: f64,
    /// The larger of the greatest distances in the two directions.
    pub hausdorff: f64,
    /// The means in the two directions, added.
    pub chamfer: f64,
    /// The mean with signs, if there are any.
    pub signed_mean: Option<f64>,
}

/// Measures a scan against a reference. Neither index may have batches.
pub fn compare(
    scan: &Index,
    reference: &Index,
    sides: Sides,
    run: &Run,
) -> Result<Timed<Comparison>> {
    let (points, targets) = (&**scan.points(), &**reference.points());
    check_filled("the scan", points)?;
    check_filled("the reference", targets)?;
    if points.dim() == targets.dim() && points.dim() <= 3 {
        points
            .bounds()
            .zip(targets.bounds())
            .map_or(Ok(()), |(a, b)| check_overlap(a, b))?;
    }
    let mut work = Work::new(run);
    let estimated = match sides {
        // In two dimensions, every estimated normal stands at right angles to every distance.
        Sides::Estimated(_) if targets.dim() != 3 => return Err(Error::Sideless(targets.dim())),
        Sides::Estimated(k) => {
            Some(normals::estimate("the reference", reference, k, &mut work)?.normals)
        }
        _ => None,
    };
    let normals = match sides {
        Sides::Given(normals) => Some(normals),
        _ => estimated
            .as_ref()
            .map(|axes| Normals(axes.each_ref().map(|axis| &axis.0))),
    };

    let (mut distances, mut sideless) = (Field::suited_to(&[points, targets]), 0);
    work.nearest(reference, scan, |rows, found| {
        let side = |place: usize| {
            let (normals, target) =
                normals.zip(Some(found.indices[place]).filter(|&target| target != NONE))?;
            let offset = minus(
                points.position(rows.start + place),
                targets.position(target as usize),
            );
            Some(
                normals
                    .get(target as usize)
                    .map(|normal| dot(offset, normal)),
            )
        };
        distances.widen_for(found);
        distances.append(rows.len(), |place| match side(place) {
            Some(Some(side)) if side < 0.0 => -distance(found, place),
            _ => distance(found, place),
        });
        sideless += (0..rows.len())
            .filter(|&place| side(place) == Some(None))
            .count();
    })?;
    if sideless > 0 {
        run.progress.note(format!(
            "{sideless} of the distances count as positive: their nearest point has no normal."
        ));
    }
    let mut back = Totals::default();
    work.nearest(scan, reference, |rows, found| {
        back = back.and(Totals::of(rows.len(), |place| distance(found, place)))
    })?;

    let size = |row: usize| distances.get(row).abs();
    let there = Totals::of(points.len(), size);
    let stats = DistanceStats {
        mean: there.mean(),
        rms: there.rms(points.len(), size),
        max: there.largest,
        hausdorff: there.largest.max(back.largest),
        chamfer: there.mean() + back.mean(),
        signed_mean: normals.map(|_| Totals::of(points.len(), |row| distances.get(row)).mean()),
    };
    work.finish(Comparison { distances, stats })
}

fn distance(found: &Neighbours, place: usize) -> f64 {
    if found.indices[place] == NONE {
        f64::NAN
    } else {
        found.distance(place)
    }
}

/// The share of the points with a distance whose size is at most `tolerance`.
pub fn share_within(distances: &Values, tolerance: f64) -> f64 {
    let is_within = |row| match distances.number(row) {
        distance if distance.is_nan() => f64::NAN,
        distance => f64::from(distance.abs() <= tolerance),
    };
    Totals::of(distances.len(), is_within).mean()
}

/// Refuses clouds that lie side by side, or further apart than their size. One sheet may lie above
/// another.
pub(super) fn check_overlap(a: Bounds, b: Bounds) -> Result<()> {
    let gap = |axis: usize| {
        (a.min[axis] - b.max[axis])
            .max(b.min[axis] - a.max[axis])
            .max(0.0)
    };
    let spreads_along =
        |bounds: Bounds, axis: usize| bounds.max[axis] - bounds.min[axis] > bounds.diagonal() / 3.0;
    let is_beside =
        (0..3).any(|axis| gap(axis) > 0.0 && spreads_along(a, axis) && spreads_along(b, axis));
    let is_far = (0..3).map(gap).fold(0.0, f64::hypot) > a.diagonal().max(b.diagonal());
    if is_beside || is_far {
        Err(Error::Apart)
    } else {
        Ok(())
    }
}
