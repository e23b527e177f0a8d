//! An array in GPU memory that Nearwalk does not own.

use std::marker::PhantomData;

use crate::compute::{Error, Result};

/// Consecutive values on a GPU, which belong to the caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DeviceSlice<T> {
    pub(super) address: u64,
    len: usize,
    element: PhantomData<T>,
}

impl<T> DeviceSlice<T> {
    /// # Safety
    /// `address` must be that of `len` aligned values on the GPU of the [`StreamGuard`](super::StreamGuard) that they are given to. Until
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

    pub(super) fn check_len(&self, results: usize) -> Result<()> {
        Error::check_equal(
            "values",
            ("the results", results),
            ("the arrays for them", self.len),
        )
    }
}
