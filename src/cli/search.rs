//! The options that the search commands share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use super::batches::Batching;
use super::pipeline::Pipeline;
use super::report::{Clock, timed};
use super::{Context, Error, Result, early_cuda, streamed};
use crate::compute::search::{Batches, Index, Metric, Neighbourhood};
use crate::data::{Dataset, Matrix};
use crate::geo::{self, Measured};
use crate::io::{Output, Subject};

#[derive(Args)]
pub struct PointOptions {
    #[command(flatten)]
    pub cloud: CloudOptions,
    /// How distance is measured
    #[arg(long, value_parser = metric_parser(), default_value = Metric::default().name())]
    metric: Metric,
}

#[derive(Args)]
pub struct CloudOptions {
    /// The points or features, or a folder of scans
    pub file: PathBuf,
    /// Keeps many clouds apart: an integer attribute's name, or a .npy or text file of one integer
    /// a row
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

fn metric_parser() -> impl TypedValueParser<Value = Metric> {
    let values = Metric::ALL.map(|metric| {
        let help = match metric {
            Metric::L2 => "The straight-line distance",
            Metric::L1 => "The sum of the absolute differences",
            Metric::Cosine => {
                "One less the cosine similarity. A zero vector is at 1 from everything"
            }
            Metric::Dot => "The dot product, negated so that the largest comes first",
        };
        PossibleValue::new(metric.name()).help(help)
    });
    PossibleValuesParser::new(values).map(|name| Metric::named(&name).expect("it is a listed name"))
}

/// Parses a number of neighbours or samples.
pub fn count(text: &str) -> std::result::Result<usize, &'static str> {
    text.parse()
        .ok()
        .filter(|&count| count > 0)
        .ok_or("it must be a whole number of 1 or more")
}

pub fn positive(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|number: &f64| number.is_finite() && *number > 0.0)
        .ok_or("it must be a number above 0")
}

/// What is searched in a file: its positions, or else its features.
pub fn rows_of(dataset: &Dataset, path: &Path) -> Result<Arc<Matrix>> {
    let rows = dataset.searched().cloned();
    let rows = rows.map(|rows| dataset.searchable(rows));
    rows.ok_or_else(|| {
        Error::unsuitable(
            path,
            "it holds a graph, and this command needs points or features",
        )
    })
}

/// Refuses a second file whose rows are not as wide as the first one's.
pub fn check_widths(
    (first, first_path): (&Matrix, &Path),
    (second, path): (&Matrix, &Path),
) -> Result<()> {
    let (found, expected) = (second.dim(), first.dim());
    let cause = format!(
        "its rows have {found} values, but those of {} have {expected}",
        first_path.display()
    );
    if found == expected {
        Ok(())
    } else {
        Err(Error::unsuitable(path, cause))
    }
}

/// One file's rows, with their batches.
pub struct Side {
    pub dataset: Dataset,
    pub measured: Measured,
    /// In the frame that all of the command's files share.
    pub rows: Arc<Matrix>,
    pub batches: Option<Batches>,
}

impl Side {
    /// Reads files that are measured together, and so must be as wide as each other.
    pub fn read_all(
        files: &[(&Path, Option<Batching>)],
        framing: geo::Framing,
        context: &Context,
    ) -> Result<Vec<Self>> {
        let _reading = early_cuda::start_if_reading_lasts(context.device());
        let paths = Vec::from_iter(files.iter().map(|(path, _)| *path));
        let datasets = paths.iter().map(|path| context.read_one_of(path, &paths));
        let datasets = datasets.collect::<Result<Vec<_>>>()?;
        let measured = context.measure_by(
            framing,
            &Vec::from_iter(paths.iter().copied().zip(&datasets)),
        )?;
        let mut sides: Vec<Self> = Vec::new();
        for ((&(path, batching), dataset), measured) in files.iter().zip(datasets).zip(measured) {
            let rows = rows_of(&measured.dataset, path)?;
            if let Some(first) = sides.first() {
                check_widths((&first.rows, paths[0]), (&rows, path))?;
            }
            let batches = batching.map(|batching| {
                context.watch(|run| batching.read(&dataset, path, context.encoding, &run.progress))
            });
            sides.push(Self {
                batches: batches.transpose()?,
                dataset,
                measured,
                rows,
            });
        }
        Ok(sides)
    }

