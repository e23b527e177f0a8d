//! The window, as its own process sees it. `nearwalk/_window_process.py` calls this.

use std::sync::{Mutex, PoisonError};

use nearwalk::app::{self, LayerKey, Remote, RemoteError, Requests};
use nearwalk::scene::ActionError;
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::exceptions::{PyEOFError, PyRuntimeError};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::columns::Column;
use crate::dataset::Dataset;
use crate::running::invalid;

#[pyclass(frozen, module = "nearwalk._native")]
pub struct Window {
    remote: Remote,
    requests: Mutex<Option<Requests>>,
}

#[pymethods]
impl Window {
    #[new]
    fn new() -> Self {
        let (remote, requests) = Remote::new();
        let requests = Mutex::new(Some(requests));
        Self { remote, requests }
    }

    /// Returns when the window has closed. This is for the main thread, and the rest for another.
    fn run(&self, py: Python) -> PyResult<()> {
        let lock = self.requests.lock();
        let requests = lock.unwrap_or_else(PoisonError::into_inner).take();
        let requests = requests.ok_or_else(|| exception(RemoteError::Closed))?;
        py.detach(|| app::run_remotely(requests).map_err(|error| error.to_string()))
            .map_err(PyRuntimeError::new_err)
    }

    fn layers(&self, py: Python) -> PyResult<Vec<LayerKey>> {
        self.ask(py, Remote::layers)
    }

    fn open(&self, py: Python, name: String, dataset: Dataset) -> PyResult<LayerKey> {
        self.ask(py, |remote| remote.open(name, dataset.0))
    }

    fn dataset(&self, py: Python, layer: LayerKey) -> PyResult<Dataset> {
        self.ask(py, |remote| remote.dataset(layer)).map(Dataset)
    }

    fn selection<'py>(
        &self,
        py: Python<'py>,
        layer: LayerKey,
    ) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let rows = self.ask(py, |remote| remote.selection(layer))?;
        Ok(PyArray1::from_iter(py, rows.into_iter().map(i64::from)))
    }

    fn select(&self, py: Python, layer: LayerKey, rows: PyReadonlyArray1<u32>) -> PyResult<()> {
        let rows = rows.as_slice()?.to_vec();
        self.ask(py, |remote| remote.select(layer, rows))
    }

    fn set_attributes(&self, py: Python, layer: LayerKey, columns: Vec<Column>) -> PyResult<()> {
        let attributes = columns.into_iter().map(Into::into).collect();
        self.ask(py, |remote| remote.set_attributes(layer, attributes))
    }

    fn picture<'py>(
        &self,
        py: Python<'py>,
        size: Option<[u32; 2]>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let png = self.ask(py, |remote| remote.picture(size))?;
        Ok(PyBytes::new(py, &png))
    }

    fn close(&self, py: Python) -> PyResult<()> {
        self.ask(py, Remote::close)
    }
}

impl Window {
    fn ask<T: Send>(
        &self,
        py: Python,
        request: impl FnOnce(&Remote) -> Result<T, RemoteError> + Send,
    ) -> PyResult<T> {
        py.detach(|| request(&self.remote)).map_err(exception)
    }
}

fn exception(error: RemoteError) -> PyErr {
    match error {
        RemoteError::Closed => PyEOFError::new_err(error.to_string()),
        RemoteError::Action(ActionError::LayerGone) | RemoteError::Job(_) => {
            PyRuntimeError::new_err(error.to_string())
        }
        RemoteError::Action(error) => invalid(error),
    }
}
