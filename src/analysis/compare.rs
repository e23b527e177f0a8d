//! Distances between two clouds.

use serde::{Deserialize, Serialize};

use super::error::check_filled;
use super::field::Totals;
use super::normals::{self, Normals};
use super::patch::{dot, minus};
use super::work::Work;
use super::{Error, Field, Result};
use crate::compute::search::Index;
use crate::compute::{Run, Timed};
use crate::data::{Bounds, NONE, Neighbours, Values};

/// The attribute that holds the distances.
pub const REFERENCE_DISTANCE: &str = "reference_distance";

/// Which side of the reference is the positive one.
#[derive(Clone, Copy)]
pub enum Sign<'a> {
    /// Distances have no sign.
    None,
    Given(Normals<'a>),
    /// By normals from this many neighbours.
    Estimated(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// From each point of the scan to the nearest of the reference, negative behind that one's normal if signed.
    pub distances: Field,
    pub gaps: Gaps,
}

/// Figures over the finite points. The first three are of the scan's distances without their signs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gaps {
    pub mean: f64,
    pub rms: f64,
    pub max: f64,
    /// The larger of the greatest distances in the two directions.
    pub hausdorff: f64,
    /// The means in the two directions, added.
    pub chamfer: f64,
    pub signed_mean: Option<f64>,
}

/// Measures a scan against a reference. Neither index may have batches.
pub fn compare(scan: &Index, reference: &Index, sign: Sign, run: &Run) -> Result<Timed<Comparison>> {
    let (points, targets) = (&**scan.points(), &**reference.points());
    check_filled("the scan", points)?;
    check_filled("the reference", targets)?;
    if points.dim() == targets.dim() && points.dim() <= 3 {
        points.bounds().zip(targets.bounds()).map_or(Ok(()), |(a, b)| check_overlap(a, b))?;
    }
    let mut work = Work::new(run);
    let estimated = match sign {
        // In two dimensions, every estimated normal stands at right angles to every distance.
        Sign::Estimated(_) if targets.dim() != 3 => return Err(Error::Sideless(targets.dim())),
        Sign::Estimated(k) => Some(normals::estimate("the reference", reference, k, &mut work)?.normals),
        _ => None,
    };
    let normals = match sign {
        Sign::Given(normals) => Some(normals),
        _ => estimated.as_ref().map(|axes| Normals(axes.each_ref().map(|axis| &axis.0))),
    };

    let (mut distances, mut sideless) = (Field::suited_to(&[points, targets]), 0);
    work.nearest(reference, scan, |rows, found| {
        let side = |place: usize| {
            let (normals, target) = normals.zip(Some(found.indices[place]).filter(|&target| target != NONE))?;
            let offset = minus(points.position(rows.start + place), targets.position(target as usize));
            Some(normals.get(target as usize).map(|normal| dot(offset, normal)))
        };
        distances.widen_for(found);
        distances.append(rows.len(), |place| match side(place) {
            Some(Some(side)) if side < 0.0 => -distance(found, place),
            _ => distance(found, place),
        });
        sideless += (0..rows.len()).filter(|&place| side(place) == Some(None)).count();
    })?;
    if sideless > 0 {
        run.progress.note(format!("{sideless} of the distances count as positive: their nearest point has no normal."));
    }
    let mut back = Totals::default();
    work.nearest(scan, reference, |rows, found| {
        back = back.and(Totals::of(rows.len(), |place| distance(found, place)))
    })?;

    let size = |row: usize| distances.get(row).abs();
    let there = Totals::of(points.len(), size);
    let gaps = Gaps {
        mean: there.mean(),
        rms: there.rms(points.len(), size),
        max: there.largest,
        hausdorff: there.largest.max(back.largest),
        chamfer: there.mean() + back.mean(),
        signed_mean: normals.map(|_| Totals::of(points.len(), |row| distances.get(row)).mean()),
    };
    work.finish(Comparison { distances, gaps })
}

fn distance(found: &Neighbours, place: usize) -> f64 {
    if found.indices[place] == NONE { f64::NAN } else { found.distance(place) }
}

/// The share of the points with a distance whose size is at most `tolerance`.
pub fn share_within(distances: &Values, tolerance: f64) -> f64 {
    let is_within = |row| match distances.number(row) {
        distance if distance.is_nan() => f64::NAN,
        distance => f64::from(distance.abs() <= tolerance),
    };
    Totals::of(distances.len(), is_within).mean()
}

/// Refuses clouds that lie side by side, or further apart than their size. One sheet may lie above another.
pub(super) fn check_overlap(a: Bounds, b: Bounds) -> Result<()> {
    let gap = |axis: usize| (a.min[axis] - b.max[axis]).max(b.min[axis] - a.max[axis]).max(0.0);
    let spreads_along = |bounds: Bounds, axis: usize| bounds.max[axis] - bounds.min[axis] > bounds.diagonal() / 3.0;
    let is_beside = (0..3).any(|axis| gap(axis) > 0.0 && spreads_along(a, axis) && spreads_along(b, axis));
    let is_far = (0..3).map(gap).fold(0.0, f64::hypot) > a.diagonal().max(b.diagonal());
    if is_beside || is_far { Err(Error::Apart) } else { Ok(()) }
}
