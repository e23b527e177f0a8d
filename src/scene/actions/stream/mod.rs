//! Keeps what a streamed layer shows in step with the camera and the selection.
//!
//! The layer shows the union of some extracts: the `overview`, which grows as the tiles are read one
//! after another; the `detail` in front of the camera; and the selection's `neighbourhood`. Reading
//! the tiles also checks their headers' bounds, on which searches rely until then. One thing is read
//! at a time, and the most urgent first.

mod detail;
mod guard;
mod neighbourhood;
mod open;
mod overview;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use detail::Detail;
pub use detail::load_region;
pub use guard::check;
use neighbourhood::Nearest;
pub use open::{needs_streaming, read};
use overview::Overview;

use crate::data::Progress;
use crate::io::{self, Extract, Survey};
use crate::scene::context::Context;
use crate::scene::error::{JobError, Result};
use crate::scene::jobs::Task;
use crate::scene::model::{Layer, LayerId, Notice, Pair, Selection, file_name};

/// The picture waits this long for a check of neighbours. That of one large file takes minutes.
const SHORT_CHECK: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Streams(HashMap<LayerId, Stream>);

struct Stream {
    survey: Arc<Survey>,
    overview: Overview,
    detail: Detail,
    nearest: Nearest,
    is_paused: bool,
    /// Of the survey, once a chunk has been read.
    spacing: Option<f64>,
    /// Whether the layer lacks rows that it should show.
    is_stale: bool,
    gaps_told: usize,
    wrong_told: usize,
}

/// How far a streamed layer has been read.
pub struct StreamStatus {
    /// The share of the chunks whose bounds are measured, and no longer a header's word.
    pub checked: f64,
    pub is_paused: bool,
}

impl Streams {
    pub fn status(&self, id: LayerId) -> Option<StreamStatus> {
        let stream = self.0.get(&id)?;
        let (survey, gaps) = (&stream.survey, stream.survey.gaps());
        let is_checked = |chunk: &usize| {
            survey.is_measured(*chunk) || gaps.iter().any(|gap| gap.chunks.contains(chunk))
        };
        let count = survey.chunking().chunk_count();
        Some(StreamStatus {
            checked: (0..count).filter(is_checked).count() as f64 / count as f64,
            is_paused: stream.is_paused,
        })
    }

    /// Whether a layer's selection has only the nearest points of those read so far, or none yet.
    pub fn lacks_exact_neighbours(&self, id: LayerId) -> bool {
        self.0.get(&id).is_some_and(|it| !it.nearest.are_exact())
    }

    /// Whether its exact neighbours are known, and wait only for their rows to be shown.
    pub fn awaits_rows(&self, id: LayerId) -> bool {
        self.0
            .get(&id)
            .is_some_and(|it| it.nearest.are_known() && !it.nearest.are_exact())
    }

    /// The rows just beyond the selection's neighbours, once those are shown.
    pub(super) fn surroundings(&self, layer: &Layer) -> Option<Vec<u32>> {
        self.0.get(&layer.id())?.nearest.surroundings_in(layer)
    }

    pub(super) fn set_paused(&mut self, cx: &mut Context, id: LayerId, is_paused: bool) {
        cancel_reading(cx, id);
        if let Some(stream) = self.0.get_mut(&id) {
            stream.is_paused = is_paused;
            stream.detail.is_paused = is_paused;
            stream.is_stale = true;
        }
    }

    /// After an undo, which may have cancelled their jobs.
    pub(super) fn repeat(&mut self) {
        for stream in self.0.values_mut() {
            stream.nearest.repeat();
            stream.is_stale = true;
        }
    }

    pub(super) fn sync(&mut self, cx: &mut Context) {
        let is_current = |id: &LayerId, stream: &mut Stream| {
            let survey = cx.scene.layer(*id).and_then(Layer::survey);
            survey.is_some_and(|survey| Arc::ptr_eq(survey, &stream.survey))
        };
        self.0.retain(is_current);
        let streamed = cx.scene.visible_layers().filter(|it| it.survey().is_some());
        for layer in Vec::from_iter(streamed.cloned()) {
            let Some(survey) = layer.survey() else {
                continue;
            };
            let stream = self
                .0
                .entry(layer.id())
                .or_insert_with(|| Stream::new(survey));
            stream.tell_of_faults(cx, &layer);
            stream.follow_selection(cx, &layer);
            stream.follow_camera(cx, &layer);
            if !cx.jobs.is_running(&Task::Neighbours) {
                stream.show(cx, &layer);
                stream.read_on(cx, &layer);
            }
        }
    }
}

impl Stream {
    fn new(survey: &Arc<Survey>) -> Self {
        Self {
            survey: Arc::clone(survey),
            overview: Overview::new(survey),
            detail: Detail::default(),
            nearest: Nearest::default(),
            is_paused: false,
            spacing: None,
            is_stale: false,
            gaps_told: 0,
            wrong_told: 0,
        }
    }

    fn tell_of_faults(&mut self, cx: &mut Context, layer: &Layer) {
        let (gaps, wrong) = (self.survey.gaps(), self.survey.wrong_headers());
        if gaps.len() > self.gaps_told {
            let lines = gaps
                .iter()
                .map(|gap| format!("{}: {}.", file_name(&gap.path), gap.cause));
            let text = Vec::from_iter(lines.rev().take(4)).join("\n");
            let title = format!("{} is shown with gaps", layer.name);
            cx.notices.post(Notice::note(title, text));
        }
        if wrong.len() > self.wrong_told {
            let names = Vec::from_iter(wrong.iter().take(4).map(|it| file_name(it))).join(", ");
            let text = format!(
                "Points lie outside the bounds that these declare: {names}. Searches go by the points."
            );
            cx.notices.post(Notice::note(
                format!("{} has wrong headers", layer.name),
                text,
            ));
        }
        (self.gaps_told, self.wrong_told) = (gaps.len(), wrong.len());
    }

