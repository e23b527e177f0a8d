//! `nearwalk embed`

use std::path::PathBuf;
use std::sync::Mutex;

use clap::Args;
use clap::builder::RangedU64ValueParser;
use serde_json::json;

use super::report::{Clock, Report, counted, timed};
use super::walk::{Loaded, Options};
use super::{Context, Result};
use crate::compute::embed::{self, MAX_DIM, MAX_NEGATIVES, Settings};
use crate::io::{self, Subject};

/// Learn a vector for each node of a graph, from node2vec walks
///
/// Skip-gram with negative sampling. Walks are drawn as training goes, so memory does not grow with
/// their number. Many train at once, so two runs with one seed give vectors that are alike but not
/// equal.
#[derive(Args)]
#[command(
    after_help = "Examples:\n  nearwalk embed graph.edgelist -q 0.5 -o nodes.emb\n  \
    nearwalk embed edges.csv --directed --dim 64 --epochs 5 -o nodes.npz"
)]
pub struct Arguments {
    #[command(flatten)]
    walks: Options,
    /// Numbers in a node's vector
    #[arg(long, default_value_t = Settings::default().dim, value_parser = up_to(MAX_DIM))]
    dim: usize,
    /// How far along a walk a node's context reaches, on each side
    #[arg(long, default_value_t = Settings::default().window, value_name = "STEPS", value_parser = up_to(MOST))]
    window: usize,
    /// Random contexts that weigh against each true one
    #[arg(long, default_value_t = Settings::default().negatives, value_name = "COUNT")]
    #[arg(value_parser = up_to(MAX_NEGATIVES))]
    negatives: usize,
    /// How many times to draw the walks, each time afresh
    #[arg(long, default_value_t = Settings::default().epochs, value_name = "COUNT", value_parser = up_to(MOST))]
    epochs: usize,
    /// Where to write: .emb (word2vec text) or .npz
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

const MOST: usize = u32::MAX as usize;

fn up_to(limit: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=limit as u64)
}

pub fn run(arguments: &Arguments, context: &Context) -> Result<()> {
    let &Arguments {
        walks: ref options,
        dim,
        window,
        negatives,
        epochs,
        ref output,
    } = arguments;
    if options.length == 0 {
        return Err(super::Error::Usage(
            "--length is 0, and walks of no steps teach nothing".to_owned(),
        ));
    }
    let output = options.output(output, Subject::Embedding)?;
    let mut clock = Clock::default();
    let Loaded {
        dataset,
        walker,
        plan,
    } = timed(&mut clock.read, || options.load(context))?;

    let settings = Settings {
        dim,
        window,
        negatives,
        epochs,
    };
    let losses = Mutex::new(Vec::new());
    let on_loss = |loss| {
        if let Ok(mut losses) = losses.lock() {
            losses.push(loss);
        }
    };
    let timings = context.watch(|run| -> Result<_> {
        let trained = timed(&mut clock.compute, || {
            embed::train(&walker, &plan, &settings, run, &on_loss)
        });
        let trained = trained.map_err(|error| options.with_names(error, &dataset))?;
        let names = dataset.names.as_deref().map(Vec::as_slice);
        timed(&mut clock.write, || {
            io::write_embedding(&output, &trained.value, names, &run.progress)
        })?;
        Ok(trained.timings)
    })?;

    let nodes = walker.graph().node_count();
    let walks = plan.count().saturating_mul(epochs as u64);
    let losses = losses.into_inner().unwrap_or_default();
    let outcome = match losses.first().zip(losses.last()) {
        Some((first, last)) => format!(
            "The loss went from {first:.3} to {last:.3} over {}",
            counted(walks, "walk")
        ),
        None => "No walk took a step, so the vectors are untrained".to_owned(),
    };
    let summary = format!(
        "{} of {}",
        counted(nodes as u64, "vector"),
        counted(dim as u64, "number")
    );
    let facts = json!({
        "nodes": nodes, "dim": dim, "window": window, "negatives": negatives, "epochs": epochs, "walks": walks,
        "length": plan.length, "p": plan.p, "q": plan.q, "seed": plan.seed, "loss": losses,
    });
    Report {
        summary,
        details: &[outcome],
        facts,
        output: Some(&output),
        clock,
        timings,
    }
    .print(context)
}
