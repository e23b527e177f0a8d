//! Nearwalk's own pool of GPU memory, and how much a job may plan with.
//!
//! The default pool belongs to the whole process, so its settings are left to the program that
//! hosts the library.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use cudarc::driver::result::{self, mem_pool};
use cudarc::driver::sys::{self, CUmemPool_attribute as Attribute};
use cudarc::driver::{CudaContext, CudaSlice, DriverError};

use super::Gpu;
use crate::compute::Result;

/// A slice of this size is not worth asking the driver about.
const ALWAYS_FITS: usize = 16 << 20;
/// A slice takes one part in so many, which leaves room for an index, scratch and other programs.
const SLICE_SHARE: usize = 5;
/// Calls that follow each other this closely share one answer from the driver.
const FRESH: Duration = Duration::from_millis(20);

pub(super) struct Memory {
    /// `None` where the driver has no pools.
    pool: Option<Pool>,
    /// The user's limit on what to plan with.
    allowed: usize,
    /// What was free or in the pool, and when.
    reachable: Mutex<Option<(usize, Instant)>>,
}

struct Pool(sys::CUmemoryPool);

// SAFETY: the driver lets any thread use a pool's handle.
unsafe impl Send for Pool {}
// SAFETY: as above.
unsafe impl Sync for Pool {}

impl Pool {
    fn new(context: &CudaContext) -> Result<Self, DriverError> {
        // A pool returns its memory at every wait unless told otherwise, and mapping it again costs
        // more than most kernels.
        let mut kept = context.mem_get_info()?.0 as u64 / 4;
        // SAFETY: zero is a valid value of every property, and the threshold is a 64-bit integer.
        unsafe {
            let mut properties: sys::CUmemPoolProps = std::mem::zeroed();
            properties.allocType = sys::CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED;
            properties.location.type_ = sys::CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE;
            properties.location.id = context.cu_device();
            let pool = mem_pool::create(&properties)?;
            mem_pool::set_attribute(
                pool,
                Attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD,
                (&raw mut kept).cast(),
            )?;
            Ok(Self(pool))
        }
    }

    fn bytes(&self, attribute: Attribute) -> Result<usize, DriverError> {
        let mut bytes = 0u64;
        // SAFETY: the pool is never destroyed, and no attribute is wider than 64 bits.
        unsafe { mem_pool::get_attribute(self.0, attribute, (&raw mut bytes).cast()) }?;
        Ok(bytes as usize)
    }
}

impl Memory {
    pub fn new(context: &CudaContext, allowed: usize) -> Result<Self, DriverError> {
        let pool = context
            .has_async_alloc()
            .then(|| Pool::new(context))
            .transpose()?;
        Ok(Self {
            pool,
            allowed,
            reachable: Mutex::default(),
        })
    }

    /// What is free on the GPU, and what the pool holds unused.
    fn available(&self, context: &CudaContext) -> Result<usize, DriverError> {
        let in_pool = |attribute| {
            self.pool
                .as_ref()
                .map_or(Ok(0), |pool| pool.bytes(attribute))
        };
        let mut latest = self
            .reachable
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let reachable = match *latest {
            Some((bytes, at)) if at.elapsed() < FRESH => bytes,
            _ => {
                let bytes = context.mem_get_info()?.0
                    + in_pool(Attribute::CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT)?;
                latest.insert((bytes, Instant::now())).0
            }
        };
        Ok(reachable.saturating_sub(in_pool(Attribute::CU_MEMPOOL_ATTR_USED_MEM_CURRENT)?))
    }
}

impl Gpu {
    /// How many of `wanted` items, of `item_bytes` each, one slice of a job may hold now: at least
    /// one.
    pub fn fitting(&self, wanted: usize, item_bytes: usize) -> Result<usize> {
        let mut bytes = wanted
            .saturating_mul(item_bytes)
            .min(self.memory.allowed / SLICE_SHARE);
        if bytes > ALWAYS_FITS {
            bytes = (self.memory.available(self.stream.context())? / SLICE_SHARE)
                .clamp(ALWAYS_FITS, bytes);
        }
        Ok((bytes / item_bytes).max(1))
    }

    /// Bytes with unspecified contents, which go back to the pool when they are dropped.
    pub(super) fn allocate_bytes(&self, len: usize) -> Result<CudaSlice<u8>> {
        self.stream.context().bind_to_thread()?;
        // SAFETY: the slice owns exactly what was allocated, in the way that it frees it.
        unsafe {
            let address = match &self.memory.pool {
                Some(pool) => mem_pool::alloc_async(pool.0, len, self.stream.cu_stream())?,
                None => result::malloc_sync(len)?,
            };
            Ok(self.stream.upgrade_device_ptr(address, len))
        }
    }
}
