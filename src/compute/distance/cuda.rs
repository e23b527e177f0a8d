//! Row distances on CUDA; see `kernels/distance/distance.cu`.

use super::{Input, Op, Output, SHORT};
use crate::compute::cuda::abi::{Arg, RowPairs};
use crate::compute::cuda::{Gpu, Grid, Program};
use crate::compute::sums::PARTS;
use crate::compute::{Phase, Result, Timings};
use crate::data::{Float, Progress, parallel};

pub const THREADS: usize = 128;
/// Of each input, what a thread with short rows loads at once.
const SHORT_BYTES: usize = 48;
/// Of each input, the most values that a lane with long rows keeps in registers.
const MOST_TERMS: usize = 16;

/// The program for rows of `dim` values, and the rows that one block of it takes.
pub fn program<T: Float>(op: Op, dim: usize) -> (Program, usize) {
    let program = Program::new("distance/distance.cu")
        .define("DOUBLE", size_of::<T>() == 8)
        .define("THREADS", THREADS);
    let program = program.define("OP", op as u32);
    if dim <= SHORT {
        let turns = (SHORT_BYTES / (dim * size_of::<T>())).max(1);
        return (
            program.define("DIM", dim).define("TURNS", turns),
            THREADS * turns,
        );
    }
    let terms = dim.div_ceil(PARTS).next_power_of_two();
    let program = program
        .define("DIM", 0)
        .define("TERMS", terms.min(MOST_TERMS))
        .define("HELD", terms <= MOST_TERMS);
    (program, THREADS / PARTS)
}

/// Each operator in each shape, and the largest shapes in 64 bits.
pub fn sample_programs() -> impl Iterator<Item = Program> {
    let in_f32 = Op::ALL
        .into_iter()
        .flat_map(|op| [3, 128, 768].map(|dim| program::<f32>(op, dim).0));
    in_f32.chain([SHORT, 768].map(|dim| program::<f64>(Op::CosineSimilarity, dim).0))
}

pub(super) fn rows<T: Float>(
    gpu: &Gpu,
    input: Input<T>,
    mut output: Output<T>,
    progress: &Progress,
    timings: &mut Timings,
) -> Result<Output<T>> {
    let dim = input.dim;
    let (program, block_rows) = program::<T>(input.op, input.dim);
    let kernels = gpu.module(program, timings)?;
    let gradient_dim = input.upstream.map_or(0, |_| dim);
    let row_bytes = (dim + input.b_step() + 2 * gradient_dim + 2) * size_of::<T>();
    for rows in parallel::blocks(output[0].len(), gpu.fitting(output[0].len(), row_bytes)?) {
        let slice = input.slice(rows.clone());
        let count = rows.len();
        let (a, b, upstream) = gpu.measure(timings, Phase::Upload, || {
            let upstream = slice
                .upstream
                .map(|upstream| gpu.upload(upstream))
                .transpose()?;
            Ok((gpu.upload(slice.a)?, gpu.upload(slice.b)?, upstream))
        })?;
        let results = gpu.measure(timings, Phase::Query, || {
            let values = gpu.allocate::<T>(count)?;
            let gradient = || gpu.allocate(count * gradient_dim);
            let for_a = gradient()?;
            let for_b = gradient()?;
            let pairs = RowPairs {
                a: a.arg(),
                b: b.arg(),
                upstream: upstream.arg(),
                values: values.arg(),
                for_a: for_a.arg(),
                for_b: for_b.arg(),
                rows: count.arg(),
                dim: dim.arg(),
                b_step: slice.b_step().arg(),
            };
            // SAFETY: each buffer has `count` rows, except a single `b`, whose step is 0, and the
            // gradients when there is no `upstream`, which are then not written.
            unsafe { kernels.distances(Grid::new(count.div_ceil(block_rows), THREADS), pairs) }?;
            Ok([values, for_a, for_b])
        })?;
        gpu.measure(timings, Phase::Download, || {
            results
                .iter()
                .zip(&mut output)
                .try_for_each(|(result, all)| {
                    gpu.download_into(
                        result,
                        0,
                        &mut all[result.len() / count * rows.start..][..result.len()],
                    )
                })
        })?;
        progress.advance(count as u64)?;
    }
    Ok(output)
}
