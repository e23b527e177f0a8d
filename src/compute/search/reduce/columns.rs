//! Results with a row for each query, which are written in a tree's order.

use bytemuck::Pod;

use super::{List, Reduce};
use crate::compute::Result;
use crate::compute::cuda::{Buffer, Gpu};
use crate::compute::host::{Scatter, check_room};
use crate::data::memory;

/// A type that results are stored as.
pub trait Cell: Pod + Send + Sync {
    /// Tells `f32` from `u32` for the kernels.
    const IS_FLOAT: bool;

    fn of(result: f64) -> Self;
}

macro_rules! cells {
    ($($type:ty => $is_float:literal),+) => {$(
        impl Cell for $type {
            const IS_FLOAT: bool = $is_float;

            #[inline(always)]
            fn of(result: f64) -> Self {
                result as Self
            }
        }
    )+};
}
cells!(f32 => true, f64 => true, u32 => false);

/// Columns that many threads write.
pub struct Columns<'a, V, const N: usize>([Scatter<'a, V>; N]);

impl<V: Cell, const N: usize> Columns<'_, V, N> {
    /// Columns of `rows` zeros, once `fill` has written to them.
    pub fn filled(
        rows: usize,
        fill: impl FnOnce(&Columns<V, N>) -> Result<()>,
    ) -> Result<[Vec<V>; N]> {
        let mut values = zeroed(rows)?;
        fill(&Columns(
            values.each_mut().map(|column| Scatter::new(column)),
        ))?;
        Ok(values)
    }

    /// Starts to fetch a row that will be stored soon.
    #[inline]
    pub fn prefetch(&self, row: usize) {
        for column in &self.0 {
            column.prefetch(row);
        }
    }

    /// # Safety
    /// No other thread may store this row meanwhile.
    #[inline]
    pub unsafe fn store(&self, row: usize, results: [f64; N]) {
        for (column, result) in self.0.iter().zip(results) {
            // SAFETY: the caller holds the row alone.
            let slot = unsafe { column.part(row..row + 1) };
            slot[0] = V::of(result);
        }
    }

    /// Reduces at most `MOST` lists into their rows.
    ///
    /// # Safety
    /// As for [`Self::store`].
    #[inline]
    pub unsafe fn reduce<const MOST: usize>(&self, lists: &[List], reduce: &dyn Reduce<N>) {
        let results = &mut [[0.0; N]; MOST][..lists.len()];
        reduce.each(lists, results);
        for (list, &results) in lists.iter().zip(&*results) {
            // SAFETY: the caller holds the rows alone.
            unsafe { self.store(list.row, results) };
        }
    }
}

fn zeroed<V: Cell, const N: usize>(rows: usize) -> Result<[Vec<V>; N]> {
    check_room(rows as u128 * (N * size_of::<V>()) as u128)?;
    Ok([(); N].map(|()| memory::zeroed(rows)))
}

/// Of a buffer that holds them end to end.
pub fn download_columns<V: Cell, const N: usize>(
    gpu: &Gpu,
    buffer: &Buffer<V>,
) -> Result<[Vec<V>; N]> {
    let rows = buffer.len() / N;
    let mut columns = zeroed(rows)?;
    for (number, column) in columns.iter_mut().enumerate() {
        gpu.download_into(buffer, number * rows, column)?;
    }
    Ok(columns)
}
