//! What a tool found, as the fields of its Python result.

use std::sync::Arc;

use nearwalk::data::{Matrix, NONE, Values, parallel};
use nearwalk::tools::align::RigidTransform;
use nearwalk::tools::audit::{Audit, Finding};
use nearwalk::tools::{Outcome, Product, Statistic, Tool, Unit};
use nearwalk::with_numbers;
use numpy::{IntoPyArray, PyArray1, PyArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::Value;

use crate::arrays::from_matrix;
use crate::running::{interruptibly, invalid};

/// `names` is an array of what the nodes are called.
pub fn add_outcome<'py>(
    fields: &Bound<'py, PyDict>,
    tool: &Tool,
    outcome: Outcome,
    names: Option<&Bound<'py, PyAny>>,
) -> PyResult<()> {
    for statistic in tool.statistics {
        let value = outcome.statistics.value(statistic.name);
        fields.set_item(
            statistic.name,
            figure(fields.py(), statistic, value, names)?,
        )?;
    }
    add_product(fields, tool, outcome.product)
}

fn figure<'py>(
    py: Python<'py>,
    statistic: &Statistic,
    value: &Value,
    names: Option<&Bound<'py, PyAny>>,
) -> PyResult<Bound<'py, PyAny>> {
    match statistic.unit {
        Unit::Count | Unit::Points => value.as_u64().into_bound_py_any(py),
        Unit::Length | Unit::Area | Unit::Volume | Unit::Share | Unit::Degrees | Unit::Number => {
            value.as_f64().unwrap_or(f64::NAN).into_bound_py_any(py)
        }
        Unit::Lengths => {
            let lengths = value
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_f64);
            Ok(PyArray1::from_iter(py, lengths).into_any())
        }
        Unit::Flag => value.as_bool().into_bound_py_any(py),
        Unit::Text => value.as_str().into_bound_py_any(py),
        Unit::Nodes | Unit::Rows | Unit::Sizes => {
            let items = value.as_array().into_iter().flatten();
            let items = PyArray1::from_iter(py, items.filter_map(Value::as_i64));
            match names.filter(|_| statistic.unit == Unit::Nodes) {
                Some(names) => names.get_item(items),
                None => Ok(items.into_any()),
            }
        }
        Unit::Matrix => {
            let rows = RigidTransform::from_json(value)
                .map_or([[f64::NAN; 4]; 4], |transform| transform.0);
            Ok(PyArray1::from_slice(py, rows.as_flattened())
                .reshape([4, 4])?
                .into_any())
        }
    }
}

/// An array takes the place of a statistic of the same name.
fn add_product(fields: &Bound<PyDict>, tool: &Tool, product: Product) -> PyResult<()> {
    let py = fields.py();
    match product {
        Product::Attributes(columns) => {
            let mut columns = columns.into_iter();
            for array in tool.output.arrays() {
                let mut own = Vec::from_iter(columns.by_ref().take(array.attributes().len()));
                let values = match own.len() {
                    0 => py.None().into_bound(py),
                    _ if array.is_optional && own[0].is_empty() => py.None().into_bound(py),
                    1 if array.is_boolean() => {
                        column(py, own.remove(0))?.call_method1("view", ("bool",))?
                    }
                    1 => column(py, own.remove(0))?,
                    _ => side_by_side(py, &own)?.into_bound(py),
                };
                fields.set_item(array.name, values)?;
            }
            Ok(())
        }
        Product::Rows(rows) => fields.set_item(
            "indices",
            PyArray1::from_iter(py, rows.into_iter().map(i64::from)),
        ),
        Product::Positions(positions) => {
            fields.set_item("pos", from_matrix(py, Arc::unwrap_or_clone(positions))?)
        }
        // The statistics have it.
        Product::Transform(_) => Ok(()),
        Product::Audit(audit) => fields.set_item("findings", findings(py, &audit)?),
    }
}

/// Hands the memory to NumPy without a copy.
fn column(py: Python, values: Arc<Values>) -> PyResult<Bound<PyAny>> {
    with_numbers!(Arc::unwrap_or_clone(values),
        numbers => Ok(numbers.into_pyarray(py).into_any()),
        Values::Text(_) | Values::List(_) => Err(invalid("a tool's arrays must hold numbers")),
    )
}

/// As 32-bit floats, which is how the command writes them too.
fn side_by_side(py: Python, columns: &[Arc<Values>]) -> PyResult<Py<PyAny>> {
    let dim = columns.len();
    let value = |place: usize| columns[place % dim].number(place / dim) as f32;
    let values = interruptibly(py, "cpu", |_| {
        Ok(parallel::collect(columns[0].len() * dim, value))
    })?;
    from_matrix(py, Matrix::new(values, dim))
}

/// The columns of the command's CSV.
fn findings<'py>(py: Python<'py>, audit: &Audit) -> PyResult<Bound<'py, PyDict>> {
    let all = || audit.findings.iter();
    let indices = |of: fn(&Finding) -> u32| {
        PyArray1::from_iter(
            py,
            all()
                .map(of)
                .map(|index| if index == NONE { -1 } else { i64::from(index) }),
        )
    };
    let kinds: Vec<_> = all().map(|finding| finding.kind.name()).collect();
    let columns = PyDict::new(py);
    columns.set_item(
        "kind",
        py.import("numpy")?.call_method1("array", (kinds, "U"))?,
    )?;
    columns.set_item("edge", indices(|finding| finding.edge))?;
    columns.set_item("centre", indices(|finding| finding.centre))?;
    columns.set_item("neighbour", indices(|finding| finding.neighbour))?;
    columns.set_item(
        "distance",
        PyArray1::from_iter(py, all().map(|finding| finding.distance)),
    )?;
    columns.set_item(
        "limit",
        PyArray1::from_iter(py, all().map(|finding| finding.limit)),
    )?;
    columns.set_item(
        "is_fault",
        PyArray1::from_iter(py, all().map(|finding| finding.kind.is_mismatch())),
    )?;
    columns.set_item(
        "may_be_rounding",
        PyArray1::from_iter(py, all().map(|finding| finding.may_be_rounding)),
    )?;
    Ok(columns)
}
