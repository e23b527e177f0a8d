//! Where a layer's points are, for framing them.
//!
//! A stray point a million kilometres away must not shrink the rest to a dot, so the extent is that
//! of the points inside a generous fence around the bulk.

use std::ops::Range;

use crate::data::{Bounds, Matrix, parallel, sample_rows};

/// Small layers stay on the calling thread, which then never queues behind a long job.
const ROWS_PER_TASK: usize = 1 << 16;
/// The share of the rows at either end of an axis that may be outliers.
const TAIL: f64 = 0.01;
/// How far the fence stands from the bulk, in diagonals of the bulk.
const FENCE: f64 = 3.0;
/// Among fewer rows than this there is no bulk to stray from.
const FEWEST_FOR_OUTLIERS: usize = 16;

#[derive(Clone, Debug)]
pub(super) struct Extent {
    pub bounds: Bounds,
    /// A sample of the points and the outermost along each axis: a view that holds these holds the
    /// layer.
    pub outline: Vec<[f64; 3]>,
}

impl Extent {
    /// `None` if no row is finite.
    pub fn of(positions: &Matrix) -> Option<Self> {
        let mut outline: Vec<_> = sample_rows(positions.len())
            .map(|row| positions.position(row))
            .collect();
        outline.retain(|point| point.iter().all(|value| value.is_finite()));
        let fence = fence_around(&outline);
        let inside = |point: &[f64; 3]| {
            (0..3).all(|axis| (fence.min[axis]..=fence.max[axis]).contains(&point[axis]))
        };
        outline.retain(inside);

        let of_block = |rows: Range<usize>| {
            let points = rows.map(|row| positions.position(row));
            outermost_of(points, inside)
        };
        let blocks = parallel::map(parallel::blocks(positions.len(), ROWS_PER_TASK), of_block);
        let outermost = outermost_of(blocks.into_iter().flatten().flatten(), inside)?;
        let mut bounds = Bounds::EMPTY;
        for &point in &outermost {
            bounds.include(point);
        }
        outline.extend(outermost);
        Some(Self { bounds, outline })
    }
}

/// Of the points that count: the first at the low end of each axis, and then at each high end.
fn outermost_of(
    mut points: impl Iterator<Item = [f64; 3]>,
    counts: impl Fn(&[f64; 3]) -> bool,
) -> Option<[[f64; 3]; 6]> {
    let mut outermost = [points.find(&counts)?; 6];
    for point in points {
        for axis in 0..3 {
            if point[axis] < outermost[axis][axis] && counts(&point) {
                outermost[axis] = point;
            }
            if point[axis] > outermost[axis + 3][axis] && counts(&point) {
                outermost[axis + 3] = point;
            }
        }
    }
    Some(outermost)
}

fn fence_around(sample: &[[f64; 3]]) -> Bounds {
    let everything = Bounds {
        min: [f64::MIN; 3],
        max: [f64::MAX; 3],
    };
    if sample.len() < FEWEST_FOR_OUTLIERS {
        return everything;
    }
    let tail = (sample.len() as f64 * TAIL).ceil() as usize;
    let ranked = |axis: usize, rank: usize| {
        let mut values: Vec<_> = sample.iter().map(|point| point[axis]).collect();
        *values.select_nth_unstable_by(rank, f64::total_cmp).1
    };
    let bulk = Bounds {
        min: std::array::from_fn(|axis| ranked(axis, tail)),
        max: std::array::from_fn(|axis| ranked(axis, sample.len() - 1 - tail)),
    };
    let margin = FENCE * bulk.diagonal();
    if !margin.is_normal() {
        return everything;
    }
    Bounds {
        min: bulk.min.map(|value| value - margin),
        max: bulk.max.map(|value| value + margin),
    }
}
