//! Splits a graph's nodes into groups, on the CPU.

mod communities;
mod components;
mod disjoint_sets;

pub use communities::communities;
pub use components::components;
pub use disjoint_sets::DisjointSets;
