//! Work on other threads: its queue, its kinds, its timings, and the inputs that start it again.

mod measure;
mod queue;
mod task;
mod tracked;

pub use measure::{Comparison, Devices, Measurement, Measurements, RECENT_LENGTH, Recent};
pub(super) use queue::Jobs;
pub(crate) use queue::catch_panic;
pub use task::Task;
pub(crate) use tracked::{Identity, Tracked};
