//! A shortest path between two nodes.

use serde_json::{Value, json};

use super::lengths::{has_lengths, with_lengths};
use super::{node_name, node_value, row_named, timed, weighed};
use crate::compute::graph::shortest_path;
use crate::compute::{Run, Timed};
use crate::data::Dataset;
use crate::tools::{
    Array, ArrayKind, Error, Input, Inputs, Outcome, Output, Param, Params, Product, Result,
    Statistic, Statistics, Tool, Unit,
};

const SOURCE: Param<Value> =
    Param::node("source", "From").help("The node at which the path starts");
const TARGET: Param<Value> = Param::node("target", "To").help("The node at which it ends");
const UNWEIGHTED: Param<bool> = Param::flag("unweighted", "Weights", ["As lengths", "Ignored"])
    .help(super::UNWEIGHTED.spec.help);

pub static TOOL: Tool = Tool {
    name: "path",
    label: "Path",
    summary: "Find a shortest path from one node to another",
    details: "It follows the edges' directions. Their lengths are their weights, or else a column such as distance.",
    examples: &[
        "path roads.csv Aberdeen Exeter",
        "path lesmis.gexf Myriel Marius --unweighted",
    ],
    button: "Find the path",
    activity: "Finding a path",
    inputs: Inputs::Graph,
    params: &[SOURCE.spec, TARGET.spec, UNWEIGHTED.spec],
    uses_param: |spec, _, graph| spec.name != UNWEIGHTED.spec.name || has_lengths(graph),
    suggest,
    output: Output::Attributes(&[Array::new(
        "path_step",
        ArrayKind::Integers,
        "Each node's place on the path from 0, or -1",
    )
    .lost_by_thinning()]),
    statistics: &[
        Statistic::new("length", Unit::Number, "The sum of its edges' lengths").shown_as("Length"),
        Statistic::new("hops", Unit::Count, "How many edges it has").shown_as("Hops"),
        Statistic::new("nodes", Unit::Nodes, "Its nodes in order, with both ends")
            .shown_as("Nodes"),
        Statistic::new("indices", Unit::Rows, "The rows of those nodes"),
    ],
    uses_gpu: false,
    run,
    ..Tool::BLANK
};

/// The rows of the path that a result has.
pub fn rows(statistics: &Statistics) -> Vec<u32> {
    let rows = statistics.value("indices").as_array().into_iter().flatten();
    rows.filter_map(|row| row.as_u64()?.try_into().ok())
        .collect()
}

fn suggest(dataset: &Dataset, params: &mut Params) {
    if let Some(last) = dataset.len().checked_sub(1) {
        params.set(&SOURCE, node_value(dataset, 0));
        params.set(&TARGET, node_value(dataset, last as u32));
    }
}

fn run(input: &Input, run: &Run) -> Result<Timed<Outcome>> {
    timed(input, || {
        let dataset = input.cloud.dataset;
        let [from, to] = [&SOURCE, &TARGET].map(|end| node_name(&input.params.get(end)));
        let (source, target) = (row_named(dataset, &from)?, row_named(dataset, &to)?);
        let graph = if input.params.get(&UNWEIGHTED) {
            weighed(input, false)?
        } else {
            with_lengths(input, &run.progress)?
        };
        let path = shortest_path(&graph, source, target, &run.progress)?;
        let path = path.ok_or(Error::NoPath(from, to))?;
        let mut steps = vec![-1_i32; graph.node_count()];
        for (&node, step) in path.nodes.iter().zip(0..) {
            steps[node as usize] = step;
        }
        let nodes = Vec::from_iter(path.nodes.iter().map(|&row| node_value(dataset, row)));
        let statistics = json!({
            "length": path.length,
            "hops": nodes.len() - 1,
            "nodes": nodes,
            "indices": path.nodes,
        });
        Ok(Outcome::new(
            Product::attributes([steps.into()]),
            statistics,
        ))
    })
}
