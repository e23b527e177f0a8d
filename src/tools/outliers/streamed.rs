//! The same for a cloud that is read part by part. The spacings wait on disk for their mean.

use std::sync::Arc;

use super::{K, NO_DATA_RATIO, SAMPLE, SIGMA, SpacingStats, upper_quartile};
use crate::compute::search::streamed::StreamedSearch;
use crate::compute::{Run, Timed};
use crate::data::{Bounds, Values};
use crate::tools::support::field::{in_precision, rounded};
use crate::tools::support::nearest::{MEAN, mean};
use crate::tools::support::work::Work;
use crate::tools::{Error, Result, Statistics, StreamedInput, StreamedOutcome, StreamedProduct};

pub(super) fn run(input: &StreamedInput, run: &Run) -> Result<Timed<Option<StreamedOutcome>>> {
    let (cloud, mut work) = (input.cloud, Work::new(run));
    if cloud.extent() == Bounds::EMPTY {
        return Err(Error::Empty("the cloud"));
    }
    let (search, is_f32) = (
        StreamedSearch::knn(cloud, input.params.get(&K)),
        cloud.is_f32(),
    );
    let spacing = input.store.column(
        "Finding neighbours",
        cloud,
        &mut work,
        |part, points, work| {
            Ok(rounded(
                work.take(search.reduce_part(part, points, (mean, MEAN), run))?,
                is_f32,
            ))
        },
    )?;
    let Some(spacing) = spacing else {
        return work.finish(None);
    };
    let sampled = (0..spacing.len()).step_by((spacing.len() as usize).div_ceil(SAMPLE));
    let sample = sampled.map(|row| Ok(spacing.read(row..row + 1)?[0]));
    let ceiling = NO_DATA_RATIO * upper_quartile(sample.collect::<Result<_>>()?);
    let counted = |spacing: f64| {
        if spacing <= ceiling {
            spacing
        } else {
            f64::NAN
        }
    };
    let [totals] = spacing.totals(&work, [&counted])?;
    if totals.count == 0 {
        return Err(Error::Alone);
    }
    let mean = totals.mean();
    let offset = |spacing: f64| (counted(spacing) - mean).abs();
    let [offsets] = spacing.totals(&work, [&offset])?;
    let deviation = spacing.rms(offsets, &work, offset)?;
    let (stats, sigma) = (SpacingStats { mean, deviation }, input.params.get(&SIGMA));
    let threshold = stats.threshold(sigma);
    let [outliers] = spacing.totals(&work, [&|spacing| f64::from(spacing > threshold)])?;

    let columns = move |rows| {
        let spacing = in_precision(spacing.read(rows)?, is_f32);
        let flags = Values::from(stats.flags(&spacing, sigma));
        Ok(vec![Arc::new(flags), Arc::new(spacing)])
    };
    work.finish(Some(StreamedOutcome {
        product: StreamedProduct::Attributes(Box::new(columns)),
        statistics: Statistics::of(stats.statistics(outliers.sum as usize, sigma)),
    }))
}
