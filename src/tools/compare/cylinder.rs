//! The cylinder behind one M3C2 distance, for showing it.

use std::sync::{Arc, OnceLock};

use super::change::{Change, Surface};
use super::m3c2::{Scales, fit_normals, unit};
use crate::compute::Run;
use crate::compute::search::{Height, Index};
use crate::data::Matrix;
use crate::tools::Result;
use crate::tools::error::check_three_coordinates;
use crate::tools::support::patch::{dot, minus};

/// One point's cylinder, with what it holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Cylinder {
    /// Of unit length, to either side.
    pub axis: [f64; 3],
    /// In the clouds' units.
    pub radius: f64,
    /// Along the axis, from the centre. If only the nearest surfaces count, it ends just past them.
    pub ends: [f64; 2],
    /// The scan's points that count, and the reference's, as offsets from the centre.
    pub points: [Vec<[f64; 3]>; 2],
    /// Their means along the axis, from the centre. NaN without points.
    pub means: [f64; 2],
    /// Whether they give a distance.
    pub has_data: bool,
}

impl Cylinder {
    /// The one in which [`m3c2`](fn@super::m3c2) measures a core point along a fitted normal, if it has one.
    pub fn around(
        centre: [f64; 3],
        scan: &Index,
        reference: &Index,
        scales: Scales,
        run: &Run,
    ) -> Result<Option<Self>> {
        check_three_coordinates("the scan", scan.points())?;
        check_three_coordinates("the reference", reference.points())?;
        let tree = |index: &Index| index.spatial_tree(&run.progress).map(|tree| tree.value);
        let core = tree(&Index::new(Arc::new(Matrix::new(centre.to_vec(), 3))))?;
        let (after, before) = (tree(scan)?, tree(reference)?);
        let axis = unit(fit_normals(&core, &after, &scales, run)?.map(|axis| axis[0].into()));
        if axis[0].is_nan() {
            return Ok(None);
        }
        let found = OnceLock::new();
        let keep = |heights: [&[Height]; 2]| _ = found.set(heights.map(<[Height]>::to_vec));
        let size = [scales.cylinder_radius, scales.max_distance];
        core.in_cylinders(
            [&after, &before],
            size,
            |_| Some(axis),
            (),
            keep,
            &run.progress,
        )?;
        let heights = found.into_inner().unwrap_or_default();
        let surfaces = heights.each_ref().map(|own| Surface::of(own, &scales));
        let points: [Vec<_>; 2] = [(0, scan), (1, reference)].map(|(cloud, index)| {
            let own = heights[cloud].iter();
            own.filter(|(_, height)| surfaces[cloud].holds(*height))
                .map(|&(row, _)| minus(index.points().position(row as usize), centre))
                .collect()
        });
        let mut ends = [-scales.max_distance, scales.max_distance];
        if scales.takes_nearest_surface && points.iter().all(|own| !own.is_empty()) {
            let along = || points.iter().flatten().map(|&point| dot(point, axis));
            let margin = 0.5 * scales.cylinder_radius;
            ends = [
                along().fold(0.0, f64::min) - margin,
                along().fold(0.0, f64::max) + margin,
            ];
        }
        let change = Change::of([&heights[0], &heights[1]], &scales);
        Ok(Some(Self {
            axis,
            radius: scales.cylinder_radius,
            ends,
            points,
            means: surfaces.map(|surface| surface.mean),
            has_data: !change.distance.is_nan(),
        }))
    }
}
