//! The same, between clouds that are read part by part. A mesh is held whole.

mod halos;
mod m3c2;
mod sides;

use std::sync::Arc;

use bytemuck::Pod;
use serde_json::{Value, json};

use super::method::{Method, statistics};
use super::tool::{SIGNED, TO, TOLERANCE};
use super::{DistanceStats, check_overlap, faces, is_within};
use crate::compute::search::Index;
use crate::compute::search::streamed::nearest_distances;
use crate::compute::search::surface::{Size, Spatial};
use crate::compute::{Run, Timed};
use crate::data::{Chunked, Lists, triangulate};
use crate::tools::support::field::{in_precision, rounded};
use crate::tools::support::nearest::MEAN;
use crate::tools::support::store::Column;
use crate::tools::support::work::Work;
use crate::tools::{
    Error, Result, Statistics, StreamedInput, StreamedOutcome, StreamedProduct, Streaming,
};

pub(super) const STREAMING: Streaming = Streaming {
    suits: |params| {
        params.value(SIGNED.spec.name) != true || params.value(TO.spec.name) != "vertices"
    },
    run,
};

struct Pair<'a> {
    input: &'a StreamedInput<'a>,
    scan: &'a dyn Chunked,
    reference: &'a dyn Chunked,
    sizes: [Size; 2],
    /// Whether distances are rounded to 32 bits.
    is_f32: bool,
}

fn run(input: &StreamedInput, run: &Run) -> Result<Timed<Option<StreamedOutcome>>> {
    let mut work = Work::new(run);
    let scan = input.cloud;
    let reference = input.reference.expect("compare is given a reference");
    let method = Method::of(input.params, Some(reference.sample()));
    method.check(input.params, input.core.is_some(), run)?;
    let sizes = [size_of(scan, run)?, size_of(reference, run)?];
    check_overlap(
        sizes[0].bounds.ok_or(Error::Empty("the scan"))?,
        sizes[1].bounds.ok_or(Error::Empty("the reference"))?,
    )?;
    let pair = Pair {
        input,
        scan,
        reference,
        sizes,
        is_f32: scan.is_f32() && reference.is_f32(),
    };
    let outcome = match method {
        Method::NearestPoint => pair.nearest_distances(&mut work)?,
        Method::Faces(faces) => pair.face_distances(faces, &mut work)?,
        Method::M3c2 => m3c2::run(&pair, &mut work)?,
    };
    work.finish(outcome)
}

fn size_of(cloud: &dyn Chunked, run: &Run) -> Result<Size> {
    Ok(Size {
        rows: cloud.chunking().len() as usize,
        bounds: cloud.exact_extent(&run.progress)?,
    })
}

/// Figures over a column's distances.
struct Summary {
    stats: DistanceStats,
    /// How many are not NaN.
    count: usize,
    within: f64,
}

impl Summary {
    fn statistics(&self, method: Method, normals: Option<&str>) -> Value {
        let mut statistics = statistics(method, self.stats, normals);
        statistics["within"] = json!(self.within);
        statistics
    }
}

impl Pair<'_> {
    fn nearest_distances(&self, work: &mut Work) -> Result<Option<StreamedOutcome>> {
        let mut distances = |stage, from: &dyn Chunked, to: &dyn Chunked| {
            (self.input.store).column(stage, from, work, |_, points, work| {
                let nearest = nearest_distances(to, &points, MEAN, work.run);
                Ok(rounded(work.take(nearest)?, self.is_f32))
            })
        };
        let there = distances("Measuring to the reference", self.scan, self.reference)?;
        let back = distances("Measuring to the scan", self.reference, self.scan)?;
        let Some((there, back)) = there.zip(back) else {
            return Ok(None);
        };
        let mut summary = self.summary(&there, |it| it, work)?;
        let [back] = back.totals(work, [&|it| it])?;
        summary.stats.hausdorff = summary.stats.max.max(back.largest);
        summary.stats.chamfer = summary.stats.mean + back.mean();
        let statistics = summary.statistics(Method::NearestPoint, None);
        Ok(Some(self.outcome(there, statistics)))
    }

    fn face_distances(&self, faces: &Lists, work: &mut Work) -> Result<Option<StreamedOutcome>> {
        let chunks = 0..self.reference.chunking().chunk_count();
        let vertices = self.reference.points_of(chunks, &work.run.progress)?;
        let mesh = faces::mesh(&vertices, &triangulate(faces, &vertices), work)?;
        let is_signed = self.input.params.get(&SIGNED);
        let stage = "Measuring to the faces";
        let distances = (self.input.store).column(stage, self.scan, work, |_, points, work| {
            let index = Index::new(points.into());
            let found = work.quietly(|run| Spatial::of(&index).distances_to(&mesh, is_signed, run));
            Ok(rounded(found?, self.is_f32))
        })?;
        let Some(distances) = distances else {
            return Ok(None);
        };
        let summary = self.summary(&distances, |it| it, work)?;
        let statistics = summary.statistics(Method::Faces(faces), None);
        Ok(Some(self.outcome(distances, statistics)))
    }

    /// As [`DistanceStats::one_way`].
    fn summary<T: Pod + Send + Sync>(
        &self,
        column: &Column<T>,
        distance: fn(T) -> f64,
        work: &Work,
    ) -> Result<Summary> {
        let tolerance = self.input.params.get(&TOLERANCE);
        let size = |it| distance(it).abs();
        let passes = |it| is_within(distance(it), tolerance);
        let [sizes, signed, within] = column.totals(work, [&size, &distance, &passes])?;
        let stats = DistanceStats {
            mean: sizes.mean(),
            rms: column.rms(sizes, work, size)?,
            max: sizes.largest,
            hausdorff: f64::NAN,
            chamfer: f64::NAN,
            signed_mean: self.input.params.get(&SIGNED).then(|| signed.mean()),
        };
        Ok(Summary {
            stats,
            count: sizes.count,
            within: within.mean(),
        })
    }

    fn outcome(&self, distances: Column<f64>, statistics: Value) -> StreamedOutcome {
        let is_f32 = self.is_f32;
        let columns = move |rows| Ok(vec![Arc::new(in_precision(distances.read(rows)?, is_f32))]);
        StreamedOutcome {
            product: StreamedProduct::Attributes(Box::new(columns)),
            statistics: Statistics::of(statistics),
        }
    }
}
