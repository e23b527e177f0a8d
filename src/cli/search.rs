//! The options that the search commands share, and the steps from their files to their report.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, ValueEnum};
use serde_json::json;

use super::batches::Batching;
use super::report::{Clock, Report, timed};
use super::{Context, Error, Result};
use crate::compute::search::{Batches, Index, Metric, Queries, Search};
use crate::compute::{self, Run, Timed};
use crate::data::{Dataset, Matrix, Neighbours, Progress};
use crate::io::{self, Output, Searched, Subject};

#[derive(Args)]
pub struct PointOptions {
    /// The points or features
    file: PathBuf,
    /// How distance is measured
    #[arg(long, value_enum, default_value = "l2")]
    metric: MetricName,
    /// Keeps many clouds apart: an integer attribute's name, or a .npy or text file of one integer a row
    #[arg(long, value_name = "FILE|NAME", group = "batches")]
    batch: Option<PathBuf>,
    /// The same as row splits: a file of 0, then the row before which each batch ends
    #[arg(long, value_name = "FILE", group = "batches")]
    splits: Option<PathBuf>,
}

#[derive(Args)]
pub struct SearchOptions {
    #[command(flatten)]
    pub points: PointOptions,
    /// The points to search for. Without them, every point queries the rest and never lists itself
    #[arg(long, value_name = "FILE")]
    queries: Option<PathBuf>,
    /// As --batch, for the queries. A query sees only its own batch
    #[arg(long, value_name = "FILE|NAME", requires_all = ["queries", "batches"], conflicts_with = "query_splits")]
    query_batch: Option<PathBuf>,
    /// As --splits, for the queries
    #[arg(long, value_name = "FILE", requires_all = ["queries", "batches"])]
    query_splits: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum MetricName {
    /// The straight-line distance
    L2,
    /// The sum of the absolute differences
    L1,
    /// One less the cosine similarity. A zero vector is at 1 from everything
    Cosine,
    /// The dot product, negated so that the largest comes first
    Dot,
}

/// Parses a number of neighbours or samples.
pub fn count(text: &str) -> std::result::Result<usize, &'static str> {
    text.parse().ok().filter(|&count| count > 0).ok_or("it must be a whole number of 1 or more")
}

/// A file's positions, or else its features.
pub fn rows_of(dataset: &Dataset, path: &Path) -> Result<Arc<Matrix>> {
    let rows = dataset.positions.clone().or_else(|| dataset.features.clone());
    rows.ok_or_else(|| Error::unsuitable(path, "it holds a graph, and this command needs points or features"))
}

/// Refuses a second file whose rows are not as wide as the first one's.
pub fn check_widths((first, first_path): (&Matrix, &Path), (second, path): (&Matrix, &Path)) -> Result<()> {
    let (found, expected) = (second.dim(), first.dim());
    let cause = format!("its rows have {found} values, but those of {} have {expected}", first_path.display());
    if found == expected { Ok(()) } else { Err(Error::unsuitable(path, cause)) }
}

/// One file's rows, with their batches.
struct Side {
    dataset: Dataset,
    rows: Arc<Matrix>,
    batches: Option<Batches>,
}

impl Side {
    fn read(path: &Path, batching: Option<Batching>, context: &Context) -> Result<Self> {
        let dataset = context.read(path)?;
        let rows = rows_of(&dataset, path)?;
        let batches = batching.map(|batching| context.watch(|run| batching.read(&dataset, path, &run.progress)));
        Ok(Self { batches: batches.transpose()?, dataset, rows })
    }
}

impl PointOptions {
    fn batching(&self) -> Option<Batching<'_>> {
        Batching::new(&self.batch, &self.splits)
    }

    /// Only the negated dot product can be below 0.
    pub fn check_radius(&self, radius: f64) -> Result<()> {
        if radius >= 0.0 || (radius < 0.0 && matches!(self.metric, MetricName::Dot)) {
            return Ok(());
        }
        Err(Error::Usage(format!(
            "the radius is {radius}, but must be a number, and 0 or more except under --metric dot"
        )))
    }

    /// The files that the output must not replace.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.batching().map(Batching::path).into_iter().chain([&*self.file])
    }

    pub fn open<'a>(&self, output: Output, context: &'a Context) -> Result<Job<'a>> {
        let mut clock = Clock::default();
        let Side { dataset, rows, batches } =
            timed(&mut clock.read, || Side::read(&self.file, self.batching(), context))?;
        let index = match batches {
            Some(batches) => Index::batched(rows, batches)?,
            None => Index::new(rows),
        };
        let metric = match self.metric {
            MetricName::L2 => Metric::L2,
            MetricName::L1 => Metric::L1,
            MetricName::Cosine => Metric::Cosine,
            MetricName::Dot => Metric::Dot,
        };
        Ok(Job { dataset, index, metric, queries: None, output, clock, context })
    }
}

impl SearchOptions {
    /// Checks the output, and then reads the points and the queries.
    pub fn open<'a>(&self, output: &Path, context: &'a Context) -> Result<Job<'a>> {
        let batching = Batching::new(&self.query_batch, &self.query_splits);
        let inputs = self.points.inputs().chain(self.queries.as_deref()).chain(batching.map(Batching::path));
        let output = Output::new(output, Subject::Neighbours, inputs)?;
        let Some(path) = &self.queries else { return self.points.open(output, context) };
        if batching.is_none() && self.points.batching().is_some() {
            return Err(Error::Usage("the points have batches, so add --query-batch or --query-splits".to_owned()));
        }
        let mut job = self.points.open(output, context)?;
        let queries = timed(&mut job.clock.read, || Side::read(path, batching, context))?;
        check_widths((job.index.points(), &self.points.file), (&queries.rows, path))?;
        job.queries = Some(queries);
        Ok(job)
    }
}

/// A command whose inputs have been read.
pub struct Job<'a> {
    pub dataset: Dataset,
    index: Index,
    metric: Metric,
    queries: Option<Side>,
    output: Output,
    clock: Clock,
    context: &'a Context,
}

impl Job<'_> {
    pub fn compute<T>(
        &mut self,
        work: impl FnOnce(&Index, Search, &Run) -> compute::Result<Timed<T>>,
    ) -> Result<Timed<T>> {
        let search = Search {
            queries: self.queries.as_ref().map_or(Queries::All, |side| Queries::Points(&side.rows)),
            metric: self.metric,
            batches: self.queries.as_ref().and_then(|side| side.batches.as_ref()),
        };
        Ok(self.context.watch(|run| timed(&mut self.clock.compute, || work(&self.index, search, run)))?)
    }

    pub fn write(
        &mut self,
        write: impl FnOnce(&Output, &Dataset, &Progress) -> std::result::Result<(), io::Error>,
    ) -> Result<()> {
        let write = |run: &Run| write(&self.output, &self.dataset, &run.progress);
        Ok(timed(&mut self.clock.write, || self.context.watch(write))?)
    }

    pub fn write_neighbours(&mut self, found: &Neighbours, is_flat: bool) -> Result<()> {
        let queries = self.queries.as_ref().map(|side| side.dataset.clone());
        self.write(|output, points, progress| {
            io::write_neighbours(output, Searched { points, queries: queries.as_ref(), found, is_flat }, progress)
        })
    }

    /// Prints what was done. `details` are lines of text that follow the summary.
    pub fn report(
        self,
        summary: String,
        details: &[String],
        mut facts: serde_json::Value,
        timings: compute::Timings,
    ) -> Result<()> {
        facts["points"] = json!(self.dataset.len());
        Report { summary, details, facts, output: &self.output, clock: self.clock, timings }.print(self.context)
    }
}
