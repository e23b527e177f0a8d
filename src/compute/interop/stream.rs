//! Keeps Nearwalk's stream in order with the caller's.

use bytemuck::Pod;
use cudarc::driver::{CudaEvent, result, sys};

use super::{DeviceSlice, converters};
use crate::compute::cuda::{self, Buffer, ContextGuard, Gpu, Module};
use crate::compute::{Error, Result, Timings};

/// Runs operators on one GPU. Their work starts after what the caller's stream already holds, and
/// once the guard is dropped, that stream's later work waits for it.
pub struct StreamGuard {
    pub(super) gpu: &'static Gpu,
    stream: sys::CUstream,
    /// A wait holds what the event had recorded by then, so one serves for all.
    event: CudaEvent,
    _context: ContextGuard,
}

impl StreamGuard {
    /// # Safety
    /// `stream` must be 0, or a `CUstream` of the GPU's primary context that outlives the guard.
    pub unsafe fn enter(ordinal: usize, stream: usize) -> Result<Self> {
        let _context = ContextGuard::save();
        let gpu = cuda::gpu_at(ordinal).map_err(Error::NoCuda)?;
        let guard = Self {
            gpu,
            event: gpu.stream.context().new_event(None)?,
            stream: stream as sys::CUstream,
            _context,
        };
        guard.order(guard.stream, guard.gpu.stream.cu_stream())?;
        Ok(guard)
    }

    fn order(&self, first: sys::CUstream, then: sys::CUstream) -> Result<()> {
        self.gpu.stream.context().bind_to_thread()?;
        // SAFETY: both streams are live and of the event's context, which is bound.
        unsafe {
            result::event::record(self.event.cu_event(), first)?;
            Ok(result::stream::wait_event(
                then,
                self.event.cu_event(),
                sys::CUevent_wait_flags::CU_EVENT_WAIT_DEFAULT,
            )?)
        }
    }

    pub(super) fn borrow<T: Pod>(&self, array: DeviceSlice<T>) -> Buffer<T> {
        // SAFETY: whoever made `array` vouches for it.
        unsafe { self.gpu.borrow(array.address, array.len()) }
    }

    /// Borrows arrays that the caller has just allocated. Work that other threads queued on its stream
    /// may still be using that memory, so this waits for the stream again.
    pub(super) fn outputs<T: Pod, const N: usize>(
        &self,
        arrays: [DeviceSlice<T>; N],
        len: usize,
    ) -> Result<[Buffer<T>; N]> {
        self.order(self.stream, self.gpu.stream.cu_stream())?;
        arrays.iter().try_for_each(|array| array.check_len(len))?;
        Ok(arrays.map(|array| self.borrow(array)))
    }

    pub(super) fn converters(&self) -> Result<Module> {
        self.gpu.module(converters(), &mut Timings::discarded())
    }
}

impl Drop for StreamGuard {
    fn drop(&mut self) {
        // This fails only if the context is lost, which the caller's next call will report.
        _ = self.order(self.gpu.stream.cu_stream(), self.stream);
    }
}
