//! Numbers groups on the GPU; see `kernels/search/components.cu`.

use crate::compute::cuda::primitives::{Pairs, Primitives, bits_for};
use crate::compute::cuda::{Buffer, Gpu, Grid, Program};
use crate::compute::graph::Components;
use crate::compute::{Phase, Result, Timings};

pub fn program() -> Program {
    Program::new("search/components.cu")
}

/// As [`Components::of_groups`], where a group goes by its first row.
pub fn of_roots(
    gpu: &'static Gpu,
    roots: Buffer<u32>,
    min_size: usize,
    timings: &mut Timings,
) -> Result<Components> {
    let kernels = gpu.module(program(), timings)?;
    let primitives = Primitives::load(gpu, timings)?;
    let count = roots.len();
    let grid = Grid::covering(count);
    let (kept, sizes) = gpu.measure(timings, Phase::Query, || {
        let by_root = gpu.filled::<u32>(count, 0)?;
        let sizes = gpu.allocate::<u32>(count)?;
        let kept = gpu.filled::<u32>(1, 0)?;
        let pairs = Pairs::allocate(gpu, count)?;
        // SAFETY: every buffer but `kept` has an entry for each row, and a root is a row or NONE.
        unsafe {
            kernels.count_members(grid, &roots, count, &by_root)?;
            kernels.key_groups(grid, &by_root, count, &pairs.keys, &pairs.values)?;
            let Pairs { keys, values } = primitives.sort(pairs, bits_for(count + 1))?;
            let min_size = min_size.max(1);
            kernels.number_groups(
                grid, &keys, &values, count, min_size, &by_root, &sizes, &kept,
            )?;
            kernels.label_members(grid, &by_root, count, &roots)?;
        }
        Ok((gpu.read(&kept, 0)?, sizes))
    })?;
    gpu.measure(timings, Phase::Download, || {
        let mut components = Components {
            labels: gpu.download(&roots)?,
            sizes: vec![0; kept as usize],
        };
        gpu.download_into(&sizes, 0, &mut components.sizes)?;
        Ok(components)
    })
}
