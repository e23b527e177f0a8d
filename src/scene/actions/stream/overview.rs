//! The picture of the whole survey. It is skimmed first, and then read from the camera outwards.

use std::sync::Arc;

use super::{Stream, Streams, read_step};
use crate::compute::search::spacing_within;
use crate::data::{Bounds, Progress};
use crate::geo::Conversion;
use crate::io::{Extract, Survey, Thinning};
use crate::scene::context::Context;
use crate::scene::jobs::Task;
use crate::scene::model::Layer;

/// The chunks that are skimmed, in a few seconds. Each pass takes those between the ones before.
const MOST_SKIMMED: usize = 4096;
const PASSES: usize = 3;
/// The overview grows by this many rows of the survey for each thread, which take a second or two.
const ROWS_IN_A_STEP: usize = 4 << 20;
/// Growth by less than this share of what is shown waits for more, since all is prepared anew.
const LEAST_GROWTH: f64 = 0.02;

pub struct Overview {
    /// The chunks of each pass that is still to come, the next one last.
    passes: Vec<Vec<usize>>,
    /// In all passes.
    skimmed_chunks: usize,
    /// The sample, and what the passes so far gave.
    runs: Extract,
    /// Those, evened out.
    pub skimmed: Extract,
    /// A share of the chunks that have been read.
    pub thinned: Extract,
    is_read: Vec<bool>,
    /// The rows of `thinned` when it was last shown.
    shown: usize,
}

impl Overview {
    pub fn new(survey: &Survey) -> Self {
        let count = survey.chunking().chunk_count();
        let stride = count.div_ceil(MOST_SKIMMED);
        let mut passes = vec![Vec::new(); PASSES];
        for (number, chunk) in (0_usize..).zip((0..count).step_by(stride)) {
            passes[(number.trailing_zeros() as usize).min(PASSES - 1)].push(chunk);
        }
        Self {
            passes,
            skimmed_chunks: count.div_ceil(stride),
            runs: survey.sample().clone(),
            skimmed: survey.sample().clone(),
            thinned: survey.sample().select(&[]),
            is_read: vec![false; count],
            shown: 0,
        }
    }

    /// Of the survey's rows, once all are read.
    pub fn share(survey: &Survey) -> f64 {
        survey.most_drawn() as f64 / 2.0 / survey.chunking().len() as f64
    }

    /// Whether the first pass is over.
    pub fn has_begun(&self) -> bool {
        self.passes.len() < PASSES
    }

    pub fn is_skimmed(&self) -> bool {
        self.passes.is_empty()
    }

    /// They ascend. Whole parts come together, so that the picture fills in by tiles and not by strips.
    fn next_chunks(&self, survey: &Survey, centre: [f64; 3]) -> Vec<usize> {
        let chunking = survey.chunking();
        let parts = chunking.parts();
        let mut unread = Vec::from_iter((0..self.is_read.len()).filter(|&it| !self.is_read[it]));
        survey.sort_by_nearness(&mut unread, centre);
        let (mut chunks, mut rows) = (Vec::new(), 0);
        for chunk in unread {
            if rows >= (rayon::current_num_threads() * ROWS_IN_A_STEP) as u64 {
                break;
            }
            if !chunks.contains(&chunk) {
                let part = &parts[parts.partition_point(|part| part.end <= chunk)];
                let own = chunking.rows(part.clone());
                chunks.extend(part.clone());
                rows += own.end - own.start;
            }
        }
        chunks.sort_unstable();
        chunks
    }
}

/// In one chunk.
fn spacing_of(
    survey: &Survey,
    conversion: Option<&Conversion>,
    progress: &Progress,
) -> Option<f64> {
    let chunks = survey.chunks_within(Bounds::EVERYTHING);
    // The first chunks of COPC are the sparsest.
    let mut chunks = chunks[chunks.len() / 2..].iter();
    let cloud = chunks.find_map(|&chunk| survey.read_and_keep(chunk, progress).ok())?;
    let own = cloud.positions.as_ref()?;
    let points = conversion.map_or(Arc::clone(own), |it| it.positions(own));
    Some(spacing_within(&points, |_, _| true))
}

impl Stream {
    /// Starts the next pass.
    pub(super) fn skim(&mut self, cx: &mut Context, layer: &Layer) {
        let Some(chunks) = self.overview.passes.last().cloned() else {
            return;
        };
        let (id, survey) = (layer.id(), Arc::clone(&self.survey));
        let count = self.overview.skimmed_chunks;
        let steps = [
            count - self.overview.passes.iter().map(Vec::len).sum::<usize>(),
            count,
        ];
        let (runs, spacing) = (self.overview.runs.clone(), self.spacing);
        let conversion = layer.frame.conversion.clone();
        let read = move |progress: &Progress| {
            let most = (survey.most_drawn() as usize / 8 / count).max(1);
            let of_chunk = |chunk| survey.skimmed(chunk, most, progress);
            let more = read_step(&survey, &chunks, steps, progress, of_chunk)?;
            let runs = Extract::union(&[&runs, &more]);
            let spacing = spacing.or_else(|| spacing_of(&survey, conversion.as_ref(), progress));
            Ok((runs.evened(count / 8), runs, spacing))
        };
        cx.request_for(
            Task::Overview(id),
            format!("Skimming {}", layer.name),
            read,
            move |this: &mut Streams, _, read| {
                if let Some(stream) = this.0.get_mut(&id) {
                    let overview = &mut stream.overview;
                    (overview.skimmed, overview.runs, stream.spacing) = read;
                    overview.passes.pop();
                    stream.is_stale = true;
                }
                Ok(())
            },
        );
    }

    /// Starts to read the next chunks, if any are left.
    pub(super) fn grow_overview(&mut self, cx: &mut Context, layer: &Layer) {
        let is_read = &self.overview.is_read;
        let (done, count) = (is_read.iter().filter(|&&it| it).count(), is_read.len());
        if done == count {
            return;
        }
        let (id, survey) = (layer.id(), Arc::clone(&self.survey));
        let centre = layer.own_point(cx.scene.camera.target);
        let chunks = self.overview.next_chunks(&survey, centre);
        let thinning = Thinning {
            share: Overview::share(&survey),
            within: Bounds::EVERYTHING,
        };
        let thinned = self.overview.thinned.clone();
        let read = move |progress: &Progress| {
            let of_chunk = |chunk| survey.thinned(chunk, thinning, false, progress);
            let more = read_step(&survey, &chunks, [done, count], progress, of_chunk)?;
            Ok((Extract::union(&[&thinned, &more]), chunks))
        };
        cx.request_for(
            Task::Overview(id),
            format!("Reading {}", layer.name),
            read,
            move |this: &mut Streams, cx, (thinned, chunks): (Extract, Vec<usize>)| {
                let Some(stream) = this.0.get_mut(&id) else {
                    return Ok(());
                };
                let overview = &mut stream.overview;
                chunks.iter().for_each(|&it| overview.is_read[it] = true);
                let is_whole = done + chunks.len() == count;
                let growth = (thinned.rows.len() - overview.shown) as f64;
                if is_whole || growth >= LEAST_GROWTH * cx.scene.get(id)?.dataset.len() as f64 {
                    overview.shown = thinned.rows.len();
                    stream.is_stale = true;
                }
                overview.thinned = thinned;
                if is_whole {
                    stream.detail.replan();
                }
                Ok(())
            },
        );
    }
}
