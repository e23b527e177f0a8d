//! Row distances on arrays that are already on a GPU.

use super::{DeviceSlice, StreamGuard};
use crate::compute::cuda::Grid;
use crate::compute::cuda::abi::{Arg, RowPairs};
use crate::compute::distance::Op;
use crate::compute::distance::cuda::{THREADS, program};
use crate::compute::{Error, Result, Timings};
use crate::data::Float;

/// Rows on a GPU, and room there for the results.
#[derive(Clone, Copy, Debug)]
pub struct DeviceRowPairs<T> {
    pub rows: [DeviceSlice<T>; 2],
    pub dim: usize,
    pub values: DeviceSlice<T>,
    /// One upstream value a row, and room for the two gradients.
    pub gradients: Option<(DeviceSlice<T>, [DeviceSlice<T>; 2])>,
}

impl StreamGuard {
    /// As [`rows`](crate::compute::distance::rows), for matrices of one shape. It does not wait for
    /// the GPU.
    pub fn distances<T: Float>(
        &self,
        op: Op,
        DeviceRowPairs {
            rows,
            dim,
            values,
            gradients,
        }: DeviceRowPairs<T>,
    ) -> Result<()> {
        if dim == 0 || dim > i32::MAX as usize {
            return Err(Error::parameter("the dimension", "from 1 to 2³¹ − 1", dim));
        }
        let count = values.len();
        let (program, block_rows) = program::<T>(op, dim);
        let sized = |array: DeviceSlice<T>, len: usize| {
            Error::check_equal("values", ("the arrays", array.len()), ("their rows", len))
                .map(|()| self.borrow(array))
        };
        let [a, b] = rows.map(|matrix| sized(matrix, count * dim));
        let upstream = gradients
            .map(|(upstream, _)| sized(upstream, count))
            .transpose()?;
        let [for_a, for_b] = [0, 1].map(|side| {
            gradients
                .map(|(_, both)| sized(both[side], count * dim))
                .transpose()
        });
        let pairs = RowPairs {
            a: a?.arg(),
            b: b?.arg(),
            upstream: upstream.arg(),
            values: self.borrow(values).arg(),
            for_a: for_a?.arg(),
            for_b: for_b?.arg(),
            rows: count.arg(),
            dim: dim.arg(),
            b_step: dim.arg(),
        };
        let kernels = self.gpu.module(program, &mut Timings::discarded())?;
        // SAFETY: each array has `count` rows, and is the caller's, so that dropping its buffer did
        // not free it.
        unsafe { kernels.distances(Grid::new(count.div_ceil(block_rows), THREADS), pairs) }
    }
}
