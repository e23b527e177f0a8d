//! Rows on the GPU, ready for a brute-force search; see `kernels/search/brute_force/rows.cu`.

use std::sync::Arc;

use super::filter::Filter;
use super::programs::Form;
use crate::compute::cuda::abi::{self, Arg};
use crate::compute::cuda::primitives::{Pairs, Primitives, bits_for};
use crate::compute::cuda::{Buffer, Gpu, Grid, Module};
use crate::compute::host::Cached;
use crate::compute::search::Metric;
use crate::compute::search::cloud::DeviceCloud;
use crate::compute::search::request::Request;
use crate::compute::sums::PARTS;
use crate::compute::{Phase, Result, Timings};
use crate::data::Float;

/// Random bits in a row's place. Rows that share them stay in their own order, which does no harm.
const SHUFFLE_BITS: usize = 16;

pub struct DeviceRows<T> {
    values: Buffer<T>,
    kinds: Buffer<u8>,
    pub dim: usize,
    /// Whether every row takes part, and has values of a safe size.
    pub is_whole: bool,
    /// Where that is only assumed: the flag that a scan for a few queries sets if it is wrong.
    pub found_gaps: Option<Buffer<u32>>,
}

/// When a table's rows are checked.
#[derive(Clone, Copy)]
pub enum Checking {
    First,
    /// Spares a few queries one of their two reads of the points. The metric must not normalise.
    WhileScanning,
}

impl<T> Arg<abi::Rows> for DeviceRows<T> {
    fn arg(&self) -> abi::Rows {
        abi::Rows {
            values: self.values.arg(),
            kinds: self.kinds.arg(),
            dim: self.dim.arg(),
        }
    }
}

impl<T: Float> DeviceRows<T> {
    /// Where a row lies on the GPU.
    pub fn address_of(&self, row: u32) -> abi::Address {
        self.values.at(row as usize * self.dim).arg()
    }

    /// Checking the rows counts toward `phase`.
    pub fn new(
        gpu: &Gpu,
        cloud: DeviceCloud<T>,
        form: Form,
        phase: Phase,
        timings: &mut Timings,
    ) -> Result<Self> {
        let kernels = gpu.module(form.program("search/brute_force/rows.cu"), timings)?;
        let count = cloud.count;
        gpu.measure(timings, phase, || {
            // Under cosine the kernel scales the rows where they lie.
            let values = if form.metric.normalises_rows() {
                gpu.owned(cloud.coordinates)?
            } else {
                cloud.coordinates
            };
            let kinds = gpu.allocate(count)?;
            let has_gaps = gpu.filled::<u32>(1, 0)?;
            // SAFETY: there are `count` rows and kinds.
            unsafe {
                kernels.classify_rows(
                    Grid::covering(count * PARTS),
                    &values,
                    count,
                    cloud.dim,
                    &kinds,
                    &has_gaps,
                )
            }?;
            Ok(Self {
                values,
                kinds,
                dim: cloud.dim,
                is_whole: gpu.read(&has_gaps, 0)? == 0,
                found_gaps: None,
            })
        })
    }

    fn unchecked(gpu: &Gpu, cloud: DeviceCloud<T>) -> Result<Self> {
        Ok(Self {
            values: cloud.coordinates,
            kinds: gpu.filled(cloud.count, 0)?,
            dim: cloud.dim,
            is_whole: true,
            found_gaps: Some(gpu.filled(1, 0)?),
        })
    }
}

/// What the index keeps for one metric.
pub struct Table<T> {
    pub form: Form,
    pub rows: DeviceRows<T>,
    /// The rows by batch, and shuffled within each.
    pub order: Buffer<u32>,
    /// Where each batch starts in `order`.
    pub starts: Vec<usize>,
    /// By row, if there are batches.
    pub(super) batches: Option<Buffer<u32>>,
    pub(super) kernels: Module,
    pub(super) primitives: Primitives,
    filter: Cached<Option<Filter<T>>>,
}

impl<T: Float> Table<T> {
    pub fn cached(
        gpu: &'static Gpu,
        cache: &Cached<Self>,
        request: &Request<T>,
        timings: &mut Timings,
    ) -> Result<Arc<Self>> {
        cache.get_or_make(|| {
            let points = request.points;
            let mut starts = vec![0; request.points.batch_count + 1];
            timings.measure(Phase::Build, || {
                match points.batches {
                    Some(batches) => batches
                        .chunk_by(|a, b| a == b)
                        .for_each(|run| starts[run[0] as usize + 1] += run.len()),
                    None => starts[1] = points.len(),
                }
                (1..starts.len()).for_each(|batch| starts[batch] += starts[batch - 1]);
            });
            let cloud = gpu.measure(timings, Phase::Upload, || DeviceCloud::upload(gpu, points))?;
            Self::build(gpu, cloud, starts, request.metric, Checking::First, timings)
        })
    }

    pub fn build(
        gpu: &'static Gpu,
        mut cloud: DeviceCloud<T>,
        starts: Vec<usize>,
        metric: Metric,
        checking: Checking,
        timings: &mut Timings,
    ) -> Result<Self> {
        let form = Form {
            is_f64: size_of::<T>() == 8,
            metric,
        };
        let count = cloud.count;
        let batches = cloud.batches.take();
        let kernels = gpu.module(form.program("search/brute_force/rows.cu"), timings)?;
        let primitives = Primitives::load(gpu, timings)?;
        let rows = match checking {
            Checking::First => DeviceRows::new(gpu, cloud, form, Phase::Build, timings)?,
            Checking::WhileScanning => DeviceRows::unchecked(gpu, cloud)?,
        };
        gpu.measure(timings, Phase::Build, || {
            let pairs = Pairs::allocate(gpu, count)?;
            // SAFETY: every row has a pair, and a batch if there are batches.
            unsafe {
                kernels.shuffle_keys(
                    Grid::covering(count),
                    &batches,
                    count,
                    SHUFFLE_BITS,
                    &pairs.keys,
                    &pairs.values,
                )
            }?;
            let order = primitives
                .sort(pairs, bits_for(starts.len() - 1) + SHUFFLE_BITS)?
                .values;

            Ok(Self {
                form,
                rows,
                batches,
                order,
                starts,
                kernels,
                primitives,
                filter: Cached::default(),
            })
        })
    }

    /// The filter, which is made for the first search that has enough queries to pay for it.
    pub(super) fn filter(
        &self,
        gpu: &Gpu,
        timings: &mut Timings,
    ) -> Result<Arc<Option<Filter<T>>>> {
        self.filter.get_or_make(|| Filter::new(gpu, self, timings))
    }

    /// The rows by batch, with each batch's finite rows first and in their own order.
    pub(super) fn ascending_order(&self, gpu: &Gpu) -> Result<Buffer<u32>> {
        let count = self.order.len();
        let pairs = Pairs::allocate(gpu, count)?;
        // SAFETY: every row has a kind, a pair, and a batch if there are batches.
        unsafe {
            self.kernels.ascending_keys(
                Grid::covering(count),
                &self.rows.kinds,
                &self.batches,
                count,
                &pairs.keys,
                &pairs.values,
            )
        }?;
        let bits = bits_for(self.starts.len() - 1) + 1;
        Ok(self.primitives.sort(pairs, bits)?.values)
    }
}
