//! Normals, curvature and density from each point's neighbours, and the normals that a file brings.

mod orient;

use std::f64::consts::PI;

use serde_json::json;

pub(super) use self::orient::{MOST_SAMPLES, in_morton_order, orient, turn_towards};
use super::{Field, Result};
use crate::compute::host::with_simd;
use crate::compute::search::reduce::{Kernel, List, Neighbourhoods, Reduce, Reduction};
use crate::compute::search::{Index, Neighbourhood};
use crate::compute::{Run, Timed};
pub(crate) use crate::data::normal_places as places;
use crate::data::{Dataset, Matrix, Values, parallel};
use crate::tools::error::{check_spatial, parameter};
use crate::tools::support::field::Totals;
use crate::tools::support::patch::{Moments, Patch, Vector, dot};
use crate::tools::support::work::Work;
use crate::tools::{
    Array, ArrayKind, Input, Outcome, Output, Param, Product, Statistic, Tool, Unit,
};

pub(super) const K: Param<usize> = Param::count("k", "k", 16, [2, 256])
    .help("How many neighbours a plane is fitted to, beside the point itself");

#[doc(hidden)]
pub static TOOL: Tool = Tool {
    name: "normals",
    label: "Normals",
    summary: "Estimate each point's normal, curvature and density from its nearest neighbours",
    details: "Normals point outward, or up on open ground. Curvature runs from 0 on a plane to 1/3, and density is in \
        points per square unit. A point whose neighbours fit no plane gets NaN.",
    examples: &["normals scan.laz -k 16 -o normals.ply"],
    button: "Estimate normals",
    activity: "Estimating normals",
    params: &[K.spec],
    output: Output::Attributes(&[
        Array::new("normals", ArrayKind::Floats, "Each point's unit normal")
            .as_attributes(&NORMAL_NAMES),
        Array::new(
            "curvature",
            ArrayKind::Floats,
            "The share of the neighbours' variance that lies along the normal",
        )
        .colours("Curvature"),
        Array::new("density", ArrayKind::Floats, "Neighbours per unit of area").colours("Density"),
    ]),
    statistics: &[Statistic::new(
        "normals",
        Unit::Points,
        "The points whose neighbours fit a plane",
    )
    .shown_as("Points with a normal")],
    run,
    ..Tool::BLANK
};

fn run(input: &Input, run: &Run) -> Result<Timed<Outcome>> {
    Ok(
        surface(input.cloud.index, input.params.get(&K), run)?.map(|surface| {
            let statistics = json!({ "normals": surface.fitted() });
            let Surface {
                normals: [x, y, z],
                curvature,
                density,
            } = surface;
            Outcome::new(
                Product::attributes([x, y, z, curvature, density].map(|field| field.0)),
                statistics,
            )
        }),
    )
}

const NORMAL_NAMES: [&str; 3] = ["nx", "ny", "nz"];

/// The shape around each point. One that is not finite, or whose neighbours fit no plane, has NaN.
#[derive(Clone, Debug, PartialEq)]
pub struct Surface {
    /// By axis. They have unit length, and neighbours point to the same side: outward, or up on an
    /// open surface.
    pub normals: [Field; 3],
    /// The share of the neighbourhood's variance that lies along the normal: 0 on a plane, and at
    /// most 1/3.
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

pub(crate) fn estimate(
    what: &'static str,
    index: &Index,
    k: usize,
    work: &mut Work,
) -> Result<Surface> {
    let points = index.points();
    check_spatial(what, points)?;
    if k < 2 {
        return Err(parameter("k", "at least 2 to fit a plane", k));
    }
    let lists = Neighbourhoods::own(Neighbourhood::Knn(k));
    let reduction = Reduction {
        on_cpu: &Shapes(points),
        on_cuda: Some(Kernel::new("tools/normals.cu")),
    };
    let [x, y, z, curvature, density] = work.take(index.reduce(lists, reduction, work.run))?;
    let mut normals = [x, y, z];
    orient(index, &mut normals, work)?;
    let field = |values: Vec<f32>| Field(values.into());
    Ok(Surface {
        normals: normals.map(field),
        curvature: field(curvature),
        density: field(density),
    })
}

/// Gives each list of these points its [`shape`].
struct Shapes<'a>(&'a Matrix);

impl Reduce<5> for Shapes<'_> {
    fn each(&self, lists: &[List], results: &mut [[f64; 5]]) {
        const TOGETHER: usize = 8;
        with_simd(
            #[inline(always)]
            || {
                for (lists, results) in lists.chunks(TOGETHER).zip(results.chunks_mut(TOGETHER)) {
                    let mut moments = [Moments::default(); TOGETHER];
                    for (moments, list) in moments.iter_mut().zip(lists) {
                        *moments = Moments::around(self.0, list.row, list.indices);
                    }
                    let patches = Patch::of_each(&moments);
                    for ((result, &list), patch) in results.iter_mut().zip(lists).zip(patches) {
                        *result = shape(patch, list);
                    }
                }
            },
        )
    }
}

/// The normal's three parts, the curvature and the density.
#[inline(always)]
fn shape(patch: Option<Patch>, list: List) -> [f64; 5] {
    let [x, y, z] = patch.map_or([f64::NAN; 3], |patch| patch.normal);
    let curvature = patch.map_or(f64::NAN, Patch::curvature);
    let density = match list.distances.last() {
        Some(&reach) if reach > 0.0 => list.distances.len() as f64 / (PI * reach * reach),
        _ => f64::NAN,
    };
    [x, y, z, curvature, density]
}

/// Three columns as a direction for each row.
#[derive(Clone, Copy)]
pub struct Normals<'a>(pub [&'a Values; 3]);

impl<'a> Normals<'a> {
    /// A dataset's first normals, unless they are all zero, as exporters leave them.
    pub fn of(dataset: &'a Dataset) -> Option<Self> {
        let mut all = places(&dataset.attributes)
            .map(|places| Self(places.map(|at| &*dataset.attributes[at].values)));
        all.find(|normals| {
            parallel::position(dataset.len(), |row| normals.get(row).is_some()).is_some()
        })
    }

    #[inline]
    pub(crate) fn get(&self, row: usize) -> Option<Vector> {
        Some(self.0.map(|axis| axis.number(row))).filter(|&normal| dot(normal, normal).is_normal())
    }
}
