//! M3C2 (Lague, Brodu and Leroux, 2013): the distance between two clouds' means in a cylinder along
//! the normal, with the least change that their roughness lets it detect.

use super::change::Change;
use super::{DistanceStats, check_clouds};
use crate::compute::search::{Index, Moments, SpatialTree, typical_spacing};
use crate::compute::{Device, Run, Timed};
use crate::data::{NONE, parallel};
use crate::tools::error::{check_length, check_three_coordinates, parameter};
use crate::tools::normals::{Normals, orient};
use crate::tools::support::patch::{Patch, Vector, dot, scaled};
use crate::tools::support::work::Work;
use crate::tools::{Error, Field, Result};

/// The default normal radius, in the scan's spacings.
const NORMAL_SPACINGS: f64 = 2.0;
/// By default a cylinder reaches this share of the smaller cloud's diagonal, and at least this many
/// of its radii.
const REACH_SHARE: f64 = 0.1;
const LEAST_REACH: f64 = 4.0;

/// M3C2's lengths, in the clouds' units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scales {
    /// A normal is fitted to the scan's points within this.
    pub normal_radius: f64,
    /// Of the cylinder around the normal.
    pub cylinder_radius: f64,
    /// Half of the cylinder's length.
    pub max_distance: f64,
    /// Whether only each cloud's surface nearest to the core point counts, and not all of its points
    /// in the cylinder. A long cylinder needs this, as it may pass through several.
    pub takes_nearest_surface: bool,
    /// The error of the clouds' alignment, which adds to the level of detection.
    pub registration_error: f64,
}

impl Scales {
    /// Scales at which a cylinder holds about 16 points of the sparser cloud.
    pub fn suited_to(scan: &Index, reference: &Index) -> Self {
        let spacing = typical_spacing(scan);
        let cylinder_radius = spacing.max(typical_spacing(reference));
        let [a, b] = [scan, reference].map(|cloud| {
            let bounds = cloud.points().bounds();
            bounds.map_or(0.0, |bounds| bounds.diagonal())
        });
        Self {
            normal_radius: cylinder_radius.max(NORMAL_SPACINGS * spacing),
            cylinder_radius,
            max_distance: (REACH_SHARE * a.min(b)).max(LEAST_REACH * cylinder_radius),
            takes_nearest_surface: true,
            registration_error: 0.0,
        }
    }

    fn check(&self) -> Result<()> {
        check_length("the normal radius", self.normal_radius)?;
        check_length("the cylinder radius", self.cylinder_radius)?;
        check_length("the greatest distance", self.max_distance)?;
        match self.registration_error {
            0.0..=f64::MAX => Ok(()),
            error => Err(parameter("the registration error", "0 or more", error)),
        }
    }
}

/// The direction in which each core point is measured. Fitted normals are the scan's.
#[derive(Clone, Copy)]
pub enum Axes<'a> {
    /// These normals of the core points.
    Given(Normals<'a>),
    /// Fitted, and turned to the side of the nearest of these points' normals.
    FittedLike(&'a Index, Normals<'a>),
    /// Fitted, and turned outward, or up on an open surface.
    Fitted,
}

/// The change at each core point.
#[derive(Clone, Debug, PartialEq)]
pub struct Changes {
    /// Positive where the scan lies in front of the reference, and NaN where there is no data.
    pub distances: Field,
    /// The level of detection at 95%.
    pub lod95: Field,
    /// 1 where the distance exceeds that, and else 0.
    pub significant: Vec<u8>,
    /// Over the core points with a distance.
    pub stats: DistanceStats,
}

