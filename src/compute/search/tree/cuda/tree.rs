//! The tree on the GPU; see `kernels/search/tree/tree.cuh`.

use std::marker::PhantomData;

use super::arrange::Arranged;
use super::order::{Curve, Ordered};
use super::space::Builder;
use crate::compute::Result;
use crate::compute::cuda::abi::{self, Arg, Pointer};
use crate::compute::cuda::{Buffer, Grid, WARP};
use crate::compute::search::cloud::DeviceCloud;
use crate::compute::search::survey::KEY_COLUMNS;
use crate::data::Float;

/// About 17 bytes a point, for three 32-bit coordinates.
pub struct Tree<T> {
    pub curve: Curve,
    /// Those that the curve runs through, if rows are long.
    pub columns: Option<Buffer<u32>>,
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
            levels: self.levels().arg(),
        }
    }
}

impl<T> Tree<T> {
    /// Of boxes.
    pub fn levels(&self) -> usize {
        self.level_starts.len() - 1
    }

    /// Its own points as the queries.
    pub fn own_queries(&self, lists_self: bool) -> abi::Queries {
        abi::Queries {
            points: self.points.arg(),
            keys: Pointer::NULL,
            own_rows: Pointer::NULL,
            batches: self.batches.arg(),
            count: self.count.arg(),
            lists_self: lists_self.arg(),
            first_leaf: 0,
            is_slice: 0,
        }
    }
}

impl Builder {
    /// Only long rows need their `columns` chosen.
    pub fn tree<T: Float>(
        &self,
        cloud: DeviceCloud<T>,
        columns: impl FnOnce() -> Result<[u32; KEY_COLUMNS]>,
    ) -> Result<Tree<T>> {
        let gpu = self.gpu;
        let count = cloud.count;
        let batch_count = cloud.batch_count;
        let leaves = cloud.count.div_ceil(WARP);
        let mut sizes = vec![leaves];
        while let Some(&size) = sizes.last().filter(|&&size| size > WARP) {
            sizes.push(size.div_ceil(WARP));
        }
        let starts: Vec<u32> = (0..=sizes.len())
            .map(|level| sizes[..level].iter().sum::<usize>() as u32)
            .collect();
        let level_starts = gpu.upload(&starts)?;

        let is_wide = self.space.is_wide();
        let columns = is_wide.then(|| gpu.upload(&columns()?)).transpose()?;
        let Arranged {
            ordered,
            curve,
            batches,
        } = self.arrange(cloud, columns.as_ref(), None)?;
        let curve = curve.expect("a cloud that is given no curve gets its own");
        let Ordered {
            points,
            keys,
            is_whole,
        } = ordered;
        let boxes = gpu.allocate(sizes.iter().sum::<usize>() * self.space.box_bytes())?;
        let level = |index: usize| boxes.at(starts[index] as usize * self.space.box_bytes());
        let leaf_keys = gpu.allocate(leaves)?;
        let batch_starts = gpu.allocate(batch_count + 1)?;
        let by_axis = |boxes: usize| Grid::covering(boxes * self.space.dim());
        let by_lane = |boxes: usize| Grid::covering(boxes * WARP);
        // SAFETY: `points` holds whole leaves, each level has a box for every 32 below it, and the
        // other two buffers have the lengths that their kernels are given.
        unsafe {
            match &self.wide {
                Some(wide) => wide.box_wide_leaves(by_axis(leaves), &points, leaves, &boxes)?,
                None => (self.kernels).box_leaves(by_lane(leaves), &points, leaves, &boxes)?,
            }
            for (below, pair) in sizes.windows(2).enumerate() {
                let (children, parents) = (level(below), level(below + 1));
                match &self.wide {
                    Some(wide) => {
                        wide.box_wide_parents(by_axis(pair[1]), children, pair[0], parents)?
                    }
                    None => {
                        (self.kernels).box_parents(by_lane(pair[1]), children, pair[0], parents)?
                    }
                }
            }
            self.kernels
                .sample_keys(Grid::covering(leaves), &keys, leaves, &leaf_keys)?;
            self.kernels.find_batch_starts(
                Grid::covering(batch_starts.len()),
                &keys,
                count,
                batch_count,
                curve.axis_bits,
                curve.last_key(),
                &batch_starts,
            )?;
        }
        Ok(Tree {
            curve,
            columns,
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
