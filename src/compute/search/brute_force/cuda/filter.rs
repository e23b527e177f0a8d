//! The filter on the GPU: points in 16 bits; see `kernels/search/brute_force/filter.cu`.

use super::balls::Balls;
use super::frames::{Frames, Selection};
use super::piles::Piles;
use super::programs::{CHUNK, FILTER, Staging};
use super::table::{DeviceRows, Table};
use crate::compute::cuda::abi::{self, Arg, Halves};
use crate::compute::cuda::{Buffer, Gpu, Grid, Module, WARP};
use crate::compute::host::Cached;
use crate::compute::search::brute_force::{Scaling, Side};
use crate::compute::{Phase, Result, Timings};
use crate::data::Float;

pub struct Filter<T> {
    pub kernels: Module,
    pub staging: Staging,
    /// All of the points, in the table's order.
    pub top: Level,
    /// Under cosine. Each is every query's candidate, until they are known as a pile.
    pub zero_rows: usize,
    /// Found once they have got in the way.
    pub piles: Cached<Option<Piles>>,
    /// The top level's frame points to it.
    _centre: Buffer<T>,
}

/// The batches, or a set of balls, as the filter sees their points.
pub struct Level {
    pub frames: Frames,
    pub points: Rounded,
    /// The balls inside these, which are found once their crowds have got in the way.
    pub inner: Cached<Option<Balls>>,
}

/// Rows in 16 bits, and their `Terms`.
pub struct Rounded {
    halves: Buffer<u16>,
    pub terms: Buffer<[f32; 2]>,
    row_bytes: usize,
}

impl<T: Float> Filter<T> {
    /// `None` where the metric, the GPU or the size of the values allows no filter.
    pub fn new(gpu: &Gpu, table: &Table<T>, timings: &mut Timings) -> Result<Option<Self>> {
        let (rows, count) = (&table.rows, table.order.len());
        let kind = table.form.metric.filter().filter(|_| count > 0);
        let staging = kind.and_then(|kind| Staging::of(gpu.limits, kind));
        let Some((kind, staging)) = kind.zip(staging) else {
            return Ok(None);
        };
        let kernels = gpu.module(table.form.filter(staging), timings)?;
        gpu.measure(timings, Phase::Build, || {
            let centre = gpu.allocate::<T>(rows.dim)?;
            // SAFETY: there are `count` rows, at least one, and the centre has their dimension.
            unsafe {
                table
                    .kernels
                    .find_centre(Grid::covering(rows.dim * WARP), rows, count, &centre)
            }?;
            let has_zeros = table.form.metric.normalises_rows();
            let zeros = has_zeros.then(|| gpu.filled::<u32>(1, 0)).transpose()?;
            let Some(frames) = Frames::of_all(gpu, table, kind, centre.arg(), zeros.as_ref())?
            else {
                return Ok(None);
            };
            let zero_rows = zeros.map_or(Ok(0), |zeros| gpu.read(&zeros, 0))? as usize;
            let points = frames.round(
                gpu,
                &kernels,
                rows,
                Selection::new(&table.order, None),
                Side::Points,
            )?;
            Ok(Some(Self {
                kernels,
                staging,
                top: Level {
                    frames,
                    points,
                    inner: Cached::default(),
                },
                zero_rows,
                piles: Cached::default(),
                _centre: centre,
            }))
        })
    }
}

impl Frames {
    /// Rounds the selected rows, in that order. The selection must list them.
    pub(super) fn round<T>(
        &self,
        gpu: &Gpu,
        kernels: &Module,
        rows: &DeviceRows<T>,
        selection: Selection,
        side: Side,
    ) -> Result<Rounded> {
        let count = selection.count;
        let padded_dim = rows.dim.next_multiple_of(CHUNK);
        let halves = gpu.allocate((count + FILTER.queries) * padded_dim)?;
        let terms = gpu.allocate(count)?;
        // These are the same in every frame.
        let Scaling {
            residual_weight,
            norm_weight,
            floor,
            longest,
            ..
        } = self.scalings[0];
        let packing = abi::Packing {
            residual_weight,
            norm_weight,
            longest,
            floor,
            padded_dim: padded_dim.arg(),
            are_queries: (side == Side::Queries).arg(),
        };
        let selected = selection.rows.expect("only listed rows are rounded");
        // SAFETY: the selection names rows and frames, and each row has its halves and its terms.
        unsafe {
            kernels.pack_rows(
                Grid::covering(count * WARP),
                rows,
                selected,
                count,
                selection.in_frames(&self.on_device),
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

impl Rounded {
    /// The kernels' `Halves`, with these rows as the queries.
    pub fn against(&self, points: &Self) -> Halves {
        Halves {
            queries: self.halves.arg(),
            points: points.halves.arg(),
            point_terms: points.terms.arg(),
            row_bytes: points.row_bytes.arg(),
        }
    }
}
