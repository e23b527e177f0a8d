//! Thins a cloud, so that every part of its surface counts alike however densely it was scanned.

use foldhash::{HashMap, HashSet};

use crate::compute::search::Index;
use crate::data::parallel::blocks;
use crate::data::{Bounds, Matrix, Progress};
use crate::tools::Result;
use crate::tools::support::field::median;
use crate::tools::support::patch::{Vector, minus, scaled};
use crate::tools::support::work::spread_sample;

/// Voxels are filled from this many of a cloud's points, and its extent is taken from this many.
const MOST_POINTS: usize = 400_000;
const PROBES: usize = 1001;
/// Smaller voxels soon hold one point each. That shows when their number grows by less than this
/// power of their size's shrinking, which is 2 on a surface.
const LEAST_DIMENSION: f64 = 0.9;
const MOST_TRIES: usize = 12;
/// A cloud is uneven if a typical point lies where it is this many times as dense as is typical of
/// its surface.
const UNEVEN: f64 = 3.0;
/// Keeps a grid's steps positive, and its faces off the middle, where a floor may lie.
const GRID_OFFSET: f64 = (1u32 << 31) as f64 + 0.382;

/// Finite points from all over a cloud.
pub struct Sample<'a> {
    cloud: &'a Matrix,
    /// A few of them, and their bounds.
    pub probes: Vec<Vector>,
    pub bounds: Bounds,
    /// Many of them, from the middle.
    offsets: Vec<Vector>,
    middle: Vector,
}

#[derive(Clone, Copy, Default)]
struct Voxel {
    sum: Vector,
    count: usize,
}

impl<'a> Sample<'a> {
    /// The cloud must have a finite point.
    pub fn of(cloud: &'a Matrix) -> Self {
        let positions = |most| {
            let rows = spread_sample(cloud, most).into_iter();
            rows.map(|row| cloud.position(row as usize))
        };
        let probes = Vec::from_iter(positions(PROBES));
        let mut bounds = Bounds::EMPTY;
        probes.iter().for_each(|&point| bounds.include(point));
        let middle =
            [0, 1, 2].map(|axis| median(probes.iter().map(|point| point[axis])).unwrap_or(0.0));
        Self {
            cloud,
            probes,
            bounds,
            offsets: Vec::from_iter(positions(MOST_POINTS).map(|point| minus(point, middle))),
            middle,
        }
    }

    /// In the order of their first points.
    fn voxels(&self, size: f64) -> Vec<Voxel> {
        let (mut places, mut voxels) = (HashMap::default(), Vec::new());
        for &offset in &self.offsets {
            let place = *places.entry(cell_of(offset, size)).or_insert(voxels.len());
            if place == voxels.len() {
                voxels.push(Voxel::default());
            }
            let Voxel { sum, count } = &mut voxels[place];
            *sum = [sum[0] + offset[0], sum[1] + offset[1], sum[2] + offset[2]];
            *count += 1;
        }
        voxels
    }

    /// The size of which about `wanted` voxels hold the cloud, or the least that its spacing allows.
    pub fn voxel_size(&self, wanted: usize) -> f64 {
        let count_at = |size| self.voxels(size).len() as f64;
        let wanted = (wanted as f64).min(0.6 * self.offsets.len() as f64);
        // From large ones down, since small ones would count each point of a sparse part.
        let extent = Some(self.bounds.diagonal()).filter(|extent| extent.is_normal());
        let mut size = 2.0 * extent.unwrap_or(1.0) / wanted.sqrt();
        let mut count = count_at(size);
        for _ in 0..MOST_TRIES {
            let is_close = 8.0 * count > wanted;
            let whole_way = (count / wanted).sqrt();
            if (0.93..1.07).contains(&whole_way) {
                break;
            }
            let factor = if is_close {
                whole_way.max(0.7)
            } else {
                2.0 * whole_way
            };
            let next = count_at(size * factor);
            if is_close && factor < 1.0 && next < count * factor.powf(-LEAST_DIMENSION) {
                break;
            }
            (size, count) = (size * factor, next);
        }
        size
    }

    /// The mean of the points in each voxel.
    pub fn centroids(&self, size: f64) -> Index {
        let centroid = |Voxel { sum, count }| {
            let offset = scaled(sum, 1.0 / count as f64);
            [0, 1, 2].map(|axis| self.middle[axis] + offset[axis])
        };
        let values = self.voxels(size).into_iter().flat_map(centroid);
        Index::new(Matrix::new(values.collect(), 3).into())
    }

    /// The cloud with its dense parts thinned to the typical spacing, unless it is even already. Its
    /// density is judged in voxels of this `size`.
    pub fn evened(&self, size: f64, progress: &Progress) -> Result<Option<Index>> {
        let mut counts = Vec::from_iter(self.voxels(size).iter().map(|voxel| voxel.count));
        counts.sort_unstable();
        let by_area = counts[counts.len() / 2] as f64;
        let mut passed = 0;
        let by_points = counts.iter().find(|&&count| {
            passed += count;
            2 * passed >= self.offsets.len()
        });
        if by_points.is_none_or(|&count| (count as f64) < UNEVEN * by_area) {
            return Ok(None);
        }
        let in_voxel = by_area * self.cloud.len() as f64 / self.offsets.len() as f64;
        let spacing = size / (2.0 * in_voxel).sqrt();
        let (mut taken, mut rows) = (HashSet::default(), Vec::new());
        for block in blocks(self.cloud.len(), MOST_POINTS) {
            progress.check()?;
            let is_first = |&row: &usize| {
                let offset = minus(self.cloud.position(row), self.middle);
                offset.iter().all(|part| part.is_finite()) && taken.insert(cell_of(offset, spacing))
            };
            rows.extend(block.filter(is_first).map(|row| row as u32));
        }
        Ok(Some(Index::new(self.cloud.select(&rows).into())))
    }
}

#[inline]
fn cell_of(offset: Vector, size: f64) -> [u32; 3] {
    scaled(offset, 1.0 / size).map(|steps| (steps + GRID_OFFSET) as u32)
}
