//! The points in front of the camera: thinned to be drawn, or all of them as a layer of their own.

use std::sync::Arc;

use super::{Overview, Stream, Streams, cancel_reading, read_step};
use crate::data::{Bounds, Progress};
use crate::io::{Extract, Survey, Thinning};
use crate::render::Clip;
use crate::scene::actions::layers;
use crate::scene::context::Context;
use crate::scene::error::{ActionError, Result};
use crate::scene::jobs::{Task, Tracked};
use crate::scene::model::{Camera, Layer, LayerId, Up, numbered};

/// Detail that is not this much denser than the overview is not worth reading.
const LEAST_GAIN: f64 = 2.0;
/// A slanting view sees beyond its own square, so detail reaches up to this many doublings of that.
const MOST_DOUBLINGS: i32 = 5;
/// The first step reads this many rows for each thread, in a moment. Each later one doubles what has
/// been read.
const ROWS_IN_FIRST_STEP: u64 = 400_000;

#[derive(Default)]
pub struct Detail {
    /// The column, and the clip.
    in_view: Tracked<(Option<Clip>, Clip)>,
    plan: Option<Plan>,
    /// What the plan has given so far.
    present: Option<Extract>,
    /// What earlier views had, the oldest first. It stays until the plan is done, so that no hole opens.
    earlier: Vec<Extract>,
    /// Until the view changes.
    pub is_paused: bool,
}

struct Plan {
    focus: Focus,
    /// The nearest first.
    chunks: Vec<usize>,
    done: usize,
}

/// A thinning whose share is that within `core`. Beyond it the points lie further apart in step with
/// their distance, as perspective needs.
#[derive(Clone, Copy)]
struct Focus {
    thinning: Thinning,
    core: Bounds,
}

/// Half of the view's longer side, at the camera's target.
fn half_seen(camera: &Camera, aspect: f64) -> f64 {
    camera.spread(camera.distance) / camera.focal_length(2.0) * aspect.max(1.0)
}

/// A square column that stands on a point.
fn column(middle: [f64; 3], half: f64, up: Up) -> Clip {
    let mut column = Clip::EVERYTHING;
    for axis in (0..3).filter(|&axis| axis != up.axis()) {
        (column.min[axis], column.max[axis]) = (middle[axis] - half, middle[axis] + half);
    }
    column
}

