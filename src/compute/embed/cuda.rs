//! Training on CUDA; see `kernels/embed/embed.cu`. The walks never leave the GPU.

use super::{CENTRES, MAX_DIM, SHARING, Tables, Training};
use crate::compute::cuda::abi::{Arg, Model};
use crate::compute::cuda::{Gpu, Grid, Program, WARP};
use crate::compute::{Device, Phase, Result, Timings};

/// A row is padded to whole parts, of four floats for each lane.
const PART: usize = 4 * WARP;
/// As many as a multiprocessor has registers for.
const WARPS_PER_MULTIPROCESSOR: usize = 16;
/// Nodes that one warp takes in a slice of walks, which bounds the memory.
const WARP_NODES: usize = 1 << 13;

fn program(dim: usize) -> Program {
    Program::new("embed/embed.cu")
        .define("PARTS", dim.div_ceil(PART))
        .define("CENTRES", CENTRES)
        .define("SHARING", SHARING)
}

pub fn sample_programs() -> [Program; 2] {
    [PART, MAX_DIM].map(program)
}

pub fn train(gpu: &Gpu, training: &Training, timings: &mut Timings) -> Result<Vec<f32>> {
    let Training {
        walker,
        plan,
        settings,
        ..
    } = training;
    let tables = Tables::new(training, Device::Cuda, timings)?;
    let kernels = gpu.module(program(settings.dim), timings)?;
    let stride = settings.dim.next_multiple_of(PART);
    let mut values = timings.measure(Phase::Build, || training.first_vectors(stride))?;
    let (vectors, contexts, paces, negatives) = gpu.measure(timings, Phase::Upload, || {
        let contexts = gpu.filled::<f32>(values.len(), 0)?;
        Ok((
            gpu.upload(&values)?,
            contexts,
            gpu.upload(&tables.paces)?,
            gpu.upload(&tables.negatives)?,
        ))
    })?;
    let model = Model {
        vectors: vectors.arg(),
        contexts: contexts.arg(),
        paces: paces.arg(),
        negatives: negatives.arg(),
        negative_count: negatives.len().arg(),
        negatives_per_pair: settings.negatives.arg(),
        window: settings.window.arg(),
    };

    let warps = tables
        .workers
        .min(gpu.multiprocessors * WARPS_PER_MULTIPROCESSOR);
    training.for_each_slice(warps, warps * WARP_NODES, |range| {
        let walks = walker.on_gpu(gpu, plan, range.clone(), training.progress, timings)?;
        gpu.measure(timings, Phase::Query, || {
            let count = range.end - range.start;
            let key = training.key(range.start);
            let [first_rate, end_rate] =
                [range.start, range.end].map(|walk| f64::from(training.rate(walk)));
            let totals = gpu.filled::<f64>(2, 0)?;
            gpu.in_timeboxes(
                count as usize,
                Grid::new(warps, WARP),
                training.progress,
                |grid, timebox| {
                    // SAFETY: both matrices have a padded row for each node, the walks have `count`
                    // rows of nodes, and there are negatives if any walk takes a step.
                    unsafe {
                        kernels.train(
                            grid,
                            timebox,
                            model,
                            &walks,
                            count,
                            plan.length + 1,
                            key,
                            first_rate,
                            end_rate,
                            &totals,
                        )
                    }
                },
            )?;
            gpu.download(&totals).map(|totals| [totals[0], totals[1]])
        })
    })?;
    gpu.measure(timings, Phase::Download, || {
        gpu.download_into(&vectors, 0, &mut values)?;
        Ok(values
            .chunks(stride)
            .flat_map(|row| &row[..settings.dim])
            .copied()
            .collect())
    })
}
