//! Exact neighbour search and node2vec walks on point clouds and graphs, on CUDA or the CPU.

pub mod analysis;
#[cfg(feature = "window")]
pub mod app;
pub mod checks;
pub mod cli;
pub mod compute;
pub mod data;
pub mod io;
#[cfg(feature = "window")]
pub mod render;
pub mod samples;
pub mod scene;
