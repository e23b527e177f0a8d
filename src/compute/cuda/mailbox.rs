//! Host memory that kernels write to directly.
//!
//! A flag or a short table then costs one launch and one wait, with nothing to allocate, clear or
//! copy on the GPU. That is most of the time of a small call.

use std::sync::PoisonError;

use cudarc::driver::{result, sys};

use super::Gpu;
use super::abi::Pointer;
use crate::compute::Result;

pub const MAILBOX_WORDS: usize = 1 << 14;

/// Pinned and mapped, and kept for as long as its GPU.
pub(super) struct Mailbox {
    on_host: *mut u32,
    on_device: u64,
}

// SAFETY: the memory belongs to whichever thread holds the mailbox.
unsafe impl Send for Mailbox {}

impl Mailbox {
    fn new(gpu: &Gpu) -> Result<Self> {
        gpu.stream.context().bind_to_thread()?;
        let mut on_device = 0;
        // SAFETY: the second call writes one address, that of the memory which the first has mapped.
        unsafe {
            let bytes = MAILBOX_WORDS * size_of::<u32>();
            let on_host = result::malloc_host(bytes, sys::CU_MEMHOSTALLOC_DEVICEMAP)?;
            sys::cuMemHostGetDevicePointer_v2(&mut on_device, on_host, 0).result()?;
            Ok(Self {
                on_host: on_host.cast(),
                on_device,
            })
        }
    }
}

impl Gpu {
    /// Gives `queue` the address of `len` zeros, waits for the GPU, and lets `read` see what the
    /// kernels left there. Each write crosses the bus, so they should be few, and not atomic.
    pub fn with_mailbox<R>(
        &self,
        len: usize,
        queue: impl FnOnce(Pointer<u32>) -> Result<()>,
        read: impl FnOnce(&[u32]) -> R,
    ) -> Result<R> {
        assert!(len <= MAILBOX_WORDS);
        let spare = || {
            self.mailboxes
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        let taken = spare().pop();
        let mailbox = taken.map_or_else(|| Mailbox::new(self), Ok)?;
        // SAFETY: it has room for `len` words, and is spare only while no kernel has its address.
        unsafe { mailbox.on_host.write_bytes(0, len) };
        let queued = queue(Pointer::new(mailbox.on_device));
        self.finish()?;
        // SAFETY: these words were set above, and the kernels have ended.
        let value =
            queued.map(|()| read(unsafe { std::slice::from_raw_parts(mailbox.on_host, len) }));
        spare().push(mailbox);
        value
    }
}
