//! Checks a list of edges against exact search, and says what is wrong with it.

mod findings;
mod judge;
mod listed;
mod search;

use std::sync::Arc;

pub use findings::{Audit, Finding, Kind};
pub use search::{Rule, audit};
use serde_json::json;

use crate::compute::search::{Metric, Neighbourhood};
use crate::compute::{Run, Timed};
use crate::data::{Dataset, Graph};
use crate::tools::{
    Input, Inputs, Outcome, Output, Param, Params, Product, Result, Sign, Statistic, Tool, Unit,
};

/// The attribute that counts the mismatches at each centre.
#[doc(hidden)]
pub const MISMATCHES: &str = "mismatches";

const USUAL_K: usize = 16;

#[doc(hidden)]
pub const K: Param<Option<usize>> = Param::count("k", "k", USUAL_K, [1, 1024])
    .optional()
    .help("Each centre should have this many nearest");
#[doc(hidden)]
pub const RADIUS: Param<Option<f64>> = Param::length("radius", "Radius", 1.0, [0.1, 20.0])
    .sign(Sign::Any)
    .optional()
    .short('r')
    .help("Each centre should have the points closer than this");
const MAX: Param<Option<usize>> = Param::count("max", "Cap", 32, [1, 4096])
    .optional()
    .needs(&RADIUS)
    .help("Each centre should have at most this many of the points within the radius");
const METRIC: Param<String> = Param::choice(
    "metric",
    "Metric",
    &[
        ["l2", "L2"],
        ["l1", "L1"],
        ["cosine", "Cosine"],
        ["dot", "Dot"],
    ],
)
.help("How the search measured");
const FLOW: Param<String> =
    Param::choice("flow", "Flow", &[["source-to-target", "Neighbours first"], [CENTRE_FIRST, "Centres first"]])
        .help("Which row of the edges has the neighbours, as PyTorch Geometric names it: by default, the first");
const LOOP: Param<bool> = Param::flag("loop", "Self-loops", ["None", "Expected"])
    .help("Each point should be among its own neighbours, where it counts toward k or the cap");

const CENTRE_FIRST: &str = "target-to-source";

#[doc(hidden)]
pub static TOOL: Tool = Tool {
    name: "audit",
    label: "Audit",
    summary: "Check a list of edges against exact search, and tell its errors from ties",
    details: "Say which search made the edges. Nearwalk repeats it exactly, and lists where they differ.",
    examples: &[
        "audit batch.npz -k 16",
        "audit pos.npy --edges edge_index.npy --batch batch.npy -r 0.1 --max 32 -o mismatches.csv",
    ],
    button: "Audit the edges",
    activity: "Auditing the edges",
    inputs: Inputs::CloudAndEdges,
    params: &[
        K.spec,
        RADIUS.spec,
        MAX.spec,
        METRIC.spec,
        FLOW.spec,
        LOOP.spec,
    ],
    one_of: &[K.spec.name, RADIUS.spec.name],
    suggest,
    output: Output::Audit,
    statistics: &[
        Statistic::new("edges", Unit::Count, "How many edges were listed"),
        Statistic::new(
            "faults",
            Unit::Count,
            "All mismatches: the sum of the next five",
        ),
        Statistic::new(
            "wrong",
            Unit::Count,
            "Edges to a point that is no neighbour",
        ),
        Statistic::new("missing", Unit::Count, "Neighbours that are not listed"),
        Statistic::new("across_batches", Unit::Count, "Edges that join two batches"),
        Statistic::new(
            "self_loops",
            Unit::Count,
            "Edges that join a point to itself",
        ),
        Statistic::new("repeats", Unit::Count, "Edges that were listed before"),
        Statistic::new(
            "ties",
            Unit::Count,
            "Edges at the limit, where either choice is right",
        ),
        Statistic::new(
            "near_ties",
            Unit::Count,
            "Those of the ties that are at the limit but for 32-bit rounding",
        ),
        Statistic::new(
            "capped",
            Unit::Count,
            "Edges within the radius, though not among the nearest",
        ),
        Statistic::new(
            "may_be_rounding",
            Unit::Count,
            "Mismatches as small as the error of a 32-bit search",
        ),
        Statistic::new(
            "seems_reversed",
            Unit::Flag,
            "Whether the edges seem to have the other flow",
        ),
    ],
    run,
    ..Tool::BLANK
};

/// The k that would give the dataset's own graph.
fn suggest(dataset: &Dataset, params: &mut Params) {
    let mean_degree = |graph: &Arc<Graph>| {
        (graph.targets().len() as f64 / dataset.len() as f64)
            .round()
            .max(1.0)
    };
    params.set(
        &K,
        Some(
            dataset
                .graph
                .as_ref()
                .map_or(USUAL_K, |graph| mean_degree(graph) as usize),
        ),
    );
}

fn run(input: &Input, run: &Run) -> Result<Timed<Outcome>> {
    Ok(
        audit(input.cloud.index, input.edges, Rule::of(input.params), run)?.map(|audit| {
            let count = |kind| audit.of_kind(kind).len();
            let statistics = json!({
                "edges": audit.edges,
                "faults": audit.mismatches().len(),
                "wrong": count(Kind::Wrong),
                "missing": count(Kind::Missing),
                "across_batches": count(Kind::AcrossBatches),
                "self_loops": count(Kind::SelfLoop),
                "repeats": count(Kind::Repeat),
                "ties": count(Kind::Tie) + count(Kind::NearTie),
                "near_ties": count(Kind::NearTie),
                "capped": count(Kind::Capped),
                "may_be_rounding": audit.rounded_mismatches(),
                "seems_reversed": audit.seems_reversed,
            });
            Outcome::new(Product::Audit(audit.into()), statistics)
        }),
    )
}

impl Rule {
    /// From the tool's [completed](Params::completed) parameters.
    #[doc(hidden)]
    pub fn of(params: &Params) -> Self {
        let neighbourhood = match params.get(&RADIUS) {
            Some(radius) => Neighbourhood::Radius {
                radius,
                cap: params.get(&MAX),
            },
            None => Neighbourhood::Knn(params.get(&K).unwrap_or(USUAL_K)),
        };
        Self {
            neighbourhood,
            metric: Metric::named(&params.get(&METRIC))
                .expect("the choices are the metrics' names"),
            loops: params.get(&LOOP),
            centre_first: params.get(&FLOW) == CENTRE_FIRST,
        }
    }
}
