//! Cuts long work into launches of a short, measured time.
//!
//! A desktop stalls while its GPU runs a kernel, and its watchdog ends one that lasts 2 s. A
//! cancel, too, is heard only between launches. No result depends on where the cuts fall.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::abi::{Arg, Timebox};
use super::{Buffer, Gpu, Grid, WARP};
use crate::compute::Result;
use crate::data::Progress;

pub(super) const LAUNCH_TIME: Duration = Duration::from_millis(100);
/// Well within what the kernels' clock counts before it wraps.
pub(super) const LONGEST_LAUNCH: Duration = Duration::from_secs(60);
/// Warps that keep a multiprocessor busy.
pub const BUSY_WARPS: usize = 32;
/// A short launch is mostly overhead and noise, so it says little about a far longer one.
const MOST_GROWTH: f64 = 8.0;
/// The unit of the kernels' clock.
const TICK_NANOSECONDS: u128 = 1024;

impl Gpu {
    /// Runs `tasks` that take a warp each, and whose cost depends on the data. The kernel reads the
    /// clock itself and starts no task once its time is up, so quick work takes one launch; see
    /// `kernels/cuda/timebox.cuh`.
    ///
    /// `grid` has a warp for each task, unless its warps come back for more. Nothing waits for a
    /// few tasks.
    pub fn in_timeboxes(
        &self,
        tasks: usize,
        grid: Grid,
        progress: &Progress,
        mut launch: impl FnMut(Grid, Timebox) -> Result<()>,
    ) -> Result<()> {
        let block_warps = grid.threads / WARP;
        let resident_warps = self.limits.shared_bytes / grid.shared_bytes.max(1) * block_warps;
        let first_waves =
            self.unmeasured(self.multiprocessors * BUSY_WARPS.min(2 * resident_warps));
        let ticks = (self.launch_time.as_nanos() / TICK_NANOSECONDS) as u64;
        let mut first = 0;
        while first < tasks {
            progress.check()?;
            let grid = Grid {
                blocks: grid.blocks.min((tasks - first).div_ceil(block_warps)),
                ..grid
            };
            let assigned = first_waves.min(grid.blocks * block_warps);
            let state: Option<Buffer<u32>> = (first + assigned < tasks)
                .then(|| self.filled(2, 0))
                .transpose()?;
            launch(
                grid,
                Timebox {
                    state: state.arg(),
                    first: first.arg(),
                    assigned: assigned.arg(),
                    ticks,
                },
            )?;
            let taken = state.map_or(Ok(0), |state| self.read(&state, 0))?;
            first += assigned + taken as usize;
        }
        Ok(())
    }

    /// Runs items whose cost is known but for the GPU's speed, which each slice measures for the
    /// next.
    ///
    /// `work` gives each item's cost. The slowest GPU must do `first_work` in a small part of a
    /// second. Nothing waits for the last slice.
    pub fn in_timed_slices(
        &self,
        work: impl ExactSizeIterator<Item = usize>,
        first_work: usize,
        most_items: usize,
        progress: &Progress,
        mut launch: impl FnMut(Range<usize>) -> Result<()>,
    ) -> Result<()> {
        let count = work.len();
        let mut work = work.peekable();
        let mut first = 0;
        let mut allowed = self.unmeasured(first_work);
        while let Some(mut sum) = work.next() {
            progress.check()?;
            let mut end = first + 1;
            while let Some(more) =
                work.next_if(|&more| end - first < most_items && sum + more <= allowed)
            {
                end += 1;
                sum += more;
            }
            let start = Instant::now();
            launch(first..end)?;
            if end < count {
                self.finish()?;
                let growth = self
                    .launch_time
                    .div_duration_f64(start.elapsed())
                    .min(MOST_GROWTH);
                allowed = (sum as f64 * growth) as usize;
            }
            first = end;
        }
        Ok(())
    }

    /// How much to launch before anything is measured, given what suits the usual launch time.
    fn unmeasured(&self, usual: usize) -> usize {
        ((usual as f64 * self.launch_time.div_duration_f64(LAUNCH_TIME)) as usize).max(1)
    }
}
