//! Parallel loops over rayon's threads.
//!
//! Every use of a rayon iterator compiles its own copy of the scheduler, and those copies were half
//! of the library's code and of its build time. These functions erase the loop's type first, so
//! they all share one. Results come in order, so nothing depends on the number of threads.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

/// Items in a task, for work of a few nanoseconds each.
pub const BLOCK: usize = 1 << 14;
/// For each thread, in a [`stream`].
const TASKS_AHEAD: usize = 4;

#[inline(never)]
fn for_each_index(count: usize, work: &(dyn Fn(usize) + Sync)) {
    let work = |index| {
        super::memory::keep_margin();
        work(index);
    };
    match count {
        1 => work(0),
        _ => (0..count).into_par_iter().with_max_len(1).for_each(work),
    }
}

/// Runs `work` on each of the tasks, which should take microseconds or more.
pub fn map<T: Send, R: Send>(
    tasks: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let slots: Vec<_> = tasks
        .into_iter()
        .map(|task| Mutex::new((Some(task), None)))
        .collect();
    for_each_index(slots.len(), &|index| {
        let mut slot = slots[index].lock().unwrap_or_else(PoisonError::into_inner);
        slot.1 = slot.0.take().map(&work);
    });
    slots
        .into_iter()
        .filter_map(|slot| slot.into_inner().ok()?.1)
        .collect()
}

pub fn for_each<T: Send>(tasks: impl IntoIterator<Item = T>, work: impl Fn(T) + Sync) {
    map(tasks, work);
}

/// As [`map`], but a failure skips the later tasks that have not started. The earliest failure is
/// returned.
pub fn try_map<T: Send, R: Send, E: Send>(
    tasks: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    use std::sync::atomic::AtomicUsize;
    use std::sync::atomic::Ordering::Relaxed;
    let first_failure = AtomicUsize::new(usize::MAX);
    let results = map(tasks.into_iter().enumerate(), |(index, task)| {
        (index < first_failure.load(Relaxed))
            .then(|| work(task).inspect_err(|_| _ = first_failure.fetch_min(index, Relaxed)))
    });
    results.into_iter().flatten().collect()
}

pub fn try_for_each<T: Send, E: Send>(
    tasks: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> Result<(), E> + Sync,
) -> Result<(), E> {
    try_map(tasks, work).map(drop)
}

/// Makes a result of each task in parallel, and hands them to `take` in order, on the calling
/// thread. The next few are made meanwhile, so a disk or a bus is kept busy, in bounded memory.
pub fn stream<T: Send, R: Send, E: Send>(
    tasks: impl IntoIterator<Item = T>,
    make: impl Fn(T) -> Result<R, E> + Sync,
    take: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    in_rounds(
        TASKS_AHEAD * rayon::current_num_threads(),
        tasks,
        make,
        take,
    )
}

/// As [`stream`], for tasks so large that only one is made ahead.
pub fn one_ahead<T: Send, R: Send, E: Send>(
    tasks: impl IntoIterator<Item = T>,
    make: impl Fn(T) -> Result<R, E> + Sync,
    take: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    in_rounds(1, tasks, make, take)
}

fn in_rounds<T: Send, R: Send, E: Send>(
    round: usize,
    tasks: impl IntoIterator<Item = T>,
    make: impl Fn(T) -> Result<R, E> + Sync,
    mut take: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    let mut tasks = tasks.into_iter().fuse();
    let mut made = try_map(tasks.by_ref().take(round), &make)?;
    loop {
        let next = Vec::from_iter(tasks.by_ref().take(round));
        if next.is_empty() {
            return made.into_iter().try_for_each(take);
        }
        let mut ahead = Ok(Vec::new());
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| ahead = try_map(next, &make));
            made.into_iter().try_for_each(&mut take)
        })?;
        made = ahead?;
    }
}

/// `0..count` in ranges of `size`.
pub fn blocks(count: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    (0..count)
        .step_by(size)
        .map(move |start| start..count.min(start + size))
}

/// The value of `item` at each of `0..count`.
pub fn collect<T: Send>(count: usize, item: impl Fn(usize) -> T + Sync) -> Vec<T> {
    super::memory::require(count.saturating_mul(size_of::<T>()));
    let mut items = Vec::with_capacity(count);
    super::memory::prefer_huge_pages(items.spare_capacity_mut());
    for_each(
        items.spare_capacity_mut()[..count]
            .chunks_mut(BLOCK)
            .enumerate(),
        |(block, slots)| {
            slots
                .iter_mut()
                .enumerate()
                .for_each(|(offset, slot)| _ = slot.write(item(block * BLOCK + offset)));
        },
    );
    // SAFETY: every slot has been written; a panic would have left before this line.
    unsafe { items.set_len(count) };
    items
}

/// The first of `0..count` that passes the test.
pub fn position(count: usize, test: impl Fn(usize) -> bool + Sync) -> Option<usize> {
    try_for_each(blocks(count, BLOCK), |mut block| {
        block.find(|&index| test(index)).map_or(Ok(()), Err)
    })
    .err()
}

pub fn join<A: Send, B: Send>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    let mut a = None;
    let mut b = None;
    let tasks: [Box<dyn FnOnce() + Send>; 2] = [
        Box::new(|| a = Some(first())),
        Box::new(|| b = Some(second())),
    ];
    for_each(tasks, |task| task());
    a.zip(b).expect("both tasks have run")
}
