//! The command of any tool that can stream.

use std::cell::Cell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::path::Path;

use indicatif::HumanCount;
use serde_json::{Value, json};

use super::{for_each_batch, framing_rows, report_share, searched};
use crate::cli::report::{Clock, Report, counted, timed};
use crate::cli::tool::{Arguments, Files, row_array, text};
use crate::cli::{Context, Error, Result};
use crate::compute::search::streamed_spacing;
use crate::compute::{Run, Timed};
use crate::data::{Bounds, Chunked, Dataset, Progress};
use crate::geo::Measured;
use crate::io::{self, Output, Part, PartSink, Survey};
use crate::tools::{
    self, ArrayKind, Outcome, Params, PartStore, Product, StreamedInput, StreamedOutcome,
    StreamedProduct, Streaming, Tool, rows_where,
};

/// The cloud, any reference and any core points, if the tool can stream them and they need it.
pub fn files<'a>(
    arguments: &'a Arguments,
    context: &Context,
) -> Option<(Streaming, Vec<&'a Path>)> {
    let streaming = arguments.tool.streaming?;
    let files = match &arguments.files {
        Files::OneCloud(cloud) if !cloud.has_batches() => vec![&*cloud.file],
        Files::TwoClouds(files) => files.paths().chain(arguments.core.as_deref()).collect(),
        _ => return None,
    };
    ((streaming.suits)(&arguments.params) && context.should_stream(&files))
        .then_some((streaming, files))
}

pub fn run(
    arguments: &Arguments,
    streaming: Streaming,
    files: &[&Path],
    context: &Context,
) -> Result<()> {
    let (tool, mut clock) = (arguments.tool, Clock::default());
    let output = arguments.output.as_ref();
    let output = output.map(|path| Output::for_sample(path, files.iter().copied()));
    let output = output.transpose()?;
    let folder = context.scratch_folder(output.as_ref());
    // The result has the rows of the core points, or else of the cloud.
    let subject = if arguments.core.is_some() { 2 } else { 0 };
    let open = |(number, path): (usize, &&Path)| {
        let mut survey = match number {
            1 => context.open_reference(path, files)?,
            _ => context.open_survey(path, files)?,
        };
        if !tool.filters_rows {
            survey.spill_to(&folder)?;
        }
        if !tool.filters_rows || !arguments.params.value("box").is_null() {
            context.measure_survey(&survey)?;
        }
        Ok(survey)
    };
    let mut surveys = timed(&mut clock.read, || {
        files
            .iter()
            .enumerate()
            .map(open)
            .collect::<Result<Vec<_>>>()
    })?;
    let frames = if tool.filters_rows {
        vec![Measured::default()]
    } else {
        timed(&mut clock.read, || {
            let samples = surveys.iter().map(|it| framing_rows(it, context));
            let samples = samples.collect::<Result<Vec<_>>>()?;
            context.measure(&Vec::from_iter(files.iter().copied().zip(&samples)))
        })?
    };
    let store = PartStore {
        key: context
            .streaming
            .parts
            .as_ref()
            .map(|_| key(tool, &arguments.params, &surveys)),
        share: context.streaming.share,
        folder,
    };
    let (params, Timed { value, timings }) = timed(&mut clock.compute, || {
        compute(arguments, streaming, &surveys, &frames, &store, context)
    })?;
    let Some(StreamedOutcome {
        product,
        mut statistics,
    }) = value
    else {
        return report_share(context);
    };
    surveys.iter_mut().for_each(Survey::end_spill);

    let writing = Writing {
        arguments,
        survey: &surveys[subject],
        product,
    };
    let written = timed(&mut clock.write, || {
        context.watch(|run| writing.write(output.as_ref(), &run.progress))
    })?;
    surveys.iter().for_each(|it| context.note_withheld(it));
    let points = surveys[subject].chunking().len();
    let all = counted(points, "point");
    let mut summary = format!("{} of {all}", HumanCount(written));
    match writing.product {
        StreamedProduct::Rows { when_empty, .. } if written == 0 => {
            return Err(Error::of_tool(when_empty, files[0]));
        }
        StreamedProduct::Rows { .. } => {
            statistics
                .0
                .insert(tool.statistics[0].name.to_owned(), json!(written));
        }
        StreamedProduct::Attributes(_) if arguments.remove && written == 0 => {
            return Err(Error::unsuitable(files[0], "no point is left"));
        }
        StreamedProduct::Attributes(_) if arguments.remove => {}
        StreamedProduct::Attributes(columns) => {
            let first = columns(0..1).map_err(|error| Error::of_tool(error, files[0]))?;
            let names = tool.output.split(&first).into_iter().map(|it| it.0.name);
            summary = format!("{} for {all}", Vec::from_iter(names).join(", "));
        }
    }
    let mut facts = params.0;
    facts.extend(statistics.0.clone());
    if let Some(reference) = surveys.get(1) {
        facts.insert(
            "reference_points".to_owned(),
            json!(reference.chunking().len()),
        );
    }
    facts.insert("points".to_owned(), json!(points));
    let unit = frames[subject].unit();
    facts.extend(unit.map(|unit| ("unit".to_owned(), json!(unit.to_string()))));
    let outcome = Outcome::new(Product::Rows(Vec::new()), Value::Object(statistics.0));
    let report = Report {
        summary,
        details: &text::lines(tool, &outcome, unit),
        facts: Value::Object(facts),
        output: output.as_ref(),
        clock,
        timings,
    };
    report.print(context)
}

