//! The search kernels for one precision and dimension, and the sizes of their structs.

use super::{farthest, query};
use crate::compute::cuda::primitives::Primitives;
use crate::compute::cuda::{Gpu, Module, Program, Variant};
use crate::compute::search::{MAX_TREE_DIM, Norm};
use crate::compute::{Result, Timings};
use crate::data::Float;

/// Distinct points that share a key in runs longer than this are ordered again. Shorter runs cost a
/// few leaves.
pub const CROWD: usize = 128;
/// The longest list kept in a heap: a warp's 32 heaps must leave shared memory for other warps.
pub const HEAP_LIMIT: usize = 80;
/// Warps in a block of the heap kernel, if their heaps fit. Small blocks free their memory soonest.
pub const MAX_WARPS: usize = 2;

/// What specialises a kernel.
#[derive(Clone, Copy)]
pub struct Space {
    /// Bytes in a coordinate.
    pub width: usize,
    pub dim: usize,
}

impl Space {
    pub fn of<T: Float>(dim: usize) -> Self {
        Self {
            width: size_of::<T>(),
            dim,
        }
    }

    pub fn point_bytes(self) -> usize {
        (self.dim * self.width + 4).next_multiple_of(16)
    }

    pub fn box_bytes(self) -> usize {
        (2 * self.dim * self.width + 4).next_multiple_of(16)
    }

    pub fn frame_bytes(self) -> usize {
        2 * self.dim * self.width
    }

    pub fn rank_bytes(self) -> usize {
        2 * self.width
    }

    pub fn program(self, file: &'static str, norm: Norm) -> Program {
        let is_l1 = match norm {
            Norm::L1 => true,
            Norm::SquaredL2 => false,
        };
        Program::new(file)
            .define("DOUBLE", self.width == 8)
            .define("DIM", self.dim)
            .define("L1", is_l1)
            .define("POINT_BYTES", self.point_bytes())
            .define("BOX_BYTES", self.box_bytes())
            .define("FRAME_BYTES", self.frame_bytes())
            .define("RANK_BYTES", self.rank_bytes())
    }

    fn order_program(self) -> Program {
        // L1 tells distinct points apart where their squared distance would underflow.
        self.program("search/tree/order.cu", Norm::L1)
            .define("CROWD", CROWD)
    }

    pub fn search_program(self, norm: Norm, batched: bool) -> Program {
        let program = self
            .program("search/tree/search.cu", norm)
            .define("BATCHED", batched);
        program
            .define("HEAP_LIMIT", HEAP_LIMIT)
            .define("MAX_WARPS", MAX_WARPS)
    }
}

/// The programs that a click on a cloud needs.
pub fn usual_programs() -> impl Iterator<Item = Program> {
    let spaces = [4, 8].map(|width| Space { width, dim: 3 });
    spaces.into_iter().flat_map(|space| {
        [
            space.order_program(),
            space.search_program(Norm::SquaredL2, false),
        ]
    })
}

/// Between them these take every branch of the preprocessor. Shared memory and registers grow with
/// the dimension, so the most dimensions in each precision bound the rest.
pub fn variants() -> impl Iterator<Item = Variant> {
    let forms = [
        (Space { width: 4, dim: 1 }, Norm::L1, true),
        (Space { width: 4, dim: 3 }, Norm::SquaredL2, false),
        (Space { width: 8, dim: 3 }, Norm::L1, false),
        (
            Space {
                width: 4,
                dim: MAX_TREE_DIM,
            },
            Norm::SquaredL2,
            true,
        ),
        (
            Space {
                width: 8,
                dim: MAX_TREE_DIM,
            },
            Norm::SquaredL2,
            true,
        ),
    ];
    forms.into_iter().flat_map(|(space, norm, batched)| {
        let heaps = (1..=HEAP_LIMIT).map(|k| query::heap_grid(space, k));
        // A small cloud cuts a pool to any size, and one of more entries than this lies in scratch
        // memory.
        let pools = (1..=query::SHARED_BYTES).map(|capacity| query::pool_grid(space, capacity));
        let search = Variant::from(space.search_program(norm, batched));
        [
            space.order_program().into(),
            search
                .launching("search_heaps", heaps)
                .launching("search_pools", pools),
            Variant::from(space.program("search/tree/farthest.cu", norm))
                .launching("sample_farthest", [farthest::grid(1)]),
        ]
    })
}

/// What it takes to order points and build trees in one space.
pub struct Builder {
    pub gpu: &'static Gpu,
    pub space: Space,
    pub kernels: Module,
    pub primitives: Primitives,
}

impl Builder {
    pub fn load(gpu: &'static Gpu, space: Space, timings: &mut Timings) -> Result<Self> {
        let kernels = gpu.module(space.order_program(), timings)?;
        Ok(Self {
            gpu,
            space,
            kernels,
            primitives: Primitives::load(gpu, timings)?,
        })
    }
}
