//! Ends a command that runs out of memory with a message and status 1, where it would abort or be
//! killed.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Once, OnceLock};

use signal_hook::low_level;

use super::{Result, console};
use crate::data::memory::{self, Size, StartError};
use crate::io::Output;

/// The end of the message, made while there is memory for it. It is set once a command has begun.
static CAUSE: OnceLock<String> = OnceLock::new();

/// Whether `ulimit` leaves less than [`AMPLE_FOR_DRIVERS`].
static IS_TIGHT: AtomicBool = AtomicBool::new(false);
/// With this much room, a driver's failure has some other cause.
const AMPLE_FOR_DRIVERS: u64 = 8 << 30;

/// The system's allocator, for the `#[global_allocator]` of a program that runs the commands.
pub struct Allocator;

// SAFETY: every call goes on to the system's allocator unchanged, and none unwinds.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the ones that `System` needs.
        granted(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as in `alloc`.
        granted(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the block came from `System`.
        granted(unsafe { System.realloc(block, layout, size) }, size)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block came from `System`.
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
fn granted(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() {
        end_command(size);
    }
    block
}

/// Allocates nothing.
#[cold]
fn end_command(size: usize) {
    static ENDING: Once = Once::new();
    let Some(cause) = CAUSE.get() else { return };
    // Other threads that run out wait here for the end.
    ENDING.call_once(|| {
        Output::abandon_all();
        // Rounded up, so that the smallest does not read as nothing.
        let size = Size(size.max(100_000) as u128);
        console::remark(
            "error",
            format_args!("not enough memory: there is no room for another {size}{cause}"),
        );
        low_level::exit(1)
    });
}

/// Fits a command to the limits on its memory, and makes running out of it an ordinary error.
pub fn keep_to_limits(may_draw: bool) -> Result<()> {
    CAUSE.get_or_init(memory::limit_remark);
    if !memory::is_limited() {
        return Ok(());
    }
    let pool = memory::fitting_pool()?;
    if memory::free_under_ulimit().is_some_and(|free| free < AMPLE_FOR_DRIVERS) {
        IS_TIGHT.store(true, Relaxed);
        #[cfg(unix)]
        if may_draw {
            report_crashes();
        }
    }
    grow_stack();
    match pool.build_global() {
        // Without a cause, the error says only that the caller has started the pool already.
        Err(error) if std::error::Error::source(&error).is_some() => {
            return Err(StartError::from(error).into());
        }
        _ => {}
    }
    // A graphics driver reserves far more than it uses, and crashes if it is refused.
    if !may_draw {
        memory::enforce_container_limit();
    }
    Ok(())
}

/// A graphics driver that is refused memory may abort, or go on with a null pointer.
#[cfg(unix)]
fn report_crashes() {
    extern "C" fn on_crash(_: libc::c_int) {
        Output::abandon_all();
        let cause = CAUSE.get().map_or("", String::as_str);
        for text in [
            "error: the graphics driver crashed, most likely for lack of memory",
            cause,
            "\n",
        ] {
            // SAFETY: the pointer and the length are those of `text`.
            unsafe { libc::write(libc::STDERR_FILENO, text.as_ptr().cast(), text.len()) };
        }
        low_level::exit(1)
    }
    for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGABRT] {
        // SAFETY: the handler neither allocates nor waits for a lock, and never returns.
        unsafe { libc::signal(signal, on_crash as *const () as libc::sighandler_t) };
    }
}

/// Whether a driver might take memory that the work needs.
pub fn is_tight() -> bool {
    IS_TIGHT.load(Relaxed)
}

/// Follows the error of a graphics driver, which seldom says that it was refused memory.
#[cfg(feature = "window")]
pub fn note_tight_limit() {
    if let Some(cause) = CAUSE.get().filter(|_| is_tight()) {
        console::remark(
            "note",
            format_args!("the graphics driver may need more memory{cause}"),
        );
    }
}

/// The main thread's stack grows on demand, and with no address space left that would be a crash.
#[inline(never)]
fn grow_stack() {
    std::hint::black_box(&mut [0_u8; 512 << 10]);
}
