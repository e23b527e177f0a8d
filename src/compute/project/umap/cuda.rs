//! UMAP's ties and epochs on CUDA; see `kernels/project/`.

use super::PUSHES;
use super::start::Start;
use super::ties::{BISECTIONS, FULL};
use crate::compute::cuda::abi::Epoch;
use crate::compute::cuda::primitives::{Pairs, Primitives, bits_for};
use crate::compute::cuda::{Buffer, Gpu, Grid, Module, Program, WARP};
use crate::compute::search::lists::GpuLists;
use crate::compute::{Phase, Result, Timings};
use crate::data::Progress;

fn ties_program(is_f64: bool) -> Program {
    Program::new("project/ties.cu")
        .define("DOUBLE", is_f64)
        .define("FULL", FULL as usize)
        .define("BISECTIONS", BISECTIONS)
}

fn epoch_program(dim: usize) -> Program {
    Program::new("project/epoch.cu")
        .define("DIM", dim)
        .define("FULL", FULL as usize)
        .define("PUSHES", PUSHES)
}

pub fn programs() -> impl Iterator<Item = Program> {
    let of_ties = [false, true].map(ties_program);
    of_ties.into_iter().chain([2, 3].map(epoch_program))
}

/// It holds all the memory that the epochs need, so they cannot run out of it.
pub struct Optimiser {
    gpu: &'static Gpu,
    kernels: Module,
    ties: Ties,
    placed: Buffer<u32>,
    positions: Buffer<f32>,
    moved: Buffer<f32>,
}

struct Ties {
    offsets: Buffer<u64>,
    ties: Buffer<[u32; 2]>,
}

impl Optimiser {
    pub fn new(
        gpu: &'static Gpu,
        lists: GpuLists,
        k: usize,
        start: &Start,
        dim: usize,
        timings: &mut Timings,
    ) -> Result<Self> {
        let kernels = gpu.module(epoch_program(dim), timings)?;
        let ties = Ties::new(gpu, &lists, k, timings)?;
        gpu.measure(timings, Phase::Upload, || {
            Ok(Self {
                gpu,
                kernels,
                ties,
                placed: gpu.upload(&start.placed)?,
                positions: gpu.upload(&start.positions)?,
                moved: gpu.allocate(start.positions.len())?,
            })
        })
    }

    pub fn run(&mut self, epoch: &Epoch, progress: &Progress) -> Result<()> {
        let rows = self.ties.offsets.len() - 1;
        let launch = |grid, timebox| {
            // SAFETY: each row has its ties and both positions, and `placed` is as long as the
            // epoch says. A tie that is ever due names a row.
            unsafe {
                self.kernels.run_epoch(
                    grid,
                    timebox,
                    epoch,
                    &self.ties.offsets,
                    &self.ties.ties,
                    &self.placed,
                    rows,
                    &self.positions,
                    &self.moved,
                )
            }
        };
        let gpu = self.gpu;
        gpu.in_timeboxes(rows.div_ceil(WARP), Grid::covering(rows), progress, launch)?;
        gpu.finish()?;
        std::mem::swap(&mut self.positions, &mut self.moved);
        Ok(())
    }

    pub fn positions(&self) -> Result<Vec<f32>> {
        self.gpu.download(&self.positions)
    }
}

impl Ties {
    fn new(gpu: &'static Gpu, lists: &GpuLists, k: usize, timings: &mut Timings) -> Result<Self> {
        let kernels = gpu.module(ties_program(lists.is_f64), timings)?;
        let primitives = Primitives::load(gpu, timings)?;
        let indices = &lists.indices;
        let entries = indices.len();
        let rows = entries / k;
        let by_entry = Grid::covering(entries);
        gpu.measure(timings, Phase::Build, || {
            let strengths = gpu.allocate::<f32>(entries)?;
            let joined = gpu.allocate::<u32>(entries)?;
            let pairs = Pairs::allocate(gpu, entries)?;
            // SAFETY: each of these arrays has `k` entries for each row.
            unsafe {
                let distances = lists.distances();
                kernels.weigh_lists(
                    Grid::covering(rows),
                    indices,
                    distances,
                    rows,
                    k,
                    &strengths,
                )?;
                kernels.join_ends(
                    by_entry,
                    indices,
                    &strengths,
                    rows,
                    k,
                    &joined,
                    &pairs.keys,
                    &pairs.values,
                )?;
            }
            let Pairs { keys, values } = primitives.sort(pairs, bits_for(rows + 1))?;
            let offsets = gpu.allocate(rows + 1)?;
            // SAFETY: there is an offset for every row and for the end.
            unsafe { kernels.find_ties(Grid::covering(rows + 1), &keys, rows, k, &offsets) }?;
            let ties = gpu.allocate(gpu.read(&offsets, rows)? as usize)?;
            // SAFETY: this writes the ties that the offsets count.
            unsafe {
                kernels.write_ties(
                    by_entry, indices, &joined, &keys, &values, rows, k, &offsets, &ties,
                )
            }?;
            Ok(Self { offsets, ties })
        })
    }
}
