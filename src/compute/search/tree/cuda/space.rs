//! The search kernels for one precision and dimension, and the sizes of their structs.

use std::ops::RangeInclusive;

use super::{farthest, query};
use crate::compute::cuda::primitives::Primitives;
use crate::compute::cuda::{Gpu, Grid, Module, Program, Variant};
use crate::compute::search::brute_force::cuda::Form;
use crate::compute::search::survey::KEY_COLUMNS;
use crate::compute::search::tree::geometry::{Geometry, ZERO_ROW_AT};
use crate::compute::search::{MAX_TREE_DIM, Metric, Norm};
use crate::compute::{Result, Timings};
use crate::data::Float;

/// The longest row that the kernels take. A warp keeps a box, which is two rows, in shared memory.
pub const MAX_ROW_BYTES: usize = 8192;
/// Up to here a lane holds a row in registers, and a warp 32 in shared memory.
pub const MAX_HELD_ROW_BYTES: usize = 512;
/// Up to here a lane holds several rows in registers, and a key has room for every column.
const MAX_NARROW_DIM: usize = 12;
/// Where sorting networks are quicker than heaps: the lengths of the lists, the most dimensions,
/// the fewest queries, and the most points for each of those.
const NETWORK_LISTS: RangeInclusive<usize> = 4..=64;
const NETWORK_DIM: usize = 4;
const NETWORK_QUERIES: usize = 1024;
const NETWORK_SPARSITY: usize = 4;
/// The keys that a lane of a network has room for.
const WAITING_KEYS: usize = 41;
/// Distinct points that share a key in runs longer than this are ordered again. Shorter runs cost a
/// few leaves.
pub const CROWD: usize = 128;

/// What specialises a kernel.
#[derive(Clone, Copy)]
pub struct Space {
    /// Bytes in a coordinate.
    pub width: usize,
    pub geometry: Geometry,
}

impl Space {
    pub fn of<T: Float>(geometry: Geometry) -> Self {
        Self {
            width: size_of::<T>(),
            geometry,
        }
    }

    pub fn under(metric: Metric, width: usize, dim: usize) -> Self {
        let geometry = Geometry::of(metric, dim).expect("boxes bound this metric");
        Self { width, geometry }
    }

    pub fn dim(self) -> usize {
        self.geometry.dim
    }

    pub fn is_wide(self) -> bool {
        self.dim() > MAX_NARROW_DIM
    }

    /// The space of the columns that put the points in order.
    pub fn of_keys(self) -> Self {
        match (self.is_wide(), self.geometry.is_angular) {
            (true, _) => Self::under(Metric::L2, self.width, KEY_COLUMNS),
            (false, true) => self,
            (false, false) => Self::under(Metric::L2, self.width, self.dim()),
        }
    }

    /// The longest list kept in a heap. Past it a pool for each query is quicker, though not for long
    /// rows, which it reads again for every query.
    pub fn heap_limit(self) -> usize {
        if self.is_wide() { 80 } else { 40 }
    }

    /// Warps in a block, if their heaps fit. Small blocks free their memory soonest.
    pub fn max_warps(self) -> usize {
        if self.is_wide() { 1 } else { 2 }
    }

    fn vector_bytes(self) -> usize {
        (self.dim() * self.width).next_multiple_of(if self.is_wide() { 16 } else { 1 })
    }

    pub fn point_bytes(self) -> usize {
        (self.vector_bytes() + 4).next_multiple_of(16)
    }

    pub fn box_bytes(self) -> usize {
        (2 * self.vector_bytes() + 4).next_multiple_of(16)
    }

    pub fn frame_bytes(self) -> usize {
        2 * self.dim() * self.width
    }

    pub fn rank_bytes(self) -> usize {
        2 * self.width
    }

    pub fn program(self, file: &'static str) -> Program {
        let is_l1 = match self.geometry.norm {
            Norm::L1 => true,
            Norm::SquaredL2 => false,
        };
        Program::new(file)
            .define("DOUBLE", self.width == 8)
            .define("DIM", self.dim())
            .define("L1", is_l1)
            .define("COSINE", self.geometry.is_angular)
            .define("ZERO_ROW_AT", ZERO_ROW_AT as usize)
            .define("IN_PARTS", self.geometry.adds_in_parts)
            .define("WIDE", self.is_wide())
            .define("LONG", self.dim() * self.width > MAX_HELD_ROW_BYTES)
            .define("POINT_BYTES", self.point_bytes())
            .define("BOX_BYTES", self.box_bytes())
            .define("FRAME_BYTES", self.frame_bytes())
            .define("RANK_BYTES", self.rank_bytes())
    }

    fn order_program(self) -> Program {
        self.of_keys()
            .program("search/tree/order.cu")
            .define("CROWD", CROWD)
    }

    fn wide_program(self) -> Option<Program> {
        self.is_wide().then(|| self.program("search/tree/wide.cu"))
    }

    /// Brute force's, so that both methods get the same directions.
    fn normalising_program(self) -> Option<Program> {
        let form = Form {
            is_f64: self.width == 8,
            metric: Metric::Cosine,
        };
        (self.geometry.is_angular).then(|| form.program("search/brute_force/rows.cu"))
    }

