//! Normals, curvature and density from each point's neighbours, and the normals that a file brings.

use std::f64::consts::PI;

use super::error::{check_spatial, parameter};
use super::field::Totals;
use super::patch::{Patch, Vector, dot};
use super::work::Work;
use super::{Field, Result, orient};
use crate::compute::search::Index;
use crate::compute::{Run, Timed};
use crate::data::{Attribute, Dataset, Values, parallel};

/// The attributes that hold the results.
pub const CURVATURE: &str = "curvature";
pub const DENSITY: &str = "density";
pub const NORMAL_NAMES: [&str; 3] = ["nx", "ny", "nz"];
/// How files spell normals, without case and punctuation.
const SPELLINGS: [[&str; 3]; 5] = [
    NORMAL_NAMES,
    ["normalx", "normaly", "normalz"],
    ["normal0", "normal1", "normal2"],
    ["normals0", "normals1", "normals2"],
    ["nornormalx", "nornormaly", "nornormalz"],
];

/// The shape around each point. One that is not finite, or whose neighbours fit no plane, has NaN.
#[derive(Clone, Debug, PartialEq)]
pub struct Surface {
    /// By axis. They have unit length, and neighbours point to the same side: outward, or up on an open surface.
    pub normals: [Field; 3],
    /// The share of the neighbourhood's variance that lies along the normal: 0 on a plane, and at most 1/3.
    pub curvature: Field,
    /// Neighbours per unit of area, in the disc that reaches the furthest of them.
    pub density: Field,
}

impl Surface {
    /// How many points have a normal.
    pub fn fitted(&self) -> usize {
        Totals::of(self.curvature.0.len(), |row| self.curvature.get(row)).count
    }
}

/// Fits a plane to each point and its `k` nearest.
pub fn surface(index: &Index, k: usize, run: &Run) -> Result<Timed<Surface>> {
    let mut work = Work::new(run);
    let surface = estimate("the cloud", index, k, &mut work)?;
    work.finish(surface)
}

pub(super) fn estimate(what: &'static str, index: &Index, k: usize, work: &mut Work) -> Result<Surface> {
    let points = index.points();
    check_spatial(what, points)?;
    if k < 2 {
        return Err(parameter("k", "at least 2 to fit a plane", k));
    }
    let mut columns = [(); 5].map(|()| Vec::with_capacity(points.len()));
    work.own_nearest(index, k, |rows, found| {
        let shapes = parallel::collect(rows.len(), |place| {
            let neighbours = found.indices_of(place);
            let patch = Patch::fit(points, rows.start + place, neighbours);
            let [x, y, z] = patch.map_or([f64::NAN; 3], |patch| patch.normal);
            let curvature = patch.map_or(f64::NAN, Patch::curvature);
            let furthest = found.entries(place).take(neighbours.len()).next_back();
            let reach = furthest.map(|entry| found.distance(entry)).filter(|&reach| reach > 0.0);
            let density = reach.map_or(f64::NAN, |reach| neighbours.len() as f64 / (PI * reach * reach));
            [x as f32, y as f32, z as f32, curvature as f32, density as f32]
        });
        parallel::for_each(columns.iter_mut().enumerate(), |(part, column)| {
            column.extend(shapes.iter().map(|shape| shape[part]));
        });
    })?;
    let [x, y, z, curvature, density] = columns;
    let mut normals = [x, y, z];
    orient::orient(index, &mut normals, work)?;
    let field = |values: Vec<f32>| Field(values.into());
    Ok(Surface { normals: normals.map(field), curvature: field(curvature), density: field(density) })
}

/// Three columns as a direction for each row.
#[derive(Clone, Copy)]
pub struct Normals<'a>(pub [&'a Values; 3]);

impl<'a> Normals<'a> {
    /// A dataset's first normals, unless they are all zero, as exporters leave them.
    pub fn of(dataset: &'a Dataset) -> Option<Self> {
        let mut all = places(&dataset.attributes).map(|places| Self(places.map(|at| &*dataset.attributes[at].values)));
        all.find(|normals| parallel::position(dataset.len(), |row| normals.get(row).is_some()).is_some())
    }

    #[inline]
    pub(super) fn get(&self, row: usize) -> Option<Vector> {
        Some(self.0.map(|axis| axis.number(row))).filter(|&normal| dot(normal, normal).is_normal())
    }
}

/// Where each set of normals stands among some attributes. A second set has a suffix, as `nx_2` does.
pub(super) fn places(attributes: &[Attribute]) -> impl Iterator<Item = [usize; 3]> + use<> {
    let key = |attribute: &Attribute| {
        let key = attribute.name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        attribute.values.is_numeric().then_some(key)
    };
    let keys: Vec<_> = attributes.iter().map(key).collect();
    (0..keys.len()).filter_map(move |first| {
        SPELLINGS.into_iter().find_map(|[x, y, z]| {
            let suffix = keys[first].as_ref()?.strip_prefix(x).filter(|rest| rest.chars().all(char::is_numeric))?;
            let find = |name| keys.iter().position(|key| *key == Some(format!("{name}{suffix}")));
            Some([first, find(y)?, find(z)?])
        })
    })
}
