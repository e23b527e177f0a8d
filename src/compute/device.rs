//! Chooses where an operator runs, and falls back to the CPU when the GPU fails.

use std::sync::Once;

use super::cuda::{self, Gpu};
use super::{Error, Phase, Result, Timed, Timings};
use crate::data::Progress;

/// Creating a CUDA context takes about this long, so shorter jobs do not start one.
const START_SECONDS: f64 = 0.5;
/// A few launches and two small transfers.
const ROUND_TRIP_SECONDS: f64 = 200e-6;

/// Where the caller wants work to run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Device {
    /// Whichever is faster for the job, and the CPU if the GPU fails.
    #[default]
    Auto,
    /// Never starts CUDA.
    Cpu,
    /// The first NVIDIA GPU, and an error if it cannot be used.
    Cuda,
}

/// Where work did run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    /// The CPU's cores.
    Cpu,
    /// An NVIDIA GPU.
    Cuda,
}

impl Backend {
    /// `cpu` or `cuda`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cpu => "cpu",
            Self::Cuda => "cuda",
        }
    }
}

/// How to run one call of an operator.
#[derive(Clone, Debug, Default)]
pub struct Run {
    /// Where to run it.
    pub device: Device,
    /// Reports how far the work is, and cancels it.
    pub progress: Progress,
}

impl Run {
    /// A run on `device`, with a progress of its own.
    pub fn on(device: Device) -> Self {
        Self {
            device,
            progress: Progress::default(),
        }
    }

    /// Runs one of an operator's two implementations. `core_seconds` guesses its time on one CPU
    /// core.
    pub(super) fn dispatch<T>(
        &self,
        core_seconds: f64,
        on_cpu: impl FnOnce(&mut Timings) -> Result<T>,
        on_cuda: impl FnOnce(&'static Gpu, &mut Timings) -> Result<T>,
    ) -> Result<Timed<T>> {
        self.progress.check()?;
        if self.tries_cuda(core_seconds / rayon::current_num_threads() as f64) {
            let _context = cuda::ContextGuard::save();
            let mut timings = Timings::new(Backend::Cuda);
            let gpu = timings
                .measure(Phase::Prepare, cuda::gpu)
                .map_err(Error::NoCuda);
            match gpu.and_then(|gpu| on_cuda(gpu, &mut timings)) {
                Err(Error::NoCuda(reason)) if self.device == Device::Auto => {
                    static EXPLAINED: Once = Once::new();
                    EXPLAINED
                        .call_once(|| self.progress.note(format!("running on the CPU: {reason}")));
                }
                Err(error @ Error::Cuda(_)) if self.device == Device::Auto => {
                    self.progress.note(format!("{error}; finishing on the CPU"));
                }
                result => return result.map(|value| Timed { value, timings }),
            }
        }
        let mut timings = Timings::new(Backend::Cpu);
        on_cpu(&mut timings).map(|value| Timed { value, timings })
    }

    fn tries_cuda(&self, cpu_seconds: f64) -> bool {
        match self.device {
            Device::Cpu => false,
            Device::Cuda => true,
            Device::Auto if cuda::is_started() => cpu_seconds > ROUND_TRIP_SECONDS,
            // Without a driver the attempt costs nothing, and it yields the reason to show.
            Device::Auto => cpu_seconds > START_SECONDS || !cuda::has_driver(),
        }
    }
}
