//! Farthest-point sampling in many dimensions; see `kernels/search/brute_force/farthest.cu`.

use super::Table;
use crate::compute::cuda::Gpu;
use crate::compute::search::Quota;
use crate::compute::search::quota::Shares;
use crate::compute::search::tree::cuda::farthest::take_turns;
use crate::compute::{Phase, Result, Timings};
use crate::data::{Float, NONE, Progress};

impl<T: Float> Table<T> {
    pub fn farthest(
        &self,
        gpu: &Gpu,
        quotas: &[Quota],
        progress: &Progress,
        timings: &mut Timings,
    ) -> Result<Vec<u32>> {
        let kernels = gpu.module(self.form.program("search/brute_force/farthest.cu"), timings)?;
        let starts = Vec::from_iter(self.starts.iter().map(|&start| start as u32));
        let shares = Shares::new(quotas, &starts);
        let places = self.order.len();
        gpu.measure(timings, Phase::Query, || {
            let places_from = gpu.upload(&starts)?;
            let quotas = gpu.upload(&shares.quotas)?;
            let gaps = gpu.allocate::<T>(places)?;
            let chosen = gpu.allocate::<u32>(shares.total)?;
            let rows = &self.rows;
            let order = &self.order;
            take_turns(
                gpu,
                shares.largest,
                &starts[..=quotas.len()],
                rows.dim,
                progress,
                |grid, turns| {
                    // SAFETY: every batch has a start and a quota, every place a gap, and every
                    // sample an entry.
                    unsafe {
                        kernels.sample_rows(
                            grid,
                            rows,
                            order,
                            &places_from,
                            &quotas,
                            &gaps,
                            turns.start,
                            turns.end,
                            &chosen,
                        )
                    }
                },
            )?;
            Ok(gpu
                .download(&chosen)?
                .into_iter()
                .filter(|&row| row != NONE)
                .collect())
        })
    }
}
