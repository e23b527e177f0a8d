//! The selection's neighbours, among all of a survey's rows.
//!
//! The few chunks that are likely to hold them are searched first, and what those give is shown at
//! once. If the ball around that reaches other chunks, a check then reads and searches them too.

use std::sync::Arc;

use super::{Stream, Streams, cancel_reading};
use crate::compute::search::Neighbourhood;
use crate::compute::search::streamed::{Balls, Neighbour, StreamedSearch};
use crate::compute::{self, Device, Run};
use crate::data::{Bounds, Chunked, Matrix, Progress};
use crate::geo::Conversion;
use crate::io::{Extract, Survey};
use crate::scene::actions::neighbours::{Query, surrounding_count};
use crate::scene::context::Context;
use crate::scene::error::JobError;
use crate::scene::jobs::{Task, Tracked};
use crate::scene::model::{Ball, Layer, LayerId};

/// The first search takes this many of the nearest chunks, beside the point's own and those next to it.
const LIKELY_CHUNKS: usize = 4;

#[derive(Default)]
pub struct Nearest {
    asked: Option<Question>,
    /// The last that a check was started for, which the user may have cancelled.
    checked: Tracked<Question>,
    found: Option<Found>,
    /// Whether the selection has that list.
    is_listed: bool,
}

#[derive(Clone, Copy, PartialEq)]
struct Question {
    row: u64,
    query: Query,
    selections_made: u64,
    /// How many tiles were known to be wrong or damaged.
    faults: usize,
}

#[derive(Clone)]
struct Search {
    question: Question,
    centre: Matrix,
    survey: Arc<Survey>,
    conversion: Option<Conversion>,
    /// By chunk: whether it is searched.
    is_among: Vec<bool>,
}

/// By the rows' numbers in the survey.
struct Found {
    search: Search,
    /// The neighbours, then those that a cap dropped, and then the surroundings.
    nearest: Vec<Neighbour>,
    kept: usize,
    inside: usize,
    /// All of those rows, and the selected one.
    extract: Extract,
    /// The chunks that were not searched, and may hold neighbours.
    unchecked: Vec<usize>,
    /// Whether it has too few points to say how far the neighbours reach.
    is_short: bool,
}

impl Stream {
    pub(super) fn follow_selection(&mut self, cx: &mut Context, layer: &Layer) {
        let id = layer.id();
        let selection = cx.scene.selection.as_ref().filter(|it| it.layer == id);
        let (Some(selection), Some(searcher)) = (selection, &layer.spaces.main) else {
            self.nearest = Nearest::default();
            return cx.jobs.cancel_task(&Task::Check(id));
        };
        // Until then, the radius suits only the sample.
        let is_spacing_due = match self.spacing {
            Some(spacing) => spacing != searcher.spacing(),
            None => !self.overview.has_begun() && !self.is_paused,
        };
        if cx.settings.by_radius && is_spacing_due {
            self.nearest = Nearest::default();
            return;
        }
        let question = Question {
            row: layer.row_number(selection.row),
            query: Query::of(cx.settings, layer, searcher),
            selections_made: cx.scene.selections_made,
            faults: self.gaps_told + self.wrong_told,
        };
        if self.nearest.asked.replace(question) == Some(question) {
            return self.check(cx, id);
        }
        let search = Search {
            question,
            centre: searcher.whole().points().select(&[selection.row]),
            survey: Arc::clone(&self.survey),
            conversion: layer.frame.conversion.clone(),
            is_among: vec![false; self.survey.chunking().chunk_count()],
        };
        let point = layer.own_point(search.centre.position(0));
        let (showing, layer) = (self.showing(cx, layer), layer.clone());
        let find = move |progress: &Progress| {
            let likely = search.likely_chunks(point);
            let found = search.with(&likely, true, progress)?;
            // A job of its own would keep the list back for a frame.
            let lacks = |&row: &u64| layer.place_of_row(row).is_none();
            let is_needed = found.extract.rows.iter().any(lacks);
            let shown = is_needed.then(|| showing(Some(found.extract.clone()), progress));
            Ok((found, shown.transpose()?))
        };
        cancel_reading(cx, id);
        cx.jobs.cancel_task(&Task::Check(id));
        self.postpone_showing(cx, id);
        cx.request_for(
            Task::Neighbours,
            "Reading the neighbours",
            find,
            move |this: &mut Streams, cx, (found, shown): (Found, Option<Layer>)| {
                let Some(stream) = this.0.get_mut(&id) else {
                    return Ok(());
                };
                stream.nearest.found = Some(found);
                match shown {
                    Some(shown) => stream.take(cx, id, &shown)?,
                    None => stream.is_stale |= !stream.nearest.list(cx, id),
                }
                Ok(())
            },
        );
    }

