//! Keeps the rows that each layer's conditions let through in step with those and with its values.

use std::collections::HashMap;

use crate::data::Progress;
use crate::scene::context::Context;
use crate::scene::jobs::{Task, Tracked};
use crate::scene::model::{ConditionInputs, LayerId};

#[derive(Default)]
pub struct Filters {
    asked: HashMap<LayerId, Tracked<ConditionInputs>>,
}

impl Filters {
    pub(super) fn sync(&mut self, cx: &mut Context) {
        self.asked.retain(|&id, _| cx.scene.layer(id).is_some());
        let mut stale = Vec::new();
        for layer in &mut cx.scene.layers {
            let id = layer.id();
            if layer.appearance.conditions.is_empty() {
                layer.passing = None;
                self.asked.remove(&id);
                cx.jobs.cancel_task(&Task::Filter(id));
                continue;
            }
            let inputs = ConditionInputs::of(layer, &layer.appearance.conditions);
            if self.asked.entry(id).or_default().update(inputs) {
                stale.push(layer.clone());
            }
        }
        for layer in stale {
            let id = layer.id();
            let work = move |progress: &Progress| {
                Ok(layer.passing(&layer.appearance.conditions, progress)?)
            };
            cx.request(Task::Filter(id), "Filtering", work, move |cx, passing| {
                cx.scene.get_mut(id)?.passing = Some(passing);
                Ok(())
            });
        }
    }
}
