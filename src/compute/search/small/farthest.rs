//! Farthest-point sampling of small batches; see `kernels/search/small/farthest.cu`.

use super::packed::{self, Form, Packed};
use super::{Batched, sizes};
use crate::compute::cuda::abi::SampledBatch;
use crate::compute::cuda::{Buffer, Gpu, Grid, Module, Program, Variant, WARP};
use crate::compute::search::quota::Shares;
use crate::compute::search::{Metric, Quota};
use crate::compute::{Phase, Result, Timings};
use crate::data::{Float, NONE, Progress};

/// So many leave each thread 128 registers.
const MAX_THREADS: usize = 512;
/// Those of a thread's registers that may hold points and gaps.
pub const OWN_WORDS: usize = 80;
/// Every warp pays for each turn's reductions, so a block is kept to this while registers allow.
const USUAL_THREADS: usize = 256;
/// Fewer would save next to nothing, and take more programs.
const FEWEST_OWN_POINTS: usize = 4;
/// Values that the slowest multiprocessor measures in a small part of a second.
const FIRST_VALUES: usize = 1 << 27;

/// A power of two, or `None` if not even one row fits a thread.
fn most_own_points(form: Form) -> Option<usize> {
    let fitting = OWN_WORDS / ((form.dim + 1) * form.words());
    Some(1 << fitting.checked_ilog2()?)
}

fn program(form: Form, own_points: usize) -> Program {
    form.program("search/small/farthest.cu")
        .define("DIM", form.dim)
        .define("OWN_POINTS", own_points)
        .define("MAX_THREADS", MAX_THREADS)
}

pub fn variant(form: Form) -> Variant {
    let own_points = most_own_points(form).expect("a row of this form fits");
    Variant::from(program(form, own_points))
        .launching("sample_batches", [Grid::new(1, MAX_THREADS)])
}

/// How a block holds a batch.
pub struct Sampler {
    form: Form,
    own_points: usize,
    threads: usize,
}

impl Sampler {
    /// `None` if a batch is too large for a block's registers. Any that fits is quicker there than
    /// in a tree. There is at least one row.
    pub fn if_fitting<T>(splits: &[u32], dim: usize, metric: Metric) -> Option<Self> {
        let form = Form::of::<T>(metric, dim);
        let largest = sizes(splits).max()?;
        let wanted = largest.div_ceil(USUAL_THREADS).next_power_of_two();
        let own_points = wanted.max(FEWEST_OWN_POINTS).min(most_own_points(form)?);
        let threads = largest.div_ceil(own_points).next_multiple_of(WARP);
        (threads <= MAX_THREADS).then_some(Self {
            form,
            own_points,
            threads,
        })
    }

    fn load(&self, gpu: &Gpu, timings: &mut Timings) -> Result<Module> {
        gpu.module(program(self.form, self.own_points), timings)
    }

    /// Samples rows that are on the host, in batches that start at `splits`.
    pub fn sample_uploaded<T: Float>(
        &self,
        gpu: &Gpu,
        values: &[T],
        splits: &[u32],
        quotas: &[Quota],
        progress: &Progress,
        timings: &mut Timings,
    ) -> Result<Vec<u32>> {
        self.load(gpu, timings)?;
        gpu.module(packed::program(self.form), timings)?;
        progress.begin("Sampling", 0);
        let values = gpu.measure(timings, Phase::Upload, || gpu.upload(values))?;
        let (rows, _) = gpu.measure(timings, Phase::Query, || {
            self.sample(gpu, Batched { values, splits }, quotas, progress)
        })?;
        gpu.measure(timings, Phase::Download, || gpu.download(&rows))
    }

    /// The samples, and whether every value is finite and of a safe size. If so, nothing waits for
    /// the samples.
    pub fn sample<T: Float>(
        &self,
        gpu: &Gpu,
        points: Batched<T>,
        quotas: &[Quota],
        progress: &Progress,
    ) -> Result<(Buffer<u32>, bool)> {
        let kernels = self.load(gpu, &mut Timings::discarded())?;
        let shares = Shares::new(quotas, points.splits);
        let batches = points.splits.windows(2).zip(&shares.quotas);
        let batches = batches.map(|(ends, &quota)| SampledBatch {
            begin: ends[0],
            end: ends[1],
            quota,
        });
        let batches = gpu.upload(&Vec::from_iter(batches))?;
        let chosen = gpu.allocate(shares.total)?;
        let (rows, _, is_ordinary) = Packed::new(gpu, self.form, points.values, None)?;
        let turn_values = self.threads * self.own_points * self.form.dim;
        gpu.in_timed_slices(
            shares
                .quotas
                .iter()
                .map(|quota| (quota.count as usize + 1) * turn_values),
            FIRST_VALUES * gpu.multiprocessors,
            usize::MAX,
            progress,
            |slice| {
                let grid = Grid::new(slice.len(), self.threads);
                // SAFETY: the batches cover the packed rows, none is larger than a block holds,
                // and every sample of every quota has an entry.
                unsafe { kernels.sample_batches(grid, &rows, batches.at(slice.start), &chosen) }
            },
        )?;
        if is_ordinary {
            return Ok((chosen, true));
        }
        let mut found = gpu.download(&chosen)?;
        found.retain(|&row| row != NONE);
        Ok((gpu.upload(&found)?, false))
    }
}
