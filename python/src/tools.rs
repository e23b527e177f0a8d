//! Runs any tool on NumPy's arrays. The typed functions in `nearwalk/_tools.py` come from the same
//! descriptions.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use nearwalk::compute::search::{Batches, Index, typical_spacing};
use nearwalk::compute::{Run, Timed};
use nearwalk::data::{Attribute, Dataset, Matrix, NONE, Table, Values, parallel};
use nearwalk::tools::align::RigidTransform;
use nearwalk::tools::audit::{Audit, Finding};
use nearwalk::tools::{self, Cloud, Input, Outcome, Params, Product, Statistic, Tool, Unit};
use nearwalk::with_numbers;
use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::Value;

use crate::arrays::{Floats, from_matrix};
use crate::columns::Column;
use crate::running::{Cost, cost_of, interruptibly, room_for_scratch};
use crate::walks::Walker;

/// The result's arrays and statistics by name, and the parameters with their defaults as JSON.
type Fields<'py> = (Bound<'py, PyDict>, String, Cost);

/// `clouds` are the points, and perhaps a reference and core points. `faces` has the rows of the
/// reference's triangles, end to end. Each of `params` is JSON.
#[pyfunction]
#[allow(clippy::too_many_arguments)]
pub fn run_tool<'py>(
    py: Python<'py>,
    name: &str,
    clouds: Vec<Floats>,
    attributes: Vec<(String, Column)>,
    batch: Option<PyReadonlyArray1<i64>>,
    edges: Option<[PyReadonlyArray1<u32>; 2]>,
    faces: Option<PyReadonlyArray1<u32>>,
    params: HashMap<String, String>,
    device: &str,
) -> PyResult<Fields<'py>> {
    let (tool, given) = tool_and_params(name, params)?;
    let matrices = clouds
        .iter()
        .map(|cloud| cloud.to_matrix().map(Arc::new))
        .collect::<PyResult<Vec<_>>>()?;
    let attribute =
        |(name, column): (String, Column)| Ok(Attribute::new(name, column.into_values()?));
    let attributes = attributes
        .into_iter()
        .map(attribute)
        .collect::<PyResult<Vec<_>>>()?;
    let batch = batch.as_ref().map(|ids| ids.as_slice()).transpose()?;
    let edges = match &edges {
        Some([first, second]) => first
            .as_slice()?
            .iter()
            .zip(second.as_slice()?)
            .map(|(&a, &b)| [a, b])
            .collect(),
        None => Vec::new(),
    };
    let faces = faces.as_ref().map(|rows| rows.as_slice()).transpose()?;
    fields_of(py, tool, device, |run| {
        call(
            tool,
            &matrices,
            &attributes,
            batch,
            &edges,
            faces,
            &given,
            run,
        )
    })
}

/// As [`run_tool`], for a tool on a graph.
#[pyfunction]
pub fn run_graph_tool<'py>(
    py: Python<'py>,
    name: &str,
    graph: &Walker,
    params: HashMap<String, String>,
) -> PyResult<Fields<'py>> {
    let (tool, given) = tool_and_params(name, params)?;
    let dataset = Dataset {
        graph: Some(graph.shared_graph()),
        ..Dataset::default()
    };
    fields_of(py, tool, "cpu", |run| {
        let _scratch = room_for_scratch(dataset.len())?;
        let params = given.completed(tool, || 1.0)?;
        let outcome = (tool.run)(&Input::of_graph(&dataset, &params), run)?;
        Ok((params, outcome))
    })
}

fn tool_and_params(
    name: &str,
    params: HashMap<String, String>,
) -> PyResult<(&'static Tool, Params)> {
    let tool =
        tools::named(name).ok_or_else(|| invalid(format!("there is no tool called {name}")))?;
    let parse =
        |(name, text): (String, String)| Ok((name, serde_json::from_str(&text).map_err(invalid)?));
    Ok((
        tool,
        Params(params.into_iter().map(parse).collect::<PyResult<_>>()?),
    ))
}

