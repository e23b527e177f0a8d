//! The tree on the GPU; see `kernels/search/tree/tree.cuh`.

use std::marker::PhantomData;

use super::order::{Curve, Ordered};
use super::space::Builder;
use crate::compute::Result;
use crate::compute::cuda::abi::{self, Arg};
use crate::compute::cuda::{Buffer, Grid, WARP};
use crate::compute::search::cloud::DeviceCloud;
use crate::data::Float;

/// About 17 bytes a point, for three 32-bit coordinates.
pub struct Tree<T> {
    pub curve: Curve,
    pub points: Buffer<u8>,
    pub count: usize,
    /// Whether every row is known to take part, and to have values of a safe size.
    pub is_whole: bool,
    /// By row.
    pub batches: Option<Buffer<u32>>,
    boxes: Buffer<u8>,
    level_starts: Buffer<u32>,
    leaf_keys: Buffer<u64>,
    pub batch_starts: Buffer<u32>,
    precision: PhantomData<T>,
}

impl<T> Arg<abi::Tree> for Tree<T> {
    fn arg(&self) -> abi::Tree {
        abi::Tree {
            points: self.points.arg(),
            boxes: self.boxes.arg(),
            level_starts: self.level_starts.arg(),
            leaf_keys: self.leaf_keys.arg(),
            batch_starts: self.batch_starts.arg(),
            levels: (self.level_starts.len() - 1).arg(),
        }
    }
}

impl Builder {
    pub fn tree<T: Float>(&self, cloud: DeviceCloud<T>) -> Result<Tree<T>> {
        let gpu = self.gpu;
        let count = cloud.count;
        let leaves = cloud.count.div_ceil(WARP);
        let mut sizes = vec![leaves];
        while let Some(&size) = sizes.last().filter(|&&size| size > WARP) {
            sizes.push(size.div_ceil(WARP));
        }
        let starts: Vec<u32> = (0..=sizes.len())
            .map(|level| sizes[..level].iter().sum::<usize>() as u32)
            .collect();
        let level_starts = gpu.upload(&starts)?;

        let curve = self.curve(&cloud)?;
        let Ordered {
            points,
            keys,
            is_whole,
        } = self.order(&cloud, &curve)?;
        let boxes = gpu.allocate(sizes.iter().sum::<usize>() * self.space.box_bytes())?;
        let level = |index: usize| boxes.at(starts[index] as usize * self.space.box_bytes());
        let leaf_keys = gpu.allocate(leaves)?;
        let batch_starts = gpu.allocate(cloud.batch_count + 1)?;
        // SAFETY: `points` holds whole leaves, each level has a box for every 32 below it, and the
        // other two buffers have the lengths that their kernels are given.
        unsafe {
            self.kernels
                .box_leaves(Grid::covering(leaves * WARP), &points, leaves, &boxes)?;
            for (below, &size) in sizes[..sizes.len() - 1].iter().enumerate() {
                self.kernels.box_parents(
                    Grid::covering(size),
                    level(below),
                    size,
                    level(below + 1),
                )?;
            }
            self.kernels
                .sample_keys(Grid::covering(leaves), &keys, leaves, &leaf_keys)?;
            self.kernels.find_batch_starts(
                Grid::covering(batch_starts.len()),
                &keys,
                count,
                cloud.batch_count,
                curve.axis_bits,
                curve.last_key(),
                &batch_starts,
            )?;
        }
        let batches = cloud.batches;
        Ok(Tree {
            curve,
            points,
            count,
            is_whole,
            batches,
            boxes,
            level_starts,
            leaf_keys,
            batch_starts,
            precision: PhantomData,
        })
    }
}
