//! The tools on graphs. [`compute::graph`](crate::compute::graph) does their work.

pub mod centrality;
pub mod communities;
pub mod components;
mod lengths;
pub mod path;

use std::borrow::Cow;

use serde_json::{Value, json};

use super::{Error, Input, Outcome, Param, Result};
use crate::compute::graph::find_arc;
use crate::compute::{Backend, Phase, Timed, Timings};
use crate::data::{Dataset, Graph, Values, parallel};

const UNWEIGHTED: Param<bool> = Param::flag("unweighted", "Weights", ["Used", "Ignored"])
    .help("Count every edge as 1, whatever its weight");

fn has_weights(dataset: Option<&Dataset>) -> bool {
    let graph = dataset.and_then(|dataset| dataset.graph.as_ref());
    graph.is_some_and(|graph| graph.weights().is_some())
}

/// Does all of a tool's work on the CPU.
fn timed(input: &Input, work: impl FnOnce() -> Result<Outcome>) -> Result<Timed<Outcome>> {
    if input.graph().node_count() == 0 {
        return Err(Error::NoNodes);
    }
    let mut timings = Timings::new(Backend::Cpu);
    let value = timings.measure(Phase::Query, work)?;
    Ok(Timed { value, timings })
}

/// The graph with its weights, which must be sound, or without them.
fn weighed<'a>(input: &Input<'a>, uses_weights: bool) -> Result<Cow<'a, Graph>> {
    let graph = input.graph();
    if !uses_weights && graph.weights().is_some() {
        return Ok(Cow::Owned(graph.without_weights()));
    }
    refuse_unsound(input, graph)?;
    Ok(Cow::Borrowed(graph))
}

fn refuse_unsound(input: &Input, graph: &Graph) -> Result<()> {
    let is_unsound = |weight: f64| !(weight.is_finite() && weight >= 0.0);
    refuse_weights(input, graph, is_unsound, "finite and not negative")
}

/// Names the first edge whose weight is refused.
fn refuse_weights(
    input: &Input,
    graph: &Graph,
    is_refused: fn(f64) -> bool,
    needed: &'static str,
) -> Result<()> {
    let Some(arc) = find_arc(graph, is_refused) else {
        return Ok(());
    };
    let [from, to] =
        [arc.source, arc.target].map(|node| input.cloud.dataset.name_of(node as usize));
    Err(Error::Weight {
        from,
        to,
        weight: arc.weight,
        needed,
    })
}

/// A node as parameters and statistics have it: by its name, or else by its row.
pub fn node_value(dataset: &Dataset, row: u32) -> Value {
    match &dataset.names {
        Some(names) => json!(names[row as usize]),
        None => json!(row),
    }
}

/// Such a node, as text.
pub fn node_name(node: &Value) -> String {
    node.as_str()
        .map_or_else(|| node.to_string(), str::to_owned)
}

/// The row of a node, by its name, or by its number where nodes have none.
pub fn row_named(dataset: &Dataset, name: &str) -> Result<u32> {
    let row = match &dataset.names {
        Some(names) => parallel::position(names.len(), |row| names[row] == name),
        None => name.parse().ok().filter(|&row| row < dataset.len()),
    };
    row.map(|row| row as u32)
        .ok_or_else(|| Error::UnknownNode(name.to_owned()))
}

/// Signed, so that NumPy can subtract them.
fn integers(values: &[u32]) -> Values {
    parallel::collect(values.len(), |row| values[row] as i32).into()
}
