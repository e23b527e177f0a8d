//! The layout's steps on CUDA; see `kernels/layout/layout.cu`.

use super::Vector;
use super::cpu::{self, FIRST_SPEED, MOMENTUM, ROOM, SPACING};
use super::tree::{COINCIDENT, FAR, LEAF_SIZE, MAX_CROWDING};
use crate::compute::cuda::abi::{Arg, CellTree, Constants, Sizes};
use crate::compute::cuda::primitives::{Pairs, Primitives};
use crate::compute::cuda::{Buffer, Gpu, Grid, Module, Program, WARP};
use crate::compute::{Phase, Result, Timings};
use crate::data::{Progress, parallel};

const KEY_BITS: usize = 48;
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
    /// The nodes part by part, and the part of each.
    members: [Buffer<u32>; 2],
    part_count: usize,
    level_sizes: Vec<usize>,
    level_starts: Buffer<u32>,
    total_mass: f64,
}

impl Simulation {
    /// Goes on from where the CPU's nodes are, at rest. There must be at least one.
    pub fn upload(
        gpu: &'static Gpu,
        from: &cpu::Simulation,
        dim: usize,
        timings: &mut Timings,
    ) -> Result<Self> {
        let kernels = gpu.module(program(dim), timings)?;
        let primitives = Primitives::load(gpu, timings)?;
        let count = from.positions.len();
        let (offsets, ends) = from.springs.rows();
        let mut level_sizes = vec![count, count.div_ceil(LEAF_SIZE)];
        while let Some(&size) = level_sizes.last().filter(|&&size| size > 1) {
            level_sizes.push(size.div_ceil(FAN));
        }
        let starts = Vec::from_iter(
            (0..=level_sizes.len()).map(|level| level_sizes[..level].iter().sum::<usize>() as u32),
        );
        let body = |node: usize| {
            from.positions[node]
                .push(from.springs.mass(node as u32))
                .into()
        };
        let parts = Vec::from_iter(
            from.parts
                .iter()
                .zip(0u32..)
                .flat_map(|(nodes, part)| std::iter::repeat_n(part, nodes.len())),
        );
        gpu.measure(timings, Phase::Upload, || {
            Ok(Self {
                gpu,
                kernels,
                primitives,
                bodies: gpu.upload(&parallel::collect(count, body))?,
                motions: gpu.upload(&vec![[0.0, 0.0, 0.0, FIRST_SPEED]; count])?,
                offsets: gpu.upload(&parallel::collect(count + 1, |node| offsets[node] as u64))?,
                springs: gpu.upload(&parallel::collect(ends.len(), |end| {
                    [ends[end].0, ends[end].1.to_bits()]
                }))?,
                members: [gpu.upload(&from.parts.concat())?, gpu.upload(&parts)?],
                part_count: from.parts.len(),
                level_sizes,
                level_starts: gpu.upload(&starts)?,
                total_mass: from.total_mass.into(),
            })
        })
    }

    /// As [`cpu::Simulation::step`].
    pub fn step(&self, limit: f32, progress: &Progress) -> Result<f32> {
        let Self {
            gpu,
            kernels,
            bodies,
            members: [members, parts],
            part_count,
            ..
        } = self;
        let count = bodies.len();
        let cells = self.level_sizes.iter().sum();
        let moments = gpu.filled::<[f64; 5]>(*part_count, 0)?;
        let sizes = gpu.filled::<Sizes>(1, 0)?;
        let pairs = Pairs::allocate(gpu, count)?;
        let pulls = gpu.allocate::<[f32; 4]>(count)?;
        let by_node = Grid::covering(count);
        // SAFETY: each node has a body, a row of springs, a pull, a pair and a place among the
        // members, and each part its moments.
        unsafe {
            kernels.measure_parts(by_node, bodies, members, parts, count, &moments, &sizes)?;
            kernels.add_variances(Grid::covering(*part_count), &moments, part_count, &sizes)?;
            kernels.pull_springs(
                Grid::covering(count * TEAM),
                bodies,
                &self.offsets,
                &self.springs,
                count,
                &pulls,
            )?;
            kernels.key_bodies(by_node, bodies, count, &sizes, &pairs.keys, &pairs.values)?;
        }
        let nodes = self.primitives.sort(pairs, KEY_BITS)?.values;
        let (cells, radii) = (
            gpu.allocate::<[f32; 4]>(cells)?,
            gpu.allocate::<f32>(cells)?,
        );
        let tree = CellTree {
            cells: cells.arg(),
            radii: radii.arg(),
            level_starts: self.level_starts.arg(),
            levels: self.level_sizes.len().arg(),
        };
        let constants = Constants {
            total_mass: self.total_mass,
            room: ROOM,
            spacing: SPACING.into(),
            momentum: MOMENTUM.into(),
            far: FAR.into(),
            coincident: COINCIDENT.into(),
            max_crowding: MAX_CROWDING.into(),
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
                    limit,
                    &sizes,
                    &self.motions,
                    bodies,
                )
            }
        })?;
        Ok(f32::from_bits(gpu.read(&sizes, 0)?.longest_move_bits))
    }

    pub fn positions(&self) -> Result<Vec<Vector>> {
        let bodies = self.gpu.download(&self.bodies)?;
        Ok(parallel::collect(bodies.len(), |node| {
            Vector::from_row_slice(&bodies[node][..3])
        }))
    }
}
