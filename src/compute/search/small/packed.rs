//! Rows as the kernels for small batches read them; see `kernels/search/small/packed.cuh`.

use crate::compute::cuda::abi::{Arg, PackedRows, Pointer};
use crate::compute::cuda::{Buffer, Gpu, Grid, Program, WARP};
use crate::compute::search::{Metric, brute_force};
use crate::compute::sums::PARTS;
use crate::compute::{Result, Timings};
use crate::data::Float;

/// Values that a lane reads at once.
const QUAD: usize = 4;

/// What specialises a kernel.
#[derive(Clone, Copy)]
pub struct Form {
    pub is_f64: bool,
    pub metric: Metric,
    pub dim: usize,
}

impl Form {
    pub fn of<T>(metric: Metric, dim: usize) -> Self {
        Self {
            is_f64: size_of::<T>() == 8,
            metric,
            dim,
        }
    }

    /// Whether terms are added in the order of the axes, and not in partial sums.
    pub fn is_in_order(self) -> bool {
        self.metric.tree_norm(self.dim).is_some()
    }

    pub fn padded_dim(self) -> usize {
        self.dim
            .next_multiple_of(if self.is_in_order() { QUAD } else { PARTS })
    }

    /// The registers that a value takes.
    pub fn words(self) -> usize {
        if self.is_f64 { 2 } else { 1 }
    }

    fn with_metric(self, file: &'static str) -> Program {
        let Self { is_f64, metric, .. } = self;
        brute_force::cuda::Form { is_f64, metric }.program(file)
    }

    pub fn program(self, file: &'static str) -> Program {
        self.with_metric(file)
            .define("IN_ORDER", self.is_in_order())
    }
}

pub fn program(form: Form) -> Program {
    form.program("search/small/pack.cu")
}

pub struct Packed<T> {
    quads: Buffer<T>,
    kinds: Option<Buffer<u8>>,
    row_quads: usize,
}

impl<T> Arg<PackedRows> for Packed<T> {
    fn arg(&self) -> PackedRows {
        PackedRows {
            quads: self.quads.arg(),
            kinds: self.kinds.arg(),
            row_quads: self.row_quads.arg(),
        }
    }
}

impl<T: Float> Packed<T> {
    /// Also tells whether every value is finite and of a safe size, which takes the only wait.
    pub fn new(
        gpu: &Gpu,
        form: Form,
        points: Buffer<T>,
        queries: Option<Buffer<T>>,
    ) -> Result<(Self, Option<Self>, bool)> {
        let mut packed = None;
        let queue = |is_unusual| {
            let pack = |values| Self::queue(gpu, form, values, is_unusual);
            packed = Some((pack(points)?, queries.map(pack).transpose()?));
            Ok(())
        };
        let is_ordinary = gpu.with_mailbox(1, queue, |is_unusual| is_unusual[0] == 0)?;
        let (points, queries) = packed.expect("both were queued");
        Ok((points, queries, is_ordinary))
    }

    fn queue(
        gpu: &Gpu,
        form: Form,
        mut values: Buffer<T>,
        is_unusual: Pointer<u32>,
    ) -> Result<Self> {
        let load = |program| gpu.module(program, &mut Timings::discarded());
        let count = values.len() / form.dim;
        let grid = Grid::covering((count + WARP) * PARTS);
        let mut kinds = None;
        if form.metric.normalises_rows() {
            // The kernel scales the rows where they lie.
            values = gpu.owned(values)?;
            let kinds = &*kinds.insert(gpu.allocate(count)?);
            let kernels = load(form.with_metric("search/brute_force/rows.cu"))?;
            // SAFETY: there are `count` rows and kinds.
            unsafe { kernels.classify_rows(grid, &values, count, form.dim, kinds, is_unusual) }?;
        }
        let packed = Self {
            quads: gpu.allocate((count + WARP).next_multiple_of(WARP) * form.padded_dim())?,
            kinds,
            row_quads: form.padded_dim() / QUAD,
        };
        // SAFETY: there are `count` rows, and room for them and 32 more, in whole groups of 32.
        unsafe {
            load(program(form))?.pack_quads(grid, &values, count, form.dim, &packed, is_unusual)
        }?;
        Ok(packed)
    }
}
