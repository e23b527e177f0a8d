//! What farthest-point sampling takes from each batch.

use super::Metric;
use crate::compute::cuda::abi;
use crate::compute::{Error, Result};
use crate::data::{Float, NONE};

#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quota {
    /// A batch with fewer finite rows gives all that it has.
    pub count: usize,
    /// The first sample. Unless this is a finite row of the batch, the lowest of those is.
    pub first: Option<u32>,
}

impl Quota {
    /// A row's gap before there is any sample. Only the first sample's is infinite.
    #[inline(always)]
    pub(super) fn first_gap<T: Float>(self, row: u32) -> T {
        if self.first == Some(row) {
            T::INFINITY
        } else {
            T::MAX
        }
    }

    pub(crate) fn check(quotas: &[Self], batch_count: usize, metric: Metric) -> Result<()> {
        if !metric.can_sample() {
            return Err(Error::parameter(
                "the metric for sampling",
                "L2 or L1",
                format!("{metric:?}"),
            ));
        }
        Error::check_equal(
            "batches",
            ("the points", batch_count),
            ("the numbers of samples", quotas.len()),
        )
    }
}

/// The kernels' `Quota` for each batch.
pub(super) struct Shares {
    pub quotas: Vec<abi::Quota>,
    pub total: usize,
    pub largest: usize,
}

impl Shares {
    /// `starts` says where each batch's rows start, and where the last one's end.
    pub fn new(quotas: &[Quota], starts: &[u32]) -> Self {
        let mut shares = Self {
            quotas: Vec::new(),
            total: 0,
            largest: 0,
        };
        for (quota, ends) in quotas.iter().zip(starts.windows(2)) {
            let count = quota.count.min((ends[1] - ends[0]) as usize);
            shares.quotas.push(abi::Quota {
                offset: shares.total as u32,
                count: count as u32,
                first_row: quota.first.unwrap_or(NONE),
            });
            shares.total += count;
            shares.largest = shares.largest.max(count);
        }
        shares
    }
}
