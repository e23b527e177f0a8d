//! Work on arrays that another library holds on a card, in order with that library's stream.

use std::marker::PhantomData;

use bytemuck::Pod;
use cudarc::driver::{result, sys};

use super::{Buffer, ContextGuard, Gpu, Module, Program};
use crate::compute::{Backend, Error, Result, Timings};

/// Consecutive values on a card, which belong to the caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lent<T> {
    address: u64,
    len: usize,
    element: PhantomData<T>,
}

impl<T> Lent<T> {
    /// # Safety
    /// `address` must be that of `len` aligned values on the [`Card`] that they are given to. Until
    /// that is dropped, they must stay allocated, and nothing but the work already queued on its
    /// stream may change them.
    pub unsafe fn new(address: u64, len: usize) -> Self {
        Self {
            address,
            len,
            element: PhantomData,
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub(in crate::compute) fn check_len(&self, results: usize) -> Result<()> {
        Error::check_equal(
            "values",
            ("the results", results),
            ("the arrays for them", self.len),
        )
    }
}

/// A turn on one card. It starts after the work that the caller's stream holds, and that stream's
/// later work waits for it.
pub struct Card {
    pub(in crate::compute) gpu: &'static Gpu,
    stream: sys::CUstream,
    _context: ContextGuard,
}

impl Card {
    /// # Safety
    /// `stream` must be 0, or a `CUstream` of the card's primary context that outlives the turn.
    pub unsafe fn enter(ordinal: usize, stream: usize) -> Result<Self> {
        let _context = ContextGuard::save();
        let card = Self {
            gpu: super::gpu_at(ordinal).map_err(Error::NoCuda)?,
            stream: stream as sys::CUstream,
            _context,
        };
        card.order(card.stream, card.gpu.stream.cu_stream())?;
        Ok(card)
    }

    fn order(&self, first: sys::CUstream, then: sys::CUstream) -> Result<()> {
        let event = self.gpu.stream.context().new_event(None)?;
        // SAFETY: both streams are live and of the event's context, which making it has bound.
        unsafe {
            result::event::record(event.cu_event(), first)?;
            Ok(result::stream::wait_event(
                then,
                event.cu_event(),
                sys::CUevent_wait_flags::CU_EVENT_WAIT_DEFAULT,
            )?)
        }
    }

    pub(in crate::compute) fn borrow<T: Pod>(&self, array: Lent<T>) -> Buffer<T> {
        // SAFETY: whoever made `array` vouches for it.
        unsafe { self.gpu.borrow(array.address, array.len) }
    }

    /// Room that the caller has just allocated, which other threads' work on its stream may still
    /// be using.
    pub(in crate::compute) fn outputs<T: Pod, const N: usize>(
        &self,
        arrays: [Lent<T>; N],
        len: usize,
    ) -> Result<[Buffer<T>; N]> {
        self.order(self.stream, self.gpu.stream.cu_stream())?;
        arrays.iter().try_for_each(|array| array.check_len(len))?;
        Ok(arrays.map(|array| self.borrow(array)))
    }

    /// Only a result's own phases are of interest, and a turn has none.
    pub(in crate::compute) fn timings() -> Timings {
        Timings::new(Backend::Cuda)
    }

    /// The kernels that convert to and from the caller's 64-bit indices.
    pub(in crate::compute) fn converters(&self) -> Result<Module> {
        self.gpu.module(converters(), &mut Self::timings())
    }
}

pub fn converters() -> Program {
    Program::new("lent.cu")
}

impl Drop for Card {
    fn drop(&mut self) {
        // This fails only if the context is lost, which the caller's next call will report.
        _ = self.order(self.gpu.stream.cu_stream(), self.stream);
    }
}
