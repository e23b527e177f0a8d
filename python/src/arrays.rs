//! NumPy's arrays and Python's names, to and from the engine's types.

use nearwalk::compute::distance::Op;
use nearwalk::compute::search::Metric;
use nearwalk::compute::{self, Device, check_room};
use nearwalk::data::{Float, Matrix, NONE, Neighbours, parallel};
use nearwalk::with_rows;
use numpy::{
    Element, IntoPyArray, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::running::copied;

/// Of an index in Python.
pub const I64_BYTES: u128 = 8;

/// Contiguous, with at least one column.
#[derive(FromPyObject)]
pub enum Floats<'py> {
    F32(PyReadonlyArray2<'py, f32>),
    F64(PyReadonlyArray2<'py, f64>),
}

impl Floats<'_> {
    pub fn to_matrix(&self) -> PyResult<Matrix> {
        fn copy<T: Float + Element>(array: &PyReadonlyArray2<T>) -> PyResult<Matrix> {
            let values = array.as_slice()?;
            let dim = array.shape()[1];
            Ok(Matrix::new(copied(array.py(), values)?, dim))
        }
        match self {
            Self::F32(array) => copy(array),
            Self::F64(array) => copy(array),
        }
    }
}

/// The rows at which batches start, and then the number of rows.
#[derive(FromPyObject)]
pub struct Splits(#[pyo3(from_py_with = to_u32)] pub Vec<u32>);

/// Past 32 bits they saturate, and the engine refuses so many rows.
fn to_u32(rows: &Bound<PyAny>) -> PyResult<Vec<u32>> {
    let rows = rows.extract::<PyReadonlyArray1<i64>>()?;
    Ok(rows
        .as_slice()?
        .iter()
        .map(|&row| row.try_into().unwrap_or(u32::MAX))
        .collect())
}

/// Hands the memory to NumPy without a copy.
pub fn from_matrix(py: Python, matrix: Matrix) -> PyResult<Py<PyAny>> {
    let shape = [matrix.len(), matrix.dim()];
    with_rows!(matrix, rows => Ok(rows.into_values().into_pyarray(py).reshape(shape)?.into_any().unbind()))
}

/// Indices as Python has them: in 64 bits, and −1 for none.
pub fn to_i64(indices: &[u32]) -> compute::Result<Vec<i64>> {
    check_room(indices.len() as u128 * I64_BYTES)?;
    Ok(parallel::collect(indices.len(), |entry| {
        if indices[entry] == NONE {
            -1
        } else {
            indices[entry].into()
        }
    }))
}

/// The query of each edge and then the point of each, or the reverse.
pub fn edge_ends(lists: &Neighbours, queries_first: bool) -> compute::Result<Vec<i64>> {
    let each_list =
        || (0..lists.query_count()).map(|query| (query as i64, lists.indices_of(query)));
    let count = 2 * each_list().map(|(_, points)| points.len()).sum::<usize>();
    check_room(count as u128 * I64_BYTES)?;
    let mut ends = Vec::with_capacity(count);
    for are_queries in [queries_first, !queries_first] {
        for (query, points) in each_list() {
            ends.extend(
                points
                    .iter()
                    .map(|&point| if are_queries { query } else { point.into() }),
            );
        }
    }
    Ok(ends)
}

fn one_of<T: Copy>(argument: &str, name: &str, choices: &[(&str, T)]) -> PyResult<T> {
    choices
        .iter()
        .find(|choice| choice.0 == name)
        .map(|choice| choice.1)
        .ok_or_else(|| {
            let names: Vec<_> = choices
                .iter()
                .map(|choice| format!("'{}'", choice.0))
                .collect();
            PyValueError::new_err(format!(
                "{argument} must be one of {}, but it is '{name}'",
                names.join(", ")
            ))
        })
}

pub fn device(name: &str) -> PyResult<Device> {
    one_of(
        "device",
        name,
        &[
            ("auto", Device::Auto),
            ("cpu", Device::Cpu),
            ("cuda", Device::Cuda),
        ],
    )
}

pub fn metric(name: &str) -> PyResult<Metric> {
    let named = Metric::ALL.map(|metric| (metric.name(), metric));
    one_of("metric", name, &named)
}

pub fn op(name: &str) -> PyResult<Op> {
    one_of("op", name, &Op::ALL.map(|op| (op.name(), op)))
}