/// Measures a scan against a reference at the `core` points, which may be the scan itself. The
/// cylinders are searched on the CPU.
pub fn m3c2(
    scan: &Index,
    reference: &Index,
    core: &Index,
    axes: Axes,
    scales: Scales,
    run: &Run,
) -> Result<Timed<Changes>> {
    check_three_coordinates("the scan", scan.points())?;
    check_three_coordinates("the reference", reference.points())?;
    check_three_coordinates("the set of core points", core.points())?;
    check_clouds(scan.points(), reference.points())?;
    scales.check()?;
    // The other searches are too small a part of the work to pay for starting a GPU.
    let run = &Run {
        device: Device::Cpu,
        progress: run.progress.clone(),
    };
    let mut work = Work::new(run);
    let after = work.take(scan.spatial_tree(&run.progress))?;
    let before = work.take(reference.spatial_tree(&run.progress))?;
    let centres = work.take(core.spatial_tree(&run.progress))?;
    let count = core.points().len();

    let fitted;
    let normals = match axes {
        Axes::Given(normals) => normals,
        Axes::FittedLike(..) | Axes::Fitted => {
            run.progress.begin("Fitting normals", count as u64);
            let mut columns = work.measure(|| fit_normals(&centres, &after, &scales, run))?;
            match axes {
                Axes::FittedLike(guide, normals) => {
                    turn_like(guide, normals, core, &mut columns, &mut work)?
                }
                _ => orient(core, &mut columns, &mut work)?,
            }
            fitted = columns.map(Into::into);
            Normals(fitted.each_ref())
        }
    };

    run.progress.begin("Measuring in cylinders", count as u64);
    let changes = work.measure(|| {
        centres.in_cylinders(
            [&after, &before],
            [scales.cylinder_radius, scales.max_distance],
            |row| normals.get(row).map(unit),
            Change::NO_DATA,
            |heights| Change::of(heights, &scales),
            &run.progress,
        )
    })?;
    if changes.iter().all(|change| change.distance.is_nan()) {
        return Err(Error::NoData);
    }
    let field = |value: fn(&Change) -> f64| {
        let mut field = Field::suited_to(&[scan.points(), reference.points()]);
        field.append(count, |row| value(&changes[row]));
        field
    };
    let distances = field(|change| change.distance);
    work.finish(Changes {
        stats: DistanceStats::one_way(&distances, true),
        distances,
        lod95: field(|change| change.lod95),
        significant: parallel::collect(count, |row| changes[row].is_significant.into()),
    })
}

/// By axis, to either side, and NaN where the points fit no plane.
pub(super) fn fit_normals(
    centres: &SpatialTree,
    scan: &SpatialTree,
    scales: &Scales,
    run: &Run,
) -> Result<[Vec<f32>; 3]> {
    let none = [f32::NAN; 3];
    let fit = |moments: &Moments| {
        Patch::of(moments).map_or(none, |patch| patch.normal.map(|part| part as f32))
    };
    let normals = centres.in_balls(scan, scales.normal_radius, none, fit, &run.progress)?;
    Ok([0, 1, 2].map(|axis| parallel::collect(normals.len(), |row| normals[row][axis])))
}

/// Where the nearest point of the guide has no normal, the side is the one that [`orient`] gives.
fn turn_like(
    guide: &Index,
    normals: Normals,
    core: &Index,
    columns: &mut [Vec<f32>; 3],
    work: &mut Work,
) -> Result<()> {
    let points = guide.points();
    let lacks_normal = |row| normals.get(row).is_none() && points.get(row, 0).is_finite();
    if parallel::position(points.len(), lacks_normal).is_some() {
        orient(core, columns, work)?;
    }
    work.nearest(guide, core, |rows, found| {
        for (row, &nearest) in rows.zip(&found.indices) {
            let own = [0, 1, 2].map(|axis| f64::from(columns[axis][row]));
            let side = (nearest != NONE).then(|| normals.get(nearest as usize));
            if side.flatten().is_some_and(|side| dot(own, side) < 0.0) {
                columns.iter_mut().for_each(|axis| axis[row] = -axis[row]);
            }
        }
    })
}

pub(super) fn unit(vector: Vector) -> Vector {
    scaled(vector, 1.0 / dot(vector, vector).sqrt())
}
