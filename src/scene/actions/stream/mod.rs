//! Keeps what a streamed layer shows in step with the camera and the selection.
//!
//! The layer shows the union of three extracts: an overview, which grows as the tiles are read one
//! after another; the `detail` in front of the camera; and the selection's `neighbourhood`. Reading
//! the tiles also checks their headers' bounds, on which searches rely until then.

mod detail;
mod guard;
mod neighbourhood;
mod open;

use std::collections::HashMap;
use std::sync::Arc;

pub use detail::load_region;
pub use guard::check;
pub use open::{needs_streaming, read};

use super::neighbours::Query;
use crate::compute::search::spacing_within;
use crate::data::{Bounds, Progress};
use crate::io::{Extract, Survey, Thinning};
use crate::render::Clip;
use crate::scene::context::Context;
use crate::scene::error::Result;
use crate::scene::jobs::{Task, Tracked};
use crate::scene::model::{Layer, LayerId, Notice, Pair, Selection, file_name};

/// The overview grows by this many rows of the survey for each thread, which take a second or two.
const ROWS_IN_A_STEP: usize = 4 << 20;

#[derive(Default)]
pub struct Streams(HashMap<LayerId, Stream>);

struct Stream {
    survey: Arc<Survey>,
    overview: Extract,
    /// By chunk: whether the overview has had it.
    is_read: Vec<bool>,
    is_paused: bool,
    /// Of the survey, once a chunk has been read.
    spacing: Option<f64>,
    detail: Option<Extract>,
    in_view: Tracked<Option<Clip>>,
    neighbourhood: Option<neighbourhood::Found>,
    /// The selection's row, how often one was made, the query, and how many tiles were known to be
    /// wrong or damaged.
    asked: Tracked<Option<(u64, u64, Query, usize)>>,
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

    /// The rows just beyond the selection's neighbours, once those are shown.
    pub(super) fn surroundings(&self, layer: &Layer) -> Option<Vec<u32>> {
        Some(
            self.0
                .get(&layer.id())?
                .neighbourhood
                .as_ref()?
                .surroundings_in(layer),
        )
    }

    pub(super) fn set_paused(&mut self, cx: &mut Context, id: LayerId, is_paused: bool) {
        cx.jobs.cancel_task(&Task::Overview(id));
        if let Some(stream) = self.0.get_mut(&id) {
            stream.is_paused = is_paused;
        }
    }

    /// After an undo, which may have cancelled their jobs.
    pub(super) fn repeat(&mut self) {
        for stream in self.0.values_mut() {
            stream.in_view.forget();
            stream.asked.forget();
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
            stream.show(cx, &layer);
            stream.grow_overview(cx, &layer);
        }
    }
}

impl Stream {
    fn new(survey: &Arc<Survey>) -> Self {
        Self {
            survey: Arc::clone(survey),
            overview: survey.sample().clone(),
            is_read: vec![false; survey.chunking().chunk_count()],
            is_paused: false,
            spacing: None,
            detail: None,
            in_view: Tracked::default(),
            neighbourhood: None,
            asked: Tracked::default(),
            is_stale: false,
            gaps_told: 0,
            wrong_told: 0,
        }
    }

