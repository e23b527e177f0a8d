//! Places rows that have no positions. A layout runs in turns, so that the user can watch it come
//! to rest.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::layers;
use crate::compute::layout::Layout;
use crate::compute::project::{Embedding, pca};
use crate::compute::search::{Metric, Queries, Search};
use crate::compute::{self, Backend, Phase, Run, Timings};
use crate::data::{Dataset, Matrix, Progress};
use crate::scene::context::Context;
use crate::scene::error::{ActionError, JobError, Result};
use crate::scene::jobs::{Identity, Measurement, Task};
use crate::scene::model::{Layer, LayerId, Notice, Positions, Projection, SavedLayout, Searcher};

/// No faster than this, so that a small graph unfolds visibly instead of jumping into place.
const STEPS_A_SECOND: f64 = 300.0;
/// Turns lengthen between these as the layout ages: nodes move less by then, and a slow frame must
/// not hold it up.
const SHORTEST_TURN: Duration = Duration::from_millis(30);
const LONGEST_TURN: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Layouts {
    paused: HashMap<LayerId, Pause>,
}

struct Pause {
    /// Of the placement that was paused. A new layout is not.
    epoch: Identity<()>,
    /// The turn that ended during the pause, unseen, and since when it has waited.
    held: Option<(Turn, Instant)>,
}

enum Method {
    ForceAtlas(Box<Layout>),
    Umap(Embedding),
    Pca(Matrix),
}

/// A layout between its turns.
struct LayoutRun {
    method: Method,
    /// Present if the positions are a feature matrix's projection, which can be searched.
    projected: Option<Dataset>,
    started: Instant,
    steps: usize,
    timings: Timings,
    /// The operator's remarks, such as why it left the GPU.
    notes: Vec<String>,
}

/// What one turn gives.
struct Turn {
    run: LayoutRun,
    positions: Positions,
    searcher: Option<Searcher>,
    has_left_gpu: bool,
}

type Resume = Box<dyn FnOnce(&Progress) -> Result<LayoutRun, JobError> + Send>;

impl Method {
    fn step(&mut self, run: &Run) -> compute::Result<Timings> {
        run.progress.check()?;
        let mut on_cpu = Timings::new(Backend::Cpu);
        match self {
            Self::ForceAtlas(layout) => return layout.step(run),
            Self::Umap(embedding) => on_cpu.measure(Phase::Query, || embedding.step()),
            Self::Pca(_) => {}
        }
        Ok(on_cpu)
    }

    fn is_at_rest(&self) -> bool {
        match self {
            Self::ForceAtlas(layout) => layout.is_at_rest(),
            Self::Umap(embedding) => embedding.is_at_rest(),
            Self::Pca(_) => true,
        }
    }

    fn positions(&self) -> Matrix {
        match self {
            Self::ForceAtlas(layout) => layout.positions(),
            Self::Umap(embedding) => embedding.positions(),
            Self::Pca(positions) => positions.clone(),
        }
    }
}

impl LayoutRun {
    fn take_turn(mut self, run: &Run) -> compute::Result<Turn> {
        let end = Instant::now() + (self.started.elapsed() / 3).clamp(SHORTEST_TURN, LONGEST_TURN);
        let mut has_left_gpu = false;
        loop {
            let step = self.method.step(run)?;
            has_left_gpu |= (self.timings.backend, step.backend) == (Backend::Cuda, Backend::Cpu);
            self.timings.add(&step);
            self.steps += 1;
            let is_ahead =
                self.steps as f64 > self.started.elapsed().as_secs_f64() * STEPS_A_SECOND;
            if self.method.is_at_rest() || is_ahead || Instant::now() > end {
                break;
            }
        }
        for note in run.progress.take_notes() {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        let positions = Arc::new(self.method.positions());
        let searcher = self
            .projected
            .as_ref()
            .map(|dataset| Searcher::new(Arc::clone(&positions), dataset));
        Ok(Turn {
            run: self,
            positions: Positions::new(positions),
            searcher,
            has_left_gpu,
        })
    }

    /// Says where the layout ran, and why. A PCA has no steps to time.
    fn measurement(self) -> Option<Measurement> {
        let title = format!("Layout, {} steps", self.steps);
        let has_steps = !matches!(self.method, Method::Pca(_));
        has_steps.then_some(Measurement {
            title,
            timings: self.timings,
            comparison: None,
            notes: self.notes,
        })
    }
}

impl Layouts {
    pub fn is_paused(&self, layer: LayerId) -> bool {
        self.paused.contains_key(&layer)
    }

