//! The commands, on a cloud that does not fit in the budget.

pub mod search;
pub mod tool;

use std::path::{Path, PathBuf};

use clap::Args;

use super::report::counted;
use super::{Context, Error, Result, console};
use crate::data::memory::Budget;
use crate::data::{
    Bounds, Chunked, Dataset, Progress, Scratch, concatenate_alike, parallel, spread_rows,
};
use crate::geo::{self, Conversion, Measured};
use crate::io::{self, Opening, Origin, Output, SearchedSurvey, Survey, Weight};

/// Beyond this, an index of the whole cloud would choose another precision or scale than a part's.
const LARGEST_COORDINATE: f64 = 1e13;

#[derive(Args)]
pub struct Options {
    /// The most that the process should hold, such as 512M or 4G. A larger cloud is streamed
    /// [default: four fifths of what is free]
    #[arg(long, global = true, value_name = "SIZE")]
    pub memory: Option<Budget>,
    /// Stream, keep what is computed for each part in this folder, and use what is there already
    #[arg(long, global = true, value_name = "FOLDER", hide_short_help = true)]
    pub parts: Option<PathBuf>,
    /// Compute only this share of the parts into that folder, as in 2/8, and write nothing else
    #[arg(long, global = true, value_name = "I/N", value_parser = share, hide_short_help = true)]
    pub share: Option<[usize; 2]>,
}

/// Counted from 0.
fn share(text: &str) -> std::result::Result<[usize; 2], &'static str> {
    let parse = || {
        let (own, all) = text.split_once('/')?;
        let (own, all) = (own.parse::<u16>().ok()?, all.parse::<u16>().ok()?);
        (1..=all)
            .contains(&own)
            .then(|| [usize::from(own) - 1, all.into()])
    };
    parse().ok_or("give a share from 1 and the number of shares, as in 2/8")
}

impl Options {
    /// `takes_shares` is the command's.
    pub fn check(&self, takes_shares: bool) -> Result<()> {
        let cause = match (&self.parts, self.share) {
            (None, None) => return Ok(()),
            (None, Some(_)) => "--share needs --parts, the folder for its results",
            _ if !takes_shares => "--parts and --share are for info, outliers, voxel and compare",
            _ if self.memory.is_none() => {
                "--parts needs --memory, which decides how the parts are cut"
            }
            (Some(folder), _) => {
                let tried = std::fs::create_dir_all(folder).and_then(|()| Scratch::new(folder));
                let refuse = |error| format!("the parts cannot be kept in this folder: {error}");
                return (tried.map(drop)).map_err(|it| Error::unsuitable(folder, refuse(it)));
            }
        };
        Err(Error::Usage(cause.to_owned()))
    }
}

impl Context {
    fn weigh(&self, path: &Path, files: &[&Path]) -> Option<Weight> {
        let options = self.read_options().for_one_of(path, files);
        let origin = Origin::of(path, &options, &Progress::default());
        origin.ok()?.weigh(&options)
    }

    /// Whether a command that can stream these files should.
    pub fn should_stream(&self, files: &[&Path]) -> bool {
        let weights = files.iter().filter_map(|path| self.weigh(path, files));
        let together = weights.reduce(|a, b| Weight {
            rows: a.rows + b.rows,
            row_bytes: a.row_bytes.max(b.row_bytes),
        });
        together.is_some_and(|it| self.streaming.parts.is_some() || !it.fits(self.budget()))
    }

    /// Refuses to read whole what can only be streamed.
    pub fn check_room(&self, origin: &Origin, options: &io::ReadOptions) -> Result<()> {
        if self.streaming.parts.is_some() {
            let cause = "--parts needs streaming, which these files or options rule out";
            return Err(Error::unsuitable(origin.path(), cause));
        }
        let Some(weight) = origin
            .weigh(options)
            .filter(|it| !it.can_load(self.budget()))
        else {
            return Ok(());
        };
        let (points, budget) = (counted(weight.rows, "point"), self.budget());
        let more = match weight.to_load() {
            needed if needed.0 > budget.0 => format!(", or allow {needed} with --memory"),
            _ => String::new(),
        };
        let cause = format!(
            "its {points} cannot be held in {budget} of memory, and this work cannot be streamed. \
             Take a region with `nearwalk crop`{more}"
        );
        Err(Error::unsuitable(origin.path(), cause))
    }

