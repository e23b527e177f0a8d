//! Turns the panic of a decoder that trusts its input into an error.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use crate::io::ErrorKind;

thread_local! {
    static CONTAINED: Cell<bool> = const { Cell::new(false) };
}

/// Whether a panic on this thread would become a reader's error. The library sets no panic hook; a
/// program's own hook can ask this, and print nothing for a corrupt file.
pub fn is_panic_contained() -> bool {
    CONTAINED.get()
}

/// Runs `decode`, which must own what it changes and stay on this thread.
pub fn contain<T>(
    what: &str,
    decode: impl FnOnce() -> Result<T, ErrorKind>,
) -> Result<T, ErrorKind> {
    let outer = CONTAINED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(decode));
    CONTAINED.set(outer);
    outcome.unwrap_or_else(|_| Err(ErrorKind::invalid(format!("{what} is corrupt"))))
}
