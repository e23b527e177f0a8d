//! Brings arrays on a GPU to a safe scale. Packing them, or building a tree or a table, tells
//! whether they can need that.

use super::{DevicePoints, DeviceSlice, StreamGuard};
use crate::compute::Result;
use crate::compute::cuda::abi::{Arg, Screened};
use crate::compute::cuda::{Buffer, Grid};
use crate::compute::search::magnitudes::Magnitudes;
use crate::compute::search::scale::{SafeRange, Scale, times_power_of_two};
use crate::compute::search::{Metric, Norm, Sum};
use crate::data::{Float, Matrix};

/// Copies on the host, of rows that cannot be searched as they are.
pub(super) struct Extreme {
    pub scale: Scale,
    pub points: Matrix,
    pub queries: Option<Matrix>,
}

/// A cloud's copy on the GPU, at another scale.
pub(super) struct Rescaled<'a, T> {
    values: Buffer<T>,
    dim: usize,
    splits: &'a [u32],
}

impl<T> Rescaled<'_, T> {
    pub fn cloud(&self) -> DevicePoints<'_, T> {
        // SAFETY: the buffer is on the guard's GPU, nothing writes to it, and the cloud's lifetime
        // keeps it alive.
        let values = unsafe { DeviceSlice::new(self.values.address(), self.values.len()) };
        DevicePoints {
            values,
            dim: self.dim,
            splits: self.splits,
        }
    }
}

impl StreamGuard {
    /// The host chooses the scale, by the same rule as for its own arrays.
    pub(super) fn find_extreme<T: Float>(
        &self,
        points: DevicePoints<T>,
        queries: Option<DevicePoints<T>>,
        metric: Metric,
    ) -> Result<Option<Extreme>> {
        if metric.normalises_rows() {
            return Ok(None);
        }
        let is_safe = match metric.sum() {
            // What is safe for squares is safe for absolute values too.
            Sum::Differences(Norm::SquaredL2 | Norm::L1) => {
                self.is_plainly_safe(points, queries)?
            }
            Sum::Products => false,
        };
        if is_safe {
            return Ok(None);
        }
        let download = |cloud: DevicePoints<T>| {
            self.gpu
                .download(&self.borrow(cloud.values))
                .map(|all| Matrix::new(all, cloud.dim))
        };
        let points = download(points)?;
        let queries = queries.map(download).transpose()?;
        let scale = Scale::choose(&points, Magnitudes::of(&points), queries.as_ref(), metric)?;
        Ok((scale != Scale::of(&points)).then_some(Extreme {
            scale,
            points,
            queries,
        }))
    }

    pub(super) fn rescale<'a, T: Float>(
        &self,
        rows: &Matrix,
        scale: Scale,
        splits: &'a [u32],
    ) -> Result<Rescaled<'a, T>> {
        let scaled = scale.apply(rows);
        let values = self.gpu.upload(
            T::rows_of(&scaled)
                .expect("the scale has this precision")
                .values(),
        )?;
        Ok(Rescaled {
            values,
            dim: rows.dim(),
            splits,
        })
    }

    /// Spares the download where tiny values decide nothing, as in the output of a softmax.
    fn is_plainly_safe<T: Float>(
        &self,
        points: DevicePoints<T>,
        queries: Option<DevicePoints<T>>,
    ) -> Result<bool> {
        let is_f64 = size_of::<T>() == 8;
        let safe = SafeRange::of(is_f64, Metric::L2);
        let [tiny, large] = [safe.low, safe.high].map(|exponent| times_power_of_two(1.0, exponent));
        let count = points.len() + queries.map_or(0, |queries| queries.len());
        let first = self.borrow(points.values);
        let second = queries.map(|queries| self.borrow(queries.values));
        let rows = Screened {
            points: first.arg(),
            queries: second.arg(),
            point_count: points.len() as u64,
            dim: points.dim as u64,
            is_double: is_f64.into(),
            tiny,
            large,
        };
        let slots = self.gpu.filled::<u32>(2 * count, 0xff)?;
        let is_unsafe = self.gpu.filled::<u32>(1, 0)?;
        // SAFETY: the two clouds have `count` rows between them, and there are slots to spare.
        unsafe {
            self.converters()?.screen_rows(
                Grid::covering(count),
                rows,
                count,
                &slots,
                slots.len(),
                &is_unsafe,
            )
        }?;
        Ok(self.gpu.read(&is_unsafe, 0)? == 0)
    }
}