    /// Starts a command that searches these rows.
    pub fn into_pipeline<'a>(
        self,
        path: &Path,
        output: Option<Output>,
        clock: Clock,
        context: &'a Context,
    ) -> Result<Pipeline<'a>> {
        let index = match self.batches {
            Some(batches) => Index::batched(self.rows, batches)?,
            None => Index::new(self.rows),
        };
        Ok(Pipeline::new(
            path.to_owned(),
            self.dataset,
            self.measured,
            index,
            output,
            clock,
            context,
        ))
    }
}

impl CloudOptions {
    fn batching(&self) -> Option<Batching<'_>> {
        Batching::new(&self.batch, &self.splits)
    }

    pub fn has_batches(&self) -> bool {
        self.batching().is_some()
    }

    /// The files that the output must not replace.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.batching()
            .map(Batching::path)
            .into_iter()
            .chain([&*self.file])
    }

    /// As [`Self::open`], in the file's own coordinates and with no batches.
    pub fn open_unmeasured<'a>(
        &self,
        output: Option<Output>,
        context: &'a Context,
    ) -> Result<Pipeline<'a>> {
        let mut clock = Clock::default();
        let dataset = timed(&mut clock.read, || context.read(&self.file))?;
        let side = Side {
            // A graph has none, and nothing will be searched.
            rows: rows_of(&dataset, &self.file)
                .unwrap_or_else(|_| Matrix::new::<f32>(Vec::new(), 3).into()),
            measured: Measured {
                dataset: dataset.clone(),
                conversion: None,
            },
            dataset,
            batches: None,
        };
        side.into_pipeline(&self.file, output, clock, context)
    }

    pub fn open<'a>(
        &self,
        output: Option<Output>,
        queries: Option<(&Path, Option<Batching>)>,
        context: &'a Context,
    ) -> Result<Pipeline<'a>> {
        let mut clock = Clock::default();
        let files = Vec::from_iter([(&*self.file, self.batching())].into_iter().chain(queries));
        let mut sides = timed(&mut clock.read, || {
            Side::read_all(&files, geo::measure, context)
        })?;
        let points = sides.remove(0);
        Ok(Pipeline {
            queries: sides.pop(),
            ..points.into_pipeline(&self.file, output, clock, context)?
        })
    }
}

impl PointOptions {
    pub fn metric(&self) -> Metric {
        self.metric
    }

    /// Only the negated dot product can be below 0.
    pub fn check_radius(&self, radius: f64) -> Result<()> {
        if radius >= 0.0 || (radius < 0.0 && self.metric.may_be_negative()) {
            return Ok(());
        }
        Err(Error::Usage(format!(
            "the radius is {radius}, but must be a number, and 0 or more except under --metric dot"
        )))
    }

    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.cloud.inputs()
    }

    pub fn open<'a>(
        &self,
        output: impl Into<Option<Output>>,
        context: &'a Context,
    ) -> Result<Pipeline<'a>> {
        Ok(Pipeline {
            metric: self.metric(),
            ..self.cloud.open(output.into(), None, context)?
        })
    }
}

impl SearchOptions {
    /// Searches and writes, if the points need streaming and the options allow it.
    pub fn streamed(
        &self,
        output: &Path,
        neighbourhood: Neighbourhood,
        is_flat: bool,
        context: &Context,
    ) -> Result<Option<streamed::search::Answered>> {
        let PointOptions { cloud, metric } = &self.points;
        let suits = !cloud.has_batches() && metric.is_length();
        let Some(queries) = self.queries.as_deref().filter(|_| suits) else {
            return Ok(None);
        };
        let files = [&*cloud.file, queries];
        let output = Output::new(output, Subject::Neighbours, files)?;
        if !output.holds_lists() || !context.should_stream(&files[..1]) {
            return Ok(None);
        }
        streamed::search::answer(files, (neighbourhood, *metric), (output, is_flat), context)
            .map(Some)
    }

    /// Checks the output, and then reads the points and the queries.
    pub fn open<'a>(&self, output: &Path, context: &'a Context) -> Result<Pipeline<'a>> {
        let batching = Batching::new(&self.query_batch, &self.query_splits);
        let inputs = self
            .points
            .inputs()
            .chain(self.queries.as_deref())
            .chain(batching.map(Batching::path));
        let output = Output::new(output, Subject::Neighbours, inputs)?;
        let Some(path) = &self.queries else {
            return self.points.open(output, context);
        };
        if batching.is_none() && self.points.cloud.batching().is_some() {
            return Err(Error::Usage(
                "the points have batches, so add --query-batch or --query-splits".to_owned(),
            ));
        }
        Ok(Pipeline {
            metric: self.points.metric(),
            ..self
                .points
                .cloud
                .open(Some(output), Some((path, batching)), context)?
        })
    }
}
