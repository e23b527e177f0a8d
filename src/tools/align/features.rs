//! Describes the surface around each point, in a way that no pose changes.
//!
//! As in Rusu's point feature histograms, the description counts the angles between a point's normal,
//! its neighbours' normals and the lines to them. Here each of three rings has its own histograms,
//! the bins follow the relief, so that gentle terrain is told apart too, and normals may point to
//! either side.

use crate::compute::search::{Index, Queries};
use crate::data::parallel::{self, blocks};
use crate::data::{Matrix, Neighbours};
use crate::tools::Result;
use crate::tools::support::patch::{Patch, Vector, cross, dot, minus, scaled};
use crate::tools::support::work::Work;

/// A description reaches this many voxels, and its inner rings end at these shares of that.
const RADIUS: f64 = 5.0;
const RING_ENDS: [f64; 2] = [0.48, 0.76];
const RINGS: usize = RING_ENDS.len() + 1;
const MOST_NEIGHBOURS: usize = 192;
/// A normal is fitted to this many neighbours. A point that has fewer is a stray.
const PATCH_SIZE: usize = 14;
/// For each ring: the neighbours' elevation, the bend of their normals, and their twist.
const BINS: usize = 6;
const TWIST_BINS: usize = 4;
const RING_WIDTH: usize = 2 * BINS + TWIST_BINS;
const WIDTH: usize = RINGS * RING_WIDTH;
/// The middle half of the bins is for angles of up to this many times the relief.
const SPREAD: f64 = 1.5;
/// The bins are never made finer than for this relief, in radians.
const LEAST_RELIEF: f64 = 0.005;
const PROBES: usize = 500;
const TASK_ROWS: usize = 256;

/// A point, and its normal to the side on which most of its neighbours lie.
#[derive(Clone, Copy)]
pub struct Keypoint {
    pub position: Vector,
    pub normal: Vector,
}

/// A row of histograms for each keypoint.
pub struct Features {
    pub keypoints: Vec<Keypoint>,
    pub histograms: Matrix,
}

/// A thinned cloud, with each point's neighbours and normal.
pub struct Surface {
    points: Vec<Vector>,
    normals: Vec<Option<Vector>>,
    lists: Neighbours,
    radius: f64,
}

/// Sines of the angles between a point and one neighbour.
struct Angles {
    distance: f64,
    /// Of the neighbour, above the point's plane.
    elevation: f64,
    /// By which the neighbour's normal differs from that of an arc through both: along the line
    /// between them, and across it.
    bend: f64,
    twist: f64,
}

impl Surface {
    pub fn new(index: &Index, voxel: f64, work: &mut Work) -> Result<Self> {
        let (cloud, radius) = (index.points(), RADIUS * voxel);
        let search = |run: &_| index.radius(Queries::All, radius, Some(MOST_NEIGHBOURS), run);
        let lists = work.quietly(search)?.neighbours;
        let normal = |row: usize| {
            let nearest = lists.indices_of(row).get(..PATCH_SIZE)?;
            Some(Patch::fit(cloud, row, nearest)?.normal)
        };
        Ok(Self {
            points: Vec::from_iter((0..cloud.len()).map(|row| cloud.position(row))),
            normals: work.measure(|| parallel::collect(cloud.len(), normal)),
            lists,
            radius,
        })
    }

    #[inline]
    fn angles(&self, row: usize, normal: Vector) -> impl Iterator<Item = Angles> {
        self.lists.indices_of(row).iter().filter_map(move |&other| {
            let theirs = self.normals[other as usize]?;
            let offset = minus(self.points[other as usize], self.points[row]);
            let distance = dot(offset, offset).sqrt();
            let line = scaled(offset, 1.0 / distance);
            let (elevation, lean) = (dot(normal, line), dot(theirs, line));
            // An arc would mirror the normal in the plane halfway between the points.
            let side = (dot(normal, theirs) - 2.0 * elevation * lean).signum();
            (distance > 0.0).then(|| Angles {
                distance,
                elevation,
                bend: side * lean + elevation,
                twist: dot(theirs, cross(normal, line)).abs(),
            })
        })
    }

    /// The mean size of the elevations.
    pub fn relief(&self) -> f64 {
        let rows = (0..self.points.len()).step_by(self.points.len().div_ceil(PROBES));
        let (mut sum, mut count) = (0.0, 1.0);
        for (row, normal) in rows.filter_map(|row| Some((row, self.normals[row]?))) {
            for angles in self.angles(row, normal) {
                (sum, count) = (sum + angles.elevation.abs(), count + 1.0);
            }
        }
        LEAST_RELIEF.max(sum / count)
    }

    /// Of every `stride`-th point. Features can be compared if they were made for the same `relief`.
    pub fn features(&self, stride: usize, relief: f64) -> Features {
        let parts = parallel::map(blocks(self.points.len(), TASK_ROWS), |rows| {
            Vec::from_iter(
                rows.step_by(stride)
                    .filter_map(|row| self.describe(row, relief)),
            )
        });
        let (keypoints, histograms): (_, Vec<_>) = parts.into_iter().flatten().unzip();
        Features {
            keypoints,
            histograms: Matrix::new(histograms.into_flattened(), WIDTH),
        }
    }

    fn describe(&self, row: usize, relief: f64) -> Option<(Keypoint, [f32; WIDTH])> {
        let mut normal = self.normals[row]?;
        let squeezed = |sine: f64| sine / (sine.abs() + SPREAD * relief);
        let (mut rings, mut above) = ([[0.0f32; RING_WIDTH]; RINGS], 0.0);
        for angles in self.angles(row, normal) {
            let reach = angles.distance / self.radius;
            let ring = &mut rings[RING_ENDS.iter().filter(|&&end| reach > end).count()];
            let elevation = squeezed(angles.elevation);
            above += elevation;
            count(&mut ring[..BINS], 0.5 + 0.5 * elevation);
            count(&mut ring[BINS..2 * BINS], 0.5 + 0.5 * squeezed(angles.bend));
            count(&mut ring[2 * BINS..], squeezed(angles.twist));
        }
        if above < 0.0 {
            normal = scaled(normal, -1.0);
            for ring in &mut rings {
                ring[..BINS].reverse();
                ring[BINS..2 * BINS].reverse();
            }
        }
        // The distance between roots of shares is Hellinger's, in which rare angles count too.
        let rings = rings.map(|ring| {
            let total = ring[..BINS].iter().sum::<f32>().max(1.0);
            ring.map(|bin| (bin / total).sqrt())
        });
        let position = self.points[row];
        Some((Keypoint { position, normal }, bytemuck::cast(rings)))
    }
}

/// Shares a value from 0 to 1 between the two bins on either side of it.
#[inline]
fn count(bins: &mut [f32], value: f64) {
    let place = value as f32 * (bins.len() - 1) as f32;
    let below = (place as u32).min(bins.len() as u32 - 2);
    let share = place - below as f32;
    bins[below as usize] += 1.0 - share;
    bins[below as usize + 1] += share;
}
