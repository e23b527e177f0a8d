//! A point attribute on its way in from Python.

use nearwalk::data::Values;
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

#[derive(FromPyObject)]
pub enum Column<'py> {
    F32(PyReadonlyArray1<'py, f32>),
    F64(PyReadonlyArray1<'py, f64>),
    I64(PyReadonlyArray1<'py, i64>),
    U64(PyReadonlyArray1<'py, u64>),
    Text(Vec<String>),
}

impl Column<'_> {
    pub fn into_values(self) -> PyResult<Values> {
        Ok(match self {
            Self::F32(numbers) => numbers.as_slice()?.to_vec().into(),
            Self::F64(numbers) => numbers.as_slice()?.to_vec().into(),
            Self::I64(numbers) => numbers.as_slice()?.to_vec().into(),
            Self::U64(numbers) => numbers.as_slice()?.to_vec().into(),
            Self::Text(texts) => texts.into(),
        })
    }
}
