//! The centres and scales in which the filter sees rows.

use super::table::{DeviceRows, Table};
use crate::compute::Result;
use crate::compute::cuda::abi::{self, Address, Arg, Frame};
use crate::compute::cuda::{Buffer, Gpu, Grid};
use crate::compute::search::FilterKind;
use crate::compute::search::brute_force::{SAMPLE, Scaling, usual_reach};
use crate::compute::sums::PARTS;
use crate::data::Float;

/// Half precision keeps the digits of rows that are this much shorter than the longest.
const HALF_RANGE: f64 = 65_536.0;

/// A centre and a scale for each ball, or one for all batches.
pub struct Frames {
    pub on_device: Buffer<Frame>,
    pub scalings: Vec<Scaling>,
}

/// Some rows, as the first `count` of these buffers name them.
#[derive(Clone, Copy)]
pub struct Selection<'a> {
    pub count: usize,
    /// `None` for all rows in their own order.
    pub rows: Option<&'a Buffer<u32>>,
    /// Each one's ball, if they lie in balls.
    pub balls: Option<&'a Buffer<u64>>,
}

impl<'a> Selection<'a> {
    pub fn new(rows: &'a Buffer<u32>, balls: Option<&'a Buffer<u64>>) -> Self {
        Self {
            count: rows.len(),
            rows: Some(rows),
            balls,
        }
    }

    /// The kernels' `Frames` for these rows.
    pub fn in_frames(self, frames: &Buffer<Frame>) -> abi::Frames {
        abi::Frames {
            all: frames.arg(),
            balls: self.balls.arg(),
        }
    }
}

impl Frames {
    /// The one frame of all points, or `None` if they lie too far out. Also counts their `zeros`.
    pub fn of_all<T: Float>(
        gpu: &Gpu,
        table: &Table<T>,
        kind: FilterKind,
        centre: Address,
        zeros: Option<&Buffer<u32>>,
    ) -> Result<Option<Self>> {
        let all = Selection {
            count: table.order.len(),
            rows: None,
            balls: None,
        };
        let longest = || {
            table
                .reaches(gpu, &[centre], all, zeros)
                .map(|reaches| reaches[0])
        };
        let usual = || -> Result<Option<f64>> {
            let count = all.count.min(SAMPLE);
            let rows = Vec::from_iter((0..count).map(|index| (index * all.count / count) as u32));
            let (rows, frames) = (gpu.upload(&rows)?, unscaled(gpu, &[centre])?);
            let offsets = table.offsets(gpu, &table.rows, &frames, Selection::new(&rows, None))?;
            Ok(usual_reach(
                offsets.into_iter().map(|offset| table.reach(offset)),
            ))
        };
        let reach = match kind {
            // Balls take care of wild rows.
            FilterKind::Euclidean => longest()?,
            FilterKind::InnerProduct => {
                let longest = longest()?;
                usual()?
                    .filter(|usual| longest > HALF_RANGE * usual)
                    .unwrap_or(longest)
            }
            FilterKind::Manhattan => usual()?.map_or_else(longest, Ok)?,
        };
        Self::new(gpu, table, kind, &[centre], vec![reach])
    }

    /// The frames of balls, each scaled to its `members`.
    pub fn fit<T: Float>(
        gpu: &Gpu,
        table: &Table<T>,
        centres: &[Address],
        members: Selection,
    ) -> Result<Option<Self>> {
        let reaches = table.reaches(gpu, centres, members, None)?;
        Self::new(gpu, table, FilterKind::Euclidean, centres, reaches)
    }

    fn new<T>(
        gpu: &Gpu,
        table: &Table<T>,
        kind: FilterKind,
        centres: &[Address],
        reaches: Vec<f64>,
    ) -> Result<Option<Self>> {
        let scaling = |reach| Scaling::new::<T>(kind, reach, table.rows.dim);
        let Some(scalings) = reaches.into_iter().map(scaling).collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        let frames = centres.iter().zip(&scalings);
        let frames = frames.map(|(&centre, scaling)| Frame {
            centre,
            scale: scaling.scale,
        });
        Ok(Some(Self {
            on_device: gpu.upload(&Vec::from_iter(frames))?,
            scalings,
        }))
    }
}

/// Frames that serve only to measure from.
fn unscaled(gpu: &Gpu, centres: &[Address]) -> Result<Buffer<Frame>> {
    gpu.upload(&Vec::from_iter(
        centres.iter().map(|&centre| Frame { centre, scale: 1.0 }),
    ))
}

impl<T: Float> Table<T> {
    /// Each selected row's offset from its frame's centre: the squared distance, or under L1 the
    /// largest difference.
    pub(super) fn offsets(
        &self,
        gpu: &Gpu,
        rows: &DeviceRows<T>,
        frames: &Buffer<Frame>,
        selection: Selection,
    ) -> Result<Vec<T>> {
        let offsets = gpu.allocate::<T>(selection.count)?;
        // SAFETY: the selection names rows, each with one of the frames or none, and an offset.
        unsafe {
            self.kernels.measure_offsets(
                Grid::covering(selection.count * PARTS),
                rows,
                selection.rows,
                selection.count,
                selection.in_frames(frames),
                &offsets,
                None::<&Buffer<T>>,
                None::<&Buffer<u32>>,
            )
        }?;
        gpu.download(&offsets)
    }

    /// How far each centre's selected points reach. Also counts the `zeros` among them.
    fn reaches(
        &self,
        gpu: &Gpu,
        centres: &[Address],
        points: Selection,
        zeros: Option<&Buffer<u32>>,
    ) -> Result<Vec<f64>> {
        let frames = unscaled(gpu, centres)?;
        let largest = gpu.filled::<T>(centres.len(), 0)?;
        // SAFETY: the selection names points and frames, and each frame has a largest offset.
        unsafe {
            self.kernels.measure_offsets(
                Grid::covering(points.count * PARTS),
                &self.rows,
                points.rows,
                points.count,
                points.in_frames(&frames),
                None::<&Buffer<T>>,
                &largest,
                zeros,
            )
        }?;
        let largest = gpu.download(&largest)?.into_iter();
        Ok(largest.map(|offset| self.reach(offset)).collect())
    }

    fn reach(&self, offset: T) -> f64 {
        match self.form.metric.filter() {
            Some(FilterKind::Manhattan) => offset.into(),
            Some(FilterKind::Euclidean | FilterKind::InnerProduct) | None => offset.into().sqrt(),
        }
    }
}