    pub(super) fn set_paused(&mut self, cx: &mut Context, id: LayerId, paused: bool) -> Result {
        let epoch = Identity::of(&cx.scene.get(id)?.placement.epoch);
        if paused {
            if cx.jobs.is_running(&Task::Layout(id)) {
                self.paused.insert(id, Pause { epoch, held: None });
            }
        } else if let Some((mut turn, since)) = self.paused.remove(&id).and_then(|pause| pause.held)
        {
            // Or the layout would race to make up for the pause.
            turn.run.started += since.elapsed();
            show_turn(cx, id, turn)?;
        }
        Ok(())
    }

    pub(super) fn sync(&mut self, cx: &Context) {
        let epoch = |layer: &Layer| Identity::of(&layer.placement.epoch);
        self.paused.retain(|&id, pause| {
            cx.scene
                .layer(id)
                .is_some_and(|layer| epoch(layer) == pause.epoch)
        });
    }

    /// Places a graph's nodes by their features.
    pub(super) fn show_embedding(&self, cx: &mut Context, id: LayerId) -> Result {
        let is_at_rest = !cx.jobs.is_running(&Task::Layout(id)) && !self.is_paused(id);
        let layer = cx.scene.get_mut(id)?;
        if !layer.is_graph() {
            return Err(ActionError::NoGraph);
        }
        layer.spaces.features().ok_or(ActionError::NoFeatures)?;
        let placement = &mut layer.placement;
        if placement.saved.is_some() {
            return Ok(());
        }
        let layout_dim = placement.layout_dim;
        placement.saved = Some(SavedLayout {
            positions: placement.positions.clone(),
            layout_dim,
            is_at_rest,
        });
        move_to_frame(cx, id, Some(id))?;
        project(cx, id, Projection::Umap, layout_dim.unwrap_or(2))
    }
}

/// Puts a graph's nodes back where they were before their features placed them.
pub fn hide_embedding(cx: &mut Context, id: LayerId) -> Result {
    let placement = &mut cx.scene.get_mut(id)?.placement;
    let Some(saved) = placement.saved.take() else {
        return Ok(());
    };
    placement.projection = None;
    placement.positions = saved.positions;
    placement.restart(saved.layout_dim);
    cx.jobs.cancel_task(&Task::Layout(id));
    cx.view.frame_new_layer(cx.scene);
    match saved.layout_dim {
        None => use_file_positions(cx, id),
        Some(dim) if !saved.is_at_rest => lay_out(cx, id, dim),
        Some(_) => Ok(()),
    }
}

/// Places the rows afresh: by the layer's projection if it has one, and otherwise by its graph.
pub fn lay_out(cx: &mut Context, id: LayerId, dim: usize) -> Result {
    let layer = cx.scene.get(id)?;
    if let Some(projection) = layer.placement.projection {
        return project(cx, id, projection, dim);
    }
    let graph = layer.graph.clone().ok_or(ActionError::NoGraph)?;
    move_to_frame(cx, id, Some(id))?;
    start(cx, id, dim, move |_| {
        Ok(Method::ForceAtlas(Layout::new(graph, dim, 0).into()))
    })
}

pub fn project(cx: &mut Context, id: LayerId, projection: Projection, dim: usize) -> Result {
    let layer = cx.scene.get_mut(id)?;
    let may_project = layer.placement.projection.is_some() || layer.placement.saved.is_some();
    let features = layer
        .spaces
        .features()
        .filter(|_| may_project)
        .ok_or(ActionError::NoFeatures)?
        .clone();
    layer.placement.projection = Some(projection);
    let metric = match cx.settings.feature_metric {
        // Under the dot product, the longest rows would be everyone's neighbours.
        Metric::Dot => Metric::Cosine,
        metric => metric,
    };
    let device = cx.settings.devices.leading();
    start(cx, id, dim, move |progress| {
        let start = pca(features.whole().points(), dim, 0, progress)?;
        if projection == Projection::Pca {
            return Ok(Method::Pca(start));
        }
        let search = Search {
            metric,
            ..Queries::All.into()
        };
        let run = Run {
            device,
            progress: progress.clone(),
        };
        let neighbours = features
            .whole()
            .knn(search, Embedding::USUAL_K, &run)?
            .value;
        Ok(Method::Umap(Embedding::new(&neighbours, &start, dim, 0)))
    })
}

pub fn use_file_positions(cx: &mut Context, id: LayerId) -> Result {
    let layer = cx.scene.get_mut(id)?;
    layer.set_positions(layer.framed.clone().ok_or(ActionError::NoCoordinates)?);
    let frame = layer.frame.apart;
    layer.placement.restart(None);
    layer.placement.projection = None;
    layer.placement.saved = None;
    cx.jobs.cancel_task(&Task::Layout(id));
    move_to_frame(cx, id, frame)?;
    cx.view.frame_new_layer(cx.scene);
    Ok(())
}

/// A layout has a frame of reference of its own, where a file's positions share that of other
/// files.
fn move_to_frame(cx: &mut Context, id: LayerId, frame: Option<LayerId>) -> Result {
    let earlier = std::mem::replace(&mut cx.scene.get_mut(id)?.placement.frame, frame);
    if earlier == frame {
        Ok(())
    } else {
        layers::bring_forward(cx, id)
    }
}

fn start(
    cx: &mut Context,
    id: LayerId,
    dim: usize,
    begin: impl FnOnce(&Progress) -> Result<Method, JobError> + Send + 'static,
) -> Result {
    let layer = cx.scene.get_mut(id)?;
    layer.placement.restart(Some(dim));
    let projected = layer.is_projected().then(|| layer.dataset.clone());
    cx.jobs.cancel_task(&Task::Layout(id));
    cx.view.follow(id);
    let first = move |progress: &Progress| {
        let method = begin(progress)?;
        let timings = Timings::new(Backend::Cpu);
        Ok(LayoutRun {
            method,
            projected,
            started: Instant::now(),
            steps: 0,
            timings,
            notes: Vec::new(),
        })
    };
    request_turn(cx, id, Box::new(first))
}

fn request_turn(cx: &mut Context, id: LayerId, resume: Resume) -> Result {
    let title = format!("Laying out {}", cx.scene.get(id)?.name);
    let device = cx.settings.devices.leading();
    let work = move |progress: &Progress| {
        Ok(resume(progress)?.take_turn(&Run {
            device,
            progress: progress.clone(),
        })?)
    };
    cx.request_for(
        Task::Layout(id),
        title,
        work,
        move |this: &mut Layouts, cx, turn| match this.paused.get_mut(&id) {
            Some(pause) => {
                pause.held = Some((turn, Instant::now()));
                Ok(())
            }
            None => show_turn(cx, id, turn),
        },
    );
    Ok(())
}

fn show_turn(
    cx: &mut Context,
    id: LayerId,
    Turn {
        run,
        positions,
        searcher,
        has_left_gpu,
    }: Turn,
) -> Result {
    let layer = cx.scene.get_mut(id)?;
    layer.placement.positions = Some(positions);
    if let Some(searcher) = searcher {
        layer.spaces.set_second(searcher);
    }
    if let Some(cause) = run.notes.last().filter(|_| has_left_gpu) {
        cx.notices
            .post(Notice::note("The layout goes on without the GPU", cause));
    }
    cx.view.keep_framed(cx.scene, id);
    if !run.method.is_at_rest() {
        return request_turn(cx, id, Box::new(move |_| Ok(run)));
    }
    if let Some(measurement) = run.measurement() {
        cx.measurements.record(Task::Layout(id), measurement);
    }
    Ok(())
}
