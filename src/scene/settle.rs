//! Places rows that have no positions, in turns, so that they settle while the user watches.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::jobs::Fault;
use super::{Details, Layer, LayerId, Searcher, Space, Task, Workspace};
use crate::compute::layout::Layout;
use crate::compute::project::{Embedding, pca};
use crate::compute::search::{Metric, Queries, Search};
use crate::compute::{self, Run};
use crate::data::{Matrix, Progress};

/// No faster than this, so that a small graph unfolds visibly instead of jumping into place.
const STEPS_A_SECOND: f64 = 300.0;
/// Turns lengthen between these as the layout ages: nodes move less by then, and a slow frame must not hold it up.
const SHORTEST_TURN: Duration = Duration::from_millis(30);
const LONGEST_TURN: Duration = Duration::from_secs(2);

/// How a feature matrix gets its positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Projection {
    Pca,
    /// The UMAP-style layout of each row's nearest neighbours.
    Umap,
}

enum Motion {
    Forces(Box<Layout>),
    Embedding(Embedding),
    Still(Matrix),
}

impl Motion {
    fn step(&mut self, run: &Run) -> compute::Result<()> {
        run.progress.check()?;
        match self {
            Self::Forces(layout) => _ = layout.step(run)?,
            Self::Embedding(embedding) => embedding.step(),
            Self::Still(_) => {}
        }
        Ok(())
    }

    fn is_settled(&self) -> bool {
        match self {
            Self::Forces(layout) => layout.is_settled(),
            Self::Embedding(embedding) => embedding.is_settled(),
            Self::Still(_) => true,
        }
    }

    fn positions(&self) -> Matrix {
        match self {
            Self::Forces(layout) => layout.positions(),
            Self::Embedding(embedding) => embedding.positions(),
            Self::Still(positions) => positions.clone(),
        }
    }
}

#[derive(Default)]
pub(super) enum Pause {
    #[default]
    Off,
    /// The turn under way will be held, unseen.
    Asked,
    /// A finished turn, and since when it has waited.
    Holding(Box<Settling>, Instant),
}

impl Clone for Pause {
    /// There is one layout to resume, and a copy of the layer's details does not get it.
    fn clone(&self) -> Self {
        Self::Off
    }
}

pub(super) struct Settling {
    motion: Motion,
    /// A copy of the layer, whose new extent can be measured off the window's thread.
    draft: Layer,
    /// Of a projection's latest positions.
    searcher: Option<Searcher>,
    started: Instant,
    steps: usize,
}

type Resume = Box<dyn FnOnce(&Progress) -> Result<Settling, Fault> + Send>;

impl Settling {
    fn take_turn(mut self, run: &Run) -> compute::Result<Self> {
        let end = Instant::now() + (self.started.elapsed() / 3).clamp(SHORTEST_TURN, LONGEST_TURN);
        loop {
            self.motion.step(run)?;
            self.steps += 1;
            let is_ahead = self.steps as f64 > self.started.elapsed().as_secs_f64() * STEPS_A_SECOND;
            if self.motion.is_settled() || is_ahead || Instant::now() > end {
                let positions = Arc::new(self.motion.positions());
                self.draft.set_positions(Arc::clone(&positions));
                self.searcher = self.draft.is_projected().then(|| Searcher::new(positions, &self.draft.dataset));
                return Ok(self);
            }
        }
    }
}

impl Workspace {
    pub(super) fn lay_out(&mut self, id: LayerId, dim: usize) {
        if let Some(projection) = self.details.get(&id).and_then(|details| details.projection) {
            self.project(id, projection, dim);
        } else if let Some(graph) = self.scene.layer(id).and_then(|layer| layer.graph.clone()) {
            self.move_to_frame(id, Some(id));
            self.start_settling(id, dim, move |_| Ok(Motion::Forces(Layout::new(graph, dim, 0).into())));
        }
    }

