//! Keeps one point in each cube of a grid. This is a pass over the points with no search, so it has
//! no CUDA half.

mod streamed;

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use rayon::slice::ParallelSliceMut;
use serde_json::json;

use super::Result;
use crate::compute::search::Index;
use crate::compute::{Run, Timed};
use crate::data::Bounds;
use crate::data::parallel::{self, BLOCK, blocks};
use crate::tools::error::{check_length, check_spatial, parameter};
use crate::tools::support::no_data;
use crate::tools::support::work::Work;
use crate::tools::{Input, Outcome, Output, Param, Product, Statistic, Streaming, Tool, Unit};

const SIZE: Param<f64> = Param::length("size", "Side", 1.0, [0.1, 20.0])
    .short('s')
    .help("The side of a cube");

#[doc(hidden)]
pub static TOOL: Tool = Tool {
    name: "voxel",
    label: "Voxels",
    summary: "Thin a cloud to one point in each cube of a grid",
    details: "Each cube keeps the point nearest to its centre, with its attributes.",
    examples: &["voxel scan.laz --size 0.05 -o thinned.laz"],
    button: "Thin into a new layer",
    activity: "Thinning by voxels",
    params: &[SIZE.spec],
    output: Output::Rows {
        layer_prefix: "Voxels of",
    },
    statistics: &[
        Statistic::new("samples", Unit::Count, "One for each cube with points")
            .shown_as("Points kept"),
    ],
    uses_gpu: false,
    run,
    streaming: Some(Streaming {
        suits: |_| true,
        run: streamed::run,
    }),
    ..Tool::BLANK
};

fn run(input: &Input, run: &Run) -> Result<Timed<Outcome>> {
    let cloud = no_data::left_out("the cloud", input.cloud.index, run)?;
    let kept = voxel_sample(&cloud, input.params.get(&SIZE), run)?;
    Ok(kept.map(|rows| {
        let statistics = json!({ "samples": rows.len() });
        Outcome::new(Product::Rows(rows), statistics)
    }))
}

/// Rows sorted into shards at once, and the shards, each of which one thread fills.
const ROUND_ROWS: usize = 1 << 21;
const SHARDS: usize = 64;

/// Steps along each axis from the cloud's lowest corner, and the batch.
type Cell = [u32; 4];

/// In each cube of side `size` and each batch, the row nearest to the centre, or the first of
/// those. They ascend. The grid has a corner at the origin, so that tiles of one survey share it.
pub fn voxel_sample(index: &Index, size: f64, run: &Run) -> Result<Timed<Vec<u32>>> {
    check_length("the voxel size", size)?;
    check_spatial("the cloud", index.points())?;
    let bounds = index.bounds().expect("there is a finite point");
    sample_on(Grid::new(bounds, size)?, index, run)
}

#[derive(Clone, Copy)]
struct Grid {
    size: f64,
    /// In steps from the origin.
    corner: [f64; 3],
}

impl Grid {
    fn new(bounds: Bounds, size: f64) -> Result<Self> {
        let corner = bounds.min.map(|low| (low / size).floor());
        if !(0..3).all(|axis| bounds.max[axis] / size - corner[axis] < f64::from(u32::MAX)) {
            return Err(parameter(
                "the voxel size",
                "above a four-billionth of the cloud's extent",
                size,
            ));
        }
        Ok(Self { size, corner })
    }

    /// A point's cell, in the first batch, and the square of its distance from the centre of that.
    #[inline]
    fn place(self, point: [f64; 3]) -> (Cell, f64) {
        let (mut cell, mut off_centre) = ([0; 4], 0.0);
        for (axis, value) in point.into_iter().enumerate() {
            let steps = value / self.size;
            cell[axis] = (steps.floor() - self.corner[axis]) as u32;
            off_centre += (steps - steps.floor() - 0.5).powi(2);
        }
        (cell, off_centre)
    }
}

fn sample_on(grid: Grid, index: &Index, run: &Run) -> Result<Timed<Vec<u32>>> {
    let (points, mut work) = (index.points(), Work::new(run));
    let place = |row: usize| {
        let (mut cell, off_centre) = grid.place(points.position(row));
        cell[3] = index.batches().map_or(0, |batches| batches.of_row()[row]);
        (cell, off_centre)
    };

    run.progress.begin("Filling voxels", points.len() as u64);
    let mut shards: Vec<HashMap<Cell, (f64, u32)>> = vec![HashMap::default(); SHARDS];
    for round in blocks(points.len(), ROUND_ROWS) {
        work.measure(|| {
            let sorted = parallel::map(blocks(round.len(), BLOCK), |offsets| {
                let mut by_shard = vec![Vec::new(); SHARDS];
                for row in offsets.map(|offset| round.start + offset) {
                    let (cell, off_centre) = place(row);
                    let shard = FixedState::default().hash_one(cell) as usize % SHARDS;
                    by_shard[shard].extend(
                        off_centre
                            .is_finite()
                            .then_some((cell, (off_centre, row as u32))),
                    );
                }
                by_shard
            });
            parallel::for_each(shards.iter_mut().enumerate(), |(shard, best)| {
                for &(cell, candidate) in sorted.iter().flat_map(|by_shard| &by_shard[shard]) {
                    let kept = best.entry(cell).or_insert(candidate);
                    *kept = if candidate < *kept { candidate } else { *kept };
                }
            });
        });
        run.progress.advance(round.len() as u64)?;
    }
    let rows = work.measure(|| {
        let rows_of =
            |best: HashMap<_, (f64, u32)>| Vec::from_iter(best.into_values().map(|best| best.1));
        let mut rows = parallel::map(shards, rows_of).concat();
        rows.par_sort_unstable();
        rows
    });
    work.finish(rows)
}
