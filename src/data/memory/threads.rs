//! As many threads as the memory limits leave room for.

use rayon::{ThreadPoolBuildError, ThreadPoolBuilder};

use super::limits::{Limit, Source, free_under_ulimit};
use super::{Shortage, check};

/// A thread's stack and its scratch.
const THREAD_BYTES: u64 = 4 << 20;
/// Threads get one part in so many of what is free.
const SHARE: u64 = 8;

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Memory(#[from] Shortage),
    #[error("cannot start the worker threads: {0}")]
    Threads(#[from] ThreadPoolBuildError),
}

/// Rayon's usual pool, or a smaller one where its threads would take much of what `ulimit` allows.
pub fn fitting_pool() -> Result<ThreadPoolBuilder, StartError> {
    let Some(free) = free_under_ulimit() else {
        return Ok(ThreadPoolBuilder::new());
    };
    check(THREAD_BYTES.into())?;
    let threads = usual_threads().min((free / SHARE / THREAD_BYTES).max(1) as usize);
    if Limit::all().any(|limit| matches!(limit.source, Source::AddressSpace)) {
        limit_arenas(free);
    }
    Ok(ThreadPoolBuilder::new().num_threads(threads))
}

/// Rayon's choice, which it tells only once the threads have started.
fn usual_threads() -> usize {
    let asked = std::env::var("RAYON_NUM_THREADS")
        .ok()
        .and_then(|count| count.parse().ok());
    asked
        .filter(|&count| count > 0)
        .unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from))
}

/// glibc's malloc reserves 64 MiB of address space for each thread, unless told to let threads
/// share.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn limit_arenas(free: u64) {
    let arenas = (free / (2 << 30)).clamp(1, 256);
    // SAFETY: this changes one of malloc's settings, under malloc's own lock.
    unsafe { libc::mallopt(libc::M_ARENA_MAX, arenas as libc::c_int) };
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn limit_arenas(_: u64) {}
