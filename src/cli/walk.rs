//! `nearwalk walk`

use std::path::{Path, PathBuf};

use clap::{Args, value_parser};
use serde_json::json;

use super::report::{Clock, Report, counted, timed};
use super::{Context, Error, Result};
use crate::compute::walk::{Plan, Walker};
use crate::compute::{self, Backend, Run, Timings};
use crate::data::{Dataset, Progress};
use crate::io::{self, Output, Subject, WalkWriter};

/// Nodes in one slice of walks: 128 MB, which is enough to keep a GPU busy.
const SLICE_NODES: u64 = 1 << 25;

/// Take node2vec walks on a graph, or along a mesh's faces and edges
///
/// The same seed gives the same walks on every device. A walk ends early at a node with no way out.
#[derive(Args)]
#[command(after_help = "Examples:\n  nearwalk walk graph.edgelist -q 0.5 -o walks.txt\n  \
    nearwalk walk edges.csv --directed --start Valjean --walks-per-node 100 -o walks.npz")]
pub struct Arguments {
    /// An edge list, or a PLY file with faces or edges
    graph: PathBuf,
    /// The return parameter: the higher, the less often a walk steps straight back
    #[arg(short, default_value_t = 1.0, value_parser = positive, allow_negative_numbers = true)]
    p: f64,
    /// The in-out parameter: below 1 walks roam outward, and above 1 they stay close
    #[arg(short, default_value_t = 1.0, value_parser = positive, allow_negative_numbers = true)]
    q: f64,
    /// Steps in a walk, which visits one node more
    #[arg(long, default_value_t = 80, value_name = "STEPS")]
    length: u32,
    /// Walks from each start
    #[arg(long, default_value_t = 10, value_name = "COUNT", value_parser = value_parser!(u32).range(1..))]
    walks_per_node: u32,
    /// Start at this node instead of at every node. May be given more than once
    #[arg(long, value_name = "NODE", conflicts_with = "starts", allow_negative_numbers = true)]
    start: Vec<String>,
    /// Start at the nodes that this file names, one a line
    #[arg(long, value_name = "FILE")]
    starts: Option<PathBuf>,
    /// Picks the random choices
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Where to write: .txt (a line for each walk), .csv (a line for each step) or .npz
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

fn positive(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0).ok_or("it must be a number above 0")
}

pub fn run(arguments: &Arguments, context: &Context) -> Result<()> {
    let &Arguments { graph: ref path, p, q, length, walks_per_node, seed, .. } = arguments;
    let output = Output::new(
        &arguments.output,
        Subject::Walks,
        arguments.starts.as_deref().into_iter().chain([path.as_path()]),
    )?;
    let mut clock = Clock::default();
    let dataset = timed(&mut clock.read, || context.read(path))?;
    let no_edges = "it has no edges or faces to walk along. If it is an array of edges, use --as graph";
    let graph = dataset.graph.as_ref().ok_or_else(|| Error::unsuitable(path, no_edges))?;
    let starts = timed(&mut clock.read, || arguments.start_nodes(&dataset))?;
    let (length, walks_per_start) = (length as usize, walks_per_node.into());
    let mut plan = Plan { p, q, length, seed, starts, walks_per_start, with_edges: false };
    let count = plan.count();

    let mut timings = Timings::new(Backend::Cpu);
    context.watch(|whole| -> Result<()> {
        let names = dataset.names.as_deref().map(Vec::as_slice);
        let mut writer = WalkWriter::create(&output, graph, names, count, length, &whole.progress)?;
        plan.with_edges = writer.needs_edges();
        let walker = Walker::new(graph.clone());
        // Each slice would start the bar anew, so slices report to a run of their own.
        let part = Run::on(whole.device);
        let slice = SLICE_NODES.div_ceil(length as u64 + 1);
        for first in (0..count).step_by(slice as usize) {
            let walks = timed(&mut clock.compute, || walker.walks(&plan, first..count.min(first + slice), &part));
            part.progress.take_notes().into_iter().for_each(|note| whole.progress.note(note));
            let walks = walks.map_err(|error| with_names(error, &dataset, path))?;
            timings.add(&walks.timings);
            timed(&mut clock.write, || writer.write(&walks.value))?;
        }
        Ok(timed(&mut clock.write, || writer.finish())?)
    })?;

    let summary = format!("{} of up to {}", counted(count, "walk"), counted(length as u64, "step"));
    let facts = json!({ "walks": count, "length": length, "p": p, "q": q, "seed": seed });
    Report { summary, details: &[], facts, output: &output, clock, timings }.print(context)
}

impl Arguments {
    fn start_nodes(&self, dataset: &Dataset) -> Result<Vec<u32>> {
        if let Some(path) = &self.starts {
            return Ok(io::read_nodes(path, dataset, &Progress::default())?);
        }
        if self.start.is_empty() {
            return Ok((0..dataset.len() as u32).collect());
        }
        let row_of = io::node_finder(dataset);
        let missing = |name| Error::unsuitable(&self.graph, format!("it has no node \"{name}\" to start at"));
        self.start.iter().map(|name| row_of(name).ok_or_else(|| missing(name))).collect()
    }
}

/// Operators know nodes by row, and users by name.
fn with_names(error: compute::Error, dataset: &Dataset, path: &Path) -> Error {
    let compute::Error::Weight { ends, .. } = error else { return error.into() };
    let [source, target] = ends.map(|node| dataset.name_of(node as usize));
    Error::unsuitable(path, format!("between {source} and {target}: {error}"))
}