/// A column that fills the view. It moves and grows in steps, so that most movements leave it as it is.
fn in_view(camera: &Camera, aspect: f64) -> Option<Clip> {
    let half = (((1.25 * half_seen(camera, aspect)).log2() * 2.0).ceil() / 2.0).exp2();
    let middle = camera
        .target
        .map(|at| (at / (half / 4.0)).round() * (half / 4.0));
    half.is_normal().then(|| column(middle, half, camera.up))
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

impl Focus {
    fn takes(&self, row: u64, point: [f64; 3]) -> bool {
        let Bounds { min, max } = self.core;
        let beyond = |axis: usize| {
            let gap = (min[axis] - point[axis]).max(point[axis] - max[axis]);
            2.0 * gap / (max[axis] - min[axis])
        };
        // Along an axis without ends that is NaN, which `max` passes over.
        let scale = 1.0 + (0..3).map(beyond).fold(0.0, f64::max);
        let share = self.thinning.share / (scale * scale);
        self.thinning.within.contains(point)
            && Thinning {
                share,
                ..self.thinning
            }
            .takes(row)
    }
}

impl Plan {
    /// As much detail in and around `core` as can be kept, unless it would add little.
    fn of(survey: &Survey, core: Bounds, clip: Bounds, up: Up, centre: [f64; 3]) -> Option<Self> {
        let most = survey.most_kept_rows();
        let around = |scale| {
            let Clip { min, max } = Clip::from(scaled(core, up, scale)).intersection(clip.into());
            Bounds { min, max }
        };
        let (mut within, mut chunks) = (Bounds::EMPTY, Vec::new());
        // What a share of 1 would take, and all that lie within.
        let (mut taken, mut inside) = (0.0, 0.0);
        for scale in (0..=MOST_DOUBLINGS).map(|doublings| 2_f64.powi(doublings)) {
            within = around(scale);
            chunks = survey.chunks_within(within);
            let rows: f64 = chunks
                .iter()
                .map(|&it| survey.rows_within(it, within))
                .sum();
            taken += (rows - inside) * (2.0 / (scale * scale)).min(1.0);
            inside = rows;
            if inside >= most as f64 {
                break;
            }
        }
        let share = survey.most_drawn() as f64 / 2.0 / taken.max(1.0);
        if chunks.is_empty() || share < LEAST_GAIN * Overview::share(survey) {
            return None;
        }
        // Any unread chunk of one large file may be in view, so there the likeliest must do.
        let in_view = around(1.0);
        survey.sort_by_nearness(&mut chunks, centre);
        chunks.sort_by_cached_key(|&chunk| !survey.bounds(chunk).touches(&in_view));
        chunks.truncate(count_within(survey, &chunks, most));
        let thinning = Thinning { share, within };
        Some(Self {
            focus: Focus { thinning, core },
            chunks,
            done: 0,
        })
    }

    fn next_chunks(&self, survey: &Survey) -> &[usize] {
        let rows = rayon::current_num_threads() as u64 * ROWS_IN_FIRST_STEP;
        let left = &self.chunks[self.done..];
        let count = count_within(survey, left, rows.min(survey.most_kept_rows() / 8));
        &left[..count.max(self.done).min(left.len())]
    }
}

/// How many of the first chunks have no more than `most` rows, but at least one.
fn count_within(survey: &Survey, chunks: &[usize], most: u64) -> usize {
    let mut rows = 0;
    let fits = |&&chunk: &&usize| {
        rows += survey.chunking().len_of(chunk) as u64;
        rows <= most
    };
    chunks.iter().take_while(fits).count().max(1)
}

impl Detail {
    pub fn extracts(&self) -> impl Iterator<Item = &Extract> {
        self.earlier.iter().chain(&self.present)
    }

    pub fn has_steps(&self) -> bool {
        !self.is_paused && self.is_unfinished()
    }

    fn is_unfinished(&self) -> bool {
        self.plan
            .as_ref()
            .is_some_and(|it| it.done < it.chunks.len())
    }

    /// Once it is known where all chunks lie.
    pub fn replan(&mut self) {
        self.in_view.forget();
    }

    /// Says whether that took rows away.
    fn drop_earlier_if_done(&mut self) -> bool {
        !self.is_unfinished() && !std::mem::take(&mut self.earlier).is_empty()
    }
}

impl Stream {
    pub(super) fn follow_camera(&mut self, cx: &mut Context, layer: &Layer) {
        let (camera, detail) = (cx.scene.camera, &mut self.detail);
        let clip = cx.scene.region.shown().unwrap_or(Clip::EVERYTHING);
        let column = in_view(&camera, cx.view.aspect);
        if cx.view.is_flying() || !detail.in_view.update((column, clip)) {
            return;
        }
        detail.plan = column.filter(|_| !clip.is_empty()).and_then(|column| {
            let [core, clip] = [column, clip].map(|it| layer.in_own_coordinates(it));
            Plan::of(
                &self.survey,
                core,
                clip,
                camera.up,
                layer.own_point(camera.target),
            )
        });
        detail.is_paused = false;
        detail.earlier.extend(detail.present.take());
        let later_rows = |all: &[Extract]| {
            all.iter()
                .skip(1)
                .map(|it| it.rows.len() as u64)
                .sum::<u64>()
        };
        while later_rows(&detail.earlier) > self.survey.most_drawn() / 2 {
            detail.earlier.remove(0);
        }
        self.is_stale |= detail.drop_earlier_if_done();
        cx.jobs.cancel_task(&Task::Detail(layer.id()));
        if detail.has_steps() && self.overview.has_begun() {
            cancel_reading(cx, layer.id());
        }
    }

    /// Starts the plan's next step.
    pub(super) fn read_detail(&mut self, cx: &mut Context, layer: &Layer) {
        let Some(plan) = &self.detail.plan else {
            return;
        };
        let (id, survey) = (layer.id(), Arc::clone(&self.survey));
        let mut chunks = plan.next_chunks(&survey).to_vec();
        chunks.sort_unstable();
        let (mut focus, steps) = (plan.focus, [plan.done, plan.chunks.len()]);
        let (done, present) = (plan.done + chunks.len(), self.detail.present.clone());
        let read = move |progress: &Progress| {
            let of_chunk =
                |chunk| survey.filtered(chunk, true, progress, |row, at| focus.takes(row, at));
            let more = read_step(&survey, &chunks, steps, progress, of_chunk)?;
            if more.rows.is_empty() {
                return Ok(None);
            }
            let mut all = Extract::union(&Vec::from_iter(present.iter().chain([&more])));
            // Points may crowd where the boxes promised few.
            while all.rows.len() as u64 > survey.most_drawn() {
                focus.thinning.share /= 2.0;
                all = all.filtered(|row, at| focus.takes(row, at));
            }
            Ok(Some((all, focus)))
        };
        cx.request_for(
            Task::Detail(id),
            "Reading what is in view",
            read,
            move |this: &mut Streams, _, grown| {
                if let Some(stream) = this.0.get_mut(&id)
                    && let Some(plan) = &mut stream.detail.plan
                {
                    plan.done = done;
                    if let Some((all, focus)) = grown {
                        (stream.detail.present, plan.focus) = (Some(all), focus);
                        stream.is_stale = true;
                    }
                    stream.is_stale |= stream.detail.drop_earlier_if_done();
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
    let camera = &cx.scene.camera;
    let seen = column(camera.target, half_seen(camera, cx.view.aspect), camera.up);
    let within = source.in_own_coordinates(cx.scene.region.shown().unwrap_or(seen));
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
    cancel_reading(cx, id);
    cx.request(
        Task::Sample(id),
        "Loading the region",
        load,
        move |cx, layer| layers::add_instead(cx, id, layer).map(drop),
    );
    Ok(())
}
