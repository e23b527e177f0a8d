//! Distances to the nearest points, between clouds that are read part by part.

use std::sync::Arc;

use serde_json::json;

use super::method::{Method, statistics};
use super::tool::{SIGNED, TOLERANCE};
use super::{DistanceStats, check_overlap, is_within};
use crate::compute::search::streamed::StreamedSearch;
use crate::compute::{Run, Timed};
use crate::data::{Bounds, Chunked};
use crate::tools::support::field::{in_precision, rounded};
use crate::tools::support::nearest::mean;
use crate::tools::support::work::Work;
use crate::tools::{
    Error, Result, Statistics, StreamedInput, StreamedOutcome, StreamedProduct, Streaming,
};

pub(super) const STREAMING: Streaming = Streaming {
    suits: |params| params.value(SIGNED.spec.name) != true,
    run,
};

fn run(input: &StreamedInput, run: &Run) -> Result<Timed<Option<StreamedOutcome>>> {
    let mut work = Work::new(run);
    let scan = input.cloud;
    let reference = input.reference.expect("compare is given a reference");
    for (what, cloud) in [("the scan", scan), ("the reference", reference)] {
        if cloud.extent() == Bounds::EMPTY {
            return Err(Error::Empty(what));
        }
    }
    check_overlap(scan.extent(), reference.extent())?;
    let is_f32 = scan.is_f32() && reference.is_f32();
    let mut distances = |stage, from: &dyn Chunked, to: &dyn Chunked| {
        input
            .store
            .column(stage, from, &mut work, |_, points, work| {
                let nearest = StreamedSearch::knn(to, 1).reduce(&points, mean, run);
                Ok(rounded(work.take(nearest)?, is_f32))
            })
    };
    let there = distances("Measuring to the reference", scan, reference)?;
    let back = distances("Measuring to the scan", reference, scan)?;
    let Some((there, back)) = there.zip(back) else {
        return work.finish(None);
    };

    let tolerance = input.params.get(&TOLERANCE);
    let [totals, within] = there.totals(&work, [&|it| it, &|it| is_within(it, tolerance)])?;
    let [back] = back.totals(&work, [&|it| it])?;
    let stats = DistanceStats {
        mean: totals.mean(),
        rms: there.rms(totals, &work, |it| it)?,
        max: totals.largest,
        hausdorff: totals.largest.max(back.largest),
        chamfer: totals.mean() + back.mean(),
        signed_mean: None,
    };
    let mut statistics = statistics(Method::NearestPoint, stats, None);
    statistics["within"] = json!(within.mean());
    let columns = move |rows| Ok(vec![Arc::new(in_precision(there.read(rows)?, is_f32))]);
    work.finish(Some(StreamedOutcome {
        product: StreamedProduct::Attributes(Box::new(columns)),
        statistics: Statistics::of(statistics),
    }))
}
