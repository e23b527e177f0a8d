//! What the commands' and the window's signal handlers share.

use std::ffi::c_int;

/// Whether the process ignores `signal`. `nohup` starts a program with SIGHUP ignored, and relies
/// on it staying so.
pub fn is_ignored(signal: c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and without a new action the call only writes the
    // current one there.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}
