//! Trains an embedding on a layer's walks, and makes it the layer's features.

use std::sync::Arc;

use super::features;
use crate::compute::search::Metric;
use crate::compute::walk::Plan;
use crate::compute::{Run, embed};
use crate::data::Progress;
use crate::scene::context::Context;
use crate::scene::error::{ActionError, Result};
use crate::scene::jobs::{Measurement, Task};
use crate::scene::model::{LayerId, Training};

/// Walks from each node in an epoch, and their steps: those of `nearwalk embed`.
const WALKS_PER_NODE: u64 = 10;
const WALK_LENGTH: usize = 80;

pub fn train(cx: &mut Context, id: LayerId, settings: embed::Settings) -> Result {
    let layer = cx.scene.get_mut(id)?;
    let walker = Arc::clone(layer.graphs.walker().ok_or(ActionError::NoGraph)?);
    let walks = cx.settings.walks;
    let device = cx.settings.devices.leading();
    let training = layer
        .training
        .insert(Training::new(walks.p, walks.q))
        .clone();
    let work = move |progress: &Progress| {
        let starts = (0..walker.graph().node_count() as u32).collect();
        let plan = Plan {
            length: WALK_LENGTH,
            walks_per_start: WALKS_PER_NODE,
            ..walks.plan(starts)
        };
        let run = Run {
            device,
            progress: progress.clone(),
        };
        let trained = embed::train(&walker, &plan, &settings, &run, &|loss: f32| {
            training.add_loss(loss.into())
        })?;
        let title = format!("Embedding, {} × {}", plan.starts.len(), settings.dim);
        let measurement = Measurement {
            title,
            timings: trained.timings,
            comparison: None,
            notes: progress.take_notes(),
        };
        Ok((Arc::new(trained.value), measurement))
    };
    cx.jobs.cancel_task(&Task::Train(id));
    cx.request(
        Task::Train(id),
        "Training",
        work,
        move |cx, (vectors, measurement)| {
            cx.measurements.record(Task::Train(id), measurement);
            // A vector's length mostly tells how often its node was visited.
            cx.settings.feature_metric = Metric::Cosine;
            features::set(cx, id, "Taking in the embedding".to_owned(), move |_, _| {
                Ok(vectors)
            })
        },
    );
    Ok(())
}
