//! Search and sampling of small batches on the GPU, where building a tree or a filter costs more
//! than it saves.
//!
//! One launch packs and checks the rows, and one more scans each batch. `cost` says when.

mod cost;
mod farthest;
mod packed;
mod scan;

pub use farthest::Sampler;
use packed::Form;
pub use scan::{ScanRequest, Scanner};

use super::Metric;
use crate::compute::cuda::{Buffer, Variant};

/// Rows in batches. Batch `i` is the rows from `splits[i]` up to `splits[i + 1]`.
pub struct Batched<'a, T> {
    pub values: Buffer<T>,
    pub splits: &'a [u32],
}

fn sizes(splits: &[u32]) -> impl Iterator<Item = usize> + Clone {
    splits.windows(2).map(|ends| (ends[1] - ends[0]) as usize)
}

/// Between them these have every metric, precision and order of adding, at the extremes of size.
pub(super) fn variants() -> impl Iterator<Item = Variant> {
    [
        (false, Metric::L2, 3, 1),
        (true, Metric::L1, 8, 64),
        (false, Metric::L1, farthest::OWN_WORDS - 1, 1),
        (true, Metric::Cosine, 3, 1),
        (false, Metric::Dot, 9, scan::LONGEST_LIST),
    ]
    .into_iter()
    .flat_map(|(is_f64, metric, dim, longest)| {
        let form = Form {
            is_f64,
            metric,
            dim,
        };
        [packed::program(form), scan::program(form, longest)]
            .map(Variant::from)
            .into_iter()
            .chain(metric.can_sample().then(|| farthest::variant(form)))
    })
}
