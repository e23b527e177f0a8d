//! Sorts points along a Hilbert curve; see `kernels/search/tree/order.cu`. Clouds here lie in the
//! space of the keys.

use super::space::{Builder, CROWD};
use crate::compute::Result;
use crate::compute::cuda::abi::OrderFlags;
use crate::compute::cuda::primitives::{Pairs, bits_for};
use crate::compute::cuda::{Buffer, Grid, WARP};
use crate::compute::search::MAX_TREE_DIM;
use crate::compute::search::cloud::DeviceCloud;
use crate::data::Float;

/// Key bits beyond those that would give each point a cell if they were spread evenly. Scans put
/// most points in a small part of their box: with fewer, LiDAR crowds and needs a second sort.
const SPARE_BITS: usize = 20;
/// In many dimensions the points lie near a surface, which passes through few cells.
const SPARE_BITS_PER_AXIS: usize = 4;
/// A bound for data that is nested without end. Past it, order costs speed and never correctness.
const MAX_REFINEMENTS: usize = 12;

/// How a batch and a place become a key.
pub struct Curve {
    frame: Buffer<u8>,
    pub axis_bits: usize,
    key_bits: usize,
}

impl Curve {
    /// The key of rows that take no part.
    pub fn last_key(&self) -> u64 {
        u64::MAX >> (64 - self.key_bits)
    }
}

/// Rows in curve order.
pub struct Ordered {
    /// `Point` structs, padded to whole leaves.
    pub points: Buffer<u8>,
    pub keys: Buffer<u64>,
    /// Whether every row is known to take part, and to have values of a safe size.
    pub is_whole: bool,
}

impl Builder {
    /// Bits per axis, and bits in all, for keys that start with `prefix_bits` and tell `count`
    /// points apart.
    fn key_layout(&self, prefix_bits: usize, count: usize) -> (usize, usize) {
        let dim = self.space.of_keys().dim();
        let spare = if dim > MAX_TREE_DIM {
            SPARE_BITS_PER_AXIS * dim
        } else {
            SPARE_BITS
        };
        // The sort takes a byte at a time, so the rest of the last byte is free.
        let room = (prefix_bits + bits_for(count) + spare)
            .next_multiple_of(8)
            .min(64);
        let axis_bits = ((room - prefix_bits) / dim).min(30);
        (axis_bits, prefix_bits + axis_bits * dim)
    }

    /// The curve through the box around a cloud.
    pub fn curve<T: Float>(&self, cloud: &DeviceCloud<T>) -> Result<Curve> {
        let frame = self
            .gpu
            .filled::<u8>(self.space.of_keys().frame_bytes(), 0xff)?;
        let grid = self.gpu.striding(cloud.count);
        // SAFETY: the cloud has `count` rows.
        unsafe {
            self.kernels
                .measure_frame(grid, &cloud.coordinates, cloud.count, &frame)
        }?;
        let (axis_bits, key_bits) = self.key_layout(
            bits_for(cloud.batch_count),
            cloud.count / cloud.batch_count.max(1),
        );
        Ok(Curve {
            frame,
            axis_bits,
            key_bits,
        })
    }

    /// Also gives the row at each place. Points outside the curve's box take the key of the nearest
    /// place on it.
    pub fn order<T: Float>(
        &self,
        cloud: &DeviceCloud<T>,
        curve: &Curve,
    ) -> Result<(Ordered, Buffer<u32>)> {
        let gpu = self.gpu;
        let count = cloud.count;
        let pairs = Pairs::allocate(gpu, count)?;
        // SAFETY: the cloud and the pairs have `count` rows.
        unsafe {
            self.kernels.make_keys(
                Grid::covering(count),
                &cloud.coordinates,
                &cloud.batches,
                count,
                &curve.frame,
                curve.axis_bits,
                curve.last_key(),
                &pairs.keys,
                &pairs.values,
            )
        }?;
        let Pairs {
            keys,
            values: mut rows,
        } = self.primitives.sort(pairs, curve.key_bits)?;
        let points =
            gpu.allocate(count.next_multiple_of(WARP) * self.space.of_keys().point_bytes())?;
        self.gather(cloud, &rows, &points)?;

        // So few make no crowd, and a click should not wait to hear that. The result for borrowed
        // memory is sized by the gaps.
        if count <= CROWD && !cloud.coordinates.is_borrowed() {
            let ordered = Ordered {
                points,
                keys,
                is_whole: false,
            };
            return Ok((ordered, rows));
        }
        // Refining only reorders equal keys, so the first keys stay true of every place.
        let mut refined = None;
        let mut is_whole = true;
        for _ in 0..MAX_REFINEMENTS {
            let latest = refined.as_ref().unwrap_or(&keys);
            let [crowds, gaps] = self.inspect(latest, &points)?;
            is_whole &= !gaps;
            if !crowds {
                break;
            }
            let pairs = self.refine(latest, &points)?;
            rows = pairs.values;
            self.gather(cloud, &rows, &points)?;
            refined = Some(pairs.keys);
        }
        let ordered = Ordered {
            points,
            keys,
            is_whole,
        };
        Ok((ordered, rows))
    }

    fn gather<T: Float>(
        &self,
        cloud: &DeviceCloud<T>,
        rows: &Buffer<u32>,
        points: &Buffer<u8>,
    ) -> Result<()> {
        let grid = Grid::covering(cloud.count);
        // SAFETY: `rows` orders the cloud's rows, and `points` is padded to whole leaves.
        unsafe {
            self.kernels.gather_points(
                grid,
                &cloud.coordinates,
                &cloud.batches,
                rows,
                cloud.count,
                points,
            )
        }
    }

    /// Whether there is a crowd, and whether a row takes no part or has an extreme value.
    fn inspect(&self, keys: &Buffer<u64>, points: &Buffer<u8>) -> Result<[bool; 2]> {
        let flags = self.gpu.filled::<OrderFlags>(1, 0)?;
        // SAFETY: there is a point for every key.
        unsafe {
            self.kernels
                .inspect_order(Grid::covering(keys.len()), keys, points, keys.len(), &flags)
        }?;
        let OrderFlags {
            has_crowd,
            has_gaps,
        } = self.gpu.read(&flags, 0)?;
        Ok([has_crowd != 0, has_gaps != 0])
    }

    fn refine(&self, keys: &Buffer<u64>, points: &Buffer<u8>) -> Result<Pairs> {
        let count = keys.len();
        let grid = Grid::covering(keys.len());
        let frames = self.gpu.filled::<u8>(
            count.div_ceil(CROWD) * self.space.of_keys().frame_bytes(),
            0xff,
        )?;
        let pairs = Pairs::allocate(self.gpu, count)?;
        let (axis_bits, key_bits) = self.key_layout(bits_for(count), count);
        // SAFETY: there is a point and a pair for every key, and a frame for every `CROWD` of them.
        unsafe {
            self.kernels
                .measure_crowds(grid, keys, points, count, &frames)?;
            self.kernels.refine_keys(
                grid,
                keys,
                points,
                count,
                &frames,
                axis_bits,
                &pairs.keys,
                &pairs.values,
            )?;
        }
        self.primitives.sort(pairs, key_bits)
    }
}
