//! Loaded kernels, their arguments and their launch shapes.

use std::sync::Arc;

use cudarc::driver::{CudaModule, CudaStream, result, sys};
use cudarc::nvrtc::Ptx;

use crate::compute::{Error, Result};

/// Threads in a warp.
pub const WARP: usize = 32;
/// A kernel must ask before it takes more shared memory than this.
const USUAL_SHARED_BYTES: usize = 48 << 10;

/// A kernel argument, as 64-bit words: one for a number or a pointer, and one per field for a struct.
pub trait Arg {
    fn push(&self, words: &mut Vec<u64>);
}

macro_rules! scalar_args {
    ($($type:ty: $value:ident => $word:expr),+) => {$(
        impl Arg for $type {
            fn push(&self, words: &mut Vec<u64>) {
                let $value = *self;
                words.push($word);
            }
        }
    )+};
}
// The card is little-endian, so a narrower parameter reads the low bytes of its word.
scalar_args!(u32: value => value.into(), u64: value => value, usize: value => value as u64);
scalar_args!(f64: value => value.to_bits());

/// `None` is a null pointer.
impl<A: Arg> Arg for Option<A> {
    fn push(&self, words: &mut Vec<u64>) {
        match self {
            Some(argument) => argument.push(words),
            None => words.push(0),
        }
    }
}

impl<A: Arg + ?Sized> Arg for &A {
    fn push(&self, words: &mut Vec<u64>) {
        (**self).push(words);
    }
}

/// A struct whose fields are all 8 bytes wide.
impl<const N: usize> Arg for [&dyn Arg; N] {
    fn push(&self, words: &mut Vec<u64>) {
        self.iter().for_each(|field| field.push(words));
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
        Self { blocks, threads, shared_bytes: 0 }
    }

    /// A thread for each of `items`.
    pub fn covering(items: usize) -> Self {
        Self::new(items.div_ceil(Self::THREADS), Self::THREADS)
    }

    pub fn with_shared(self, shared_bytes: usize) -> Self {
        Self { shared_bytes, ..self }
    }
}

/// The kernels of one program.
#[derive(Clone)]
pub struct Module {
    module: Arc<CudaModule>,
    stream: Arc<CudaStream>,
}

impl Module {
    pub(super) fn load(stream: &Arc<CudaStream>, cubin: Vec<u8>) -> Result<Self> {
        Ok(Self { module: stream.context().load_module(Ptx::from_binary(cubin))?, stream: stream.clone() })
    }

    /// Queues a kernel. An empty grid does nothing.
    ///
    /// # Safety
    /// `args` must match the kernel's parameters, and each buffer must be as long as the kernel takes it to be.
    pub unsafe fn launch(&self, kernel: &str, grid: Grid, args: &[&dyn Arg]) -> Result<()> {
        if grid.blocks == 0 {
            return Ok(());
        }
        let mut words = Vec::new();
        let mut starts = Vec::with_capacity(args.len());
        for argument in args {
            starts.push(words.len());
            argument.push(&mut words);
        }
        let mut pointers: Vec<_> = starts.iter().map(|&start| words[start..].as_ptr().cast_mut().cast()).collect();
        self.stream.context().bind_to_thread()?;
        let function = self.module.load_function(kernel)?;
        if grid.shared_bytes > USUAL_SHARED_BYTES {
            let limit = sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            function.set_attribute(limit, grid.shared_bytes as i32)?;
        }
        let function = function.cu_function();
        let (blocks, threads) = ((grid.blocks as u32, 1, 1), (grid.threads as u32, 1, 1));
        let stream = self.stream.cu_stream();
        // SAFETY: the caller vouches for the arguments, which the driver copies before it returns.
        unsafe { result::launch_kernel(function, blocks, threads, grid.shared_bytes as u32, stream, &mut pointers) }
            .map_err(|fault| Error::Cuda(format!("{kernel}: {}", super::describe(fault))))
    }
}
