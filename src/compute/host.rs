//! What the CPU paths share: room for results, scattered writes, values made on first use, and
//! SIMD.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use super::{Error, Result};
use crate::data::memory::{self, Shortage};

/// Refuses a result that would not fit in memory, which the system would answer by killing the
/// process.
pub fn check_room(needed: u128) -> Result<()> {
    Ok(memory::check(needed)?)
}

impl From<Shortage> for Error {
    fn from(Shortage { needed, free }: Shortage) -> Self {
        Self::TooLarge { needed, free }
    }
}

/// The most bytes that the process could hold: a bound that is cheap enough to test while a result
/// is being counted.
pub fn all_memory() -> u64 {
    memory::ceiling()
}

/// Runs `work` compiled for the widest SIMD that this processor has. Only code inlined into it
/// gains.
#[inline(always)]
pub fn with_simd<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

/// A hint to bring an address into the cache.
#[inline(always)]
pub fn prefetch<T>(_address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and cannot fault, and every x86-64 processor has it.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast())
    };
}

/// The positions of a mask's set bits, lowest first.
#[inline(always)]
pub fn set_bits(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

/// A slice that many threads write, each its own parts, in an order that iterators cannot express.
pub struct Scatter<'a, T> {
    start: *mut T,
    len: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: `part` is the only access, and its callers promise that no two threads share an element.
unsafe impl<T: Send> Sync for Scatter<'_, T> {}

impl<'a, T> Scatter<'a, T> {
    pub fn new(slice: &'a mut [T]) -> Self {
        Self {
            start: slice.as_mut_ptr(),
            len: slice.len(),
            borrow: PhantomData,
        }
    }

    /// Starts to fetch an element that will be written soon.
    #[inline]
    pub fn prefetch(&self, index: usize) {
        prefetch(self.start.wrapping_add(index));
    }

    /// # Safety
    /// No other live part may overlap `range`.
    #[inline]
    pub unsafe fn part(&self, range: Range<usize>) -> &'a mut [T] {
        assert!(range.start <= range.end && range.end <= self.len);
        // SAFETY: the range lies in the borrowed slice, and the caller holds it alone.
        unsafe { std::slice::from_raw_parts_mut(self.start.add(range.start), range.len()) }
    }
}

/// A value made on first use, by work that may fail or be cancelled.
pub struct Cached<T>(Mutex<Option<Arc<T>>>);

impl<T> Default for Cached<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T> Cached<T> {
    pub fn get(&self) -> Option<Arc<T>> {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }

    /// No lock is held during `make`: rayon may hand this thread another job that wants the same
    /// value.
    pub fn get_or_make(&self, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        if let Some(value) = self.get() {
            return Ok(value);
        }
        let made = Arc::new(make()?);
        Ok(self
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .get_or_insert(made)
            .clone())
    }
}
