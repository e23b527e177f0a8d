//! NumPy's arrays and Python's names, to and from the engine's types.

use nearwalk::compute::Device;
use nearwalk::compute::distance::Op;
use nearwalk::compute::search::Metric;
use nearwalk::data::{Float, Matrix, NONE, parallel};
use nearwalk::with_rows;
use numpy::{Element, IntoPyArray, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// Contiguous, with at least one column.
#[derive(FromPyObject)]
pub enum Floats<'py> {
    F32(PyReadonlyArray2<'py, f32>),
    F64(PyReadonlyArray2<'py, f64>),
}

impl Floats<'_> {
    pub fn to_matrix(&self) -> PyResult<Matrix> {
        fn copy<T: Float + Element>(array: &PyReadonlyArray2<T>) -> PyResult<Matrix> {
            let (values, dim) = (array.as_slice()?, array.shape()[1]);
            Ok(array.py().detach(|| Matrix::new(values.to_vec(), dim)))
        }
        match self {
            Self::F32(array) => copy(array),
            Self::F64(array) => copy(array),
        }
    }
}

/// The rows at which batches start, and then the number of rows.
#[derive(FromPyObject)]
pub struct Splits(#[pyo3(from_py_with = narrowed)] pub Vec<u32>);

/// Past 32 bits they saturate, and the engine refuses so many rows.
fn narrowed(rows: &Bound<PyAny>) -> PyResult<Vec<u32>> {
    let rows = rows.extract::<PyReadonlyArray1<i64>>()?;
    Ok(rows.as_slice()?.iter().map(|&row| row.try_into().unwrap_or(u32::MAX)).collect())
}

/// Hands the memory to NumPy without a copy.
pub fn from_matrix(py: Python, matrix: Matrix) -> PyResult<Py<PyAny>> {
    let shape = [matrix.len(), matrix.dim()];
    with_rows!(matrix, rows => Ok(rows.into_values().into_pyarray(py).reshape(shape)?.into_any().unbind()))
}

/// Indices as Python has them: in 64 bits, and −1 for none.
pub fn widened(indices: &[u32]) -> Vec<i64> {
    parallel::collect(indices.len(), |entry| if indices[entry] == NONE { -1 } else { indices[entry].into() })
}

fn choice<T: Copy>(argument: &str, name: &str, choices: &[(&str, T)]) -> PyResult<T> {
    choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|choice| format!("'{}'", choice.0)).collect();
        PyValueError::new_err(format!("{argument} must be one of {}, but it is '{name}'", names.join(", ")))
    })
}

pub fn device(name: &str) -> PyResult<Device> {
    choice("device", name, &[("auto", Device::Auto), ("cpu", Device::Cpu), ("cuda", Device::Cuda)])
}

pub fn metric(name: &str) -> PyResult<Metric> {
    choice("metric", name, &[("l2", Metric::L2), ("l1", Metric::L1), ("cosine", Metric::Cosine), ("dot", Metric::Dot)])
}

pub fn op(name: &str) -> PyResult<Op> {
    choice("op", name, &Op::ALL.map(|op| (op.name(), op)))
}
