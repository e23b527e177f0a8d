//! `nearwalk distance`

mod pairing;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;

use super::report::{Clock, Report, counted, timed};
use super::{Context, Error, Result, search};
use crate::compute::distance::{self, Distances, Op};
use crate::data::Matrix;
use crate::io::{self, Output};

/// Measure each row of one file against the same row of another, with gradients if asked
///
/// Where both files name their rows, rows are paired by name, and results come in the order of A.
/// A zero vector has a cosine similarity of 0. The L1 gradient is 0 where two values are equal.
#[derive(Args)]
#[command(
    after_help = "Examples:\n  nearwalk distance before.emb after.emb --op cosine-similarity -o drift.csv\n  \
    nearwalk distance a.npy b.npy --op half-squared-l2 --grad upstream.npy -o distances.npz"
)]
pub struct Arguments {
    /// Points or features
    a: PathBuf,
    /// As many rows of the same width. Without --grad it may be one row, which is held against all
    /// of A
    b: PathBuf,
    /// What to measure
    #[arg(long, value_parser = op())]
    op: Op,
    /// Also give the gradients for A and B, times this .npy or text file of one number a row
    #[arg(long, value_name = "FILE")]
    grad: Option<PathBuf>,
    /// Pair rows and columns by their position, whatever their names
    #[arg(long)]
    by_position: bool,
    /// Where to write: .npz (values, grad_a and grad_b) or .csv (a line for each row)
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

fn op() -> impl TypedValueParser<Value = Op> {
    let named = |name: String| {
        Op::ALL
            .into_iter()
            .find(|op| name == op.name())
            .ok_or("no such operator")
    };
    PossibleValuesParser::new(Op::ALL.map(Op::name)).try_map(named)
}

pub fn run(arguments: &Arguments, context: &Context) -> Result<()> {
    let Arguments {
        a: path_a,
        b: path_b,
        op,
        grad,
        by_position,
        output,
    } = arguments;
    let output = Output::for_distances(
        output,
        [path_a, path_b]
            .into_iter()
            .chain(grad)
            .map(PathBuf::as_path),
    )?;
    let mut clock = Clock::default();
    let mut read = |path: &Path| {
        timed(&mut clock.read, || {
            context.read_one_of(path, &[path_a, path_b])
        })
    };
    let first = read(path_a)?;
    let second = read(path_b)?;
    let measured = context.measure(&[(path_a, &first), (path_b, &second)])?;
    let a = search::rows_of(&measured[0].dataset, path_a)?;
    let b = search::rows_of(&measured[1].dataset, path_b)?;
    search::check_widths((&a, path_a), (&b, path_b))?;
    let check_length = |path: &Path, found: usize| {
        let cause = format!(
            "it has {}, but {} has {}",
            counted(found as u64, "row"),
            path_a.display(),
            a.len()
        );
        if found == a.len() {
            Ok(())
        } else {
            Err(Error::unsuitable(path, cause))
        }
    };
    if !by_position {
        pairing::check_columns((&first, path_a), (&second, path_b))?;
    }
    let is_paired = b.len() != 1 || grad.is_some();
    let partners = if is_paired && !by_position {
        pairing::partners((&first, path_a), (&second, path_b))?
    } else {
        None
    };
    if is_paired {
        check_length(path_b, b.len())?;
    }
    let b = partners
        .as_ref()
        .map_or(b.clone(), |rows| Arc::new(b.select(rows)));
    let read_upstream = |path: &Path| {
        let numbers = timed(&mut clock.read, || {
            context.watch(|run| io::read_numbers(path, context.encoding, &run.progress))
        })?;
        check_length(path, numbers.len()).map(|()| Matrix::new(numbers, 1))
    };
    let upstream = grad.as_deref().map(read_upstream).transpose()?;

    let mut found = context.watch(|run| {
        timed(&mut clock.compute, || {
            distance::rows(&a, &b, *op, upstream.as_ref(), run)
        })
    })?;
    let Distances { values, gradients } = &mut found.value;
    // A line of a CSV file is a pair, but an array of gradients must line up with its own file.
    if let (Some(partners), Some([_, for_b])) = (&partners, &mut *gradients)
        && output
            .path()
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("npz"))
    {
        let mut pair_of_row = vec![0; partners.len()];
        for (pair, &row) in (0..).zip(partners) {
            pair_of_row[row as usize] = pair;
        }
        *for_b = for_b.select(&pair_of_row);
    }
    context.watch(|run| {
        timed(&mut clock.write, || {
            io::write_distances(&output, values, gradients.as_ref(), &run.progress)
        })
    })?;
    let with_gradients = if grad.is_some() {
        " and its gradients"
    } else {
        ""
    };
    let summary = format!(
        "{}{with_gradients} for {}",
        op.name(),
        counted(a.len() as u64, "row")
    );
    let facts =
        json!({ "op": op.name(), "rows": a.len(), "dim": a.dim(), "gradients": grad.is_some() });
    Report {
        summary,
        details: &[],
        facts,
        output: Some(&output),
        clock,
        timings: found.timings,
    }
    .print(context)
}
