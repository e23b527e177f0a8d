//! `nearwalk graph`

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use indicatif::HumanCount;
use serde_json::json;

use super::report::counted;
use super::search::{self, PointOptions};
use super::{Context, Result, console};
use crate::compute::Timed;
use crate::compute::search::{Components, Links};
use crate::data::{Attribute, parallel};
use crate::io::{self, Output, Subject};

const MOST_BARS: usize = 12;
const BAR_WIDTH: u64 = 40;
const TASK_VALUES: usize = 1 << 18;

/// Join each point to its neighbours, and find the degrees and connected components
///
/// The graph is undirected. Each point gets the attributes degree and component; component 0 is the
/// largest.
#[derive(Args)]
#[command(group = ArgGroup::new("links").required(true))]
#[command(
    after_help = "Examples:\n  nearwalk graph scan.ply -k 8 --mutual -o graph.ply\n  \
    nearwalk graph scan.ply -r 0.05 --max 32 -o graph.npz"
)]
pub struct Arguments {
    /// Join two points if either has the other among its K nearest
    #[arg(short, group = "links", value_parser = search::count)]
    k: Option<usize>,
    /// With -k: only if each has the other
    #[arg(long, conflicts_with = "radius")]
    mutual: bool,
    /// Join two points that are closer than this
    #[arg(
        short,
        long,
        value_name = "R",
        group = "links",
        allow_hyphen_values = true
    )]
    radius: Option<f64>,
    /// With -r: only if either has the other among its N nearest
    #[arg(long, value_name = "N", conflicts_with = "k", value_parser = search::count)]
    max: Option<usize>,
    /// Where to write: .ply, .npz or .graphml (points and edges), .edgelist (edges), .csv, .las or
    /// .laz (points)
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    options: PointOptions,
}

impl Arguments {
    fn links(&self) -> Links {
        match (self.k, self.radius) {
            (Some(k), _) if self.mutual => Links::Mutual(k),
            (Some(k), _) => Links::Nearest(k),
            (None, radius) => Links::Within {
                radius: radius.expect("clap requires -k or -r"),
                cap: self.max,
            },
        }
    }
}

pub fn run(arguments: &Arguments, context: &Context) -> Result<()> {
    arguments
        .radius
        .map_or(Ok(()), |radius| arguments.options.check_radius(radius))?;
    let output = Output::new(
        &arguments.output,
        Subject::Dataset,
        arguments.options.inputs(),
    )?
    .by_rows();
    let mut pipeline = arguments.options.open(output, context)?;
    let Timed {
        value: (graph, Components { labels, sizes }, degrees, histogram),
        timings,
    } = pipeline.compute(|index, search, run| {
        let linked = index.graph_with_components(arguments.links(), search.metric, run)?;
        Ok(linked.map(|(graph, components)| {
            let offsets = graph.offsets();
            let degrees =
                parallel::collect(graph.node_count(), |node| offsets[node + 1] - offsets[node]);
            let histogram = tally(&degrees);
            (graph, components, degrees, histogram)
        }))
    })?;
    // There are no self-loops, so each edge is two arcs.
    let edges = graph.targets().len() as u64 / 2;
    pipeline.dataset.replace_graph(graph.into());
    for attribute in [
        Attribute::new("degree", degrees),
        Attribute::new("component", labels),
    ] {
        if pipeline
            .dataset
            .attributes
            .iter()
            .any(|present| present.name == attribute.name)
        {
            console::remark(
                "note",
                format_args!("Replaced the file's own {} attribute.", attribute.name),
            );
        }
        pipeline.dataset.set_attribute(attribute);
    }
    pipeline.write(io::write_dataset)?;

    let nodes = pipeline.dataset.len() as u64;
    let largest = sizes.first().map_or(0, |&size| size.into());
    let summary = format!(
        "a graph of {} and {}",
        counted(nodes, "point"),
        counted(edges, "edge")
    );
    let parts = format!(
        "{}, the largest of {}",
        counted(sizes.len() as u64, "component"),
        counted(largest, "point")
    );
    let details: Vec<String> = bars(&histogram).into_iter().chain([parts]).collect();
    let facts = json!({
        "edges": edges, "degree_histogram": histogram, "components": sizes.len(), "largest_component": largest,
    });
    pipeline.report(summary, &details, facts, timings)
}

/// How often each value occurs, from 0 to the highest.
fn tally(values: &[u32]) -> Vec<u64> {
    fn add(counts: &mut Vec<u64>, value: usize, count: u64) {
        if counts.len() <= value {
            counts.resize(value + 1, 0);
        }
        counts[value] += count;
    }
    let parts = parallel::map(values.chunks(TASK_VALUES), |values| {
        let mut counts = Vec::new();
        for &value in values {
            add(&mut counts, value as usize, 1);
        }
        counts
    });
    let mut counts = Vec::new();
    for (value, count) in parts
        .into_iter()
        .flat_map(|part| part.into_iter().enumerate())
    {
        add(&mut counts, value, count);
    }
    counts
}

/// The histogram as lines of text, from the lowest degree that occurs.
fn bars(histogram: &[u64]) -> Vec<String> {
    let Some(lowest) = histogram.iter().position(|&count| count > 0) else {
        return Vec::new();
    };
    let width = (histogram.len() - lowest).div_ceil(MOST_BARS);
    let counts: Vec<u64> = histogram[lowest..]
        .chunks(width)
        .map(|counts| counts.iter().sum())
        .collect();
    let most = counts.iter().copied().fold(1, u64::max);
    let bar = |(&count, first): (&u64, usize)| {
        let last = (first + width).min(histogram.len()) - 1;
        let degrees = if first == last {
            first.to_string()
        } else {
            format!("{first}–{last}")
        };
        let bar = "█".repeat((count * BAR_WIDTH).div_ceil(most) as usize);
        format!("{degrees:>11} {:>12} {bar}", HumanCount(count).to_string())
            .trim_end()
            .to_owned()
    };
    let header = format!("{:>11} {:>12}", "degree", "points");
    std::iter::once(header)
        .chain(counts.iter().zip((lowest..).step_by(width)).map(bar))
        .collect()
}
