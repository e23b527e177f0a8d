//! Runs any tool on datasets. The typed functions in `nearwalk/_tools.py` come from the same
//! descriptions.

use std::collections::HashMap;
use std::time::Instant;

use nearwalk::compute::search::{Batches, Index, typical_spacing};
use nearwalk::compute::{Run, Timed};
use nearwalk::data::{self, Attribute, Progress};
use nearwalk::geo::{self, Measured};
use nearwalk::tools::{self, Cloud, Input, Outcome, Output, Params, Product, Tool, align};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::Value;

use crate::dataset::{Dataset, measure, rows_of};
use crate::outcome::add_outcome;
use crate::running::{Cost, cost_of, interruptibly, invalid, on_cpu, room_for_scratch};
use crate::walks::Walker;

/// The result's arrays and statistics by name, and the parameters with their defaults as JSON.
type Fields<'py> = (Bound<'py, PyDict>, String, Cost);
/// The parameters with their defaults, and the outcome.
type Finished = tools::Result<(Params, Timed<Outcome>)>;

/// One of a tool's clouds, in the frame that they share.
struct Side {
    argument: String,
    measured: Measured,
    index: Index,
}

impl Side {
    fn cloud(&self) -> Cloud<'_> {
        Cloud {
            dataset: &self.measured.dataset,
            index: &self.index,
        }
    }
}

/// `clouds` go by their arguments' names: the points, and perhaps `reference` and `core`. Each of
/// `params` is JSON. A transform is also applied to the points if `moves` is set.
#[pyfunction]
#[allow(clippy::too_many_arguments)]
pub fn run_tool<'py>(
    py: Python<'py>,
    name: &str,
    clouds: Vec<(String, Dataset)>,
    batch: Option<PyReadonlyArray1<i64>>,
    edges: Option<[PyReadonlyArray1<u32>; 2]>,
    params: HashMap<String, String>,
    moves: bool,
    device: &str,
) -> PyResult<Fields<'py>> {
    let start = Instant::now();
    let (tool, given) = tool_and_params(name, params)?;
    let batch = batch.as_ref().map(|ids| ids.as_slice()).transpose()?;
    let ends = match &edges {
        Some([first, second]) => [first.as_slice()?, second.as_slice()?],
        None => [&[][..]; 2],
    };
    let (sides, finished) = interruptibly(py, device, |run| {
        Ok(sides_of(tool, &clouds, batch, &run.progress).map(|sides| {
            let finished = call(tool, &sides, ends, &given, run);
            // The indexes are freed here, without the GIL.
            let sides = sides.into_iter().map(|side| (side.argument, side.measured));
            (Vec::from_iter(sides), finished)
        }))
    })??;
    let (params, mut outcome) = finished.map_err(exception)?;

    let side = |argument: &str| Some(&sides.iter().find(|side| side.0 == argument)?.1);
    let (scan, reference) = (&sides[0].1, side("reference"));
    let listed = side("core").unwrap_or(scan);
    let fields = PyDict::new(py);
    fields.set_item("points", listed.dataset.len())?;
    fields.set_item("unit", listed.unit().map(|unit| unit.to_string()))?;
    if tool.inputs == tools::Inputs::TwoClouds {
        fields.set_item("reference_points", reference.map(|it| it.dataset.len()))?;
    }
    match &mut outcome.value.product {
        Product::Attributes(columns) if listed.conversion.is_some() => {
            let named = tool.output.attributes().zip(columns.drain(..));
            let mut named = Vec::from_iter(named.map(|(name, values)| Attribute {
                name: name.to_owned(),
                values,
            }));
            interruptibly(py, "cpu", |_| {
                listed.turn_back(&mut named);
                Ok(())
            })?;
            columns.extend(named.into_iter().map(|column| column.values));
        }
        &mut Product::Transform(transform) if moves => {
            let reference = reference.unwrap_or(scan);
            let moved = on_cpu(py, |_| {
                let moved = align::moved(&scan.dataset, transform, &reference.dataset);
                Ok(geo::out_of_frame(moved, scan, reference).0)
            })?;
            fields.set_item("moved", Dataset(moved))?;
        }
        _ if matches!(tool.output, Output::Transform { .. }) => {
            fields.set_item("moved", py.None())?
        }
        _ => {}
    }
    finish(fields, tool, params, outcome, None, start)
}

