//! The same for a cloud that is read part by part. Each part picks its own rows, and one at a seam
//! then gives way if another part has a better one in its cube.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Grid, SIZE, sample_on};
use crate::compute::search::Index;
use crate::compute::search::streamed::Balls;
use crate::compute::{Run, Timed};
use crate::data::{Bounds, Chunked, Dataset, Matrix};
use crate::tools::support::work::Work;
use crate::tools::{Error, Result, Statistics, StreamedInput, StreamedOutcome, StreamedProduct};

pub(super) fn run(input: &StreamedInput, run: &Run) -> Result<Timed<Option<StreamedOutcome>>> {
    let (cloud, mut work) = (input.cloud, Work::new(run));
    let when_empty = Error::Empty("the cloud");
    if cloud.extent() == Bounds::EMPTY {
        return Err(when_empty);
    }
    let grid = Grid::new(cloud.extent(), input.params.get(&SIZE))?;
    let kept = input
        .store
        .column("Filling voxels", cloud, &mut work, |part, points, work| {
            kept_in(cloud, part, points, grid, work)
        })?;
    let Some(kept) = kept else {
        return work.finish(None);
    };
    let of = move |rows, _: &Dataset| {
        let marks = (0..).zip(kept.read(rows)?).filter(|(_, mark)| *mark == 1);
        Ok(marks.map(|(row, _)| row).collect())
    };
    work.finish(Some(StreamedOutcome {
        product: StreamedProduct::Rows {
            of: Box::new(of),
            within: Bounds::EVERYTHING,
            when_empty,
        },
        statistics: Statistics::default(),
    }))
}

/// 1 for each row of the part that is kept.
fn kept_in(
    cloud: &dyn Chunked,
    part: usize,
    points: Matrix,
    grid: Grid,
    work: &mut Work,
) -> Result<Vec<u8>> {
    /// In sides, more than a cube's diagonal.
    const REACH: f64 = 1.8;
    let quiet = Run {
        device: work.run.device,
        progress: work.run.progress.part(),
    };
    let points = Arc::new(points);
    let picked = work.take(Ok(sample_on(
        grid,
        &Index::new(Arc::clone(&points)),
        &quiet,
    )?))?;
    let mut kept = vec![0; points.len()];
    picked.iter().for_each(|&row| kept[row as usize] = 1);

    let parts = cloud.chunking().parts();
    let first = cloud.chunking().rows(parts[part].clone()).start;
    let centres = points.select(&picked);
    let balls = Balls::new(&centres, vec![REACH * grid.size; picked.len()]);
    for (_, chunks) in parts.iter().enumerate().filter(|(other, _)| *other != part) {
        let Some(halo) = balls.halo(cloud, chunks.clone(), &quiet.progress)? else {
            continue;
        };
        let contested: HashMap<_, _> = HashMap::from_iter(halo.asking.iter().map(|&query| {
            let (cell, off_centre) = grid.place(centres.position(query as usize));
            (cell, (off_centre, picked[query as usize]))
        }));
        for (place, &row) in halo.rows.iter().enumerate() {
            let (cell, off_centre) = grid.place(halo.points.position(place));
            if let Some(&(best, own)) = contested.get(&cell)
                && (off_centre, row) < (best, first + u64::from(own))
            {
                kept[own as usize] = 0;
            }
        }
    }
    Ok(kept)
}