    /// Starts the most urgent step of reading, unless one is under way.
    fn read_on(&mut self, cx: &mut Context, layer: &Layer) {
        let id = layer.id();
        let check = cx
            .jobs
            .running()
            .iter()
            .find(|it| it.key == Task::Check(id));
        let check = check.map(|job| job.age());
        let steps = [Task::Overview(id), Task::Detail(id), Task::Sample(id)];
        if steps.iter().any(|task| cx.jobs.is_running(task))
            || check.is_some_and(|age| age < SHORT_CHECK)
        {
            return;
        }
        let has_begun = self.overview.has_begun() || self.is_paused;
        if has_begun && self.detail.has_steps() {
            self.read_detail(cx, layer);
        } else if !self.is_paused && !self.overview.is_skimmed() {
            self.skim(cx, layer);
        } else if !self.is_paused && check.is_none() {
            self.grow_overview(cx, layer);
        }
    }

    /// Work that gives a layer with the rows of the overview and the detail, those that are selected,
    /// and any that it is given.
    fn showing(
        &self,
        cx: &Context,
        layer: &Layer,
    ) -> impl FnOnce(Option<Extract>, &Progress) -> Result<Layer, JobError> + Send + use<> {
        let mut extracts = vec![self.overview.skimmed.clone(), self.overview.thinned.clone()];
        extracts.extend(self.detail.extracts().cloned());
        let (survey, selected) = (Arc::clone(&self.survey), selected_rows(cx, layer));
        let spacing = layer.spaces.main.as_ref().map(|it| it.spacing());
        let (spacing, layer) = (self.spacing.or(spacing), layer.clone());
        move |more, progress| {
            extracts.extend(more);
            let is_there = |row: &u64| extracts.iter().any(|it| it.rows.binary_search(row).is_ok());
            let mut lacking = Vec::from_iter(selected.into_iter().filter(|row| !is_there(row)));
            lacking.sort_unstable();
            extracts.push(survey.rows(&lacking, progress)?);
            let all = Extract::union(&Vec::from_iter(&extracts));
            layer.with_extract(all, spacing.unwrap_or(1.0), progress)
        }
    }

    fn show(&mut self, cx: &mut Context, layer: &Layer) {
        let id = layer.id();
        if !self.is_stale || cx.jobs.is_running(&Task::Show(id)) {
            return;
        }
        self.is_stale = false;
        let (showing, nearest) = (self.showing(cx, layer), self.nearest.extract().cloned());
        cx.request_for(
            Task::Show(id),
            format!("Drawing {}", layer.name),
            move |progress: &Progress| showing(nearest, progress),
            move |this: &mut Streams, cx, shown| {
                this.0
                    .get_mut(&id)
                    .map_or(Ok(()), |stream| stream.take(cx, id, &shown))
            },
        );
    }

    /// Puts other rows in the layer, and finds the selection among them.
    fn take(&mut self, cx: &mut Context, id: LayerId, shown: &Layer) -> Result {
        let selected = selected_rows(cx, cx.scene.get(id)?);
        let places = selected.iter().map(|&row| shown.place_of_row(row));
        let places = places.collect::<Option<Vec<_>>>();
        // A row that was selected meanwhile must not vanish, unless its tile has.
        let gaps = self.survey.gaps();
        let is_lost = |&row: &u64| {
            let chunk = self.survey.chunking().chunk_of(row);
            gaps.iter().any(|gap| gap.chunks.contains(&chunk))
        };
        if places.is_none() && !selected.iter().any(is_lost) {
            self.is_stale = true;
            return Ok(());
        }
        cx.scene.get_mut(id)?.show_rows_of(shown);
        if !selected.is_empty() {
            let places = places.unwrap_or_default();
            cx.scene.selection = places.first().map(|&row| Selection::new(id, row));
            cx.scene.pair = places.get(1).map(|&row| Pair::new(row));
            self.is_stale |= !self.nearest.list(cx, id);
        }
        Ok(())
    }
}

/// Frees the cores for something more urgent. What has been decoded is not all lost: its bounds are
/// measured, and the detail's chunks stay at hand.
fn cancel_reading(cx: &mut Context, id: LayerId) {
    cx.jobs.cancel_task(&Task::Overview(id));
    cx.jobs.cancel_task(&Task::Detail(id));
}

/// Extracts from some chunks, as one step after `done` of a longer reading's `count`, which the bar
/// shows.
fn read_step(
    survey: &Survey,
    chunks: &[usize],
    [done, count]: [usize; 2],
    progress: &Progress,
    of_chunk: impl Fn(usize) -> Result<Extract, io::Error> + Sync,
) -> Result<Extract, io::Error> {
    progress.begin("Reading tiles", count as u64);
    _ = progress.advance(done as u64);
    survey.extract(chunks, u64::MAX, &progress.part(), |chunk| {
        _ = progress.advance(1);
        of_chunk(chunk)
    })
}

/// The selection and any second row, by their numbers in the survey.
fn selected_rows(cx: &Context, layer: &Layer) -> Vec<u64> {
    let selection = cx
        .scene
        .selection
        .as_ref()
        .filter(|it| it.layer == layer.id());
    let second = selection.and(cx.scene.pair.as_ref()).map(|pair| pair.row);
    let places = selection.map(|it| it.row).into_iter().chain(second);
    places.map(|place| layer.row_number(place)).collect()
}
