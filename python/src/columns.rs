//! Attributes, on their way from Python and to it.

use std::sync::Arc;

use nearwalk::data::{Attribute, Values};
use nearwalk::{io, with_numbers};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyList, PySlice, PyString};

use crate::arrays::view;
use crate::running::copied;

/// A name, and a copy of a list of texts or of a contiguous array of numbers.
#[derive(FromPyObject)]
pub struct Column(String, #[pyo3(from_py_with = values)] Values);

impl From<Column> for Attribute {
    fn from(Column(name, values): Column) -> Self {
        Self::new(name, values)
    }
}

fn values(column: &Bound<PyAny>) -> PyResult<Values> {
    if column.is_instance_of::<PyList>() {
        return Ok(Values::Text(column.extract()?));
    }
    macro_rules! try_each {
        ($($type:ty),+) => {$(
            if let Ok(numbers) = column.extract::<PyReadonlyArray1<$type>>() {
                return Ok(copied(column.py(), numbers.as_slice()?)?.into());
            }
        )+};
    }
    try_each!(f64, f32, i64, i32, i16, i8, u64, u32, u16, u8);
    Err(PyTypeError::new_err("an attribute holds numbers or text"))
}

/// Read-only. Numbers are not copied, and texts and lists are Python's objects.
pub fn view_of_values<'py>(py: Python<'py>, values: &Arc<Values>) -> PyResult<Bound<'py, PyAny>> {
    // SAFETY: they are the owner's own.
    unsafe { view_of_part(py, values, values) }
}

/// # Safety
/// `part` must be `owner`'s values, or the items of its lists.
unsafe fn view_of_part<'py>(
    py: Python<'py>,
    part: &Values,
    owner: &Arc<Values>,
) -> PyResult<Bound<'py, PyAny>> {
    with_numbers!(part,
        // SAFETY: the owner holds them, and they cannot change behind an `Arc`.
        numbers => Ok(unsafe { view(py, numbers, owner) }?.into_any()),
        Values::Text(items) => texts(py, items),
        Values::List(lists) => {
            // SAFETY: the items lie where their lists do.
            let items = unsafe { view_of_part(py, &lists.items, owner) }?;
            let list = |ends: &[usize]| {
                let range = PySlice::new(py, ends[0].cast_signed(), ends[1].cast_signed(), 1);
                Ok(items.get_item(range)?.unbind())
            };
            objects(py, lists.offsets.windows(2).map(list).collect::<PyResult<_>>()?)
        },
    )
}

/// As objects, since NumPy's own texts are all as wide as the widest.
pub fn texts<'py>(py: Python<'py>, texts: &[String]) -> PyResult<Bound<'py, PyAny>> {
    let object = |text: &String| PyString::new(py, text).into_any().unbind();
    objects(py, texts.iter().map(object).collect())
}

fn objects(py: Python, objects: Vec<Py<PyAny>>) -> PyResult<Bound<PyAny>> {
    let array = PyArray1::from_vec(py, objects).into_any();
    array.getattr("flags")?.setattr("writeable", false)?;
    Ok(array)
}

/// The role of each column of a data frame.
#[pyfunction]
pub fn roles_by_name(names: Vec<String>) -> Vec<&'static str> {
    let roles = io::roles_by_name(&names);
    roles.into_iter().map(io::Role::name).collect()
}

/// The attributes that an array such as `normals` stands for.
#[pyfunction]
pub fn triple_names(name: &str) -> Option<[&'static str; 3]> {
    io::triple_names(name)
}
