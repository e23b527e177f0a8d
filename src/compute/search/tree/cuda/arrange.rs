//! Turns rows as they came into points in curve order. Cosine takes their directions, and long rows
//! are ordered by a few of their columns; see `kernels/search/tree/wide.cu`.

use super::order::{Curve, Ordered};
use super::space::Builder;
use crate::compute::Result;
use crate::compute::cuda::{Buffer, Grid, Module, WARP};
use crate::compute::search::cloud::DeviceCloud;
use crate::compute::search::survey::KEY_COLUMNS;
use crate::compute::sums::PARTS;
use crate::data::Float;

// A team of lanes reads a row, and each lane selects one column.
const _: () = assert!(KEY_COLUMNS == PARTS);

/// A cloud in order, and the curve that ordered it if none was given.
pub struct Arranged {
    pub ordered: Ordered,
    pub curve: Option<Curve>,
    /// By row.
    pub batches: Option<Buffer<u32>>,
}

impl Builder {
    /// Only long rows have `columns`.
    pub fn arrange<T: Float>(
        &self,
        mut cloud: DeviceCloud<T>,
        columns: Option<&Buffer<u32>>,
        curve: Option<&Curve>,
    ) -> Result<Arranged> {
        if let Some(kernels) = &self.normalising {
            cloud.coordinates = self.directions(kernels, cloud.coordinates, cloud.count)?;
        }
        let Some((kernels, columns)) = self.wide.as_ref().zip(columns) else {
            return Ok(self.along(cloud, curve)?.0);
        };
        let gpu = self.gpu;
        let count = cloud.count;
        let selected = gpu.allocate::<T>(count * KEY_COLUMNS)?;
        let has_gaps = gpu.filled::<u32>(1, 0)?;
        let by_team = |rows: usize| Grid::covering(rows * PARTS);
        let values = cloud.coordinates;
        // SAFETY: the columns are the cloud's, and each row has room for all of them.
        unsafe {
            kernels.select_columns(
                by_team(count),
                &values,
                count,
                columns,
                &selected,
                &has_gaps,
            )
        }?;
        let keyed = DeviceCloud {
            coordinates: selected,
            dim: KEY_COLUMNS,
            ..cloud
        };
        let (mut arranged, rows) = self.along(keyed, curve)?;
        let places = count.next_multiple_of(WARP);
        let Arranged {
            ordered, batches, ..
        } = &mut arranged;
        ordered.is_whole &= gpu.read(&has_gaps, 0)? == 0;
        ordered.points = gpu.allocate(places * self.space.point_bytes())?;
        // SAFETY: `rows` orders the cloud's rows, and the points are padded to whole leaves.
        unsafe {
            kernels.gather_wide_points(
                by_team(places),
                &values,
                &*batches,
                &rows,
                count,
                &ordered.points,
            )
        }?;
        Ok(arranged)
    }

    /// Also gives the row at each place.
    fn along<T: Float>(
        &self,
        cloud: DeviceCloud<T>,
        given: Option<&Curve>,
    ) -> Result<(Arranged, Buffer<u32>)> {
        let mut own = None;
        let curve = match given {
            Some(curve) => curve,
            None => own.insert(self.curve(&cloud)?),
        };
        let (ordered, rows) = self.order(&cloud, curve)?;
        let arranged = Arranged {
            ordered,
            curve: own,
            batches: cloud.batches,
        };
        Ok((arranged, rows))
    }

    fn directions<T: Float>(
        &self,
        kernels: &Module,
        values: Buffer<T>,
        count: usize,
    ) -> Result<Buffer<T>> {
        let values = self.gpu.owned(values)?;
        let kinds = self.gpu.allocate::<u8>(count)?;
        let unread = self.gpu.allocate::<u32>(1)?;
        let grid = Grid::covering(count * PARTS);
        // SAFETY: there are `count` rows and kinds.
        unsafe { kernels.classify_rows(grid, &values, count, self.space.dim(), &kinds, &unread) }?;
        Ok(values)
    }
}
