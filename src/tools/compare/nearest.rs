//! Distances from a scan to the nearest points of a reference.

use super::{Comparison, DistanceStats, check_clouds};
use crate::compute::search::Index;
use crate::compute::{Run, Timed};
use crate::data::{NONE, Neighbours};
use crate::tools::normals::{self, Normals};
use crate::tools::support::field::Totals;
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
    check_clouds(points, targets)?;
    let mut work = Work::new(run);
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

    let (mut distances, mut sideless) = (Field::suited_to(&[points, targets]), 0);
    work.nearest(reference, scan, |rows, found| {
        let side = |place: usize| {
            let (normals, target) =
                normals.zip(Some(found.indices[place]).filter(|&target| target != NONE))?;
            let offset = minus(
                points.position(rows.start + place),
                targets.position(target as usize),
            );
            Some(
                normals
                    .get(target as usize)
                    .map(|normal| dot(offset, normal)),
            )
        };
        distances.widen_for(found);
        distances.append(rows.len(), |place| match side(place) {
            Some(Some(side)) if side < 0.0 => -distance(found, place),
            _ => distance(found, place),
        });
        sideless += (0..rows.len())
            .filter(|&place| side(place) == Some(None))
            .count();
    })?;
    if sideless > 0 {
        run.progress.note(format!(
            "{sideless} of the distances count as positive: their nearest point has no normal."
        ));
    }
    let mut back = Totals::default();
    work.nearest(scan, reference, |rows, found| {
        back = back.and(Totals::of(rows.len(), |place| distance(found, place)))
    })?;

    let there = DistanceStats::one_way(&distances, normals.is_some());
    let stats = DistanceStats {
        hausdorff: there.max.max(back.largest),
        chamfer: there.mean + back.mean(),
        ..there
    };
    work.finish(Comparison { distances, stats })
}

fn distance(found: &Neighbours, place: usize) -> f64 {
    if found.indices[place] == NONE {
        f64::NAN
    } else {
        found.distance(place)
    }
}
