//! Sampling as torch_cluster asks for it: a share of each batch.

use nearwalk::compute::search::Quota;
use pyo3::prelude::*;

/// The share of all batches or of each, and perhaps for each a draw from 0 to below 1, which picks
/// its first sample.
#[derive(FromPyObject)]
pub struct Shares(Vec<f32>, Option<Vec<f64>>);

impl Shares {
    /// For the batches that lie between `splits`.
    pub fn quotas(&self, splits: &[u32]) -> Vec<Quota> {
        let quota = |(batch, (ends, share)): (usize, (&[u32], &f32))| {
            let size = ends[1] - ends[0];
            let first = self
                .1
                .as_ref()
                .map(|draws| ends[0] + (draws[batch] * f64::from(size)) as u32);
            // In 32 bits, as torch_cluster has it, so that 7% of 100 is 7.
            Quota {
                count: (size as f32 * share).ceil() as usize,
                first,
            }
        };
        splits
            .windows(2)
            .zip(self.0.iter().cycle())
            .enumerate()
            .map(quota)
            .collect()
    }
}
