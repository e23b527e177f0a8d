//! Distances from a scan to the nearest points of a reference.

use super::{Comparison, DistanceStats, check_clouds};
use crate::compute::search::Index;
use crate::compute::search::reduce::Neighbourhoods;
use crate::compute::{Run, Timed};
use crate::data::{Matrix, NONE, Values, parallel};
use crate::tools::normals::{self, Normals};
use crate::tools::support::field::Totals;
use crate::tools::support::nearest::{mean_distances, nearest_rows};
use crate::tools::support::patch::{dot, minus};
use crate::tools::support::work::Work;
use crate::tools::{Error, Field, Result};

/// Which side of the reference is the positive one.
#[derive(Clone, Copy)]
pub enum Sides<'a> {
    /// Distances have no sign.
    None,
    /// By these normals of the reference.
    Given(Normals<'a>),
    /// By normals from this many neighbours.
    Estimated(usize),
}

/// Measures each point of a scan to the nearest of a reference. Neither index may have batches.
pub fn compare(
    scan: &Index,
    reference: &Index,
    sides: Sides,
    run: &Run,
) -> Result<Timed<Comparison>> {
    let (points, targets) = (&**scan.points(), &**reference.points());
    let mut work = Work::new(run);
    check_clouds(scan, targets, reference.bounds())?;
    let estimated = match sides {
        // In two dimensions, every estimated normal stands at right angles to every distance.
        Sides::Estimated(_) if targets.dim() != 3 => return Err(Error::Sideless(targets.dim())),
        Sides::Estimated(k) => {
            Some(normals::estimate("the reference", reference, k, &mut work)?.normals)
        }
        _ => None,
    };
    let normals = match sides {
        Sides::Given(normals) => Some(normals),
        _ => estimated
            .as_ref()
            .map(|axes| Normals(axes.each_ref().map(|axis| &axis.0))),
    };

    let mut distances = mean_distances(reference, Neighbourhoods::nearest_to(scan), &mut work)?;
    if let Some(normals) = normals {
        let nearest = nearest_rows(reference, scan, &mut work)?;
        distances = signed(&distances, [points, targets], &nearest, normals, run);
    }
    let back = mean_distances(scan, Neighbourhoods::nearest_to(reference), &mut work)?;
    let back = Totals::of(targets.len(), |row| back.get(row));

    let there = DistanceStats::one_way(&distances, normals.is_some());
    let stats = DistanceStats {
        hausdorff: there.max.max(back.largest),
        chamfer: there.mean + back.mean(),
        ..there
    };
    work.finish(Comparison { distances, stats })
}

/// Negative where a point lies behind the normal of its `nearest` target.
fn signed(
    distances: &Field,
    [points, targets]: [&Matrix; 2],
    nearest: &[u32],
    normals: Normals,
    run: &Run,
) -> Field {
    let count = points.len();
    let target_of = |row: usize| (nearest[row] != NONE).then_some(nearest[row] as usize);
    let is_sideless = |row| target_of(row).is_some_and(|target| normals.get(target).is_none());
    let sideless = Totals::of(count, |row| is_sideless(row).into()).sum;
    if sideless > 0.0 {
        run.progress.note(format!(
            "{sideless} of the distances count as positive: their nearest point has no normal."
        ));
    }
    let side = |row: usize| {
        let target = target_of(row)?;
        let offset = minus(points.position(row), targets.position(target));
        Some(dot(offset, normals.get(target)?))
    };
    let distance = |row| match side(row) {
        Some(..0.0) => -distances.get(row),
        _ => distances.get(row),
    };
    Field(match distances.0 {
        Values::F32(_) => parallel::collect(count, |row| distance(row) as f32).into(),
        _ => parallel::collect(count, distance).into(),
    })
}
