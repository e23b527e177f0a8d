//! The operators on GPU memory that another library owns, such as PyTorch's tensors.
//!
//! They give the same results as the rest, in order with the caller's stream. The caller allocates
//! the results, and nothing is copied to the host but sizes and flags, unless the data needs scaling.

mod distance;
mod lists;
mod method;
mod runs;
mod scale;
mod search;
mod slice;
mod stream;
mod survey;
mod walk;

pub use distance::DeviceRowPairs;
pub use search::{DevicePoints, DeviceQueries};
pub use slice::DeviceSlice;
pub use stream::StreamGuard;
pub use walk::DeviceWalks;

use super::cuda::Program;

/// The kernels that convert to and from the caller's 64-bit indices.
pub(super) fn converters() -> Program {
    Program::new("interop/convert.cu")
}
