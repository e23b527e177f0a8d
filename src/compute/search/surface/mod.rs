//! Searches that measure surfaces, and make no lists: the normal in a ball, M3C2's change in a
//! cylinder, and the distance to a mesh.
//!
//! The two devices meet the points in different orders. So every sum here is one of whole numbers,
//! which is exact, and no choice depends on what was met first.

mod balls;
mod cylinders;
pub mod patch;
mod triangle;

use std::ops::Deref;
use std::sync::Arc;

pub use balls::Balls;
pub(super) use balls::Sums;
pub use cylinders::{Change, Cylinders, Surface};
pub use triangle::Mesh;
pub(super) use triangle::{Closest, Triangle};

use super::request::Cloud;
use super::scale::Scale;
use super::tree::geometry::Geometry;
use super::tree::{cpu, cuda};
use super::{Index, Norm};
use crate::compute::cuda::Gpu;
use crate::compute::{Result, Run, Timed, Timings};
use crate::data::{Bounds, Float, Progress};
use patch::Vector;

pub(super) const EUCLIDEAN: Geometry = Geometry {
    dim: 3,
    norm: Norm::SquaredL2,
    adds_in_parts: false,
    is_angular: false,
};

/// What one core takes for a point of a job that measures surfaces, its trees included.
const SECONDS_PER_POINT: f64 = 1e-6;

/// An index of three coordinates in 64 bits, with no batches.
pub struct Spatial<'a> {
    given: &'a Index,
    converted: Option<Arc<Index>>,
}

impl Deref for Spatial<'_> {
    type Target = Index;

    fn deref(&self) -> &Index {
        self.converted.as_deref().unwrap_or(self.given)
    }
}

impl<'a> Spatial<'a> {
    /// # Panics
    /// Unless the points have three coordinates.
    pub fn of(given: &'a Index) -> Self {
        assert_eq!(given.points().dim(), 3);
        let mut converted = given.rescaled(Scale {
            is_f64: true,
            exponent: 0,
        });
        if given.batches().is_some() {
            let points = converted.as_deref().unwrap_or(given).points();
            converted = Some(Index::new(points.clone()).into());
        }
        Self { given, converted }
    }

    /// For each of these points, the normal of the `scan`'s points in its ball, by axis and to either
    /// side. It is NaN where they fit no plane.
    pub fn normals(&self, scan: &Self, balls: Balls, run: &Run) -> Result<Timed<[Vec<f32>; 3]>> {
        let progress = &run.progress;
        run.dispatch(
            core_seconds(&[self, scan]),
            |timings| {
                let scan = scan.on_cpu(progress, timings)?;
                (self.on_cpu(progress, timings)?).normals(&scan, balls, progress, timings)
            },
            |gpu, timings| {
                let scan = scan.on_cuda(gpu, timings)?;
                (self.on_cuda(gpu, timings)?).normals(&scan, balls, progress, timings)
            },
        )
    }

    /// For each of these points, [`Change::columns`] from a reference to a scan. `axis_of` gives a
    /// row's unit axis, and a row without one has no data.
    pub fn changes(
        &self,
        [scan, reference]: [&Self; 2],
        axis_of: &(dyn Fn(usize) -> Option<Vector> + Sync),
        cylinders: Cylinders,
        run: &Run,
    ) -> Result<Timed<[Vec<f64>; 3]>> {
        let progress = &run.progress;
        run.dispatch(
            core_seconds(&[self, scan, reference]),
            |timings| {
                let after = scan.on_cpu(progress, timings)?;
                let before = reference.on_cpu(progress, timings)?;
                let centres = self.on_cpu(progress, timings)?;
                centres.changes([&after, &before], axis_of, cylinders, progress, timings)
            },
            |gpu, timings| {
                let after = scan.on_cuda(gpu, timings)?;
                let before = reference.on_cuda(gpu, timings)?;
                let centres = self.on_cuda(gpu, timings)?;
                centres.changes([&after, &before], axis_of, cylinders, progress, timings)
            },
        )
    }

    /// From each point to the nearest of a mesh's triangles, of which there must be one, or NaN if
    /// the point is not finite. If `is_signed`, it is negative behind the surface.
    pub fn distances_to(&self, mesh: &Mesh, is_signed: bool, run: &Run) -> Result<Timed<Vec<f64>>> {
        let progress = &run.progress;
        run.dispatch(
            core_seconds(&[self]) + SECONDS_PER_POINT * mesh.triangle_count() as f64,
            |timings| {
                let points = self.on_cpu(progress, timings)?;
                cpu::distances_to(mesh, &points, is_signed, progress, timings)
            },
            |gpu, timings| {
                (self.on_cuda(gpu, timings)?).distances_to(mesh, is_signed, progress, timings)
            },
        )
    }

    fn cloud(&self) -> Cloud<'_, f64> {
        let rows = f64::rows_of(self.points()).expect("the points were converted");
        Cloud::spatial(rows.values())
    }

    fn on_cpu(&self, progress: &Progress, timings: &mut Timings) -> Result<cpu::Centres<'_>> {
        let cloud = self.cloud();
        let tree = self.in_f64.cpu_tree(cloud, EUCLIDEAN, progress, timings)?;
        Ok(cpu::Centres { cloud, tree })
    }

    fn on_cuda(&self, gpu: &'static Gpu, timings: &mut Timings) -> Result<cuda::Centres> {
        let (builder, tree) = (self.in_f64).cuda_tree(gpu, self.cloud(), EUCLIDEAN, timings)?;
        Ok(cuda::Centres { builder, tree })
    }
}

fn core_seconds(clouds: &[&Spatial]) -> f64 {
    let points: usize = clouds.iter().map(|cloud| cloud.points().len()).sum();
    SECONDS_PER_POINT * points as f64
}

/// What the units of a cloud's sums depend on. A part of a cloud is summed in those of the whole.
#[derive(Clone, Copy)]
pub struct Size {
    pub rows: usize,
    pub bounds: Option<Bounds>,
}

impl Size {
    pub fn of(cloud: &Index) -> Self {
        Self {
            rows: cloud.points().len(),
            bounds: cloud.bounds(),
        }
    }

    /// No two points of these clouds are further apart.
    pub fn diagonal_of(clouds: &[Self]) -> f64 {
        let all = clouds.iter().filter_map(|cloud| cloud.bounds);
        all.reduce(Bounds::union).map_or(0.0, |all| all.diagonal())
    }

    /// The bits that a term may have, so that 63 hold the sum of one for each of the points.
    fn bits_of_a_term(self) -> i32 {
        62 - self.rows.next_power_of_two().ilog2() as i32
    }
}

/// The power of two that takes `length` to just under 2 to the power of `bits`.
fn units_for(length: f64, bits: i32) -> f64 {
    let exponent = (length.abs().to_bits() >> 52) as i32 - 1023;
    power_of_two((bits - exponent - 1).clamp(-1000, 1000))
}

fn power_of_two(exponent: i32) -> f64 {
    super::scale::times_power_of_two(1.0, exponent)
}

/// The square of the distance, as the trees measure it.
#[inline(always)]
fn square_of([x, y, z]: Vector) -> f64 {
    z.mul_add(z, y.mul_add(y, x * x))
}
