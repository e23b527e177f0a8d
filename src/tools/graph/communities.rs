//! Communities, by the Leiden method.

use serde_json::json;

use super::{UNWEIGHTED, integers, timed, weighed};
use crate::compute::graph::{group_sizes, leiden};
use crate::compute::{Run, Timed};
use crate::tools::{
    Array, ArrayKind, Input, Inputs, Outcome, Output, Param, Product, Result, Sign, Statistic,
    Tool, Unit,
};

const RESOLUTION: Param<f64> = Param::number("resolution", "Resolution", 1.0, [0.1, 10.0])
    .sign(Sign::NotNegative)
    .help("Above 1 the communities are smaller, and below 1 larger");
const SEED: Param<usize> =
    Param::count("seed", "Seed", 0, [0, 100]).help("Picks the order in which nodes move");

pub static TOOL: Tool = Tool {
    name: "communities",
    label: "Communities",
    summary: "Split a graph into groups with more edges inside than chance gives",
    details: "This is the Leiden method, so each community is connected. A heavier edge binds more strongly.",
    examples: &[
        "communities friends.edgelist -o groups.csv",
        "communities cora.graphml --resolution 2 -o groups.npz",
    ],
    button: "Find communities",
    activity: "Finding communities",
    inputs: Inputs::Graph,
    params: &[RESOLUTION.spec, UNWEIGHTED.spec, SEED.spec],
    uses_param: |spec, _, graph| spec.name != UNWEIGHTED.spec.name || super::has_weights(graph),
    output: Output::Attributes(&[Array::new(
        "community",
        ArrayKind::Integers,
        "Each node's community: 0 for the largest",
    )
    .colours("Community")]),
    statistics: &[
        Statistic::new("communities", Unit::Count, "How many communities there are")
            .shown_as("Communities found"),
        Statistic::new(
            "modularity",
            Unit::Number,
            "At this resolution, as NetworkX defines it",
        )
        .shown_as("Modularity"),
        Statistic::new("sizes", Unit::Sizes, "How many nodes each community has").shown_as("Sizes"),
    ],
    uses_gpu: false,
    run,
    ..Tool::BLANK
};

fn run(input: &Input, run: &Run) -> Result<Timed<Outcome>> {
    timed(input, || {
        let params = input.params;
        let graph = weighed(input, !params.get(&UNWEIGHTED))?;
        let found = leiden(
            &graph,
            params.get(&RESOLUTION),
            params.get(&SEED) as u64,
            &run.progress,
        )?;
        let sizes = group_sizes(&found.labels);
        let statistics =
            json!({ "communities": sizes.len(), "modularity": found.modularity, "sizes": sizes });
        Ok(Outcome::new(
            Product::attributes([integers(&found.labels)]),
            statistics,
        ))
    })
}