/// Stands for all that a part's result depends on. A threshold comes into play only after those.
fn key(tool: &Tool, given: &Params, surveys: &[Survey]) -> u64 {
    let mut hasher = DefaultHasher::new();
    (env!("CARGO_PKG_VERSION"), tool.name).hash(&mut hasher);
    let params = given.with_defaults(tool, || 0.0);
    for spec in tool.params.iter().filter(|spec| !spec.is_threshold) {
        params.value(spec.name).to_string().hash(&mut hasher);
    }
    surveys.iter().for_each(|it| it.identify(&mut hasher));
    hasher.finish()
}

/// Gives the parameters with their defaults too.
fn compute(
    arguments: &Arguments,
    streaming: Streaming,
    surveys: &[Survey],
    frames: &[Measured],
    store: &PartStore,
    context: &Context,
) -> Result<(Params, Timed<Option<StreamedOutcome>>)> {
    let in_frame = |(survey, frame)| match arguments.tool.filters_rows {
        true => Ok(Survey::searched(survey, None).expect("nothing is projected")),
        false => searched(survey, frame, context),
    };
    let clouds = surveys.iter().zip(frames).map(in_frame);
    let clouds = clouds.collect::<Result<Vec<_>>>()?;
    let mut given = arguments.params.clone();
    // A share has no use for thresholds, whose defaults may take a pass over all parts.
    let thresholds = arguments.tool.params.iter().filter(|it| it.is_threshold);
    for spec in thresholds.filter(|_| store.share.is_some()) {
        given.0.insert(spec.name.to_owned(), json!(1.0));
    }
    let work = |run: &Run| {
        let failure = Cell::new(None);
        let spacing = || {
            let spacing = streamed_spacing(&clouds[0], &run.progress);
            spacing
                .map_err(|error| failure.set(Some(error)))
                .unwrap_or(1.0)
        };
        let params = given.completed(arguments.tool, spacing)?;
        failure.take().map_or(Ok(()), Err)?;
        let input = StreamedInput {
            cloud: &clouds[0],
            reference: clouds.get(1).map(|it| it as &dyn Chunked),
            core: clouds.get(2).map(|it| it as &dyn Chunked),
            params: &params,
            store,
        };
        let outcome = (streaming.run)(&input, run)?;
        Ok((params, outcome))
    };
    let names = Vec::from_iter(
        surveys
            .iter()
            .take(2)
            .map(|it| it.path().display().to_string()),
    );
    let blame = |error| Error::of_tool(error, names.join(" against ").as_ref());
    context.watch(work).map_err(blame)
}

/// The last pass, which joins a tool's results to their rows.
struct Writing<'a> {
    arguments: &'a Arguments,
    survey: &'a Survey,
    product: StreamedProduct,
}

impl Writing<'_> {
    /// Gives the number of rows that were kept.
    fn write(&self, output: Option<&Output>, progress: &Progress) -> Result<u64> {
        let rows = self.survey.chunking().len();
        match (output, &self.product) {
            (Some(output), _) => io::write_in_parts(output, rows, progress, |sink| {
                self.parts(output.is_archive(), sink, progress)
            }),
            (None, StreamedProduct::Attributes(_)) => Ok(rows),
            (None, StreamedProduct::Rows { .. }) => {
                let mut kept = 0;
                let mut count = |part: Part| {
                    kept += part.cloud.len() as u64;
                    Ok(())
                };
                self.parts(false, &mut count, progress).map(|()| kept)
            }
        }
    }

    fn parts(&self, is_archive: bool, sink: PartSink, progress: &Progress) -> Result<()> {
        let within = match self.product {
            StreamedProduct::Rows { within, .. } => within,
            StreamedProduct::Attributes(_) => Bounds::EVERYTHING,
        };
        let survey = self.survey;
        let may_pass = |&chunk: &usize| {
            within == Bounds::EVERYTHING
                || !survey.is_measured(chunk)
                || survey.bounds(chunk).touches(&within)
        };
        let chunks = (0..survey.chunking().chunk_count()).filter(may_pass);
        let make = |chunks| self.part(chunks, is_archive, progress);
        for_each_batch(survey, chunks, progress, make, |part| Ok(sink(part)?))
    }

    fn part(&self, chunks: Range<usize>, is_archive: bool, progress: &Progress) -> Result<Part> {
        let rows = self.survey.chunking().rows(chunks.clone());
        let read = || self.survey.read(chunks.clone(), progress);
        let blame = |error: tools::Error| Error::of_tool(error, self.survey.path());
        let only = |cloud: &Dataset, kept: &[u32]| Part {
            cloud: cloud.select(kept),
            rows: is_archive.then(|| {
                kept.iter()
                    .map(|&row| rows.start + u64::from(row))
                    .collect()
            }),
            arrays: Vec::new(),
        };
        let columns = match &self.product {
            StreamedProduct::Rows { of, .. } => {
                let cloud = read()?;
                return Ok(only(&cloud, &of(rows.clone(), &cloud).map_err(blame)?));
            }
            StreamedProduct::Attributes(columns) => columns(rows.clone()).map_err(blame)?,
        };
        let arrays = self.arguments.tool.output.split(&columns);
        let is_mask = |array: &tools::Array| matches!(array.kind, ArrayKind::Mask { .. });
        let mask = arrays.iter().find(|(array, _)| is_mask(array));
        if let Some((_, mask)) = mask.filter(|_| self.arguments.remove) {
            return Ok(only(&read()?, &rows_where(&mask[0], false)));
        }
        Ok(Part {
            cloud: if is_archive {
                Dataset::default()
            } else {
                read()?
            },
            rows: None,
            arrays: arrays
                .iter()
                .map(|(array, own)| row_array(array, own))
                .collect(),
        })
    }
}