    fn overview_share(&self) -> f64 {
        self.survey.most_drawn() as f64 / 2.0 / self.survey.chunking().len() as f64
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

    /// Reads the next chunks, from the camera outwards, unless something more urgent is under way.
    fn grow_overview(&mut self, cx: &mut Context, layer: &Layer) {
        let id = layer.id();
        let others = [
            Task::Overview(id),
            Task::Detail(id),
            Task::Sample(id),
            Task::Neighbours,
        ];
        let is_busy = others.iter().any(|task| cx.jobs.is_running(task));
        if self.is_paused || is_busy || !self.is_read.contains(&false) {
            return;
        }
        let (survey, target) = (Arc::clone(&self.survey), cx.scene.camera.target);
        let (min, max) = (target, target);
        let centre = layer.in_own_coordinates(Clip { min, max }).centre();
        let chunks = self.next_chunks(centre);
        let thinning = Thinning {
            share: self.overview_share(),
            within: Bounds::EVERYTHING,
        };
        let (overview, has_spacing) = (self.overview.clone(), self.spacing.is_some());
        let conversion = layer.frame.conversion.clone();
        let read = move |progress: &Progress| {
            let of_chunk = |chunk| survey.thinned(chunk, thinning, false, progress);
            let more = survey.extract(&chunks, u64::MAX, progress, of_chunk)?;
            let first = (!has_spacing).then(|| survey.read_and_keep(chunks[0], progress).ok());
            let spacing = first
                .flatten()
                .and_then(|cloud| cloud.positions.clone())
                .map(|own| {
                    let points = conversion.map_or(Arc::clone(&own), |it| it.positions(&own));
                    spacing_within(&points, |_, _| true)
                });
            Ok((Extract::union(&[&overview, &more]), chunks, spacing))
        };
        let done = self.is_read.iter().filter(|&&is_read| is_read).count();
        let title = format!(
            "Reading {} ({}%)",
            layer.name,
            100 * done / self.is_read.len()
        );
        cx.request_for(
            Task::Overview(id),
            title,
            read,
            move |this: &mut Streams, _, read| {
                if let Some(stream) = this.0.get_mut(&id) {
                    let (overview, chunks, spacing) = read;
                    chunks
                        .into_iter()
                        .for_each(|chunk| stream.is_read[chunk] = true);
                    stream.overview = overview;
                    stream.spacing = stream.spacing.or(spacing);
                    stream.is_stale = true;
                }
                Ok(())
            },
        );
    }

    /// They ascend. Whole parts come together, so that the picture fills in by tiles and not by strips.
    fn next_chunks(&self, centre: [f64; 3]) -> Vec<usize> {
        let (survey, chunking) = (&self.survey, self.survey.chunking());
        let unread = chunking
            .parts()
            .iter()
            .filter(|it| !self.is_read[it.end - 1]);
        let mut parts =
            Vec::from_iter(unread.map(|it| (survey.bounds(it.start).squared_gap(centre), it)));
        parts.sort_by(|a, b| a.0.total_cmp(&b.0));
        // The first step is short, since it tells the spacing.
        let threads = if self.spacing.is_some() {
            rayon::current_num_threads()
        } else {
            0
        };
        let (mut chunks, mut rows) = (Vec::new(), 0);
        for (_, part) in parts {
            chunks.extend(part.clone());
            rows += part
                .clone()
                .map(|chunk| chunking.len_of(chunk))
                .sum::<usize>();
            if rows >= threads * ROWS_IN_A_STEP {
                break;
            }
        }
        chunks.sort_unstable();
        chunks
    }

    /// Gives the layer the rows of all three extracts, and those that are selected.
    fn show(&mut self, cx: &mut Context, layer: &Layer) {
        let id = layer.id();
        if !self.is_stale || cx.jobs.is_running(&Task::Show(id)) {
            return;
        }
        self.is_stale = false;
        let mut extracts = vec![self.overview.clone()];
        extracts.extend(self.detail.clone());
        extracts.extend(self.neighbourhood.as_ref().map(|it| it.extract.clone()));
        let (survey, selected) = (Arc::clone(&self.survey), selected_rows(cx, layer));
        let (name, frame) = (layer.name.clone(), layer.frame.clone());
        let spacing = self
            .spacing
            .or(layer.spaces.main.as_ref().map(|it| it.spacing()));
        let make = move |progress: &Progress| {
            let is_there = |row: &u64| extracts.iter().any(|it| it.rows.binary_search(row).is_ok());
            let mut lacking = Vec::from_iter(selected.into_iter().filter(|row| !is_there(row)));
            lacking.sort_unstable();
            extracts.push(survey.rows(&lacking, progress)?);
            let all = Extract::union(&Vec::from_iter(&extracts));
            Layer::of_extract(name, all, frame, spacing.unwrap_or(1.0), progress)
        };
        let title = format!("Drawing {}", layer.name);
        cx.request_for(
            Task::Show(id),
            title,
            make,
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
        if places.is_none() && self.survey.gaps().is_empty() {
            self.is_stale = true;
            return Ok(());
        }
        cx.scene.get_mut(id)?.show_rows_of(shown);
        if !selected.is_empty() {
            let places = places.unwrap_or_default();
            cx.scene.selection = places.first().map(|&row| Selection::new(id, row));
            cx.scene.pair = places.get(1).map(|&row| Pair::new(row));
            self.is_stale |= !self.show_neighbourhood(cx, id);
        }
        Ok(())
    }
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
