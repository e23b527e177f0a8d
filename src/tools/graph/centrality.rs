//! How central each node is, by any of several measures.

use std::sync::Arc;

use serde_json::{Value, json};

use super::lengths::{has_lengths, with_lengths};
use super::{integers, node_value, refuse_weights, timed, weighed};
use crate::compute::graph::{self, Degrees, Sources};
use crate::compute::{Run, Timed};
use crate::data::{Dataset, Values};
use crate::tools::{
    Array, ArrayKind, Input, Inputs, Outcome, Output, Param, ParamSpec, Params, Product, Result,
    Sign, Statistic, Tool, Unit,
};

/// The nodes that the statistics name for each measure.
const LEADERS: usize = 5;

const MEASURE: Param<Vec<String>> = Param::choices(
    "measure",
    "Measures",
    &[
        ["pagerank", "PageRank"],
        ["betweenness", "Betweenness"],
        ["core", "Core"],
        ["clustering", "Clustering"],
        ["degree", "Degree"],
    ],
)
.help("What to measure");
const WEIGHTS: Param<String> = Param::choice(
    "weights",
    "Weights in",
    &[["pagerank", "PageRank"], ["all", "All"], ["none", "None"]],
)
.help("The measures in which weights count. Betweenness takes them for lengths, and core never uses them");
const DAMPING: Param<f64> = Param::number("damping", "Damping", 0.85, [0.5, 0.99])
    .sign(Sign::NotNegative)
    .help("The probability, below 1, that PageRank's surfer follows an edge and does not jump");
const SAMPLES: Param<Option<usize>> = Param::count("samples", "Sources", 256, [1, 4096])
    .optional()
    .help("Estimate betweenness from the paths that start at this many random nodes only");
const SEED: Param<usize> = Param::count("seed", "Seed", 0, [0, 100])
    .needs(&SAMPLES)
    .help("Picks those nodes");

const fn array(
    name: &'static str,
    label: &'static str,
    kind: ArrayKind,
    help: &'static str,
) -> Array {
    Array::new(name, kind, help)
        .colours(label)
        .optional()
        .lost_by_thinning()
}

const ARRAYS: &[Array] = &[
    array(
        "pagerank",
        "PageRank",
        ArrayKind::Floats,
        "The share of its time that a random surfer spends at each node",
    ),
    array(
        "betweenness",
        "Betweenness",
        ArrayKind::Floats,
        "The mean share of the shortest paths between two other nodes that pass through it",
    ),
    array(
        "core",
        "Core",
        ArrayKind::Integers,
        "The largest k for which it is in a subgraph whose degrees are all k or more",
    ),
    array(
        "clustering",
        "Clustering",
        ArrayKind::Floats,
        "The share of the possible triangles through it that exist",
    ),
    array(
        "degree",
        "Degree",
        ArrayKind::Integers,
        "The number of its edges, or as a float their weight. A self-loop counts twice",
    ),
    array(
        "in_degree",
        "In-degree",
        ArrayKind::Integers,
        "In a directed graph, the same for the edges that reach it",
    ),
    array(
        "out_degree",
        "Out-degree",
        ArrayKind::Integers,
        "In a directed graph, the same for the edges that leave it",
    ),
];

const fn leaders_by(name: &'static str, label: &'static str) -> Statistic {
    Statistic::new(
        name,
        Unit::Nodes,
        "The five nodes with the highest values, if it was measured",
    )
    .shown_as(label)
}

pub static TOOL: Tool = Tool {
    name: "centrality",
    label: "Centrality",
    summary: "Measure how central each node of a graph is",
    details: "Each measure is defined and scaled as in NetworkX. Exact betweenness searches from every node, so \
        sample its sources on a large graph.",
    examples: &[
        "centrality links.csv --directed --measure pagerank -o ranks.csv",
        "centrality friends.edgelist --measure betweenness,core --samples 500 -o measures.npz",
    ],
    button: "Measure",
    activity: "Measuring centrality",
    inputs: Inputs::Graph,
    params: &[
        MEASURE.spec,
        WEIGHTS.spec,
        DAMPING.spec,
        SAMPLES.spec,
        SEED.spec,
    ],
    uses_param,
    output: Output::Attributes(ARRAYS),
    statistics: &[
        Statistic::new(
            "betweenness_is",
            Unit::Text,
            "Whether betweenness is exact or estimated, if it was measured",
        )
        .shown_as("Betweenness is"),
        leaders_by("top_pagerank", "Highest PageRank"),
        leaders_by("top_betweenness", "Highest betweenness"),
        leaders_by("top_core", "Highest core"),
        leaders_by("top_clustering", "Highest clustering"),
        leaders_by("top_degree", "Highest degree"),
    ],
    uses_gpu: false,
    run,
    ..Tool::BLANK
};