/// As [`run_tool`], for a tool on a graph. `names` is an array of what its nodes are called.
#[pyfunction]
pub fn run_graph_tool<'py>(
    py: Python<'py>,
    name: &str,
    graph: &Walker,
    names: Bound<'py, PyAny>,
    params: HashMap<String, String>,
) -> PyResult<Fields<'py>> {
    let start = Instant::now();
    let (tool, given) = tool_and_params(name, params)?;
    let dataset = data::Dataset {
        graph: Some(graph.shared_graph()),
        tables: Vec::from_iter(graph.1.clone()),
        ..Default::default()
    };
    let work = |run: &Run| -> Finished {
        let _scratch = room_for_scratch(dataset.len())?;
        let params = given.completed(tool, || 1.0)?;
        let outcome = (tool.run)(&Input::of_graph(&dataset, &params), run)?;
        Ok((params, outcome))
    };
    let (params, outcome) = interruptibly(py, "cpu", |run| Ok(work(run)))?
        .map_err(|error| exception(with_names(error, &names)))?;
    let fields = PyDict::new(py);
    fields.set_item("nodes", dataset.len())?;
    fields.set_item("names", &names)?;
    finish(fields, tool, params, outcome, Some(&names), start)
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

/// `batch` is of the first cloud.
fn sides_of(
    tool: &Tool,
    clouds: &[(String, Dataset)],
    mut batch: Option<&[i64]>,
    progress: &Progress,
) -> PyResult<Vec<Side>> {
    let named = Vec::from_iter(clouds.iter().map(|(name, cloud)| (&**name, &cloud.0)));
    let as_it_is = |&(_, cloud): &(_, &data::Dataset)| Measured {
        dataset: cloud.clone(),
        conversion: None,
    };
    let measured = if tool.filters_rows {
        named.iter().map(as_it_is).collect()
    } else if matches!(tool.output, Output::Transform { .. }) {
        measure(geo::measure_to_align, &named, progress)?
    } else {
        measure(geo::measure, &named, progress)?
    };
    let mut sides: Vec<Side> = Vec::new();
    for ((argument, _), measured) in named.into_iter().zip(measured) {
        let rows = match rows_of(argument, &measured.dataset) {
            // A graph has none, and nothing will be searched.
            Err(_) if tool.filters_rows => data::Matrix::new::<f32>(Vec::new(), 3).into(),
            rows => rows?,
        };
        if let Some(first) = sides.first()
            && let (found, expected) = (rows.dim(), first.index.points().dim())
            && found != expected
        {
            let first = &first.argument;
            return Err(invalid(format!(
                "{argument} has {found} dimensions, but {first} has {expected}"
            )));
        }
        let index = match batch.take() {
            Some(ids) => Index::batched(rows, Batches::from_ids(ids)).map_err(invalid)?,
            None => Index::new(rows),
        };
        sides.push(Side {
            argument: argument.to_owned(),
            measured,
            index,
        });
    }
    Ok(sides)
}

fn call(tool: &Tool, sides: &[Side], ends: [&[u32]; 2], given: &Params, run: &Run) -> Finished {
    let side = |argument: &str| sides.iter().find(|side| side.argument == argument);
    let edges = data::parallel::collect(ends[0].len(), |edge| ends.map(|end| end[edge]));
    let params = given.completed(tool, || typical_spacing(&sides[0].index))?;
    let input = Input {
        reference: side("reference").map(Side::cloud),
        core: side("core").map(Side::cloud),
        edges: &edges,
        height_scale: sides[0].measured.height_scale(),
        has_own_frame: sides[0]
            .measured
            .has_own_frame(side("reference").map(|it| &it.measured)),
        ..Input::new(sides[0].cloud(), &params)
    };
    let outcome = (tool.run)(&input, run)?;
    if let Product::Audit(audit) = &outcome.value.product {
        for remark in audit.remarks() {
            run.progress.note(remark);
        }
    }
    Ok((params, outcome))
}

fn finish<'py>(
    fields: Bound<'py, PyDict>,
    tool: &Tool,
    params: Params,
    Timed { value, mut timings }: Timed<Outcome>,
    names: Option<&Bound<'py, PyAny>>,
    start: Instant,
) -> PyResult<Fields<'py>> {
    add_outcome(&fields, tool, value, names)?;
    timings.extend_to(start.elapsed());
    let params = Value::Object(params.0).to_string();
    Ok((fields, params, cost_of(&timings)))
}

/// The engine knows the nodes only by their rows.
fn with_names(mut error: tools::Error, names: &Bound<PyAny>) -> tools::Error {
    if let tools::Error::NoPath(from, to) | tools::Error::Weight { from, to, .. } = &mut error {
        for node in [from, to] {
            let row = node.parse::<usize>().ok();
            if let Some(name) = row.and_then(|row| names.get_item(row).ok()) {
                *node = name.to_string();
            }
        }
    }
    error
}

pub fn exception(error: tools::Error) -> PyErr {
    match error {
        tools::Error::Compute(error) => crate::running::BindingError::from(error).into(),
        error => invalid(error),
    }
}
