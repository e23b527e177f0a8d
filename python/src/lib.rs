//! `nearwalk._native`. The Python files beside it check the arguments and give the results their
//! names.

mod arrays;
mod columns;
mod dataset;
mod files;
mod interop;
mod outcome;
mod running;
mod search;
mod section;
mod shares;
mod tools;
mod walks;
mod window;
mod wording;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: nearwalk::cli::Allocator = nearwalk::cli::Allocator;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use super::columns::{roles_by_name, triple_names};
    #[pymodule_export]
    use super::dataset::Dataset;
    #[pymodule_export]
    use super::files::{read, write};
    #[pymodule_export]
    use super::interop::{cuda_distances, cuda_edges, cuda_farthest, cuda_runs, cuda_walks};
    #[pymodule_export]
    use super::search::{Index, distances};
    #[pymodule_export]
    use super::section::section;
    #[pymodule_export]
    use super::tools::{run_graph_tool, run_tool};
    #[pymodule_export]
    use super::walks::Walker;
    #[pymodule_export]
    use super::window::Window;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Whether CUDA can be used, with the GPU's name or the reason.
    #[pyfunction]
    fn cuda_status(py: Python) -> (bool, &'static str) {
        py.detach(nearwalk::compute::cuda_status)
            .map_or_else(|reason| (false, reason), |name| (true, name))
    }

    #[pyfunction]
    fn main(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| nearwalk::cli::run_with(arguments))
    }
}
