//! Loaded kernels and their launch shapes.

use std::ffi::c_void;
use std::sync::Arc;

use cudarc::driver::{CudaModule, CudaStream, result, sys};
use cudarc::nvrtc::Ptx;

use crate::compute::{Error, Result};

/// Threads in a warp.
pub const WARP: usize = 32;
/// A kernel must ask before its static and dynamic shared memory together pass this.
const USUAL_SHARED_BYTES: usize = 48 << 10;

/// What a kind of GPU offers a kernel.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Compute capability 9.0 is 90.
    pub architecture: i32,
    /// The most that a block may ask for, static and dynamic together.
    pub shared_bytes: usize,
}

impl Limits {
    /// The dynamic shared memory that a launch of `grid` is allowed, beside the kernel's own
    /// `static_bytes`.
    pub(super) fn dynamic_bytes(self, static_bytes: usize, grid: Grid) -> usize {
        let all = if grid.must_ask(static_bytes) {
            self.shared_bytes
        } else {
            USUAL_SHARED_BYTES
        };
        all.saturating_sub(static_bytes)
    }
}

/// The shape of one launch.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub blocks: usize,
    pub threads: usize,
    pub shared_bytes: usize,
}

impl Grid {
    /// The block size of kernels that give each item a thread.
    pub const THREADS: usize = 256;

    pub fn new(blocks: usize, threads: usize) -> Self {
        Self {
            blocks,
            threads,
            shared_bytes: 0,
        }
    }

    /// A thread for each of `items`.
    pub fn covering(items: usize) -> Self {
        Self::new(items.div_ceil(Self::THREADS), Self::THREADS)
    }

    pub fn with_shared(self, shared_bytes: usize) -> Self {
        Self {
            shared_bytes,
            ..self
        }
    }

    fn must_ask(self, static_bytes: usize) -> bool {
        static_bytes + self.shared_bytes > USUAL_SHARED_BYTES
    }
}

/// The kernels of one program. Each is a method, declared in [`abi`](super::abi).
#[derive(Clone)]
pub struct Module {
    module: Arc<CudaModule>,
    stream: Arc<CudaStream>,
    limits: Limits,
}

impl Module {
    pub(super) fn load(stream: &Arc<CudaStream>, limits: Limits, cubin: Vec<u8>) -> Result<Self> {
        Ok(Self {
            module: stream.context().load_module(Ptx::from_binary(cubin))?,
            stream: stream.clone(),
            limits,
        })
    }

    /// Queues a kernel. An empty grid does nothing.
    ///
    /// # Safety
    /// `args` must point to values of the kernel's parameters, and each buffer must be as long as
    /// the kernel takes it to be.
    pub(super) unsafe fn launch(
        &self,
        kernel: &str,
        grid: Grid,
        args: &mut [*mut c_void],
    ) -> Result<()> {
        if grid.blocks == 0 {
            return Ok(());
        }
        self.stream.context().bind_to_thread()?;
        let function = self.module.load_function(kernel)?;
        if grid.shared_bytes > 0 {
            let static_bytes = function.shared_size_bytes()? as usize;
            // Always for all that there is, so that no thread lowers the limit under another's
            // launch.
            if grid.must_ask(static_bytes) {
                let limit =
                    sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
                function
                    .set_attribute(limit, self.limits.dynamic_bytes(static_bytes, grid) as i32)?;
            }
        }
        let function = function.cu_function();
        let blocks = (grid.blocks as u32, 1, 1);
        let threads = (grid.threads as u32, 1, 1);
        let stream = self.stream.cu_stream();
        // SAFETY: the caller vouches for the arguments, which the driver copies before it returns.
        unsafe {
            result::launch_kernel(
                function,
                blocks,
                threads,
                grid.shared_bytes as u32,
                stream,
                args,
            )
        }
        .map_err(|error| Error::Cuda(format!("{kernel}: {}", super::describe(error))))
    }
}