/// `work` gives the parameters with their defaults, and the outcome.
fn fields_of<'py>(
    py: Python<'py>,
    tool: &Tool,
    device: &str,
    work: impl FnOnce(&Run) -> tools::Result<(Params, Timed<Outcome>)> + Send,
) -> PyResult<Fields<'py>> {
    let start = Instant::now();
    let outcome = interruptibly(py, device, |run| match work(run) {
        Err(tools::Error::Compute(error)) => Err(error),
        outcome => Ok(outcome),
    })?;
    let (
        params,
        Timed {
            value: outcome,
            mut timings,
        },
    ) = outcome.map_err(invalid)?;

    let fields = PyDict::new(py);
    for statistic in tool.statistics {
        fields.set_item(
            statistic.name,
            figure(py, statistic, outcome.statistics.value(statistic.name))?,
        )?;
    }
    add_product(&fields, tool, outcome.product)?;
    timings.extend_to(start.elapsed());
    Ok((
        fields,
        Value::Object(params.0).to_string(),
        cost_of(&timings),
    ))
}

fn invalid(cause: impl ToString) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

#[allow(clippy::too_many_arguments)]
fn call(
    tool: &Tool,
    matrices: &[Arc<Matrix>],
    attributes: &[Attribute],
    batch: Option<&[i64]>,
    edges: &[[u32; 2]],
    faces: Option<&[u32]>,
    given: &Params,
    run: &Run,
) -> tools::Result<(Params, Timed<Outcome>)> {
    let dataset = |rows: &Arc<Matrix>| match rows.dim() {
        2 | 3 => Dataset {
            positions: Some(Arc::clone(rows)),
            ..Dataset::default()
        },
        _ => Dataset {
            features: Some(Arc::clone(rows)),
            ..Dataset::default()
        },
    };
    let points = Arc::clone(&matrices[0]);
    let cloud = Dataset {
        attributes: attributes.to_vec(),
        ..dataset(&points)
    };
    let index = match batch {
        Some(ids) => Index::batched(points, Batches::from_ids(ids))?,
        None => Index::new(points),
    };
    let mut reference = matrices
        .get(1)
        .map(|rows| (dataset(rows), Index::new(Arc::clone(rows))));
    if let (Some((mesh, _)), Some(corners)) = (&mut reference, faces) {
        let offsets = (0..=corners.len()).step_by(3).collect();
        mesh.tables.push(Table::of_faces(offsets, corners.to_vec()));
    }
    let core = matrices.get(2).map(core_points);
    let params = given.completed(tool, || typical_spacing(&index))?;
    let input = Input {
        reference: reference
            .as_ref()
            .map(|(dataset, index)| Cloud { dataset, index }),
        core: core
            .as_ref()
            .map(|(dataset, index)| Cloud { dataset, index }),
        edges,
        ..Input::new(
            Cloud {
                dataset: &cloud,
                index: &index,
            },
            &params,
        )
    };
    let outcome = (tool.run)(&input, run)?;
    Ok((params, outcome))
}

/// Rows of six are positions and then normals.
fn core_points(rows: &Arc<Matrix>) -> (Dataset, Index) {
    if rows.dim() != 6 {
        return (Dataset::default(), Index::new(Arc::clone(rows)));
    }
    let positions = (0..rows.len()).flat_map(|row| [0, 1, 2].map(|axis| rows.get(row, axis)));
    let positions = Arc::new(Matrix::new(positions.collect(), 3));
    let normal = |(name, column)| {
        Attribute::new(
            name,
            Vec::from_iter((0..rows.len()).map(|row| rows.get(row, column))),
        )
    };
    let dataset = Dataset {
        positions: Some(Arc::clone(&positions)),
        attributes: [("nx", 3), ("ny", 4), ("nz", 5)].map(normal).into(),
        ..Dataset::default()
    };
    (dataset, Index::new(positions))
}

fn figure<'py>(
    py: Python<'py>,
    statistic: &Statistic,
    value: &Value,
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
            Ok(PyArray1::from_iter(py, items.filter_map(Value::as_i64)).into_any())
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
