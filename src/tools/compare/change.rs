//! What M3C2 makes of the points in one cylinder.

use super::m3c2::Scales;
use crate::compute::search::Height;

/// The 97.5th percentile of the normal distribution.
const Z_95: f64 = 1.96;
/// With fewer points of either cloud, their spread is too uncertain to call a change significant.
const FEWEST_TO_JUDGE: usize = 4;
/// A surface's points lie within this many of the cylinder's radii of the nearest of them, if it
/// leans by up to 45°.
const SURFACE_DEPTH: f64 = 2.0;

/// The change at one core point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Change {
    /// From the reference's mean to the scan's, along the normal. NaN means no data.
    pub distance: f64,
    /// The level of detection at 95%. It is NaN unless each cloud has two points.
    pub lod95: f64,
    /// Whether the distance exceeds that, with at least four points of each cloud.
    pub is_significant: bool,
}

impl Change {
    pub const NO_DATA: Self = Self {
        distance: f64::NAN,
        lod95: f64::NAN,
        is_significant: false,
    };

    /// Of the scan's points in a cylinder, and the reference's.
    pub fn of([scan, reference]: [&[Height]; 2], scales: &Scales) -> Self {
        let [after, before] = [scan, reference].map(|heights| Surface::of(heights, scales));
        let distance = after.mean - before.mean;
        // Through a hole in the reference, the cylinder may meet a surface that both clouds have.
        let is_counterpart = |&(_, height): &Height| {
            !after.holds(height) && (height - before.mean).abs() < 0.5 * distance.abs()
        };
        let is_apart = !after.holds(before.mean);
        if distance.is_nan() || (is_apart && scan.iter().any(is_counterpart)) {
            return Self::NO_DATA;
        }
        let error = (after.variance_of_mean + before.variance_of_mean).sqrt();
        let lod95 = Z_95 * (error + scales.registration_error);
        Self {
            distance,
            lod95: if lod95.is_nan() { f64::NAN } else { lod95 },
            is_significant: after.count.min(before.count) >= FEWEST_TO_JUDGE
                && distance.abs() > lod95,
        }
    }
}

/// The points of one cloud that count.
pub(super) struct Surface {
    /// The heights between which they lie.
    range: [f64; 2],
    count: usize,
    /// NaN without points.
    pub mean: f64,
    variance_of_mean: f64,
}

impl Surface {
    pub fn of(heights: &[Height], scales: &Scales) -> Self {
        let all = || heights.iter().map(|&(_, height)| height);
        let range = if scales.takes_nearest_surface {
            let nearer = |a: f64, b: f64| if b.abs() < a.abs() { b } else { a };
            let nearest = all().fold(f64::INFINITY, nearer);
            let depth = SURFACE_DEPTH * scales.cylinder_radius;
            [nearest - depth, nearest + depth]
        } else {
            [f64::NEG_INFINITY, f64::INFINITY]
        };
        let own = || all().filter(|height| (range[0]..=range[1]).contains(height));
        let (count, sum) = own().fold((0, 0.0), |(count, sum), height| (count + 1, sum + height));
        let mean = sum / count as f64;
        let squares: f64 = own().map(|height| (height - mean) * (height - mean)).sum();
        Self {
            range,
            count,
            mean,
            variance_of_mean: squares / (count as f64 * (count as f64 - 1.0)),
        }
    }

    pub fn holds(&self, height: f64) -> bool {
        (self.range[0]..=self.range[1]).contains(&height)
    }
}
