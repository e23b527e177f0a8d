//! The operators. Each validates its input once, then runs on the CPU or on CUDA, with the same
//! bits on both.

mod cuda;
mod device;
pub mod distance;
pub mod embed;
mod error;
pub mod graph;
pub(crate) mod host;
#[doc(hidden)]
pub mod interop;
pub mod layout;
pub mod project;
pub mod search;
mod sums;
mod timings;
pub mod walk;

pub use device::{Backend, Device, Run};
pub use error::{Error, Result};
#[cfg(feature = "tools")]
pub(crate) use graph::DisjointSets;
pub use graph::{communities, components};
#[doc(hidden)]
pub use host::check_room;
#[cfg(feature = "tools")]
pub(crate) use host::with_simd;
pub use timings::{Phase, Timed, Timings};

/// The GPU's name, or one line on why CUDA cannot be used and what would fix that. The first call
/// starts CUDA.
pub fn cuda_status() -> Result<&'static str, &'static str> {
    cuda::gpu().map(|gpu| gpu.name.as_str())
}

/// Starts CUDA and compiles the kernels for ordinary clouds, so that the first click does not wait
/// for them.
#[doc(hidden)]
pub fn warm_up() {
    let Ok(gpu) = cuda::gpu() else { return };
    let _context = cuda::ContextGuard::save();
    let mut timings = Timings::new(Backend::Cuda);
    for program in cuda::primitives::programs()
        .into_iter()
        .chain(search::usual_programs())
    {
        // The job that needs this program will meet the same error, and report it.
        let _ = gpu.module(program, &mut timings);
    }
}

/// Compiles every kernel for each kind of GPU, and checks its arguments against the host's and its
/// resources against the GPU's limits. Counts the programs. This needs NVRTC but no GPU.
#[doc(hidden)]
pub fn check_kernels() -> Result<usize> {
    cuda::check_variants(|limits| {
        let primitives = cuda::primitives::programs()
            .into_iter()
            .chain([interop::converters()]);
        let programs = primitives
            .chain(distance::sample_programs())
            .chain(embed::sample_programs());
        let programs = programs
            .chain(walk::all_programs())
            .chain([2, 3].map(layout::program))
            .chain(project::programs());
        programs
            .map(cuda::Variant::from)
            .chain(search::variants(limits))
            .collect()
    })
}
