//! Where a search on the GPU writes its lists; see `kernels/search/rank.cuh`.

use bytemuck::Zeroable;

use crate::compute::Result;
use crate::compute::cuda::abi::{self, Address, Arg};
use crate::compute::cuda::{Buffer, Gpu};
use crate::data::Float;

/// The shape of the result: lists of `longest` entries, or of the lengths between `offsets`.
#[derive(Clone, Copy, Default)]
pub struct Shape<'a> {
    pub offsets: Option<&'a Buffer<u64>>,
    pub longest: usize,
    pub total: usize,
}

impl Shape<'_> {
    /// Makes room for the indices and distances, and has `write` find them.
    pub fn fill<T: Float>(
        self,
        gpu: &Gpu,
        write: impl FnOnce(Columns<T>) -> Result<()>,
    ) -> Result<(Buffer<u32>, Buffer<T>)> {
        let indices = gpu.allocate(self.total)?;
        let distances = gpu.allocate(self.total)?;
        write(Columns::Neighbours {
            indices: &indices,
            distances: &distances,
        })?;
        Ok((indices, distances))
    }
}

/// Arrays with a value for each entry of the lists.
#[derive(Clone, Copy)]
pub enum Columns<'a, T> {
    /// For a search that only counts.
    None,
    Neighbours {
        indices: &'a Buffer<u32>,
        distances: &'a Buffer<T>,
    },
    /// These have no value for padding, so every list must be sure to fill.
    Edges {
        of_query: &'a Buffer<i64>,
        of_point: &'a Buffer<i64>,
    },
}

/// Lists of one length that stay on the GPU, at the precision and scale of the search.
pub struct GpuLists {
    pub indices: Buffer<u32>,
    distances: Box<dyn Arg<Address>>,
    pub is_f64: bool,
}

impl GpuLists {
    pub fn new<T: Float>((indices, distances): (Buffer<u32>, Buffer<T>)) -> Self {
        Self {
            indices,
            distances: Box::new(distances),
            is_f64: size_of::<T>() == size_of::<f64>(),
        }
    }

    pub fn distances(&self) -> Address {
        self.distances.arg()
    }
}

/// The kernels' `Lists`.
pub struct Lists<'a, T> {
    pub shape: Shape<'a>,
    pub columns: Columns<'a, T>,
    pub limit: f64,
}

impl<T> Arg<abi::Lists> for Lists<'_, T> {
    fn arg(&self) -> abi::Lists {
        let offsets = self.shape.offsets.arg();
        let k = self.shape.longest.arg();
        let bare = abi::Lists {
            offsets,
            k,
            limit: self.limit,
            ..Zeroable::zeroed()
        };
        match self.columns {
            Columns::None => bare,
            Columns::Neighbours { indices, distances } => abi::Lists {
                indices: indices.arg(),
                distances: distances.arg(),
                ..bare
            },
            Columns::Edges { of_query, of_point } => abi::Lists {
                of_query: of_query.arg(),
                of_point: of_point.arg(),
                ..bare
            },
        }
    }
}