    pub(super) fn project(&mut self, id: LayerId, projection: Projection, dim: usize) {
        let Some(details) = self.details.get_mut(&id).filter(|details| details.projection.is_some()) else { return };
        let Some(features) = details.features().cloned() else { return };
        details.projection = Some(projection);
        // Under the dot product, the longest rows would be everyone's neighbours.
        let metric = Some(self.settings.feature_metric).filter(|&metric| metric != Metric::Dot);
        let (metric, device) = (metric.unwrap_or(Metric::Cosine), self.settings.devices.leading());
        self.start_settling(id, dim, move |progress| {
            let start = pca(features.whole().points(), dim, 0, progress)?;
            if projection == Projection::Pca {
                return Ok(Motion::Still(start));
            }
            let (search, run) = (Search { metric, ..Queries::All.into() }, Run { device, progress: progress.clone() });
            let neighbours = features.whole().knn(search, Embedding::USUAL_K, &run)?.value;
            // Remarks on the device belong to the timings.
            progress.take_notes();
            Ok(Motion::Embedding(Embedding::new(&neighbours, &start, dim, 0)))
        });
    }

    pub(super) fn pause_layout(&mut self, id: LayerId, paused: bool) {
        let is_running = self.is_running(&Task::Layout(id));
        let Some(details) = self.details.get_mut(&id).filter(|_| is_running || !paused) else { return };
        let wanted = if paused { Pause::Asked } else { Pause::Off };
        if let Pause::Holding(mut settling, since) = std::mem::replace(&mut details.pause, wanted) {
            // Or the layout would race to make up for the pause.
            settling.started += since.elapsed();
            self.show_turn(id, *settling);
        }
    }

    pub(super) fn use_file_positions(&mut self, id: LayerId) {
        let (Some(layer), Some(details)) = (self.scene.layer_mut(id), self.details.get_mut(&id)) else { return };
        let Some(positions) = layer.dataset.positions.clone() else { return };
        layer.set_positions(positions);
        details.place_afresh(None);
        (details.projection, details.parked) = (None, None);
        self.jobs.cancel(|task| *task == Task::Layout(id));
        self.move_to_frame(id, None);
        self.frame_new_layer();
    }

    /// A layout has a frame of reference of its own, where a file's positions share that of other files.
    pub(super) fn move_to_frame(&mut self, id: LayerId, frame: Option<LayerId>) {
        if let Some(details) = self.details.get_mut(&id).filter(|details| details.frame != frame) {
            details.frame = frame;
            self.bring_forward(id);
        }
    }

    fn start_settling(
        &mut self,
        id: LayerId,
        dim: usize,
        start: impl FnOnce(&Progress) -> Result<Motion, Fault> + Send + 'static,
    ) {
        let (Some(draft), Some(details)) = (self.scene.layer(id).cloned(), self.details.get_mut(&id)) else { return };
        details.place_afresh(Some(dim));
        self.jobs.cancel(|task| *task == Task::Layout(id));
        self.view.follow(id);
        let begin = move |progress: &Progress| {
            Ok(Settling { motion: start(progress)?, draft, searcher: None, started: Instant::now(), steps: 0 })
        };
        self.request_turn(id, Box::new(begin));
    }

    fn request_turn(&mut self, id: LayerId, resume: Resume) {
        let Some(layer) = self.scene.layer(id) else { return };
        let device = self.settings.devices.leading();
        let turn = move |progress: &Progress| {
            let settling = resume(progress)?.take_turn(&Run { device, progress: progress.clone() })?;
            // The timings panel already says where CUDA cannot run.
            progress.take_notes();
            Ok(settling)
        };
        self.request(Task::Layout(id), format!("Laying out {}", layer.name), turn, move |this, settling| {
            match this.details.get_mut(&id).filter(|details| details.is_layout_paused()) {
                Some(details) => details.pause = Pause::Holding(Box::new(settling), Instant::now()),
                None => this.show_turn(id, settling),
            }
        });
    }

    fn show_turn(&mut self, id: LayerId, mut settling: Settling) {
        let (Some(layer), Some(details)) = (self.scene.layer_mut(id), self.details.get_mut(&id)) else { return };
        layer.copy_positions_from(&settling.draft);
        settling.searcher.take().into_iter().for_each(|searcher| details.set_second_searcher(searcher));
        let moves_neighbours = layer.is_projected() && details.space != Space::Features;
        self.keep_framed(id);
        if !settling.motion.is_settled() {
            self.request_turn(id, Box::new(move |_| Ok(settling)));
        } else if moves_neighbours {
            self.request_neighbours();
            self.refresh_distances();
        }
    }
}

impl Details {
    pub(super) fn place_afresh(&mut self, layout_dim: Option<usize>) {
        (self.layout_dim, self.pause, self.placement) = (layout_dim, Pause::Off, Arc::default());
    }

    pub fn is_layout_paused(&self) -> bool {
        !matches!(self.pause, Pause::Off)
    }
}
