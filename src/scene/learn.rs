//! Trains an embedding on a layer's walks, makes it the layer's features, and places the nodes by it.

use std::sync::{Arc, Mutex, PoisonError};

use super::{Layer, LayerId, Measurement, Projection, Task, Workspace};
use crate::compute::search::Metric;
use crate::compute::walk::Plan;
use crate::compute::{Run, embed};
use crate::data::Progress;

/// Walks from each node in an epoch, and their steps: those of `nearwalk embed`.
const WALKS_PER_NODE: u64 = 10;
const WALK_LENGTH: usize = 80;

/// A run of training, under way or ended.
#[derive(Clone)]
pub struct Training {
    pub p: f64,
    pub q: f64,
    losses: Arc<Mutex<Vec<f64>>>,
}

impl Training {
    /// After each slice of walks so far.
    pub fn losses(&self) -> Vec<f64> {
        self.losses.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

/// How a graph was placed before its embedding took over.
#[derive(Clone)]
pub(super) struct Parked {
    pub layer: Layer,
    pub layout_dim: Option<usize>,
    pub is_settled: bool,
}

impl Workspace {
    pub(super) fn train(&mut self, id: LayerId) {
        let Some(details) = self.details.get_mut(&id) else { return };
        let Some(walker) = details.edges().map(|edges| Arc::clone(&edges.walker)) else { return };
        let (walks, settings, device) = (self.settings.walks, self.studies.embedding, self.settings.devices.leading());
        let losses = Arc::<Mutex<Vec<f64>>>::default();
        details.training = Some(Training { p: walks.p, q: walks.q, losses: Arc::clone(&losses) });
        let train = move |progress: &Progress| {
            let starts = (0..walker.graph().node_count() as u32).collect();
            let plan = Plan { length: WALK_LENGTH, walks_per_start: WALKS_PER_NODE, ..walks.plan(starts) };
            let on_loss = |loss: f32| losses.lock().unwrap_or_else(PoisonError::into_inner).push(loss.into());
            let trained =
                embed::train(&walker, &plan, &settings, &Run { device, progress: progress.clone() }, &on_loss)?;
            let title = format!("Embedding, {} × {}", plan.starts.len(), settings.dim);
            let run = Measurement { title, timings: trained.timings, comparison: None, notes: progress.take_notes() };
            Ok((Arc::new(trained.value), run))
        };
        self.jobs.cancel(|task| *task == Task::Train(id));
        self.request(Task::Train(id), "Training", train, move |this, (vectors, run)| {
            this.record(Task::Train(id), run);
            // A vector's length mostly tells how often its node was visited.
            this.settings.feature_metric = Metric::Cosine;
            this.set_features(id, "Taking in the embedding".to_owned(), move |_, _| Ok(vectors));
        });
    }

    /// Places a graph's nodes by their features, or puts them back where they were.
    pub(super) fn show_embedding(&mut self, id: LayerId, shown: bool) {
        let is_settled = !self.is_running(&Task::Layout(id));
        let (Some(layer), Some(details)) = (self.scene.layer_mut(id), self.details.get_mut(&id)) else { return };
        if shown && details.parked.is_none() && layer.is_graph() && details.features().is_some() {
            let (layout_dim, is_settled) = (details.layout_dim, is_settled && !details.is_layout_paused());
            details.parked = Some(Parked { layer: layer.clone(), layout_dim, is_settled });
            details.projection = Some(Projection::Umap);
            self.move_to_frame(id, Some(id));
            self.lay_out(id, layout_dim.unwrap_or(2));
        } else if let Some(parked) = details.parked.take_if(|_| !shown) {
            details.projection = None;
            details.place_afresh(parked.layout_dim);
            layer.copy_positions_from(&parked.layer);
            self.jobs.cancel(|task| *task == Task::Layout(id));
            self.frame_new_layer();
            match parked.layout_dim {
                None => self.use_file_positions(id),
                Some(dim) if !parked.is_settled => self.lay_out(id, dim),
                Some(_) => {}
            }
        }
    }

    /// Places the nodes afresh, if they stand where earlier features put them.
    pub(super) fn refresh_embedding_view(&mut self, id: LayerId) {
        if let Some(dim) = self.details.get(&id).and_then(|details| details.parked.as_ref().and(details.layout_dim)) {
            self.lay_out(id, dim);
        }
    }
}
