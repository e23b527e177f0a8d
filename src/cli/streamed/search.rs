//! `knn`, `nearest` and `radius`, for queries that are in memory.

use std::path::Path;

use serde_json::{Value, json};

use super::searched;
use crate::cli::report::{Clock, Report, timed};
use crate::cli::search::rows_of;
use crate::cli::{Context, Error, Result};
use crate::compute::Timings;
use crate::compute::search::streamed::{Lists, StreamedSearch};
use crate::compute::search::{Metric, Neighbourhood};
use crate::data::{Chunked, MAX_ROWS, Matrix, NONE, Neighbours, Within};
use crate::io::{self, Output, Searched, SurveyRows};

/// Of an entry: in its list, as it is merged, and as it is written.
const ENTRY_BYTES: u64 = 80;

/// A search that has been written.
pub struct Answered {
    /// Its indices are right only if the survey's rows fit them.
    pub found: Within,
    facts: Value,
    output: Output,
    clock: Clock,
    timings: Timings,
}

/// `files` are the survey and the queries.
pub fn answer(
    files: [&Path; 2],
    (neighbourhood, metric): (Neighbourhood, Metric),
    (output, is_flat): (Output, bool),
    context: &Context,
) -> Result<Answered> {
    let mut clock = Clock::default();
    let [path, queries_path] = files;
    let (survey, queries) = timed(&mut clock.read, || -> Result<_> {
        let queries = context.read_one_of(queries_path, &files)?;
        let entries = queries.len() as u64 * neighbourhood.most().unwrap_or(1) as u64;
        if matches!(neighbourhood, Neighbourhood::Knn(_))
            && entries.saturating_mul(ENTRY_BYTES) > context.budget().0
        {
            let cause = format!(
                "the neighbours of these queries cannot be held in {} of memory. Ask in several \
                 runs, or allow more with --memory",
                context.budget()
            );
            return Err(Error::unsuitable(queries_path, cause));
        }
        let survey = context.open_survey(path, &files)?;
        context.measure_survey(&survey)?;
        Ok((survey, queries))
    })?;
    let frames = context.measure(&[(path, &survey.sample().cloud), (queries_path, &queries)])?;
    let asked = rows_of(&frames[1].dataset, queries_path)?;
    let sample = survey
        .sample()
        .cloud
        .positions
        .as_deref()
        .expect("it is a cloud");
    crate::cli::search::check_widths((sample, path), (&asked, queries_path))?;
    let cloud = searched(&survey, &frames[0])?;
    let search = StreamedSearch {
        cloud: &cloud,
        neighbourhood,
        metric,
    };
    let lists = context.watch(|run| timed(&mut clock.compute, || search.find(&asked, run)))?;

    let is_f32 = cloud.is_f32() && matches!(*asked, Matrix::F32(_));
    let (found, rows) = flattened(lists.value, neighbourhood, is_f32);
    let searched = Searched {
        points: &survey.sample().cloud,
        queries: Some(&queries),
        found: &found.neighbours,
        is_flat,
    };
    let points = survey.chunking().len();
    let rows = SurveyRows {
        rows: &rows,
        is_wide: points > MAX_ROWS as u64,
    };
    timed(&mut clock.write, || {
        context.watch(|run| io::write_lists(&output, searched, Some(rows), &run.progress))
    })?;
    let mut facts = json!({ "points": points });
    if let Some(unit) = frames[0].unit() {
        facts["unit"] = json!(unit.to_string());
    }
    Ok(Answered {
        found,
        facts,
        output,
        clock,
        timings: lists.timings,
    })
}

/// Also gives each entry's row in 64 bits.
fn flattened(lists: Lists, neighbourhood: Neighbourhood, is_f32: bool) -> (Within, Vec<u64>) {
    let (mut rows, mut distances, mut offsets) = (Vec::new(), Vec::new(), vec![0]);
    for list in lists.lists {
        let padded = rows.len() + neighbourhood.fixed_len().max(list.len());
        rows.extend(list.iter().map(|neighbour| neighbour.row));
        distances.extend(list.iter().map(|neighbour| neighbour.distance));
        rows.resize(padded, u64::MAX);
        distances.resize(padded, f64::INFINITY);
        offsets.push(padded as u64);
    }
    let narrow = |&row: &u64| match row {
        u64::MAX => NONE,
        row => row.min(MAX_ROWS as u64) as u32,
    };
    let indices = rows.iter().map(narrow).collect();
    let mut found = neighbourhood.result(indices, distances, offsets, lists.dropped);
    if is_f32 {
        let Neighbours { distances, .. } = &mut found.neighbours;
        *distances = Matrix::F32(distances.to_rows());
    }
    (found, rows)
}

impl Answered {
    /// As [`Pipeline::report`](crate::cli::pipeline::Pipeline::report).
    pub fn report(
        self,
        summary: String,
        details: &[String],
        mut facts: Value,
        context: &Context,
    ) -> Result<()> {
        for (name, value) in self.facts.as_object().into_iter().flatten() {
            facts[name] = value.clone();
        }
        let report = Report {
            summary,
            details,
            facts,
            output: Some(&self.output),
            clock: self.clock,
            timings: self.timings,
        };
        report.print(context)
    }
}
