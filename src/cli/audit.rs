//! `nearwalk audit`

use std::path::PathBuf;

use clap::{ArgGroup, Args, ValueEnum};
use indicatif::HumanCount;
use serde_json::json;

use super::report::{counted, figure};
use super::search::{self, PointOptions};
use super::{Context, Result, console};
use crate::analysis::audit::{self, Audit, Finding, Kind, Reach, Rule};
use crate::io::{self, Output};

const FAULTS_SHOWN: usize = 10;

/// Hold a list of edges against exact search, and tell its errors from ties
///
/// The file's own attribute called batch, if it has one, keeps its clouds apart. Faults in the edges do not change the exit status.
#[derive(Args)]
#[command(group = ArgGroup::new("reach").required(true))]
#[command(after_help = "Examples:\n  nearwalk audit batch.npz -k 16\n  \
    nearwalk audit pos.npy --edges edge_index.npy --batch batch.npy -r 0.1 --max 32 -o faults.csv")]
pub struct Arguments {
    /// The edges, 2 × E or E × 2: .npy, .npz or text. Without this, the edge_index in FILE
    #[arg(long, value_name = "FILE")]
    edges: Option<PathBuf>,
    /// Each centre should have its K nearest
    #[arg(short, group = "reach", value_parser = search::count)]
    k: Option<usize>,
    /// Each centre should have the points closer than this
    #[arg(short, long, value_name = "R", group = "reach", allow_hyphen_values = true)]
    radius: Option<f64>,
    /// With -r: and at most N of them
    #[arg(long, value_name = "N", conflicts_with = "k", value_parser = search::count)]
    max: Option<usize>,
    /// Which row of the edges has the neighbours, as PyTorch Geometric names it
    #[arg(long, value_enum, default_value = "source-to-target")]
    flow: Flow,
    /// Each point should be among its own neighbours, where it counts toward K or N
    #[arg(long = "loop")]
    loops: bool,
    /// Take the file as one cloud, though it has an attribute called batch
    #[arg(long, conflicts_with = "batches")]
    no_batch: bool,
    /// Where to write a line for each fault and tie: .csv
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    points: PointOptions,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Flow {
    /// Neighbours over centres
    #[value(alias = "source_to_target")]
    SourceToTarget,
    /// Centres over neighbours
    #[value(alias = "target_to_source")]
    TargetToSource,
}

pub fn run(arguments: &Arguments, context: &Context) -> Result<()> {
    let &Arguments { ref edges, k, radius, max, flow, loops, no_batch, ref output, ref points } = arguments;
    radius.map_or(Ok(()), |radius| points.check_radius(radius))?;
    let within = || Reach::Within { radius: radius.expect("clap requires -k or -r"), cap: max };
    let reach = k.map_or_else(within, Reach::Nearest);
    let rule = Rule { reach, metric: points.metric(), loops, centre_first: flow == Flow::TargetToSource };
    let inputs = points.inputs().chain(edges.as_deref());
    let mut job = points.open(output.as_ref().map(|path| Output::for_table(path, inputs)).transpose()?, context)?;
    if !no_batch {
        job.use_own_batches()?;
    }
    let (path, rows) = (edges.as_deref().unwrap_or(&points.cloud.file), job.dataset.len());
    if edges.is_none() && !io::may_hold_edge_index(path) {
        return Err(super::Error::Usage("only an .npz holds its own edge_index, so add --edges".to_owned()));
    }
    let listed = job.read(|progress| io::read_edge_index(path, rows, context.encoding, progress))?;
    let found = job.analyse(|index, run| audit::audit(index, &listed, rule, run))?;
    let audit = &found.value;
    audit.remarks().iter().for_each(|remark| console::remark("note", remark));
    job.write(|output, _, _| io::write_atomically(output.path(), |file| audit.write_csv(file)))?;

    let [wrong, missing, across, self_loops, repeats, ties, near, capped] =
        Kind::ALL.map(|kind| audit.of_kind(kind).len());
    let facts = json!({
        "edges": audit.edges, "faults": audit.faults().len(), "wrong": wrong, "missing": missing,
        "across_batches": across, "self_loops": self_loops, "repeats": repeats, "ties": ties + near, "near_ties": near,
        "capped": capped, "may_be_rounding": audit.rounded_faults(), "seems_reversed": audit.seems_reversed,
    });
    job.report(counted(audit.findings.len() as u64, "finding"), &lines(audit), facts, found.timings)
}

fn lines(audit: &Audit) -> Vec<String> {
    let count = |kind: Kind| {
        let count = audit.of_kind(kind).len() as u64;
        (count > 0).then(|| format!("{:>11} {:<15} {}", HumanCount(count).to_string(), kind.name(), kind.meaning()))
    };
    let fault = |&Finding { kind, centre, neighbour, distance, limit, .. }: &Finding| {
        let [distance, limit] = [distance, limit].map(figure);
        format!("{}: centre {centre}, neighbour {neighbour}, at {distance} with the limit at {limit}", kind.name())
    };
    let (faults, edges) = (audit.faults(), counted(audit.edges as u64, "edge"));
    let more = (faults.len() > FAULTS_SHOWN).then(|| format!("and {} more", faults.len() - FAULTS_SHOWN));
    let head = [format!("{} in {edges}", counted(faults.len() as u64, "fault"))].into_iter();
    head.chain(Kind::ALL.into_iter().filter_map(count))
        .chain(faults.iter().take(FAULTS_SHOWN).map(fault))
        .chain(more)
        .collect()
}
