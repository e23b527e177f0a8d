//! Farthest-point sampling in many dimensions; see `kernels/farthest_rows.cu`.

use super::Table;
use crate::compute::cuda::{Gpu, Grid, WARP};
use crate::compute::search::Quota;
use crate::compute::search::quota::Shares;
use crate::compute::{Phase, Result, Timings};
use crate::data::{Float, NONE, Progress, parallel};

/// Values that a block reads in one launch, which bounds the wait for a cancel.
const LAUNCH_VALUES: usize = 1 << 32;

impl<T: Float> Table<T> {
    pub fn farthest(
        &self,
        gpu: &Gpu,
        quotas: &[Quota],
        progress: &Progress,
        timings: &mut Timings,
    ) -> Result<Vec<u32>> {
        let kernels = gpu.module(self.form.program("farthest_rows.cu"), timings)?;
        let starts = Vec::from_iter(self.starts.iter().map(|&start| start as u32));
        let (shares, places) = (Shares::new(quotas, &starts), self.order.len());
        progress.begin("Sampling", shares.largest as u64);
        gpu.measure(timings, Phase::Query, || {
            let (starts, quotas) = (gpu.upload(&starts)?, gpu.upload(&shares.quotas)?);
            let (gaps, chosen) = (gpu.allocate::<T>(places)?, gpu.allocate::<u32>(shares.total)?);
            for turns in parallel::blocks(shares.largest, LAUNCH_VALUES.div_ceil((places * self.rows.dim).max(1))) {
                // SAFETY: every batch has a start and a quota, every place a gap, and every sample an entry.
                unsafe {
                    kernels.launch(
                        "sample_rows",
                        Grid::new(quotas.len(), WARP * WARP),
                        &[&self.rows, &self.order, &starts, &quotas, &gaps, &turns.start, &turns.end, &chosen],
                    )
                }?;
                gpu.finish()?;
                progress.advance(turns.len() as u64)?;
            }
            Ok(gpu.download(&chosen)?.into_iter().filter(|&row| row != NONE).collect())
        })
    }
}
