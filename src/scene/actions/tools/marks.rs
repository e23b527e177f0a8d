//! The rows that a tool's mask marks: as dots in the view, and left out of a new layer.

use std::sync::Arc;

use super::run::lost_by_thinning;
use super::{Tools, live_tools};
use crate::data::{Progress, Values, subset};
use crate::scene::actions::layers;
use crate::scene::context::Context;
use crate::scene::error::{ActionError, Result};
use crate::scene::jobs::{Identity, Task};
use crate::scene::model::{Layer, LayerId, Scene, spread_rows};
use crate::tools::{Tool, rows_where};

/// More marks than this would hide the cloud.
const MOST_MARKS: usize = 10_000;

/// The rows to mark in the view, and the mask that they were taken from.
#[derive(Clone)]
pub(super) struct Marks {
    layer: LayerId,
    mask: Identity<Values>,
    rows: Arc<Vec<u32>>,
    total: usize,
}

impl Tools {
    /// The active layer's marked rows, or a share of them, and how many there are in all.
    pub fn marks(&self, scene: &Scene) -> (&[u32], usize) {
        let layer = scene
            .active_layer()
            .filter(|layer| layer.visible && !self.setup(layer.id()).hides_marks);
        let marks = self
            .marks
            .as_ref()
            .filter(|marks| Some(marks.layer) == layer.map(Layer::id));
        marks.map_or((&[], 0), |marks| (&marks.rows, marks.total))
    }

    pub(super) fn sync_marks(&mut self, cx: &mut Context) {
        let with_mask = |layer: &Layer| {
            Some((
                layer.id(),
                live_tools().find_map(|tool| mask_of(layer, tool))?,
            ))
        };
        let Some((layer, values)) = cx.scene.active_layer().and_then(with_mask) else {
            self.marks = None;
            return;
        };
        let mask = Identity::of(&values);
        if self.marks.as_ref().is_some_and(|marks| marks.mask == mask)
            || cx.jobs.is_running(&Task::Marks)
        {
            return;
        }
        let work = move |_: &Progress| {
            let all = rows_where(&values, true);
            let rows = Arc::new(
                spread_rows(all.len(), MOST_MARKS)
                    .map(|place| all[place])
                    .collect(),
            );
            Ok(Marks {
                layer,
                mask,
                rows,
                total: all.len(),
            })
        };
        cx.request_for(
            Task::Marks,
            "Marking points",
            work,
            |this: &mut Self, _, marks| {
                this.marks = Some(marks);
                Ok(())
            },
        );
    }
}

fn mask_of(layer: &Layer, tool: &Tool) -> Option<Arc<Values>> {
    layer.result(tool)?;
    layer.role_values(tool.output.mask()?.0.name).cloned()
}

pub(super) fn remove_marked(cx: &mut Context, tool: &Tool, id: LayerId) -> Result {
    let layer = cx.scene.get(id)?;
    let (mask, (_, prefix)) = mask_of(layer, tool)
        .zip(tool.output.mask())
        .ok_or(ActionError::NoResult)?;
    let dataset = layer.dataset_without(lost_by_thinning());
    let name = format!("{prefix} {}", layer.name);
    let source = layer.clone();
    let work = move |progress: &Progress| {
        let rows = rows_where(&mask, false);
        let made = Layer::prepare(
            name,
            subset(&dataset, &rows)?,
            source.frame.clone(),
            progress,
        )?;
        Ok(made.derived_from(&source, &rows))
    };
    cx.request(
        Task::RemoveMarked(id),
        "Removing points",
        work,
        move |cx, made| layers::add_instead(cx, id, made).map(drop),
    );
    Ok(())
}
