//! The layout's steps on CUDA; see `kernels/layout/layout.cu`.

use super::Vector;
use super::forces::{Forces, LEAST_WORK, MOMENTUM, first_speed};
use super::levels::Level;
use super::tree::{COINCIDENT, FAR, LEAF_SIZE, MAX_CROWDING};
use crate::compute::cuda::abi::{Arg, CellTree, Constants};
use crate::compute::cuda::primitives::{Pairs, Primitives};
use crate::compute::cuda::{Buffer, Gpu, Grid, Module, Program, WARP};
use crate::compute::{Phase, Result, Timings};
use crate::data::{Progress, parallel};

const KEY_BITS: usize = 40;
/// Cells in a parent.
const FAN: usize = 4;
/// Lanes that share one node's springs.
const TEAM: usize = 8;

pub fn program(dim: usize) -> Program {
    let program = Program::new("layout/layout.cu")
        .define("DIM", dim)
        .define("KEY_BITS", KEY_BITS);
    program
        .define("LEAF", LEAF_SIZE)
        .define("FAN", FAN)
        .define("TEAM", TEAM)
}

pub struct Simulation {
    gpu: &'static Gpu,
    kernels: Module,
    primitives: Primitives,
    bodies: Buffer<[f32; 4]>,
    motions: Buffer<[f32; 4]>,
    offsets: Buffer<u64>,
    springs: Buffer<[u32; 2]>,
    /// Of the Barnes–Hut tree.
    level_sizes: Vec<usize>,
    level_starts: Buffer<u32>,
}

impl Simulation {
    /// The nodes start at rest.
    pub fn new(
        gpu: &'static Gpu,
        level: &Level,
        positions: &[Vector],
        held: &[u32],
        dim: usize,
        timings: &mut Timings,
    ) -> Result<Self> {
        let kernels = gpu.module(program(dim), timings)?;
        let primitives = Primitives::load(gpu, timings)?;
        let count = level.len();
        let mut level_sizes = vec![count, count.div_ceil(LEAF_SIZE)];
        while let Some(&size) = level_sizes.last().filter(|&&size| size > 1) {
            level_sizes.push(size.div_ceil(FAN));
        }
        let starts = Vec::from_iter(
            (0..=level_sizes.len()).map(|level| level_sizes[..level].iter().sum::<usize>() as u32),
        );
        let body = |node: usize| positions[node].push(level.masses[node]).into();
        gpu.measure(timings, Phase::Upload, || {
            Ok(Self {
                gpu,
                kernels,
                primitives,
                bodies: gpu.upload(&parallel::collect(count, body))?,
                motions: gpu.upload(&parallel::collect(count, |node| {
                    [0.0, 0.0, 0.0, first_speed(node, held)]
                }))?,
                offsets: gpu.upload(&level.springs.offsets)?,
                springs: gpu.upload(bytemuck::cast_slice(&level.springs.ends))?,
                level_sizes,
                level_starts: gpu.upload(&starts)?,
            })
        })
    }

    /// Moves each node by at most `limit`.
    pub fn step(&self, forces: Forces, limit: f32, progress: &Progress) -> Result<()> {
        let Self {
            gpu,
            kernels,
            bodies,
            ..
        } = self;
        let count = bodies.len();
        let constants = Constants {
            load: forces.load,
            spacing: forces.spacing,
            elastic_limit: forces.elastic_limit,
            limit,
            momentum: MOMENTUM,
            far: FAR,
            coincident: COINCIDENT,
            max_crowding: MAX_CROWDING,
            least_work: LEAST_WORK as f32,
        };
        let work = gpu.filled::<u64>(1, 0)?;
        let pairs = Pairs::allocate(gpu, count)?;
        let pulls = gpu.allocate::<[f32; 4]>(count)?;
        let by_node = Grid::covering(count);
        // SAFETY: each node has a body, a row of springs, a pull and a pair.
        unsafe {
            kernels.pull_springs(
                Grid::covering(count * TEAM),
                bodies,
                &self.offsets,
                &self.springs,
                count,
                constants,
                &pulls,
                &work,
            )?;
            kernels.key_bodies(by_node, bodies, count, &pairs.keys, &pairs.values)?;
        }
        let nodes = self.primitives.sort(pairs, KEY_BITS)?.values;
        let cell_count = self.level_sizes.iter().sum();
        let cells = gpu.allocate::<[f32; 4]>(cell_count)?;
        let radii = gpu.allocate::<f32>(cell_count)?;
        let tree = CellTree {
            cells: cells.arg(),
            radii: radii.arg(),
            level_starts: self.level_starts.arg(),
            levels: self.level_sizes.len().arg(),
        };
        // SAFETY: `nodes` orders the nodes, and the tree has the cells that its levels' starts say.
        unsafe {
            kernels.gather_bodies(by_node, bodies, &nodes, count, tree)?;
            for (level, &size) in self.level_sizes.iter().enumerate().skip(1) {
                kernels.join_cells(Grid::covering(size), tree, level)?;
            }
        }
        gpu.in_timeboxes(count.div_ceil(WARP), by_node, progress, |grid, timebox| {
            // SAFETY: as above, and each node has a motion.
            unsafe {
                kernels.move_bodies(
                    grid,
                    timebox,
                    tree,
                    &nodes,
                    &pulls,
                    count,
                    constants,
                    &work,
                    &self.motions,
                    bodies,
                )
            }
        })?;
        // Or the host would queue many steps in what it takes for the time of one.
        gpu.finish()
    }

    pub fn positions(&self) -> Result<Vec<Vector>> {
        let bodies = self.gpu.download(&self.bodies)?;
        Ok(parallel::collect(bodies.len(), |node| {
            Vector::from_row_slice(&bodies[node][..3])
        }))
    }
}
