//! Shares a graph's nodes among threads.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use crate::data::parallel;

/// Arcs and nodes in a task, for work of a few nanoseconds on each.
pub const TASK_SIZE: usize = 1 << 14;

/// Cuts rows into runs of about `size` rows and entries together, so that hubs do not crowd into
/// one. `offsets` says where each row starts, and where the last ends.
pub fn balanced(offsets: &[u32], rows: Range<usize>, size: usize) -> Vec<Range<usize>> {
    let work_before = |row: usize| offsets[row] as usize + row;
    let mut runs = Vec::new();
    let mut start = rows.start;
    while start < rows.end {
        let goal = work_before(start) + size;
        let (mut low, mut high) = (start + 1, rows.end);
        while low < high {
            let middle = low.midpoint(high);
            if work_before(middle) < goal {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        runs.push(start..low);
        start = low;
    }
    runs
}

/// All of the rows, in runs of [`TASK_SIZE`].
pub fn row_tasks(offsets: &[u32]) -> Vec<Range<usize>> {
    balanced(offsets, 0..offsets.len() - 1, TASK_SIZE)
}

/// Each of the consecutive runs, with its part of `values`, which starts with the first run.
pub fn with_parts<T>(
    runs: Vec<Range<usize>>,
    mut values: &mut [T],
) -> impl Iterator<Item = (Range<usize>, &mut [T])> {
    runs.into_iter().filter_map(move |run| {
        let part = values.split_off_mut(..run.len())?;
        Some((run, part))
    })
}

/// Runs tasks that need scratch space as large as the graph, with one such space for each thread.
/// Gives the spaces. Which tasks each one has seen is a matter of chance.
pub fn with_scratch<T, S: Send, E: Send>(
    tasks: impl Iterator<Item = T> + Send,
    make: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, T) -> Result<(), E> + Sync,
) -> Result<Vec<S>, E> {
    let tasks = Mutex::new(tasks);
    let next = || tasks.lock().unwrap_or_else(PoisonError::into_inner).next();
    let spaces = parallel::try_map(0..rayon::current_num_threads(), |_| {
        let mut scratch = None;
        while let Some(task) = next() {
            work(scratch.get_or_insert_with(&make), task)?;
        }
        Ok(scratch)
    })?;
    Ok(spaces.into_iter().flatten().collect())
}
