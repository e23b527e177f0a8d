//! The CUDA runtime that all operators share: one stream for each card, and kernels compiled on demand.

mod card;
mod compiler;
mod launch;
mod nvrtc;
pub mod primitives;
mod transfer;

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

pub use card::{Card, Lent, converters};
pub use compiler::Program;
use cudarc::driver::sys::{self, CUdevice_attribute as Attribute};
use cudarc::driver::{CudaContext, CudaStream, DriverError};
pub use launch::{Arg, Grid, Module, WARP};
pub use transfer::Buffer;

use super::{Error, Phase, Result, Timings};

/// Turing: the oldest architecture that NVRTC 13 compiles for.
const OLDEST_ARCHITECTURE: i32 = 75;
const OLDEST_DRIVER: i32 = 12;

const MOST_CARDS: usize = 64;

static GPUS: [OnceLock<Result<Gpu, String>>; MOST_CARDS] = [const { OnceLock::new() }; MOST_CARDS];

pub struct Gpu {
    pub name: String,
    pub multiprocessors: usize,
    /// Compute capability 9.0 is 90.
    pub architecture: i32,
    /// The most that a block may ask for.
    pub shared_bytes: usize,
    /// What Nearwalk plans with, in bytes.
    memory: usize,
    stream: Arc<CudaStream>,
    modules: Mutex<HashMap<Program, Module>>,
    staging: Mutex<Option<transfer::Staging>>,
}

/// The first card, or one line on why it cannot be used.
pub fn gpu() -> Result<&'static Gpu, &'static str> {
    gpu_at(0)
}

fn gpu_at(ordinal: usize) -> Result<&'static Gpu, &'static str> {
    let slot = GPUS.get(ordinal).ok_or("only the first 64 cards can be used")?;
    slot.get_or_init(|| Gpu::start(ordinal)).as_ref().map_err(String::as_str)
}

pub fn is_started() -> bool {
    GPUS[0].get().is_some_and(Result::is_ok)
}

pub fn has_driver() -> bool {
    // SAFETY: this loads NVIDIA's driver library, whose initialisers have no preconditions.
    static IS_PRESENT: LazyLock<bool> = LazyLock::new(|| unsafe { sys::is_culib_present() });
    *IS_PRESENT
}

impl Gpu {
    fn start(ordinal: usize) -> Result<Self, String> {
        if !has_driver() {
            return Err("no NVIDIA driver was found; if this machine has an NVIDIA card, install its driver".into());
        }
        let mut version = 0;
        // SAFETY: the call writes one integer, and works before the driver is initialised.
        unsafe { sys::cuDriverGetVersion(&mut version) };
        let major = version / 1000;
        if major < OLDEST_DRIVER {
            return Err(format!("the NVIDIA driver is for CUDA {major}; update it to CUDA {OLDEST_DRIVER} or later"));
        }
        let gpu = Self::open(ordinal).map_err(|fault| format!("{}; see what nvidia-smi reports", describe(fault)))?;
        if gpu.architecture < OLDEST_ARCHITECTURE {
            return Err(format!("the {} is too old; kernels need compute capability 7.5 or later", gpu.name));
        }
        nvrtc::load(major)?;
        Ok(gpu)
    }

    fn open(ordinal: usize) -> Result<Self, DriverError> {
        let context = CudaContext::new(ordinal)?;
        // SAFETY: all work goes through one stream, which orders it without events.
        unsafe { context.disable_event_tracking() };
        let (major, minor) = context.compute_capability()?;
        let allowed = std::env::var("NEARWALK_CARD_MB").ok().and_then(|megabytes| megabytes.parse::<usize>().ok());
        let memory =
            context.total_mem()?.min(allowed.map_or(usize::MAX, |megabytes| megabytes.saturating_mul(1 << 20)));
        if context.has_async_alloc() {
            keep_freed_memory(&context, memory as u64 / 4)?;
        }
        Ok(Self {
            name: context.name()?,
            multiprocessors: context.attribute(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)? as usize,
            architecture: major * 10 + minor,
            shared_bytes: context.attribute(Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)? as usize,
            memory,
            stream: context.new_stream()?,
            modules: Mutex::default(),
            staging: Mutex::default(),
        })
    }

    /// A program's kernels, compiled for this card at first use.
    pub fn module(&self, program: Program, timings: &mut Timings) -> Result<Module> {
        let modules = || self.modules.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(module) = modules().get(&program) {
            return Ok(module.clone());
        }
        let module =
            timings.measure(Phase::Prepare, || Module::load(&self.stream, program.cubin(self.architecture)?))?;
        modules().insert(program, module.clone());
        Ok(module)
    }

    /// Queues some work, waits for the card to finish it, and counts the time toward `phase`.
    pub fn measure<T>(&self, timings: &mut Timings, phase: Phase, work: impl FnOnce() -> Result<T>) -> Result<T> {
        timings.measure(phase, || {
            let value = work()?;
            self.finish()?;
            Ok(value)
        })
    }

    /// For a kernel whose threads stride over `items`: no more of them than the card runs at once.
    pub fn striding(&self, items: usize) -> Grid {
        Grid::new(Grid::covering(items).blocks.min(8 * self.multiprocessors), Grid::THREADS)
    }

    /// How large one slice of a result may be.
    pub fn slice_bytes(&self) -> usize {
        self.memory / 5
    }

    /// Waits for all queued work.
    pub fn finish(&self) -> Result<()> {
        Ok(self.stream.synchronize()?)
    }
}

/// By default the pool returns its memory at every wait, and mapping it again costs more than most kernels.
fn keep_freed_memory(context: &CudaContext, mut bytes: u64) -> Result<(), DriverError> {
    let mut pool = std::ptr::null_mut();
    let threshold = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
    // SAFETY: both pointers outlive their calls, and this attribute is a 64-bit integer.
    unsafe {
        sys::cuDeviceGetDefaultMemPool(&mut pool, context.cu_device()).result()?;
        sys::cuMemPoolSetAttribute(pool, threshold, (&raw mut bytes).cast()).result()
    }
}

/// Compiles programs for the oldest supported card and for Hopper, as a check that needs no GPU.
pub fn check_programs(programs: impl IntoIterator<Item = Program>) -> Result<usize> {
    nvrtc::load(nvrtc::NEWEST).map_err(Error::Cuda)?;
    let programs: Vec<_> = programs.into_iter().collect();
    crate::data::parallel::try_for_each(&programs, |program| {
        [OLDEST_ARCHITECTURE, 90].into_iter().try_for_each(|architecture| program.compile(architecture).map(drop))
    })?;
    Ok(programs.len())
}

fn describe(fault: DriverError) -> String {
    fault.error_string().map_or_else(|_| format!("{:?}", fault.0), |text| text.to_string_lossy().into_owned())
}

impl From<DriverError> for Error {
    fn from(fault: DriverError) -> Self {
        Self::Cuda(describe(fault))
    }
}