    /// One of a command's `files`. If it cannot be streamed, it is read whole.
    pub fn open_survey(&self, path: &Path, files: &[&Path]) -> Result<Survey> {
        let is_plain =
            |it: &Dataset| it.graph.is_none() && it.features.is_none() && it.names.is_none();
        self.open_or_load(path, files, is_plain)
    }

    /// The same for a file whose rows are not written, and which may therefore be a mesh.
    pub fn open_reference(&self, path: &Path, files: &[&Path]) -> Result<Survey> {
        self.open_or_load(path, files, |_| true)
    }

    fn open_or_load(
        &self,
        path: &Path,
        files: &[&Path],
        suits: fn(&Dataset) -> bool,
    ) -> Result<Survey> {
        let options = self.read_options().for_one_of(path, files);
        if self.weigh(path, files).is_some() {
            let origin = self.reading(path, |progress| Origin::of(path, &options, progress))?;
            return self.open_origin(&origin, options);
        }
        let cloud = self.reading(path, |progress| io::read(path, &options, progress))?;
        let is_spatial = cloud.positions.as_ref().is_some_and(|it| it.dim() == 3);
        if !suits(&cloud) || cloud.is_empty() || !is_spatial {
            let cause = "only a cloud of three coordinates, or a mesh as the reference, goes with one that is \
                         streamed. Take a region of that one with `nearwalk crop`";
            return Err(Error::unsuitable(path, cause));
        }
        Ok(Survey::of_loaded(path, cloud, &self.opening(options))?)
    }

    pub fn open_origin(&self, origin: &Origin, options: io::ReadOptions) -> Result<Survey> {
        let opening = self.opening(options);
        self.reading(origin.path(), |progress| {
            let survey = Survey::open(origin, &opening, progress)?;
            let points = counted(survey.chunking().len(), "point");
            progress.note(format!(
                "Streaming its {points}, in {} of memory.",
                opening.budget
            ));
            Ok(survey)
        })
    }

    fn opening(&self, options: io::ReadOptions) -> Opening {
        Opening {
            options,
            budget: self.budget(),
            allows_gaps: false,
            cache: self.streaming.parts.clone(),
        }
    }

    /// No command goes by a header's bounds.
    pub fn measure_survey(&self, survey: &Survey) -> Result<()> {
        self.reading(survey.path(), |progress| {
            survey.measure(0..survey.chunking().chunk_count(), progress)?;
            if let [first, others @ ..] = &survey.wrong_headers()[..] {
                let more = match others.len() {
                    0 => String::new(),
                    count => format!(" and {count} more"),
                };
                progress.note(format!(
                    "The bounds in the header of {}{more} are wrong, and were not used.",
                    first.display()
                ));
            }
            Ok(())
        })
    }

    /// Once it has been read, says what reading it whole would have.
    pub fn note_withheld(&self, survey: &Survey) {
        if let (count @ 1.., is_all) = survey.withheld_count() {
            let note = format_args!(
                "{}: Searches and tools leave out {}{} marked as withheld.",
                survey.path().display(),
                if is_all { "" } else { "at least " },
                counted(count, "point")
            );
            console::remark("note", note);
        }
    }

    /// For scratch files: beside the output, which has room for such sizes, or else in the cache,
    /// since the temporary folder may be in memory.
    fn scratch_folder(&self, output: Option<&Output>) -> PathBuf {
        let beside =
            output.and_then(|it| Some(std::path::absolute(it.path()).ok()?.parent()?.to_owned()));
        let folder = self.streaming.parts.clone().or(beside);
        let folder = folder.or_else(|| crate::data::cache::folder("scratch"));
        let is_there = |folder: &PathBuf| std::fs::create_dir_all(folder).is_ok();
        folder.filter(is_there).unwrap_or_else(std::env::temp_dir)
    }
}

