//! Memory on the GPU, and copies to and from it.
//!
//! Large copies pass through two pinned buffers: the bus fills one while all cores copy the other.
//! That is several times faster than the driver's own handling of pageable memory.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::sync::PoisonError;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use cudarc::driver::{CudaSlice, DevicePtr, PinnedHostSlice, result};

use super::abi::{Address, Arg, Pointer};
use super::{ContextGuard, Gpu};
use crate::compute::Result;
use crate::data::{memory, parallel};

/// Large enough to hide the cost of waking threads, small enough to pin in a few milliseconds.
const STAGE_BYTES: usize = 16 << 20;
/// Below this the driver's own copy is as fast.
const DIRECT_BYTES: usize = 4 << 20;

pub(super) type Staging = [PinnedHostSlice<u8>; 2];

/// An array on the GPU.
pub struct Buffer<T> {
    bytes: ManuallyDrop<CudaSlice<u8>>,
    /// Whether the memory is the caller's, to be neither freed nor changed unasked.
    is_borrowed: bool,
    len: usize,
    element: PhantomData<T>,
}

impl<T> Buffer<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_borrowed(&self) -> bool {
        self.is_borrowed
    }

    /// The address of an element, as a kernel argument.
    pub fn at(&self, index: usize) -> Pointer<T> {
        assert!(index <= self.len);
        Pointer::new(self.address() + (index * size_of::<T>()) as u64)
    }

    pub fn address(&self) -> u64 {
        self.bytes.device_ptr(self.bytes.stream()).0
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        let bytes = unsafe { ManuallyDrop::take(&mut self.bytes) };
        if self.is_borrowed {
            bytes.leak();
            return;
        }
        // An index may be dropped on any thread, and freeing needs the context. If that is lost, so
        // is the memory.
        let _context = ContextGuard::save();
        // SAFETY: the slice keeps its context alive.
        _ = unsafe { result::ctx::set_current(bytes.context().cu_ctx()) };
        drop(bytes);
    }
}

impl<T> Arg<Pointer<T>> for Buffer<T> {
    fn arg(&self) -> Pointer<T> {
        self.at(0)
    }
}

impl<T> Arg<Address> for Buffer<T> {
    fn arg(&self) -> Address {
        self.at(0).arg()
    }
}

