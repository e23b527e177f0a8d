//! Distances from a scan to a reference: to its nearest points, to its faces, or by M3C2.

mod cylinder;
mod faces;
mod m3c2;
mod method;
mod nearest;
mod streamed;
mod tool;

pub use cylinder::Cylinder;
pub use faces::to_faces;
pub use m3c2::{Axes, Changes, Scales, m3c2};
pub use nearest::{Sides, compare};
#[doc(hidden)]
pub use {method::is_m3c2, method::scales_used, tool::TOOL};

use super::{Error, Field, Result};
use crate::compute::search::Index;
use crate::data::{Bounds, Matrix, Values};
use crate::tools::error::check_filled;
use crate::tools::support::field::Totals;

/// How far a scan lies from a reference.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// From each point of the scan to the reference, negative behind it if signed.
    pub distances: Field,
    /// Over both clouds.
    pub stats: DistanceStats,
}

/// Figures over the finite points. The first three are of the scan's distances without their signs.
#[derive(Clone, Copy, Debug)]
pub struct DistanceStats {
    /// The mean distance.
    pub mean: f64,
    /// The root of the mean squared distance.
    pub rms: f64,
    /// The greatest distance.
    pub max: f64,
    /// The larger of the greatest distances in the two directions. This and `chamfer` are NaN unless
    /// the distances are between nearest points.
    pub hausdorff: f64,
    /// The means in the two directions, added.
    pub chamfer: f64,
    /// The mean with signs, if there are any.
    pub signed_mean: Option<f64>,
}

/// Figures are equal if their bits are, NaNs too.
impl PartialEq for DistanceStats {
    fn eq(&self, other: &Self) -> bool {
        let bits = |it: &Self| {
            let figures = [it.mean, it.rms, it.max, it.hausdorff, it.chamfer];
            (figures.map(f64::to_bits), it.signed_mean.map(f64::to_bits))
        };
        bits(self) == bits(other)
    }
}

impl DistanceStats {
    fn one_way(distances: &Field, is_signed: bool) -> Self {
        let count = distances.0.len();
        let size = |row: usize| distances.get(row).abs();
        let totals = Totals::of(count, size);
        Self {
            mean: totals.mean(),
            rms: totals.rms(count, size),
            max: totals.largest,
            hausdorff: f64::NAN,
            chamfer: f64::NAN,
            signed_mean: is_signed.then(|| Totals::of(count, |row| distances.get(row)).mean()),
        }
    }
}

fn check_clouds(scan: &Index, targets: &Matrix, target_bounds: Option<Bounds>) -> Result<()> {
    let points = scan.points();
    check_filled("the scan", points)?;
    check_filled("the reference", targets)?;
    match scan.bounds().zip(target_bounds) {
        Some((a, b)) if points.dim() == targets.dim() && points.dim() <= 3 => check_overlap(a, b),
        _ => Ok(()),
    }
}

/// The share of the points with a distance whose size is at most `tolerance`.
pub fn share_within(distances: &Values, tolerance: f64) -> f64 {
    Totals::of(distances.len(), |row| {
        is_within(distances.number(row), tolerance)
    })
    .mean()
}

/// 1 or 0, or NaN for no distance.
fn is_within(distance: f64, tolerance: f64) -> f64 {
    if distance.is_nan() {
        f64::NAN
    } else {
        f64::from(distance.abs() <= tolerance)
    }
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
