//! Farthest-point sampling in many dimensions. No box would prune, so every sample meets every row
//! of its batch.

use super::Table;
use super::rows::{Kind, Rows};
use crate::compute::host::{Cached, with_simd};
use crate::compute::search::request::Request;
use crate::compute::search::{Metric, Quota};
use crate::compute::{Phase, Result, Timings};
use crate::data::{Cancelled, Float, Progress, parallel};

/// Values that one task reads.
const TASK_VALUES: usize = 1 << 17;

pub fn farthest<T: Float>(
    cache: &Cached<Table<T>>,
    request: &Request<T>,
    quotas: &[Quota],
    progress: &Progress,
    timings: &mut Timings,
) -> Result<Vec<u32>> {
    let table = Table::cached(cache, request, timings)?;
    let points = table.points.of(request.points);
    let prepared = &table.points;
    let batches = || {
        prepared
            .starts
            .windows(2)
            .map(|ends| &prepared.order[ends[0]..ends[1]])
            .zip(quotas)
    };
    progress.begin(
        "Sampling",
        batches()
            .map(|(rows, quota)| quota.count.min(rows.len()) as u64)
            .sum(),
    );
    let sample_each = || {
        parallel::try_map(batches(), |(rows, &quota)| {
            sample(points, rows, quota, request.metric, progress)
        })
    };
    Ok(timings.measure(Phase::Query, sample_each)?.concat())
}

fn sample<T: Float>(
    points: Rows<T>,
    rows: &[u32],
    quota: Quota,
    metric: Metric,
    progress: &Progress,
) -> Result<Vec<u32>, Cancelled> {
    let finite = rows
        .iter()
        .filter(|&&row| points.kind(row) != Kind::NotFinite);
    let mut gaps: Vec<(u32, T)> = finite.map(|&row| (row, quota.first_gap(row))).collect();
    // Rows ascend, so a tie stays with the earlier.
    let farther = |a: (u32, T), b: (u32, T)| if b.1 > a.1 { b } else { a };
    let mut chosen: Vec<u32> = Vec::new();
    for _ in 0..quota.count.min(gaps.len()) {
        let of_tasks = parallel::map(gaps.chunks_mut(TASK_VALUES.div_ceil(points.dim)), |gaps| {
            if let Some(&latest) = chosen.last() {
                with_simd(
                    #[inline(always)]
                    || {
                        for (row, gap) in &mut *gaps {
                            let distance = points.distance(latest, &points, *row, metric);
                            *gap = if *row == latest {
                                T::from_f64(-1.0)
                            } else if distance < *gap {
                                distance
                            } else {
                                *gap
                            };
                        }
                    },
                );
            }
            gaps.iter().copied().reduce(farther)
        });
        chosen.extend(
            of_tasks
                .into_iter()
                .flatten()
                .reduce(farther)
                .map(|(row, _)| row),
        );
        progress.advance(1)?;
    }
    Ok(chosen)
}
