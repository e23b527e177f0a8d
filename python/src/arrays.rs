//! NumPy's arrays and Python's names, to and from the engine's types.

use std::ptr::NonNull;
use std::sync::Arc;

use nearwalk::compute::distance::Op;
use nearwalk::compute::search::Metric;
use nearwalk::compute::{self, Device, check_room};
use nearwalk::data::{Float, Matrix, NONE, Neighbours, parallel};
use nearwalk::with_rows;
use numpy::ndarray::ArrayView1;
use numpy::{
    Element, IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2,
    PyUntypedArrayMethods,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::running::interruptibly;

/// Of an index in Python.
pub const I64_BYTES: u128 = 8;

/// Contiguous, with at least one column.
#[derive(FromPyObject)]
pub enum Floats<'py> {
    F32(PyReadonlyArray2<'py, f32>),
    F64(PyReadonlyArray2<'py, f64>),
}

impl Floats<'_> {
    /// Reads the array where it lies, so it suits a matrix that ends with the call.
    pub fn to_matrix(&self) -> PyResult<Matrix> {
        match self {
            Self::F32(array) => borrow(array),
            Self::F64(array) => borrow(array),
        }
    }

    /// For a matrix that outlives the call, after which the array may change.
    pub fn copy_to_matrix(&self, py: Python) -> PyResult<Matrix> {
        let borrowed = self.to_matrix()?;
        interruptibly(py, "cpu", |_| {
            with_rows!(&borrowed, rows => {
                let values = rows.values();
                check_room(size_of_val(values) as u128)?;
                Ok(Matrix::new(parallel::collect(values.len(), |place| values[place]), rows.dim()))
            })
        })
    }
}

/// A contiguous array's values, with a reference that keeps NumPy from freeing or resizing them.
struct HeldArray<T> {
    values: NonNull<[T]>,
    _array: Py<PyAny>,
}

// SAFETY: the values are only read, and any thread may hold or drop a `Py`.
unsafe impl<T: Sync> Send for HeldArray<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for HeldArray<T> {}

impl<T> AsRef<[T]> for HeldArray<T> {
    fn as_ref(&self) -> &[T] {
        // SAFETY: the array lives as long as `self`. As with NumPy's own functions that release the
        // GIL, the caller must not write to it meanwhile, and the docs say so. Any bits are a valid
        // float, and no unchecked index depends on two reads of one value agreeing.
        unsafe { self.values.as_ref() }
    }
}

fn borrow<T: Float + Element>(array: &PyReadonlyArray2<T>) -> PyResult<Matrix> {
    let held = HeldArray {
        values: NonNull::from(array.as_slice()?),
        _array: array.as_any().clone().unbind(),
    };
    Ok(Matrix::borrowing(held, array.shape()[1]))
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

/// Keeps alive what a [`view`] shows.
#[pyclass(frozen, module = "nearwalk._native")]
struct Owner {
    _shared: Arc<dyn Send + Sync>,
}

/// A read-only array of `values`, with no copy.
///
/// # Safety
/// `values` must lie in what `owner` holds, and stay as they are while it is shared.
pub unsafe fn view<'py, T: Element>(
    py: Python<'py>,
    values: &[T],
    owner: &Arc<impl Send + Sync + 'static>,
) -> PyResult<Bound<'py, PyArray1<T>>> {
    let _shared = Arc::clone(owner) as _;
    let owner = Bound::new(py, Owner { _shared })?.into_any();
    // SAFETY: the array holds the owner, which the caller vouches for.
    let array = unsafe { PyArray1::borrow_from_array(&ArrayView1::from(values), owner) };
    array.getattr("flags")?.setattr("writeable", false)?;
    Ok(array)
}

pub fn view_of_matrix<'py>(py: Python<'py>, matrix: &Arc<Matrix>) -> PyResult<Bound<'py, PyAny>> {
    with_rows!(&**matrix, rows => {
        // SAFETY: they are the matrix's own values, which cannot change behind an `Arc`.
        let values = unsafe { view(py, rows.values(), matrix) }?;
        Ok(values.reshape([rows.len(), rows.dim()])?.into_any())
    })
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

pub fn one_of<T: Copy>(argument: &str, name: &str, choices: &[(&str, T)]) -> PyResult<T> {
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
