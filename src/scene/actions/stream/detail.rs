//! The points in front of the camera: thinned to be drawn, or all of them as a layer of their own.

use std::sync::Arc;

use super::{Stream, Streams};
use crate::data::{Bounds, Progress};
use crate::io::{Survey, Thinning};
use crate::render::Clip;
use crate::scene::actions::layers;
use crate::scene::context::Context;
use crate::scene::error::{ActionError, Result};
use crate::scene::jobs::Task;
use crate::scene::model::{Camera, Layer, LayerId, Up, numbered};

/// Detail that is not this much denser than the overview is not worth reading.
const LEAST_GAIN: f64 = 2.0;
/// The sizes of detail that are tried, against the view. A slanting view sees beyond its own square,
/// and a smaller box than these would be a speck in it.
const SCALES: [f64; 5] = [4.0, 2.0, 1.0, 0.5, 0.25];

/// A square column around the camera's target that fills the view. It moves and grows in steps, so
/// that most movements leave it as it is.
fn in_view(camera: &Camera, aspect: f64) -> Option<Clip> {
    let seen = camera.spread(camera.distance) / camera.focal_length(2.0) * aspect.max(1.0);
    let half = ((1.25 * seen).log2() * 2.0).ceil() / 2.0;
    let half = Some(half.exp2()).filter(|half| half.is_normal())?;
    let mut column = Clip::EVERYTHING;
    for axis in (0..3).filter(|&axis| axis != camera.up.axis()) {
        let middle = (camera.target[axis] / (half / 4.0)).round() * (half / 4.0);
        (column.min[axis], column.max[axis]) = (middle - half, middle + half);
    }
    Some(column)
}

/// As seen from above.
fn scaled(mut within: Bounds, up: Up, scale: f64) -> Bounds {
    for axis in (0..3).filter(|&axis| axis != up.axis()) {
        let growth = (within.max[axis] - within.min[axis]) * (scale - 1.0) / 2.0;
        within.min[axis] -= growth;
        within.max[axis] += growth;
    }
    within
}

/// The chunks for as much detail around a box as can be kept, and how to thin them.
fn plan(
    survey: &Survey,
    within: Bounds,
    up: Up,
    overview_share: f64,
) -> Option<(Vec<usize>, Thinning)> {
    SCALES.into_iter().find_map(|scale| {
        let within = scaled(within, up, scale);
        let chunks = survey.chunks_within(within);
        let rows = chunks
            .iter()
            .map(|&chunk| survey.chunking().len_of(chunk) as u64);
        let inside: f64 = chunks
            .iter()
            .map(|&chunk| survey.rows_within(chunk, within))
            .sum();
        let share = (survey.most_drawn() as f64 / 2.0 / inside).min(1.0);
        // What lies beyond the view must not thin what is in it.
        let least = if scale > 1.0 {
            1.0
        } else {
            LEAST_GAIN * overview_share
        };
        let is_worth = share >= least.min(1.0);
        (is_worth && rows.sum::<u64>() <= survey.most_kept_rows())
            .then_some((chunks, Thinning { share, within }))
    })
}

impl Stream {
    pub(super) fn follow_camera(&mut self, cx: &mut Context, layer: &Layer) {
        let id = layer.id();
        let clip = cx.scene.region.shown().unwrap_or(Clip::EVERYTHING);
        let column = in_view(&cx.scene.camera, cx.view.aspect).map(|it| it.intersection(clip));
        if cx.view.is_flying() || !self.in_view.update(column) {
            return;
        }
        // What it has read stays at hand for the next.
        cx.jobs.cancel_task(&Task::Detail(id));
        let within = column
            .filter(|it| !it.is_empty())
            .map(|it| layer.in_own_coordinates(it));
        let Some((chunks, thinning)) =
            within.and_then(|it| plan(&self.survey, it, cx.scene.camera.up, self.overview_share()))
        else {
            return;
        };
        let survey = Arc::clone(&self.survey);
        let read = move |progress: &Progress| {
            let of_chunk = |chunk| survey.thinned(chunk, thinning, true, progress);
            let detail = survey.extract(&chunks, u64::MAX, progress, of_chunk)?;
            // Points may crowd where the boxes promised few.
            let step = (detail.rows.len() as u64)
                .div_ceil(survey.most_drawn())
                .max(1);
            let places = (0..detail.rows.len() as u32).step_by(step as usize);
            Ok(if step > 1 {
                detail.select(&Vec::from_iter(places))
            } else {
                detail
            })
        };
        cx.jobs.cancel_task(&Task::Overview(id));
        let title = "Reading what is in view";
        cx.request_for(
            Task::Detail(id),
            title,
            read,
            move |this: &mut Streams, _, detail| {
                if let Some(stream) = this.0.get_mut(&id) {
                    stream.detail = Some(detail);
                    stream.is_stale = true;
                }
                Ok(())
            },
        );
    }
}

/// Shows an ordinary layer in place of a streamed one, with all of its points in the clip, or
/// without one in view.
pub fn load_region(cx: &mut Context, id: LayerId) -> Result {
    let source = cx.scene.get(id)?.clone();
    let survey = Arc::clone(source.survey().ok_or(ActionError::NoFile)?);
    let region = cx.scene.region.shown();
    let region = region.or_else(|| in_view(&cx.scene.camera, cx.view.aspect));
    let within = source.in_own_coordinates(region.unwrap_or(Clip::EVERYTHING));
    let load = move |progress: &Progress| {
        let most = survey.weight().most_rows(survey.budget()) / 2;
        let thinning = Thinning { share: 1.0, within };
        let chunks = survey.chunks_within(within);
        let of_chunk = |chunk| survey.thinned(chunk, thinning, false, progress);
        let extract = survey.extract(&chunks, most, progress, of_chunk)?;
        if survey
            .gaps()
            .iter()
            .any(|gap| gap.bounds.is_none_or(|it| it.touches(&within)))
        {
            progress.note("It may lack the points of a tile that cannot be read.");
        }
        if !(0..survey.chunking().chunk_count()).all(|it| survey.is_measured(it))
            && survey.gaps().is_empty()
        {
            progress.note(
                "Tiles that have not been read yet were taken to lie where their headers say.",
            );
        }
        let name = format!("Region of {}", source.name);
        Layer::prepare(name, numbered(extract), source.frame.clone(), progress)
    };
    cx.jobs.cancel_task(&Task::Overview(id));
    cx.request(
        Task::Sample(id),
        "Loading the region",
        load,
        move |cx, layer| layers::add_instead(cx, id, layer).map(drop),
    );
    Ok(())
}
