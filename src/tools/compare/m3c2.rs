//! M3C2 (Lague, Brodu and Leroux, 2013): the distance between two clouds' means in a cylinder along
//! the normal, with the least change that their roughness lets it detect.

use super::{DistanceStats, check_clouds};
use crate::compute::search::surface::{Balls, Cylinders, Size, Spatial};
use crate::compute::search::{Index, typical_spacing};
use crate::compute::{Run, Timed};
use crate::data::parallel;
use crate::tools::error::{check_length, check_three_coordinates, parameter};
use crate::tools::normals::{Normals, orient, turn_towards};
use crate::tools::support::patch::{Vector, dot, scaled};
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
        let clouds = [scan, reference];
        Self::of_spacings(clouds.map(typical_spacing), clouds.map(Size::of))
    }

    pub(super) fn of_spacings([spacing, other]: [f64; 2], sizes: [Size; 2]) -> Self {
        let cylinder_radius = spacing.max(other);
        let [a, b] = sizes.map(|size| Size::diagonal_of(&[size]));
        Self {
            normal_radius: cylinder_radius.max(NORMAL_SPACINGS * spacing),
            cylinder_radius,
            max_distance: (REACH_SHARE * a.min(b)).max(LEAST_REACH * cylinder_radius),
            takes_nearest_surface: true,
            registration_error: 0.0,
        }
    }

    /// Around the core points, through a scan and a reference.
    pub(super) fn cylinders(&self, clouds: [Size; 3]) -> Cylinders {
        let size = [self.cylinder_radius, self.max_distance];
        Cylinders::new(
            size,
            self.takes_nearest_surface,
            self.registration_error,
            clouds,
        )
    }

    pub(super) fn check(&self) -> Result<()> {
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

/// Measures a scan against a reference at the `core` points, which may be the scan itself.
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
    let mut work = Work::new(run);
    check_clouds(scan, reference.points(), reference.bounds())?;
    scales.check()?;
    if core.bounds().is_none() {
        return Err(Error::NoData);
    }
    let [centres, after, before] = [core, scan, reference].map(Spatial::of);
    let sizes = [core, scan, reference].map(Size::of);

    let fitted;
    let normals = match axes {
        Axes::Given(normals) => normals,
        Axes::FittedLike(..) | Axes::Fitted => {
            let balls = Balls::new(scales.normal_radius, sizes[0], sizes[1]);
            let mut columns = work.take(centres.normals(&after, balls, run))?;
            match axes {
                Axes::FittedLike(guide, normals) => {
                    turn_like(guide, normals, &centres, &mut columns, &mut work)?
                }
                _ => orient(&centres, &mut columns, &mut work)?,
            }
            fitted = columns.map(Into::into);
            Normals(fitted.each_ref())
        }
    };

    let axis_of = |row| normals.get(row).map(unit);
    let cylinders = scales.cylinders(sizes);
    let [distances, lod95, significant] =
        work.take(centres.changes([&after, &before], &axis_of, cylinders, run))?;
    if distances.iter().all(|distance| distance.is_nan()) {
        return Err(Error::NoData);
    }
    let field = |values| Field::suited_to(values, &[scan.points(), reference.points()]);
    let distances = field(distances);
    work.finish(Changes {
        stats: DistanceStats::one_way(&distances, true),
        distances,
        lod95: field(lod95),
        significant: parallel::collect(significant.len(), |row| significant[row] as u8),
    })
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
    check_three_coordinates("the cloud with the normals", points)?;
    let lacks_normal = |row| normals.get(row).is_none() && points.get(row, 0).is_finite();
    if parallel::position(points.len(), lacks_normal).is_some() {
        orient(core, columns, work)?;
    }
    turn_towards(
        &Spatial::of(guide),
        &|row| normals.get(row),
        core,
        columns,
        work,
    )
}

pub(super) fn unit(vector: Vector) -> Vector {
    scaled(vector, 1.0 / dot(vector, vector).sqrt())
}
