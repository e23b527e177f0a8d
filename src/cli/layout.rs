//! `nearwalk layout`

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::{Args, value_parser};
use serde_json::json;

use super::report::{Clock, Report, counted, timed};
use super::{Context, Error, Result};
use crate::compute;
use crate::compute::layout::{Layout, LayoutSettings};
use crate::data::Attribute;
use crate::io::{self, Output, Subject};

/// Give a graph's nodes positions, by a force-directed layout
#[derive(Args)]
#[command(
    after_help = "Examples:\n  nearwalk layout graph.edgelist -o graph.graphml\n  nearwalk layout edges.csv --dim 3 -o positions.npz"
)]
pub struct Arguments {
    /// A graph, or a mesh or cloud with faces or edges
    graph: PathBuf,
    /// 2 for a flat layout, or 3
    #[arg(long, default_value_t = 2, value_parser = value_parser!(u8).range(2..=3))]
    dim: u8,
    /// Picks the starting positions
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// From 0.1 to 10. Above 1 the nodes fill a disc more evenly, and below 1 the edges draw them tighter
    #[arg(long, default_value_t = 1.0, value_parser = |text: &str| within(text, LayoutSettings::GRAVITIES))]
    gravity: f32,
    /// From 0.25 to 4. Scales the distance that close nodes keep from each other
    #[arg(long, default_value_t = 1.0, value_parser = |text: &str| within(text, LayoutSettings::SPACINGS))]
    spacing: f32,
    /// Whether a long edge pulls no harder than a short one, which parts communities [default: what
    /// suits the graph]
    #[arg(long, value_name = "BOOL")]
    linlog: Option<bool>,
    /// Have every edge pull alike, whatever its weight
    #[arg(long)]
    unweighted: bool,
    /// Also give each node a `community`, as the command `communities` finds it
    #[arg(long)]
    communities: bool,
    /// Where to write: .graphml, .npz or .ply (nodes and edges), or .csv (a row for each node)
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

fn within(text: &str, range: RangeInclusive<f32>) -> std::result::Result<f32, String> {
    let number = text.parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| format!("give a number from {} to {}", range.start(), range.end()))
}

pub fn run(
    Arguments {
        graph: path,
        dim,
        seed,
        gravity,
        spacing,
        linlog,
        unweighted,
        communities,
        output,
    }: &Arguments,
    context: &Context,
) -> Result<()> {
    let output = Output::new(output, Subject::Dataset, [path.as_path()])?.by_rows();
    if output
        .path()
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("edgelist"))
    {
        return Err(Error::unsuitable(
            output.path(),
            "an edge list holds no positions. Use .graphml, .npz, .ply or .csv",
        ));
    }
    let mut clock = Clock::default();
    let mut dataset = timed(&mut clock.read, || context.read(path))?;
    let graph = dataset.graph.clone().ok_or_else(|| {
        Error::unsuitable(
            path,
            "it has no edges to lay out. If it is an array of edges, use --as graph",
        )
    })?;
    if *communities {
        let found = context.watch(|run| {
            timed(&mut clock.compute, || {
                compute::communities(&graph, &run.progress)
            })
        })?;
        dataset
            .attributes
            .push(Attribute::new(dataset.free_name("community"), found));
    }
    let settings = LayoutSettings {
        gravity: *gravity,
        spacing: *spacing,
        lin_log: *linlog,
        uses_weights: !unweighted,
        seed: *seed,
    };
    let mut layout = Layout::with_settings(graph, (*dim).into(), settings);
    let timings = context.watch(|run| timed(&mut clock.compute, || layout.run_to_rest(run)))?;
    dataset.positions = Some(layout.positions().into());
    timed(&mut clock.write, || {
        context.watch(|run| io::write_dataset(&output, &dataset, &run.progress))
    })?;
    let summary = format!("positions for {}", counted(dataset.len() as u64, "node"));
    Report {
        summary,
        details: &[],
        facts: json!({ "nodes": dataset.len(), "dim": dim }),
        output: Some(&output),
        clock,
        timings,
    }
    .print(context)
}
