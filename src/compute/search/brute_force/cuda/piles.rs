//! Piles of equal rows; see `kernels/search/brute_force/piles.cuh`.

use super::filter::Rounded;
use super::table::{DeviceRows, Table};
use crate::compute::Result;
use crate::compute::cuda::abi::PileFlags;
use crate::compute::cuda::primitives::Pairs;
use crate::compute::cuda::{Buffer, Gpu, Grid};
use crate::compute::sums::PARTS;
use crate::data::Float;

/// Smaller piles fit among any query's candidates.
pub const LARGE_PILE: usize = 64;

pub struct Piles {
    /// By row: its `Copies`.
    pub copies: Buffer<[u32; 3]>,
}

impl<T: Float> Table<T> {
    /// `None` if there are no large ones, or if their hashes fail to tell rows apart.
    pub(super) fn find_piles(&self, gpu: &Gpu) -> Result<Option<Piles>> {
        let count = self.order.len();
        let hashes = self.hash(gpu, &self.rows, None, self.batches.as_ref(), count)?;
        let sorted = self.primitives.sort(hashes, 64)?;
        let copies = gpu.allocate(count)?;
        let flags = gpu.filled::<PileFlags>(1, 0)?;
        // SAFETY: every row has a pair, its copies, and a batch if there are batches.
        unsafe {
            self.kernels.count_copies(
                Grid::covering(count * PARTS),
                &self.rows,
                &self.batches,
                &sorted.keys,
                &sorted.values,
                count,
                LARGE_PILE,
                &copies,
                &flags,
            )
        }?;
        let flags = gpu.read(&flags, 0)?;
        Ok((flags.has_large_pile != 0 && flags.has_collision == 0).then_some(Piles { copies }))
    }

    /// Whether each of the `selected` rows is all zeros.
    pub(super) fn are_zeros(
        &self,
        gpu: &Gpu,
        rows: &DeviceRows<T>,
        selected: &[u32],
    ) -> Result<Vec<bool>> {
        let selected = gpu.upload(selected)?;
        let hashes = self.hash(gpu, rows, Some(&selected), None, selected.len())?;
        Ok(gpu
            .download(&hashes.keys)?
            .into_iter()
            .map(|hash| hash == 0)
            .collect())
    }

    fn hash(
        &self,
        gpu: &Gpu,
        rows: &DeviceRows<T>,
        selected: Option<&Buffer<u32>>,
        batches: Option<&Buffer<u32>>,
        count: usize,
    ) -> Result<Pairs> {
        let pairs = Pairs::allocate(gpu, count)?;
        // SAFETY: `count` rows are selected, or else there are so many, and each has a pair.
        unsafe {
            self.kernels.hash_rows(
                Grid::covering(count * PARTS),
                rows,
                selected,
                batches,
                count,
                &pairs.keys,
                &pairs.values,
            )
        }?;
        Ok(pairs)
    }

    /// The terms of the `points` that `order` names, with all but the first `shown` rows of each
    /// pile taking no part.
    pub(super) fn hide_copies(
        &self,
        gpu: &Gpu,
        piles: &Piles,
        order: &Buffer<u32>,
        points: &Rounded,
        shown: usize,
    ) -> Result<Buffer<[f32; 2]>> {
        let count = points.terms.len();
        let terms = gpu.allocate(count)?;
        // SAFETY: `order` names a row for each of the points, and each has both terms.
        unsafe {
            self.kernels.hide_copies(
                Grid::covering(count),
                order,
                count,
                &piles.copies,
                shown,
                &points.terms,
                &terms,
            )
        }?;
        Ok(terms)
    }
}
