//! Places rows that have no positions. A layout runs in turns, so that the user can watch it come
//! to rest.

mod arrange;
mod turns;

use std::collections::HashMap;
use std::time::Instant;

pub use self::arrange::{Arrangement, arrange};
use self::turns::{LayoutRun, Method, Turn};
use super::layers;
use crate::compute::layout::Layout;
use crate::compute::project::{Umap, UmapSettings, pca};
use crate::compute::{Backend, Run, Timed, Timings};
use crate::data::Progress;
use crate::scene::context::Context;
use crate::scene::error::{ActionError, JobError, Result};
use crate::scene::jobs::{Identity, Task};
use crate::scene::model::{Layer, LayerId, Notice, Projection, SavedLayout};
use crate::tools::{self, Params};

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

type Resume = Box<dyn FnOnce(&Run) -> Result<LayoutRun, JobError> + Send>;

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
            turn.run.postpone(since.elapsed());
            show_turn(cx, id, turn)?;
        }
        Ok(())
    }

    pub(super) fn sync(&mut self, cx: &mut Context) {
        // One that was paused or stopped is drawn as one at rest is.
        for layer in &mut cx.scene.layers {
            arrange::renew_plot(layer);
            if layer.placement.is_moving() && !cx.jobs.is_running(&Task::Layout(layer.id())) {
                let positions = &mut layer.placement.positions;
                *positions = positions.take().map(|positions| positions.moving(false));
            }
        }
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
        // The positions just put back may have been dragged from the file's.
        None => {
            let frame = cx.scene.get(id)?.frame.apart;
            move_to_frame(cx, id, frame)
        }
        Some(dim) if !saved.is_at_rest => lay_out(cx, id, dim),
        Some(_) => Ok(()),
    }
}

/// Places the rows afresh: by the layer's projection if it has one, and otherwise by its graph.
pub fn lay_out(cx: &mut Context, id: LayerId, dim: usize) -> Result {
    let layer = cx.scene.get_mut(id)?;
    if let Some(projection) = layer.placement.projection {
        return project(cx, id, projection, dim);
    }
    let graph = layer.graph.clone().ok_or(ActionError::NoGraph)?;
    let placement = &mut layer.placement;
    placement.plot = None;
    // A pin means nothing in another space.
    if placement.layout_dim != Some(dim) {
        placement.pins = Default::default();
    }
    let layout = Layout::with_settings(graph, dim, placement.forces).pinning(layer.pins());
    move_to_frame(cx, id, Some(id))?;
    start(cx, id, dim, move |_| {
        Ok(untimed(Method::Forces(layout.into())))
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
    let params = layer.projection_params(cx.settings);
    let settings = tools::project::settings(&params);
    start(cx, id, dim, move |run| {
        let index = features.whole();
        Ok(match projection {
            Projection::Pca => untimed(Method::Pca(pca(index.points(), dim, 0, &run.progress)?)),
            Projection::Umap => Umap::new(index, &UmapSettings { dim, ..settings }, run)?
                .map(|umap| Method::Umap(umap.into())),
        })
    })
}

/// Changes some of the settings of a layer's UMAP, and starts that afresh.
pub fn set_umap(cx: &mut Context, id: LayerId, changed: Params) -> Result {
    let placement = &mut cx.scene.get_mut(id)?.placement;
    let dim = placement.layout_dim.unwrap_or(2);
    let mut params = placement.umap.clone();
    params.0.extend(changed.0);
    let completed = params.completed(&tools::project::TOOL, || 1.0)?;
    let settings = tools::project::settings(&completed);
    settings.check().map_err(tools::Error::from)?;
    let earlier = std::mem::replace(&mut placement.umap, params);
    let started = project(cx, id, Projection::Umap, dim);
    if started.is_err() {
        cx.scene.get_mut(id)?.placement.umap = earlier;
    }
    started
}

fn untimed(value: Method) -> Timed<Method> {
    let timings = Timings::new(Backend::Cpu);
    Timed { value, timings }
}

pub fn use_file_positions(cx: &mut Context, id: LayerId) -> Result {
    let layer = cx.scene.get_mut(id)?;
    layer.set_positions(layer.framed.clone().ok_or(ActionError::NoCoordinates)?);
    let frame = layer.frame.apart;
    layer.placement.restart(None);
    layer.placement.pins = Default::default();
    layer.placement.plot = None;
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
    begin: impl FnOnce(&Run) -> Result<Timed<Method>, JobError> + Send + 'static,
) -> Result {
    let layer = cx.scene.get_mut(id)?;
    layer.placement.restart(Some(dim));
    let projected = layer.is_projected().then(|| layer.dataset.clone());
    cx.jobs.cancel_task(&Task::Layout(id));
    cx.view.follow(id);
    let first = move |run: &Run| Ok(LayoutRun::new(begin(run)?, projected));
    request_turn(cx, id, Box::new(first))
}

fn request_turn(cx: &mut Context, id: LayerId, resume: Resume) -> Result {
    let title = format!("Laying out {}", cx.scene.get(id)?.name);
    let device = cx.settings.devices.leading();
    let work = move |progress: &Progress| {
        let progress = progress.clone();
        let run = Run { device, progress };
        Ok(resume(&run)?.take_turn(&run)?)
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
    // Some may have been dragged since the layout started.
    layer.move_rows(&Vec::from_iter(layer.pins()));
    if let Some(searcher) = searcher {
        layer.spaces.set_second(searcher);
    }
    if let Some(cause) = run.notes.last().filter(|_| has_left_gpu) {
        cx.notices
            .post(Notice::note("The layout goes on without the GPU", cause));
    }
    cx.view.keep_framed(cx.scene, id);
    if !run.is_at_rest() {
        return request_turn(cx, id, Box::new(move |_| Ok(run)));
    }
    if let Some(measurement) = run.measurement() {
        cx.measurements.record(Task::Layout(id), measurement);
    }
    Ok(())
}
