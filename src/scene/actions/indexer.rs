//! Builds a large layer's index while the user looks at it, so that the first click need not.

use super::neighbours::{Query, SpaceInputs};
use crate::compute::Run;
use crate::compute::search::Queries;
use crate::data::{Progress, memory};
use crate::scene::context::Context;
use crate::scene::jobs::{Task, Tracked};
use crate::scene::model::{LayerId, Space};

/// With fewer values, an index is built too quickly to notice.
const FEWEST_VALUES: usize = 500_000;
/// An index and the scratch of its build, in 64 bits. Nobody has asked for it yet, so it must not be
/// what exhausts the memory.
const BYTES_A_VALUE: usize = 24;

#[derive(Default)]
pub struct Indexer {
    indexed: Tracked<(LayerId, SpaceInputs)>,
}

impl Indexer {
    pub(in crate::scene) fn start_if_idle(&mut self, cx: &mut Context) {
        let is_idle = cx.jobs.running().is_empty();
        let Some(layer) = cx.scene.active_layer().filter(|_| is_idle) else {
            return;
        };
        let searcher = match layer.spaces.active {
            Space::Features => layer.spaces.features(),
            // A node's neighbours are the ends of its edges.
            _ if layer.is_graph() || layer.survey().is_some() => None,
            _ => layer.spaces.positions(),
        };
        let Some(searcher) = searcher else { return };
        let points = searcher.whole().points();
        let values = points.len() * points.dim();
        let inputs = (layer.id(), SpaceInputs::of(cx, layer, searcher));
        if values < FEWEST_VALUES || !self.indexed.update(inputs) {
            return;
        }

        let query = Query::nearest(cx.settings, searcher);
        let device = cx.settings.devices.first();
        let searcher = searcher.clone();
        let build = move |progress: &Progress| {
            let run = Run {
                device,
                progress: progress.clone(),
            };
            if memory::check((values * BYTES_A_VALUE) as u128).is_ok() {
                // A click will meet the same error or note, and report it.
                _ = (searcher.index()).map(|index| query.run(index, Queries::Rows(&[0]), &run));
                progress.take_notes();
            }
            Ok(())
        };
        let title = format!("Indexing {}", layer.name);
        cx.request(Task::Index(layer.id()), title, build, |_, ()| Ok(()));
    }
}
