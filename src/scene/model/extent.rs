//! Where a layer's points are, for framing them.
//!
//! A stray point a million kilometres away must not shrink the rest to a dot, so the extent is that
//! of the points inside a generous fence around the bulk. A scan from one place thins out with
//! range, and most of its extent is nearly empty, so it is first seen by its bulk alone.

use std::ops::Range;

use nalgebra::Vector3;

use crate::data::{Bounds, Matrix, parallel, sample_rows};

/// Small layers stay on the calling thread, which then never queues behind a long job.
const ROWS_PER_TASK: usize = 1 << 16;
/// The share of the rows at either end of an axis that may be outliers.
const TAIL: f64 = 0.01;
/// How far the fence stands from the bulk, in diagonals of the bulk.
const FENCE: f64 = 3.0;
/// Among fewer rows than this there is no bulk to stray from.
const FEWEST_FOR_OUTLIERS: usize = 16;
/// The share of the points that make the bulk of a scan which thins out.
const BULK_SHARE: f64 = 0.9;
/// Points thin out if those of the last percent lie this many times as far out as the bulk reaches.
const THIN_REACH: f64 = 2.0;
/// Fewer points than this have no tail to measure.
const FEWEST_FOR_BULK: usize = 2000;

#[derive(Clone, Debug)]
pub(super) struct Extent {
    pub bounds: Bounds,
    /// A sample of the points and the outermost along each axis: a view that holds these holds the
    /// layer.
    pub outline: Vec<[f64; 3]>,
    /// The inner part of that sample, if the points thin out far beyond it.
    pub bulk: Option<Vec<[f64; 3]>>,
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
        let bulk = bulk_of(&outline);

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
        Some(Self {
            bounds,
            outline,
            bulk,
        })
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

fn bulk_of(sample: &[[f64; 3]]) -> Option<Vec<[f64; 3]>> {
    if sample.len() < FEWEST_FOR_BULK {
        return None;
    }
    let centre = Vector3::from_fn(|axis, _| ranked(sample, axis, sample.len() / 2));
    let range = |point: &[f64; 3]| (Vector3::from(*point) - centre).norm();
    let mut ranges: Vec<_> = sample.iter().map(range).collect();
    let [reach, tail] = [BULK_SHARE, 1.0 - TAIL].map(|share| {
        let rank = (share * sample.len() as f64) as usize;
        *ranges.select_nth_unstable_by(rank, f64::total_cmp).1
    });
    let inner = sample.iter().copied().filter(|point| range(point) <= reach);
    (reach > 0.0 && tail > THIN_REACH * reach).then(|| inner.collect())
}

fn ranked(sample: &[[f64; 3]], axis: usize, rank: usize) -> f64 {
    let mut values: Vec<_> = sample.iter().map(|point| point[axis]).collect();
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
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
    let bulk = Bounds {
        min: std::array::from_fn(|axis| ranked(sample, axis, tail)),
        max: std::array::from_fn(|axis| ranked(sample, axis, sample.len() - 1 - tail)),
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