    /// Starts to search the chunks that the first search left in doubt.
    fn check(&mut self, cx: &mut Context, id: LayerId) {
        let nearest = &mut self.nearest;
        let Some(found) = nearest.found.as_ref().filter(|it| !it.unchecked.is_empty()) else {
            return;
        };
        let question = found.search.question;
        if nearest.asked != Some(question) || !nearest.checked.update(question) {
            return;
        }
        let (search, unchecked) = (found.search.clone(), found.unchecked.clone());
        let is_short = found.is_short;
        let check = move |progress: &Progress| {
            let mut found = search.with(&unchecked, !is_short, progress)?;
            // A header may have turned out wrong, or a tile damaged.
            while !found.unchecked.is_empty() {
                found = found
                    .search
                    .with(&found.unchecked, !found.is_short, progress)?;
            }
            Ok(found)
        };
        cx.request_for(
            Task::Check(id),
            "Checking the neighbours",
            check,
            move |this: &mut Streams, cx, found| {
                if let Some(stream) = this.0.get_mut(&id) {
                    stream.nearest.found = Some(found);
                    if !stream.nearest.list(cx, id) {
                        stream.postpone_showing(cx, id);
                        stream.is_stale = true;
                    }
                }
                Ok(())
            },
        );
    }

    /// Rows that are on their way to the layer would lack the neighbours.
    fn postpone_showing(&mut self, cx: &mut Context, id: LayerId) {
        self.is_stale |= cx.jobs.is_running(&Task::Show(id));
        cx.jobs.cancel_task(&Task::Show(id));
    }
}

impl Nearest {
    pub fn repeat(&mut self) {
        self.asked = None;
        self.checked.forget();
    }

    pub fn are_known(&self) -> bool {
        let is_final =
            |it: &Found| it.unchecked.is_empty() && self.asked == Some(it.search.question);
        self.found.as_ref().is_some_and(is_final)
    }

    /// In the selection.
    pub fn are_exact(&self) -> bool {
        self.is_listed && self.are_known()
    }

    pub fn extract(&self) -> Option<&Extract> {
        self.found.as_ref().map(|it| &it.extract)
    }

    pub fn surroundings_in(&self, layer: &Layer) -> Option<Vec<u32>> {
        let found = self.found.as_ref().filter(|_| self.is_listed)?;
        let beyond = found.nearest[found.inside..].iter();
        Some(beyond.filter_map(|it| layer.place_of_row(it.row)).collect())
    }

    /// Gives the selection its neighbours. False if the layer lacks some of their rows.
    pub fn list(&mut self, cx: &mut Context, id: LayerId) -> bool {
        self.is_listed = false;
        let Some((found, (selection, layer))) = self.found.as_ref().zip(cx.scene.selected()) else {
            return true;
        };
        let Question { row, query, .. } = found.search.question;
        if layer.id() != id || layer.row_number(selection.row) != row {
            return true;
        }
        let placed = |it: &Neighbour| Some((layer.place_of_row(it.row)?, it.distance));
        let Some(nearest) = found.nearest.iter().map(placed).collect::<Option<Vec<_>>>() else {
            return false;
        };
        if let Some(selection) = &mut cx.scene.selection {
            let metric = query.metric;
            selection.neighbours = nearest[..found.kept].to_vec();
            selection.dropped = nearest[found.kept..found.inside].to_vec();
            selection.ball = match query.neighbourhood {
                Neighbourhood::Radius { radius, .. } => Some(Ball { radius, metric }),
                Neighbourhood::Knn(_) => None,
            };
        }
        self.is_listed = true;
        true
    }
}

