//! What M3C2 makes of the points in one cylinder; `kernels/search/surface/cylinders.cu` does the
//! same.
//!
//! A point's height is its offset from the centre, along the axis. Heights are summed as whole
//! numbers, in units far below any scanner's noise; `docs/exactness.md` gives them.

use super::patch::{Vector, minus};
use super::{Size, power_of_two, square_of, units_for};
use crate::compute::cuda::abi;
use crate::data::Matrix;
use crate::data::parallel::{self, BLOCK, blocks};

/// The 97.5th percentile of the normal distribution.
const Z_95: f64 = 1.96;
/// With fewer points of either cloud, their spread is too uncertain to call a change significant.
const FEWEST_TO_JUDGE: u32 = 4;
/// A surface's points lie within this many of the cylinder's radii of the nearest of them, if it
/// leans by up to 45°.
const SURFACE_DEPTH: f64 = 2.0;
/// Adding this rounds a float of up to 51 bits to a whole number, and leaves that in its low bits.
const ROUNDER: f64 = (3u64 << 51) as f64;
const MOST_BITS: i32 = 50;

/// Cylinders of one size, and how their points are summed.
#[derive(Clone, Copy)]
pub struct Cylinders(pub(in crate::compute::search) abi::Cylinders);

impl Cylinders {
    /// If it `takes_nearest_surface`, only each cloud's surface nearest to the centre counts.
    pub fn new(
        [radius, half_length]: [f64; 2],
        takes_nearest_surface: bool,
        registration_error: f64,
        [centres, scan, reference]: [Size; 3],
    ) -> Self {
        let depth = match takes_nearest_surface {
            true => SURFACE_DEPTH * radius,
            false => f64::INFINITY,
        };
        let [a, b] = [scan, reference].map(Size::bits_of_a_term);
        let bits = a.min(b).min(MOST_BITS);
        let highest = half_length.min(Size::diagonal_of(&[centres, scan, reference]));
        Self(abi::Cylinders {
            radius,
            half_length,
            depth,
            registration_error,
            units: units_for(depth.min(2.0 * highest), bits),
            limb: power_of_two(bits),
        })
    }

    /// A change of this `distance` depends on no point that is higher or lower than this, if the scan
    /// has a point within a radius of the centre.
    pub fn height_needed(self, distance: f64) -> f64 {
        // Each mean is within a depth of its origin, and the reference's points within one more.
        self.0.radius + 3.0 * self.0.depth + 1.5 * distance.abs()
    }

    /// The height of a point at `offset` from the centre, and the square of its distance from the
    /// axis.
    #[inline(always)]
    pub(in crate::compute::search) fn place(offset: Vector, axis: Vector) -> [f64; 2] {
        let height = offset[2].mul_add(axis[2], offset[1].mul_add(axis[1], offset[0] * axis[0]));
        [height, (-height).mul_add(height, square_of(offset))]
    }

    /// The offsets and heights of the points in one cylinder, from a look at every point.
    pub fn points_in(
        self,
        cloud: &Matrix,
        centre: Vector,
        axis: Vector,
    ) -> (Vec<Vector>, Vec<f64>) {
        let abi::Cylinders {
            radius,
            half_length,
            ..
        } = self.0;
        let inside = |row: usize| {
            let offset = minus(cloud.position(row), centre);
            let [height, off_axis] = Self::place(offset, axis);
            (off_axis <= radius * radius && height.abs() <= half_length).then_some((offset, height))
        };
        let parts = parallel::map(blocks(cloud.len(), BLOCK), |rows| {
            Vec::from_iter(rows.filter_map(inside))
        });
        parts.into_iter().flatten().unzip()
    }
}

/// The change at one centre.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Change {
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

    /// Of the heights of the scan's points in a cylinder, and of the reference's.
    #[inline(always)]
    pub fn of([scan, reference]: [&[f64]; 2], cylinders: Cylinders) -> Self {
        let after = Surface::of(scan, cylinders);
        let before = Surface::of(reference, cylinders);
        let distance = after.mean - before.mean;
        // Through a hole in the reference, the cylinder may meet a surface that both clouds have.
        let is_counterpart = |&height: &f64| {
            !after.holds(height) && (height - before.mean).abs() < 0.5 * distance.abs()
        };
        let is_apart = !after.holds(before.mean);
        if distance.is_nan() || (is_apart && scan.iter().any(is_counterpart)) {
            return Self::NO_DATA;
        }
        let error = (after.variance_of_mean + before.variance_of_mean).sqrt();
        let lod95 = Z_95 * (error + cylinders.0.registration_error);
        Self {
            distance,
            lod95: if lod95.is_nan() { f64::NAN } else { lod95 },
            is_significant: after.count.min(before.count) >= FEWEST_TO_JUDGE
                && distance.abs() > lod95,
        }
    }

    /// The distance, the level of detection, and 1 or 0 for whether it is significant.
    pub fn columns(self) -> [f64; 3] {
        [self.distance, self.lod95, self.is_significant.into()]
    }
}

/// The points of one cloud that count.
pub struct Surface {
    /// They lie within `depth` of this height.
    origin: f64,
    depth: f64,
    count: u32,
    /// NaN without points.
    pub mean: f64,
    variance_of_mean: f64,
}

impl Surface {
    /// The loops here have no branches, so that they become SIMD.
    #[inline(always)]
    pub fn of(heights: &[f64], Cylinders(cylinders): Cylinders) -> Self {
        let abi::Cylinders {
            depth, units, limb, ..
        } = cylinders;
        let origin = if depth.is_finite() {
            nearest(heights)
        } else {
            0.0
        };
        let whole =
            |rounded: f64| (rounded.to_bits() as i64).wrapping_sub(ROUNDER.to_bits() as i64);
        let per_limb = 1.0 / limb;
        // A square has twice the bits, so it is summed in two limbs.
        let [mut count, mut sum, mut high, mut low] = [0i64; 4];
        for &height in heights {
            let counts = (height - origin).abs() <= depth;
            let offset = if counts { height - origin } else { 0.0 };
            let steps = offset * units + ROUNDER;
            let square = (steps - ROUNDER) * (steps - ROUNDER) * per_limb;
            let limbs = square + ROUNDER;
            count += i64::from(counts);
            sum += whole(steps);
            high += whole(limbs);
            low += whole((square - (limbs - ROUNDER)) * limb + ROUNDER);
        }
        let [points, sum, high, low] = [count as f64, sum as f64, high as f64, low as f64];
        let mean = sum / points;
        let squares = (high * limb + low - sum * mean).max(0.0);
        let variance = if count > 1 {
            squares / (points * (points - 1.0))
        } else {
            f64::NAN
        };
        Self {
            origin,
            depth,
            count: count as u32,
            mean: origin + mean / units,
            variance_of_mean: variance / units / units,
        }
    }

    #[inline(always)]
    pub fn holds(&self, height: f64) -> bool {
        (height - self.origin).abs() <= self.depth
    }
}

/// The height of least size, and of two such the positive one. With its sign moved to the end, that
/// has the lowest bits.
#[inline(always)]
fn nearest(heights: &[f64]) -> f64 {
    let mut lowest = f64::INFINITY.to_bits().rotate_left(1);
    for height in heights {
        lowest = lowest.min(height.to_bits().rotate_left(1));
    }
    f64::from_bits(lowest.rotate_right(1))
}
