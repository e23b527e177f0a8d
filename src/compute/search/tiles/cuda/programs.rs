//! The kernels of a tiled search, and the shapes of their tiles.

use crate::compute::cuda::{Gpu, Program};
use crate::compute::search::Metric;

/// The sizes that the host shares with a kernel that scores pairs.
#[derive(Clone, Copy)]
pub struct Tiling {
    pub queries: usize,
    pub points: usize,
    pub threads: usize,
    /// Minima that a block gives for each query.
    pub groups: usize,
    /// Dimensions of one pair that cost as much as handling one candidate.
    pub candidate_cost: usize,
}

pub const FILTER: Tiling = Tiling { queries: 256, points: 128, threads: 256, groups: 8, candidate_cost: 50_000 };
pub const DIRECT: Tiling = Tiling { queries: 64, points: 32, threads: 256, groups: 16, candidate_cost: 8_000 };

/// Halves of a row that the filter stages at once: one 128-byte line.
pub const CHUNK: usize = 64;
const STAGE_BYTES: usize = (FILTER.queries + FILTER.points) * CHUNK * 2;
/// Ampere, whose tensor instructions and asynchronous copies the filter uses.
const OLDEST_FILTER: i32 = 80;

/// How the filter spends a block's shared memory.
#[derive(Clone, Copy)]
pub struct Staging {
    stages: usize,
    pub queue: usize,
}

impl Staging {
    const ALL: [Self; 2] = [Self { stages: 3, queue: 4096 }, Self { stages: 2, queue: 192 }];

    /// `None` on a card that cannot run the filter.
    pub fn of(gpu: &Gpu) -> Option<Self> {
        Self::ALL.into_iter().find(|staging| gpu.architecture >= OLDEST_FILTER && staging.bytes() <= gpu.shared_bytes)
    }

    pub fn bytes(self) -> usize {
        self.stages * STAGE_BYTES + 12 * self.queue + 4
    }
}

/// What specialises a kernel.
#[derive(Clone, Copy)]
pub struct Form {
    pub is_wide: bool,
    pub metric: Metric,
}

impl Form {
    pub fn program(self, file: &'static str) -> Program {
        let flags = ["L2", "L1", "COSINE", "DOT"].into_iter().zip(Metric::ALL);
        flags.fold(Program::new(file).define("DOUBLE", self.is_wide), |program, (name, metric)| {
            program.define(name, metric == self.metric)
        })
    }

    fn tiled(self, file: &'static str, tiling: Tiling) -> Program {
        self.program(file).define("QUERIES", tiling.queries).define("POINTS", tiling.points)
    }

    pub fn direct(self) -> Program {
        self.tiled("direct.cu", DIRECT).define("SIDE", DIRECT.groups)
    }

    pub fn filter(self, staging: Staging) -> Program {
        self.tiled("filter.cu", FILTER)
            .define("CHUNK", CHUNK)
            .define("STAGES", staging.stages)
            .define("QUEUE", staging.queue)
    }
}

/// Programs that between them have every metric, precision and staging.
pub fn sample_programs() -> impl Iterator<Item = Program> {
    let samplers = [(false, Metric::L2), (true, Metric::L1)]
        .map(|(is_wide, metric)| Form { is_wide, metric }.program("farthest_rows.cu"));
    let searches = Metric::ALL.into_iter().enumerate().flat_map(|(index, metric)| {
        let form = Form { is_wide: index >= 2, metric };
        [form.program("rows.cu"), form.program("select.cu"), form.direct(), form.filter(Staging::ALL[index % 2])]
    });
    searches.chain(samplers)
}