    pub fn traversal_program(self, file: &'static str, batched: bool) -> Program {
        self.program(file)
            .define("BATCHED", batched)
            .define("MAX_WARPS", self.max_warps())
    }

    pub fn search_program(self, batched: bool) -> Program {
        self.traversal_program("search/tree/search.cu", batched)
            .define("HEAP_LIMIT", self.heap_limit())
    }

    /// The program with sorting networks, if it suits lists of up to `longest`. A warp has numbers
    /// for 64 leaves, which serves queries that lie as close as the points, in few dimensions.
    pub fn network_program(
        self,
        longest: Option<usize>,
        [queries, points]: [usize; 2],
        batched: bool,
    ) -> Option<Program> {
        let longest = longest.filter(|longest| NETWORK_LISTS.contains(longest))?;
        let are_close = queries >= NETWORK_QUERIES.max(points / NETWORK_SPARSITY);
        (are_close && self.dim() <= NETWORK_DIM).then(|| {
            self.traversal_program("search/tree/network.cu", batched)
                .define("WAITING", WAITING_KEYS)
                .define("SLOTS", longest.next_power_of_two().max(8))
        })
    }

    /// The slots that a lane of a network needs, for its list and before that for its waiting keys.
    pub fn network_capacity(self, longest: usize) -> usize {
        longest.max((WAITING_KEYS * size_of::<u32>()).div_ceil(self.rank_bytes()))
    }

    pub fn components_program(self, batched: bool) -> Program {
        self.traversal_program("search/tree/components.cu", batched)
    }

    pub fn sampling_program(self) -> Program {
        self.program("search/tree/farthest.cu")
            .define("CANDIDATES", farthest::CANDIDATES)
            .define("BUCKETS", farthest::BUCKETS)
            .define("THREADS", Grid::THREADS)
    }
}

/// The programs that a click on a cloud needs.
pub fn usual_programs() -> impl Iterator<Item = Program> {
    let spaces = [4, 8].map(|width| Space::under(Metric::L2, width, 3));
    spaces
        .into_iter()
        .flat_map(|space| [space.order_program(), space.search_program(false)])
}

/// Between them these take every branch of the preprocessor. Shared memory and registers grow with
/// the dimension, so the longest rows of each kind bound the rest.
pub fn variants() -> impl Iterator<Item = Variant> {
    let forms = [
        (Space::under(Metric::L1, 4, 1), true),
        (Space::under(Metric::L2, 4, 3), false),
        (Space::under(Metric::L1, 8, 3), false),
        (Space::under(Metric::Cosine, 8, MAX_NARROW_DIM), true),
        (Space::under(Metric::Cosine, 4, MAX_NARROW_DIM + 1), false),
        (Space::under(Metric::L2, 8, MAX_HELD_ROW_BYTES / 8), true),
        (Space::under(Metric::L2, 8, MAX_ROW_BYTES / 8), true),
    ];
    let searches = forms.into_iter().flat_map(|(space, batched)| {
        let heaps = (1..=space.heap_limit()).map(|k| query::heap_grid(space, k));
        // A small cloud cuts a pool to any size, and one of more entries than this lies in scratch
        // memory.
        let pools = (1..=query::SHARED_BYTES).map(|capacity| query::pool_grid(space, capacity).0);
        [
            space.order_program().into(),
            Variant::from(space.search_program(batched))
                .launching("search_heaps", heaps)
                .launching("search_pools", pools),
            space.sampling_program().into(),
        ]
        .into_iter()
        .chain(space.wide_program().map(Variant::from))
    });
    let components = [(4, 3, false), (8, MAX_TREE_DIM, true)].map(|(width, dim, batched)| {
        Space::under(Metric::L2, width, dim)
            .components_program(batched)
            .into()
    });
    let networks = [
        (
            Space::under(Metric::L2, 4, 3),
            *NETWORK_LISTS.start(),
            false,
        ),
        (
            Space::under(Metric::Cosine, 8, NETWORK_DIM),
            *NETWORK_LISTS.end(),
            true,
        ),
    ]
    .into_iter()
    .filter_map(|(space, longest, batched)| {
        let program = space.network_program(Some(longest), [NETWORK_QUERIES; 2], batched)?;
        let grids = (1..=longest).map(|k| query::heap_grid(space, space.network_capacity(k)));
        Some(Variant::from(program).launching("search_networks", grids))
    });
    searches.chain(components).chain(networks)
}

/// What it takes to order points and build trees in one space.
pub struct Builder {
    pub gpu: &'static Gpu,
    pub space: Space,
    /// For the space of the keys.
    pub kernels: Module,
    pub wide: Option<Module>,
    pub normalising: Option<Module>,
    pub primitives: Primitives,
}

impl Builder {
    pub fn load(gpu: &'static Gpu, space: Space, timings: &mut Timings) -> Result<Self> {
        let mut load = |program| gpu.module(program, timings);
        Ok(Self {
            gpu,
            space,
            kernels: load(space.order_program())?,
            wide: space.wide_program().map(&mut load).transpose()?,
            normalising: space.normalising_program().map(&mut load).transpose()?,
            primitives: Primitives::load(gpu, timings)?,
        })
    }
}
