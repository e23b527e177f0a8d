//! The CUDA runtime that all operators share: one stream for each GPU, and kernels compiled on
//! demand.

pub mod abi;
mod cache;

mod check;
mod compiler;
mod context;
mod launch;
mod mailbox;
mod memory;
mod nvrtc;
mod pace;
pub mod primitives;
mod transfer;

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};
use std::time::Duration;

pub use check::{Variant, check_variants};
pub use compiler::Program;
pub use context::ContextGuard;
use cudarc::driver::sys::{self, CUdevice_attribute as Attribute};
use cudarc::driver::{CudaContext, CudaStream, DriverError};
pub use launch::{Grid, Limits, Module, WARP};
pub use mailbox::MAILBOX_WORDS;
use memory::Memory;
use nvrtc::Nvrtc;
pub use pace::BUSY_WARPS;
pub use transfer::Buffer;

use super::{Error, Phase, Result, Timings};

/// The architecture of the H100 and H200.
pub const HOPPER: i32 = 90;
/// Turing: the oldest architecture that NVRTC 13 compiles for.
const OLDEST_ARCHITECTURE: i32 = 75;
const OLDEST_DRIVER: i32 = 12;

const MOST_GPUS: usize = 64;

static GPUS: [OnceLock<Result<Gpu, String>>; MOST_GPUS] = [const { OnceLock::new() }; MOST_GPUS];

pub struct Gpu {
    pub name: String,
    pub multiprocessors: usize,
    pub limits: Limits,
    memory: Memory,
    launch_time: Duration,
    nvrtc: Nvrtc,
    pub stream: Arc<CudaStream>,
    modules: Mutex<HashMap<Program, Module>>,
    staging: Mutex<Option<transfer::Staging>>,
    mailboxes: Mutex<Vec<mailbox::Mailbox>>,
}

/// The first GPU, or one line on why it cannot be used.
pub fn gpu() -> Result<&'static Gpu, &'static str> {
    gpu_at(0)
}

/// The GPU with this number, which is started at first use.
pub fn gpu_at(ordinal: usize) -> Result<&'static Gpu, &'static str> {
    let slot = GPUS
        .get(ordinal)
        .ok_or("only the first 64 GPUs can be used")?;
    slot.get_or_init(|| Gpu::start(ordinal))
        .as_ref()
        .map_err(String::as_str)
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
            return Err(
                "no NVIDIA driver was found; if this machine has an NVIDIA GPU, install its driver"
                    .into(),
            );
        }
        let mut version = 0;
        // SAFETY: the call writes one integer, and works before the driver is initialised.
        unsafe { sys::cuDriverGetVersion(&mut version) };
        let major = version / 1000;
        if major < OLDEST_DRIVER {
            return Err(format!(
                "the NVIDIA driver is for CUDA {major}; update it to CUDA {OLDEST_DRIVER} or later"
            ));
        }
        let _context = ContextGuard::save();
        let explain = |error| format!("{}; see what nvidia-smi reports", describe(error));
        let context = CudaContext::new(ordinal).map_err(explain)?;
        let name = context.name().map_err(explain)?;
        let capability = context.compute_capability().map_err(explain)?;
        let architecture = capability.0 * 10 + capability.1;
        if architecture < OLDEST_ARCHITECTURE {
            return Err(format!(
                "the {name} is too old; kernels need compute capability 7.5 or later"
            ));
        }
        Self::open(
            &context,
            name,
            architecture,
            nvrtc::find(major, architecture)?,
        )
        .map_err(explain)
    }

    fn open(
        context: &Arc<CudaContext>,
        name: String,
        architecture: i32,
        nvrtc: Nvrtc,
    ) -> Result<Self, DriverError> {
        // SAFETY: all work goes through one stream, which orders it without events.
        unsafe { context.disable_event_tracking() };
        let shared_bytes = context
            .attribute(Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?
            as usize;
        let allowed =
            setting("NEARWALK_CARD_MB").map_or(usize::MAX, |megabytes| (megabytes as usize) << 20);
        let launch_time = setting("NEARWALK_LAUNCH_MS")
            .map(|milliseconds| Duration::from_millis(milliseconds.into()));
        Ok(Self {
            name,
            multiprocessors: context
                .attribute(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?
                as usize,
            limits: Limits {
                architecture,
                shared_bytes,
            },
            memory: Memory::new(context, allowed)?,
            launch_time: launch_time
                .map_or(pace::LAUNCH_TIME, |time| time.min(pace::LONGEST_LAUNCH)),
            nvrtc,
            stream: context.new_stream()?,
            modules: Mutex::default(),
            staging: Mutex::default(),
            mailboxes: Mutex::default(),
        })
    }

    /// A program's kernels, compiled for this GPU at first use.
    pub fn module(&self, program: Program, timings: &mut Timings) -> Result<Module> {
        let modules = || self.modules.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(module) = modules().get(&program) {
            return Ok(module.clone());
        }
        let module = timings.measure(Phase::Prepare, || {
            Module::load(
                &self.stream,
                self.limits,
                program.cubin(&self.nvrtc, self.limits.architecture)?,
            )
        })?;
        modules().insert(program, module.clone());
        Ok(module)
    }

    /// Queues some work, waits for the GPU to finish it, and counts the time toward `phase`.
    pub fn measure<T>(
        &self,
        timings: &mut Timings,
        phase: Phase,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        timings.measure(phase, || {
            let value = work()?;
            self.finish()?;
            Ok(value)
        })
    }

    /// For a kernel whose threads stride over `items`: no more of them than the GPU runs at once.
    pub fn striding(&self, items: usize) -> Grid {
        Grid::new(
            Grid::covering(items).blocks.min(8 * self.multiprocessors),
            Grid::THREADS,
        )
    }

    /// Waits for all queued work.
    pub fn finish(&self) -> Result<()> {
        Ok(self.stream.synchronize()?)
    }
}

fn setting(name: &str) -> Option<u32> {
    std::env::var(name).ok()?.parse().ok()
}

fn describe(error: DriverError) -> String {
    error.error_string().map_or_else(
        |_| format!("{:?}", error.0),
        |text| text.to_string_lossy().into_owned(),
    )
}

impl From<DriverError> for Error {
    fn from(error: DriverError) -> Self {
        Self::Cuda(describe(error))
    }
}
