//! Weak and strong components.

use serde_json::json;

use super::{integers, timed};
use crate::compute::graph::{components, group_sizes, strong_components};
use crate::compute::{Run, Timed};
use crate::data::Dataset;
use crate::tools::{
    Array, ArrayKind, Input, Inputs, Outcome, Output, Param, Product, Result, Statistic, Tool, Unit,
};

const STRONG: Param<bool> = Param::flag("strong", "Kind", ["Weak", "Strong"])
    .help("Follow the edges' directions, so that each node of a component can reach every other");

pub static TOOL: Tool = Tool {
    name: "components",
    label: "Components",
    summary: "Split a graph into its connected parts",
    details: "Weak components ignore the edges' directions, and strong ones follow them.",
    examples: &["components links.csv --directed --strong -o parts.csv"],
    button: "Find components",
    activity: "Finding components",
    inputs: Inputs::Graph,
    params: &[STRONG.spec],
    uses_param: |_, _, graph| is_directed(graph),
    output: Output::Attributes(&[Array::new(
        "component",
        ArrayKind::Integers,
        "Each node's component: 0 for the largest",
    )
    .colours("Component")]),
    statistics: &[
        Statistic::new("components", Unit::Count, "How many components there are")
            .shown_as("Components found"),
        Statistic::new("largest", Unit::Points, "The size of component 0")
            .shown_as("Nodes in the largest"),
        Statistic::new("sizes", Unit::Sizes, "How many nodes each component has").shown_as("Sizes"),
    ],
    uses_gpu: false,
    run,
    ..Tool::BLANK
};

fn is_directed(dataset: Option<&Dataset>) -> bool {
    let graph = dataset.and_then(|dataset| dataset.graph.as_ref());
    graph.is_some_and(|graph| graph.is_directed())
}

fn run(input: &Input, run: &Run) -> Result<Timed<Outcome>> {
    timed(input, || {
        let labels = if input.params.get(&STRONG) {
            strong_components(input.graph(), &run.progress)?
        } else {
            components(input.graph())
        };
        let sizes = group_sizes(&labels);
        let statistics = json!({ "components": sizes.len(), "largest": sizes[0], "sizes": sizes });
        Ok(Outcome::new(
            Product::attributes([integers(&labels)]),
            statistics,
        ))
    })
}
