//! Rows on the GPU, ready for a brute-force search; see `kernels/search/brute_force/rows.cu`.

use std::sync::Arc;

use super::programs::{CHUNK, FILTER, Form, Staging};
use crate::compute::cuda::abi::{self, Arg};
use crate::compute::cuda::primitives::{Pairs, Primitives, bits_for};
use crate::compute::cuda::{Buffer, Gpu, Grid, Module, WARP};
use crate::compute::host::Cached;
use crate::compute::search::Metric;
use crate::compute::search::brute_force::{LONGEST_QUERY, Scaling};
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
            })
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
    /// The filter, and the points as it sees them.
    pub filter: Option<(Filter<T>, Rounded)>,
}

pub struct Filter<T> {
    pub kernels: Module,
    pub staging: Staging,
    pub scaling: Scaling,
    centre: Buffer<T>,
}

/// Rows in half precision, and their `Terms`.
pub struct Rounded {
    pub halves: Buffer<u16>,
    pub terms: Buffer<[f32; 2]>,
    pub row_bytes: usize,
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
            Self::build(gpu, cloud, starts, request.metric, timings)
        })
    }

    pub fn build(
        gpu: &'static Gpu,
        mut cloud: DeviceCloud<T>,
        starts: Vec<usize>,
        metric: Metric,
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
        let kind = metric.filter().filter(|_| count > 0);
        let staging = kind.and(Staging::of(gpu.limits));
        let filter_kernels = staging
            .map(|staging| gpu.module(form.filter(staging), timings))
            .transpose()?;
        let rows = DeviceRows::new(gpu, cloud, form, Phase::Build, timings)?;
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

            let mut filter = None;
            if let (Some(kind), Some(staging), Some(filter_kernels)) =
                (kind, staging, filter_kernels)
            {
                let centre = gpu.allocate(rows.dim)?;
                let reach = gpu.filled::<f32>(1, 0)?;
                // SAFETY: there are `count` rows, at least one, and the centre has their dimension.
                unsafe {
                    kernels.find_centre(Grid::covering(rows.dim * WARP), &rows, count, &centre)?;
                    kernels.find_reach(
                        Grid::covering(count * PARTS),
                        &rows,
                        count,
                        &centre,
                        &reach,
                    )?;
                }
                let scaling = Scaling::new(kind, gpu.read(&reach, 0)?.sqrt().into(), rows.dim);
                filter = scaling.map(|scaling| Filter {
                    kernels: filter_kernels,
                    staging,
                    scaling,
                    centre,
                });
            }
            let filter = filter
                .map(|filter| {
                    filter
                        .round(gpu, &rows, &order)
                        .map(|points| (filter, points))
                })
                .transpose()?;
            Ok(Self {
                form,
                rows,
                order,
                starts,
                filter,
            })
        })
    }
}

impl<T: Float> Filter<T> {
    /// Rounds the `selected` rows, in that order.
    pub fn round(
        &self,
        gpu: &Gpu,
        rows: &DeviceRows<T>,
        selected: &Buffer<u32>,
    ) -> Result<Rounded> {
        let count = selected.len();
        let padded_dim = rows.dim.next_multiple_of(CHUNK);
        let halves = gpu.allocate((count + FILTER.queries) * padded_dim)?;
        let terms = gpu.allocate(count)?;
        let Scaling {
            scale,
            residual_weight,
            norm_weight,
            floor,
            ..
        } = self.scaling;
        let packing = abi::Packing {
            centre: self.centre.arg(),
            scale,
            residual_weight,
            norm_weight,
            longest: LONGEST_QUERY,
            floor,
            padded_dim: padded_dim.arg(),
        };
        // SAFETY: `selected` names rows, and each has its halves and its terms.
        unsafe {
            self.kernels.pack_rows(
                Grid::covering(count * WARP),
                rows,
                selected,
                count,
                packing,
                &halves,
                &terms,
            )
        }?;
        Ok(Rounded {
            halves,
            terms,
            row_bytes: 2 * padded_dim,
        })
    }
}
