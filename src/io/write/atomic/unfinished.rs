//! The unfinished files of this process, for when it must end without running destructors.

use std::ffi::{CStr, CString};
use std::io;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

static PATHS: Mutex<Vec<CString>> = Mutex::new(Vec::new());

/// Keeps a path on the list, until it is dropped.
pub struct Unfinished(CString);

impl Unfinished {
    pub fn new(path: &Path) -> io::Result<Self> {
        let path = CString::new(path.as_os_str().as_encoded_bytes())?;
        let listed = path.clone();
        PATHS
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(listed);
        Ok(Self(path))
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        PATHS
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .retain(|path| *path != self.0);
    }
}

/// Never gives the lock back. On Unix it allocates nothing.
pub fn remove_unfinished_files() {
    // The caller may have interrupted the lock's holder, so the wait has an end.
    for _ in 0..200 {
        if let Ok(paths) = PATHS.try_lock() {
            paths.iter().for_each(|path| remove(path));
            return std::mem::forget(paths);
        }
        std::thread::sleep(Duration::from_millis(1));
    }
}

#[cfg(unix)]
fn remove(path: &CStr) {
    // SAFETY: the path ends in a NUL. Unlike `remove_file`, this never allocates.
    unsafe { libc::unlink(path.as_ptr()) };
}

#[cfg(not(unix))]
fn remove(path: &CStr) {
    if let Ok(path) = path.to_str() {
        let _ = std::fs::remove_file(path);
    }
}
