//! Finds the batches in a vector of batch ids.

use super::{DeviceSlice, StreamGuard};
use crate::compute::Result;
use crate::compute::cuda::{Buffer, Grid, MAILBOX_WORDS, Module};
use crate::data::MAX_ROWS;

/// Runs of batch ids that the first look has room for.
const USUAL_RUNS: usize = 1023;
/// The words of the kernel's `RunTable` that come before its entries.
const HEADER_WORDS: usize = 4;

impl StreamGuard {
    /// The id and the first row of each run of equal `ids`, in the order of the rows.
    pub fn runs(&self, ids: DeviceSlice<i64>) -> Result<Vec<[i64; 2]>> {
        let kernels = self.converters()?;
        let ids = self.borrow(ids);
        match self.close_runs(&kernels, &ids)? {
            Some(runs) => Ok(runs),
            None => self.any_runs(&kernels, &ids),
        }
    }

    /// Ids that ascend within a short range, as nearly all do, need only one launch and no sort.
    fn close_runs(&self, kernels: &Module, ids: &Buffer<i64>) -> Result<Option<Vec<[i64; 2]>>> {
        if ids.len() > MAX_ROWS {
            return Ok(None);
        }
        let grid = Grid::covering(ids.len());
        let capacity = MAILBOX_WORDS - HEADER_WORDS;
        // SAFETY: after the header there is room for `capacity` entries.
        let queue = |table| unsafe { kernels.tabulate_runs(grid, ids, ids.len(), capacity, table) };
        self.gpu.with_mailbox(MAILBOX_WORDS, queue, |table| {
            let (&[low, high, span, is_unsorted], entries) =
                table.split_first_chunk::<HEADER_WORDS>()?;
            let first_id = i64::from(high) << 32 | i64::from(low);
            let present = entries[..span as usize]
                .iter()
                .zip(0..)
                .filter(|(entry, _)| **entry > 0);
            let runs = present
                .map(|(entry, offset)| [first_id.wrapping_add(offset), i64::from(entry - 1)]);
            (span > 0 && is_unsorted == 0).then(|| runs.collect())
        })
    }

    fn any_runs(&self, kernels: &Module, ids: &Buffer<i64>) -> Result<Vec<[i64; 2]>> {
        let mut capacity = USUAL_RUNS;
        loop {
            let runs = self.gpu.filled::<[i64; 2]>(capacity + 1, 0)?;
            // SAFETY: after the count there is room for `capacity` runs.
            unsafe {
                kernels.find_runs(Grid::covering(ids.len()), ids, ids.len(), capacity, &runs)
            }?;
            let mut runs = self.gpu.download(&runs)?;
            let count = runs.remove(0)[0] as usize;
            if count <= capacity {
                runs.truncate(count);
                runs.sort_unstable_by_key(|run| run[1]);
                return Ok(runs);
            }
            capacity = count;
        }
    }
}
