//! Keeps a panic in background work from ending the program.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// Turns a panic into a message for the user. Nothing that `work` may leave half changed should be
/// used afterwards.
#[doc(hidden)]
pub fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let message = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or_else(|| panic.downcast_ref::<&str>().copied())
            .unwrap_or("It stopped unexpectedly");
        format!("{message}. This is a bug in Nearwalk; please report it.")
    })
}
