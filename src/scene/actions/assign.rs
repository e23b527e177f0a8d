//! Assigns each point of one layer to its nearest in another.

use std::sync::Arc;

use super::layers;
use crate::compute::search::{Metric, Queries, Search};
use crate::data::{NONE, Progress, Values, parallel};
use crate::scene::context::Context;
use crate::scene::error::Result;
use crate::scene::jobs::{Task, Tracked};
use crate::scene::model::roles::{NEAREST_DISTANCE, NEAREST_INDEX};
use crate::scene::model::{Assignment, LayerId};

#[derive(Default)]
pub struct Assigner {
    inputs: Tracked<Option<Inputs>>,
}

/// All that an assignment depends on.
#[derive(PartialEq)]
struct Inputs {
    layers: [LayerId; 2],
    batches: [Option<String>; 2],
    metric: Metric,
}

impl Assigner {
    /// Assigns again when the metric or the batches change.
    pub(super) fn sync(&mut self, cx: &mut Context) -> Result {
        let layers = cx
            .scene
            .assignment
            .as_ref()
            .map(|assignment| [assignment.from, assignment.to]);
        let batch = |id| Some(cx.scene.layer(id)?.spaces.batch()?.to_owned());
        let inputs = layers.map(|layers| Inputs {
            layers,
            batches: layers.map(batch),
            metric: cx.settings.metric,
        });
        match self.inputs.replace(inputs).flatten() {
            Some(Inputs {
                layers: [from, to], ..
            }) if layers == Some([from, to]) => assign(cx, from, to),
            _ => Ok(()),
        }
    }
}

/// Keeps to batches of the same id if both layers have batches.
pub fn assign(cx: &mut Context, from: LayerId, to: LayerId) -> Result {
    let queries = cx.scene.get(from)?.searcher()?.clone();
    let targets = cx.scene.get(to)?.searcher()?.clone();
    let (metric, devices) = (cx.settings.metric, cx.settings.devices);
    let search = move |progress: &Progress| {
        let batches = targets.batch().and_then(|_| queries.batches());
        let index = if batches.is_some() {
            targets.index()?
        } else {
            targets.whole()
        };
        let search = Search {
            queries: Queries::Points(queries.whole().points()),
            metric,
            batches: batches.as_ref(),
        };
        let (found, measurement) =
            devices.measure("Nearest points", progress, |run| index.knn(search, 1, run))?;

        let of = |row| found.of(row).next();
        let rows = found.query_count();
        let nearest = Arc::new(parallel::collect(rows, |row| {
            of(row).map_or(NONE, |(to, _)| to)
        }));
        let distances = parallel::collect(rows, |row| {
            of(row).map_or(f64::NAN, |(_, distance)| distance)
        });
        // Read as a signed number, `NONE` is −1.
        let indices = parallel::collect(rows, |row| nearest[row].cast_signed());
        let known = || {
            distances
                .iter()
                .copied()
                .filter(|distance| !distance.is_nan())
        };
        let assigned = known().count();
        let furthest = known().fold(0.0, f64::max);
        let mean = known().sum::<f64>() / assigned as f64;
        let assignment = Assignment {
            from,
            to,
            nearest,
            assigned,
            mean,
            furthest,
            show_links: true,
        };
        Ok((
            assignment,
            Values::from(indices),
            Values::from(distances),
            measurement,
        ))
    };
    cx.request(
        Task::Assign,
        "Finding nearest points",
        search,
        move |cx, (mut assignment, indices, distances, measurement)| {
            cx.scene.get(from).and(cx.scene.get(to))?;
            match cx
                .scene
                .assignment
                .as_ref()
                .filter(|earlier| (earlier.from, earlier.to) == (from, to))
            {
                Some(earlier) => assignment.show_links = earlier.show_links,
                None => {
                    layers::set_visible(cx, from, true)?;
                    layers::set_visible(cx, to, true)?;
                }
            }
            cx.scene.assignment = Some(assignment);
            let layer = cx.scene.get_mut(from)?;
            layer.set_role(NEAREST_INDEX, indices);
            layer.set_role(NEAREST_DISTANCE, distances);
            cx.measurements.record(Task::Assign, measurement);
            Ok(())
        },
    );
    Ok(())
}

pub fn remove(cx: &mut Context) -> Result {
    cx.jobs.cancel_task(&Task::Assign);
    if let Some(assignment) = cx.scene.assignment.take() {
        let layer = cx.scene.get_mut(assignment.from)?;
        layer.remove_role(NEAREST_INDEX);
        layer.remove_role(NEAREST_DISTANCE);
    }
    Ok(())
}
