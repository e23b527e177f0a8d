//! Starts CUDA while a command reads its files, since each can take half a second.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;

use super::out_of_memory;
use crate::compute::{self, Device};

/// A cloud that takes this long to read is usually worth searching on the GPU.
const LONG_READ: Duration = Duration::from_millis(200);

static IS_STARTING: AtomicBool = AtomicBool::new(false);

/// For a command that will use CUDA whatever it reads.
pub fn start() {
    IS_STARTING.store(true, Relaxed);
    // Where no thread can start, the first operator starts CUDA as usual.
    _ = std::thread::Builder::new().spawn(start_here);
}

/// Under `auto`, starts CUDA unless the result is dropped soon. Only for work that gives the same
/// bits on both devices, since it lets the speed of the disk choose between them.
#[must_use]
pub fn start_if_reading_lasts(device: Device) -> Sender<()> {
    let (reading, finished) = channel();
    let wait = move || {
        if finished.recv_timeout(LONG_READ) == Err(RecvTimeoutError::Timeout) {
            IS_STARTING.store(true, Relaxed);
            start_here();
        }
    };
    if device == Device::Auto && !out_of_memory::is_tight() {
        _ = std::thread::Builder::new().spawn(wait);
    }
    reading
}

fn start_here() {
    // The operator that needs CUDA will meet the same error, and report it.
    _ = compute::cuda_status();
    IS_STARTING.store(false, Relaxed);
}

/// Ends the process at once if the command has outrun CUDA's start. An ordinary exit would take
/// the driver down under the thread that is starting it.
pub fn exit_if_starting(status: u8) {
    if IS_STARTING.load(Relaxed) {
        signal_hook::low_level::exit(status.into());
    }
}
