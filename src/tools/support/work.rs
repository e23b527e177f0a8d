//! The steps of a tool, and the time that they add up to.

use std::time::Instant;

use crate::compute::{self, Backend, Phase, Run, Timed, Timings};
use crate::data::{Matrix, NONE, parallel};
use crate::tools::Result;
use crate::tools::error::is_finite;

pub(crate) struct Work<'a> {
    pub run: &'a Run,
    timings: Timings,
    start: Instant,
}

impl<'a> Work<'a> {
    pub fn new(run: &'a Run) -> Self {
        Self {
            run,
            timings: Timings::new(Backend::Cpu),
            start: Instant::now(),
        }
    }

    /// The timings account for all of the time since [`Self::new`].
    pub fn finish<T>(self, value: T) -> Result<Timed<T>> {
        self.run.progress.check()?;
        let timings = self.timings;
        Ok(Timed { value, timings }.since(self.start))
    }

    /// Takes an operator's result, and counts its time.
    pub fn take<T>(&mut self, result: compute::Result<Timed<T>>) -> Result<T> {
        let Timed { value, timings } = result?;
        self.timings.add(&timings);
        Ok(value)
    }

    /// Does work of the tool's own, which counts as querying.
    pub fn measure<T>(&mut self, work: impl FnOnce() -> T) -> T {
        self.timings.measure(Phase::Query, work)
    }

    /// Makes a structure of the tool's own, which counts as building.
    pub fn build<T>(&mut self, work: impl FnOnce() -> T) -> T {
        self.timings.measure(Phase::Build, work)
    }

    /// Runs one of many searches, which would each start the progress bar anew.
    pub fn quietly<T>(
        &mut self,
        search: impl FnOnce(&Run) -> compute::Result<Timed<T>>,
    ) -> Result<T> {
        self.in_quiet(|work| work.take(search(work.run)))
    }

    /// The same for any steps.
    pub fn in_quiet<T>(&mut self, steps: impl FnOnce(&mut Work) -> Result<T>) -> Result<T> {
        self.run.progress.check()?;
        let run = Run {
            device: self.run.device,
            progress: self.run.progress.part(),
        };
        let mut work = Work::new(&run);
        let value = steps(&mut work)?;
        self.timings.add(&work.timings);
        Ok(value)
    }
}

/// Finite rows, spread evenly over the file: all of them, or at most `most`.
pub(crate) fn spread_sample(points: &Matrix, most: usize) -> Vec<u32> {
    let (len, count) = (points.len(), points.len().min(most));
    let mut rows = parallel::collect(count, |step| {
        let row = candidates(step, count, len).find(|&row| is_finite(points, row));
        row.map_or(NONE, |row| row as u32)
    });
    rows.retain(|&row| row != NONE);
    rows
}

/// The rows that one of a sample's `count` steps tries in turn, of `len`.
pub(crate) fn candidates(step: usize, count: usize, len: usize) -> impl Iterator<Item = usize> {
    let (start, end) = (step * len / count, (step + 1) * len / count);
    // The wobble keeps the sample from falling on one column of a scanner's grid.
    let first = start + step * 7919 % (end - start);
    (first..end).chain(start..first)
}
