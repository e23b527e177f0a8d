//! Training on CUDA; see `kernels/embed.cu`. The walks never leave the card.

use super::{CENTRES, Job, MAX_DIM, SHARING, Tables};
use crate::compute::cuda::{Arg, Gpu, Grid, Program, WARP};
use crate::compute::{Device, Phase, Result, Timings};

/// A row is padded to whole parts, of four floats for each lane.
const PART: usize = 4 * WARP;
/// As many as a multiprocessor has registers for.
const WARPS_PER_MULTIPROCESSOR: usize = 16;
/// Nodes that one warp takes in a slice of walks, which bounds both the memory and the wait for a cancel.
const WARP_NODES: usize = 1 << 13;

fn program(dim: usize) -> Program {
    Program::new("embed.cu").define("PARTS", dim.div_ceil(PART)).define("CENTRES", CENTRES).define("SHARING", SHARING)
}

pub fn sample_programs() -> [Program; 2] {
    [PART, MAX_DIM].map(program)
}

pub fn train(gpu: &Gpu, job: &Job, timings: &mut Timings) -> Result<Vec<f32>> {
    let Job { walker, plan, settings, .. } = job;
    let tables = Tables::new(job, Device::Cuda, timings)?;
    let kernels = gpu.module(program(settings.dim), timings)?;
    let stride = settings.dim.next_multiple_of(PART);
    let mut values = timings.measure(Phase::Build, || job.first_vectors(stride))?;
    let (vectors, contexts, paces, negatives) = gpu.measure(timings, Phase::Upload, || {
        let contexts = gpu.filled::<f32>(values.len(), 0)?;
        Ok((gpu.upload(&values)?, contexts, gpu.upload(&tables.paces)?, gpu.upload(&tables.negatives)?))
    })?;
    let model: [&dyn Arg; _] =
        [&vectors, &contexts, &paces, &negatives, &negatives.len(), &settings.negatives, &settings.window];

    let warps = tables.workers.min(gpu.multiprocessors * WARPS_PER_MULTIPROCESSOR);
    job.for_each_slice(warps, warps * WARP_NODES, |range| {
        let walks = walker.on_card(gpu, plan, range.clone(), timings)?;
        gpu.measure(timings, Phase::Query, || {
            let (count, key) = (range.end - range.start, job.key(range.start));
            let [first_rate, end_rate] = [range.start, range.end].map(|walk| f64::from(job.rate(walk)));
            let totals = gpu.filled::<f64>(2, 0)?;
            let args: [&dyn Arg; _] =
                [&model, &walks, &count, &(plan.length + 1), &key, &first_rate, &end_rate, &totals];
            // SAFETY: both matrices have a padded row for each node, the walks have `count` rows of nodes, and there
            // are negatives if any walk takes a step.
            unsafe { kernels.launch("train", Grid::new(warps, WARP), &args) }?;
            gpu.download(&totals).map(|totals| [totals[0], totals[1]])
        })
    })?;
    gpu.measure(timings, Phase::Download, || {
        gpu.download_into(&vectors, 0, &mut values)?;
        Ok(values.chunks(stride).flat_map(|row| &row[..settings.dim]).copied().collect())
    })
}
