//! Cut and fill: the volume between a scan and a cloud, a mesh or a level.
//!
//! A cloud becomes a surface of triangles that ends where its points do, and the height between the
//! two surfaces is summed over the area that both cover. There is no search, so no CUDA half.

mod cells;
mod delaunay;
mod raster;
mod tin;
mod tool;

#[doc(hidden)]
pub use tool::TOOL;

use self::cells::{Extent, Grid};
use self::raster::{Base, Raster};
use self::tin::Tin;
use super::{Error, Field, Result};
use crate::compute::{Run, Timed};
use crate::data::{Matrix, parallel};
use crate::tools::error::{check_filled, check_length, check_three_coordinates, parameter};
use crate::tools::support::field::Totals;
use crate::tools::support::patch::minus;
use crate::tools::support::work::Work;

/// The ground, or a design for it, with z up.
#[derive(Clone, Copy)]
pub enum Surface<'a> {
    /// Points on it.
    Cloud(&'a Matrix),
    /// Vertices and triangles. Where triangles lie above each other, the highest counts.
    Mesh(&'a Matrix, &'a [[u32; 3]]),
}

/// What a scan is measured against.
#[derive(Clone, Copy)]
pub enum Reference<'a> {
    /// Another surface.
    Surface(Surface<'a>),
    /// The plane at this height.
    Level(f64),
}

/// How clouds become surfaces. What is not given comes from their spacing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gridding {
    /// The side of the squares in which points are averaged.
    pub cell: Option<f64>,
    /// The widest gap between points that a surface spans.
    pub max_gap: Option<f64>,
}

/// Quantities between a scan and its reference.
#[derive(Clone, Debug, PartialEq)]
pub struct Volumes {
    /// The volume where the scan lies above.
    pub fill: f64,
    /// The volume where it lies below.
    pub cut: f64,
    /// The area that both cover, from above.
    pub area: f64,
    /// The share of the scan's points that have a height.
    pub coverage: f64,
    /// The first cloud's cell size, as given or as chosen. There is none without a cloud.
    pub cell: Option<f64>,
    /// Of each of the scan's points above the reference, and NaN where that has no surface.
    pub heights: Field,
}

impl<'a> Surface<'a> {
    fn points(self) -> &'a Matrix {
        let (Self::Cloud(points) | Self::Mesh(points, _)) = self;
        points
    }

    fn extent(self, what: &'static str) -> Result<Extent> {
        check_three_coordinates(what, self.points())?;
        check_filled(what, self.points())?;
        Extent::of(self.points()).ok_or(match self {
            Self::Cloud(_) => Error::NoArea(what),
            Self::Mesh(..) => Error::NoFacesFromAbove,
        })
    }

    fn tin(self, what: &'static str, grid: Grid, max_gap: Option<f64>, run: &Run) -> Result<Tin> {
        match self {
            Self::Mesh(vertices, triangles) => Tin::of_mesh(vertices, triangles, grid.origin),
            Self::Cloud(points) => Tin::of_cloud(what, points, grid, max_gap, &run.progress),
        }
    }
}

/// Measures the volumes by which `scan` lies above and below `reference`.
pub fn volume(
    scan: Surface,
    reference: Reference,
    gridding: Gridding,
    run: &Run,
) -> Result<Timed<Volumes>> {
    const NAMES: [&str; 2] = ["the scan", "the reference"];
    for (name, length) in [
        ("the cell size", gridding.cell),
        ("the maximum gap", gridding.max_gap),
    ] {
        length.map_or(Ok(()), |length| check_length(name, length))?;
    }
    let surfaces = match reference {
        Reference::Surface(other) => vec![scan, other],
        Reference::Level(level) if level.is_finite() => vec![scan],
        Reference::Level(level) => return Err(parameter("the level", "a finite number", level)),
    };
    let mut work = Work::new(run);
    let named = || surfaces.iter().copied().zip(NAMES);
    let extents =
        work.build(|| parallel::try_map(named(), |(surface, what)| surface.extent(what)))?;
    let origin = extents[0].middle;
    let grid = |(side, extent): (usize, &Extent)| {
        let other = surfaces
            .get(1 - side)
            .and_then(|other| other.points().bounds());
        extent.grid(origin, other, gridding)
    };
    let grids = work.build(|| Vec::from_iter(extents.iter().enumerate().map(grid)));
    let rows = surfaces.iter().map(|surface| surface.points().len() as u64);
    run.progress.begin("Making surfaces", rows.sum());
    let tins = work.build(|| {
        parallel::try_map(named().zip(&grids), |((surface, what), &grid)| {
            surface.tin(what, grid, gridding.max_gap, run)
        })
    })?;

    let base = match reference {
        Reference::Surface(_) => Base::Surface(&tins[1]),
        Reference::Level(level) => Base::Level(level - origin[2]),
    };
    let mut raster = work
        .measure(|| Raster::over(&tins[0], base))
        .ok_or(Error::NoCommonArea)?;
    let sums = work.measure(|| raster.sum(&tins[0], base, &run.progress))?;
    if sums.area == 0.0 {
        return Err(Error::NoCommonArea);
    }
    let points = scan.points();
    let height = |row: usize| {
        let offset = minus(points.position(row), origin);
        let below = match base {
            Base::Surface(_) => raster.height_at(offset),
            Base::Level(level) => level,
        };
        if offset.iter().all(|part| part.is_finite()) {
            offset[2] - below
        } else {
            f64::NAN
        }
    };
    let heights = work.measure(|| parallel::collect(points.len(), height));
    let heights = Field::suited_to(heights, &[points]);
    let measured = Totals::of(points.len(), |row| heights.get(row)).count;
    let first_cloud = surfaces
        .iter()
        .position(|surface| matches!(surface, Surface::Cloud(_)));
    work.finish(Volumes {
        fill: sums.fill,
        cut: sums.cut,
        area: sums.area,
        coverage: measured as f64 / points.finite_rows() as f64,
        cell: first_cloud.map(|side| grids[side].cell),
        heights,
    })
}
