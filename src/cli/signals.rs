//! Signals that end a command, which then leaves no unfinished file behind.

use std::ffi::c_int;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use signal_hook::consts::SIGINT;
use signal_hook::low_level;

use crate::data::Progress;
use crate::io::Output;

/// Ctrl+C cancels the work. A second one ends the process at once, as do the signals that another
/// program sends.
pub fn install(progress: Progress) {
    let was_interrupted = AtomicBool::new(false);
    let on_interrupt = move || {
        if was_interrupted.swap(true, Relaxed) {
            end(SIGINT)
        } else {
            progress.cancel()
        }
    };
    // SAFETY: the handler only sets atomic flags or calls `end`, which a signal allows.
    unsafe { low_level::register(SIGINT, on_interrupt) }.expect("a program may handle SIGINT");
    #[cfg(unix)]
    install_for_unix();
}

#[cfg(unix)]
fn install_for_unix() {
    use libc::{SIGHUP, SIGTERM, SIGXCPU, SIGXFSZ};

    use crate::data::signals::is_ignored;

    for signal in [SIGTERM, SIGHUP, SIGXCPU]
        .into_iter()
        .filter(|&signal| !is_ignored(signal))
    {
        // SAFETY: the handler only calls `end`, which a signal allows.
        unsafe { low_level::register(signal, move || end(signal)) }
            .expect("a program may handle these signals");
    }
    // A file that passes `ulimit -f` then fails as on a full disk.
    // SAFETY: no code runs for an ignored signal.
    unsafe { libc::signal(SIGXFSZ, libc::SIG_IGN) };
}

/// Exits with the status that shells give a program ended by `signal`. It neither allocates nor
/// waits for a lock.
fn end(signal: c_int) {
    Output::abandon_all();
    low_level::exit(128 + signal)
}