/// Hands over what `make` makes of each batch of these chunks, in order, while the next is read.
pub fn for_each_batch<T: Send>(
    survey: &Survey,
    chunks: impl IntoIterator<Item = usize>,
    progress: &Progress,
    make: impl Fn(std::ops::Range<usize>) -> Result<T> + Sync,
    mut take: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let batches = survey.batches(chunks);
    progress.begin("Streaming", batches.len() as u64);
    parallel::one_ahead(batches, make, |made| {
        take(made)?;
        Ok(progress.advance(1).map_err(crate::compute::Error::from)?)
    })
}

/// The rows by which a survey's frame is chosen. If it needs a projection, those are the ones that would
/// choose it in memory.
pub fn framing_rows(survey: &Survey, context: &Context) -> Result<Dataset> {
    let sample = &survey.sample().cloud;
    let own = Conversion::into_own_frame("", sample, &Progress::default());
    if !own.is_some_and(|it| it.projects()) {
        return Ok(sample.clone());
    }
    let chunking = survey.chunking();
    let rows = Vec::from_iter(spread_rows(chunking.len() as usize, geo::FRAMING_ROWS));
    let chunk_of = |&row: &usize| chunking.chunk_of(row as u64);
    let each = context.reading(survey.path(), |progress| {
        parallel::try_map(rows.chunk_by(|a, b| chunk_of(a) == chunk_of(b)), |rows| {
            let chunk = chunk_of(&rows[0]);
            let first = chunking.rows_of(chunk).start as usize;
            let places = Vec::from_iter(rows.iter().map(|row| (row - first) as u32));
            Ok(survey.read(chunk..chunk + 1, progress)?.select(&places))
        })
    })?;
    Ok(concatenate_alike(&Vec::from_iter(&each)))
}

/// A measured survey in its frame.
pub fn searched<'a>(
    survey: &'a Survey,
    frame: &'a Measured,
    context: &Context,
) -> Result<SearchedSurvey<'a>> {
    let refuse = |cause| Error::unsuitable(survey.path(), cause);
    let searched =
        context.watch(|run| survey.searched_in(frame.conversion.as_ref(), &run.progress));
    let searched = searched.map_err(crate::compute::Error::from)?;
    let Bounds { min, max } = searched.extent();
    if (0..3).any(|axis| min[axis] < -LARGEST_COORDINATE || max[axis] > LARGEST_COORDINATE) {
        return Err(refuse(
            "it has coordinates beyond 1e13, as no-data values are, and cannot be searched exactly \
             while it is streamed. Leave those out with `nearwalk crop`",
        ));
    }
    Ok(searched)
}

/// `nearwalk convert`. Gives the number of rows.
pub fn convert(
    survey: &Survey,
    output: &Output,
    change: impl Fn(Dataset) -> Result<Dataset> + Sync,
    context: &Context,
) -> Result<u64> {
    let chunking = survey.chunking();
    context.watch(|run| {
        io::write_in_parts(output, chunking.len(), &run.progress, |sink| {
            let read = |chunks| change(survey.read(chunks, &run.progress)?);
            let chunks = 0..chunking.chunk_count();
            for_each_batch(survey, chunks, &run.progress, read, |cloud| {
                Ok(sink(io::Part {
                    cloud,
                    ..io::Part::default()
                })?)
            })
        })
    })
}

/// Says that a share is done.
pub fn report_share(context: &Context) -> Result<()> {
    let [own, all] = context.streaming.share.unwrap_or([0, 1]);
    let facts = serde_json::json!({ "share": own + 1, "shares": all });
    context.print(&facts, &format!("Share {} of {all} is done", own + 1))
}
