//! `nearwalk walk`, and the options that `embed` shares with it.

use std::path::{Path, PathBuf};

use clap::{Args, value_parser};
use serde_json::json;

use super::report::{Clock, Report, counted, timed};
use super::search::positive;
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
#[command(
    after_help = "Examples:\n  nearwalk walk graph.edgelist -q 0.5 -o walks.txt\n  \
    nearwalk walk edges.csv --directed --start Valjean --walks-per-node 100 -o walks.npz"
)]
pub struct Arguments {
    #[command(flatten)]
    walks: Options,
    /// Begin at this walk, counting from 0. Ranges made apart join into the same output
    #[arg(long, default_value_t = 0, value_name = "WALK")]
    first: u64,
    /// Make at most this many walks
    #[arg(long, value_parser = value_parser!(u64).range(1..))]
    count: Option<u64>,
    /// Where to write: .txt (a line for each walk), .csv (a line for each step) or .npz
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

/// A graph, and which walks to take on it.
#[derive(Args)]
pub struct Options {
    /// A graph, or a mesh or cloud with faces or edges
    graph: PathBuf,
    /// The return parameter: the higher, the less often a walk steps straight back
    #[arg(short, default_value_t = 1.0, value_parser = positive, allow_hyphen_values = true)]
    p: f64,
    /// The in-out parameter: below 1 walks roam outward, and above 1 they stay close
    #[arg(short, default_value_t = 1.0, value_parser = positive, allow_hyphen_values = true)]
    q: f64,
    /// Steps in a walk, which visits one node more
    #[arg(long, default_value_t = 80, value_name = "STEPS")]
    pub length: u32,
    /// Walks from each start
    #[arg(long, default_value_t = 10, value_name = "COUNT", value_parser = value_parser!(u32).range(1..))]
    walks_per_node: u32,
    /// Start at this node instead of at every node. May be given more than once
    #[arg(long, value_name = "NODE", conflicts_with = "starts")]
    start: Vec<String>,
    /// Start at the nodes that this file names, one a line
    #[arg(long, value_name = "FILE")]
    starts: Option<PathBuf>,
    /// Picks the random choices
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

pub struct Loaded {
    pub dataset: Dataset,
    pub walker: Walker,
    pub plan: Plan,
}

pub fn run(arguments: &Arguments, context: &Context) -> Result<()> {
    let &Arguments {
        walks: ref options,
        first,
        count,
        ref output,
    } = arguments;
    let output = options.output(output, Subject::Walks)?;
    let mut clock = Clock::default();
    let Loaded {
        dataset,
        walker,
        mut plan,
    } = timed(&mut clock.read, || options.load(context))?;
    let Plan {
        p, q, length, seed, ..
    } = plan;
    if first > 0 && first >= plan.count() {
        let all = counted(plan.count(), "walk");
        return Err(Error::Usage(format!(
            "--first is {first}, but these options make only {all}, counted from 0"
        )));
    }
    let count = count.unwrap_or(u64::MAX).min(plan.count() - first);
    let end = first + count;

    let mut timings = Timings::new(Backend::Cpu);
    context.watch(|whole| -> Result<()> {
        let names = dataset.names.as_deref().map(Vec::as_slice);
        let mut writer = WalkWriter::create(
            &output,
            walker.graph(),
            names,
            count,
            length,
            &whole.progress,
        )?
        .starting_at(first);
        plan.with_edges = writer.needs_edges();
        // Each slice would start the bar anew, so slices report to a run of their own.
        let part = Run {
            device: whole.device,
            progress: whole.progress.part(),
        };
        let slice = SLICE_NODES.div_ceil(length as u64 + 1);
        for start in (first..end).step_by(slice as usize) {
            let walks = timed(&mut clock.compute, || {
                walker.walks(&plan, start..start + slice.min(end - start), &part)
            });
            let walks = walks.map_err(|error| options.with_names(error, &dataset))?;
            timings.add(&walks.timings);
            timed(&mut clock.write, || writer.write(&walks.value))?;
        }
        Ok(timed(&mut clock.write, || writer.finish())?)
    })?;

    let summary = format!(
        "{} of up to {}",
        counted(count, "walk"),
        counted(length as u64, "step")
    );
    let facts =
        json!({ "walks": count, "first": first, "length": length, "p": p, "q": q, "seed": seed });
    Report {
        summary,
        details: &[],
        facts,
        output: Some(&output),
        clock,
        timings,
    }
    .print(context)
}

impl Options {
    /// Refuses a place that is one of the inputs.
    pub fn output(&self, path: &Path, subject: Subject) -> Result<Output> {
        Ok(Output::new(
            path,
            subject,
            self.starts
                .as_deref()
                .into_iter()
                .chain([self.graph.as_path()]),
        )?)
    }

    pub fn load(&self, context: &Context) -> Result<Loaded> {
        let &Self {
            graph: ref path,
            p,
            q,
            length,
            walks_per_node,
            seed,
            ..
        } = self;
        let dataset = context.read(path)?;
        let no_edges =
            "it has no edges or faces to walk along. If it is an array of edges, use --as graph";
        let walker = Walker::new(
            dataset
                .graph
                .clone()
                .ok_or_else(|| Error::unsuitable(path, no_edges))?,
        );
        let length = length as usize;
        let walks_per_start = walks_per_node.into();
        let starts = self.start_nodes(&dataset, context)?;
        Ok(Loaded {
            dataset,
            walker,
            plan: Plan {
                p,
                q,
                length,
                seed,
                starts,
                walks_per_start,
                with_edges: false,
            },
        })
    }

    fn start_nodes(&self, dataset: &Dataset, context: &Context) -> Result<Vec<u32>> {
        if let Some(path) = &self.starts {
            return Ok(io::read_nodes(
                path,
                dataset,
                context.encoding,
                &Progress::default(),
            )?);
        }
        if self.start.is_empty() {
            return Ok((0..dataset.len() as u32).collect());
        }
        let row_of = io::node_finder(dataset);
        let missing = |name| {
            Error::unsuitable(
                &self.graph,
                format!("it has no node \"{name}\" to start at"),
            )
        };
        self.start
            .iter()
            .map(|name| row_of(name).ok_or_else(|| missing(name)))
            .collect()
    }

    /// Operators know nodes by row, and users by name.
    pub fn with_names(&self, error: compute::Error, dataset: &Dataset) -> Error {
        let compute::Error::Weight { ends, .. } = error else {
            return error.into();
        };
        let [source, target] = ends.map(|node| dataset.name_of(node as usize));
        Error::unsuitable(
            &self.graph,
            format!("between {source} and {target}: {error}"),
        )
    }
}
