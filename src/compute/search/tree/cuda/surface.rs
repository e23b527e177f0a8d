//! Launches the kernels that measure surfaces; see `kernels/search/surface/`.

use std::sync::Arc;

use bytemuck::cast_slice;

use super::space::{Builder, Space};
use super::{Tree, built};
use crate::compute::cuda::{Buffer, Grid, Module, Program, WARP, abi};
use crate::compute::host::Cached;
use crate::compute::search::reduce::{Cell, download_columns};
use crate::compute::search::surface::patch::Vector;
use crate::compute::search::surface::{Balls, Cylinders, EUCLIDEAN, Mesh};
use crate::compute::{Phase, Result, Timings};
use crate::data::{Progress, parallel};

const BALLS: &str = "search/surface/balls.cu";
const CYLINDERS: &str = "search/surface/cylinders.cu";
const FACES: &str = "search/surface/faces.cu";

fn program(file: &'static str) -> Program {
    Space::of::<f64>(EUCLIDEAN).traversal_program(file, false)
}

pub fn programs() -> [Program; 3] {
    [BALLS, CYLINDERS, FACES].map(program)
}

/// The tree of a cloud of three coordinates.
pub struct Centres {
    pub builder: Builder,
    pub tree: Arc<Tree<f64>>,
}

impl Centres {
    pub fn normals(
        &self,
        scan: &Self,
        balls: Balls,
        progress: &Progress,
        timings: &mut Timings,
    ) -> Result<[Vec<f32>; 3]> {
        progress.begin("Fitting normals", 0);
        let kernels = self.load(BALLS, timings)?;
        self.map_leaves(progress, timings, |grid, timebox, centres, normals| {
            let Balls { radius, units } = balls;
            // SAFETY: each centre has a row in three columns, and the trees are of this module's space.
            unsafe {
                kernels.fit_balls(grid, timebox, &*scan.tree, centres, radius, units, normals)
            }
        })
    }

    pub fn changes(
        &self,
        [scan, reference]: [&Self; 2],
        axis_of: &(dyn Fn(usize) -> Option<Vector> + Sync),
        Cylinders(cylinders): Cylinders,
        progress: &Progress,
        timings: &mut Timings,
    ) -> Result<[Vec<f64>; 3]> {
        let gpu = self.builder.gpu;
        progress.begin("Measuring in cylinders", 0);
        let kernels = self.load(CYLINDERS, timings)?;
        let axes = gpu.measure(timings, Phase::Upload, || {
            let axis = |row| axis_of(row).unwrap_or([f64::NAN; 3]);
            gpu.upload(&parallel::collect(self.tree.count, axis))
        })?;
        let (after, before) = (&*scan.tree, &*reference.tree);
        self.map_leaves(progress, timings, |grid, timebox, centres, changes| {
            // SAFETY: each centre has an axis and a row in three columns, and the trees are of this
            // module's space.
            unsafe {
                kernels.measure_cylinders(
                    grid, timebox, after, before, centres, &axes, cylinders, changes,
                )
            }
        })
    }

    pub fn distances_to(
        &self,
        mesh: &Mesh,
        is_signed: bool,
        progress: &Progress,
        timings: &mut Timings,
    ) -> Result<Vec<f64>> {
        let gpu = self.builder.gpu;
        progress.begin("Measuring to the faces", 0);
        let kernels = self.load(FACES, timings)?;
        let (_, tree) = built(gpu, &Cached::default(), mesh.centres(), EUCLIDEAN, timings)?;
        let triangles = gpu.measure(timings, Phase::Upload, || {
            gpu.upload::<[f64; 12]>(cast_slice(&mesh.triangles))
        })?;
        gpu.measure(timings, Phase::Build, || {
            let mut boxes = tree.count;
            for level in 0..tree.levels() {
                boxes = boxes.div_ceil(WARP);
                // SAFETY: each of the tree's rows is a triangle's, and no one else has the tree.
                unsafe {
                    kernels.widen_boxes(Grid::covering(boxes * WARP), &*tree, &triangles, level)
                }?;
            }
            Ok(())
        })?;
        let [distances] =
            self.map_leaves(progress, timings, |grid, timebox, points, distances| {
                // SAFETY: as above, and each point has a distance.
                unsafe {
                    kernels.measure_to_faces(
                        grid, timebox, &*tree, &triangles, points, is_signed, distances,
                    )
                }
            })?;
        Ok(distances)
    }

    fn load(&self, file: &'static str, timings: &mut Timings) -> Result<Module> {
        self.builder.gpu.module(program(file), timings)
    }

    /// Gives each leaf of these points a warp, and downloads the columns that `launch` fills.
    fn map_leaves<V: Cell, const N: usize>(
        &self,
        progress: &Progress,
        timings: &mut Timings,
        launch: impl Fn(Grid, abi::Timebox, abi::Queries, &Buffer<V>) -> Result<()>,
    ) -> Result<[Vec<V>; N]> {
        let gpu = self.builder.gpu;
        let leaves = self.tree.count.div_ceil(WARP);
        let warps = self.builder.space.max_warps();
        let grid = Grid::new(leaves.div_ceil(warps), warps * WARP);
        let cells = gpu.measure(timings, Phase::Query, || {
            let cells = gpu.allocate(N * self.tree.count)?;
            gpu.in_timeboxes(leaves, grid, progress, |grid, timebox| {
                launch(grid, timebox, self.tree.own_queries(true), &cells)
            })?;
            Ok(cells)
        })?;
        gpu.measure(timings, Phase::Download, || download_columns(gpu, &cells))
    }
}
