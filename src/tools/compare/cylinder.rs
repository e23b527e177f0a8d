//! The cylinder behind one M3C2 distance, for showing it.

use super::m3c2::{Scales, unit};
use crate::compute::Run;
use crate::compute::search::Index;
use crate::compute::search::surface::{Balls, Change, Size, Surface};
use crate::tools::Result;
use crate::tools::error::check_three_coordinates;
use crate::tools::support::patch::dot;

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
    /// The one in which [`m3c2`](fn@super::m3c2) measures a core point along a fitted
    /// normal, if it has one. This looks at every point, and builds no tree.
    pub fn around(
        centre: [f64; 3],
        scan: &Index,
        reference: &Index,
        scales: Scales,
        run: &Run,
    ) -> Result<Option<Self>> {
        check_three_coordinates("the scan", scan.points())?;
        check_three_coordinates("the reference", reference.points())?;
        let sizes = [scan, scan, reference].map(Size::of);
        let balls = Balls::new(scales.normal_radius, sizes[0], sizes[1]);
        let axis = unit(balls.normal_at(centre, scan.points()).map(f64::from));
        if axis[0].is_nan() {
            return Ok(None);
        }
        run.progress.check()?;
        let cylinders = scales.cylinders(sizes);
        let [(after, after_heights), (before, before_heights)] =
            [scan, reference].map(|cloud| cylinders.points_in(cloud.points(), centre, axis));
        let heights = [&after_heights[..], &before_heights];
        let surfaces = heights.map(|own| Surface::of(own, cylinders));
        let points: [Vec<_>; 2] = [(0, after), (1, before)].map(|(cloud, offsets)| {
            let own = offsets.into_iter().zip(heights[cloud]);
            own.filter(|&(_, &height)| surfaces[cloud].holds(height))
                .map(|(offset, _)| offset)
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
        let change = Change::of(heights, cylinders);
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
