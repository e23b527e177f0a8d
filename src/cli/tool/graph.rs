//! The command of a tool on a graph.

use std::path::Path;

use serde_json::{Value, json};

use super::{Arguments, row_array, text};
use crate::cli::report::{Clock, Report, counted, timed};
use crate::cli::{Context, Error, Result};
use crate::compute::{Run, Timed};
use crate::data::{Attribute, Dataset, parallel};
use crate::io::{self, Output, RowArray, Subject};
use crate::tools::Input;

pub fn run(arguments: &Arguments, path: &Path, context: &Context) -> Result<()> {
    let tool = arguments.tool;
    let output = arguments
        .output
        .as_deref()
        .map(|output| checked(output, path))
        .transpose()?;
    let of_tool = |error| Error::of_tool(error, path);
    let params = arguments.params.completed(tool, || 1.0).map_err(of_tool)?;
    let mut clock = Clock::default();
    let dataset = timed(&mut clock.read, || context.read(path))?;
    if dataset.graph.is_none() {
        let cause = "it has no edges. If it is an array of edges, use --as graph. `nearwalk graph` joins a cloud's points";
        return Err(Error::unsuitable(path, cause));
    }
    let work = |run: &Run| (tool.run)(&Input::of_graph(&dataset, &params), run);
    let Timed {
        value: outcome,
        timings,
    } = timed(&mut clock.compute, || context.watch(work)).map_err(of_tool)?;

    let arrays = tool.output.split(outcome.columns());
    if let Some(output) = &output {
        let write = |run: &Run| {
            let names = has_extension(output, "npz").then(|| names_of(&dataset));
            let results = arrays
                .iter()
                .map(|(array, columns)| row_array(array, columns));
            let all = Vec::from_iter(names.into_iter().chain(results));
            io::write_row_arrays(output, &dataset, &all, &run.progress)
        };
        timed(&mut clock.write, || context.watch(write))?;
    }
    let written = Vec::from_iter(arrays.iter().map(|(array, _)| array.name));
    let mut facts = params.0;
    // A path's own statistic takes the place of this count.
    facts.insert("nodes".to_owned(), json!(dataset.len()));
    let details = text::lines(tool, &outcome, None);
    facts.extend(outcome.statistics.0);
    Report {
        summary: format!(
            "{} for {}",
            written.join(", "),
            counted(dataset.len() as u64, "node")
        ),
        details: &details,
        facts: Value::Object(facts),
        output: output.as_ref(),
        clock,
        timings,
    }
    .print(context)
}

fn checked(path: &Path, input: &Path) -> Result<Output> {
    let output = Output::new(path, Subject::Dataset, [input])?.by_rows();
    if has_extension(&output, "edgelist") {
        let cause = "an edge list holds no values for its nodes. Use .npz, .csv or .graphml";
        return Err(Error::unsuitable(path, cause));
    }
    Ok(output)
}

fn has_extension(output: &Output, wanted: &str) -> bool {
    let extension = output.path().extension();
    extension.is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

fn names_of(dataset: &Dataset) -> RowArray {
    let names = parallel::collect(dataset.len(), |row| dataset.name_of(row));
    RowArray {
        key: "names",
        columns: vec![Attribute::new("names", names)],
        is_mask: false,
    }
}
