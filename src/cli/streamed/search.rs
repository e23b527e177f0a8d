//! `knn`, `nearest` and `radius`, for queries that are in memory.

use std::path::Path;

use serde_json::{Value, json};

use super::{framing_rows, searched};
use crate::cli::report::{Clock, Report, counted, timed};
use crate::cli::search::rows_of;
use crate::cli::{Context, Error, Result};
use crate::compute::Timings;
use crate::compute::search::streamed::{Lists, StreamedSearch};
use crate::compute::search::{Metric, Neighbourhood};
use crate::data::{Chunked, MAX_ROWS, Matrix, NONE, Neighbours, Within};
use crate::io::{self, Output, Searched, SurveyRows};

/// Of an entry: in its list, as it is merged, and as it is written.
const ENTRY_BYTES: u64 = 80;
/// So many entries are little beside the program itself.
const ALWAYS_HELD: u64 = 1 << 16;
/// Longer lists within a radius are counted before they are made.
const MOST_UNCOUNTED: usize = 4096;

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
    let room = (context.budget().0 / ENTRY_BYTES).max(ALWAYS_HELD);
    let check_room = |entries: u64| {
        let cause = format!(
            "the {} of these queries cannot be held in {} of memory. Ask in several runs, or allow \
             more with --memory",
            counted(entries, "neighbour"),
            context.budget()
        );
        (entries <= room)
            .then_some(())
            .ok_or_else(|| Error::unsuitable(queries_path, cause))
    };
    let (survey, queries) = timed(&mut clock.read, || -> Result<_> {
        let queries = context.read_one_of(queries_path, &files)?;
        check_room(queries.len() as u64 * neighbourhood.fixed_len() as u64)?;
        let survey = context.open_survey(path, &files)?;
        context.measure_survey(&survey)?;
        Ok((survey, queries))
    })?;
    let frames = timed(&mut clock.read, || {
        let sample = framing_rows(&survey, context)?;
        context.measure(&[(path, &sample), (queries_path, &queries)])
    })?;
    let asked = rows_of(&frames[1].dataset, queries_path)?;
    let sample = survey
        .sample()
        .cloud
        .positions
        .as_deref()
        .expect("it is a cloud");
    crate::cli::search::check_widths((sample, path), (&asked, queries_path))?;
    let cloud = timed(&mut clock.read, || searched(&survey, &frames[0], context))?;
    let mut find = |neighbourhood| {
        let search = StreamedSearch {
            cloud: &cloud,
            neighbourhood,
            metric,
        };
        context.watch(|run| timed(&mut clock.compute, || search.find(&asked, run)))
    };
    // A cap keeps the lists within the budget, and what it drops tells whether all would fit.
    let fair = (room as usize / asked.len().max(1)).clamp(1, MOST_UNCOUNTED);
    let lists = match neighbourhood {
        Neighbourhood::Radius { radius, cap } if cap.is_none_or(|cap| cap > fair) => {
            let mut lists = find(Neighbourhood::Radius {
                radius,
                cap: Some(fair),
            })?;
            if lists.value.dropped > 0 {
                let lengths = Vec::from_iter(lists.value.lists.drain(..).map(|it| it.len()));
                let full = lengths.iter().filter(|&&length| length == fair).count();
                let more = full.saturating_mul(cap.unwrap_or(usize::MAX) - fair) as u64;
                check_room(lengths.iter().sum::<usize>() as u64 + more.min(lists.value.dropped))?;
                lists = find(neighbourhood)?;
            }
            lists
        }
        _ => find(neighbourhood)?,
    };
    context.note_withheld(&survey);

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
