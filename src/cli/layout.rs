//! `nearwalk layout`

use std::path::PathBuf;

use clap::{Args, value_parser};
use serde_json::json;

use super::report::{Clock, Report, counted, timed};
use super::{Context, Error, Result};
use crate::compute;
use crate::compute::layout::Layout;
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
    /// Also give each node a `community`, as the command `communities` finds it
    #[arg(long)]
    communities: bool,
    /// Where to write: .graphml, .npz or .ply (nodes and edges), or .csv (a row for each node)
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

pub fn run(
    Arguments {
        graph: path,
        dim,
        seed,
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
    let mut layout = Layout::new(graph, (*dim).into(), *seed);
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
