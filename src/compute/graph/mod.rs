//! Splits a graph's nodes into groups, on the CPU.

mod communities;
mod components;

pub use communities::communities;
pub use components::components;
