//! Places lists of different lengths end to end, as edges.

use super::{DevicePoints, StreamGuard};
use crate::compute::cuda::primitives::Primitives;
use crate::compute::cuda::{Buffer, Grid};
use crate::compute::{Error, Result, Timings};

impl StreamGuard {
    /// Where each query's list starts and where the last one ends, given the length of each batch's
    /// lists.
    pub(super) fn offsets<T>(
        &self,
        query_points: DevicePoints<T>,
        lengths: impl Iterator<Item = usize>,
    ) -> Result<(Buffer<u64>, usize)> {
        let mut batches = Vec::new();
        let mut total = 0;
        for ((&first_query, queries), length) in query_points
            .splits
            .iter()
            .zip(query_points.sizes())
            .zip(lengths)
        {
            batches.push([first_query.into(), total as u64, length as u64]);
            total += queries * length;
        }
        let batches = self.gpu.upload(&batches)?;
        let offsets = self.gpu.allocate(query_points.len() + 1)?;
        // SAFETY: the first batch starts at query 0, and every query has an offset, as has the end.
        unsafe {
            self.converters()?.place_lists(
                Grid::covering(offsets.len()),
                &batches,
                batches.len(),
                query_points.len(),
                &offsets,
            )
        }?;
        Ok((offsets, total))
    }

    /// Makes edges of lists of `k` that may be short, and so can be counted only once they are
    /// found.
    pub(super) fn without_padding<E: From<Error>>(
        &self,
        indices: &Buffer<u32>,
        k: usize,
        outputs: impl FnOnce(usize) -> Result<[Buffer<i64>; 2], E>,
    ) -> Result<(), E> {
        let kernels = self.converters()?;
        let count = indices.len() / k;
        let lengths = self.gpu.allocate(count)?;
        // SAFETY: each of the `count` lists has `k` entries, at least one, and a length.
        unsafe { kernels.measure_lists(Grid::covering(count), indices, count, k, &lengths) }?;
        let offsets =
            Primitives::load(self.gpu, &mut Timings::discarded())?.offsets(&lengths, u32::MAX)?;
        let [of_query, of_point] = outputs(self.gpu.read(&offsets, count)? as usize)?;
        // SAFETY: both outputs have room for the entries that were just counted.
        Ok(unsafe {
            kernels.write_edges(
                Grid::covering(indices.len()),
                indices,
                indices.len(),
                k,
                &offsets,
                &of_query,
                &of_point,
            )
        }?)
    }
}
