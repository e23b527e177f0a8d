//! Turns the panic of a decoder that trusts its input into an error, with nothing printed.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::io::ErrorKind;

thread_local! {
    static CONTAINED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `decode`, which must own what it changes and stay on this thread. Other panics are reported
/// as before.
pub fn contain<T>(
    what: &str,
    decode: impl FnOnce() -> Result<T, ErrorKind>,
) -> Result<T, ErrorKind> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !CONTAINED.get() {
                report(info);
            }
        }));
    });
    let outer = CONTAINED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(decode));
    CONTAINED.set(outer);
    outcome.unwrap_or_else(|_| Err(ErrorKind::invalid(format!("{what} is corrupt"))))
}