impl Gpu {
    /// A buffer with unspecified contents.
    pub fn allocate<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        // The driver refuses an empty allocation, hence the one byte.
        let bytes = self.allocate_bytes((len * size_of::<T>()).max(1))?;
        Ok(Buffer {
            bytes: ManuallyDrop::new(bytes),
            is_borrowed: false,
            len,
            element: PhantomData,
        })
    }

    /// # Safety
    /// The GPU must hold `len` values at `address` for as long as any work on the buffer is
    /// queued.
    pub unsafe fn borrow<T: Pod>(&self, address: u64, len: usize) -> Buffer<T> {
        // SAFETY: the caller vouches for the memory, and dropping the buffer leaves it allocated.
        let bytes = unsafe {
            self.stream
                .upgrade_device_ptr(address, len * size_of::<T>())
        };
        Buffer {
            bytes: ManuallyDrop::new(bytes),
            is_borrowed: true,
            len,
            element: PhantomData,
        }
    }

    /// The buffer, or a copy if it is borrowed.
    pub fn owned<T: Pod>(&self, buffer: Buffer<T>) -> Result<Buffer<T>> {
        if !buffer.is_borrowed {
            return Ok(buffer);
        }
        let mut copy = self.allocate(buffer.len)?;
        self.stream.memcpy_dtod(&*buffer.bytes, &mut *copy.bytes)?;
        Ok(copy)
    }

    /// A buffer whose every byte is `byte`.
    pub fn filled<T: Pod>(&self, len: usize, byte: u8) -> Result<Buffer<T>> {
        let buffer = self.allocate(len)?;
        // SAFETY: this sets exactly the bytes just allocated.
        unsafe {
            result::memset_d8_async(
                buffer.address(),
                byte,
                buffer.bytes.len(),
                self.stream.cu_stream(),
            )
        }?;
        Ok(buffer)
    }

    pub fn upload<T: Pod>(&self, values: &[T]) -> Result<Buffer<T>> {
        let mut buffer = self.allocate(values.len())?;
        let source: &[u8] = cast_slice(values);
        if source.len() < DIRECT_BYTES {
            if !source.is_empty() {
                self.stream.memcpy_htod(source, &mut *buffer.bytes)?;
            }
            return Ok(buffer);
        }
        self.with_staging(|mut front, mut back| {
            for (index, piece) in source.chunks(STAGE_BYTES).enumerate() {
                copy_in_parallel(&mut front[..piece.len()], piece);
                self.stream.synchronize()?;
                self.stream.memcpy_htod(
                    &front[..piece.len()],
                    &mut buffer.bytes.slice_mut(index * STAGE_BYTES..),
                )?;
                std::mem::swap(&mut front, &mut back);
            }
            Ok(())
        })?;
        Ok(buffer)
    }

    pub fn download<T: Pod>(&self, buffer: &Buffer<T>) -> Result<Vec<T>> {
        let mut values = memory::zeroed(buffer.len);
        self.download_into(buffer, 0, &mut values)?;
        Ok(values)
    }

    /// One element, once the work queued so far has finished.
    pub fn read<T: Pod>(&self, buffer: &Buffer<T>, index: usize) -> Result<T> {
        let mut value = [T::zeroed()];
        self.download_into(buffer, index, &mut value)?;
        Ok(value[0])
    }

    /// Fills `values` from the buffer's elements at `start` and after.
    pub fn download_into<T: Pod>(
        &self,
        buffer: &Buffer<T>,
        start: usize,
        values: &mut [T],
    ) -> Result<()> {
        let target: &mut [u8] = cast_slice_mut(values);
        let total = target.len();
        let start = start * size_of::<T>();
        if total < DIRECT_BYTES {
            if total > 0 {
                self.stream
                    .memcpy_dtoh(&buffer.bytes.slice(start..start + total), target)?;
            }
            return Ok(self.stream.synchronize()?);
        }
        let fetch = |index: usize, stage: &mut [u8]| {
            let from = index * STAGE_BYTES;
            let to = total.min((index + 1) * STAGE_BYTES);
            if from < to {
                self.stream.memcpy_dtoh(
                    &buffer.bytes.slice(start + from..start + to),
                    &mut stage[..to - from],
                )
            } else {
                Ok(())
            }
        };
        self.with_staging(|mut front, mut back| {
            fetch(0, front)?;
            // A stage spans too few huge pages to keep all cores busy with their faults, so those
            // come first.
            parallel::for_each(target.chunks_mut(memory::HUGE_PAGE), |page| page[0] = 0);
            for (index, piece) in target.chunks_mut(STAGE_BYTES).enumerate() {
                self.stream.synchronize()?;
                fetch(index + 1, back)?;
                copy_in_parallel(piece, &front[..piece.len()]);
                std::mem::swap(&mut front, &mut back);
            }
            Ok(())
        })
    }

    /// Lends the two pinned buffers. A second transfer at the same time pins its own, and so never
    /// waits.
    fn with_staging(
        &self,
        transfer: impl for<'a> FnOnce(&'a mut [u8], &'a mut [u8]) -> Result<()>,
    ) -> Result<()> {
        let spare = || self.staging.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: each transfer writes a part before it reads it. No flags: write-combined memory
        // reads slowly.
        let pin = || unsafe {
            self.stream
                .context()
                .alloc_pinned_with_flags::<u8>(STAGE_BYTES, 0)
        };
        let taken = spare().take();
        let [mut front, mut back] = match taken {
            Some(staging) => staging,
            None => [pin()?, pin()?],
        };
        let outcome = transfer(front.as_mut_slice()?, back.as_mut_slice()?);
        self.stream.synchronize()?;
        *spare() = Some([front, back]);
        outcome
    }
}

fn copy_in_parallel(target: &mut [u8], source: &[u8]) {
    const PIECE: usize = 1 << 19;
    parallel::for_each(
        target.chunks_mut(PIECE).zip(source.chunks(PIECE)),
        |(target, source)| target.copy_from_slice(source),
    );
}