impl Search {
    /// `point` is in the survey's coordinates.
    fn likely_chunks(&self, point: [f64; 3]) -> Vec<usize> {
        let mut chunks = self.survey.chunks_within(Bounds::EVERYTHING);
        self.survey.sort_by_nearness(&mut chunks, point);
        let own = self.survey.chunking().chunk_of(self.question.row);
        let is_likely =
            |&(rank, chunk): &(usize, usize)| rank < LIKELY_CHUNKS || chunk.abs_diff(own) <= 1;
        let ranked = chunks.into_iter().enumerate();
        ranked.filter(is_likely).map(|(_, chunk)| chunk).collect()
    }

    /// Searches these chunks too. With `reads_all` they are first measured side by side, under a
    /// bar. Without it only those are read that the search comes to.
    fn with(
        mut self,
        chunks: &[usize],
        reads_all: bool,
        progress: &Progress,
    ) -> Result<Found, JobError> {
        chunks.iter().for_each(|&chunk| self.is_among[chunk] = true);
        loop {
            // A tile that fails becomes a gap, which the next try goes round.
            let gaps = self.survey.gaps();
            let is_sound = |chunk: &usize| !gaps.iter().any(|gap| gap.chunks.contains(chunk));
            let ahead = chunks
                .iter()
                .copied()
                .filter(|it| reads_all && is_sound(it));
            let measured = self.survey.measure(ahead, progress).map_err(JobError::from);
            match measured.and_then(|()| self.run(progress)) {
                Err(_) if self.survey.gaps().len() > gaps.len() => {}
                found => return found,
            }
        }
    }

    fn run(&self, progress: &Progress) -> Result<Found, JobError> {
        let Question { row, query, .. } = self.question;
        let cloud = self.survey.searched(self.conversion.as_ref()).ok_or(
            "A streamed layer is searched only in its own projected system. Load a region of it first.",
        )?;
        // One query is never worth a transfer.
        let run = Run {
            device: Device::Cpu,
            progress: progress.clone(),
        };
        let among = cloud.only(&self.is_among);
        let others = |neighbourhood| -> compute::Result<_> {
            let search = StreamedSearch {
                cloud: &among,
                neighbourhood,
                metric: query.metric,
            };
            let mut list = search.find(&self.centre, &run)?.value.lists.remove(0);
            list.retain(|it| it.row != row);
            Ok(list)
        };
        let inside = match query.neighbourhood {
            Neighbourhood::Knn(k) => k,
            Neighbourhood::Radius { radius, .. } => {
                others(Neighbourhood::Radius { radius, cap: None })?.len()
            }
        };
        let nearest = others(Neighbourhood::Knn(inside + surrounding_count(inside) + 1))?;
        let reach = match query.neighbourhood {
            Neighbourhood::Knn(k) => nearest.get(k - 1).map_or(f64::INFINITY, |it| it.distance),
            Neighbourhood::Radius { radius, .. } => radius,
        };
        let ball = Balls::new(&self.centre, vec![reach]);
        let is_in_doubt = |&chunk: &usize| {
            !self.is_among[chunk] && !ball.reaching(cloud.bounds(chunk)).is_empty()
        };
        let inside = inside.min(nearest.len());
        let mut rows = Vec::from_iter(nearest.iter().map(|it| it.row).chain([row]));
        rows.sort_unstable();
        let extract = self.survey.rows(&rows, progress)?;
        if nearest
            .iter()
            .any(|it| extract.rows.binary_search(&it.row).is_err())
        {
            return Err("A tile could not be read.".into());
        }
        Ok(Found {
            search: self.clone(),
            kept: inside.min(query.neighbourhood.most().unwrap_or(inside)),
            inside,
            nearest,
            extract,
            unchecked: (0..self.is_among.len()).filter(is_in_doubt).collect(),
            is_short: reach.is_infinite(),
        })
    }
}