fn uses_param(spec: &ParamSpec, params: &Params, graph: Option<&Dataset>) -> bool {
    let measures = |measure: &str| params.get(&MEASURE).iter().any(|name| name == measure);
    match spec.name {
        "weights" => has_lengths(graph),
        "damping" => measures("pagerank"),
        "samples" | "seed" => measures("betweenness"),
        _ => true,
    }
}

fn run(input: &Input, run: &Run) -> Result<Timed<Outcome>> {
    timed(input, || {
        let wanted = input.params.get(&MEASURE);
        let absent = Arc::new(Values::F64(Vec::new()));
        let mut columns = vec![absent; ARRAYS.len()];
        let mut statistics = json!({ "betweenness_is": null });
        // The last two arrays come with the degree.
        for (place, array) in ARRAYS[..ARRAYS.len() - 2].iter().enumerate() {
            let mut top = Value::Null;
            if wanted.iter().any(|name| name == array.name) {
                for (column, values) in columns[place..]
                    .iter_mut()
                    .zip(measure(array.name, input, run)?)
                {
                    *column = values.into();
                }
                top = leaders(input.cloud.dataset, &columns[place]);
            }
            statistics[format!("top_{}", array.name)] = top;
        }
        if wanted.iter().any(|name| name == "betweenness") {
            statistics["betweenness_is"] = json!(match sources(input) {
                Sources::All => "exact".to_owned(),
                Sources::Sample { count: 1, .. } => "estimated from 1 source".to_owned(),
                Sources::Sample { count, .. } => format!("estimated from {count} sources"),
            });
        }
        Ok(Outcome::new(Product::Attributes(columns), statistics))
    })
}

/// The array of that name, and any that come with it.
fn measure(name: &str, input: &Input, run: &Run) -> Result<Vec<Values>> {
    let progress = &run.progress;
    if name == "core" {
        return Ok(vec![integers(&graph::core_numbers(
            input.graph(),
            progress,
        )?)]);
    }
    let weights = input.params.get(&WEIGHTS);
    let uses_weights = weights == "all" || weights == name;
    let graph = if uses_weights && name == "betweenness" {
        with_lengths(input, progress)?
    } else {
        weighed(input, uses_weights)?
    };
    Ok(match name {
        "pagerank" => vec![graph::pagerank(&graph, input.params.get(&DAMPING), progress)?.into()],
        "betweenness" => {
            refuse_weights(input, &graph, |weight| weight == 0.0, "above 0")?;
            vec![graph::betweenness(&graph, sources(input), progress)?.into()]
        }
        "clustering" => vec![graph::clustering(&graph, progress)?.into()],
        _ => {
            let Degrees { total, in_and_out } = graph::degrees(&graph);
            let column = |degrees: Vec<f64>| match graph.weights() {
                Some(_) => degrees.into(),
                None => Vec::from_iter(degrees.into_iter().map(|degree| degree as i64)).into(),
            };
            let all = [total].into_iter().chain(in_and_out.into_iter().flatten());
            all.map(column).collect()
        }
    })
}

fn sources(input: &Input) -> Sources {
    match input.params.get(&SAMPLES) {
        Some(count) if count < input.graph().node_count() => Sources::Sample {
            count,
            seed: input.params.get(&SEED) as u64,
        },
        _ => Sources::All,
    }
}

/// The nodes with the highest values, and of equal ones the first.
fn leaders(dataset: &Dataset, values: &Values) -> Value {
    let mut leaders: Vec<(u32, f64)> = Vec::new();
    for row in 0..values.len() {
        let value = values.number(row);
        if leaders
            .get(LEADERS - 1)
            .is_none_or(|&(_, least)| value > least)
        {
            let place = leaders.partition_point(|&(_, other)| other >= value);
            leaders.insert(place, (row as u32, value));
            leaders.truncate(LEADERS);
        }
    }
    leaders
        .into_iter()
        .map(|(row, _)| node_value(dataset, row))
        .collect()
}
