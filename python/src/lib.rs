//! `nearwalk._native`. The Python files beside it check the arguments and give the results their
//! names.

mod arrays;
mod columns;
mod interop;
mod running;
mod search;
mod section;
mod shares;
mod tools;
mod walks;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: nearwalk::cli::Allocator = nearwalk::cli::Allocator;

#[pymodule]
mod _native {
    use std::ffi::OsString;
    use std::path::PathBuf;

    use nearwalk::compute::Device;
    use nearwalk::data::Progress;
    use nearwalk::io::{self, ReadOptions};
    use nearwalk::scene::Action;
    use pyo3::exceptions::{PyRuntimeError, PyValueError};
    use pyo3::prelude::*;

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

    /// Opens the explorer on a temporary file, which it removes once that is read.
    #[pyfunction]
    fn show(path: PathBuf, name: String) -> PyResult<()> {
        let read = io::read(&path, &ReadOptions::default(), &Progress::default());
        std::fs::remove_file(&path)?;
        let dataset = read.map_err(|error| PyValueError::new_err(error.to_string()))?;
        nearwalk::app::run(
            [Action::OpenDataset(name, dataset)],
            ReadOptions::default(),
            Device::Auto,
        )
        .map_err(|error| PyRuntimeError::new_err(error.to_string()))
    }
}
