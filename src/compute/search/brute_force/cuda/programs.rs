//! The kernels of a brute-force search, and the shapes of their tiles.

use super::farthest;
use crate::compute::cuda::{Grid, HOPPER, Limits, Program, Variant};
use crate::compute::search::brute_force::LARGEST_L1_VALUE;
use crate::compute::search::{FilterKind, Metric};

/// The sizes that the host shares with a kernel that scores pairs.
#[derive(Clone, Copy)]
pub struct Tiling {
    pub queries: usize,
    pub points: usize,
    pub threads: usize,
    /// Minima that a block gives for each query.
    pub groups: usize,
    /// More blocks than this would only slow the sort of a lone query's minima.
    pub spare_splits: usize,
    /// Whether it keeps every distance, so that a large sample can give the bound.
    pub stores_distances: bool,
    /// Dimensions of one pair that cost as much as handling one candidate.
    pub candidate_cost: usize,
    /// Pairs times dimensions that the slowest multiprocessor scores in a third of a second, in 32
    /// and in 64 bits.
    pub first_work: [usize; 2],
}

pub const FILTER: Tiling = Tiling {
    queries: 256,
    points: 128,
    threads: 256,
    groups: 8,
    spare_splits: 64,
    stores_distances: false,
    candidate_cost: 50_000,
    first_work: [1 << 36; 2],
};
/// Under L1 the same kernels score without the tensor cores.
const L1_FILTER: Tiling = Tiling {
    candidate_cost: 10_000,
    first_work: [1 << 34; 2],
    ..FILTER
};
pub const DIRECT: Tiling = Tiling {
    queries: 64,
    points: 32,
    threads: 256,
    groups: 16,
    spare_splits: 64,
    stores_distances: false,
    candidate_cost: 8_000,
    first_work: [1 << 33, 1 << 28],
};
pub const STREAM: Tiling = Tiling {
    queries: 8,
    points: 256,
    threads: 256,
    groups: 8,
    spare_splits: 32,
    stores_distances: true,
    candidate_cost: 8_000,
    first_work: [1 << 31, 1 << 28],
};

/// Halves of a row that the filter stages at once: one 128-byte line.
pub const CHUNK: usize = 64;
const STAGE_BYTES: usize = (FILTER.queries + FILTER.points) * CHUNK * 2;
const WARPGROUP: usize = 128;
/// The biases and the two barriers of each of eight stages, between warpgroups.
const SIGNAL_BYTES: usize = 8 * (4 * FILTER.points + 16);
/// Ampere, whose tensor instructions and asynchronous copies the filter uses.
const OLDEST_FILTER: i32 = 80;

/// How the filter spends a block's threads and shared memory.
#[derive(Clone, Copy)]
pub struct Staging {
    /// Whether a further warpgroup copies for the others, as on Hopper.
    has_warpgroups: bool,
    stages: usize,
    pub queue: usize,
}

impl Staging {
    const HOPPER: Self = Self {
        has_warpgroups: true,
        stages: 4,
        queue: 2560,
    };
    const OTHERS: [Self; 2] = [
        Self {
            has_warpgroups: false,
            stages: 3,
            queue: 4096,
        },
        Self {
            has_warpgroups: false,
            stages: 2,
            queue: 192,
        },
    ];

    /// `None` on a GPU that cannot run the filter.
    pub fn of(limits: Limits, kind: FilterKind) -> Option<Self> {
        let multiplies = match kind {
            FilterKind::Euclidean | FilterKind::InnerProduct => true,
            FilterKind::Manhattan => false,
        };
        let hopper = (multiplies && limits.architecture == HOPPER).then_some(Self::HOPPER);
        hopper.into_iter().chain(Self::OTHERS).find(|staging| {
            limits.architecture >= OLDEST_FILTER && staging.bytes() <= limits.shared_bytes
        })
    }

    pub fn grid(self, blocks: usize) -> Grid {
        Grid::new(blocks, self.threads()).with_shared(self.bytes())
    }

    fn threads(self) -> usize {
        FILTER.threads + usize::from(self.has_warpgroups) * WARPGROUP
    }

    fn bytes(self) -> usize {
        let signals = usize::from(self.has_warpgroups) * SIGNAL_BYTES;
        self.stages * STAGE_BYTES + signals + 12 * self.queue + 4
    }
}

/// What specialises a kernel.
#[derive(Clone, Copy)]
pub struct Form {
    pub is_f64: bool,
    pub metric: Metric,
}

impl Form {
    pub fn program(self, file: &'static str) -> Program {
        let mut program = Program::new(file).define("DOUBLE", self.is_f64);
        for metric in Metric::ALL {
            program = program.define(metric.kernel_macro(), metric == self.metric);
        }
        program
    }

    fn tiled(self, file: &'static str, tiling: Tiling) -> Program {
        self.program(file)
            .define("QUERIES", tiling.queries)
            .define("POINTS", tiling.points)
    }

    pub fn direct(self) -> Program {
        self.tiled("search/brute_force/direct.cu", DIRECT)
            .define("SIDE", DIRECT.groups)
    }

    pub fn stream(self) -> Program {
        self.tiled("search/brute_force/stream.cu", STREAM)
    }

    pub fn filter_tiling(self) -> Tiling {
        match self.metric.filter() {
            Some(FilterKind::Manhattan) => L1_FILTER,
            Some(FilterKind::Euclidean | FilterKind::InnerProduct) | None => FILTER,
        }
    }

    pub fn filter(self, staging: Staging) -> Program {
        self.tiled("search/brute_force/filter.cu", FILTER)
            .define("CHUNK", CHUNK)
            .define("WARPGROUPS", staging.has_warpgroups)
            .define("THREADS", staging.threads())
            .define("STAGES", staging.stages)
            .define("QUEUE", staging.queue)
            .define("LARGEST_L1_VALUE", LARGEST_L1_VALUE as u64)
            .define("SHARED_BYTES", staging.bytes())
    }
}

/// Between them these have every metric and precision, with the staging that such a GPU takes.
pub fn variants(limits: Limits) -> impl Iterator<Item = Variant> {
    let samplers = [(false, Metric::L2), (true, Metric::L1)].map(|(is_f64, metric)| {
        Variant::from(Form { is_f64, metric }.program("search/brute_force/farthest.cu"))
            .launching("sample_rows", [farthest::grid(1)])
    });
    let searches = Metric::ALL
        .into_iter()
        .enumerate()
        .flat_map(move |(index, metric)| {
            let form = Form {
                is_f64: index >= 2,
                metric,
            };
            let filter = metric
                .filter()
                .and_then(|kind| Staging::of(limits, kind))
                .map(|staging| {
                    let grid = [staging.grid(1)];
                    Variant::from(form.filter(staging))
                        .launching("filter_minima", grid)
                        .launching("filter_candidates", grid)
                        .launching("find_nearest", grid)
                        .launching("find_clearances", grid)
                });
            let direct = Variant::from(form.direct())
                .launching("direct_candidates", [Grid::new(1, DIRECT.threads)]);
            [
                form.program("search/brute_force/rows.cu").into(),
                form.program("search/brute_force/select.cu").into(),
                form.stream().into(),
                direct,
            ]
            .into_iter()
            .chain(filter)
        });
    searches.chain(samplers)
}
