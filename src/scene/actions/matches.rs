//! Keeps the rows that hold some text in step with what is being typed.

use crate::data::{Progress, Values};
use crate::scene::context::Context;
use crate::scene::jobs::{Identity, Task, Tracked};
use crate::scene::model::LayerId;

#[derive(Default)]
pub struct TextSearch {
    /// Empty while nothing is looked for.
    pub part: String,
    /// In the active layer. They may lag behind `part` by a job.
    pub matches: Option<Matches>,
    inputs: Tracked<(LayerId, String, Vec<Identity<Values>>)>,
}

pub struct Matches {
    pub layer: LayerId,
    /// The text that they hold.
    pub part: String,
    /// The best first.
    pub rows: Vec<u32>,
}

impl TextSearch {
    pub(super) fn sync(&mut self, cx: &mut Context) {
        let Some(layer) = cx.scene.active_layer().filter(|_| !self.part.is_empty()) else {
            cx.jobs.cancel_task(&Task::Matches);
            self.matches = None;
            return self.inputs.forget();
        };
        self.matches.take_if(|it| it.layer != layer.id());
        let attributes = layer.dataset.attributes.iter();
        let columns = Vec::from_iter(attributes.map(|it| Identity::of(&it.values)));
        if !self.inputs.update((layer.id(), self.part.clone(), columns)) {
            return;
        }
        let (layer, part) = (layer.clone(), self.part.clone());
        let work = move |_: &Progress| {
            Ok(Matches {
                layer: layer.id(),
                rows: layer.rows_named(&part),
                part,
            })
        };
        cx.request_for(
            Task::Matches,
            "Finding",
            work,
            |this: &mut Self, _, found| {
                this.matches = Some(found);
                Ok(())
            },
        );
    }
}
